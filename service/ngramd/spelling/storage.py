"""Keeping a model's spelling index in the cache folder, where every process maps one copy."""

import functools
import typing
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import xxhash
from filelock import FileLock
from numpy.typing import NDArray

from ngramd.errors import InvalidInput, UnreadableFile
from ngramd.query.mixture import MixtureScorer
from ngramd.query.scorer import Scorer
from ngramd.resources import cache_folder
from ngramd.spelling.index import Index, build_index
from ngramd.store.file import FileWriter, map_file, view_array
from ngramd.store.output import replacing
from ngramd.store.vocabulary import Vocabulary

# By fingerprint, for as long as the model is in use.
_mapped: weakref.WeakKeyDictionary[Vocabulary, dict[str, Index]] = weakref.WeakKeyDictionary()


def open_index(scorer: Scorer) -> Index:
    """The scorer's index, which is built if the cache folder has no whole one."""
    if scorer.tokenizer.name == "characters":
        raise InvalidInput(
            "A model of characters has no words to offer. "
            "Use one trained with the `words` or `whitespace` tokenizer.",
            "model",
        )
    indexes = _mapped.setdefault(scorer.vocabulary, {})
    if scorer.fingerprint not in indexes:
        indexes[scorer.fingerprint] = _map_or_build(_evenly_mixed(scorer))
    return indexes[scorer.fingerprint]


def _evenly_mixed(scorer: Scorer) -> Scorer:
    """Mixtures of the same models share an index, whatever their order and weights."""
    if not isinstance(scorer, MixtureScorer):
        return scorer
    parts = {part.scorer.fingerprint: _evenly_mixed(part.scorer) for part in scorer.parts}
    if len(parts) == 1:
        return parts.popitem()[1]
    return MixtureScorer([(parts[name], 1 / len(parts)) for name in sorted(parts)])


def _map_or_build(scorer: Scorer) -> Index:
    folder = cache_folder("spelling")
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{scorer.fingerprint}.{_recipe()}.index"
    with FileLock(folder / f"{scorer.fingerprint}.lock"):
        try:
            return _map(path)
        except UnreadableFile:
            for outdated in folder.glob(f"{scorer.fingerprint}.*.index"):
                outdated.unlink(missing_ok=True)
        _write(build_index(scorer), path)
        return _map(path)


@functools.cache
def _recipe() -> str:
    """A hash of the code and costs that an index is made by, so that none outlives them."""
    files = sorted(Path(__file__).parent.glob("*.*"))
    return xxhash.xxh3_64_hexdigest(b"".join(file.read_bytes() for file in files))


def _write(index: Index, path: Path) -> None:
    with replacing(path, force=True) as file:
        writer = FileWriter(file)
        layouts = []
        for number, array in enumerate(_arrays(index)):
            writer.add(str(number), array)
            layouts.append((array.dtype.str, array.shape))
        writer.finish({"layouts": layouts})


def _map(path: Path) -> Index:
    description, extents, memory = map_file(path)
    arrays = (
        view_array(memory, extents[str(number)], dtype).reshape(shape)
        for number, (dtype, shape) in enumerate(description["layouts"])
    )
    return typing.cast(Index, _assemble(Index, arrays))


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
