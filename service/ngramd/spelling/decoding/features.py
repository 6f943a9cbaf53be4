"""The evidence for keeping a word and for changing it, apart from the language model's.

Each feature has a weight of the same name. Frequencies and probabilities are in log10.
"""

import math

import numpy as np

from ngramd.jit import Flags, Floats, Integers
from ngramd.spelling.candidates.search import Candidates
from ngramd.spelling.decoding.alternatives import Alternatives
from ngramd.spelling.decoding.forms import Forms
from ngramd.spelling.document.pieces import Pieces
from ngramd.spelling.error_model.edit_costs import DIFFERENCE
from ngramd.spelling.index.building import Index
from ngramd.spelling.languages.profile import Features
from ngramd.spelling.lexicon.new_words import count_alike
from ngramd.spelling.lexicon.words import log10_once, rarity
from ngramd.store.word_table import ABSENT

_SHORT_LETTERS, _ACRONYM_LETTERS = 3, 4
# The log10 of the count from which a word is wholly familiar.
_FAMILIAR = 3
_AMPLE_VOCABULARY, _TOY_VOCABULARY = 100_000, 1000


def of_keeping(index: Index, forms: Forms, found: Candidates) -> Features:
    """By form: that it is right as it was typed."""
    lexicon, known = index.lexicon, forms.ranks != ABSENT
    new, listed = forms.open & ~known, known & index.listed[forms.ranks]
    alike = np.log10(1 + count_alike(lexicon, index.affix_counts, forms.spellings, new))
    counts = _log10_counts(index, forms.ranks)
    familiar, best_score = _familiarity(counts), found["score"][:, 0]
    # A toy has too few words to be mistaken, so it does not count as sparse.
    words = len(lexicon.ids)
    sparse = max(math.log10(_AMPLE_VOCABULARY / words), 0) * min(words / _TOY_VOCABULARY, 1)
    return {
        "known": known,
        # A word of the training text that is no commoner than typos of another is probably one.
        "suspected": (known & ~listed) * np.maximum(best_score - forms.log10_frequency, 0),
        "listed": listed & (familiar < 1),
        "familiar": familiar,
        "familiar_and_short": familiar * (forms.lengths <= _SHORT_LETTERS),
        "very_common": np.maximum(counts - _FAMILIAR, 0),
        "new": new,
        "new_letters": new * forms.lengths,
        # A small corpus lacks many words, and above all long ones.
        "sparse_known": known * sparse,
        "sparse_letters": new * sparse * forms.lengths,
        # A new word made as many others are, such as `unfollowed`, and the more so if it is long.
        "affix": alike,
        "affix_letters": alike * forms.lengths,
    }


def of_case(index: Index, forms: Forms) -> Features:
    """By form: that it is right as it was typed, in a place where its case is telling."""
    known, small = forms.ranks != ABSENT, forms.capitals == 0
    return {
        "capital": ~small,
        "acronym": (forms.capitals == 2) & (forms.lengths <= _ACRONYM_LETTERS),
        "small_name": small & known & index.names[forms.ranks],
        "small_new_word": small & forms.open & ~known,
    }


def case_is_telling(pieces: Pieces, forms: Forms) -> Flags:
    """By piece: whether the writer uses both cases in its sentence, and had the choice here."""
    capitals = forms.capitals[pieces.form]
    small = np.array([form[0].islower() for form in pieces.forms])[pieces.form]
    mixed = (np.bincount(pieces.sentence, small) > 0) & (np.bincount(pieces.sentence, capitals) > 0)
    telling: Flags = mixed[pieces.sentence] & (small | (capitals > pieces.first))
    return telling


def of_changing(index: Index, forms: Forms, alternatives: Alternatives) -> Features:
    """By alternative: that it was meant."""
    frequencies, starts = index.lexicon.log10_frequency, index.lexicon.spellings.starts
    word, spaces = alternatives.rarest, alternatives.lengths - 1 - alternatives.hyphens
    whole, split = alternatives.lengths == 1, alternatives.lengths > 1
    difference = {name: alternatives.differences[name] for name in DIFFERENCE.names or ()}
    familiar = _familiarity(_log10_counts(index, forms.ranks))[alternatives.forms]
    return difference | {
        # Habit, more than the letters, makes a writer put one familiar word for another.
        "familiar_letter_cost": familiar * difference["letter_cost"],
        "familiar_sound": familiar * (difference["same_consonants"] + 2 * difference["homophone"]),
        "log_length": whole * np.log(starts[word + 1] - starts[word] - 1),
        "rarity": rarity(frequencies[word]),
        "name": whole & index.names[word] & (forms.capitals[alternatives.forms] == 0),
        "split": split,
        "further_spaces": split * (spaces - 1),
        "commonest_part": split * frequencies[alternatives.commonest],
    }


def of_joining(index: Index, joined: Integers) -> Features:
    """By the rank of the word that two pieces make: that it was meant."""
    return {
        "join": np.ones(len(joined)),
        "rarity": rarity(index.lexicon.log10_frequency[joined]),
    }


def _log10_counts(index: Index, ranks: Integers) -> Floats:
    counts = index.lexicon.log10_frequency[ranks] - log10_once(index.lexicon)
    return np.where(ranks != ABSENT, np.maximum(counts, 0), 0)


def _familiarity(log10_counts: Floats) -> Floats:
    return np.minimum(log10_counts / _FAMILIAR, 1)
