"""Keeping a model's spelling index in the cache folder, where every process maps one copy."""

import typing
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from numpy.lib.format import descr_to_dtype, dtype_to_descr
from numpy.typing import NDArray

from ngramd.disk_cache import derived_path, open_derived
from ngramd.errors import InvalidInput
from ngramd.jit import source_digest
from ngramd.query.mixture import MixtureScorer
from ngramd.query.scorer import Scorer
from ngramd.spelling.index.building import Index, build_index
from ngramd.spelling.languages.profiles import profile_of
from ngramd.store.file import FileWriter, map_file, view_array
from ngramd.store.vocabulary import Vocabulary

# By fingerprint, for as long as the model is in use.
_mapped: weakref.WeakKeyDictionary[Vocabulary, dict[str, Index]] = weakref.WeakKeyDictionary()


def open_index(scorer: Scorer) -> Index:
    """The scorer's index, which is built if the cache folder has no whole one."""
    if not scorer.tokenizer.has_words:
        raise InvalidInput(
            f"A model of {scorer.tokenizer.name} has no words to offer. "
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


def index_path(scorer: Scorer) -> Path:
    """Where the index is or will be. None outlives the code and tables that it was made by."""
    recipe = source_digest(__name__), profile_of(scorer).fingerprint
    return derived_path("spelling.index", scorer.fingerprint, recipe)


def _map_or_build(scorer: Scorer) -> Index:
    return open_derived(index_path(scorer), lambda draft: _write(build_index(scorer), draft), _map)


def _write(index: Index, path: Path) -> None:
    with path.open("w+b") as file:
        writer = FileWriter(file)
        layouts = []
        for number, array in enumerate(_arrays(index)):
            writer.add(str(number), array)
            layouts.append((dtype_to_descr(array.dtype), array.shape))
        writer.finish({"layouts": layouts})


def _map(path: Path) -> Index:
    description, extents, memory = map_file(path)
    arrays = (
        view_array(memory, extents[str(number)], descr_to_dtype(dtype)).reshape(shape)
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
