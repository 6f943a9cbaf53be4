"""Stage 4: a shard's sorted records become its part of every level of the trie."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ngramd.jit import Ids, Integers
from ngramd.store.contents import COUNTS
from ngramd.training.classes import CLASS_CELLS, new_classes, with_room
from ngramd.training.counter import Counter, count_sorted, new_counter
from ngramd.training.counts_of_counts import tally_classes
from ngramd.training.job import Job, Report
from ngramd.training.records import NO_WORD, Layout
from ngramd.training.scratch import Saved, ScratchFile
from ngramd.training.sorting import sorted_chunks
from ngramd.training.spill import Runs
from ngramd.training.vocabulary import Plan

PART_CLASSES = 1 << 16  # This bounds memory, as in count files nearly every n-gram has its own.

_SLICE = 1 << 14
_WRITE_NODES = 1 << 16


@dataclass(frozen=True)
class LevelPart:
    """Consecutive nodes of one level. Their payloads number classes, unless they are stored."""

    nodes: list[Saved]
    classes: Saved
    uses: Saved  # for each class, its number and how many nodes have it


@dataclass
class Shard:
    parts: list[list[LevelPart]]  # by order
    root: Integers = field(default_factory=lambda: np.zeros(CLASS_CELLS, np.int64))
    counts_of_counts: list[Saved] = field(default_factory=list)
    cut_off: bool = False


def count_shard(
    job: Job, plan: Plan, layout: Layout, runs: Sequence[Runs], report: Report
) -> Shard:
    counter = new_counter(
        [job.threshold(n) for n in range(1, job.order + 1)],
        plan.markers,
        words=plan.size,
        room=_WRITE_NODES + _SLICE + 1,
        from_lists=job.source == COUNTS,
    )
    shard = Shard([[] for _ in range(job.order + 1)])
    no_words = np.full((1, layout.width), NO_WORD, np.int32), np.zeros(1, np.int64)
    with ScratchFile(job.scratch) as file:
        for records, keys in sorted_chunks(job, layout, runs, report):
            while len(keys):
                keys = _count_part(counter, records, keys, file, shard, report)
            del records, keys
        _count_part(counter, *no_words, file, shard, lambda _: None)
    shard.root, shard.cut_off = counter.cells[0], bool(counter.state["cut_off"][0])
    return shard


def _count_part(
    counter: Counter, records: Ids, keys: Integers, file: ScratchFile, shard: Shard, report: Report
) -> Integers:
    """Count until the keys end or the table of classes is full. Returns the keys that are left."""
    order, written = len(counter.open) - 1, counter.open["written"]
    classes = new_classes(0)
    saved: list[list[Saved]] = [[] for _ in range(order + 1)]
    is_last = False
    while not is_last:
        some, keys = keys[:_SLICE], keys[_SLICE:]
        classes = with_room(classes, len(some) * order)
        count_sorted(counter, classes, records, some)
        is_last = not len(keys) or classes.size[0] >= PART_CLASSES
        for n in np.flatnonzero(written >= (1 if is_last else _WRITE_NODES)).tolist():
            saved[n].append(file.save(counter.nodes[n, : written[n]]))
            written[n] = 0
        report(len(some))
    size = classes.size[0]
    cells, tags, uses = classes.cells[:size], classes.tags[:size], classes.uses[:size]
    for n in range(1, order + 1):
        own = np.flatnonzero(tags == n)
        rows = np.column_stack([own, uses[own]])
        shard.parts[n].append(LevelPart(saved[n], file.save(cells[own]), file.save(rows)))
    shard.counts_of_counts.append(file.save(tally_classes(cells, abs(tags), uses)))
    return keys
