"""The layouts that tables of n-gram counts come in, and telling which one a file has."""

import csv
import re
import statistics
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial

from ngramd.text.decoding import BadFile
from ngramd.text.tables import MAX_TITLE_ROWS, split_cells, unquoted

_COUNT_NAME = re.compile(
    r"(?:\w+[ _])?(?:counts?|freq|frequenc(?:y|ies)|occurrences)|n|f|total|antal|frekvens"
)
_OTHER_NAME = re.compile(r"|#|id|index|rank|year|order|length|pos|unnamed: \d+")
_GROUPED = re.compile(r"[0-9]{1,3}(?:[,' \xa0\u202f’][0-9]{3})+|[0-9]{1,3}(?:\.[0-9]{3}){2,}")
# "1.000" is left out: it is a thousand in half of Europe.
_DECIMAL = re.compile(r"(?![0-9]{1,3}\.000$)\+?[0-9]{1,30}(?:\.[0-9]{1,30})?(?:[eE]\+?[0-9]{1,2})?")
_NUMERIC = re.compile(r" *(?:[-+]?\.?\d[\d.,eE+%-]*|nan|inf|n/a|#.*!) *", re.IGNORECASE)
_UNIQ_COUNT = re.compile(r" +\d+ [^ ]")
_SPACES = re.compile(r"[ \t]+")
# Versions 1 and 2 have a year, its matches, and pages or volumes. Version 3 has a cell a year.
_GOOGLE_YEARS = re.compile(r"[12]\d{3}(?:(?:\t\d+){2,3}|,\d+,\d+(?:\t\d+,\d+,\d+)*)")
_PART_OF_SPEECH = re.compile(r"_(?:NOUN|VERB|ADJ|ADV|PRON|DET|ADP|NUM|CONJ|PRT|X|ROOT|\.)_?(?: |$)")

# Gives a line's n-gram and count, or raises ValueError. A count of 0 leaves the row out.
RowReader = Callable[[str], tuple[str, int]]


@dataclass(frozen=True)
class Columns:
    """Rows with the n-gram's words in the columns `words`, and its count in the column `count`."""

    separator: str
    count: int = -1
    words: tuple[int, ...] | None = None  # None for all the other columns
    width: int | None = None
    header: str | None = None

    def cells(self, line: str) -> list[str]:
        if self.separator == " ":
            return _SPACES.split(line.strip(" \t"))
        line = line.rstrip(self.separator + " ")
        if '"' not in line:
            return line.split(self.separator)
        if self.separator != "\t":
            try:
                return split_cells([line], self.separator)
            except csv.Error as error:
                raise ValueError(f"its quoting is broken ({error})") from error
        # In plain tab-separated counts a quote is a token. Spreadsheets quote cells.
        from_spreadsheet = self.header is not None or line.endswith('"')
        return list(map(unquoted, line.split("\t"))) if from_spreadsheet else line.split("\t")

    def __call__(self, line: str) -> tuple[str, int]:
        cells = self.cells(line)
        if line == self.header or not any(cells):
            return "", 0
        if len(cells) <= max(1, self.count, *(self.words or ())):
            raise ValueError("a column is missing")
        if self.width and len(cells) > self.width:
            raise ValueError(f"it has a cell too many, so quote any that holds {self.separator!r}")
        if self.words is None:
            count = cells.pop(self.count)
            return " ".join(cells), _count(count)
        return " ".join([cells[column] for column in self.words]), _count(cells[self.count])


def google_books_row(columns: Columns, line: str) -> tuple[str, int]:
    ngram, *cells = columns.cells(line)
    years = "\t".join(cells)
    if not _GOOGLE_YEARS.fullmatch(years):
        raise ValueError("it lacks the year, matches and volumes of the other rows")
    if _PART_OF_SPEECH.search(ngram):  # Such rows count the untagged rows' words again.
        return ngram, 0
    matches = sum(int(cell.split(",")[1]) for cell in cells) if "," in years else int(cells[1])
    return ngram.replace("_START_", "<s>").replace("_END_", "</s>"), _count(str(matches))


def recognise(sample: list[str]) -> tuple[RowReader, int]:
    """The layout that reads most of a file's first lines, and how many rows stand above it."""
    # Between tabs, a comma or a space is part of an n-gram.
    separators = "\t" if sum("\t" in line for line in sample) * 2 > len(sample) else "\t;, "
    for number, line in enumerate(sample[: MAX_TITLE_ROWS + 1]):
        for separator in separators.rstrip(" "):
            headed = _under_header(line, separator)
            if headed and any(_is_row(headed, row) for row in sample[number + 1 :]):
                return headed, number + 1
    # Plain columns would read Google's rows too, with the year as a word.
    google: list[RowReader] = [partial(google_books_row, Columns(each)) for each in "\t;,"]
    fitting = [layout for layout in google if len(_rows_read(layout, sample)) * 2 > len(sample)]
    layout = fitting[0] if fitting else _without_header(sample, separators)
    for number, line in enumerate(sample[: MAX_TITLE_ROWS + 1]):
        if _is_row(layout, line):
            return layout, number
    return layout, 0


def _under_header(line: str, separator: str) -> Columns | None:
    try:
        names = [cell.strip().lower() for cell in Columns(separator, header=line).cells(line)]
    except ValueError:
        return None
    counts = [column for column, name in enumerate(names) if _COUNT_NAME.fullmatch(name)]
    others = [
        at for at, name in enumerate(names) if not (at in counts or _OTHER_NAME.fullmatch(name))
    ]
    if not counts or not others or any(map(_NUMERIC.fullmatch, names)):
        return None
    count = min(counts, key=lambda column: names[column] == "n")  # It may be a length.
    words = [column for column in others if column < count] or others
    # Several columns make one n-gram only when they are numbered, as in word1, word2.
    numbered = [column for column in words if names[column][-1].isdigit()]
    return Columns(separator, count, tuple(numbered or words[:1]), len(names), line)


def _without_header(sample: list[str], separators: str) -> Columns:
    layouts = [Columns(separator, count) for count in (-1, 0) for separator in separators]
    layout = max(layouts, key=lambda layout: len(_rows_read(layout, sample)))
    lines = _rows_read(layout, sample)
    rows = list(map(layout.cells, lines))
    words = [row[:-1] if layout.count else row[1:] for row in rows]
    columns = [*zip(*words, strict=False), tuple(row[-1] for row in words)]
    # A column of numbers beside one of words may be ranks, shares or other counts. In what
    # `sort | uniq -c` writes, though, it is only the n-grams that sort first.
    is_mixed = len({sum(map(_is_number, column)) > 0.9 * len(rows) for column in columns}) > 1
    if is_mixed and not (layout == Columns(" ", 0) and _UNIQ_COUNT.match(lines[0])):
        raise BadFile(
            f"rows such as {lines[0][:80]!r} have several numbers, and any could be the count. Add "
            "a header such as rank,ngram,count, or keep just the n-gram, a tab and the count."
        )
    if not rows or layout.separator == " ":
        return layout
    width = statistics.mode(map(len, rows))
    for title in sample[: sample.index(lines[0])]:
        if len(title.rstrip(layout.separator).split(layout.separator)) == width > 2:
            raise BadFile(f"no column of {title[:80]!r} is named count. Give one that name.")
    return layout if layout.separator == "\t" else replace(layout, width=width)


def _rows_read(layout: RowReader, lines: list[str]) -> list[str]:
    def reads(line: str) -> bool:
        try:
            return layout(line) != ("", 0)
        except ValueError:
            return False

    return list(filter(reads, lines))


def _is_row(layout: RowReader, line: str) -> bool:
    """A row whose count is damaged is still one, and must not pass for a title."""
    if isinstance(layout, Columns):
        cells = line.split(layout.separator)
        if len(cells) > max(1, layout.count) and _is_number(cells[layout.count]):
            return True
    return bool(_rows_read(layout, [line]))


def _is_number(cell: str) -> bool:
    return bool(_NUMERIC.fullmatch(cell))


def _count(cell: str) -> int:
    if len(cell) < 19 and cell.isascii() and cell.isdigit():
        return int(cell)
    cell = cell.strip()
    digits = re.sub(r"\D", "", cell) if _GROUPED.fullmatch(cell) else cell
    if not _DECIMAL.fullmatch(digits) or (count := Decimal(digits)) != int(count):
        raise ValueError(f"the count {cell[:40]!r} is not a whole number of 0 or more")
    if count >= 1 << 63:
        raise ValueError(f"the count {cell} does not fit in 63 bits")
    return int(count)
