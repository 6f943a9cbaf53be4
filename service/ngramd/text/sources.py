"""Reading sentences and documents from files, folders, URLs and standard input."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from ngramd.errors import InvalidInput, UnreadableFile
from ngramd.text.decoding import (
    BadFile,
    BadLine,
    actual_encoding,
    decode,
    find_encoding,
    whole_lines,
)
from ngramd.text.files import BLOCK_BYTES, InputFile, open_files
from ngramd.text.locations import display_name, file_size
from ngramd.text.plain_text import checked_bytes, checked_text
from ngramd.text.prose import split_lines
from ngramd.text.prose_stream import sentence_batches
from ngramd.text.records import PARQUET, Block, Records, json_blocks, parquet_lines, table_blocks
from ngramd.text.tables import SEPARATORS
from ngramd.text.tokenizer import AS_GIVEN, Tokenizer


@dataclass(frozen=True)
class Reading:
    """How files hold their text.

    `field` names the text's field in records, whose format each file's name gives. `jsonl` does
    the same, but says that they are JSON Lines whatever their name.
    """

    encoding: str = "utf-8"
    prose: bool = False
    jsonl: str | None = None
    field: str | None = None
    tokenizer: Tokenizer = AS_GIVEN  # whose rules find the sentences

    def __post_init__(self) -> None:
        find_encoding(self.encoding)
        if self.jsonl is not None and self.field is not None:
            raise InvalidInput("Give --field or --jsonl, not both.", "field")

    @property
    def text_field(self) -> str | None:
        return self.jsonl if self.field is None else self.field

    def format_of(self, file: InputFile) -> str | None:
        """The suffix of CSV, TSV or Parquet, or None for text and JSON Lines."""
        return file.suffix if self.field and file.suffix in (*SEPARATORS, PARQUET) else None


@dataclass(frozen=True)
class Part:
    """The lines of a file that begin in a range of its bytes."""

    path: str
    start: int = 0
    end: int | None = None

    @property
    def size(self) -> int:
        """Bytes on disk, or 0 where that is unknown."""
        return (file_size(self.path) if self.end is None else self.end) - self.start


def split_parts(paths: Iterable[str], reading: Reading, part_bytes: int) -> list[Part]:
    """Cut large plain UTF-8 files into parts that can be read side by side."""
    parts = []
    for path in paths:
        size = file_size(path)
        if size > part_bytes and _can_split(path, reading):
            starts = range(0, size, part_bytes)
            parts += [Part(path, start, min(start + part_bytes, size)) for start in starts]
        else:
            parts.append(Part(path))
    return parts


def read_text(part: Part, reading: Reading, block_bytes: int = BLOCK_BYTES) -> Iterator[str]:
    """Blocks with a sentence on each LF-ended line. Blank lines may remain."""
    for file in open_files(part.path):
        with naming_file(part if part.start else Part(file.name)):
            chunks = file.chunks(block_bytes, part.start, part.end)
            if reading.text_field is not None:
                split = partial(reading.tokenizer.sentences, prose=reading.prose)
                for block in _record_blocks(file, chunks, reading, [reading.text_field]):
                    yield _as_lines(chain.from_iterable(map(split, block.parse().texts)))
                continue
            if not part.start:
                chunks = checked_text(chunks, file.name, file.suffix)
                chunks = checked_bytes(chunks, reading.encoding)
            pieces = decode(chunks, reading.encoding)
            if reading.prose:
                yield from map(_as_lines, sentence_batches(pieces, reading.tokenizer.splitter))
            else:
                yield from whole_lines(pieces)


def read_sentences(paths: Iterable[str], reading: Reading) -> Iterator[str]:
    return chain.from_iterable(read_batches(paths, reading))


def read_batches(paths: Iterable[str], reading: Reading) -> Iterator[list[str]]:
    """Lists of the sentences that are not blank, as they become available."""
    for path in paths:
        yield from map(split_lines, read_text(Part(path), reading))


def read_blocks(
    paths: Iterable[str], reading: Reading, columns: Sequence[str] | None = None
) -> Iterator[Block]:
    """Records that are yet to be parsed. Fields other than `columns` may be left out."""
    for file in chain.from_iterable(map(open_files, paths)):
        with naming_file(Part(file.name)):
            yield from _record_blocks(file, file.chunks(), reading, columns)


def read_records(
    paths: Iterable[str], reading: Reading, columns: Sequence[str] | None = None
) -> Iterator[Records]:
    """Batches of records, as they become available."""
    for block in read_blocks(paths, reading, columns):
        with naming_file(Part(block.name)):
            yield block.parse()


def file_lines(file: InputFile, encoding: str) -> Iterator[str]:
    """Every line, for a list or a table of counts, which may have any name."""
    for block in whole_lines(decode(checked_bytes(file.chunks(), encoding), encoding)):
        yield from block[:-1].split("\n")


def decode_lines(chunks: Iterable[bytes], encoding: str = "utf-8") -> Iterator[str]:
    """The lines of a stream that are not blank. Raises InvalidInput for one it cannot read."""
    for block in whole_lines(decode(chunks, encoding)):
        yield from split_lines(block)


@contextlib.contextmanager
def naming_file(part: Part) -> Iterator[None]:
    """Say which file a bad line is in, and count its number from the start of that file."""
    name = display_name(part.path)
    try:
        yield
    except BadLine as error:
        files = open_files(part.path) if part.start else ()
        earlier = (text for file in files for text in decode(file.chunks(end=part.start), "latin1"))
        line = error.line + sum(text.count("\n") for text in earlier)
        raise UnreadableFile(f"{name}, line {line}: {error.problem}") from error
    except BadFile as error:
        raise UnreadableFile(f"{name}: {error}") from error


def _record_blocks(
    file: InputFile, chunks: Iterator[bytes], reading: Reading, columns: Sequence[str] | None
) -> Iterator[Block]:
    field = reading.text_field or ""
    if reading.format_of(file) == PARQUET:
        return json_blocks(file.name, parquet_lines(file, columns), field, "utf-8")
    if reading.format_of(file):
        return table_blocks(file, field, reading.encoding)
    return json_blocks(file.name, chunks, field, reading.encoding)


def _can_split(path: str, reading: Reading) -> bool:
    """Whether each line stands alone, and can be found from any byte."""
    if reading.prose and reading.text_field is None:
        return False
    files = open_files(path)
    file = next(files)
    if not file.can_seek or reading.format_of(file):
        return False
    marked = actual_encoding(next(file.chunks(3)), reading.encoding)
    return bool(marked.name == find_encoding(reading.encoding).name == "utf-8")


def _as_lines(sentences: Iterable[str]) -> str:
    return "\n".join([*sentences, ""])
