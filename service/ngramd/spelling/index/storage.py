"""Keeping an index in the cache folder, where every process maps one copy."""

import typing
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from numpy.typing import NDArray

from ngramd.disk_cache import open_derived
from ngramd.spelling.candidates.search import CANDIDATE
from ngramd.spelling.lexicon.words import ENTRY
from ngramd.store.file import FileWriter, map_file, view_array

Index = TypeVar("Index")

_RECORDS = {"entry": ENTRY, "candidate": CANDIDATE}


def open_stored(path: Path, kind: type[Index], build: Callable[[], Index]) -> Index:
    """Map nested named tuples of arrays, which are first built if there is no whole file."""
    return open_derived(path, lambda draft: _write(build(), draft), lambda path: _map(path, kind))


def _write(index: object, path: Path) -> None:
    names = {dtype: name for name, dtype in _RECORDS.items()}
    with path.open("w+b") as file:
        writer = FileWriter(file)
        layouts = []
        for number, array in enumerate(_arrays(index)):
            writer.add(str(number), array)
            layouts.append((names.get(array.dtype, array.dtype.str), array.shape))
        writer.finish({"layouts": layouts})


def _map(path: Path, kind: type[Index]) -> Index:
    description, extents, memory = map_file(path)
    arrays = (
        view_array(memory, extents[str(number)], _RECORDS.get(dtype, dtype)).reshape(shape)
        for number, (dtype, shape) in enumerate(description["layouts"])
    )
    return typing.cast(Index, _assemble(kind, arrays))


def _arrays(value: Any) -> Iterator[NDArray[Any]]:
    """The arrays in nested named tuples, in order."""
    if isinstance(value, tuple):
        for field in value:
            yield from _arrays(field)
    else:
        yield value


def _assemble(kind: Any, arrays: Iterator[NDArray[Any]]) -> Any:
    """The inverse of _arrays."""
    if not hasattr(kind, "_fields"):
        return next(arrays)
    return kind(*(_assemble(field, arrays) for field in typing.get_type_hints(kind).values()))
