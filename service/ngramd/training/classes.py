"""Statistics classes: the nodes' statistics repeat heavily, so each different one is kept once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramd.jit import Ids, Integers, helper, kernel
from ngramd.machine import u
from ngramd.store.trie import STATISTICS
from ngramd.training.symbols import grown

CLASS_CELLS = 2 * STATISTICS.itemsize // 8  # a class's two views, as int64 for hashing
NO_ROOM = -1

_ODD = -0x61C8864680B583EB


class Classes(NamedTuple):
    """A hash table of classes in the order in which they were met."""

    slots: Ids  # a class's index plus one, or 0
    cells: Integers  # a row for each class
    tags: Ids  # classes with different tags are kept apart
    uses: Integers
    size: Integers  # in its one cell


def new_classes(room: int) -> Classes:
    return Classes(
        slots=np.zeros(1 << (2 * room).bit_length(), np.int32),
        cells=np.zeros((room, CLASS_CELLS), np.int64),
        tags=np.zeros(room, np.int32),
        uses=np.zeros(room, np.int64),
        size=np.zeros(1, np.int64),
    )


def with_room(classes: Classes, more: int) -> Classes:
    size = int(classes.size[0])
    if size + more <= len(classes.tags):
        return classes
    larger = new_classes(3 * (size + more) // 2)
    intern_classes(larger, classes.cells[:size], classes.tags[:size])
    return larger._replace(uses=grown(classes.uses, len(larger.uses)))


def as_statistics(cells: Integers) -> NDArray[np.void]:
    """Rows of cells as pairs of views."""
    return cells.view(STATISTICS)


@helper
def intern_class(classes: Classes, cells: Integers, tag: int) -> int:
    """The index of a class, which is added if it is new; NO_ROOM if the table is full."""
    mixed = tag * _ODD
    for cell in range(CLASS_CELLS):
        mixed += (cells[cell] ^ cells[cell] >> 35) * (_ODD * (2 * cell * cell + 3) | 1) >> cell
    slot = (mixed ^ mixed >> 31) * _ODD >> 32
    while True:
        slot &= len(classes.slots) - 1
        index = classes.slots[u(slot)] - 1
        if index < 0:
            index = classes.size[0]
            if index == len(classes.tags):
                return NO_ROOM
            classes.size[0] = classes.slots[slot] = index + 1
            classes.tags[index] = tag
            for cell in range(CLASS_CELLS):
                classes.cells[index, cell] = cells[cell]
        difference = classes.tags[u(index)] ^ tag
        for cell in range(CLASS_CELLS):
            difference |= classes.cells[u(index), cell] ^ cells[cell]
        if difference == 0:
            classes.uses[u(index)] += 1
            return int(index)
        slot += 1


@kernel
def intern_classes(classes: Classes, cells: Integers, tags: Ids) -> Integers:
    indexes = np.empty(len(cells), np.int64)
    for row in range(len(cells)):
        indexes[row] = intern_class(classes, cells[row], tags[row])
    return indexes
