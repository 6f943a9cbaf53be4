"""What a model file holds, opened for use."""

import bisect
import dataclasses
import mmap
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import psutil
from numpy.typing import DTypeLike

from ngramd.jit import Integers
from ngramd.store.file import Extent, FileWriter, advise, view_array
from ngramd.store.output import replacing
from ngramd.store.trie import LEVEL, STATISTICS, Trie
from ngramd.store.vocabulary import Vocabulary
from ngramd.text.languages import language_of
from ngramd.text.tokenizer import Tokenizer
from ngramd.text.tokenizers.pieces import WORD_START, PiecesWithoutModel
from ngramd.text.tokenizers.table import tokenizer_kind

ARRAY_TYPES: dict[str, DTypeLike] = {
    "levels": LEVEL,
    "words": np.int32,
    "links": np.uint8,
    "statistics": STATISTICS,
    "samples": np.int32,
    "peaks": np.uint16,
    "normalisers": np.float64,
    "counts_of_counts": np.int64,
    "word_slots": np.int64,
    "word_text": np.uint8,
    "word_offsets": np.int64,
    "word_kinds": np.uint8,
    "spelling_text": np.uint8,
    "spelling_offsets": np.uint32,
}

ATTACHED = "attached/"  # starts the name of each array that is an attachment
Attachments = Mapping[str, bytes | memoryview]

# Even among Chinese pieces this share start a word, and no list of words has so many such.
_PIECE_SHARE = 0.02

# Where a model's numbers came from.
TEXT, COUNTS, ARPA = "text", "counts", "arpa"


@dataclass(frozen=True)
class Header:
    """The JSON part of a model file. A default is what a file without that field means."""

    tokenizer: str
    case: str
    source: str
    order: int
    ngrams: list[int]
    training_tokens: int | None
    has_bos: bool
    has_eos: bool
    pruned: bool = False
    cut_off: bool = False  # count files that leave out rare n-grams
    limited_vocabulary: bool = False
    unicode_rules: int = 1
    language: str | None = None
    fingerprint: str = ""
    default_smoothing: str | None = None
    tuned: dict[str, dict[str, Any]] = field(default_factory=dict)  # parameters by method
    adaptation: dict[str, Any] = field(default_factory=dict)  # tuned settings for adapting
    provenance: dict[str, Any] = field(default_factory=dict)

    @property
    def has_every_suffix(self) -> bool:
        """Whether an n-gram in the trie implies the one without its first word."""
        return self.source == TEXT or (self.source == COUNTS and not self.pruned)


class Contents:
    """A header, and the arrays of a mapped file."""

    def __init__(self, header: Header, memory: mmap.mmap, extents: Mapping[str, Extent]) -> None:
        self.header = header
        self.memory = memory
        self.arrays = {
            name: view_array(memory, extents[name], dtype) for name, dtype in ARRAY_TYPES.items()
        }
        # Other programs' files that the model carries, such as a dictionary.
        self.attachments = {
            name.removeprefix(ATTACHED): view_array(memory, extent, np.uint8).data
            for name, extent in extents.items()
            if name.startswith(ATTACHED)
        }
        self.trie = Trie(*(self.arrays[name] for name in Trie._fields))
        self.vocabulary = Vocabulary(self.arrays)
        kind = tokenizer_kind(header.tokenizer)
        if kind is Tokenizer and _are_pieces(self.vocabulary):
            kind = PiecesWithoutModel
        language, rules = language_of(header.language), header.unicode_rules
        self.tokenizer = kind.from_attachments(
            self.attachments, case=header.case, language=language, rules=rules
        )

    def counts_of_counts(self, order: int, view: int) -> tuple[Integers, Integers]:
        """Each count that occurs at an order, ascending, and how many n-grams had it unpruned."""
        table = self.arrays["counts_of_counts"].reshape(-1, 4)
        start, end = (
            bisect.bisect_left(table, [order, each], key=lambda row: row[:2].tolist())
            for each in (view, view + 1)
        )
        return table[start:end, 2], table[start:end, 3]

    def release_pages(self, above: int = 0) -> None:
        """Let go of the file's pages, until next read, if the process holds over `above` bytes."""
        if psutil.Process().memory_info().rss > above:
            advise(self.memory, "MADV_DONTNEED")


def _are_pieces(vocabulary: Vocabulary) -> bool:
    return len(vocabulary.starting_with(WORD_START)) > _PIECE_SHARE * len(vocabulary)


def attach(writer: FileWriter, attachments: Attachments) -> bytes:
    """Write attachments, and return a digest of them for the model's fingerprint."""
    names = sorted(attachments)
    for name in names:
        writer.add(ATTACHED + name, np.frombuffer(attachments[name], np.uint8))
    return b"".join(writer.digest(ATTACHED + name) for name in names)


def copy_arrays(contents: Contents, file: BinaryIO) -> FileWriter:
    """Start a file with another's arrays. Attachments and a header are left to the caller."""
    writer = FileWriter(file)
    for name, array in contents.arrays.items():
        writer.add(name, array)
    return writer


def save_with_header(contents: Contents, header: Header, output: Path, force: bool) -> None:
    """Write the same arrays under another header."""
    with replacing(output, force) as file:
        writer = copy_arrays(contents, file)
        attach(writer, contents.attachments)
        writer.finish(dataclasses.asdict(header))
