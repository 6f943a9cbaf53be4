"""What a correction returns, and how its edits are written into the text."""

from dataclasses import dataclass
from typing import Literal

from ngramd.pacing import checkpoint

Kind = Literal["spelling", "wrong_word", "spacing", "repetition", "capitals"]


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
    kind: Kind


@dataclass(slots=True)
class Unknown:
    """A probable misspelling that was not edited, as no suggestion is likely enough."""

    start: int
    end: int
    original: str
    suggestions: list[Suggestion]


@dataclass(slots=True)
class Correction:
    text: str
    edits: list[Edit]
    unknown: list[Unknown]


Finding = Edit | Unknown


def make_correction(text: str, findings: list[Finding], utf16: bool) -> Correction:
    """Apply each edit's first suggestion. With `utf16`, recount the findings' offsets in place."""
    correction = Correction(text, [], [])
    parts: list[str] = []
    done = units = 0
    checkpoint()
    for finding in findings:
        checkpoint()
        between, done = text[done : finding.start], finding.end
        if isinstance(finding, Edit):
            correction.edits.append(finding)
            parts += between, finding.suggestions[0].text
        else:
            correction.unknown.append(finding)
            parts += between, finding.original
        if utf16:
            finding.start = units + _utf16_length(between)
            finding.end = units = finding.start + _utf16_length(finding.original)
    correction.text = "".join(parts) + text[done:]
    return correction


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
