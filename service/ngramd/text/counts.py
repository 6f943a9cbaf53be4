"""Reading files of n-gram counts."""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from ngramd.errors import UnreadableFile
from ngramd.text.count_rows import recognise
from ngramd.text.decoding import BadLine
from ngramd.text.files import InputFile, open_files
from ngramd.text.listing import expand
from ngramd.text.locations import display_name
from ngramd.text.prose import is_blank
from ngramd.text.sources import Part, file_lines, naming_file

BATCH_ROWS = 50_000
_SAMPLE_ROWS = 500

_log = logging.getLogger(__name__)

_WEB_1T_COUNTS = re.compile(r"/(?:1gms/vocab(?:_cs)?|\dgms/\dgm-\d+)(?:\.\w+)?$")
_WEB_1T_SORTED_COPY = re.compile(r"(?<=/1gms/vocab)_cs(?=(?:\.\w+)?$)")
_WEB_1T_OTHER = re.compile(r"/(?:1gms/total|\dgms/\dgm\.idx)[^/]*$")
_NOTES = re.compile(r"/(?:readme|licen[cs]e|index\.htm|[^/]*total_?counts)[^/]*$", re.IGNORECASE)
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum:?", re.IGNORECASE)
# A character model has white space as tokens, which a row spells as an ARPA file does.
_ESCAPES = {" ": "<space>", **{space: f"<U+{ord(space):04X}>" for space in "\t\n\v\f\r"}}


def count_files(inputs: Iterable[str | os.PathLike[str]]) -> list[str]:
    """As `expand`, less the notes, indexes and second vocabulary that come with count sets."""
    paths = []
    for name in inputs:
        found = expand([name])
        if len(found) > 1:
            web_1t = [path for path in found if _WEB_1T_COUNTS.search(path)]
            found = web_1t or [path for path in found if not _NOTES.search(path)]
        paths += [path for path in found if not _WEB_1T_OTHER.search(path)]
    listed = set(paths)
    paths = [
        path
        for path in paths
        if not (_WEB_1T_SORTED_COPY.search(path) and _WEB_1T_SORTED_COPY.sub("", path) in listed)
    ]
    if not paths:
        raise UnreadableFile("None of the inputs is a file of counts.")
    return paths


def read_counts(
    path: str, encoding: str = "utf-8"
) -> Iterator[tuple[list[str], NDArray[np.int64]]]:
    """Batches of n-grams, with spaces between tokens, and their counts, all above 0.

    An n-gram may come more than once.
    """
    others = _NOTES, _WEB_1T_OTHER, _WEB_1T_SORTED_COPY
    for file in open_files(path):
        is_member = file.name != display_name(path)
        if not (is_member and any(other.search(file.name) for other in others)):
            with naming_file(Part(file.name)):
                yield from _file_counts(file, encoding)


def escape_spaces(tokens: bytes) -> bytes:
    for space, escape in _ESCAPES.items():
        tokens = tokens.replace(space.encode(), escape.encode())
    return tokens


def unescaped_tokens(ngram: str) -> list[str]:
    tokens = list(filter(None, ngram.split(" ")))
    for space, escape in _ESCAPES.items():
        if escape in ngram:
            tokens = [token.replace(escape, space) for token in tokens]
    return tokens


def _file_counts(file: InputFile, encoding: str) -> Iterator[tuple[list[str], NDArray[np.int64]]]:
    rows = (row for row in enumerate(file_lines(file, encoding), 1) if not is_blank(row[1]))
    sample = list(islice(rows, _SAMPLE_ROWS))
    read_row, titles = recognise([line for _, line in sample])
    if not getattr(read_row, "header", None):
        for number, line in sample[:titles]:
            _log.warning("%s, line %d: skipped %r as a title.", file.name, number, line[:80])
    ngrams: list[str] = []
    counts: list[int] = []
    total = previous = 0
    for number, line in chain(sample[titles:], rows):
        try:
            ngram, count = read_row(line)
        except ValueError as error:
            problem = f"cannot read {line[:80]!r}: {error}. Rows hold an n-gram and its count."
            raise BadLine(number, problem) from error
        if count == total > previous and _TOTAL.fullmatch(ngram.strip()):
            _log.warning("%s, line %d: skipped %r as a total.", file.name, number, line[:80])
        elif count and (ngram := ngram.strip(" ")):
            total, previous = total + count, count
            ngrams.append(ngram)
            counts.append(count)
            if len(ngrams) == BATCH_ROWS:
                yield ngrams, np.array(counts, np.int64)
                ngrams, counts = [], []
    if ngrams:
        yield ngrams, np.array(counts, np.int64)
