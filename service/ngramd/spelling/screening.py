"""From pieces and their readings to a lattice of the few readings that suit their neighbours."""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Bytes, Flags, Floats, Ids, Integers, kernel
from ngramd.query.scorer import Scorer
from ngramd.spelling.features import case_is_telling, of_joining
from ngramd.spelling.forms import Forms
from ngramd.spelling.index import Index
from ngramd.spelling.lattice import Lattice, log10_product, nonzero_probabilities
from ngramd.spelling.pieces import Pieces, roll
from ngramd.spelling.readings import Readings
from ngramd.spelling.spacing import join_words
from ngramd.spelling.weights import LANGUAGE, weigh
from ngramd.store.word_table import ABSENT

# A reading stays if, between its neighbours as they were typed, it is this near to the piece as
# typed, and this near to the best reading, in log10.
_BEHIND_TYPED = 1.7
_BEHIND_BEST = 3.0


class _Places(NamedTuple):
    """For each piece: its form, and the ids beside it in its sentence, or ABSENT."""

    form: Integers
    before: Ids
    after: Ids
    telling_case: Flags


def build_lattice(
    scorer: Scorer, index: Index, pieces: Pieces, forms: Forms, readings: Readings
) -> Lattice:
    """A node after each piece, reached by its readings, and by joining it to the piece before."""
    first = pieces.first
    ids = forms.ids[pieces.form]
    before, after = roll(ids, 1), roll(ids, -1)
    before[first] = scorer.vocabulary.bos if scorer.has_bos else ABSENT
    after[roll(first, -1)] = ABSENT
    places = _Places(pieces.form, before, after, case_is_telling(pieces, forms))
    probabilities, _ = nonzero_probabilities(scorer, *_questions(places, readings))
    piece, reading, weights = _screen(places, readings, probabilities, LANGUAGE)

    joins, joined = find_joins(index, pieces, forms)
    join_weights = weigh(of_joining(index, joined))
    join_tokens = len(readings.tokens) + np.arange(len(joins))

    nodes = np.arange(len(ids)) + np.cumsum(first)
    ends = nodes[np.append(piece, joins)]
    order = np.argsort(ends, kind="stable")
    return Lattice(
        np.append(nodes[first] - 1, nodes[-1] + 1),
        np.append(0, np.cumsum(np.bincount(ends))),
        np.append(nodes[piece] - 1, nodes[joins] - 2)[order],
        np.append(weights, join_weights)[order],
        np.append(readings.token_starts[reading], join_tokens)[order],
        np.append(readings.token_ends[reading], join_tokens + 1)[order],
        np.append(readings.tokens, index.lexicon.ids[joined]),
    )


def find_joins(index: Index, pieces: Pieces, forms: Forms) -> tuple[Integers, Integers]:
    """The pieces that make a word with the piece before, and the ranks of those words."""
    is_open = forms.open[pieces.form]
    pairs = np.flatnonzero(pieces.after_space & ~pieces.first & is_open & roll(is_open, 1))
    ranks = join_words(index.lexicon, forms.spellings, pieces.form[pairs - 1], pieces.form[pairs])
    return pairs[ranks != ABSENT], ranks[ranks != ABSENT]


@kernel
def _questions(places: _Places, readings: Readings) -> tuple[Ids, Bytes]:
    """Each reading between its neighbours, for the pieces that have a choice."""
    room = 0
    for form in places.form:
        for reading in range(readings.starts[form], readings.starts[form + 1]):
            room += 2 + readings.token_ends[reading] - readings.token_starts[reading]
    ids, history = np.empty(room, np.int32), np.empty(room, np.uint8)
    count = 0
    for piece, form in enumerate(places.form):
        if readings.starts[form + 1] - readings.starts[form] == 1:
            continue
        for reading in range(readings.starts[form], readings.starts[form + 1]):
            start = count
            ids[count] = places.before[piece]
            count += places.before[piece] != ABSENT
            for token in range(readings.token_starts[reading], readings.token_ends[reading]):
                ids[count] = readings.tokens[token]
                count += 1
            ids[count] = places.after[piece]
            count += places.after[piece] != ABSENT
            for token in range(start, count):
                history[token] = token - start
    return ids[:count], history[:count]


@kernel
def _screen(
    places: _Places, readings: Readings, probabilities: Floats, language: float
) -> tuple[Integers, Integers, Floats]:
    """The piece, reading and weight of each arc that stays, given the answers to _questions."""
    room = len(places.form) + len(probabilities)
    pieces, chosen, weights = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
    own_weights, scores = np.empty(len(readings.weights)), np.empty(len(readings.weights))
    count = end = 0
    for piece, form in enumerate(places.form):
        typed, last = readings.starts[form], readings.starts[form + 1]
        best = -np.inf
        for reading in range(typed, last):
            own_weights[reading] = readings.weights[reading]
            if reading == typed and places.telling_case[piece]:
                own_weights[reading] += readings.case_weights[form]
            scores[reading] = own_weights[reading]
            if last - typed > 1:
                start = end + (places.before[piece] != ABSENT)
                end = start + readings.token_ends[reading] - readings.token_starts[reading]
                end += places.after[piece] != ABSENT
                scores[reading] += language * log10_product(probabilities, start, end)
            best = max(best, scores[reading])
        floor = max(scores[typed] - _BEHIND_TYPED, best - _BEHIND_BEST)
        for reading in range(typed, last):
            if reading == typed or scores[reading] > floor:
                pieces[count], chosen[count], weights[count] = piece, reading, own_weights[reading]
                count += 1
    return pieces[:count], chosen[:count], weights[:count]
