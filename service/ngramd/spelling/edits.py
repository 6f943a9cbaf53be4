"""What a correction returns, and how its edits are written into the text."""

from dataclasses import dataclass


@dataclass(slots=True)
class Suggestion:
    text: str
    probability: float


@dataclass(slots=True)
class Edit:
    """`original_probability` is that of the text being right as it is, on the suggestions' scale."""

    start: int
    end: int
    original: str
    original_probability: float
    suggestions: list[Suggestion]


@dataclass(slots=True)
class Correction:
    text: str
    edits: list[Edit]


def write_like(original: str, word: str) -> str:
    """A word with the original's capitals and kind of apostrophe."""
    if original.isupper() and len(original) > 1:
        word = word.upper()
    elif original[0].isupper():
        word = word[0].title() + word[1:]
    return word.replace("'", "’") if "’" in original else word


def apply_edits(text: str, edits: list[Edit], utf16: bool) -> Correction:
    """Apply each edit's first suggestion. With `utf16`, recount the edits' offsets in place."""
    parts = []
    done = units = 0
    for edit in edits:
        between = text[done : edit.start]
        parts += between, edit.suggestions[0].text
        done = edit.end
        if utf16:
            edit.start = units + _utf16_length(between)
            edit.end = units = edit.start + _utf16_length(edit.original)
    return Correction("".join(parts) + text[done:], edits)


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
