"""Rewriting a file's text while every other byte stays as it was."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from ngramd.text.batches import batches
from ngramd.text.decoding import MAX_LINE_CHARACTERS, LongLine, actual_encoding, decode
from ngramd.text.files import InputFile, open_files
from ngramd.text.plain_text import checked_bytes, refuse_records
from ngramd.text.prose import is_blank
from ngramd.text.records import PARQUET, field_value, parquet_lines, parse_record
from ngramd.text.sources import Part, Reading, naming_file
from ngramd.text.tables import SEPARATORS, Table

_LINE_END = re.compile(r"(\r\n|[\r\n])")
_PARAGRAPH_END = re.compile(r"((?:(?>\r\n|[\r\n])[ \t]*+){2,})")
# A line of Markdown or HTML may be code, which only the whole document can tell.
_MARKED_UP = (".md", ".markdown", ".mdx", ".html", ".htm", ".xhtml")
_MARKUP_SIGN = re.compile(r"^(?:```|~~~)|\A\s*<(?i:!doctype html|html\b)", re.MULTILINE)
_NOWHERE = re.compile("(?!)")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')


class _Passage(NamedTuple):
    source: str  # as the file has it
    text: str | None = None  # what may be rewritten in it
    with_text: Callable[[str], str] = str  # gives the source for a new text


def rewrite_file(
    path: str, reading: Reading, rewrite: Callable[[list[str]], list[str]]
) -> Iterator[bytes]:
    """The file with `rewrite` applied to batches of its lines, paragraphs or records' texts.

    Markdown and HTML are one text. The encoding, byte order mark, line endings and blank lines are
    kept. Parquet cannot be changed in place, so it comes out as JSON Lines.
    """
    for file in open_files(path):
        with naming_file(Part(file.name)):
            is_parquet = reading.format_of(file) == PARQUET
            if reading.text_field is None:
                refuse_records(file.suffix)
            encoding = "utf-8" if is_parquet else reading.encoding
            chunks = checked_bytes(parquet_lines(file) if is_parquet else file.chunks(), encoding)
            first = next(chunks)
            codec = actual_encoding(first, encoding).codec_info.name
            if first.startswith(mark := "\ufeff".encode(codec, "ignore")):
                yield mark
            for batch in _passages(decode(chain([first], chunks), encoding, False), file, reading):
                texts = iter(rewrite([each.text for each in batch if each.text is not None]))
                yield "".join(_rewritten(each, texts, codec) for each in batch).encode(codec)


def _rewritten(passage: _Passage, new_texts: Iterator[str], codec: str) -> str:
    if passage.text is None or (text := next(new_texts)) == passage.text:
        return passage.source
    source = passage.with_text(text)
    # A change that the file's encoding cannot spell is not made.
    return source if source.encode(codec, "replace").decode(codec) == source else passage.source


def _passages(pieces: Iterator[str], file: InputFile, reading: Reading) -> Iterator[list[_Passage]]:
    field = reading.text_field
    if field and reading.format_of(file) in SEPARATORS:
        yield from batches(_rows(Table(pieces, file.suffix, field)), lambda row: len(row.source))
        return
    separator = _PARAGRAPH_END if reading.prose and not field else _LINE_END
    start, line = next(pieces, ""), 1
    if not field and (file.suffix in _MARKED_UP or _MARKUP_SIGN.search(start)):
        separator = _NOWHERE
    for parts in _split(chain([start], pieces), separator):
        batch = [_Passage(part, None if is_blank(part) else part) for part in parts]
        for at, (source, text, _) in enumerate(batch):
            if field is not None and text is not None:
                text = parse_record(source, field, line + at // 2)[1]
                batch[at] = _Passage(source, text, partial(_with_value, source, field, text))
        yield batch
        line += len(parts) // 2


def _rows(table: Table) -> Iterator[_Passage]:
    for row in table:
        if row.problem:
            raise row.problem
        text = row.cells[table.column] if row.cells else None
        yield _Passage(row.source, text, partial(table.with_text, row))


def _split(pieces: Iterable[str], separator: re.Pattern[str]) -> Iterator[list[str]]:
    """Batches in which texts and the separators after them alternate."""
    unfinished = ""
    for piece in pieces:
        unfinished += piece
        if "\n" in piece or "\r" in piece:
            *parts, unfinished = separator.split(unfinished)
            yield parts
        if len(unfinished) > MAX_LINE_CHARACTERS:
            raise LongLine
    yield [unfinished]


def _with_value(record: str, field: str, old: str, new: str) -> str:
    """Other fields may hold the same text, so each string is tried until the field has changed."""
    for string in _STRING.finditer(record):
        if json.loads(string[0]) == old:
            value = json.dumps(new, ensure_ascii=string[0].isascii())
            changed = record[: string.start()] + value + record[string.end() :]
            if field_value(json.loads(changed), field) == new:
                return changed
    return record
