"""A client's document: the text to check, and where each part of that lies in the original."""

import re
from array import array
from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import Any, NamedTuple

import orjson

from ngramd.errors import InvalidInput
from ngramd.pacing import checkpoint
from ngramd.web.api.bodies import reserve_for_json
from ngramd.web.errors import enforce
from ngramd.web.languagetool.form import Form
from ngramd.web.settings import Limits

_TWO_UNITS_IN_UTF16 = re.compile("[\U00010000-\U0010ffff]")
_WORD = re.compile(r"\S+")


class Piece(NamedTuple):
    original: str
    checked: str  # For markup, this is what it is read as.
    is_markup: bool = False


class Document:
    """Positions count code points, until `utf16` converts one."""

    def __init__(self, pieces: list[Piece]) -> None:
        self._pieces = pieces
        self.original = "".join(piece.original for piece in pieces)
        self.checked = "".join(piece.checked for piece in pieces)
        self._original_starts = [0, *accumulate(len(piece.original) for piece in pieces)]
        self._checked_starts = [0, *accumulate(len(piece.checked) for piece in pieces)]
        self._wide = array("q", map(re.Match.start, _TWO_UNITS_IN_UTF16.finditer(self.original)))

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """Where a span of the checked text lies. Markup is taken whole or not at all."""
        first, last = self._piece_at(start), self._piece_at(end - 1)
        before = start - self._checked_starts[first]
        after = self._checked_starts[last + 1] - end
        return (
            self._original_starts[first] + (0 if self._pieces[first].is_markup else before),
            self._original_starts[last + 1] - (0 if self._pieces[last].is_markup else after),
        )

    def is_written(self, start: int, end: int) -> bool:
        """Whether each word of a span has some of the writer's own letters.

        A word without any only stands in for markup, which a replacement would delete.
        """
        return all(
            any(not self._pieces[self._piece_at(at)].is_markup for at in range(*word.span()))
            for word in _WORD.finditer(self.checked, start, end)
        )

    def utf16(self, position: int) -> int:
        """A position in the original, as Java and JavaScript count."""
        return position + bisect_left(self._wide, position)

    def _piece_at(self, position: int) -> int:
        return bisect_right(self._checked_starts, position) - 1


def read_document(form: Form, limits: Limits) -> Document:
    if ("text" in form) == ("data" in form):
        raise InvalidInput("Give either `text` or `data`, in a URL-encoded form and not as JSON.")
    if "text" in form:
        return Document([Piece(form["text"], form["text"])])
    reserve_for_json(form["data"].encode(), limits)
    try:
        data = orjson.loads(form["data"])
    except orjson.JSONDecodeError as error:
        raise InvalidInput(f"`data` is not JSON: {error}.") from None
    match data:
        case {"text": str(text)} if "annotation" not in data:
            return Document([Piece(text, text)])
        case {"annotation": list(annotation)} if "text" not in data:
            enforce(len(annotation), "pieces of annotation", "max_sentences", limits, "data")
            return Document([_piece(index, each) for index, each in enumerate(annotation)])
    raise InvalidInput("`data` must hold either the string `text` or the list `annotation`.")


def _piece(index: int, given: Any) -> Piece:
    checkpoint()
    match given:
        case {"text": str(text)} if not given.keys() & {"markup", "interpretAs"}:
            return Piece(text, text)
        case {"markup": str(markup)} if "text" not in given:
            if isinstance(stand_in := given.get("interpretAs") or "", str):
                return Piece(markup, stand_in, is_markup=True)
    raise InvalidInput(
        f"Item {index} of `annotation` must hold either the string `text`, "
        "or the string `markup` with an optional `interpretAs`."
    )
