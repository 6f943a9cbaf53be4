"""The formats that can be imported. A file's content tells its format, whatever its name."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ngramd.errors import UnreadableFile
from ngramd.formats.arpa.reading import ArpaReader
from ngramd.formats.backoff import BackoffReader, ModelFile
from ngramd.store.file import MAGIC

HEAD_BYTES = 1 << 20


class Format(NamedTuple):
    name: str
    signature: bytes  # a pattern that is found within a file's first HEAD_BYTES
    reader: Callable[[ModelFile], BackoffReader]


FORMATS = (
    # Text may come before \data\, and in UTF-16 its letters alternate with zeros.
    Format("ARPA", rb"(?i)\\\0?d\0?a\0?t\0?a\0?\\", ArpaReader),
)

_REFUSED = {
    MAGIC: "an ngramd model already. Name it NAME.ngram and use it as it is.",
    b"mmap lm http": "a KenLM binary. Import the ARPA file that it was built from.",
    b"Trie Language Model": "a Sphinx binary. Turn it into ARPA with `sphinx_lm_convert`.",
    b"blmt": "an IRSTLM binary. Turn it into ARPA with `compile-lm --text=yes FILE model.arpa`.",
}


def recognise(head: bytes, name: str) -> Format:
    for magic, reason in _REFUSED.items():
        if head.startswith(magic):
            raise UnreadableFile(f"{name} is {reason}")
    for candidate in FORMATS:
        if re.search(candidate.signature, head):
            return candidate
    raise UnreadableFile(
        f"{name} is not an ngramd model, and not {' or '.join(each.name for each in FORMATS)}. "
        "For text or counts, use `ngramd train`."
    )
