"""The evidence for each arc that comes from its place: its capitals, and the rest of the text."""

import math
from typing import Any

import numpy as np

from ngramd.jit import Integers, helper, in_place_kernel
from ngramd.spelling.candidates.readings import JOIN, KEEP, RESPELL, Readings, Records
from ngramd.spelling.decoding.places import Tally, count_of
from ngramd.spelling.decoding.records import ALL_CAPITALS, SMALL

_NAMES = """
    capital noun_capital acronym beside_capital small_name small_new_word capital_to_small
    noun_to_small part in_code recurs cache nonword care_word care_nonword joins_words
"""
PLACE_FEATURES = np.dtype([(name, "f4") for name in _NAMES.split()])

_ACRONYM_LETTERS = 4
# Past this many, a word is a habit, whether it is a term or a misspelling.
_MOST_REPEATS = 15
# As in an adapted model, a text of T words has a say of _CACHE_SHARE * T / (T + _CACHE_WORDS).
_CACHE_SHARE, _CACHE_WORDS = 0.2, 130


@in_place_kernel
def describe_arcs(
    arcs: Records,
    readings: Readings,
    starts: Integers,
    forms: Records,
    places: Records,
    tallies: tuple[Tally, Tally],
    capitalises_nouns: bool,
    features: Records,
) -> None:
    for number, arc in enumerate(arcs):
        place, row = places[arc.token], features[number]
        form, word = forms[place.form], readings.words[starts[arc.reading]]
        if arc.action == KEEP and place.checked:
            _of_case(place, form, word, capitalises_nouns, row)
            row.part, row.in_code = place.part, place.in_code
            if form.nonword:
                row.recurs = math.log10(1 + min(place.repeats, _MOST_REPEATS))
            else:
                row.cache = _log10_cache_gain(place.repeats, place, word)
            # A learner's nonwords are errors, and an expert's are jargon, but both use names.
            if form.nonword and (capitalises_nouns or not (row.capital or row.beside_capital)):
                row.nonword, row.care_nonword = 1, place.care
            else:
                row.care_word = place.care
        elif arc.action == JOIN:
            row.joins_words = not (form.nonword or forms[places[arc.token - 1].form].nonword)
        elif arc.action == RESPELL:
            count = count_of(tallies[0], tallies[1], word.hash, place.text)
            row.cache = _log10_cache_gain(count, place, word)
            loses_capital = place.telling_case and form.case != SMALL and not word.name
            row.capital_to_small = loses_capital and not word.in_glossary
            row.noun_to_small = row.capital_to_small * capitalises_nouns


@helper
def _of_case(place: Any, form: Any, word: Any, capitalises_nouns: bool, row: Any) -> None:
    row.beside_capital = place.beside_capital
    if place.telling_case and form.case == SMALL:
        row.small_name, row.small_new_word = word.name, not (word.in_model or word.accepted)
    elif place.telling_case:
        row.capital, row.noun_capital = 1, capitalises_nouns
        row.acronym = form.case == ALL_CAPITALS and word.length <= _ACRONYM_LETTERS


@helper
def _log10_cache_gain(count: float, place: Any, word: Any) -> float:
    """By how much its count in the text makes a word likelier than its frequency alone does."""
    if count == 0:
        return 0.0
    cached = _CACHE_SHARE * count / (place.text_size + _CACHE_WORDS)
    return math.log10(1 + cached / 10.0**word.log10_frequency)
