"""The container of a model: a fixed prelude, aligned arrays, and a JSON description at the end."""

import contextlib
import mmap
import os
import struct
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import orjson
import xxhash
from numpy.typing import DTypeLike, NDArray

from ngramd.disk_cache import mark_in_use
from ngramd.errors import UnreadableFile
from ngramd.resources import available_memory

FORMAT_VERSION = 2  # version 1 lacks only what is optional in this one
MAGIC = b"\x89NGRAMD\n"

# Magic, version, where the description starts, the file's size, and a checksum of all that follows.
_PRELUDE = struct.Struct("<8sQQQ16s")
_ALIGNMENT = 64
_CHUNK = _HUGE_PAGE = 1 << 21
_MADV_COLLAPSE = 25  # which Python does not name


class Extent(NamedTuple):
    """The bytes of the file that hold one array."""

    offset: int
    size: int


class MappedFile(NamedTuple):
    description: dict[str, Any]
    extents: dict[str, Extent]
    memory: mmap.mmap


def format_version(memory: mmap.mmap) -> int:
    return int(_PRELUDE.unpack_from(memory)[1])


def map_file(path: Path, verify: bool = True) -> MappedFile:
    """Map a model file read-only. `verify` reads it all once, to compare its checksum."""
    try:
        with path.open("rb") as file:
            mark_in_use(file)
            description_at, size, checksum = _read_prelude(file, path)
            if verify and _digest(file, Extent(_PRELUDE.size, size - _PRELUDE.size)) != checksum:
                raise damaged(path, "its checksum does not match")
            memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError as error:
        raise UnreadableFile(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    # Lookups are scattered. In memory, page tables are their main cost; on disk, reading ahead is.
    fits = size <= available_memory() // 2
    advise(memory, "MADV_HUGEPAGE" if fits else "MADV_RANDOM")
    if verify and fits:
        gather_huge_pages(memory)
    try:
        description = orjson.loads(memory[description_at:])
        extents = {name: Extent(*extent) for name, extent in description.pop("arrays").items()}
    except (ValueError, TypeError, KeyError, AttributeError):
        raise damaged(path, "its description cannot be read") from None
    if not _lie_end_to_end(list(extents.values()), description_at):
        raise damaged(path, "its arrays are not where its description puts them")
    return MappedFile(description, extents, memory)


def view_array(memory: mmap.mmap, extent: Extent, dtype: DTypeLike) -> NDArray[Any]:
    return np.frombuffer(memory, dtype, extent.size // np.dtype(dtype).itemsize, extent.offset)


def gather_huge_pages(memory: mmap.mmap) -> None:
    """Have Linux cache a file in huge pages, which makes scattered lookups a sixth faster."""
    if sys.platform != "linux":
        return
    with contextlib.suppress(OSError):  # older kernels and some file systems cannot
        for start in range(0, len(memory) - _HUGE_PAGE, _HUGE_PAGE):
            memory.madvise(_MADV_COLLAPSE, start, _HUGE_PAGE)
            memory.madvise(mmap.MADV_DONTNEED, start, _HUGE_PAGE)


def advise(memory: mmap.mmap, advice: str) -> None:
    """Pass a hint about paging to a system that takes it."""
    try:
        memory.madvise(getattr(mmap, advice))
    except (AttributeError, OSError):
        return


def damaged(path: Path, reason: str) -> UnreadableFile:
    return UnreadableFile(f"{path.name} is damaged: {reason}. Copy or train it again.")


def _read_prelude(file: BinaryIO, path: Path) -> tuple[int, int, bytes]:
    prelude = file.read(_PRELUDE.size)
    if not MAGIC.startswith(prelude[: len(MAGIC)]):
        raise UnreadableFile(
            f"{path.name} is not an ngramd model. Make one with `ngramd train` or `ngramd import`."
        )
    if len(prelude) < _PRELUDE.size:
        raise damaged(path, f"it is truncated at {len(prelude)} bytes")
    _, version, description_at, size, checksum = _PRELUDE.unpack(prelude)
    if not 1 <= version <= FORMAT_VERSION:
        raise UnreadableFile(
            f"{path.name} has format version {version}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade ngramd."
        )
    actual = os.fstat(file.fileno()).st_size
    if actual != size:
        state = "truncated" if actual < size else "too long"
        raise damaged(path, f"it is {state}, with {actual:,} bytes in place of {size:,}")
    return description_at, size, checksum


def _aligned(offset: int) -> int:
    return -(-offset // _ALIGNMENT) * _ALIGNMENT


def _lie_end_to_end(extents: list[Extent], description_at: int) -> bool:
    if not all(type(number) is int and number >= 0 for extent in extents for number in extent):
        return False
    end = _PRELUDE.size
    for offset, size in sorted(extents):
        if offset != _aligned(end):
            return False
        end = offset + size
    return end == description_at


def _chunks(file: BinaryIO, extent: Extent) -> Iterator[bytes]:
    # Reading, unlike mapping, adds nothing to the resident memory of the process.
    end = extent.offset + extent.size
    for offset in range(extent.offset, end, _CHUNK):
        yield os.pread(file.fileno(), min(_CHUNK, end - offset), offset)


def _digest(file: BinaryIO, extent: Extent) -> bytes:
    digest = xxhash.xxh3_128()
    for chunk in _chunks(file, extent):
        digest.update(chunk)
    return digest.digest()


class FileWriter:
    """Lays out arrays in an empty file, which threads may then fill in any order."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._end = _PRELUDE.size
        self.extents: dict[str, Extent] = {}

    def reserve(self, name: str, size: int) -> None:
        """Make room for an array of `size` bytes, zero until written."""
        offset = _aligned(self._end)
        self.extents[name] = Extent(offset, size)
        self._end = offset + size
        self._file.truncate(self._end)

    def write(self, name: str, index: int, values: NDArray[Any]) -> None:
        """Put `values` into an array from its item `index` on."""
        data = np.ascontiguousarray(values).reshape(-1).view(np.uint8).data
        self._write_at(self.extents[name].offset + index * values.itemsize, data)

    def add(self, name: str, values: NDArray[Any]) -> None:
        self.reserve(name, values.nbytes)
        self.write(name, 0, values)

    def map(self) -> mmap.mmap:
        """A read-only view of the arrays reserved so far, which shows later writes too."""
        return mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)

    def digest(self, name: str) -> bytes:
        return _digest(self._file, self.extents[name])

    def finish(self, description: Mapping[str, Any]) -> None:
        text = orjson.dumps({**description, "arrays": {n: [*e] for n, e in self.extents.items()}})
        size = self._end + len(text)
        self._write_at(self._end, memoryview(text))
        checksum = _digest(self._file, Extent(_PRELUDE.size, size - _PRELUDE.size))
        prelude = _PRELUDE.pack(MAGIC, FORMAT_VERSION, self._end, size, checksum)
        self._write_at(0, memoryview(prelude))

    def _write_at(self, offset: int, data: memoryview) -> None:
        written = 0
        while written < len(data):
            written += os.pwrite(self._file.fileno(), data[written:], offset + written)
