"""The lattice of the arcs, which has only the sections of text where there is a choice.

A section starts with an arc that reads the words before its first choice. Each choice is then a
node, whose arcs also read the fixed words that follow. The section ends where so many of those
have passed that the model has forgotten the choice.
"""

import numpy as np

from ngramd.jit import Ids, Integers, helper, kernel
from ngramd.query.beams import Lattice
from ngramd.spelling.candidates.readings import JOIN, Records
from ngramd.spelling.lexicon.words import ABSENT


@kernel
def build_lattice(
    arcs: Records, bounds: Integers, ids: Ids, places: Records, reach: int
) -> tuple[Lattice, Integers]:
    """The lattice, and the number in it of each arc, or ABSENT for one that has no rival.

    `reach` is how many tokens a word can sway after it, and is at least 1.
    """
    firsts = np.zeros(len(places) + 1, np.int64)
    is_choice, typed = np.zeros(len(places) + 1, np.bool_), np.empty(len(places), np.int32)
    room = 0
    for number, arc in enumerate(arcs):
        firsts[arc.token + 1] = number + 1
        room += bounds[arc.reading + 1] - bounds[arc.reading] + 2 * reach
        if number == firsts[arc.token]:
            typed[arc.token] = ids[bounds[arc.reading]]
        else:
            is_choice[arc.token] = True
        if arc.action == JOIN:
            is_choice[arc.token - 1] = True

    columns = np.zeros((5, 3 * len(arcs) + 1), np.int64)
    sections, arcs_into, origins, starts, ends = (
        columns[0],
        columns[1],
        columns[2],
        columns[3],
        columns[4],
    )
    weights, tokens = np.zeros(2 * len(arcs)), np.empty(room, np.int32)
    lattice = Lattice(sections, arcs_into, origins, weights, starts, ends, tokens)
    numbers = np.full(len(arcs), ABSENT)
    section = node = count = 0
    is_open = False
    for token in range(len(places)):
        if not is_choice[token]:
            continue
        if not is_open:
            sections[section], arcs_into[node] = node, count
            section, node, start = section + 1, node + 1, token
            while token - start < reach and not places[start].first:
                start -= 1
            if start < token:
                arcs_into[node] = count
                _write_arc(lattice, count, node - 1, typed[start:token], typed[:0])
                node, count = node + 1, count + 1
        end = token + 1
        while (
            end <= token + reach and end < len(places) and not (places[end].first or is_choice[end])
        ):
            end += 1
        is_open = end <= token + reach and is_choice[end] and not places[end].first
        arcs_into[node] = count
        for number in range(firsts[token], firsts[token + 1]):
            arc = arcs[number]
            own = ids[bounds[arc.reading] : bounds[arc.reading + 1]]
            _write_arc(lattice, count, node - 1 - (arc.action == JOIN), own, typed[token + 1 : end])
            weights[count], numbers[number] = arc.weight, count
            count += 1
        node += 1
    sections[section], arcs_into[node] = node, count
    used = sections[: section + 1], arcs_into[: node + 1], origins[:count]
    return Lattice(used[0], used[1], used[2], weights, starts, ends, tokens), numbers


@helper
def _write_arc(lattice: Lattice, arc: int, origin: int, own: Ids, following: Ids) -> None:
    end = lattice.token_starts[arc]
    for part in own, following:
        for token in part:
            lattice.tokens[end] = token
            end += 1
    lattice.origins[arc] = origin
    lattice.token_ends[arc] = lattice.token_starts[arc + 1] = end
