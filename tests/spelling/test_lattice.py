"""The beam search against scoring every path."""

import itertools
import random

import numpy as np
import pytest

import ngramd
from ngramd.spelling.lattice import Lattice, search_lattice
from ngramd.spelling.paths import arc_probabilities, best_arcs


@pytest.mark.parametrize("seed", range(10))
def test_probabilities_and_the_best_path(seed):
    generator = random.Random(seed)
    corpus = [generator.choices("abc", k=generator.randrange(1, 6)) for _ in range(15)]
    model = ngramd.train(corpus, order=3, tokenizer="whitespace")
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
    logs = model.score(sentences, eos=False).log10_probability
    odds = 10 ** (0.7 * logs + [weights[path].sum() for path in paths])
    expected = [odds[[arc in path for path in paths]].sum() / odds.sum() for arc in range(10)]

    trellis = search_lattice(model.scorer, lattice, whole=0.7)
    assert arc_probabilities(lattice, trellis) == pytest.approx(expected)
    assert np.flatnonzero(best_arcs(lattice, trellis)).tolist() == paths[odds.argmax()]
