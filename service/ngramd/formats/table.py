"""The formats that can be imported. A file's content tells its format, whatever its name."""

import contextlib
import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from ngramd.errors import UnreadableFile
from ngramd.formats.arpa.reading import ArpaReader
from ngramd.formats.backoff import BackoffReader, ModelFile
from ngramd.formats.kenlm.header import KENLM_MAGIC
from ngramd.formats.kenlm.reading import KenlmReader
from ngramd.formats.sphinx import SPHINX_MAGIC, SphinxReader
from ngramd.store.file import MAGIC
from ngramd.text.files import read_chunks
from ngramd.text.locations import display_name
from ngramd.text.sources import Part, naming_file

_HEAD_BYTES = 1 << 20
_CHUNK_BYTES = 1 << 16  # Text is decoded within the processor's cache.


class Format(NamedTuple):
    name: str
    signature: bytes  # a pattern that is found within a file's first _HEAD_BYTES
    reader: Callable[[ModelFile], BackoffReader]


FORMATS = (
    Format("a KenLM binary", rb"\A" + re.escape(KENLM_MAGIC), KenlmReader),
    Format("a Sphinx binary", rb"\A" + re.escape(SPHINX_MAGIC), SphinxReader),
    # Text may come before \data\, and in UTF-16 its letters alternate with zeros.
    Format("ARPA", rb"(?i)\\\0?d\0?a\0?t\0?a\0?\\", ArpaReader),
)

_REFUSED = {
    MAGIC: "an ngramd model already. Name it NAME.ngram and use it as it is.",
    b"blmt": "an IRSTLM binary. Turn it into ARPA with `compile-lm --text=yes FILE model.arpa`.",
    b"version https://git-lfs": "a Git LFS pointer, in place of the model: run `git lfs pull`.",
}


@contextlib.contextmanager
def open_reader(path: str, **options: Any) -> Iterator[BackoffReader]:
    """A reader of the file, which may be a pipe. `options` are fields of `ModelFile`."""
    with contextlib.ExitStack() as cleanup, naming_file(Part(path)):
        chunks, head = read_chunks(path, _CHUNK_BYTES), b""
        while len(head) < _HEAD_BYTES and (chunk := next(chunks, b"")):
            head += chunk
        file = ModelFile(path=path, chunks=chain([head], chunks), cleanup=cleanup, **options)
        yield _recognise(head, display_name(path)).reader(file)


def _recognise(head: bytes, name: str) -> Format:
    if not head:  # This is all that `build_binary` leaves, by default, until it has finished.
        raise UnreadableFile(f"{name} is empty: let what writes it finish, or get it again.")
    for magic, reason in _REFUSED.items():
        if head.startswith(magic):
            raise UnreadableFile(f"{name} is {reason}")
    for candidate in FORMATS:
        if re.search(candidate.signature, head):
            return candidate
    raise UnreadableFile(
        f"{name} is not an ngramd model, and not {' or '.join(sorted(f.name for f in FORMATS))}. "
        "For text or counts, use `ngramd train`."
    )
