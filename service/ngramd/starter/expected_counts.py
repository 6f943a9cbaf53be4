"""Counts from a trigram that has only probabilities, so that every smoothing method can use it.

A context h is expected to occur C(h) = N P(h) times in N words. A backoff model with the weight
b(h) is also an interpolated one, in which a listed word w has its own share of those:

    own(h w) = C(h) (P(w | h) - b(h) P(w | h'))

The rest, C(h) b(h), is counted as pruning counts what it drops, which any method that backs off
hands to the shorter context h'. So the model comes back nearly whole, with no noise of sampling.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ngramd.formats.binary import Logs
from ngramd.formats.sphinx import SphinxReader
from ngramd.formats.table import open_reader
from ngramd.jit import Flags, Floats, Ids, Integers
from ngramd.starter.tables import TEXT_WORDS, Table
from ngramd.store.word_table import ABSENT
from ngramd.text.explicit import explicit_pairs
from ngramd.text.tokenizer import BOS, EOS

# About what smoothing takes from each count, which is added in advance.
DISCOUNT = 0.9

_LEAST_COUNT = 0.5
# What the model has heard after `muslims are` is prejudice, so these words start no trigram.
_GROUPS = """
    africans americans arabs asians atheists blacks catholics christians conservatives democrats
    feminists foreigners gays hindus hispanics homosexuals immigrants indians israelis jews latinos
    lesbians liberals men mexicans mormons muslims palestinians refugees republicans whites women
""".split()  # noqa: SIM905


def expected_counts(path: Path, ids: Mapping[str, int], frequencies: Floats) -> list[Table]:
    """The bigrams and trigrams of a Sphinx model, among the words of `ids` and with those ids.

    `frequencies` are the words' own in written English, by id.
    """
    words, (unigrams, bigrams, trigrams) = _read(path)
    own_ids = np.array([ids.get(word, ABSENT) for word in words], np.int32)
    p1, p2, p3 = (10**level.probabilities for level in (unigrams, bigrams, trigrams))
    b1, b2 = (10**level.backoffs for level in (unigrams, bigrams))
    p1[words.index(BOS)] = p1[words.index(EOS)]
    first, second = bigrams.ids.T
    context, suffix = (_rows_of(bigrams.ids, trigrams.ids[:, n : n + 2]) for n in (0, 1))

    # The model is of speech, rich in `yeah` and `hundred`, so each word moves halfway to writing.
    towards_writing = np.sqrt(np.clip(frequencies[own_ids] / p1, 0.01, 10))
    towards_writing[words.index(EOS)] = 1
    c1 = TEXT_WORDS * p1
    c2 = c1[first] * p2
    own2 = c1[first] * (p2 - b1[first] * p1[second]) * towards_writing[second]
    own3 = c2[context] * (p3 - b2[context] * p2[suffix]) * towards_writing[trigrams.ids[:, 2]]

    pairs = own_ids[bigrams.ids]
    wanted = _wanted(pairs, ids)
    kept3 = wanted[context] & wanted[suffix] & (own3 >= _LEAST_COUNT)
    kept3 &= ~np.isin(words, _GROUPS)[trigrams.ids[:, 0]]
    kept2 = wanted & (own2 >= _LEAST_COUNT)
    kept2[suffix[kept3]] = True  # A lookup relies on every n-gram's suffix being there.
    return [
        *_with_the_rest(Table(pairs, own2), kept2, first, c1 * b1, ids[BOS]),
        *_with_the_rest(Table(own_ids[trigrams.ids], own3), kept3, context, c2 * b2, ids[BOS]),
    ]


def _read(path: Path) -> tuple[list[str], list[Logs]]:
    """The model's words, and its n-grams by order."""
    with open_reader(str(path)) as reader:
        assert isinstance(reader, SphinxReader)
        blocks = list(reader.logs())
        words = [word.decode() for batch in reader.words.batches() for word in batch]
    orders = [[block for block in blocks if block.ids.shape[1] == n] for n in (1, 2, 3)]
    return words, [Logs(*map(np.concatenate, zip(*each, strict=True))) for each in orders]


def _rows_of(bigrams: Ids, sought: Ids) -> Integers:
    """Where each sought pair is among the bigrams, which ascend by their second word first."""
    keys, rows = _key(sought), np.empty(len(sought), np.int64)
    ascending = np.argsort(keys)  # Searches in order stay within the processor's cache.
    rows[ascending] = np.searchsorted(_key(bigrams), keys[ascending])
    return rows


def _key(pairs: Ids) -> Integers:
    return pairs[:, 1].astype(np.int64) << 32 | pairs[:, 0]


def _wanted(pairs: Ids, ids: Mapping[str, int]) -> Flags:
    """Whether each is two of our words, and neither a speaker's stammer nor an explicit phrase."""
    explicit = np.array([[ids.get(word, ABSENT) for word in pair] for pair in explicit_pairs()])
    wanted: Flags = (pairs != ABSENT).all(axis=1) & (pairs[:, 0] != pairs[:, 1])
    suspects = np.flatnonzero(np.isin(pairs[:, 1], explicit[:, 1]))
    wanted[suspects] &= ~np.isin(_key(pairs[suspects]), _key(explicit))
    return wanted


def _with_the_rest(
    own: Table, kept: Flags, contexts: Ids | Integers, backed_off: NDArray[Any], bos: int
) -> tuple[Table, Table]:
    """The n-grams that are kept, and a row for all else that follows each of their contexts."""
    counts = np.maximum(own.counts, 0)
    rest = backed_off + np.bincount(contexts, np.where(kept, -DISCOUNT, counts), len(backed_off))
    listed = Table(own.ngrams[kept], counts[kept] + DISCOUNT)
    # Any kept n-gram of a context can spell it.
    example = np.full(len(rest), ABSENT)
    example[contexts[kept]] = np.arange(len(listed.counts))
    has_rest = (example != ABSENT) & (rest >= _LEAST_COUNT)
    unlisted = listed.ngrams[example[has_rest]]
    unlisted[:, -1] = bos
    return listed, Table(unlisted, rest[has_rest])
