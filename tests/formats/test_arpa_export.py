import gzip
import random

import numpy as np
import pytest

import ngramd
from ngramd.errors import InvalidInput
from tests.formats.backoff import BackoffModel

METHODS = ["katz", "witten_bell", "absolute_discounting", "kneser_ney", "modified_kneser_ney"]


def corpus(seed, size, words=60):
    choose = random.Random(seed)
    vocabulary, weights = [f"w{n}" for n in range(words)], [1 / (n + 1) for n in range(words)]
    return [
        " ".join(choose.choices(vocabulary, weights, k=choose.randint(1, 9))) for _ in range(size)
    ]


HELD_OUT = [*corpus(2, 100, words=65), *corpus(1, 30), ""]


def logs(model, sentences=HELD_OUT):
    return model.score(sentences).log10_probability


def round_trip(model, folder, **options):
    model.export(folder / "model.arpa", force=True)
    return ngramd.import_arpa(folder / "model.arpa", folder / "back.ngram", force=True, **options)


@pytest.fixture(scope="module", params=[(), (0, 1, 2)], ids=["whole", "pruned"])
def model(request):
    return ngramd.train(corpus(1, 500), order=4, tokenizer="whitespace", prune=request.param)


@pytest.mark.parametrize("order", [1, 2, 4])
@pytest.mark.parametrize("method", METHODS)
def test_the_file_holds_the_models_scores(model, tmp_path, method, order):
    chosen = model.using(method, order)
    back = round_trip(chosen, tmp_path)
    formula = BackoffModel((tmp_path / "model.arpa").read_text())
    assert formula.order == order
    assert np.allclose(
        [formula.score(s.split()) for s in HELD_OUT], logs(chosen), rtol=0, atol=1e-5
    )
    assert np.allclose(logs(back), logs(chosen), rtol=0, atol=1e-5)


@pytest.mark.kenlm
@pytest.mark.parametrize("method", METHODS)
def test_kenlm_gives_the_same_scores(model, tmp_path, method):
    import kenlm

    model.export(tmp_path / "model.arpa", smoothing=method)
    peer = kenlm.Model(str(tmp_path / "model.arpa"))
    assert np.allclose(
        list(map(peer.score, HELD_OUT)), logs(model.using(method)), rtol=0, atol=1e-4
    )


def test_the_worked_example(tmp_path):
    model = ngramd.train(["a b", "a c", "b c"], order=2, tokenizer="whitespace")
    model.export(tmp_path / "model.arpa.gz")
    text = gzip.decompress((tmp_path / "model.arpa.gz").read_bytes()).decode()
    assert text.startswith("\\data\\\nngram 1=6\nngram 2=7\n\n\\1-grams:\n")
    assert text.endswith("\n\n\\end\\\n")
    assert "\n-99\t<s>\t-0.30103\n-1\t<unk>\n" in text
    assert "\n-0.4301247\ta b\n" in text  # log10(0.371429)


def test_an_imported_model_exports_again(model, tmp_path):
    stored = round_trip(model, tmp_path)
    assert np.allclose(logs(round_trip(stored, tmp_path)), logs(model), rtol=0, atol=1e-5)


@pytest.mark.parametrize("order", [1, 8, 12])
@pytest.mark.parametrize("method", METHODS)
def test_tiny_corpora_at_any_order(tmp_path, method, order):
    sentences = ["a b c d e f g h i", "a <unk> a a"]
    model = ngramd.train(sentences, order=order).using(method)
    queries = [*sentences, "a b z i"]
    assert np.allclose(logs(round_trip(model, tmp_path), queries), logs(model, queries), atol=1e-5)


@pytest.mark.parametrize("keep_case", [False, True])
@pytest.mark.parametrize("tokenizer", ["words", "whitespace", "characters"])
def test_every_tokenizer_survives(tmp_path, tokenizer, keep_case):
    sentences = ["Owls don’t weigh 10\xa0kg, \u3000 Åsa!", "A\ttab, a \u0301 and \\ <UNK>."]
    model = ngramd.train(sentences, order=3, tokenizer=tokenizer, keep_case=keep_case)
    back = round_trip(model, tmp_path, tokenizer=tokenizer)
    assert back.scorer.vocabulary.words() == model.scorer.vocabulary.words()
    queries = [*sentences, "OWLS weigh a tab"]
    assert np.allclose(logs(back, queries), logs(model, queries), rtol=0, atol=1e-5)


def test_the_space_token_can_be_named(tmp_path):
    model = ngramd.train(["a b"], order=2, tokenizer="characters")
    model.export(tmp_path / "model.arpa", space_token="|")
    assert "\ta |\n" in (tmp_path / "model.arpa").read_text()
    with pytest.raises(InvalidInput, match="another --space-token"):
        model.export(tmp_path / "other.arpa", space_token="a")


def test_counts_without_markers_come_back_without_them(tmp_path):
    (tmp_path / "counts.tsv").write_text("owls\t90\nhunt\t50\nowls hunt\t30\nowls nap\t20\n")
    model = ngramd.train(files=tmp_path / "counts.tsv", counts=True)
    back, queries = round_trip(model, tmp_path), ["owls hunt", "nap voles owls"]
    assert not back.info()["eos"]
    assert np.allclose(logs(back, queries), logs(model, queries), rtol=0, atol=1e-5)


def test_every_stored_form_corrects_alike(tmp_path):
    model = ngramd.train(["owls hunt mice", "owls hunt voles", "cats nap"] * 20, order=3)
    back = round_trip(model, tmp_path, tokenizer="words")
    assert [m.correct(["owls hnut"])[0].text for m in (model, back)] == ["owls hunt"] * 2


def test_a_memory_cap_changes_nothing(model, tmp_path, monkeypatch):
    monkeypatch.setattr("ngramd.formats.arpa.backoff_form._ZONE_NODES", 50)
    model.export(tmp_path / "free.arpa", smoothing="katz")
    model.export(tmp_path / "capped.arpa", smoothing="katz", memory="400M")
    assert (tmp_path / "free.arpa").read_bytes() == (tmp_path / "capped.arpa").read_bytes()


def test_refusals_leave_the_folder_as_it_was(model, tmp_path):
    output = tmp_path / "model.arpa"
    output.write_text("old")
    with pytest.raises(InvalidInput, match="--force"):
        model.export(output)
    with pytest.raises(InvalidInput, match=r"laplace cannot be exported.*katz"):
        model.export(output, smoothing="laplace", force=True)
    with pytest.raises(InvalidInput, match="'New York'"):
        ngramd.train([["New York"]], tokenizer="whitespace").export(output, force=True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("model.arpa", "old")]
