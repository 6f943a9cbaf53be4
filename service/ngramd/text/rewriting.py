"""Rewriting a file's text while every other byte stays as it was."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import webencodings

from ngramd.text.decoding import MAX_LINE_CHARACTERS, LongLine, decode, find_encoding
from ngramd.text.files import read_chunks
from ngramd.text.prose import is_blank
from ngramd.text.sources import BLOCK_BYTES, Part, Reading, json_record, naming_file

Rewrite = Callable[[list[str]], list[str]]

_LINE_END = re.compile(r"(\r\n|[\r\n])")
_PARAGRAPH_END = re.compile(r"((?:(?>\r\n|[\r\n])[ \t]*+){2,})")
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_MEMBER = re.compile(rf"({_STRING})(?:(\s*:\s*)({_STRING}))?")


def rewrite_file(path: str, reading: Reading, rewrite: Rewrite) -> Iterator[bytes]:
    """The file with `rewrite` applied to batches of its lines, paragraphs or records' texts.

    Its encoding, byte order mark, line endings and blank lines are kept.
    """
    chunks = read_chunks(path, BLOCK_BYTES)
    first = next(chunks, b"")
    _, encoding = webencodings.decode(first[:4], find_encoding(reading.encoding))
    codec = encoding.codec_info.name
    if first.startswith(mark := "\ufeff".encode(codec, "ignore")):
        yield mark
    by_paragraph = reading.prose and reading.jsonl is None
    line = 1
    with naming_file(Part(path)):
        pieces = decode(chain([first], chunks), reading.encoding, to_lf=False)
        for parts in _split(pieces, _PARAGRAPH_END if by_paragraph else _LINE_END):
            filled = [at for at in range(0, len(parts), 2) if not is_blank(parts[at])]
            units = [parts[at] for at in filled]
            if reading.jsonl is None:
                rewritten = rewrite(units)
            else:
                lines = [line + at // 2 for at in filled]
                rewritten = _rewrite_records(units, lines, reading.jsonl, rewrite)
            for at, text in zip(filled, rewritten, strict=True):
                # A change that the file's encoding cannot spell is not made.
                if text.encode(codec, "replace").decode(codec) == text:
                    parts[at] = text
            line += len(parts) // 2
            yield "".join(parts).encode(codec)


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


def _rewrite_records(
    records: list[str], lines: list[int], field: str, rewrite: Rewrite
) -> list[str]:
    texts = [
        json_record(record, field, line)[1] for record, line in zip(records, lines, strict=True)
    ]
    return [
        record if old == new else _replace_value(record, field, old, new)
        for record, old, new in zip(records, texts, rewrite(texts), strict=True)
    ]


def _replace_value(record: str, field: str, old: str, new: str) -> str:
    def replace(member: re.Match[str]) -> str:
        key, colon, value = member.groups()
        if value is None or json.loads(key) != field or json.loads(value) != old:
            return member[0]
        return f"{key}{colon}{json.dumps(new, ensure_ascii=value.isascii())}"

    return _MEMBER.sub(replace, record)
