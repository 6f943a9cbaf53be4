"""Seeded corpora, as lists of tokens, and models of them that the tests share."""

import functools
import itertools
import random
from dataclasses import dataclass

import numpy as np

import ngramd
from tests.oracle import BOS, Oracle, count_ngrams

PROBABILITY_METHODS = [
    "laplace",
    "lidstone",
    "good_turing",
    "katz",
    "witten_bell",
    "absolute_discounting",
    "kneser_ney",
    "modified_kneser_ney",
    "interpolation",
]
COUNT_METHODS = ["mle", *PROBABILITY_METHODS, "stupid_backoff"]


def tiny_corpus(seed):
    """So few words that counts of counts go missing and a context can see every word."""
    rng = random.Random(seed)
    words = ["a", "<unk>", "b", "c", "ab", "."][: rng.randint(1, 6)]
    sentences = [rng.choices(words, k=rng.randint(1, 14)) for _ in range(rng.randint(1, 12))]
    return sentences + rng.choices(sentences, k=rng.choice([0, 0, 20]))


def zipf_corpus(seed, sentences, words):
    """Word frequencies follow Zipf's law, and half of the words follow from the one before."""
    rng = random.Random(seed)
    names = ["the", ",", *(f"w{rank}" for rank in range(2, words))]
    bounds = list(itertools.accumulate(1 / rank**1.2 for rank in range(1, words + 1)))
    corpus = []
    for _ in range(sentences):
        ranks = rng.choices(range(words), cum_weights=bounds, k=rng.randint(1, 16))
        for at in range(1, len(ranks)):
            if rng.random() < 0.5:
                ranks[at] = (ranks[at - 1] * 7 + ranks[at] % 3) % min(words, 97)
        corpus.append([names[rank] for rank in ranks])
    return corpus


def wide_corpus():
    """Has contexts with over 16, 256 and 4,096 different words after them."""
    fans = {"over16": 17, "over256": 257, "over4096": 4200}
    spokes = [[hub, f"w{2 + rank}"] for hub, width in fans.items() for rank in range(width)]
    return zipf_corpus(1, 1200, 4300) + spokes + random.Random(2).choices(spokes, k=1500)


@dataclass(frozen=True)
class Case:
    """A way to train, with the model and the oracles that result."""

    corpus: str | int  # "zipf", "wide", or the seed of a tiny corpus
    order: int
    prune: tuple[int, ...] = ()

    def __str__(self):
        return f"{self.corpus}-order{self.order}" + "-pruned" * bool(self.prune)

    @functools.cached_property
    def sentences(self):
        if self.corpus == "zipf":
            return zipf_corpus(19, 1500, 3000)
        return wide_corpus() if self.corpus == "wide" else tiny_corpus(self.corpus)

    @functools.cached_property
    def model(self):
        return train(self.sentences, order=self.order, prune=self.prune)

    @functools.cached_property
    def counts(self):
        return count_ngrams(self.sentences, self.order)

    def oracle(self, smoothing):
        if smoothing == "interpolation":  # any default weights will do, so take the model's
            smoothing = self.model.using(smoothing).smoothing
        return Oracle(self.counts, self.order, smoothing, self.prune)

    @functools.cached_property
    def contexts(self):
        """Literal contexts: seen, partly seen and unseen, with <s> and without."""
        rng = random.Random(3)
        contexts = [[], [BOS], ["never-seen"], ["the"], [BOS, "the", ","]]
        if self.corpus == "wide":
            return [*contexts, ["over16"], [BOS, "over256"], ["over4096"], [BOS, "over4096"]]
        for sentence in rng.choices(self.sentences, k=3):
            start = sentence[: rng.randint(1, len(sentence))]
            contexts += [[BOS, *start], start, [*start[:-1], "never-seen", start[-1]]]
        return contexts


_PRUNINGS = [(), (0, 1), (), (0, 0, 1), (), (1, 2, 3), ()]
TINY_CASES = [Case(seed, seed % 12 + 1, _PRUNINGS[seed % 7][: seed % 12 + 1]) for seed in range(24)]
ZIPF, PRUNED_ZIPF, WIDE = Case("zipf", 4), Case("zipf", 3, (0, 1, 2)), Case("wide", 3)
CASES = [*TINY_CASES, ZIPF, PRUNED_ZIPF, WIDE, Case("wide", 2, (1, 1))]


def train(sentences=None, **options):
    return ngramd.train(sentences, **{"tokenizer": "whitespace", **options})


def next_distribution(model, context):
    """The probability of each word after a literal context."""
    return {w.word: w.probability for w in model.next(context, k=None, bos=False).words}


def assert_same_distribution(found, expected, message=""):
    assert found.keys() == expected.keys(), message
    in_order = [found[word] for word in expected]
    np.testing.assert_allclose(in_order, list(expected.values()), rtol=1e-8, err_msg=message)


def scored_tokens(model, sentences, **options):
    """The probability of every token of the sentences, in one list."""
    terms = model.score(sentences, detail=True, **options).terms
    return [10 ** term["log10_probability"] for sentence in terms for term in sentence]
