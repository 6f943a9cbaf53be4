"""Numbers that each process keeps in its memory, and copies to a file for the others to read.

prometheus_client's own way maps sparse files, which kills the process when the disk is full, and it
is set up through globals, which belong to any application that this one is mounted in.
"""

import contextlib
import os
import threading
import uuid
from array import array
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import orjson

from ngramd.web.models.manifest import is_deleted

Series = tuple[str, ...]  # a metric's name, and then the values of its labels
Counts = dict[Series, float]


class SharedCounts:
    """A file has a line of JSON that lists the series, and then a double for each."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.reset()

    def reset(self) -> None:
        """Start from nothing, as a forked process must."""
        self.own: Counts = defaultdict(float)
        self.lock = threading.Lock()  # for changing `own`
        self._path = self._folder / f"{os.getpid()}.{uuid.uuid4().hex}.counts"
        self._file: BinaryIO | None = None
        self._series_in_file = self._values_at = 0

    def publish(self, check_file: bool = False) -> None:
        """If the disk is full, the other processes see the last counts that it had room for."""
        with self.lock:
            try:
                values = array("d", self.own.values())
                if check_file and self._file and is_deleted(self._file):
                    self._file = None
                if self._file and len(values) == self._series_in_file:
                    os.pwrite(self._file.fileno(), values, self._values_at)
                else:
                    self._rewrite(values)
            except OSError:
                pass

    def of_each_process(self) -> Iterator[tuple[int, Counts]]:
        """The process id and counts of each, alive or dead."""
        self.publish(check_file=True)  # or the next scrape, from another worker, might show less
        yield os.getpid(), dict(self.own)
        for path in set(self._folder.glob("*.counts")) - {self._path}:
            with contextlib.suppress(OSError):
                header, _, values = path.read_bytes().partition(b"\n")
                series = map(tuple, orjson.loads(header))
                yield (
                    int(path.name.split(".")[0]),
                    dict(zip(series, array("d", values), strict=True)),
                )

    def _rewrite(self, values: "array[float]") -> None:
        header = orjson.dumps(list(self.own))
        header += b" " * (7 - len(header) % 8) + b"\n"  # No reader sees half of an aligned double.
        draft = self._path.with_suffix(".draft")
        draft.write_bytes(header + values.tobytes())
        file = draft.open("rb+", buffering=0)
        draft.replace(self._path)
        if self._file:
            self._file.close()
        self._file, self._series_in_file, self._values_at = file, len(values), len(header)
