import random

import pytest

import ngramd
from ngramd.spelling.completion import fuzzy_completions
from ngramd.spelling.languages.profiles import profile_of
from tests.corpora import train
from tests.query.test_next_words import DictCache


@pytest.fixture(scope="module")
def model():
    text = ["The government governs.", "The goat saw the gold.", "We had résumés and a form."]
    return ngramd.train(text * 3 + ["We came from Göteborg."], order=3)


@pytest.mark.parametrize(
    ("prefix", "meant"),
    [
        ("govre", "government"),  # swapped
        ("ogver", "government"),
        ("Gvern", "government"),  # left out
        ("govver", "government"),  # doubled
        ("hover", "government"),  # the next key
        ("goteb", "göteborg"),
    ],
)
def test_a_prefix_with_a_slip_is_completed(model, prefix, meant):
    assert model.next("the", prefix=prefix).words == []
    [first, *_] = model.next("the", prefix=prefix, fuzzy=True).words
    assert first == model.next("the", prefix=meant).words[0]


def test_what_was_typed_comes_first_unless_the_context_says_otherwise(model):
    assert [w.word for w in model.next("a", 2, prefix="from", fuzzy=True).words] == ["from", "form"]
    sure = ngramd.train(["a form"] * 5000 + ["we came from there"], order=2)
    assert [w.word for w in sure.next("a", 2, prefix="from", fuzzy=True).words] == ["form", "from"]


def test_a_word_of_the_history_is_completed_despite_a_slip(model):
    found = model.next("we", prefix="zobr", fuzzy=True, history="We met Zorblax.")
    assert [word.display for word in found.words] == ["Zorblax"]


@pytest.mark.parametrize("prefix", ["", "g", "g" * 100, "go\n", "\0\0", "😀😀"])
def test_odd_prefixes_lose_nothing(model, prefix):
    assert model.next(prefix=prefix, fuzzy=True) == model.next(prefix=prefix)


def one_slip_from(typed, letters):
    for at in range(len(typed)):
        before, after = typed[:at], typed[at + 1 :]
        yield from (before + after, before + after[:1] + typed[at] + after[1:])
        yield from (before + letter + rest for letter in letters for rest in (after, typed[at:]))


def test_the_search_finds_every_word_one_slip_away_in_the_order_of_their_posteriors():
    rng, letters = random.Random(1), "abé語"
    words = ["".join(rng.choices(letters, k=rng.randint(1, 6))) for _ in range(6000)]
    single = train([words[at : at + 6] for at in range(0, len(words), 6)], order=2)
    mixture, cache = ngramd.mix([(single, 0.5), (single.using("katz"), 0.5)]), DictCache()
    for model in [single, mixture] * 6:
        typed = "".join(rng.choices(letters, k=rng.randint(2, 5)))
        every = model.next("a", None, prefix=typed, fuzzy=True).words
        starts = (typed, *one_slip_from(typed, letters))
        assert sorted(w.word for w in every) == sorted({w for w in words if w.startswith(starts)})

        vocabulary = model.scorer.vocabulary
        completions = fuzzy_completions(profile_of(model.scorer).errors, vocabulary, typed)
        posteriors = [
            word.probability * max(c.likelihood for c in completions if word_id in c.ids)
            for word, word_id in zip(
                every, vocabulary.find([w.word for w in every]).tolist(), strict=True
            )
        ]
        assert posteriors == sorted(posteriors, reverse=True)
        for _ in range(2):
            assert model.next("a", 5, prefix=typed, fuzzy=True, cache=cache).words == every[:5]
    assert cache.hits >= 12
