"""Drawing a next word with its own probability, without scoring the vocabulary.

A probability is a sum of terms: what each order gives the word, times what the orders above pass
down. So a draw picks an order, and then a word within it. It supposes that every word inherits as
an unlisted one does, and rejects the word if that was untrue, as it may be under backoff.
"""

import weakref
from typing import Any

import numpy as np

from ngramd.jit import Floats, Ids, helper, kernel
from ngramd.query.distribution import Context, find_context, node_value
from ngramd.query.mixture import MixtureScorer
from ngramd.query.scorer import ModelScorer, Scorer
from ngramd.smoothing.choice import Smoothing
from ngramd.smoothing.formulas import Shares
from ngramd.smoothing.rule import Rule, shares
from ngramd.store.trie import MISSING, Trie

REJECTED = -1

_BLOCK = 512  # children, whose shares are summed together
_MOST_SCANNED = 4 * _BLOCK

# For each smoothing in use, the sums of each wide context that has been drawn from, by its node.
_kept_sums: weakref.WeakKeyDictionary[Smoothing, dict[tuple[int, int], Floats]]
_kept_sums = weakref.WeakKeyDictionary()


def propose(scorer: Scorer, context: Ids, random: np.random.Generator) -> tuple[int, float]:
    """A word or REJECTED, and a mass. A word's chance, times the mass, is its probability."""
    if isinstance(scorer, MixtureScorer):
        return _propose_mixed(scorer, context, random)
    assert isinstance(scorer, ModelScorer)
    trie, rule, kept = scorer.trie, scorer.rule, _kept_sums.setdefault(scorer.smoothing, {})
    found, sums = find_context(trie, rule, context), [np.empty(0)]
    for entry, width in enumerate((found.stops - found.starts).tolist()):
        if width > _MOST_SCANNED:
            node = int(found.orders[entry]), int(found.nodes[entry])
            if node not in kept:
                kept[node] = _block_sums(trie, rule, found, entry)
            sums.append(kept[node])
    word, mass = _propose(trie, rule, found, np.concatenate(sums), random.random(2))
    return REJECTED if word == scorer.vocabulary.bos else word, mass


def _propose_mixed(
    mixture: MixtureScorer, context: Ids, random: np.random.Generator
) -> tuple[int, float]:
    proposals = [propose(part.scorer, part.from_union[context], random) for part in mixture.parts]
    masses = np.array(
        [p.weight * mass for p, (_, mass) in zip(mixture.parts, proposals, strict=True)]
    )
    chosen = _pick(masses, random.random() * masses.sum())[0]
    part, word = mixture.parts[chosen], proposals[chosen][0]
    if word == part.scorer.vocabulary.unk:
        word = random.choice(np.flatnonzero(part.from_union == word))
    elif word != REJECTED:
        word = part.to_union[word]
    return int(word), float(masses.sum())


@kernel
def _shares_of(trie: Trie, rule: Rule, context: Context, entry: int, child: int) -> Shares:
    n, payload = context.orders[entry], context.payloads[entry]
    value = node_value(trie, rule, n, child)
    return shares(trie, rule, n, value, payload, context.normalisers[entry])


@kernel
def _own_shares(
    trie: Trie, rule: Rule, context: Context, entry: int, first: int, end: int
) -> Floats:
    own = np.empty(min(end, context.stops[entry]) - first)
    for step in range(len(own)):
        own[step] = _shares_of(trie, rule, context, entry, first + step)[0]
    return own


@kernel
def _block_sums(trie: Trie, rule: Rule, context: Context, entry: int) -> Floats:
    start, stop = context.starts[entry], context.stops[entry]
    sums = np.empty((stop - start + _BLOCK - 1) // _BLOCK)
    for block in range(len(sums)):
        first = start + block * _BLOCK
        sums[block] = _sum(_own_shares(trie, rule, context, entry, first, first + _BLOCK))
    return sums


@helper
def _sum(masses: Floats) -> float:
    total = 0.0
    for mass in masses:
        total += mass
    return total


@kernel
def _pick(masses: Floats, point: float) -> tuple[int, float]:
    """The mass in which a point lies, when they are laid end to end, and how far into it."""
    index = 0
    while index + 1 < len(masses) and point >= masses[index]:
        point -= masses[index]
        index += 1
    return index, point


@helper
def _search(trie: Trie, context: Context, entry: int, target: int, slope: int) -> int:
    """How many children have a word below `target`, which rises by `slope` with each of them."""
    words = trie.words[trie.levels[context.orders[entry]].words + context.starts[entry] :]
    low, high = 0, context.stops[entry] - context.starts[entry]
    while low < high:
        middle = low + high >> 1
        low, high = (middle + 1, high) if words[middle] < target + slope * middle else (low, middle)
    return low


@helper
def _word(trie: Trie, context: Context, entry: int, child: int) -> int:
    return int(trie.words[trie.levels[context.orders[entry]].words + child])


@kernel
def _propose(
    trie: Trie, rule: Rule, context: Context, wide_sums: Floats, randoms: Floats
) -> tuple[int, float]:
    """`wide_sums` are the block sums of each entry that is too wide to scan, in turn."""
    entries, ids = len(context.orders), trie.levels[1].nodes
    # Term 0 is the uniform distribution. Then each entry has its unlisted and its listed words.
    masses, all_sums, used = np.zeros(1 + 2 * entries), [], 0
    masses[0] = ids / rule.size
    for entry in range(entries):
        width = context.stops[entry] - context.starts[entry]
        if width > _MOST_SCANNED:
            all_sums.append(wide_sums[used : used + (width + _BLOCK - 1) // _BLOCK])
            used += len(all_sums[entry])
        else:
            all_sums.append(_block_sums(trie, rule, context, entry))
        unlisted: Any = np.int64(MISSING)  # a literal would compile _shares_of a second time
        own, inherited = _shares_of(trie, rule, context, entry, unlisted)
        for lower in range(1 + 2 * entry):
            masses[lower] *= inherited
        masses[1 + 2 * entry] = own * (ids - width) if width < ids else 0.0
        masses[2 + 2 * entry] = _sum(all_sums[entry])
    mass = _sum(masses)
    if not 0 < mass < np.inf:
        return REJECTED, mass
    term = _pick(masses, randoms[0] * mass)[0]
    entry, word = term - 1 >> 1, int(randoms[1] * ids)
    if term and term % 2 == 0:
        block, point = _pick(all_sums[entry], randoms[1] * _sum(all_sums[entry]))
        first = context.starts[entry] + block * _BLOCK
        child = (
            first + _pick(_own_shares(trie, rule, context, entry, first, first + _BLOCK), point)[0]
        )
        word = _word(trie, context, entry, child)
    elif term:
        rank = int(randoms[1] * (ids - context.stops[entry] + context.starts[entry]))
        word = rank + _search(trie, context, entry, rank + 1, 1)  # skips the listed words
    for above in range(entry + 1, entries):
        child = context.starts[above] + _search(trie, context, above, word, 0)
        is_listed = child < context.stops[above] and _word(trie, context, above, child) == word
        if is_listed and _shares_of(trie, rule, context, above, child)[1] == 0:
            return REJECTED, mass
    return word, mass
