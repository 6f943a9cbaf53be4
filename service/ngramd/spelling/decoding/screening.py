"""Dropping the arcs that do not suit their neighbours, which spares the search most of its work."""

import numpy as np

from ngramd.jit import Floats, Ids, Integers, helper, kernel
from ngramd.query.runs import Runs, extend_run, log10_of_run, new_runs, start_run
from ngramd.spelling.candidates.readings import JOIN, Records
from ngramd.spelling.lexicon.words import ABSENT

# An arc stays if, between its neighbours as they were typed, it is this near to the token as
# typed, and this near to the best arc, in log10.
_BEHIND_TYPED = 1.7
_BEHIND_BEST = 3.0
# A nonword is reported even if it is kept, so the arcs this near to its best change stay too.
_BEHIND_BEST_CHANGE = 1.0


@kernel
def between_neighbours(
    arcs: Records, bounds: Integers, ids: Ids, places: Records, start: Ids
) -> Runs:
    """A run for each arc, with a token of its sentence on either side. Most are empty.

    `start` is the context of a sentence's first token.
    """
    room = 0
    for arc in arcs:
        room += 2 + bounds[arc.reading + 1] - bounds[arc.reading]
    runs = new_runs(len(arcs), room)
    for run, arc in enumerate(arcs):
        if not _has_rival(arcs, run):
            start_run(runs, run, start[:0])
            continue
        # The reading that keeps a form has the form's number, and one id.
        before, after = bounds[places[arc.token - 1].form], ABSENT
        if arc.token + 1 < len(places) and not places[arc.token + 1].first:
            after = bounds[places[arc.token + 1].form]
        start_run(runs, run, start if places[arc.token].first else ids[before : before + 1])
        extend_run(runs, run, ids[bounds[arc.reading] : bounds[arc.reading + 1]], room)
        if after != ABSENT:
            extend_run(runs, run, ids[after : after + 1], room)
    return runs


@helper
def _has_rival(arcs: Records, number: int) -> bool:
    """A join reads two tokens, so it is left for the search to judge."""
    for other in number - 1, number + 1:
        if 0 <= other < len(arcs) and arcs[other].token == arcs[number].token:
            return bool(arcs[number].action != JOIN and arcs[other].action != JOIN)
    return False


@kernel
def screen(
    arcs: Records,
    runs: Runs,
    probabilities: Floats,
    language_weight: float,
    forms: Records,
    places: Records,
) -> Records:
    """The arcs that stay, given the probabilities of their runs' tokens."""
    scores, kept = np.empty(len(arcs)), np.empty_like(arcs)
    count = end = 0
    for token, place in enumerate(places):
        start, best_change = end, -np.inf
        while end < len(arcs) and arcs[end].token == token:
            scores[end] = arcs[end].weight + language_weight * log10_of_run(
                runs, end, probabilities
            )
            if end > start and arcs[end].action != JOIN:
                best_change = max(best_change, scores[end])
            end += 1
        floor = max(scores[start] - _BEHIND_TYPED, best_change - _BEHIND_BEST)
        if forms[place.form].nonword:
            floor = min(floor, best_change - _BEHIND_BEST_CHANGE)
        for arc in range(start, end):
            if arc == start or arcs[arc].action == JOIN or scores[arc] > floor:
                kept[count] = arcs[arc]
                count += 1
    return kept[:count]
