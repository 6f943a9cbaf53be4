"""From pieces and their readings to a lattice of the few readings that suit their neighbours."""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Flags, Floats, Ids, Integers, kernel
from ngramd.query.beams import Lattice
from ngramd.query.lattice import score_runs
from ngramd.query.runs import Runs, extend_run, log10_of_run, new_runs, start_run
from ngramd.query.scorer import Scorer
from ngramd.spelling.candidates.spacing import join_words
from ngramd.spelling.decoding.features import case_is_telling, of_joining
from ngramd.spelling.decoding.forms import Forms
from ngramd.spelling.decoding.readings import Readings
from ngramd.spelling.document.pieces import Pieces, roll
from ngramd.spelling.index.building import Index
from ngramd.spelling.languages.profile import Profile
from ngramd.spelling.lexicon.words import ABSENT

# What an arc does to its piece. A join also takes in the piece before.
KEEP, CHANGE, JOIN = range(3)

# A reading stays if, between its neighbours as they were typed, it is this near to the piece as
# typed, and this near to the best reading, in log10.
_BEHIND_TYPED = 1.7
_BEHIND_BEST = 3.0


class Arcs(NamedTuple):
    """What each arc of the lattice stands for."""

    piece: Integers
    action: Integers


def build_lattice(
    scorer: Scorer, profile: Profile, index: Index, pieces: Pieces, forms: Forms, readings: Readings
) -> tuple[Lattice, Arcs]:
    """A node after each piece, reached by its readings, and by joining it to the piece before."""
    piece, reading, weights = _screen(scorer, profile, pieces, forms, readings)
    action = np.where(reading == readings.starts[pieces.form[piece]], KEEP, CHANGE)
    joins, joined = find_joins(index, pieces, forms)
    join_tokens = len(readings.tokens) + np.arange(len(joins))

    first = pieces.first
    nodes = np.arange(len(first)) + np.cumsum(first)
    ends = nodes[np.append(piece, joins)]
    order = np.argsort(ends, kind="stable")
    lattice = Lattice(
        sentences=np.append(nodes[first] - 1, nodes[-1] + 1),
        arcs_into=np.append(0, np.cumsum(np.bincount(ends))),
        origins=np.append(nodes[piece] - 1, nodes[joins] - 2)[order],
        weights=np.append(weights, profile.weigh(of_joining(index, joined)))[order],
        token_starts=np.append(readings.token_starts[reading], join_tokens)[order],
        token_ends=np.append(readings.token_ends[reading], join_tokens + 1)[order],
        tokens=np.append(readings.tokens, index.lexicon.ids[joined]),
    )
    action = np.append(action, np.full(len(joins), JOIN))
    return lattice, Arcs(piece=np.append(piece, joins)[order], action=action[order])


def find_joins(index: Index, pieces: Pieces, forms: Forms) -> tuple[Integers, Integers]:
    """The pieces that make a word with the piece before, and the ranks of those words."""
    is_open = forms.open[pieces.form]
    pairs = np.flatnonzero(pieces.after_space & ~pieces.first & is_open & roll(is_open, 1))
    ranks = join_words(index.lexicon, forms.spellings, pieces.form[pairs - 1], pieces.form[pairs])
    return pairs[ranks != ABSENT], ranks[ranks != ABSENT]


def _screen(
    scorer: Scorer, profile: Profile, pieces: Pieces, forms: Forms, readings: Readings
) -> tuple[Integers, Integers, Floats]:
    """The piece, reading and weight of each arc that stays."""
    sizes = np.diff(readings.starts)[pieces.form]
    typed = sizes.cumsum() - sizes
    piece = np.arange(len(sizes)).repeat(sizes)
    reading = np.arange(len(piece)) + (readings.starts[pieces.form] - typed)[piece]
    weights = readings.weights[reading]
    weights[typed] += case_is_telling(pieces, forms) * readings.case_weights[pieces.form]

    rivals = np.flatnonzero(sizes[piece] > 1)
    start = np.array([scorer.vocabulary.bos] * scorer.has_bos, np.int32)
    ids = forms.ids[pieces.form]
    runs = _between_neighbours(ids, pieces.first, start, readings, piece[rivals], reading[rivals])
    scores = weights.copy()
    scores[rivals] += profile.language_weight * _log10_of_runs(runs, score_runs(scorer, runs)[0])
    best = np.maximum.reduceat(scores, typed)
    stays = scores > np.maximum(scores[typed] - _BEHIND_TYPED, best - _BEHIND_BEST)[piece]
    stays[typed] = True
    return piece[stays], reading[stays], weights[stays]


@kernel
def _between_neighbours(
    ids: Ids, first: Flags, start: Ids, readings: Readings, pieces: Integers, chosen: Integers
) -> Runs:
    """A run for each piece's chosen reading, with a token of its sentence on either side."""
    room = 0
    for reading in chosen:
        room += 2 + readings.token_ends[reading] - readings.token_starts[reading]
    runs = new_runs(len(chosen), room)
    for run, piece in enumerate(pieces):
        start_run(runs, run, start if first[piece] else ids[piece - 1 : piece])
        own = readings.tokens[readings.token_starts[chosen[run]] : readings.token_ends[chosen[run]]]
        extend_run(runs, run, own, room)
        if piece + 1 < len(ids) and not first[piece + 1]:
            extend_run(runs, run, ids[piece + 1 : piece + 2], room)
    return runs


@kernel
def _log10_of_runs(runs: Runs, probabilities: Floats) -> Floats:
    totals = np.empty(len(runs.scored_from))
    for run in range(len(totals)):
        totals[run] = log10_of_run(runs, run, probabilities)
    return totals
