"""Opening a model file, if its description fits its arrays.

A checksum cannot tell that a faulty writer made a file, and kernels trust every size and offset.
These checks read a few values for each level, so their time does not grow with the model.
"""

import itertools
import typing
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ngramd.store.contents import ARPA, ARRAY_TYPES, ATTACHED, COUNTS, TEXT, Contents, Header
from ngramd.store.file import Extent, damaged, map_file
from ngramd.store.layout import lay_out
from ngramd.store.trie import MAX_NODES, MAX_ORDER
from ngramd.text.cutting import PADDING
from ngramd.text.tokenizer import MARKERS

_HEADER_TYPES = typing.get_type_hints(Header)


def open_contents(path: Path, verify: bool = True) -> Contents:
    file = map_file(path, verify)
    try:
        header = _read_header(file.description)
        _check_extents(file.extents)
        contents = Contents(header, file.memory, file.extents)
        _check_trie(contents)
        _check_vocabulary(contents)
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        reason = str(error).rstrip(".")
        raise damaged(path, f"its description does not fit its arrays ({reason:.200})") from None
    return contents


def _require(holds: object, subject: str) -> None:
    if not holds:
        raise ValueError(f"wrong {subject}")


def _read_header(description: Mapping[str, Any]) -> Header:
    header = Header(**description)
    for name, kind in _HEADER_TYPES.items():
        is_container = typing.get_origin(kind) in (list, dict)
        allowed = [typing.get_origin(kind)] if is_container else typing.get_args(kind) or [kind]
        _require(type(getattr(header, name)) in allowed, name)
    _require(header.source in (TEXT, COUNTS, ARPA), "source")
    _require(1 <= header.order <= MAX_ORDER, "order")
    _require(len(header.ngrams) == header.order, "order")
    _require(all(type(size) is int and 0 <= size < MAX_NODES for size in header.ngrams), "ngrams")
    _require(all(isinstance(parameters, dict) for parameters in header.tuned.values()), "tuned")
    return header


def _check_extents(extents: Mapping[str, Extent]) -> None:
    own = {name for name in extents if not name.startswith(ATTACHED)}
    _require(own == ARRAY_TYPES.keys(), "list of arrays")
    for name, dtype in ARRAY_TYPES.items():
        _require(extents[name].size % np.dtype(dtype).itemsize == 0, f"size of {name}")


def _check_trie(contents: Contents) -> None:
    trie, nodes = contents.trie, [1, *contents.header.ngrams]
    _require(trie.levels["nodes"].tolist() == nodes, "ngrams")
    bounds = [*trie.levels["classes"].tolist(), len(trie.statistics)]
    classes = [(end - start) // 2 for start, end in itertools.pairwise(bounds)]
    is_stored = contents.header.source == ARPA
    _require(is_stored or min(classes) > 0, "size of statistics")
    levels, sizes = lay_out(nodes, None if is_stored else classes)
    _require(levels.tobytes() == trie.levels.tobytes(), "levels")
    for name, size in sizes.items():
        _require(contents.arrays[name].nbytes == size, f"size of {name}")
    for start in bounds[:-1]:  # only class 0, a level's first, is all zeros
        _require(not any(trie.statistics[start : start + 2].tobytes()), "levels")
    for level, children in zip(levels, nodes[1:], strict=False):
        closing = level["links"] + level["nodes"] * level["link_bytes"]
        last_child = trie.links[closing + level["payload_bytes"] : closing + level["link_bytes"]]
        _require(int.from_bytes(last_child.tobytes(), "little") == children, "links")
    _require(len(contents.arrays["counts_of_counts"]) % 4 == 0, "size of counts_of_counts")


def _check_vocabulary(contents: Contents) -> None:
    arrays, vocabulary, words = contents.arrays, contents.vocabulary, contents.header.ngrams[0]
    _require(len(vocabulary) == words, "size of word_kinds")
    slots, odd_half = divmod(len(arrays["word_slots"]), 2)
    _require(slots > words and not odd_half, "size of word_slots")  # a probe ends at an empty slot
    for kind, padding in ("word", len(PADDING)), ("spelling", 0):
        offsets = arrays[f"{kind}_offsets"]
        _require(len(offsets) == words + 1 and offsets[0] == 0, f"{kind}_offsets")
        _require(int(offsets[-1]) + padding == len(arrays[f"{kind}_text"]), f"size of {kind}_text")
    markers = vocabulary.bos, vocabulary.eos, vocabulary.unk
    _require(tuple(map(vocabulary.word, markers)) == MARKERS, "markers")
