"""Joining the shards' parts into the trie's levels."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ngramd.errors import OutOfRoom
from ngramd.jit import Bytes, Integers, kernel
from ngramd.machine import store_int64
from ngramd.store.file import FileWriter
from ngramd.store.layout import LINK_PADDING, lay_out
from ngramd.store.trie import IMPLIED_CONTEXT, MAX_CLASSES, MAX_NODES, STATISTICS
from ngramd.training.classes import CLASS_CELLS, NO_ROOM, Classes, intern_classes, new_classes
from ngramd.training.counter import NODE
from ngramd.training.counting import LevelPart
from ngramd.training.job import Report

# A level shares the first classes that it meets, which are the common ones. Later ones are written
# once for each node, so memory stays bounded and the file does not depend on the shards.
SHARED_CLASSES = 1 << 18


def count_nodes(parts: list[LevelPart]) -> int:
    return sum(saved.shape[0] for part in parts for saved in part.nodes)


def count_classes(parts: list[LevelPart], report: Report) -> int:
    shared, unshared = _shared_classes(), 0
    for part in parts:
        unshared += int(part.uses.load()[_share(shared, part.classes.load()) == NO_ROOM, 1].sum())
        report(0)
    return int(shared.size[0]) + unshared


def reserve_levels(
    writer: FileWriter, nodes: list[int], classes: list[int] | None
) -> NDArray[np.void]:
    """Reserve the trie's arrays, given each level's nodes and, unless it is stored, its classes."""
    if max(nodes) >= MAX_NODES or max(classes or [0]) >= MAX_CLASSES:
        raise OutOfRoom("One order has more n-grams than a model file can hold: use --prune.")
    levels, sizes = lay_out(nodes, classes)
    writer.add("levels", levels)
    for name, size in sizes.items():
        writer.reserve(name, size)
    return levels


def write_root(writer: FileWriter, levels: NDArray[np.void], cells: Integers | None) -> None:
    root = np.array([(0, levels[1]["nodes"], cells is not None)], NODE)
    _write_nodes(writer, levels[0], iter([root]), lambda _: None)
    if cells is not None:
        _write_classes(writer, levels[0], 1, cells)


def write_level(
    writer: FileWriter, level: np.void, n: int, parts: list[LevelPart], stored: bool, report: Report
) -> None:
    blocks: Iterator[NDArray[np.void]]
    if stored:
        blocks = (saved.load() for part in parts for saved in part.nodes)
    else:
        blocks = _with_final_classes(writer, level, parts)
    if n == 1:  # a word that was never counted still has a node
        every_word = np.zeros(level["nodes"], NODE)
        every_word["word"], every_word["payload"] = (
            np.arange(level["nodes"]),
            IMPLIED_CONTEXT * stored,
        )
        for nodes in blocks:
            every_word[nodes["word"]] = nodes
        blocks = iter([every_word])
    _write_nodes(writer, level, blocks, report)


def _shared_classes() -> Classes:
    shared = new_classes(SHARED_CLASSES)
    _share(shared, np.zeros((1, CLASS_CELLS), np.int64))  # class 0 is that of the unseen
    return shared


def _share(shared: Classes, cells: Integers) -> Integers:
    return intern_classes(shared, cells, np.zeros(len(cells), np.int32))


def _write_classes(writer: FileWriter, level: np.void, first: int, cells: Integers) -> None:
    writer.write("statistics", level["classes"] + 2 * first, cells.view(STATISTICS))


def _with_final_classes(
    writer: FileWriter, level: np.void, parts: list[LevelPart]
) -> Iterator[NDArray[np.void]]:
    """The parts' nodes with the level's class numbers, as the classes are written."""
    shared, next_unshared = _shared_classes(), SHARED_CLASSES
    for part in parts:
        cells, numbers = part.classes.load(), part.uses.load()[:, 0]
        final = np.zeros(numbers.max(initial=0) + 1, np.int64)
        final[numbers] = _share(shared, cells)
        for saved in part.nodes:
            nodes = saved.load()
            payloads = final.take(nodes["payload"])
            unshared = np.flatnonzero(payloads == NO_ROOM)
            rows = np.searchsorted(numbers, nodes["payload"][unshared])
            _write_classes(writer, level, next_unshared, cells[rows])
            payloads[unshared] = next_unshared + np.arange(len(unshared))
            next_unshared += len(unshared)
            nodes["payload"] = payloads
            yield nodes
    _write_classes(writer, level, 0, shared.cells[: shared.size[0]])


@kernel
def _pack_links(
    nodes: NDArray[np.void], child: int, payload_bytes: int, link_bytes: int
) -> tuple[Bytes, int]:
    """The nodes' links, given the first one's first child, and the child after their last."""
    links = np.empty(len(nodes) * link_bytes + LINK_PADDING, np.uint8)
    for index in range(len(nodes)):
        # Each store overwrites the bytes by which the one before it ran over.
        store_int64(links, index * link_bytes, nodes[index].payload)
        store_int64(links, index * link_bytes + payload_bytes, child)
        child += nodes[index].children
    return links[: len(nodes) * link_bytes], child


def _write_nodes(
    writer: FileWriter, level: np.void, blocks: Iterator[NDArray[np.void]], report: Report
) -> None:
    first = child = 0
    widths = level["payload_bytes"], level["link_bytes"]
    for nodes in blocks:
        links, child = _pack_links(nodes, child, *widths)
        writer.write("words", level["words"] + first, nodes["word"])
        writer.write("links", level["links"] + first * level["link_bytes"], links)
        first += len(nodes)
        report(len(nodes))
    closing, _ = _pack_links(np.zeros(1, NODE), child, *widths)
    writer.write("links", level["links"] + first * level["link_bytes"], closing)
