"""The features, and the scripts that fit their weights."""

import math

import numpy as np
import pytest

import ngramd
from benchmarks.accuracy.web_documents import Document, Error
from benchmarks.fitting.decisions import NAMES, Decisions, decisions_in, together
from benchmarks.fitting.made_up_errors import Writer
from benchmarks.fitting.optimisers import most_likely, most_useful
from ngramd.spelling.decoding.weights import weights
from ngramd.spelling.index.opening import open_model
from ngramd.spelling.lexicon.letters import spell
from ngramd.spelling.lexicon.new_words import describe_new_words


def coin(heads, tails):
    """Decisions in which the reading that has the one feature is right `heads` times."""
    right = np.array([False, True] * heads + [True, False] * tails)
    return Decisions(np.tile([[0.0], [1.0]], (heads + tails, 1)), right, np.full(heads + tails, 2))


def test_the_fit_finds_the_log_odds():
    assert most_likely(coin(9000, 1000), np.zeros(1), [0]) == pytest.approx(
        [math.log10(9)], abs=0.01
    )


@pytest.mark.parametrize(("breaking", "sign"), [(1, 1), (3, -1)])
def test_the_stakes_decide_whether_a_likelier_change_is_worth_making(breaking, sign):
    # Changing gains 60 x 1, and loses 40 x 1 or 40 x 3.
    gains = np.array([0, 1] * 60 + [0, -breaking] * 40)
    assert np.sign(most_useful(coin(60, 40), gains, np.zeros(1), [0])) == sign


@pytest.mark.parametrize(
    "document",
    [
        Document("close the windoe", [Error(10, 16, "window")]),
        Document("we went to gether", [Error(8, 17, "together")]),
    ],
)
def test_the_fit_weighs_readings_as_the_corrector_does(model, document):
    decisions = together(list(decisions_in(model.scorer, [document])))
    last = slice(-decisions.sizes[-1], None)
    scores = decisions.features[last] @ [weights()[name] for name in NAMES]
    [edit] = model.correct([document.text])[0].edits
    odds = edit.suggestions[0].probability / edit.original_probability
    assert scores[decisions.right[last]] - scores[0] == pytest.approx(math.log10(odds), abs=0.01)


def test_every_feature_has_a_weight():
    assert sorted(weights()) == sorted(NAMES)


def test_made_up_errors_can_be_undone(corpus):
    written = list(Writer([("gardn", "garden"), ("recieve", "receive")] * 200, 0).write(corpus))
    assert len(written) == 400
    for text, errors in written:
        assert errors
        for start, end, meant in reversed(errors):
            text = text[:start] + meant + text[end:]
        assert text.lower() in map(str.lower, corpus)


def test_counting_words_with_the_same_affix():
    words = ["tie", "lock", "fold", "pack"] * 2 + ["untie", "unlock", "unfold"]
    index = open_model(ngramd.train([words], order=1).scorer).index
    counts, new = (index.letter_counts, index.affix_counts), spell(["unpack", "repack", "unzip"])
    _, alike, _ = describe_new_words(index.words.lexicon, *counts, new, np.ones(3, bool))
    assert alike.tolist() == [3 - 1, 0, 0]
