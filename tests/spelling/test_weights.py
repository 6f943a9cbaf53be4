"""The features, and the script that fits their weights."""

import math

import numpy as np
import pytest

import ngramd
from benchmarks.fitting.fit_weights import NAMES, Choices, choices_in, fit
from benchmarks.fitting.made_up_errors import Writer
from ngramd.spelling.index.building import build_index
from ngramd.spelling.languages.english import ENGLISH
from ngramd.spelling.lexicon.letters import spell
from ngramd.spelling.lexicon.new_words import count_alike


def test_the_fit_finds_the_log_odds():
    # The reading with the feature is right in 9,000 choices and wrong in 1,000.
    right = np.array([False, True] * 9000 + [True, False] * 1000)
    choices = Choices(np.tile([[0.0], [1.0]], (10_000, 1)), right, np.full(10_000, 2))
    assert fit(choices) == pytest.approx([math.log10(9)], abs=0.01)


@pytest.mark.parametrize(
    ("text", "errors"),
    [
        ("the color of the cafe", {17: ("cafe", "café")}),
        ("we went to gether", {8: ("to gether", "together")}),
    ],
)
def test_the_fit_weighs_readings_as_the_corrector_does(model, text, errors):
    choices = choices_in(model.scorer, build_index(model.scorer), ENGLISH, [(text, errors)])
    last = slice(-choices.sizes[-1], None)
    scores = choices.features[last] @ [ENGLISH.weights[name] for name in NAMES]
    [edit] = model.correct([text])[0].edits
    odds = edit.suggestions[0].probability / edit.original_probability
    assert scores[choices.right[last]] - scores[0] == pytest.approx(math.log10(odds), abs=0.01)


def test_made_up_errors_can_be_undone(corpus):
    written = list(Writer([("gardn", "garden"), ("recieve", "receive")] * 200, 0).write(corpus))
    assert len(written) == 400
    for text, errors in written:
        assert errors
        for start, (typed, meant) in reversed(errors.items()):
            text = text[:start] + meant + text[start + len(typed) :]
        assert text.lower() in map(str.lower, corpus)


def test_counting_words_with_the_same_affix():
    words = ["tie", "lock", "fold", "pack"] * 2 + ["untie", "unlock", "unfold"]
    index = build_index(ngramd.train([words], order=1).scorer)
    new = spell(["unpack", "repack", "unzip"])
    alike = count_alike(index.lexicon, index.affix_counts, new, np.ones(3, bool))
    assert alike.tolist() == [3 - 1, 0, 0]
