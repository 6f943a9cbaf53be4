"""The rows of a CSV or TSV file, under the header that names a field."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import NamedTuple

from ngramd.text.decoding import MAX_LINE_CHARACTERS, BadFile, BadLine, line_blocks

SEPARATORS = {".csv": ",;\t|", ".tsv": "\t,;|"}  # Spreadsheets save any of them under either name.
MAX_TITLE_ROWS = 10

_HOW_TO_QUOTE = "Quote a cell that holds a separator or a line break, and double its own quotes."
_QUOTED = re.compile(r'"(?! )((?:[^"]|"")+)"|""')

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))


class Row(NamedTuple):
    """A title, a header, an empty row and one that cannot be read have no cells."""

    source: str  # its text in the file, with its line ending
    cells: list[str]
    problem: BadLine | None = None


class Table:
    """Iterating over it gives every row of the file, once."""

    def __init__(self, pieces: Iterable[str], suffix: str, field: str) -> None:
        # Lines keep their endings, which belong to the text inside a quoted cell.
        self._lines = chain.from_iterable(io.StringIO(text, "") for text in line_blocks(pieces))
        self._top = list(islice(self._lines, MAX_TITLE_ROWS + 1))
        self._titles, self.separator, self._header = _find_header(self._top, suffix, field)
        matches = _columns_named(field, self._header)
        if len(matches) > 1:
            raise BadFile(f"{len(matches)} columns are named {field!r}. Rename all but one.")
        self.column = matches[0]
        self.names = [
            f"{name}.{column}" if name in self._header[:column] else name
            for column, name in enumerate(self._header)
        ]

    def __iter__(self) -> Iterator[Row]:
        yield from (Row(line, []) for line in self._top[: self._titles + 1])
        lines = pairwise(chain(self._top[self._titles + 1 :], self._lines, [""]))
        number = self._titles + 2
        for line, following in lines:
            taken = [line]
            try:
                cells = self._cells(line, following, _noting((each for each, _ in lines), taken))
                is_empty = not line.strip(self.separator + " \r\n")
                yield Row("".join(taken), [] if is_empty else self._fitted(cells))
            except (csv.Error, ValueError) as error:
                problem = BadLine(number, f"the row is broken: {error}. {_HOW_TO_QUOTE}")
                if len(taken) > 1:  # Nobody can tell how many rows it has swallowed.
                    raise problem from None
                yield Row(line, [], problem)
            number += len(taken)

    def with_text(self, row: Row, text: str) -> str:
        """A row's source with another text in the field, quoted if the old one was."""
        start = end = 0
        for column, cell in enumerate(row.cells[: self.column + 1]):
            start = row.source.index(self.separator, end) + 1 if column else 0
            is_quoted = row.source[start:].lstrip(" ").startswith(_quoted(cell))
            spelt = _quoted(cell) if is_quoted else cell
            start = row.source.index(spelt, start)
            end = start + len(spelt)
        return row.source[:start] + (_quoted(text) if is_quoted else text) + row.source[end:]

    def _cells(self, line: str, following: str, later: Iterator[str]) -> list[str]:
        # Many programs write TSV with no quoting, in which a text may start with a quotation mark.
        tabs = len(self._header) - 1
        is_whole = line.count('"') % 2 == 0 or not following or following.count("\t") == tabs > 0
        if self.separator == "\t" and line.count("\t") == tabs and is_whole:
            return list(map(unquoted, line.rstrip("\r\n").split("\t")))
        return split_cells(chain([line], later), self.separator)

    def _fitted(self, cells: list[str]) -> list[str]:
        width, names = len(self._header), _names(cells)
        if names == self._header:  # Joining files repeats the header.
            return []
        if len(cells) < width or len(names) > width:
            raise ValueError(f"it has {len(cells)} cells, but the header has {width}")
        return cells[:width]


def split_cells(lines: Iterable[str], separator: str) -> list[str]:
    """The first row's cells. A quoted cell may go on over several lines."""
    return next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))


def unquoted(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell)
    return (quoted[1] or "").replace('""', '"') if quoted else cell


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _noting(lines: Iterator[str], taken: list[str]) -> Iterator[str]:
    for line in lines:
        taken.append(line)
        yield line


def _find_header(top: list[str], suffix: str, field: str) -> tuple[int, str, list[str]]:
    """How many rows stand above the header, its separator, and its names."""
    tables = {
        separator: [_names(next(csv.reader([line], delimiter=separator))) for line in top]
        for separator in SEPARATORS[suffix]
    }
    for number in range(len(top)):
        for separator, rows in tables.items():
            # A row as full as one above it is data, which happens to hold the field's name.
            fullest = max((sum(map(bool, row)) for row in rows[:number]), default=0)
            if _columns_named(field, rows[number]) and fullest < max(len(rows[number]), 2):
                return number, separator, rows[number]
    if not top:
        return 0, SEPARATORS[suffix][0], [field]
    start = top[0].strip()[:200]
    raise BadFile(
        f"no header names the column {field!r}. The file starts {start!r}. If it has no header, "
        "add one, or pipe the text's column in with `cut -f N`."
    )


def _names(cells: list[str]) -> list[str]:
    """The cells without the padding that spreadsheets and people add."""
    names = [unquoted(cell.strip().removeprefix("\ufeff")) for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names


def _columns_named(field: str, names: list[str]) -> list[int]:
    exact = [column for column, name in enumerate(names) if name == field]
    return exact or [column for column, name in enumerate(names) if name.lower() == field.lower()]
