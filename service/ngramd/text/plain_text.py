"""Refusing a file that is not the plain text which it is about to be read as."""

import codecs
import logging
import re
from collections.abc import Iterator
from itertools import chain

import filetype

from ngramd.text.decoding import BadFile, actual_encoding

_RECORDS = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet")
_MARKUP = (".html", ".htm", ".xhtml", ".xml", ".rtf", ".pdf")
_JSON_OR_MARKUP = re.compile(rb'\s*(?:\{"[^"]*":|<!doctype html|<html|<\?xml|%PDF-)', re.IGNORECASE)
# UTF-16 and binary files are full of these pairs, whereas text has a stray NUL at most.
_CONTROL_PAIR = re.compile(rb"\0.?[\0-\x08]", re.DOTALL)

_log = logging.getLogger(__name__)


def refuse_records(suffix: str) -> None:
    if suffix in _RECORDS:
        raise BadFile(
            f"this is {suffix[1:].upper()}, so name the text's field with --field. For counts, use "
            "--counts. If it is plain lines, give it on standard input."
        )


def checked_text(chunks: Iterator[bytes], name: str, suffix: str) -> Iterator[bytes]:
    """Only a name can rule a file out, since text may start like anything."""
    refuse_records(suffix)
    if suffix in _MARKUP:
        raise BadFile(
            "its markup would be read as words. Extract the text, as `pandoc -t plain` or "
            "`pdftotext` does. If it is plain lines, give it on standard input."
        )
    if _JSON_OR_MARKUP.match(first := next(chunks, b"")):
        _log.warning("%s starts like JSON or markup, but without --field it is read as text.", name)
    return chain([first], chunks)


def checked_bytes(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    """Pass a file on, unless decoding it would give nonsense, or an error with the wrong cause."""
    first = next(chunks, b"")
    actual = actual_encoding(first, encoding).name
    is_wide = actual.startswith("utf-16")
    if first.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        raise BadFile("this is UTF-32. Save it as UTF-8.")
    start = first[:4096]
    if b"\0" in start and not is_wide and (_CONTROL_PAIR.search(start) or not _as_utf8(start)):
        raise BadFile(_what_it_is(start))
    could_be_utf8 = actual != "utf-8" and not (is_wide and b"\0" in first)
    for chunk in chain([first], chunks):
        # Once it leaves ASCII, text in another encoding is valid UTF-8 only by a rare chance.
        if could_be_utf8 and (is_wide or not chunk.isascii()):
            could_be_utf8 = False
            if (text := _as_utf8(chunk)) and (is_wide or not text.isascii()):
                raise BadFile(
                    f"this is UTF-8, not {encoding}. Leave out --encoding, and convert any file "
                    f"that needs it with `iconv -f {encoding} -t utf-8`."
                )
        yield chunk


def _as_utf8(chunk: bytes) -> str | None:
    """The text, less any character that the chunk's end cuts, or None if it is not UTF-8."""
    try:
        return codecs.getincrementaldecoder("utf-8")().decode(chunk)
    except UnicodeDecodeError:
        return None


def _what_it_is(start: bytes) -> str:
    kind = "parquet" if start.startswith(b"PAR1") else filetype.guess_extension(start)
    if kind in ("parquet", "tar", "zip"):
        return f"this is a {kind.upper()} file, which is read only if it is named NAME.{kind}."
    if kind:
        return f"this is a {kind.upper()} file, not text. Leave it out."
    return (
        "it has NUL bytes, so it is a binary file, or UTF-16 without a byte order mark. For that, "
        "give --encoding utf-16le or utf-16be. `tr -d '\\0'` takes stray NULs out of text."
    )
