"""What each distinct piece of a text may stand for, before its context is considered.

A reading's weight is about the log10 probability of the typed letters given the intended words.
The language model's probability of those words is added later, in the lattice.
"""

import math
from typing import NamedTuple

import numpy as np

from ngramd.jit import Flags, Floats, Ids, Integers
from ngramd.query.scorer import Scorer
from ngramd.spelling.candidates import Candidates, Typed, no_candidates, search, suspicion
from ngramd.spelling.error_model import error_model
from ngramd.spelling.forms import Forms
from ngramd.spelling.index import KNOWN_WORD_MARGIN, Index
from ngramd.spelling.lattice import log10_unknown
from ngramd.spelling.letters import spell
from ngramd.spelling.novelty import log10_new_word_rate, log10_spellings
from ngramd.spelling.sounds import sounds_of
from ngramd.spelling.spacing import MISSING_SPACE, split_words
from ngramd.spelling.weights import (
    ATTESTED_WORD,
    EDITS,
    FREQUENCY,
    KNOWN_WORD,
    MODEL,
    NAME,
    NEW_WORD,
    PAIRS,
    RARE_SUGGESTION,
    SHORT_WORD,
    SUSPECTED_TYPO,
    UNCOMMON,
    WELL_ATTESTED,
)
from ngramd.store.word_table import ABSENT

# No context is likely to make up for a reading this far behind its form's best, in log10.
_SLACK = 4.0
_LANGUAGE = MODEL + PAIRS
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
    """Changes to forms, in any order, each with the log10 frequency of all its words together."""

    forms: Integers
    weights: Floats
    frequencies: Floats
    names: Flags
    lengths: Integers
    tokens: Ids


def read_forms(scorer: Scorer, index: Index, forms: Forms) -> Readings:
    lexicon, known = index.lexicon, forms.ranks != ABSENT
    new = forms.open & ~known
    spelt = log10_spellings(index.letter_counts, forms.spellings)
    novel = log10_new_word_rate(len(lexicon.ids)) + spelt
    own = np.where(known, lexicon.log10_frequency[forms.ranks], novel)
    found = _candidates(index, forms, own)
    doubted = known & ~index.vouched[forms.ranks]
    kept = FREQUENCY * own - SUSPECTED_TYPO * doubted * suspicion(lexicon, found, own)

    parts = [_respellings(index, forms, found), *_splits(scorer, index, forms)]
    offers = _Offers(*map(np.concatenate, zip(*parts, strict=True)))
    # Rare names are alike, so one is seldom the right change to another.
    rarity = RARE_SUGGESTION * np.maximum(UNCOMMON - offers.frequencies, 0)
    weights = offers.weights - rarity * offers.names - _prices(index, forms, own)[offers.forms]
    name_costs = NAME + rarity * ~offers.names

    promise = weights + _LANGUAGE * offers.frequencies
    best = kept + _LANGUAGE * own
    np.maximum.at(best, offers.forms, promise)
    chosen = np.flatnonzero(promise > best[offers.forms] - _SLACK)

    # A new word takes its probability from its spelling, and only its context from <unk>.
    kept[new] += _LANGUAGE * (own[new] - log10_unknown(scorer))
    every = np.arange(len(own))
    owners = np.append(every, offers.forms[chosen])
    order = np.argsort(owners, kind="stable")
    ends = len(own) + np.cumsum(offers.lengths)
    return Readings(
        np.append(0, np.cumsum(np.bincount(owners))),
        np.append(kept, weights[chosen])[order],
        np.append(np.zeros(len(own)), name_costs[chosen])[order],
        np.append(every, (ends - offers.lengths)[chosen])[order],
        np.append(every + 1, ends[chosen])[order],
        np.append(forms.ids, offers.tokens),
    )


def word_weights(index: Index, ranks: Ids | Integers) -> Floats:
    """The weight of suggesting each word, which is lower if it is rare or perhaps itself a typo."""
    frequency = index.lexicon.log10_frequency[ranks]
    rarity = EDITS * (frequency - index.lexicon.standing[ranks])
    return FREQUENCY * frequency - rarity - SUSPECTED_TYPO * index.suspicion[ranks]


def _candidates(index: Index, forms: Forms, own: Floats) -> Candidates:
    known = forms.ranks != ABSENT
    common = forms.open & known & (forms.ranks < len(index.common.ranks))
    others = np.flatnonzero(forms.open & ~common)
    spellings = spell([forms.words[form] for form in others.tolist()])
    floors = own[others] - KNOWN_WORD_MARGIN
    typed = Typed(spellings, sounds_of(spellings), known[others], floors)
    searched = search(index.lexicon, index.suggestible, error_model(), typed)

    found = no_candidates(len(own))
    found.put(common, index.common, forms.ranks[common])
    found.put(others, searched, np.arange(len(others)))
    for itself in forms.ranks, forms.twins:
        found.costs[found.ranks == itself[:, None]] = np.inf
    return found


def _prices(index: Index, forms: Forms, own: Floats) -> Floats:
    """The price of changing each form at all."""
    frequencies = index.lexicon.log10_frequency
    # Every vocabulary ends in a long tail of words seen once, which gives the scale of counts.
    log10_counts = own - frequencies[len(frequencies) * 9 // 10]
    attested = np.maximum(log10_counts - np.log10(WELL_ATTESTED), 0)
    # A small corpus lacks many forms of the words that it has. A toy has too few to be mistaken.
    words = len(frequencies)
    sparseness = max(math.log10(_AMPLE_VOCABULARY / words), 0) * min(words / _TOY_VOCABULARY, 1)
    new_word = NEW_WORD + sparseness
    prices = np.where(forms.ranks != ABSENT, KNOWN_WORD - ATTESTED_WORD * attested, new_word)
    prices[np.diff(forms.spellings.starts) - 1 <= _SHORT_LETTERS] += SHORT_WORD
    return prices


def _respellings(index: Index, forms: Forms, found: Candidates) -> _Offers:
    used = found.costs < np.inf
    owners, ranks = np.nonzero(used)[0], found.ranks[used]
    return _Offers(
        owners,
        word_weights(index, ranks) - EDITS * found.costs[used],
        index.lexicon.log10_frequency[ranks],
        index.names[ranks],
        np.ones_like(owners),
        np.where(forms.capitals[owners], index.capitalised[ranks], index.lexicon.ids[ranks]),
    )


def _splits(scorer: Scorer, index: Index, forms: Forms) -> list[_Offers]:
    """Each form as words with spaces between them, and as two words with a hyphen."""
    ranks, starts = split_words(index.lexicon, forms.spellings, forms.open)
    split = np.flatnonzero(np.diff(starts))
    starts, lengths, ids = starts[split], np.diff(starts)[split], index.lexicon.ids[ranks]
    weights = np.add.reduceat(word_weights(index, ranks), starts)
    weights -= EDITS * MISSING_SPACE * (lengths - 1)
    frequencies = np.add.reduceat(index.lexicon.log10_frequency[ranks], starts)
    spaced = _Offers(split, weights, frequencies, np.zeros(len(split), np.bool_), lengths, ids)

    hyphen = scorer.vocabulary.find(["-"])[0]
    two = (lengths == 2) & (hyphen != ABSENT)
    tokens = np.insert(ids[starts[two, None] + (0, 1)], 1, hyphen, axis=1).ravel()
    hyphenated = _Offers(
        split[two], weights[two], frequencies[two], spaced.names[two], lengths[two] + 1, tokens
    )
    return [spaced, hyphenated]
