"""How likely a writer who misspells one word is to type another.

A cost is -log10 of a probability. Edits of up to three letters have costs learnt from real
misspellings (Brill and Moore, 2000). Under them lie costs for slips that happen in any language.
"""

import itertools
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramd.jit import Bytes, Floats, Ids, helper
from ngramd.spelling.lexicon.letters import BASE, EDGE

LONGEST_PIECE = 3
WORD_EDGE = "|"
HOMOPHONE = 2

ACCENT = 0.8
UNDOUBLED = 1.3
DOUBLED = 2.1
STRAY_APOSTROPHE = 2.0
SWAPPED = 2.0
OMITTED = 2.1
VOWEL_FOR_VOWEL = 2.6
NEIGHBOURING_KEY = 2.8
INSERTED = 3.4
SUBSTITUTED = 3.8

# How a typed word differs from a candidate. Each field is a feature with a weight.
DIFFERENCE = np.dtype(
    [
        ("letter_cost", "f4"),  # of the cheapest edits
        ("further_edits", "u1"),  # after the first
        ("same_consonants", "u1"),
        ("homophone", "u1"),
        ("first_letter", "u1"),
        ("final_s", "u1"),
        ("apostrophe", "u1"),  # left out, with no change of sound
    ],
)

# Few edits cost less than this, so the search gives up when it has less room for each.
_CHEAPEST_EDIT = 1.1

_KEYBOARDS = [
    ("qwertyuiop", "asdfghjkl", "zxcvbnm"),
    ("йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю"),
]
_VOWELS = ["aeiouy", "аеиоуыэюя", "αεηιουω"]
# A symbol is a letter's place here. Zero stands for all others.
_SYMBOLS = "?|'abcdefghijklmnopqrstuvwxyzßабвгдежзийклмнопрстуфхцчшщъыьэюяαεηιουω"
_UNLISTED = 255


class ErrorModel(NamedTuple):
    """Tables of costs. A piece is a run of letters that some learnt edit mentions."""

    symbols: Bytes  # by code point
    substitutions: Floats  # by the two symbols
    longer_piece: NDArray[np.int16]  # by piece and next symbol; 0 is the empty piece, and none
    tenths: Bytes  # the learnt cost times ten, by typed piece and intended piece


def make_error_model(costs: Mapping[tuple[str, str], float]) -> ErrorModel:
    """The tables for these learnt costs, by intended letters and typed letters."""
    symbols = np.zeros(ord(max(_SYMBOLS)) + 1, np.uint8)
    symbols[[ord(letter) for letter in _SYMBOLS]] = range(len(_SYMBOLS))
    symbols[EDGE] = _SYMBOLS.index(WORD_EDGE)

    prefixes = {text[:end] for edit in costs for text in edit for end in range(len(text) + 1)}
    pieces = {text: number for number, text in enumerate(sorted(prefixes))}
    longer_piece = np.zeros((len(pieces), len(_SYMBOLS)), np.int16)
    for text in prefixes - {""}:
        longer_piece[pieces[text[:-1]], _SYMBOLS.index(text[-1])] = pieces[text]
    tenths = np.full((len(pieces), len(pieces)), _UNLISTED, np.uint8)
    for (intended, typed), cost in costs.items():
        tenths[pieces[typed], pieces[intended]] = round(10 * cost)
    return ErrorModel(symbols, _substitutions(), longer_piece, tenths)


def _substitutions() -> Floats:
    costs = np.full((len(_SYMBOLS), len(_SYMBOLS)), SUBSTITUTED)
    for keyboard in _KEYBOARDS:
        # Each row of keys lies half a key to the right of the one above.
        keys = [(key, x + y / 2, y) for y, row in enumerate(keyboard) for x, key in enumerate(row)]
        for (one, x1, y1), (other, x2, y2) in itertools.permutations(keys, 2):
            if abs(x1 - x2) <= 1 and abs(y1 - y2) <= 1:
                costs[_SYMBOLS.index(one), _SYMBOLS.index(other)] = NEIGHBOURING_KEY
    for vowels in _VOWELS:
        for one, other in itertools.permutations(vowels, 2):
            costs[_SYMBOLS.index(one), _SYMBOLS.index(other)] = VOWEL_FOR_VOWEL
    return costs


@helper
def typing_cost(
    errors: ErrorModel,
    meant: Ids,
    typed: Ids,
    edits: int,
    likeness: int,
    limit: float,
    grid: Floats,
    difference: Any,
) -> float:
    """The cost of typing one word for another, `edits` away, or infinity if it passes `limit`.

    `likeness` is 1 for the same consonant sounds, and HOMOPHONE for the same vowels too.
    Both words come with their edges. `grid` is scratch space, LONGEST_WORD + 3 square.
    `difference` is a DIFFERENCE record to fill in.
    """
    if likeness == HOMOPHONE:
        edits = 1
    difference.further_edits = max(edits - 1, 0)
    difference.same_consonants, difference.homophone = likeness == 1, likeness == HOMOPHONE
    difference.first_letter = meant[1] & BASE != typed[1] & BASE
    difference.final_s = (meant[-2] == ord("s")) != (typed[-2] == ord("s"))
    difference.apostrophe = likeness == HOMOPHONE and ord("'") in meant and ord("'") not in typed
    # These round costs only steer the search. What it finds is then weighed by fitted weights.
    extras = (
        1.2 * (difference.further_edits + difference.final_s)
        + 0.8 * difference.first_letter
        - 0.7 * difference.same_consonants
        - 0.9 * difference.homophone
        - 0.2 * difference.apostrophe
    )
    room = limit - extras
    if room <= _CHEAPEST_EDIT * edits * (edits > 1):
        return np.inf
    cost = cheapest_edits(errors, meant, typed, room, grid)
    difference.letter_cost = round(10 * cost) / 10
    return max(cost + extras, 0.0) if 0 < cost < room else np.inf


@helper
def cheapest_edits(errors: ErrorModel, meant: Ids, typed: Ids, limit: float, grid: Floats) -> float:
    """The cost of the cheapest edits from `meant` to `typed`, or `limit` if that is less."""
    # Letters that the words share at either end matter only as an edit's context.
    shorter = min(len(meant), len(typed))
    head = tail = 0
    while head < shorter and meant[head] == typed[head]:
        head += 1
    while tail < shorter - head and meant[len(meant) - 1 - tail] == typed[len(typed) - 1 - tail]:
        tail += 1
    head, tail = max(head - LONGEST_PIECE, 0), max(tail - LONGEST_PIECE + 1, 0)
    rows, columns = len(meant) - tail, len(typed) - tail

    # grid[i, j] is the least cost of typing typed[:j] for meant[:i].
    for i in range(head, rows + 1):
        for j in range(head, columns + 1):
            grid[i, j] = limit
    grid[head, head] = 0.0
    for i in range(head, rows + 1):
        for j in range(head, columns + 1):
            if grid[i, j] >= limit:
                continue
            if i < rows and j < columns and meant[i] == typed[j]:
                _lower(grid, i + 1, j + 1, grid[i, j])
            surplus = abs((rows - i) - (columns - j))
            if grid[i, j] + _CHEAPEST_EDIT * (max(surplus, 1) - 0.7) < limit:
                _try_slips(errors, meant, typed, i, j, rows, columns, grid)
                _try_learnt_edits(errors, meant, typed, i, j, rows, columns, grid)
    return float(grid[rows, columns])


@helper
def _try_slips(
    errors: ErrorModel,
    meant: Ids,
    typed: Ids,
    i: int,
    j: int,
    rows: int,
    columns: int,
    grid: Floats,
) -> None:
    cost = grid[i, j]
    if i < rows:
        undoubled = i > 0 and j > 0 and meant[i] == meant[i - 1] == typed[j - 1]
        _lower(grid, i + 1, j, cost + (UNDOUBLED if undoubled else OMITTED))
    if j < columns:
        doubled = j > 0 and typed[j] == typed[j - 1]
        insertion = STRAY_APOSTROPHE if typed[j] == ord("'") else INSERTED
        _lower(grid, i, j + 1, cost + (DOUBLED if doubled else insertion))
    if i < rows and j < columns:
        substitution = errors.substitutions[_symbol(errors, meant[i]), _symbol(errors, typed[j])]
        accent = meant[i] & BASE == typed[j] & BASE
        _lower(grid, i + 1, j + 1, cost + (ACCENT if accent else substitution))
    if i + 1 < rows and j + 1 < columns and meant[i] == typed[j + 1] and meant[i + 1] == typed[j]:
        _lower(grid, i + 2, j + 2, cost + SWAPPED)


@helper
def _try_learnt_edits(
    errors: ErrorModel,
    meant: Ids,
    typed: Ids,
    i: int,
    j: int,
    rows: int,
    columns: int,
    grid: Floats,
) -> None:
    cost = grid[i, j]
    typed_piece = 0
    for typed_end in range(j, columns + 1):
        meant_piece = 0
        for meant_end in range(i, rows + 1):
            _lower(grid, meant_end, typed_end, cost + 0.1 * errors.tenths[typed_piece, meant_piece])
            if meant_end < rows:
                meant_piece = errors.longer_piece[meant_piece, _symbol(errors, meant[meant_end])]
            if meant_piece == 0:
                break
        if typed_end < columns:
            typed_piece = errors.longer_piece[typed_piece, _symbol(errors, typed[typed_end])]
        if typed_piece == 0:
            break


@helper
def _symbol(errors: ErrorModel, letter: int) -> int:
    base = letter & BASE
    return int(errors.symbols[base]) if base < len(errors.symbols) else 0


@helper
def _lower(grid: Floats, i: int, j: int, cost: float) -> None:
    grid[i, j] = min(grid[i, j], cost)
