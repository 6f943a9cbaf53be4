"""What a correction returns, and how its edits are written into the text."""

from collections.abc import Iterable
from dataclasses import dataclass

from ngramd.store.vocabulary import Vocabulary

# A name is written in lower case at most this often.
_STRAY_SHARE = 0.05


@dataclass(slots=True)
class Suggestion:
    text: str
    probability: float


@dataclass(slots=True)
class Edit:
    """`original_probability` is that the text is right as it is, on the suggestions' scale."""

    start: int
    end: int
    original: str
    original_probability: float
    suggestions: list[Suggestion]


@dataclass(slots=True)
class Correction:
    text: str
    edits: list[Edit]


def write_like(original: str, vocabulary: Vocabulary, ids: Iterable[int]) -> str:
    """Some words of a model, with the original's capitals and kind of apostrophe."""
    text = " ".join([_usual_spelling(vocabulary, word) for word in ids]).replace(" - ", "-")
    if original.isupper() and len(original) > 1:
        text = text.upper()
    elif original[0].isupper():
        text = text[0].title() + text[1:]
    return text.replace("'", "’") if "’" in original else text.replace("’", "'")


def _usual_spelling(vocabulary: Vocabulary, word: int) -> str:
    """With capitals only if it all but always has them, as `London` does and `State` does not."""
    spelling = vocabulary.display(word)
    if spelling.islower():
        return spelling
    counts = vocabulary.spellings(word)
    if not counts:  # the model keeps its words' case, or has them all in upper case
        return spelling.lower() if spelling.isupper() and spelling != "I" else spelling
    small = counts.get(spelling.lower().encode(), 0)
    return spelling.lower() if small > _STRAY_SHARE * sum(counts.values()) else spelling


def apply_edits(text: str, edits: list[Edit], utf16: bool) -> Correction:
    """Apply each edit's first suggestion. With `utf16`, recount the edits' offsets in place."""
    parts: list[str] = []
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
