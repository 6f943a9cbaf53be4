"""What a whole text says about each of its tokens.

A word that recurs is probably meant, and a writer who makes few plain misspellings seldom writes
the wrong word. Each token is judged by the rest of its text, and never by itself.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ngramd.jit import Floats, Integers, helper, in_place_kernel
from ngramd.spelling.candidates.readings import Records
from ngramd.spelling.decoding.records import ALL_CAPITALS, CAPITAL, SMALL
from ngramd.spelling.lexicon.hash_table import extend_hash, key_of
from ngramd.spelling.lexicon.words import Entries

# A plain misspelling is a nonword of some length that is near to a fairly common word.
# One that is as near to as common a word as `dont` is counts even if it is short, or recurs.
_PLAIN_SCORE, _PLAIN_LETTERS, _GLARING_SCORE = -8.0, 4, -5.3
# Care starts below this rate of misspellings, and stops growing at a fifth of it, since the most
# careful writers still make typos. A short text shows none, as each starts with half an error.
_CARELESS_RATE, _MOST_CARE = 0.016, 0.7
_PRIOR_MISSPELLINGS, _PRIOR_WORDS = 0.5, 10


class Tally(NamedTuple):
    """The counts of some texts: of each word, and for each text of its words and misspellings."""

    keys: Integers  # a hash table with linear probing, where 0 marks a free slot
    counts: Integers
    sizes: Floats
    misspellings: Floats


def new_tally(tokens: int, texts: int) -> Tally:
    keys, counts = np.zeros((2, 2 * tokens + 1), np.int64)
    return Tally(keys, counts, sizes=np.zeros(texts), misspellings=np.zeros(texts))


@helper
def _slot(tally: Tally, hashed: int, text: int) -> tuple[int, int]:
    key = extend_hash(hashed, text) | 1
    slot = key_of(key) % len(tally.keys)
    while tally.keys[slot] != 0 and tally.keys[slot] != key:
        slot = (slot + 1) % len(tally.keys)
    return slot, key


@helper
def count_of(tally: Tally, history: Tally, hashed: int, text: int) -> int:
    """How often a text and the history have a word. The history is one text, numbered 0."""
    return int(
        tally.counts[_slot(tally, hashed, text)[0]] + history.counts[_slot(history, hashed, 0)[0]]
    )


@in_place_kernel
def describe_places(
    places: Records, forms: Records, entries: Entries, tally: Tally, history: Tally
) -> None:
    """Count the texts' words in `tally`, and fill in what follows from them in `places`."""
    start = 0
    for end in range(1, len(places) + 1):
        if end == len(places) or places[end].first:
            _describe_case(places[start:end], forms)
            start = end
    for place in places:
        if entries[place.form].length > 0:
            slot, key = _slot(tally, entries[place.form].hash, place.text)
            tally.keys[slot] = key
            tally.counts[slot] += 1
            tally.sizes[place.text] += 1
    for place in places:
        place.repeats = max(count_of(tally, history, entries[place.form].hash, place.text) - 1, 0)
        tally.misspellings[place.text] += _is_plain_misspelling(place, forms, entries)
    for place in places:
        place.text_size = tally.sizes[place.text] + history.sizes[0]
        others = tally.misspellings[place.text] + history.misspellings[0]
        others -= _is_plain_misspelling(place, forms, entries)
        rate = (others + _PRIOR_MISSPELLINGS) / (place.text_size + _PRIOR_WORDS)
        place.care = min(max(math.log10(_CARELESS_RATE / rate), 0.0), _MOST_CARE)


@helper
def _describe_case(sentence: Records, forms: Records) -> None:
    has_small = has_capital = False
    for place in sentence:
        has_small |= forms[place.form].case == SMALL
        has_capital |= forms[place.form].case >= CAPITAL
    for number, place in enumerate(sentence):
        case = forms[place.form].case
        chosen = case in (SMALL, ALL_CAPITALS) or (case == CAPITAL and number > 0)
        place.telling_case = has_small and has_capital and chosen
        for other in number - 1, number + 1:
            if case >= CAPITAL and 0 < other < len(sentence):
                place.beside_capital |= forms[sentence[other].form].case >= CAPITAL


@helper
def _is_plain_misspelling(place: Any, forms: Records, entries: Entries) -> bool:
    form = forms[place.form]
    is_name = place.beside_capital or (place.telling_case and form.case != SMALL)
    if not (place.checked and form.nonword) or is_name or place.in_code or place.part:
        return False
    is_near = form.best_score > _PLAIN_SCORE and entries[place.form].length >= _PLAIN_LETTERS
    return bool(form.best_score > _GLARING_SCORE or (is_near and place.repeats == 0))
