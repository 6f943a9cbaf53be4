import functools
import math
import random

import numba
import numpy as np
import pytest

from benchmarks.fitting.learn_edit_costs import DISCOUNT, EXTRA_OCCURRENCES, learn
from ngramd.spelling.dictionary.regions import regional_twins
from ngramd.spelling.error_model.distance import MASKS, count_edits, mark_letters
from ngramd.spelling.index.word_index import index_list
from ngramd.spelling.languages.english import ENGLISH
from ngramd.spelling.lexicon.letters import spell


def costs_for(vocabulary, typed_words):
    """For each typed word, the cost of each candidate. Every word here has the same prior."""
    index = index_list(ENGLISH, {word: word for word in vocabulary}, log10_frequency=0)
    found = index.search(ENGLISH, typed_words, np.full(len(typed_words), -99.0))
    return [
        {index.spelling(each["rank"]): -each["score"] for each in row if each["score"] > -99}
        for row in found
    ]


@functools.cache
def plain_distance(one, other):
    if not one or not other:
        return len(one + other)
    options = [
        1 + plain_distance(one[1:], other),
        1 + plain_distance(one, other[1:]),
        (one[0] != other[0]) + plain_distance(one[1:], other[1:]),
    ]
    if len(one) > 1 and one[:2] == other[:2][::-1]:
        options.append(1 + plain_distance(one[2:], other[2:]))
    return min(options)


def test_counting_edits():
    @numba.njit
    def distance(one, other):
        masks = np.empty(MASKS, np.int64)
        mark_letters(one, masks)
        return count_edits(masks, len(one), other)

    generator = random.Random(0)
    for longest in [6] * 500 + [40] * 20:
        pair = ["".join(generator.choices("abc", k=generator.randint(1, longest))) for _ in "ab"]
        assert distance(*(spell([word]).letters[1:-1] for word in pair)) == plain_distance(*pair)


def test_words_two_edits_away_are_found():
    generator = random.Random(0)
    letters = "bcdfgklmnprtvaeiou"
    words = ["".join(generator.choices(letters, k=generator.randint(7, 14))) for _ in range(300)]
    typed = []
    for word in words:
        for _ in range(2):
            i = generator.randrange(1, len(word) - 2)
            changes = [word[i + 1], word[i + 1] + word[i], "z" + word[i + 1], "z" + word[i : i + 2]]
            word = word[:i] + generator.choice(changes) + word[i + 2 :]
        typed.append(word)
    for word, typo, costs in zip(words, typed, costs_for(words, typed), strict=True):
        assert word in costs or word == typo


@pytest.mark.parametrize(
    ("word", "likely", "unlikely"),
    [
        ("garden", "gatden", "gapden"),  # the next key
        ("letter", "leter", "lettr"),
        ("garden", "gadren", "gapxen"),
        ("garden", "gardon", "gardbn"),
        ("résumé", "resume", "risumi"),
        ("phantom", "fantom", "bantom"),
        ("молоко", "малако", "мжлжко"),
    ],
)
def test_usual_slips_cost_less(word, likely, unlikely):
    first, second = costs_for([word], [likely, unlikely])
    assert first[word] < second.get(word, math.inf)


def test_a_word_that_is_too_long_for_the_error_model_is_never_a_candidate():
    [costs] = costs_for(["a" * 39, "a" * 41], ["a" * 40])
    assert list(costs) == ["a" * 39]


def test_regional_twins():
    pairs = {"colourful": "colorful", "organised": "organized", "centres": "centers"}
    pairs |= {"travelling": "traveling", "defence": "defense", "analyse": "analyze"}
    errors = ["advertize", "surprize", "exercize", "doctour", "controling", "promize"]
    expected = {british: (american, 1) for british, american in pairs.items()}
    expected |= {american: (british, -1) for british, american in pairs.items()}
    expected |= {"programme": ("program", 1), "program": ("programme", 0)}
    assert regional_twins([*expected, *errors]) == expected


def test_learning_costs():
    costs = learn([("leter", "letter"), ("buter", "butter"), ("kiten", "kitten"), ("kat", "cat")])
    # "tt" occurs three times and is typed "t" each time. An edit seen in one word is left out.
    assert costs["tt", "t"] == pytest.approx(-math.log10((3 - DISCOUNT) / (3 + EXTRA_OCCURRENCES)))
    assert ("c", "k") not in costs
