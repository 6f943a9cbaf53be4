"""Models of SentencePiece pieces must score raw text as CCNet's pipeline does."""

import json
import random

import pytest
import sentencepiece
from pytest import approx

import ngramd
from ngramd import InvalidInput
from ngramd.text.tokenizers.clean_up import ccnet, datatrove

WORDS = ["owl", "owls", "hunt", "hunting", "vole", "voles", "night", "nightly", "at", "00", "."]
LINES = [" ".join(random.Random(seed).choices(WORDS, k=8)) for seed in range(200)]
DOCUMENT = "  Ówls hunt—at 12.5\nNIGHTLY voles。\r\n"


@pytest.fixture(scope="module")
def piece_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("pieces") / "owls.model"
    with path.open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(LINES), model_writer=file, vocab_size=28, minloglevel=2
        )
    return path


@pytest.fixture(scope="module")
def cut(piece_file):
    processor = sentencepiece.SentencePieceProcessor(model_file=str(piece_file))
    return lambda text: " ".join(processor.encode_as_pieces(text))


@pytest.fixture(scope="module")
def arpa(cut, piece_file):
    path = piece_file.with_suffix(".arpa")
    ngramd.train(map(cut, LINES), order=3, tokenizer="whitespace").export(path)
    return path


def test_each_tools_clean_up():
    assert ccnet(DOCUMENT) == "owls hunt - at 00.0nightly voles."
    assert datatrove(DOCUMENT) == "owls hunt - at 0nightly voles."
    assert ccnet("«It’s ٤２…»\x85 (好)") == '"it\'s 00..." (好)'


@pytest.mark.kenlm
@pytest.mark.parametrize("clean", [ccnet, datatrove])
def test_a_documents_perplexity_is_that_of_the_tools_pipeline(arpa, piece_file, cut, clean):
    import kenlm

    options = {"tokenizer": "sentencepiece", "pieces": piece_file, "normalize": clean.__name__}
    model = ngramd.import_model(arpa, arpa.with_suffix(".ngram"), force=True, **options)
    pieces = cut(clean(DOCUMENT))
    expected = 10 ** (-kenlm.Model(str(arpa)).score(pieces) / (len(pieces.split()) + 1))
    total, _ = model.document_perplexities([DOCUMENT], prose=True)
    assert (total.sentences, total.perplexity) == (1, approx(expected, rel=1e-5))


def test_training_cuts_raw_text_and_the_file_carries_its_pieces(piece_file, cut, tmp_path):
    records, copy = tmp_path / "owls.jsonl", tmp_path / "copy.model"
    records.write_text("".join(json.dumps({"text": f"{line}\n OWLS"}) + "\n" for line in LINES))
    copy.write_bytes(piece_file.read_bytes())
    options = {"tokenizer": "sentencepiece", "pieces": copy, "normalize": "ccnet"}
    ngramd.train(files=records, field="text", order=3, output=tmp_path / "m.ngram", **options)
    copy.unlink()
    model = ngramd.train(["Voles hunt"], base=tmp_path / "m.ngram")
    text = [*(f"{line} owls" for line in LINES), "voles hunt"]
    plain = ngramd.train(map(cut, text), order=3, tokenizer="whitespace")
    expected = plain.score([cut("owls hunting voles")]).log10_probability
    assert model.score(["Owls hunting voles"]).log10_probability == approx(expected)
    assert set(model.generate("owls", temperature=0, max_tokens=4)[0].text.split()) <= set(WORDS)
    with pytest.raises(InvalidInput, match="cannot be mixed"):
        ngramd.mix([(model, 0.5), (plain, 0.5)])
    with pytest.raises(InvalidInput, match="no words"):
        model.correct(["owls"])
    with pytest.raises(InvalidInput, match="surrogate"):
        model.score(["\ud800"])


def test_pieces_without_their_model_refuse_raw_text(arpa, cut):
    model = ngramd.load(arpa)
    for ask in (
        lambda: model.score([cut("owls"), "owls"]),
        lambda: model.perplexity(["猫头鹰"]),
        lambda: model.next("owls hunt"),
        lambda: model.rank([{"left": "owls hunt", "candidates": ["voles"]}]),
    ):
        with pytest.raises(InvalidInput, match=r"--pieces FILE\.model"):
            ask()
    assert model.score([cut("owls hunt"), ""]).oov.tolist() == [0, 0]
    assert model.probability([(cut("owl"), "s")]).probability[0] > 0


@pytest.mark.parametrize(
    "options",
    [{"tokenizer": "sentencepiece"}, {"normalize": "ccnet"}, {"pieces": __file__}],
    ids=["tokenizer", "normalize", "pieces"],
)
def test_the_options_go_together(options):
    with pytest.raises(InvalidInput, match="go together"):
        ngramd.train(LINES, **options)


@pytest.mark.parametrize("content", [b"", b"<unk>\t0\n<s>\t0\n"])
def test_a_file_that_is_no_piece_model_is_refused(content, tmp_path):
    (tmp_path / "owls.vocab").write_bytes(content)
    with pytest.raises(InvalidInput, match=r"not the \.vocab"):
        ngramd.train(LINES, tokenizer="sentencepiece", pieces=tmp_path / "owls.vocab")
