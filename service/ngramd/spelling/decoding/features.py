"""The evidence for each reading of a form, apart from its context.

Each feature has a weight of the same name in weights.tsv. Frequencies are in log10.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ngramd.jit import Floats, Integers, helper, in_place_kernel
from ngramd.spelling.candidates.readings import (
    EVERY_TEXT,
    HYPHENATE,
    JOIN,
    KEEP,
    RESPELL,
    Readings,
    Records,
)
from ngramd.spelling.decoding.records import SMALL
from ngramd.spelling.lexicon.words import Entries, rarity

_NAMES = """
    model pairs
    known suspected accepted_rare refused refused_count unseen
    familiar familiar_and_short very_common numeral
    new new_letters new_spelling new_refused new_refused_letters sparse_known sparse_letters
    prefix prefix_letters suffix suffix_letters
    own_accepted own_refused own_split own_new_letters
    letter_cost further_edits same_consonants homophone first_letter final_s apostrophe log_length
    familiar_letter_cost contraction loses_apostrophe loses_prefix
    own_letter_cost own_further_edits own_homophone own_same_consonants own_rarity own_shorter
    rarity name to_refused to_unseen to_own_unseen to_own_compound to_variant to_right_variant
    to_glossary to_term to_term_ending split split_refused hyphen further_spaces commonest_part join
"""
READING_FEATURES = np.dtype([(name, "f4") for name in _NAMES.split()])

_SHORT_LETTERS = 3
# A small corpus lacks even common words, so one that is typed is not far below its rarest.
_BELOW_ONCE = 1.5
# A prefix that so many words have, as `re` and `un` do, is seldom typed by accident.
_PRODUCTIVE_PREFIX = 50
_CONTRACTION_FREQUENCY = -5.0
# The log10 of the count from which a word is wholly familiar.
_FAMILIAR = 3


class Setting(NamedTuple):
    """What the features need to know of the model."""

    log10_unknown: float  # the probability of <unk>
    log10_new_word_rate: float
    log10_once: float  # the frequency of its rarest words
    sparseness: float  # by how many tenfolds its vocabulary is too small, if it has no dictionary
    has_dictionary: bool
    has_own_dictionary: bool  # for a language with no built-in one, which the weights know less


@in_place_kernel
def describe_readings(
    readings: Readings,
    starts: Integers,
    forms: Records,
    setting: Setting,
    features: Records,
    alone: Floats,
) -> None:
    """Fill in each reading's features, and in `alone` the log10 probability of its tokens.

    Reading r has words[starts[r] : starts[r + 1]]. The first words are the forms' own.
    """
    for number, reading in enumerate(readings.records):
        words, row = readings.words[starts[number] : starts[number + 1]], features[number]
        if reading.action == KEEP:
            if not forms[reading.owner].checked:
                continue
            _of_keeping(words[0], forms[reading.owner], setting, row)
        elif reading.action == RESPELL:
            typed, form = readings.words[reading.owner], forms[reading.owner]
            _of_differences(typed, reading.difference, setting, row)
            _of_candidate(typed, form, words[0], setting, row)
            row.to_own_compound = row.to_own_unseen * (reading.text != EVERY_TEXT)
        else:
            _of_spacing(reading.action, words, row)
            row.split_refused = row.split and readings.words[reading.owner].refused
            row.own_split = row.split * setting.has_own_dictionary
        for word in words:
            alone[number] += word.log10_frequency if word.in_model else setting.log10_unknown
            if not word.in_model:
                # Such a word has a frequency of its own, and takes only its context from <unk>.
                frequency = setting.log10_new_word_rate if row.new else word.log10_frequency
                if row.unseen:
                    frequency = max(frequency, setting.log10_once - _BELOW_ONCE)
                row.model = row.pairs = row.model + frequency - setting.log10_unknown


@helper
def _of_keeping(word: Any, form: Any, setting: Setting, row: Any) -> None:
    own, familiar = setting.has_own_dictionary, _familiarity(word)
    row.own_accepted = own and word.accepted
    row.own_refused = own and not word.accepted
    if word.in_model:
        row.known, row.sparse_known = 1, setting.sparseness
        # A word that is no commoner than slips for another would be is often such a slip.
        row.suspected = max(form.best_score - word.log10_frequency, 0) * (not word.accepted)
        row.accepted_rare = word.accepted * (1 - familiar)
        row.refused, row.refused_count = word.refused, word.refused * word.log10_count * (not own)
        row.familiar, row.familiar_and_short = familiar, familiar * (word.length <= _SHORT_LETTERS)
        row.very_common = max(word.log10_count - _FAMILIAR, 0) * (not word.refused)
        # Any number fits where one does, so the model has seen few of the contexts of each.
        row.numeral = form.numeral
    elif word.accepted:
        row.unseen = 1
    else:
        row.new, row.new_letters, row.own_new_letters = 1, word.length, own * word.length
        row.new_spelling = word.log10_frequency - setting.log10_new_word_rate
        row.new_refused = setting.has_dictionary
        row.new_refused_letters = setting.has_dictionary * word.length
        # A small corpus lacks many words, and above all long ones.
        row.sparse_letters = setting.sparseness * word.length
        # A dictionary of the model's own knows how its words are made, so that is not guessed.
        row.prefix = math.log10(1 + form.same_prefix) * (not own)
        row.suffix = math.log10(1 + form.same_suffix) * (not own)
        row.prefix_letters, row.suffix_letters = row.prefix * word.length, row.suffix * word.length


@helper
def _of_differences(typed: Any, difference: Any, setting: Setting, row: Any) -> None:
    row.letter_cost, row.further_edits = difference.letter_cost, difference.further_edits
    row.same_consonants, row.homophone = difference.same_consonants, difference.homophone
    row.first_letter, row.final_s = difference.first_letter, difference.final_s
    row.apostrophe = difference.apostrophe
    if setting.has_own_dictionary:
        row.own_letter_cost, row.own_further_edits = row.letter_cost, row.further_edits
        row.own_homophone, row.own_same_consonants = row.homophone, row.same_consonants
    # Habit, more than the letters, makes a writer put one familiar word for another.
    row.familiar_letter_cost = _familiarity(typed) * row.letter_cost * (row.further_edits == 0)


@helper
def _of_candidate(typed: Any, form: Any, word: Any, setting: Setting, row: Any) -> None:
    row.log_length = math.log(word.length)
    row.to_glossary = word.in_glossary
    if word.in_glossary:
        return
    # People leave the apostrophe out of `don't` far more often than out of `owl's`.
    row.contraction = row.apostrophe * (word.log10_frequency > _CONTRACTION_FREQUENCY)
    # Nor do they add one by accident, to make `we're` of `were`.
    lost = typed.length - word.length
    row.loses_apostrophe = form.has_apostrophe and typed.accepted and row.homophone and lost == 1
    row.loses_prefix = form.same_prefix >= _PRODUCTIVE_PREFIX and row.first_letter and lost > 1
    row.rarity, row.name = rarity(word), word.name and form.case == SMALL
    if setting.has_own_dictionary:
        row.own_rarity, row.own_shorter = row.rarity, lost > 0
    if not word.in_model:
        row.to_unseen, row.to_term = word.accepted, not word.accepted
        row.to_own_unseen = word.accepted and setting.has_own_dictionary
        # A term's plural is no slip for it.
        row.to_term_ending = row.to_term * row.final_s * (typed.length > word.length)
    elif typed.in_model and typed.token == word.token:
        row.to_right_variant = 1
    else:
        row.to_refused, row.to_variant = word.refused, word.variant


@helper
def _of_spacing(action: int, words: Entries, row: Any) -> None:
    commonest = -np.inf
    for word in words:
        commonest = max(commonest, word.log10_frequency)
        row.rarity = max(row.rarity, rarity(word))
        row.to_refused += word.refused
    if action == JOIN:
        row.join = 1
    else:
        row.split, row.hyphen = 1, action == HYPHENATE
        row.further_spaces, row.commonest_part = len(words) - 2, commonest


@helper
def _familiarity(word: Any) -> float:
    return 0.0 if word.refused else float(min(word.log10_count / _FAMILIAR, 1.0))
