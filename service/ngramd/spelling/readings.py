"""What each distinct piece of a text may stand for, before its context is considered.

A reading's weight is about the log10 probability of the typed letters given the intended words.
The language model's probability of those words is added later, in the lattice.
"""

import math
from typing import NamedTuple

import numpy as np

from ngramd.jit import Floats, Ids, Integers
from ngramd.query.scorer import Scorer
import ngramd.spelling.weights as W
from ngramd.spelling.candidates import Candidates, Typed, no_candidates, search
from ngramd.spelling.error_model import error_model
from ngramd.spelling.forms import Forms
from ngramd.spelling.index import KNOWN_WORD_MARGIN, Index
from ngramd.spelling.lattice import log10_unknown
from ngramd.spelling.letters import spell
from ngramd.spelling.novelty import log10_new_word_rate, log10_spellings
from ngramd.spelling.sounds import sounds_of
from ngramd.spelling.spacing import MISSING_SPACE, split_words
from ngramd.store.word_table import ABSENT

# No context is likely to make up for a reading this far behind its form's best, in log10.
_SLACK = 4.0
_SHORT_LETTERS = 3
_AMPLE_VOCABULARY, _TOY_VOCABULARY = 100_000, 1000


class Readings(NamedTuple):
    """Form f's readings are starts[f] to starts[f + 1]. The first is the form as it was typed."""

    starts: Integers
    weights: Floats
    name_costs: Floats  # taken off the weight where the form looks like a name
    token_starts: Integers
    token_ends: Integers
    tokens: Ids


class _Offers(NamedTuple):
    """Readings in any order, each with the log10 frequency of all its words together."""

    forms: Integers
    weights: Floats
    frequencies: Floats
    lengths: Integers
    tokens: Ids


def read_forms(scorer: Scorer, index: Index, forms: Forms) -> Readings:
    lexicon = index.lexicon
    known = forms.ranks != ABSENT
    new = forms.open & ~known
    own = log10_new_word_rate(len(lexicon.ids)) + log10_spellings(index.letter_counts, forms.spellings)
    own[known] = lexicon.log10_frequency[forms.ranks[known]]
    found = _candidates(index, forms, own)

    # A new word takes its probability from its spelling, and only its context from <unk>.
    suspicion = np.maximum(lexicon.standing[found.ranks[:, 0]] - found.costs[:, 0] - own, 0)
    kept = np.where(known, -W.SUSPECTED_TYPO * suspicion, 0.0)
    kept[new] = (W.MODEL + W.PAIRS) * (own[new] - log10_unknown(scorer))
    prices = _prices(index, forms, own)

    every = np.arange(len(own))
    typed = _Offers(every, kept, own, np.ones_like(every), forms.ids)
    parts = [typed, _respellings(index, found), *_splits(scorer, index, forms)]
    offers = _Offers(*map(np.concatenate, zip(*parts, strict=True)))
    changed = np.arange(len(offers.forms)) >= len(own)
    weights = offers.weights + W.FREQUENCY * offers.frequencies - prices[offers.forms] * changed

    promise = weights + (W.MODEL + W.PAIRS) * offers.frequencies
    promise[: len(own)][new] -= kept[new]
    best = np.full(len(own), -np.inf)
    np.maximum.at(best, offers.forms, promise)
    chosen = np.flatnonzero(~changed | (promise > best[offers.forms] - _SLACK))
    chosen = chosen[np.argsort(offers.forms[chosen], kind="stable")]

    rarity = np.maximum(W.UNCOMMON - offers.frequencies, 0)
    name_costs = changed * (W.NEW_NAME * new[offers.forms] + W.RARE_SUGGESTION * rarity)
    ends = np.cumsum(offers.lengths)
    return Readings(
        np.searchsorted(offers.forms[chosen], np.arange(len(own) + 1)),
        weights[chosen],
        name_costs[chosen],
        (ends - offers.lengths)[chosen],
        ends[chosen],
        offers.tokens,
    )


def word_weights(index: Index, ranks: Ids | Integers) -> Floats:
    """What it costs to suggest each word, for being rare or perhaps itself a typo."""
    rarity = index.lexicon.log10_frequency[ranks] - index.lexicon.standing[ranks]
    return -W.EDITS * rarity - W.SUSPECTED_TYPO * index.suspicion[ranks]


def _candidates(index: Index, forms: Forms, own: Floats) -> Candidates:
    known = forms.ranks != ABSENT
    common = known & (forms.ranks < len(index.common.ranks))
    others = np.flatnonzero(forms.open & ~common)
    spellings = spell([forms.words[form] for form in others.tolist()])
    floors = own[others] - KNOWN_WORD_MARGIN
    typed = Typed(spellings, sounds_of(spellings), known[others], floors)
    searched = search(index.lexicon, index.suggestible, error_model(), typed)

    found = no_candidates(len(own))
    for column, stored, fresh in zip(found, index.common, searched, strict=True):
        column[common], column[others] = stored[forms.ranks[common]], fresh
    found.costs[(found.ranks == forms.twins[:, None]) | (found.ranks == forms.ranks[:, None])] = np.inf
    return found


def _prices(index: Index, forms: Forms, own: Floats) -> Floats:
    """The price of changing each form at all."""
    frequencies = index.lexicon.log10_frequency
    # Every vocabulary ends in a long tail of words seen once, which gives the scale of counts.
    log10_counts = own - frequencies[len(frequencies) * 9 // 10]
    attested = np.maximum(log10_counts - np.log10(W.WELL_ATTESTED), 0)
    # A small corpus lacks many forms of the words that it has. A toy has too few to be mistaken.
    words = len(frequencies)
    sparseness = max(math.log10(_AMPLE_VOCABULARY / words), 0) * min(words / _TOY_VOCABULARY, 1)
    new_word = W.NEW_WORD + sparseness
    prices = np.where(forms.ranks != ABSENT, W.KNOWN_WORD - W.ATTESTED_WORD * attested, new_word)
    return prices + W.SHORT_WORD * (np.diff(forms.spellings.starts) - 1 <= _SHORT_LETTERS)


def _respellings(index: Index, found: Candidates) -> _Offers:
    used = found.costs < np.inf
    forms, ranks = np.nonzero(used)[0], found.ranks[used]
    weights = word_weights(index, ranks) - W.EDITS * found.costs[used]
    frequencies = index.lexicon.log10_frequency[ranks]
    return _Offers(forms, weights, frequencies, np.ones_like(forms), index.lexicon.ids[ranks])


def _splits(scorer: Scorer, index: Index, forms: Forms) -> list[_Offers]:
    """Each form as words with spaces between them, and as two words with a hyphen."""
    ranks, starts = split_words(index.lexicon, forms.spellings)
    split = np.flatnonzero(np.diff(starts))
    starts, lengths, ids = starts[split], np.diff(starts)[split], index.lexicon.ids[ranks]
    weights = np.add.reduceat(word_weights(index, ranks), starts)
    weights -= W.EDITS * MISSING_SPACE * (lengths - 1)
    frequencies = np.add.reduceat(index.lexicon.log10_frequency[ranks], starts)
    spaced = _Offers(split, weights, frequencies, lengths, ids)

    hyphen = scorer.vocabulary.find(["-"])[0]
    two = (lengths == 2) & (hyphen != ABSENT)
    tokens = np.insert(ids[starts[two, None] + (0, 1)], 1, hyphen, axis=1).ravel()
    return [spaced, _Offers(split[two], weights[two], frequencies[two], lengths[two] + 1, tokens)]
