"""A smoothed model as ARPA states it: a probability and a backoff weight for each n-gram."""

import math
from collections.abc import Iterator

import numpy as np

from ngramd.jit import Floats, Ids, Integers, helper, kernel
from ngramd.query.scorer import ModelScorer
from ngramd.smoothing.methods import NO_NORMALISER
from ngramd.smoothing.normalisers import find_normalisers
from ngramd.smoothing.rule import Rule, ngram_value, shares
from ngramd.store.file import advise
from ngramd.store.search import find_paths
from ngramd.store.trie import (
    MISSING,
    Trie,
    level_at,
    payload_of,
    read_ngrams,
)
from ngramd.training.job import LEAST_MEMORY, Budget

_BLOCK = 1 << 13
_ROW_BYTES = 300  # an entry's words, numbers and text, with working space
_ZONE_NODES = 1 << 19


class BackoffForm:
    """An n-gram's probability depends on its suffixes, which lie all over the file.

    If the file exceeds the memory cap, a large block's lookups go through it zone by zone, and
    pages are released in between. A zone is a range of first two words, and so one short stretch
    of each level.
    """

    def __init__(self, scorer: ModelScorer, budget: Budget) -> None:
        self._contents, self._trie, self._rule = scorer.contents, scorer.trie, scorer.rule
        self._resident_limit = budget.memory * 2 // 3  # the rest is for each thread's next zone
        self.sizes: list[int] = scorer.trie.levels["nodes"][1 : scorer.order + 1].tolist()
        self.block = _BLOCK
        self._zone_starts = np.empty(0, np.int64)
        if len(scorer.contents.memory) > budget.memory - LEAST_MEMORY:
            advise(scorer.contents.memory, "MADV_NOHUGEPAGE")  # A huge page would count whole.
            self.block = budget.rows(_ROW_BYTES)
            self._zone_starts = np.unique(np.fromiter(self._find_zone_starts(), np.int64))
        self._unigrams = scorer.distribution(np.empty(0, np.int32))
        self._unpredicted = [scorer.vocabulary.bos] + [scorer.vocabulary.eos] * (not scorer.has_eos)

    def entries(self, n: int, nodes: Integers) -> tuple[Ids, Floats, Floats]:
        """The words, probability and backoff weight of some nodes of level n."""
        ngrams = read_ngrams(self._trie, n, nodes)
        probabilities = self._unigrams[ngrams[:, -1]]
        if n == 1:
            probabilities[np.isin(nodes, self._unpredicted)] = 0
        for length in range(2, n + 1):
            for rows in self._by_zone(ngrams[:, -length:]):
                suffixes = np.ascontiguousarray(ngrams[rows, -length:])
                probabilities[rows] = _smooth(self._trie, self._rule, suffixes, probabilities[rows])
        if n == self._rule.order:
            return ngrams, probabilities, np.ones(len(nodes))
        normalisers = np.ones(len(nodes))
        if self._rule.normaliser != NO_NORMALISER:
            for rows in self._by_zone(ngrams[:, 1:]):
                shorter = find_paths(self._trie, ngrams[rows, 1:].copy())[-1]
                normalisers[rows] = find_normalisers(
                    self._trie, self._rule, n + 1, nodes[rows], shorter
                )
        return ngrams, probabilities, _backoffs(self._trie, self._rule, n, nodes, normalisers)

    def _find_zone_starts(self) -> Iterator[int]:
        for n, size in enumerate(self.sizes, 1):
            for node in range(0, size, _ZONE_NODES):
                yield _zone_keys(read_ngrams(self._trie, n, np.array([node])))[0]
                self._contents.release_pages(self._resident_limit)

    def _by_zone(self, ngrams: Ids) -> Iterator[Integers | slice]:
        if not len(self._zone_starts):
            yield slice(None)
            return
        zones = np.searchsorted(self._zone_starts, _zone_keys(ngrams), side="right")
        rows = np.argsort(zones)
        for in_zone in np.split(rows, np.flatnonzero(np.diff(zones[rows])) + 1):
            yield in_zone
            self._contents.release_pages(self._resident_limit)


def _zone_keys(ngrams: Ids) -> Integers:
    keys = np.zeros(len(ngrams), np.int64)
    for words, shift in zip(ngrams.T, (32, 0), strict=False):
        keys |= words.astype(np.int64) << shift
    return keys


@helper
def _payload(trie: Trie, n: int, node: int) -> int:
    return 0 if node == MISSING else payload_of(trie, level_at(trie, n), node)


@kernel
def _smooth(trie: Trie, rule: Rule, ngrams: Ids, shorter: Floats) -> Floats:
    """P(w | h) for each row h w, from P(w | h')."""
    n, paths = ngrams.shape[1], find_paths(trie, ngrams)
    probabilities = shorter.copy()
    for row, context in enumerate(paths[n - 1]):
        if context != MISSING:
            value = ngram_value(trie, rule, n, _payload(trie, n, paths[n, row]))
            # Katz's normaliser is for unseen n-grams, and its models have every suffix.
            own, inherited = shares(trie, rule, n, value, _payload(trie, n - 1, context), 1.0)
            probabilities[row] = own + inherited * shorter[row]
    return probabilities


@kernel
def _backoffs(trie: Trie, rule: Rule, n: int, contexts: Integers, normalisers: Floats) -> Floats:
    """What an unseen word inherits after each context. It is 1 where no word is unseen."""
    backoffs = np.empty(len(contexts))
    for index in range(len(contexts)):
        payload = _payload(trie, n, contexts[index])
        inherited = shares(trie, rule, n + 1, 0.0, payload, normalisers[index])[1]
        backoffs[index] = inherited if 0 < inherited < math.inf else 1.0
    return backoffs
