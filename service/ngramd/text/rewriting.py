"""Rewriting a file's text while every other byte stays as it was."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from ngramd.text.batches import batches
from ngramd.text.decoding import MAX_LINE_CHARACTERS, LongLine, actual_encoding, decode
from ngramd.text.files import InputFile, open_files
from ngramd.text.parquet import parquet_lines
from ngramd.text.plain_text import checked_bytes, refuse_records
from ngramd.text.prose import is_blank
from ngramd.text.records import PARQUET, field_value, parse_record
from ngramd.text.sources import Part, Reading, naming_file
from ngramd.text.tables import Table

Rewrite = Callable[[list[str]], list[str]]
# Batches of a file's consecutive parts, each with the new text of some, by their index.
Changes = Iterator[tuple[list[str], dict[int, str]]]

_LINE_END = re.compile(r"(\r\n|[\r\n])")
_PARAGRAPH_END = re.compile(r"((?:(?>\r\n|[\r\n])[ \t]*+){2,})")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')


def rewrite_file(path: str, reading: Reading, rewrite: Rewrite) -> Iterator[bytes]:
    """The file with `rewrite` applied to batches of its lines, paragraphs or records' texts.

    Its encoding, byte order mark, line endings and blank lines are kept. Parquet cannot be changed
    in place, so it comes out as JSON Lines.
    """
    for file in open_files(path):
        with naming_file(Part(file.name)):
            if file.suffix != PARQUET or reading.field is None:
                yield from _rewrite_text_file(file, reading, rewrite)
            else:
                pieces = map(bytes.decode, parquet_lines(file, reading.field))
                for batch in _json_changes(pieces, reading.field, rewrite, allow_null=True):
                    yield _changed(*batch, "utf-8")


def _rewrite_text_file(file: InputFile, reading: Reading, rewrite: Rewrite) -> Iterator[bytes]:
    chunks = checked_bytes(file.chunks(), reading.encoding)
    first = next(chunks)
    codec = actual_encoding(first, reading.encoding).codec_info.name
    pieces, field = decode(chain([first], chunks), reading.encoding, False), reading.text_field
    if field is None:
        start = next(pieces)
        refuse_records(file.suffix, start)
        separator = _PARAGRAPH_END if reading.prose else _LINE_END
        changes = _plain_changes(chain([start], pieces), separator, rewrite)
    elif reading.is_table(file):
        changes = _table_changes(Table(pieces, file.suffix, field), rewrite)
    else:
        changes = _json_changes(pieces, field, rewrite)
    if first.startswith(mark := "\ufeff".encode(codec, "ignore")):
        yield mark
    for batch in changes:
        yield _changed(*batch, codec)


def _changed(parts: list[str], changes: dict[int, str], codec: str) -> bytes:
    for at, text in changes.items():
        # A change that the file's encoding cannot spell is not made.
        if text.encode(codec, "replace").decode(codec) == text:
            parts[at] = text
    return "".join(parts).encode(codec)


def _plain_changes(pieces: Iterable[str], separator: re.Pattern[str], rewrite: Rewrite) -> Changes:
    for parts, filled in _split(pieces, separator):
        yield parts, dict(zip(filled, rewrite([parts[at] for at in filled]), strict=True))


def _json_changes(
    pieces: Iterable[str], field: str, rewrite: Rewrite, allow_null: bool = False
) -> Changes:
    line = 1
    for parts, filled in _split(pieces, _LINE_END):
        texts = [parse_record(parts[at], field, line + at // 2, allow_null)[1] for at in filled]
        changed = _differing(filled, texts, rewrite)
        yield parts, {at: _with_value(parts[at], field, old, new) for at, old, new in changed}
        line += len(parts) // 2


def _table_changes(table: Table, rewrite: Rewrite) -> Changes:
    for rows in batches(table, lambda row: len(row.source)):
        if problems := [row.problem for row in rows if row.problem]:
            raise problems[0]
        filled = [at for at, row in enumerate(rows) if row.cells]
        changed = _differing(filled, [rows[at].cells[table.column] for at in filled], rewrite)
        sources = [row.source for row in rows]
        yield sources, {at: table.with_text(rows[at], new) for at, _, new in changed}


def _differing(places: list[int], texts: list[str], rewrite: Rewrite) -> list[tuple[int, str, str]]:
    rewritten = zip(places, texts, rewrite(texts), strict=True)
    return [(at, old, new) for at, old, new in rewritten if new != old]


def _split(
    pieces: Iterable[str], separator: re.Pattern[str]
) -> Iterator[tuple[list[str], list[int]]]:
    """Batches in which texts and the separators after them alternate, and which are not blank."""
    unfinished = ""
    for piece in pieces:
        unfinished += piece
        if "\n" in piece or "\r" in piece:
            *parts, unfinished = separator.split(unfinished)
            yield parts, [at for at in range(0, len(parts), 2) if not is_blank(parts[at])]
        if len(unfinished) > MAX_LINE_CHARACTERS:
            raise LongLine
    yield [unfinished], [] if is_blank(unfinished) else [0]


def _with_value(record: str, field: str, old: str, new: str) -> str:
    """Other fields may hold the same text, so each string is tried until the field has changed."""
    for string in _STRING.finditer(record):
        if json.loads(string[0]) == old:
            value = json.dumps(new, ensure_ascii=string[0].isascii())
            changed = record[: string.start()] + value + record[string.end() :]
            if field_value(json.loads(changed), field) == new:
                return changed
    return record
