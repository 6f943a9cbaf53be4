"""The header of a KenLM binary. The file has no table of offsets: every size follows from this."""

import struct
from dataclasses import dataclass

import numpy as np

from ngramd.errors import UnreadableFile
from ngramd.formats.binary import BinaryFile

KENLM_MAGIC = b"mmap lm http://kheafield.com/code"

_VERSION = KENLM_MAGIC + b" format version 5\n"
_UNFINISHED = KENLM_MAGIC + b" incomplete"
# After its version, a file has numbers that come out right only on a machine like its builder's.
_START = struct.pack("<56s3f3IQ", _VERSION, 0, 1, -0.5, 1, 0xFFFFFFFF, 0, 1)
_SETTINGS = struct.Struct("<B3xfI?3xI")
_LARGEST_MULTIPLIER = 1e6

PROBING, PROBING_WITH_REST, TRIE, QUANTISED, COMPRESSED, QUANTISED_AND_COMPRESSED = range(6)


@dataclass(frozen=True, kw_only=True)
class Header:
    layout: int
    counts: list[int]  # from unigrams up
    multiplier: float  # a hash table's slots for each of its entries
    has_words: bool

    @property
    def is_trie(self) -> bool:
        return self.layout >= TRIE


def take_header(file: BinaryFile) -> Header:
    start = file.take(np.uint8, len(_START)).tobytes()
    if start.startswith(_UNFINISHED):
        raise UnreadableFile(
            f"{file.name} is unfinished: `build_binary` is still writing it, or was stopped. "
            "Let it finish, or import the ARPA file that it was given."
        )
    if start != _START:
        raise UnreadableFile(
            f"{file.name} is a KenLM binary, but is damaged or is not of format version 5 from a "
            "64-bit little-endian machine. Import the ARPA file that it was built from."
        )
    settings = file.take(np.uint8, _SETTINGS.size).tobytes()
    order, multiplier, layout, has_words, version = _SETTINGS.unpack(settings)
    file.check_order(order, lowest=2)
    counts = file.take("<u8", order).tolist()
    file.skip(-file.position % 8)
    header = Header(layout=layout, counts=counts, multiplier=multiplier, has_words=has_words)
    file.check(
        layout <= QUANTISED_AND_COMPRESSED
        and version == int(header.is_trie)
        and counts[0] > 0
        and (header.is_trie or 1 <= multiplier <= _LARGEST_MULTIPLIER),
        "its header is not that of any layout",
    )
    return header
