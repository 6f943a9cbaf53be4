import random

import pytest

import ngramd
from ngramd.spelling import correction


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("owls hnut mice", "owls hunt mice"),
        ("teh gatte opns at noon", "the gate opens at noon"),
        ("close the windoe", "close the window"),
        ("we realize that fisiks is hard", "we realize that physics is hard"),
        ("I dont know", "I don't know"),
        ("they sold there house", "they sold their house"),
        ("close thewindow", "close the window"),
        ("weareready", "we are ready"),
        ("we went to gether", "we went together"),
        ("it is a wellknown garden", "it is a well-known garden"),
        ("I recieve mail", "I receive mail"),
    ],
)
def test_kinds_of_error(fix, typed, meant):
    assert fix(typed) == meant


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Well, the Gardn is OPEN!", "Well, the Garden is OPEN!"),
        ("THE GARDN IS OPEN", "THE GARDEN IS OPEN"),
        ("Teh garden", "The garden"),
        ("I do’nt know", "I don’t know"),
        ("we went to londn", "we went to London"),
        ("\ufeff «good\tmornig»\r\n\r\n\0 ", "\ufeff «good\tmorning»\r\n\r\n\0 "),
    ],
)
def test_capitals_apostrophes_and_spacing_are_the_writers(fix, typed, meant):
    assert fix(typed) == meant


@pytest.mark.parametrize(
    "text",
    [
        "gate B12 opens at 9:45",
        "we went there",
        "she wore a tan cloak",
        "great job 👩\u200d🚀",
        "open https://gardn.example/windw?q=teh or gardn.org",
        "write to teh.gardn@example.com, @gardn or #gardn",
        "call close_windw(), closeWindw, `windw` or --windw in src/windw",
        "the gar\u00adden is open",
        "мы the 花园 το",
        "we realise the colour of the café",
        "the cafe\u0301 is open",
        "we went to Kowalczyk",
        "the garden's gate",
        "<s> owls </s> <unk>",
        "",
        " ?! ",
        "\u0345",
        "owls hunt mice, shit",
    ],
)
def test_left_alone(model, text):
    [result] = model.correct([text])
    assert (result.text, result.edits) == (text, [])


def test_a_word_is_capitalised_only_if_it_nearly_always_is():
    model = ngramd.train(["the Government acts"] * 30 + ["the government acts"] * 10, order=2)
    assert model.correct(["the goverment acts"])[0].text == "the government acts"


def test_ignored_words(fix):
    text = "the Gardn's windw is opne"
    assert fix(text, ignore=["gardn", "WINDW-frame"]) == "the Gardn's windw is open"


@pytest.mark.parametrize(("offsets", "span"), [("codepoints", (8, 14)), ("utf16", (10, 16))])
def test_offsets_after_emoji(model, offsets, span):
    [edit] = model.correct(["🎉🎉 good mornig"], offsets=offsets)[0].edits
    assert (edit.start, edit.end, edit.original) == (*span, "mornig")


def test_the_original_has_a_probability_on_the_same_scale(model):
    [edit] = model.correct(["owls hnut mice"], suggestions=100)[0].edits
    chances = [suggestion.probability for suggestion in edit.suggestions]
    assert 0 < edit.original_probability < chances[0]
    assert edit.original_probability + sum(chances) == pytest.approx(1)


def test_min_confidence_is_a_threshold_on_the_first_suggestion(model, fix):
    text = "they sold there house"
    probability = model.correct([text])[0].edits[0].suggestions[0].probability
    assert fix(text, min_confidence=probability) == "they sold their house"
    assert fix(text, min_confidence=(1 + probability) / 2) == text


def test_context_on_either_side_chooses():
    model = ngramd.train(["a bat flew", "a bet paid", "my bat", "your bet"] * 20, order=3)
    results = model.correct(["a bxt flew", "a bxt paid", "my bxt", "your bxt"], suggestions=1)
    assert [r.text for r in results] == ["a bat flew", "a bet paid", "my bat", "your bet"]
    assert [len(r.edits[0].suggestions) for r in results] == [1] * 4


def test_words_are_not_joined_across_a_symbol_that_the_model_lacks(fix):
    assert "; " in fix("we went to; gether")


def noisy_texts(corpus, count):
    generator = random.Random(4)
    scraps = [*"aeiost  ’'-.!\n\0ßİ\u0301🎉花", "\r\n", "<s>", "x" * 39]
    for _ in range(count):
        text = list(" ".join(generator.choices(corpus, k=generator.randrange(4))))
        for _ in range(generator.randrange(8)):
            place = generator.randrange(len(text) + 1)
            text[place : place + generator.randrange(2)] = generator.choices(scraps, k=place % 2)
        yield "".join(text)


@pytest.mark.parametrize(
    ("offsets", "encoding", "width"), [("codepoints", "utf-32-le", 4), ("utf16", "utf-16-le", 2)]
)
def test_applying_the_edits_gives_the_text(model, corpus, offsets, encoding, width):
    texts = list(noisy_texts(corpus, 1000))
    results = model.correct(texts, offsets=offsets, min_confidence=0)
    assert sum(len(result.edits) for result in results) > 500
    for text, result in zip(texts, results, strict=True):
        units = bytearray(text.encode(encoding))
        for edit in reversed(result.edits):
            span = slice(width * edit.start, width * edit.end)
            assert units[span].decode(encoding) == edit.original != edit.suggestions[0].text
            units[span] = edit.suggestions[0].text.encode(encoding)
            chances = [suggestion.probability for suggestion in edit.suggestions]
            assert chances == sorted(chances, reverse=True)
            assert edit.original_probability + sum(chances) < 1 + 1e-9
        assert units.decode(encoding) == result.text


def test_a_result_does_not_depend_on_its_batch(model, corpus, monkeypatch):
    texts = list(noisy_texts(corpus, 150))
    together = model.correct(texts)
    assert together == [model.correct([text])[0] for text in texts]
    monkeypatch.setattr(correction, "EVIDENCE_CHARACTERS", max(map(len, texts)))
    assert together == model.correct(texts)


def test_long_texts(fix):
    assert fix("owls hunt mice " * 8000 + "good mornig").endswith("mice good morning")
    for word in "a" * 100_000, "a'" * 50_000, "a\u0301" * 50_000, "a." * 50_000, "`a" * 50_000:
        assert fix(f"{word} good mornig") == f"{word} good morning"


def test_a_very_long_run_with_no_space_is_passed_over(fix):
    assert fix("mornig," * 3) == "morning," * 3
    assert fix("mornig," * 300 + " good mornig") == "mornig," * 300 + " good morning"


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("texts", "one string"),
        ("texts", [["a", "list"]]),
        ("texts", ["\ud800"]),
        ("ignore", [3]),
        ("suggestions", 0),
        ("min_confidence", 1.5),
        ("min_confidence", float("nan")),
        ("offsets", "bytes"),
        ("glossary", "Grafana"),
        ("glossary", ["\ud800"]),
        ("history", ["a list"]),
        ("region", "AU"),
    ],
)
def test_refusals(model, field, value):
    with pytest.raises(ngramd.InvalidInput) as refusal:
        model.correct(**{"texts": ["owls"], field: value})
    assert refusal.value.field == field


def test_no_texts_or_blank_ones(model):
    assert model.correct([]) == model.segment([]) == []
    assert [(each.text, each.edits) for each in model.correct(["", " "])] == [("", []), (" ", [])]
