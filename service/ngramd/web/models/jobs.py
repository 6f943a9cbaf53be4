"""Making derived files in child processes, whose time and memory never burden a worker."""

import json
import math
import os
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ngramd.disk_cache import discard

_RETRY_SECONDS = 30
# Starting a process costs more than a small file does, so small files share one.
_BATCH_BYTES = 1 << 22
_BATCH_FILES = 200


class Job(NamedTuple):
    task: str  # one of those in tasks.py
    source: Path
    output: Path
    size: int  # of the source, in bytes


class Failure(NamedTuple):
    reason: str
    retry_at: float


class JobRunner:
    """None of its methods waits for a job."""

    def __init__(self, processes: int) -> None:
        self._processes = processes
        self._batches: list[_Batch] = []
        self.failures: dict[Job, Failure] = {}

    @property
    def started(self) -> set[Job]:
        return {job for batch in self._batches for job in batch.pending}

    def collect(self) -> dict[Job, Failure]:
        """Take note of the jobs that have ended. Returns those of them that failed."""
        failures = dict(each for batch in self._batches for each in batch.new_failures())
        self.failures.update(failures)
        return failures

    def run(self, wanted: list[Job]) -> None:
        """Start what there is room for, in this order, and stop what is no longer wanted."""
        wanted_set, now = set(wanted), time.monotonic()
        self.failures = {
            job: failure
            for job, failure in self.failures.items()
            if job in wanted_set and now < failure.retry_at
        }
        for batch in [batch for batch in self._batches if wanted_set.isdisjoint(batch.pending)]:
            self._batches.remove(batch)
            batch.stop()
        taken = self.started | self.failures.keys()
        queue = deque(job for job in wanted if job not in taken)
        while queue and len(self._batches) < self._processes:
            self._batches.append(_Batch(_next_batch(queue)))


def _next_batch(queue: deque[Job]) -> list[Job]:
    jobs = [queue.popleft()]
    room = _BATCH_BYTES - jobs[0].size
    while queue and queue[0].size <= room and len(jobs) < _BATCH_FILES:
        room -= queue[0].size
        jobs.append(queue.popleft())
    return jobs


class _Batch:
    """A process that does its jobs in order, and writes a line of JSON for each."""

    def __init__(self, jobs: list[Job]) -> None:
        self.pending = deque(jobs)
        self._started = time.monotonic()
        command = [sys.executable, "-P", "-m", "ngramd.web.models.tasks"]
        command += [word for job in jobs for word in (job.task, str(job.source))]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE)
        assert self._process.stdout
        self._reports, self._unfinished_line = self._process.stdout, b""
        os.set_blocking(self._reports.fileno(), False)

    def new_failures(self) -> Iterator[tuple[Job, Failure]]:
        status, now = self._process.poll(), time.monotonic()
        # A long job that keeps running out of memory or disk may take a tenth of the time.
        retry_at = now + max(_RETRY_SECONDS, 10 * (now - self._started))
        text = self._unfinished_line + (self._reports.read() or b"")
        *lines, self._unfinished_line = text.split(b"\n")
        for reason, is_lasting in map(json.loads, lines):
            job = self.pending.popleft()
            if reason:
                yield job, Failure(reason, math.inf if is_lasting else retry_at)
        if status is not None and self.pending:
            reason = f"Preparing it ended with status {status}. Check the log and free memory."
            yield self.pending[0], Failure(reason, retry_at)
            self.stop()

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._reports.close()
        if self.pending and not self.pending[0].output.exists():
            discard(self.pending[0].output)  # Its draft may be large.
        self.pending.clear()
