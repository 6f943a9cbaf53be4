"""Reading sentences and documents from files, folders, URLs and standard input."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from glob import has_magic
from itertools import chain
from pathlib import Path

import orjson
import webencodings

from ngramd.errors import UnreadableFile
from ngramd.text.decoding import (
    MAX_LINE_CHARACTERS,
    BadLine,
    LongLine,
    decode,
    find_encoding,
    whole_lines,
)
from ngramd.text.files import (
    STDIN,
    display_name,
    file_size,
    is_compressed,
    is_url,
    locate,
    open_bytes,
    read_chunks,
)
from ngramd.text.prose import is_blank, sentence_spans, split_lines, split_sentences, unwrap

BLOCK_BYTES = 1 << 20


@dataclass(frozen=True)
class Reading:
    """How files hold their text. `jsonl` names the text's field in JSON Lines records."""

    encoding: str = "utf-8"
    prose: bool = False
    jsonl: str | None = None

    def __post_init__(self) -> None:
        find_encoding(self.encoding)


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


def expand(inputs: Iterable[str | os.PathLike[str]]) -> list[str]:
    """List the files that names, patterns, folders and URLs stand for. "-" is standard input."""
    return [path for name in inputs for path in _expand_one(os.fspath(name))]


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
    with naming_file(part):
        pieces = decode(read_chunks(part.path, block_bytes, part.start, part.end), reading.encoding)
        if reading.jsonl is not None:
            split = split_sentences if reading.prose else split_lines
            for records in _json_records(pieces, reading.jsonl):
                yield _as_lines(sentence for _, text in records for sentence in split(text))
        elif reading.prose:
            yield from map(_as_lines, _prose_sentences(pieces))
        else:
            yield from whole_lines(pieces)


def read_sentences(paths: Iterable[str], reading: Reading) -> Iterator[str]:
    return chain.from_iterable(read_batches(paths, reading))


def read_batches(paths: Iterable[str], reading: Reading) -> Iterator[list[str]]:
    """Lists of the sentences that are not blank, as they become available."""
    for path in paths:
        yield from map(split_lines, read_text(Part(path), reading))


def read_records(
    path: str, encoding: str, field: str
) -> Iterator[list[tuple[dict[str, object], str]]]:
    """Batches of JSON Lines records, each with the text in its `field`."""
    with naming_file(Part(path)):
        yield from _json_records(decode(read_chunks(path, BLOCK_BYTES), encoding), field)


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
        earlier = read_text(Part(part.path, 0, part.start), Reading()) if part.start else ()
        line = error.line + sum(block.count("\n") for block in earlier)
        raise UnreadableFile(f"{name}, line {line}: {error.problem}") from error
    except LongLine as error:
        raise UnreadableFile(f"{name}: {error}") from error


def _expand_one(name: str) -> list[str]:
    # To fsspec, a web page is a folder of its links.
    if name == STDIN or name.startswith(("http://", "https://")):
        return [name]
    file_system, path = locate(name)
    if file_system.isdir(path):
        root = Path(file_system.info(path)["name"])
        found = [
            file
            for file in file_system.find(path)
            if not any(step.startswith(".") for step in Path(file).relative_to(root).parts)
            and file_system.isfile(file)
        ]
    elif file_system.exists(path):
        return [name if is_url(name) else path]
    elif has_magic(name):
        found = [file for file in file_system.glob(path) if file_system.isfile(file)]
    else:
        raise UnreadableFile(f"Cannot find {name}. Check its name.")
    if not found:
        raise UnreadableFile(f"There are no files in {name}.")
    return sorted(map(file_system.unstrip_protocol, found) if is_url(name) else found)


def _can_split(path: str, reading: Reading) -> bool:
    wrapped = reading.prose and reading.jsonl is None
    # Web servers need not serve ranges.
    if wrapped or is_compressed(path) or path.startswith(("http://", "https://")):
        return False
    with open_bytes(path) as file:
        _, encoding = webencodings.decode(file.read(3), find_encoding(reading.encoding))
    return bool(encoding.name == find_encoding(reading.encoding).name == "utf-8")


def _as_lines(sentences: Iterable[str]) -> str:
    return "\n".join([*sentences, ""])


def _prose_sentences(pieces: Iterable[str]) -> Iterator[list[str]]:
    pending: list[str] = []
    length = carried = 0
    for piece in pieces:
        pending.append(piece)
        length += len(piece)
        # Waiting until the text has doubled keeps the time linear when no sentence ends.
        if length > 2 * carried or length > MAX_LINE_CHARACTERS:
            text = "".join(pending)
            # The last boundary may yet move, as it depends on the word that follows it.
            spans = list(sentence_spans(text))
            yield [unwrap(text[start:end]) for start, end in spans[:-2]]
            pending = [text[spans[-2:][0][0] :] if spans else ""]
            length = carried = len(pending[0])
            if carried > MAX_LINE_CHARACTERS:
                raise LongLine
    yield split_sentences("".join(pending))


def _json_records(
    pieces: Iterable[str], field: str
) -> Iterator[list[tuple[dict[str, object], str]]]:
    first = 1
    for block in whole_lines(pieces):
        lines = block.split("\n")
        numbered = enumerate(lines, first)
        yield [json_record(line, field, number) for number, line in numbered if not is_blank(line)]
        first += len(lines) - 1


def json_record(line: str, field: str, number: int) -> tuple[dict[str, object], str]:
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        problem = f"this is not JSON ({error.msg}). --jsonl needs one object on each line."
        raise BadLine(number, problem) from error
    if not isinstance(record, dict):
        raise BadLine(number, "this is not a JSON object. --jsonl needs one on each line.")
    if not isinstance(text := record.get(field), str):
        choices = ", ".join(key for key, value in record.items() if isinstance(value, str))
        problem = f"no text in the field {field!r}. Fields with text: {choices[:200] or 'none'}."
        raise BadLine(number, problem)
    return record, text
