"""Arrays in a temporary folder, local or on shared storage, that pass from stage to stage."""

import contextlib
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO, Self

import numpy as np
from numpy.typing import NDArray

from ngramd.store.output import reporting_unwritable
from ngramd.text.locations import display_name, is_url, locate


@dataclass(frozen=True)
class Saved:
    """An array in a scratch file."""

    path: str
    offset: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]

    def load(self) -> NDArray[Any]:
        array = np.empty(self.shape, self.dtype)
        with open_scratch(self.path, "rb") as file:
            read_into(file, self.offset, array)
        return array


class ScratchFile:
    """A new file of arrays. Its name is unique, so a task that runs twice cannot spoil it."""

    def __init__(self, folder: str) -> None:
        self.path = new_path(folder)
        self._file = open_scratch(self.path, "wb")
        self._size = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def save(self, array: NDArray[Any]) -> Saved:
        saved = Saved(self.path, self._size, array.dtype, array.shape)
        self._file.write(_bytes_of(np.ascontiguousarray(array)))
        self._size += array.nbytes
        return saved


def new_path(folder: str) -> str:
    return f"{folder}/{uuid.uuid4().hex}"


def open_scratch(path: str, mode: str) -> BinaryIO:
    file_system, inner_path = locate(path)
    file: BinaryIO = file_system.open(inner_path, mode, cache_type="none")
    return file


def read_into(file: BinaryIO, offset: int, array: NDArray[Any]) -> None:
    file.seek(offset)
    if array.nbytes and file.readinto(_bytes_of(array)) != array.nbytes:  # type: ignore[attr-defined]
        raise OSError("a temporary file was cut short while training")


def remove(path: str) -> None:
    file_system, inner_path = locate(path)
    with contextlib.suppress(FileNotFoundError):
        file_system.rm(inner_path, recursive=True)


@contextlib.contextmanager
def scratch_folder(parent: str) -> Iterator[str]:
    """A hidden folder in `parent` that is removed afterwards, whatever happens."""
    folder = f"{parent if is_url(parent) else locate(parent)[1]}/.ngramd-{uuid.uuid4().hex}"
    file_system, inner_path = locate(folder)
    with reporting_unwritable(display_name(parent)):
        if file_system.root_marker:
            file_system.makedirs(inner_path, exist_ok=True)
        else:  # Object storage has no folders, and there `makedirs` would make a mistyped bucket.
            file_system.pipe_file(f"{inner_path}/writable", b"")
    try:
        yield folder
    finally:
        remove(folder)


def _bytes_of(array: NDArray[Any]) -> memoryview:
    return array.reshape(-1).view(np.uint8).data
