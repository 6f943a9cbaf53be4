"""From the readings of forms to arcs: the readings of each token that are worth a look."""

from typing import Any

import numpy as np

from ngramd.jit import Floats, Ids, Integers, helper, kernel
from ngramd.spelling.candidates.readings import (
    EVERY_TEXT,
    HYPHENATE,
    JOIN,
    KEEP,
    RESPELL,
    Readings,
    Records,
)
from ngramd.spelling.decoding.records import ARC, CAPITAL
from ngramd.spelling.lexicon.words import ABSENT

# No context is likely to make up for a reading this far behind its form's best, in log10.
_SLACK = 3.0


@kernel
def weighted_sums(features: Records, weights: Floats) -> Floats:
    """Unlike a matrix product, this rounds a row in the same way whatever the batch."""
    sums = np.zeros(len(features))
    for row in range(len(features)):
        for column, weight in enumerate(weights):
            if features[row, column] != 0:
                sums[row] += weight * features[row, column]
    return sums


@kernel
def spell_out(
    readings: Readings, starts: Integers, forms: Records, hyphen: int, unk: int
) -> tuple[Integers, Ids]:
    """The model's ids for the readings: those of reading r are ids[bounds[r] : bounds[r + 1]]."""
    bounds, ids = np.zeros(len(starts), np.int64), np.empty(2 * len(readings.words), np.int32)
    for number, reading in enumerate(readings.records):
        end = bounds[number]
        for place, word in enumerate(readings.words[starts[number] : starts[number + 1]]):
            if place > 0 and reading.action == HYPHENATE:
                ids[end] = hyphen
                end += 1
            ids[end] = word.token if word.in_model else unk
            if reading.action == KEEP:
                ids[end] = forms[reading.owner].token
            elif (
                reading.action == RESPELL and word.in_model and forms[reading.owner].case >= CAPITAL
            ):
                ids[end] = word.capital_token
            end += 1
        bounds[number + 1] = end
    return bounds, ids


@kernel
def list_arcs(
    readings: Readings, starts: Integers, scores: Floats, places: Records, hyphen: int
) -> Records:
    """Each token's arcs, with no weights yet. `scores` are the readings', without context."""
    records = readings.records
    best = np.full(len(records), -np.inf)
    allowed = np.zeros(len(records), np.bool_)
    for number, reading in enumerate(records):
        allowed[number] = _is_allowed(readings, starts, number, hyphen)
        if allowed[number] and reading.action != JOIN and reading.text == EVERY_TEXT:
            best[reading.owner] = max(best[reading.owner], scores[number])

    # Reading f keeps form f, and starts the linked list of that form's readings.
    following, sizes = np.full(len(records), ABSENT), np.ones(len(records), np.int64)
    join_at = np.full(len(places), ABSENT)
    for number, reading in enumerate(records):
        if reading.action == JOIN:
            join_at[reading.owner] = number if allowed[number] else ABSENT
        elif (
            reading.action != KEEP
            and allowed[number]
            and scores[number] > best[reading.owner] - _SLACK
        ):
            sizes[reading.owner] += _append(readings, starts, following, number)

    room = 0
    for place in places:
        room += sizes[place.form] + 1
    arcs, count = np.zeros(room, ARC), 0
    for token, place in enumerate(places):
        number = int(place.form)
        while number != ABSENT:
            if _fits(records[number], place, readings.words[place.form].accepted):
                arcs[count].token, arcs[count].reading = token, number
                arcs[count].action = records[number].action
                count += 1
            number = following[number]
        if join_at[token] != ABSENT and place.checked and places[token - 1].checked:
            arcs[count].token, arcs[count].reading, arcs[count].action = token, join_at[token], JOIN
            count += 1
    return arcs[:count]


@helper
def _is_allowed(readings: Readings, starts: Integers, number: int, hyphen: int) -> bool:
    reading = readings.records[number]
    if reading.action == KEEP:
        return True
    for word in readings.words[starts[number] : starts[number + 1]]:
        if not word.suggestible:
            return False
    if reading.action == RESPELL:
        # One right spelling of a word is no correction of another.
        typed, word = readings.words[reading.owner], readings.words[starts[number]]
        return typed.refused or not (typed.in_model and word.in_model and typed.token == word.token)
    return reading.action != HYPHENATE or hyphen != ABSENT


@helper
def _append(readings: Readings, starts: Integers, following: Integers, number: int) -> bool:
    """Link a reading to its form's list, unless another source has given the same."""
    reading = readings.records[number]
    last = np.int64(reading.owner)
    while following[last] != ABSENT:
        last = following[last]
        other = readings.records[last]
        same = other.action == reading.action and other.size == reading.size
        for word in range(reading.size * same):
            same &= (
                readings.words[starts[last] + word].hash
                == readings.words[starts[number] + word].hash
            )
        if same and (other.text == EVERY_TEXT or other.text == reading.text):
            return False
    following[last] = number
    return True


@helper
def _fits(reading: Any, place: Any, accepted: bool) -> bool:
    if reading.action == KEEP:
        return True
    if not place.checked or (reading.text != EVERY_TEXT and reading.text != place.text):
        return False
    return not place.part or (reading.action == RESPELL and not accepted)
