"""A shard's records in the order of the trie, in chunks that fit in memory."""

from collections.abc import Iterator, Sequence

import numpy as np

from ngramd.jit import Ids, Integers, helper, kernel
from ngramd.machine import prefetch, u
from ngramd.training.job import Job, Report
from ngramd.training.records import NO_WORD, Layout
from ngramd.training.scratch import remove
from ngramd.training.spill import Runs, Spill, count_records, read_records

ROW_MASK = 0xFFFFFFFF  # a sort key is a word above the number of its row

_INSERTION_LIMIT = 48  # larger groups go to NumPy's vectorised sort
_SAMPLES_PER_BUCKET = 64
_MOST_BUCKETS = 256
_AHEAD = 16


@helper
def _insertion_sort(keys: Integers, start: int, stop: int) -> None:
    for unsorted in range(start + 1, stop):
        key, at = keys[u(unsorted)], unsorted
        while at > start and keys[u(at - 1)] > key:
            keys[u(at)] = keys[u(at - 1)]
            at -= 1
        keys[u(at)] = key


@kernel
def _key_groups(records: Ids, column: int, keys: Integers, groups: Ids) -> Ids:
    """Key each group's rows by a column, and sort the small groups. Returns the others."""
    cells, width = records.reshape(-1), records.shape[1]
    large, count = np.empty((len(keys) // _INSERTION_LIMIT + 1, 2), np.int32), 0
    for group in range(len(groups)):
        start, stop = groups[group, 0], groups[group, 1]
        for at in range(start, stop):
            prefetch(cells, (keys[u(min(at + _AHEAD, len(keys) - 1))] & ROW_MASK) * width + column)
            row = keys[u(at)] & ROW_MASK
            keys[u(at)] = np.int64(cells[u(row * width + column)]) << 32 | row
        if stop - start <= _INSERTION_LIMIT:
            _insertion_sort(keys, start, stop)
        else:
            large[count, 0], large[count, 1] = start, stop
            count += 1
    return large[:count]


@kernel
def _split_groups(keys: Integers, groups: Ids) -> Ids:
    """The runs of two or more rows that agree so far and go on."""
    runs, count = np.empty((len(keys) // 2 + 1, 2), np.int32), 0
    for group in range(len(groups)):
        start, stop = groups[group, 0], groups[group, 1]
        for at in range(start + 1, stop + 1):
            word = keys[u(start)] >> 32
            if at == stop or keys[u(at)] >> 32 != word:
                runs[u(count), 0], runs[u(count), 1] = start, at
                count += (at - start > 1) & (word != NO_WORD)
                start = at
    return runs[:count]


def sort_keys(records: Ids, order: int) -> Integers:
    """Keys for the rows in order: by first word, then each group by its next word, and so on."""
    keys, groups = np.arange(len(records)), np.array([[0, len(records)]], np.int32)
    for column in range(order):
        if column:
            groups = _split_groups(keys, groups)
        for start, stop in _key_groups(records, column, keys, groups).tolist():
            keys[start:stop].sort()
    return keys


@helper
def _compare(record: Ids, splitter: Ids) -> int:
    for column in range(len(splitter)):
        if record[column] != splitter[column]:
            return int(record[column] - splitter[column])
    return 0


@kernel
def _buckets(records: Ids, splitters: Ids) -> Ids:
    """2i for a record just below splitter i, and 2i + 1 for one that equals it."""
    buckets = np.empty(len(records), np.int32)
    for row in range(len(records)):
        low, high = 0, len(splitters)
        while low < high:
            middle = (low + high) // 2
            if _compare(records[row], splitters[middle]) > 0:
                low = middle + 1
            else:
                high = middle
        equal = low < len(splitters) and _compare(records[row], splitters[low]) == 0
        buckets[row] = 2 * low + equal
    return buckets


def sorted_chunks(
    job: Job, layout: Layout, bucket: Sequence[Runs], report: Report
) -> Iterator[tuple[Ids, Integers]]:
    """Records with their sort keys. A bucket that is too large is dealt into smaller ones."""
    most, size = job.budget.rows(4 * layout.width), count_records(bucket)
    if size <= most:
        for records in read_records(bucket, layout.width, most):
            yield records, sort_keys(records, layout.order)
        return
    step = max(most // 8, 1)
    splitters = _splitters(layout, bucket, min(3 * size // most, _MOST_BUCKETS), step)
    count = 2 * len(splitters) + 1
    with Spill(job, layout.width, count, lambda rows: _buckets(rows, splitters)) as spill:
        for records in read_records(bucket, layout.width, step):
            spill.add(records)
            report(0)
        spilled = spill.finish()
    del spill, records
    for index in range(count):
        if index % 2 == 0:
            yield from sorted_chunks(job, layout, [spilled.bucket(index)], report)
            continue
        for records in read_records([spilled.bucket(index)], layout.width, most):
            yield records, np.arange(len(records))  # all are the same n-gram
    remove(spilled.path)


def _splitters(layout: Layout, bucket: Sequence[Runs], parts: int, step: int) -> Ids:
    """N-grams that cut a bucket into about equal parts."""
    stride = max(count_records(bucket) // (parts * _SAMPLES_PER_BUCKET), 1)
    chunks = read_records(bucket, layout.width, step)
    sample = np.concatenate([records[::stride, : layout.order].copy() for records in chunks])
    ranked = sample[sort_keys(sample, layout.order) & ROW_MASK]
    return np.unique(ranked[np.arange(1, parts) * len(ranked) // parts], axis=0)
