"""Dealing records into buckets on disk, and reading one bucket back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ngramd.jit import Ids, Integers, kernel
from ngramd.machine import u
from ngramd.training.job import Job
from ngramd.training.scratch import ScratchFile, open_scratch, read_into

_ID_BYTES = 4
_RECORDS_PER_RUN = 4096  # a bucket's records are read back in runs, which should not be tiny
_LEAST_BLOCK = 1 << 17


@dataclass(frozen=True)
class Runs:
    """The records of a file from each of `starts` up to the matching one of `stops`."""

    path: str
    starts: Integers
    stops: Integers


@dataclass(frozen=True)
class Spilled:
    path: str
    bounds: Integers  # [block, b] is the block's first record of bucket b

    def bucket(self, index: int) -> Runs:
        return Runs(self.path, self.bounds[:, index].copy(), self.bounds[:, index + 1].copy())


@kernel
def _group(records: Ids, buckets: Ids, bucket_count: int, grouped: Ids) -> Integers:
    """Copy records into `grouped` by bucket. Returns where each bucket starts, and the end."""
    bounds = np.zeros(bucket_count + 2, np.int64)
    for bucket in buckets:
        bounds[bucket + 2] += 1
    for bucket in range(bucket_count):
        bounds[bucket + 2] += bounds[bucket + 1]
    for row in range(u(len(buckets))):
        target = u(bounds[u(buckets[row] + 1)])
        bounds[u(buckets[row] + 1)] += 1
        for column in range(u(records.shape[1])):
            grouped[target, column] = records[row, column]
    return bounds[:-1]


class Spill(ScratchFile):
    """One file of blocks, each holding its records grouped by bucket."""

    def __init__(self, job: Job, width: int, buckets: int, bucket_of: Callable[[Ids], Ids]) -> None:
        super().__init__(job.scratch)
        wanted = max(buckets * _RECORDS_PER_RUN, _LEAST_BLOCK)
        rows = max(min(wanted, job.budget.rows(width * _ID_BYTES) // 2), 1)
        self._pending, self._grouped = np.empty((2, rows, width), np.int32)
        self._buckets, self._bucket_of = buckets, bucket_of
        self._filled = self._written = 0
        self._bounds: list[Integers] = []

    def add(self, records: Ids) -> None:
        while len(records):
            taken = records[: len(self._pending) - self._filled]
            self._pending[self._filled : self._filled + len(taken)] = taken
            self._filled += len(taken)
            records = records[len(taken) :]
            if self._filled == len(self._pending):
                self._flush()

    def finish(self) -> Spilled:
        self._flush()
        return Spilled(self.path, np.array(self._bounds))

    def _flush(self) -> None:
        records = self._pending[: self._filled]
        bounds = _group(records, self._bucket_of(records), self._buckets, self._grouped)
        self.save(self._grouped[: self._filled])
        self._bounds.append(bounds + self._written)
        self._written += self._filled
        self._filled = 0


def count_records(bucket: Sequence[Runs]) -> int:
    return sum(int((runs.stops - runs.starts).sum()) for runs in bucket)


def read_records(bucket: Sequence[Runs], width: int, most: int) -> Iterator[Ids]:
    """A bucket's records, at most `most` at a time, in a buffer that is reused."""
    buffer = np.empty((min(most, count_records(bucket)), width), np.int32)
    filled = 0
    for runs in bucket:
        with open_scratch(runs.path, "rb") as file:
            for start, stop in zip(runs.starts.tolist(), runs.stops.tolist(), strict=True):
                while start < stop:
                    room = buffer[filled : filled + stop - start]
                    read_into(file, start * width * _ID_BYTES, room)
                    start, filled = start + len(room), filled + len(room)
                    if filled == len(buffer):
                        yield buffer
                        filled = 0
    if filled:
        yield buffer[:filled]
