"""The beam search against scoring every path."""

import itertools
import random

import numpy as np
import pytest

import ngramd
from ngramd.query.beams import Lattice
from ngramd.query.lattice import search_lattice
from ngramd.query.paths import arc_probabilities, best_arcs
from ngramd.smoothing.methods import METHODS


@pytest.fixture(scope="module")
def models():
    generator = random.Random(0)
    corpora = [
        [generator.choices("abc", k=generator.randrange(1, 6)) for _ in range(size)]
        for size in (5, 15)
    ]
    return [ngramd.train(corpus, order=3, tokenizer="whitespace") for corpus in corpora]


def log10_scores(model, sentences):
    """As `score` gives them, but with a hundredth of a word's frequency in place of zero."""
    alone = {word: model.probability([("", word)]).probability[0] for word in "abc"}
    return np.array(
        [
            sum(
                np.log10(10 ** term["log10_probability"] or alone[term["token"]] / 100)
                for term in row
            )
            for row in model.score(sentences, eos=False, detail=True).terms
        ]
    )


@pytest.mark.parametrize("smoothing", [*(name for name in METHODS if name != "stored"), "mixed"])
def test_probabilities_and_the_best_path(models, smoothing):
    generator = random.Random(0)
    for model in models * 3:
        if smoothing == "mixed":
            model = ngramd.mix([(model, 0.5), (models[0].using("lidstone"), 0.5)])
        else:
            model = model.using(smoothing)
        # Two arcs from each of five nodes to the next, each reading one or two tokens.
        arcs = [generator.choices("abc", k=generator.randint(1, 2)) for _ in range(10)]
        weights = np.array([generator.uniform(-1, 0) for _ in arcs])
        ends = np.cumsum([len(arc) for arc in arcs])
        lattice = Lattice(
            sentences=np.array([0, 6]),
            arcs_into=np.array([0, 0, 2, 4, 6, 8, 10]),
            origins=np.arange(10) // 2,
            weights=weights,
            token_starts=np.append(0, ends[:-1]),
            token_ends=ends,
            tokens=model.scorer.vocabulary.find([token for arc in arcs for token in arc]),
        )

        paths = [list(path) for path in itertools.product(*np.arange(10).reshape(5, 2))]
        sentences = [[token for arc in path for token in arcs[arc]] for path in paths]
        odds = 10 ** (0.3 * log10_scores(model, sentences) + [weights[p].sum() for p in paths])
        expected = [odds[[arc in path for path in paths]].sum() / odds.sum() for arc in range(10)]

        moves = search_lattice(model.scorer, lattice, model_weight=0.3)
        assert arc_probabilities(lattice, moves) == pytest.approx(expected)
        assert np.flatnonzero(best_arcs(lattice, moves)).tolist() == paths[odds.argmax()]
