import random

import pytest

import ngramd
from ngramd.spelling.segmentation import LONGEST_TEXT


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("#weareready", ["#", "we", "are", "ready"]),
        ("GoodMorningLondon2024", ["Good", "Morning", "London", "2024"]),
        ("idon’tknowthecafe\u0301", ["i", "don’t", "know", "the", "cafe\u0301"]),
        ("owlshuntzebrasatnoon", ["owls", "hunt", "zebras", "at", "noon"]),
        ("greatjob👩\u200d🚀", ["great", "job", "👩\u200d🚀"]),
        (" the gar\nden ", ["the", "gar", "den"]),
        ("mail3.99atnoon", ["mail", "3.99", "at", "noon"]),
        ("", []),
    ],
)
def test_words_come_back_as_written(model, text, words):
    assert model.segment([text])[0].words == words


def test_the_probability_is_that_of_the_words(model):
    results = model.segment(["Closethewindow.", ""])
    expected = model.score(["close the window .", ""]).log10_probability
    assert [result.log10_probability for result in results] == pytest.approx(expected)


@pytest.mark.parametrize("smoothing", ["lidstone", "laplace", "good_turing", "stupid_backoff"])
def test_the_best_split_is_the_one_that_score_prefers(smoothing):
    generator = random.Random(2)
    words = ["a", "b", "ab", "ba"]
    corpus = [generator.choices(words, k=4) for _ in range(12)]
    model = ngramd.train(corpus, order=3, tokenizer="whitespace").using(smoothing)

    def splits(text):
        rests = [(word, text.removeprefix(word)) for word in words if text.startswith(word)]
        return [[word, *more] for word, rest in rests for more in splits(rest)] if text else [[]]

    texts = ["".join(generator.choices("ab", k=5)) for _ in range(30)]
    for text, result in zip(texts, model.segment(texts), strict=True):
        if set(result.words) <= set(words):
            found, *others = model.score([result.words, *splits(text)], eos=False).log10_probability
            assert found == pytest.approx(max(others))


def test_context_beats_the_longest_match():
    model = ngramd.train(["研究 生命 的 起源", "他 是 研究生"] * 5, order=3, tokenizer="whitespace")
    results = model.segment(["研究生命的起源", "他是研究生"])
    assert [r.words for r in results] == [["研究", "生命", "的", "起源"], ["他", "是", "研究生"]]


def test_no_character_is_lost_whatever_the_batch(model):
    generator = random.Random(1)
    scraps = ["the", "Owls", "re", *"aß İ\n\0'\u0301\u200d\u3000🎉花7.", "9" * 40, "\u0301" * 40]
    texts = ["".join(generator.choices(scraps, k=generator.randrange(12))) for _ in range(500)]
    results = model.segment(texts)
    for text, result in zip(texts, results, strict=True):
        assert "".join(result.words) == "".join(text.split())
        assert all(word.split() == [word] for word in result.words)
    assert results[:100] == [model.segment([text])[0] for text in texts[:100]]


def test_long_texts(model):
    assert model.segment(["owlshuntmice" * 2000])[0].words == ["owls", "hunt", "mice"] * 2000
    with pytest.raises(ngramd.InvalidInput, match="cut it into sentences"):
        model.segment(["a" * (LONGEST_TEXT + 1)])
