"""Records with a text in one field: JSON Lines, and tables, which are turned into JSON Lines."""

import base64
import codecs
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import orjson

from ngramd.text.batches import batches
from ngramd.text.decoding import MAX_LINE_CHARACTERS, BadFile, BadLine, actual_encoding, decode
from ngramd.text.files import BLOCK_BYTES, InputFile
from ngramd.text.locations import reporting_unreadable
from ngramd.text.plain_text import checked_bytes
from ngramd.text.tables import Table

Record = dict[str, Any]

PARQUET = ".parquet"
MAX_RECORD_BYTES = 4 * MAX_LINE_CHARACTERS
MISSING: Any = object()

_PARQUET_ROWS = 256
_ONE_A_LINE = "JSON Lines has one object on each line, as `jq -c '.[]'` makes of a list."


class Records(NamedTuple):
    """Each record as a line of JSON, as an object, and as its text."""

    lines: list[bytes]
    objects: list[Record]
    texts: list[str]
    problems: list[BadLine]  # one for each record that was left out


@dataclass(frozen=True)
class Block:
    """Lines of JSON that are not yet parsed, so that another process can do it."""

    name: str  # of the file
    field: str
    lines: bytes
    first_line: int = 1
    problems: Sequence[BadLine] = ()

    def parse(self, skip_bad: bool = False) -> Records:
        records = Records([], [], [], list(self.problems))
        for number, line in enumerate(self.lines.splitlines(), self.first_line):
            if line := line.removeprefix(codecs.BOM_UTF8).strip():
                try:
                    record, text = parse_record(line, self.field, number)
                except BadLine as problem:
                    records.problems.append(problem)
                    continue
                records.lines.append(line)
                records.objects.append(record)
                records.texts.append(text)
        if records.problems and not skip_bad:
            raise records.problems[0]
        return records


def table_blocks(file: InputFile, field: str, encoding: str) -> Iterator[Block]:
    pieces = decode(checked_bytes(file.chunks(), encoding), encoding, to_lf=False)
    table = Table(pieces, file.suffix, field)
    for rows in batches(table, lambda row: len(row.source)):
        records = [dict(zip(table.names, row.cells, strict=True)) for row in rows if row.cells]
        lines = b"\n".join(map(orjson.dumps, records))
        problems = [row.problem for row in rows if row.problem]
        yield Block(file.name, table.names[table.column], lines, problems=problems)


def parquet_lines(file: InputFile, columns: Sequence[str] | None = None) -> Iterator[bytes]:
    """The rows as JSON Lines. Fields other than `columns` may be left out."""
    try:
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise BadFile('Parquet needs pyarrow: install ngramd with its "parquet" extra.') from None
    with reporting_unreadable(file.name, is_open=True), file.seekable() as stream:
        table = ParquetFile(stream, buffer_size=BLOCK_BYTES, pre_buffer=False)
        if not set(columns or ()) <= {column.path for column in table.schema}:
            columns = None  # The refusal can then list the fields that there are.
        for batch in table.iter_batches(_PARQUET_ROWS, columns=columns, use_threads=False):
            yield b"".join(orjson.dumps(row, _as_json) + b"\n" for row in batch.to_pylist())


def json_blocks(name: str, chunks: Iterator[bytes], field: str, encoding: str) -> Iterator[Block]:
    """UTF-8 is left for the JSON parser to check, so that a bad byte spoils only its own record."""
    chunks = checked_bytes(chunks, encoding)
    first = next(chunks)
    chunks = chain([first], chunks)
    if actual_encoding(first, encoding).name != "utf-8":
        chunks = map(str.encode, decode(chunks, encoding))
    number = 1
    for lines in _whole_lines(chunks):
        yield Block(name, field, lines, number)
        number += lines.count(b"\n") or lines.count(b"\r")


def parse_record(line: str | bytes, field: str, number: int) -> tuple[Record, str]:
    """A null is an empty text, since that is how tables are saved with an empty cell."""
    if len(line) > MAX_RECORD_BYTES:
        raise BadLine(number, f"the line is over {MAX_RECORD_BYTES >> 20} MB. {_ONE_A_LINE}")
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        if "UTF-8" in error.msg:
            remedy = "Name the file's encoding, as in --encoding cp1252."
            raise BadLine(number, f"this is not UTF-8. {remedy}") from None
        raise BadLine(number, f"this is not JSON ({error.msg}). {_ONE_A_LINE}") from None
    if not isinstance(record, dict):
        raise BadLine(number, f"this is not a JSON object. {_ONE_A_LINE}")
    if (text := field_value(record, field)) is None or isinstance(text, str):
        return record, text or ""
    choices = ", ".join(_text_fields(record))[:200] or "none"
    raise BadLine(number, f"no text in the field {field!r}. Fields with text: {choices}.")


def field_value(record: Any, field: str) -> Any:
    """The value, or MISSING. `a.b` is the field b inside a, unless a field has that very name."""
    if not isinstance(record, dict):
        return None if record is None else MISSING
    if field in record:
        return record[field]
    outer, dot, inner = field.partition(".")
    return field_value(record.get(outer, MISSING), inner) if dot else MISSING


def _text_fields(record: Record, depth: int = 3) -> Iterator[str]:
    for key, value in record.items():
        if isinstance(value, str):
            yield key
        elif isinstance(value, dict) and depth:
            yield from (f"{key}.{inner}" for inner in _text_fields(value, depth - 1))


def _as_json(value: object) -> object:
    """For what JSON has no type for, such as decimals. Bytes must not pass for text."""
    return {"base64": base64.b64encode(value).decode()} if isinstance(value, bytes) else str(value)


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Blocks of whole lines. Of one that is too long, only enough is kept to show that it is."""
    unfinished = bytearray()
    for chunk in chunks:
        if end := chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1:
            yield b"".join([unfinished, memoryview(chunk)[:end]])
            unfinished.clear()
        if len(unfinished) <= MAX_RECORD_BYTES:
            unfinished += chunk[end:]
    yield bytes(unfinished)
