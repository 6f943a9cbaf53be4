"""Refusing a file that is not the plain text which it is about to be read as."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain

import filetype
import orjson

from ngramd.text.decoding import BadFile, actual_encoding

_RECORDS = (".csv", ".tsv", ".json", ".jsonl", ".ndjson")
_MARKUP = (".html", ".htm", ".xhtml", ".xml", ".rtf", ".pdf")
_MARKUP_START = re.compile(r"\s*(?:<!doctype html|<html[\s>]|<\?xml |\{\\rtf|%PDF-)", re.IGNORECASE)

# UTF-16 and binary files are full of these pairs, whereas text has a stray NUL at most.
_CONTROL_PAIR = re.compile(rb"\0.?[\0-\x08]", re.DOTALL)
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


def checked_bytes(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    """Pass a file on, unless decoding it would give nonsense, or an error with the wrong cause."""
    first = next(chunks, b"")
    name = actual_encoding(first, encoding).name
    is_wide = name.startswith("utf-16")
    could_be_utf8 = name != "utf-8"
    if first.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        raise BadFile("this is UTF-32. Save it as UTF-8.")
    for chunk in chain([first], chunks):
        has_nul = b"\0" in chunk
        if has_nul and not is_wide and (_CONTROL_PAIR.search(chunk) or not _as_utf8(chunk)):
            raise BadFile(_what_has_nuls(first))
        # Text in another encoding is valid UTF-8 only by a rare chance, once it leaves ASCII.
        if could_be_utf8 and (is_wide or not chunk.isascii()):
            could_be_utf8, text = False, _as_utf8(chunk)
            if text and not has_nul and (is_wide or not text.isascii()):
                raise BadFile(
                    f"this is UTF-8, not {encoding}. Leave out --encoding, and convert any file "
                    f"that needs it with `iconv -f {encoding} -t utf-8`."
                )
        yield chunk


def refuse_records(suffix: str, start: str) -> None:
    """`start` is the beginning of the file's text."""
    line = start.partition("\n")[0].rstrip()
    is_json = line.startswith('{"') and _is_json(line)
    if is_json or suffix in _RECORDS:
        kind = "JSON Lines" if is_json else suffix[1:].upper()
        raise BadFile(
            f"this is {kind}, so name the text's field with --field. It starts {line[:100]!r}."
            + " For counts, use --counts; for plain lines, standard input." * (not is_json)
        )


def refuse_markup(suffix: str, start: str) -> None:
    if suffix in _MARKUP or _MARKUP_START.match(start):
        raise BadFile(
            "this is a web page or a marked-up document, whose tags would be read as words. "
            "Extract its text first, as `pandoc -t plain` or `pdftotext` does."
        )
    if suffix == ".arpa":
        raise BadFile("this is a model, not text. Give it as MODEL, or to `ngramd import`.")


def _as_utf8(chunk: bytes) -> str | None:
    """The text, less any character that the chunk's edges cut, or None if it is not UTF-8."""
    try:
        return codecs.getincrementaldecoder("utf-8")().decode(chunk.lstrip(_CONTINUATION_BYTES))
    except UnicodeDecodeError:
        return None


def _what_has_nuls(start: bytes) -> str:
    if start.startswith(b"PAR1"):
        return "this is Parquet, which is read with --field from a file named NAME.parquet."
    if kind := filetype.guess(start):
        is_archive = kind.extension in ("zip", "tar")
        remedy = f"Give it as a file named NAME.{kind.extension}" if is_archive else "Leave it out"
        return f"this is a {kind.extension.upper()} file ({kind.mime}), not text. {remedy}."
    return (
        "it has NUL bytes, so it is a binary file, or UTF-16 without a byte order mark. For that, "
        "give --encoding utf-16le or utf-16be. `tr -d '\\0'` takes stray NULs out of text."
    )


def _is_json(line: str) -> bool:
    try:
        orjson.loads(line)
    except orjson.JSONDecodeError:
        return False
    return True
