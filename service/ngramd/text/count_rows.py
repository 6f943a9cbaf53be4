"""The layouts that tables of n-gram counts come in, and telling which one a file has."""

import csv
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal

MAX_COUNT = (1 << 63) - 1
MAX_TITLE_ROWS = 10

_COUNT_HEADING = re.compile(
    r"(?:\w+[ _])?(?:counts?|freq|frequency|frequencies|occurrences)|n|f|total|antal|frekvens"
)
_OTHER_HEADING = re.compile(r"|#|id|index|rank|year|order|n|length|pos|unnamed: \d+")
_GROUPED = re.compile(r"[0-9]{1,3}(?:[,' \xa0\u202f’][0-9]{3})+|[0-9]{1,3}(?:\.[0-9]{3}){2,}")
# "1.000" is left out: it is a thousand in half of Europe.
_DECIMAL = re.compile(r"(?![0-9]{1,3}\.000$)\+?[0-9]{1,30}(?:\.[0-9]{1,30})?(?:[eE]\+?[0-9]{1,2})?")
_NUMERIC = re.compile(r"[-+]?\d[\d.,eE+-]*|nan|inf|n/a|#.*!", re.IGNORECASE)
_QUOTED = re.compile(r'"(?! )((?:[^"]|"")+)"')
_SPACES = re.compile(r"[ \t]+")
_YEAR = re.compile(r"[12][0-9]{3}")
_YEAR_TRIPLE = re.compile(r"[0-9]{1,4},([0-9]+),[0-9]+")
_PART_OF_SPEECH = re.compile(r"_(?:NOUN|VERB|ADJ|ADV|PRON|DET|ADP|NUM|CONJ|PRT|X|ROOT|\.)_?(?: |$)")

# Gives a line's n-gram and count, or raises ValueError. A count of 0 leaves the row out.
RowReader = Callable[[str], tuple[str, int]]


@dataclass(frozen=True)
class Table:
    """Columns with the n-gram's words in `words` and its count in `count`."""

    separator: str
    count: int = -1
    words: tuple[int, ...] | None = None  # None for all the other columns
    heading: str | None = None

    def cells(self, line: str) -> list[str]:
        if self.separator == " ":
            return _SPACES.split(line.strip(" \t"))
        line = line.rstrip(self.separator + " ")
        if '"' not in line:
            return line.split(self.separator)
        if self.separator != "\t":
            try:
                return next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
            except csv.Error as error:
                raise ValueError(f"its quoting is broken ({error})") from error
        # In plain tab-separated counts a quote is a token. Spreadsheets quote cells.
        from_spreadsheet = self.heading is not None or line.endswith('"')
        return list(map(_unquoted, line.split("\t"))) if from_spreadsheet else line.split("\t")

    def __call__(self, line: str) -> tuple[str, int]:
        cells = self.cells(line)
        if line == self.heading or not any(cells):
            return "", 0
        if len(cells) < max(2, self.count + 1) or (self.words and self.words[-1] >= len(cells)):
            raise ValueError("a column is missing")
        if self.words is None:
            count = cells.pop(self.count)
            return " ".join(cells), _count(count)
        return " ".join([cells[column] for column in self.words]), _count(cells[self.count])

    def under_heading(self, line: str) -> "Table | None":
        """The table that a header row describes, if this is one."""
        names = [cell.strip().lower() for cell in replace(self, heading=line).cells(line)]
        counts = [column for column, name in enumerate(names) if _COUNT_HEADING.fullmatch(name)]
        if not counts or any(map(_NUMERIC.fullmatch, names)):
            return None
        count = min(counts, key=lambda column: len(names[column]) == 1)
        others = [
            column
            for column, name in enumerate(names)
            if column not in counts and not _OTHER_HEADING.fullmatch(name)
        ]
        if not others:
            return None
        words = [column for column in others if column < count] or others
        # Several columns make one n-gram only when they are numbered, as in word1, word2.
        numbered = [column for column in words if names[column][-1].isdigit()]
        return Table(self.separator, count, tuple(numbered or words[:1]), line)


class GoogleBooksRows(Table):
    """Versions 1 and 2: n-gram, year, matches, then pages or volumes."""

    def __call__(self, line: str) -> tuple[str, int]:
        ngram, *numbers = self.cells(line)
        if not ngram and not numbers:
            return "", 0
        if len(numbers) not in (3, 4):
            raise ValueError("it lacks the year, matches and volumes of the other rows")
        year, matches, *_ = map(_count, numbers)
        if not 1000 <= year < 3000:
            raise ValueError(f"{year} is not a year")
        return _google_books(ngram, matches)


def google_books_by_cell(line: str) -> tuple[str, int]:
    """Version 3: the n-gram, then a cell of year, matches and volumes for each year."""
    ngram, _, years = line.rstrip("\t ").partition("\t")
    matches = _YEAR_TRIPLE.findall(years)
    if len(matches) != years.count("\t") + 1 or not _YEAR.match(years):
        raise ValueError("it lacks the year,matches,volumes cells of the other rows")
    return _google_books(ngram, _count(str(sum(map(int, matches)))))


_TABLES = [Table(separator, count) for count in (-1, 0) for separator in "\t;, "]


def recognise(sample: list[str]) -> tuple[RowReader, int]:
    """The layout that reads most of a file's first lines, and how many title rows to skip."""
    for number, line in enumerate(sample[:MAX_TITLE_ROWS]):
        for table in _TABLES[:3]:
            headed = _heading_of(table, line)
            if headed and any(_reads(headed, row) for row in sample[number + 1 :]):
                return headed, number + 1
    layout = _likeliest_layout(sample)
    for number, line in enumerate(sample[:MAX_TITLE_ROWS]):
        if _reads(layout, line) or _has_bad_count(layout, line):
            return layout, number
    return layout, 0


def _likeliest_layout(sample: list[str]) -> RowReader:
    def rows_read(layout: RowReader) -> int:
        return sum(_reads(layout, line) for line in sample)

    # Plain tables would read Google's rows too, with the year as a word.
    google: list[RowReader] = [google_books_by_cell, *map(GoogleBooksRows, "\t;,")]
    for layout in google:
        if rows_read(layout) * 2 > len(sample):
            return layout
    # Spaces would read tabbed rows too, and take a title that ends in a year for a row.
    tabbed = sum("\t" in line for line in sample) * 2 > len(sample)
    return max((table for table in _TABLES if table.separator == "\t" or not tabbed), key=rows_read)


def _heading_of(table: Table, line: str) -> Table | None:
    try:
        return table.under_heading(line)
    except ValueError:
        return None


def _reads(layout: RowReader, line: str) -> bool:
    try:
        return layout(line) != ("", 0)
    except ValueError:
        return False


def _has_bad_count(layout: RowReader, line: str) -> bool:
    """Whether a line that cannot be read is a damaged row, and so must not pass for a title."""
    if not isinstance(layout, Table):
        return False
    cells = line.split(layout.separator)
    return len(cells) > 1 and bool(_NUMERIC.fullmatch(cells[layout.count].strip()))


def _google_books(ngram: str, count: int) -> tuple[str, int]:
    if "_" not in ngram:
        return ngram, count
    # Rows with part-of-speech tags count the untagged rows' words again.
    if _PART_OF_SPEECH.search(ngram):
        return ngram, 0
    return ngram.replace("_START_", "<s>").replace("_END_", "</s>"), count


def _unquoted(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _count(cell: str) -> int:
    if len(cell) < 19 and cell.isascii() and cell.isdigit():
        return int(cell)
    cell = cell.strip()
    digits = re.sub(r"\D", "", cell) if _GROUPED.fullmatch(cell) else cell
    if not _DECIMAL.fullmatch(digits) or (count := Decimal(digits)) != int(count):
        raise ValueError(f"the count {cell[:40]!r} is not a whole number of 0 or more")
    if count > MAX_COUNT:
        raise ValueError(f"the count {cell} is above the limit of {MAX_COUNT}")
    return int(count)
