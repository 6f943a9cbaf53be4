"""Spelling works with every kind of model, smoothing and alphabet."""

import pytest

import ngramd
from ngramd.formats.arpa.exporting import export_arpa

TYPED = ["owls hnut mice", "Close thewindow.", "they sold there house"]
MEANT = ["owls hunt mice", "Close the window.", "they sold their house"]


def corrected(model, texts=TYPED, **options):
    return [result.text for result in model.correct(texts, **options)]


@pytest.mark.parametrize("order", [1, 2, 3])
def test_every_smoothing(model, order):
    for smoothing in model.info()["smoothings"]:
        options = {"smoothing": smoothing, "order": order}
        count = 2 if order == 1 else 3  # the third error needs context
        assert corrected(model, **options)[:count] == MEANT[:count], smoothing
        assert model.segment(["miceareready"], **options)[0].words == ["mice", "are", "ready"]


def test_the_smoothing_of_the_request_is_used(model):
    edits = [model.correct(TYPED, smoothing=name)[2].edits for name in ("laplace", "witten_bell")]
    assert edits[0][0].original_probability > edits[1][0].original_probability


def test_every_stored_form_gives_the_same_result(corpus, tmp_path):
    lines = [sentence.lower().rstrip(".!") for sentence in corpus]
    trained = ngramd.train(lines, order=3, tokenizer="whitespace", output=tmp_path / "m.ngram")
    export_arpa(trained.scorer, tmp_path / "m.arpa")
    saved, arpa = ngramd.load(tmp_path / "m.ngram"), ngramd.load(tmp_path / "m.arpa")
    assert saved.correct(TYPED) == trained.correct(TYPED)
    assert arpa.scorer.vocabulary.words() == trained.scorer.vocabulary.words()
    assert corrected(arpa) == corrected(trained) == MEANT


def test_an_upper_case_arpa_file_without_markers_or_unk(tmp_path):
    path = tmp_path / "speech.arpa"
    path.write_text(
        "\\data\\\nngram 1=3\n\n\\1-grams:\n-0.5 OWLS\n-0.5 HUNT\n-0.5 MICE\n\n\\end\\\n"
    )
    model = ngramd.load(path)
    assert corrected(model, ["Owls hnut, MICCE!"]) == ["Owls hunt, MICE!"]
    assert model.segment(["owlsHunt"])[0].words == ["owls", "Hunt"]


def test_a_model_that_keeps_case(corpus):
    model = ngramd.train(corpus, order=3, keep_case=True)
    assert corrected(model, ["Teh gate", "GOOD morning", "to londn"]) == [
        "The gate",
        "GOOD morning",
        "to London",
    ]


def test_a_likely_unk_does_not_protect_typos(corpus):
    model = ngramd.train(corpus + ["owls <unk> mice"] * 40, order=3)
    assert corrected(model)[0] == MEANT[0]


def test_a_mixture_offers_the_words_of_each_part(model):
    mixture = ngramd.mix([(model, 0.7), (ngramd.train(["voles burrow"] * 9, order=2), 0.3)])
    assert corrected(mixture, ["owls hnut", "voles burow"]) == ["owls hunt", "voles burrow"]


@pytest.mark.parametrize(
    ("sentence", "typed"),
    [
        ("Vi köpte räksmörgåsar på torget", "Vi kopte räksmörgsåar pa torget"),
        ("Die Straße ist schön", "Die Strase ist schon"),
        ("Совы охотятся ночью", "Совы ахотятся ночю"),
        ("Καλημέρα όμορφε κόσμε", "Καλημερα όμρφε κόσμε"),
        ("मैं किताब पढ़ता हूँ", "मैं कीताब पढ़ता हूँ"),
    ],
)
def test_other_alphabets(sentence, typed):
    model = ngramd.train([sentence] * 20, order=3)
    assert corrected(model, [typed, "a cat"]) == [sentence, "a cat"]


@pytest.mark.parametrize("sentence", ["<unk>", "1 2 3", "我们 喜欢 花园"])
def test_a_model_with_no_alphabet_changes_nothing(sentence):
    model = ngramd.train([sentence], order=2, tokenizer="whitespace")
    assert corrected(model, ["owls 喜花 12"]) == ["owls 喜花 12"]
    assert "".join(model.segment(["owls12"])[0].words) == "owls12"


def test_a_model_of_characters_ranks_but_has_no_words(corpus):
    model = ngramd.train(corpus, order=5, tokenizer="characters")
    model.prepare_spelling()
    [ranked] = model.rank([{"left": "owls ", "right": " mice.", "candidates": ["hnut", "hunt"]}])
    assert ranked[0].text == "hunt"
    for method in model.correct, model.segment:
        with pytest.raises(ngramd.InvalidInput, match="`words` or `whitespace` tokenizer"):
            method(["owls"])
