import gzip
import os
import tracemalloc

import pytest
from pytest import approx

import ngramd
from ngramd import InvalidInput, NgramdError
from tests.corpora import PRUNED_ZIPF, ZIPF, scored_tokens, train, zipf_corpus

TEXT = ["Owls hunt mice.", "Ugglor jagar möss.", "猫吃鱼。"]


@pytest.mark.parametrize("order", [1, 8, 12])
def test_low_and_high_orders_train_and_score(order):
    model = train(["a b c d e f g h i"], order=order)
    assert model.info()["ngrams"] == [12, *(12 - n for n in range(2, order + 1))]
    expected = [1 / 10 if order == 1 else 1] * 10
    assert scored_tokens(model, ["a b c d e f g h i"], smoothing="mle") == approx(expected)


@pytest.mark.parametrize("order", [0, 13, 2.0, "3", True])
def test_an_order_past_the_limit_is_refused_with_the_limit(order):
    with pytest.raises(InvalidInput, match="from 1 to 12"):
        train(["a b"], order=order)


def test_a_literal_unknown_word_is_counted_and_keeps_its_neighbours_apart():
    model = train(["the <unk> sleeps"], order=2, tokenizer="words")
    found = model.probability([("the", "<unk>"), ("zzq", "sleeps"), ("the", "sleeps")])
    assert found.count.tolist() == [1, 1, 0]
    assert model.info()["vocabulary_size"] == 4


@pytest.mark.parametrize("tokenizer", ["words", "whitespace"])
def test_markers_in_training_text_are_not_doubled_or_else_unknown(tokenizer):
    marked = train(["<s> a b </s>", "a <s> b </s> c"], tokenizer=tokenizer)
    plain = train(["a b", "a <unk> b <unk> c"], tokenizer=tokenizer)
    assert marked.fingerprint == plain.fingerprint


@pytest.mark.parametrize("tokenizer", ["words", "whitespace", "characters"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_fingerprint_depends_on_the_sentences_and_not_on_their_files(
    tmp_path, tokenizer, encoding
):
    (tmp_path / "b.txt").write_bytes(f"{TEXT[0]}\r\n\r\n  \r\n{TEXT[1]}".encode(encoding))
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(f"{TEXT[2]}\n".encode(encoding)))
    from_files = train(files=tmp_path, tokenizer=tokenizer)
    assert from_files.fingerprint == train(iter(TEXT), tokenizer=tokenizer).fingerprint


def test_the_fingerprint_changes_with_the_content():
    models = [
        train(TEXT),
        train(TEXT * 2),
        train(TEXT[1:]),
        train([text.replace("mice", "mica") for text in TEXT]),
        train(TEXT, order=4),
        train(TEXT, prune=[0, 1]),
        train(TEXT, tokenizer="words"),
        train(TEXT, tokenizer="words", keep_case=True),
    ]
    assert len({model.fingerprint for model in models}) == len(models)


def test_prose_is_trained_as_its_sentences(tmp_path):
    (tmp_path / "book.txt").write_text("Mr. Owl hunts\nat night. Cats nap.\n\nThe end\n")
    expected = train(["Mr. Owl hunts at night.", "Cats nap.", "The end"])
    assert train(files=tmp_path / "book.txt", prose=True).fingerprint == expected.fingerprint


def test_pruning_drops_the_ngrams_at_or_below_each_order_s_count():
    kept = [
        sum(len(ngram) == n and count > most for ngram, count in ZIPF.counts.items())
        for n, most in enumerate(PRUNED_ZIPF.prune, 1)
    ]
    assert PRUNED_ZIPF.model.info()["ngrams"] == [kept[0] + 1, *kept[1:]]  # and <unk>


@pytest.mark.parametrize("prune", [[0, 2, 1], [-1], [0, 0, 0, 1], [0, 0.5], "0,1"])
def test_bad_pruning_is_refused(prune):
    with pytest.raises(InvalidInput, match="such as 0,0,1"):
        train(TEXT, order=3, prune=prune)


def test_memory_follows_the_corpus_and_not_the_allowance():
    sentences = zipf_corpus(0, 1000, 500)
    train(sentences)  # so that loading the kernels is not measured
    tracemalloc.start()
    try:
        train(sentences, memory="64G")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 200 * 2**20


@pytest.mark.parametrize("sentences", [None, [], ["", " \t"], [[]]])
def test_an_empty_corpus_is_refused_and_leaves_no_file(tmp_path, sentences):
    with pytest.raises(InvalidInput, match="no words"):
        train(sentences, output=tmp_path / "empty.ngram")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("sentences", ["corpus.txt", [7], [None], [["a", 7]], ["a \ud800"]])
def test_bad_sentences_are_refused(sentences):
    with pytest.raises(InvalidInput):
        train(sentences)


def test_an_output_is_replaced_only_by_force_and_only_by_a_whole_model(tmp_path):
    output = tmp_path / "model.ngram"
    old = train(["owls hunt"], output=output)
    with pytest.raises(InvalidInput, match="--force"):
        train(["cats nap"], output=output)
    with pytest.raises(NgramdError):
        train(["cats nap", "\ud800"], output=output, force=True)
    assert ngramd.load(output).fingerprint == old.fingerprint
    train(["cats nap"], output=output, force=True)
    assert ngramd.load(output).score(["cats nap"]).oov.tolist() == [0]
    assert old.score(["owls hunt"]).oov.tolist() == [0]
    assert list(tmp_path.iterdir()) == [output]


def test_prose_applies_to_given_texts_too():
    text = ngramd.train(["Owls hunt\nmice. Cats nap."], prose=True)
    assert text.fingerprint == ngramd.train(["Owls hunt mice.", "Cats nap."]).fingerprint


def test_a_file_whose_name_is_not_utf8_trains(tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9?.txt")
    path.write_text("owls hunt\n")
    assert ngramd.train(files=path).info()["provenance"]["inputs"] == ["caf\ufffd?.txt"]


@pytest.mark.parametrize("name", ["owls.arpa", "owls.ngram"])
def test_a_model_is_not_taken_for_text(tmp_path, name):
    (tmp_path / name).write_text("-1.0 owls\n")
    with pytest.raises(InvalidInput, match=f"{name} is a model, not text"):
        ngramd.train(files=tmp_path)


@pytest.mark.parametrize("words", [{"owl": -4}, {"owl": 0.5}, {"": 1}, {7: 1}])
def test_extra_words_need_counts(words):
    with pytest.raises(InvalidInput, match="extra_words"):
        ngramd.train(["a b"], extra_words=words)
