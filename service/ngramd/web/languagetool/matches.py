"""A correction's edits and unknown words, written as the protocol's matches."""

from bisect import bisect_right

from ngramd.pacing import checkpoint
from ngramd.spelling.answer import Correction, Edit, Unknown
from ngramd.web.api.responses import Json
from ngramd.web.languagetool.document import Document
from ngramd.web.languagetool.rules import CATEGORY_NAMES, Rule

Mark = Edit | Unknown
Span = tuple[int, int]

_CONTEXT_A_SIDE = 40
# Each match repeats its sentence, so a text with no full stop would make a quadratic answer.
_SENTENCE_A_SIDE = 500
_ON_ONE_LINE = str.maketrans("\n\r\t", "   ")


def marks_to_show(
    document: Document, correction: Correction, rules: dict[str, Rule]
) -> list[tuple[Mark, Rule]]:
    marks: list[Mark] = [*correction.edits, *correction.unknown]
    shown = []
    for mark in sorted(marks, key=lambda mark: mark.start):
        checkpoint()
        rule = rules.get(mark.kind if isinstance(mark, Edit) else "spelling")
        if rule and document.is_written(mark.start, mark.end):
            shown.append((mark, rule))
    return shown


def write_match(document: Document, sentences: list[Span], mark: Mark, rule: Rule) -> Json:
    checkpoint()
    start, end = document.original_span(mark.start, mark.end)
    offset, length = document.utf16(start), document.utf16(end) - document.utf16(start)
    return {
        "offset": offset,
        "length": length,
        "message": rule.message,
        "shortMessage": rule.title,
        "replacements": [
            {"value": each.text, "confidence": each.probability} for each in mark.suggestions
        ],
        "context": _context(document, start, end) | {"length": length},
        "sentence": _sentence(document, sentences, mark),
        "type": {"typeName": "Other" if rule.needs_context else "UnknownWord"},
        "rule": {
            "id": rule.id,
            "description": rule.title,
            "issueType": rule.issue_type,
            "category": {"id": rule.category, "name": CATEGORY_NAMES[rule.category]},
        },
        "ignoreForIncompleteSentence": False,
        "contextForSureMatch": -1 if rule.needs_context else 0,
    }


def _context(document: Document, start: int, end: int) -> Json:
    first, last = max(start - _CONTEXT_A_SIDE, 0), end + _CONTEXT_A_SIDE
    opening, closing = "..." * (first > 0), "..." * (last < len(document.original))
    return {
        "text": opening + document.original[first:last].translate(_ON_ONE_LINE) + closing,
        "offset": len(opening) + document.utf16(start) - document.utf16(first),
    }


def _sentence(document: Document, sentences: list[Span], mark: Mark) -> str:
    start, end = sentences[bisect_right(sentences, mark.start, key=lambda span: span[0]) - 1]
    start, end = max(start, mark.start - _SENTENCE_A_SIDE), min(end, mark.end + _SENTENCE_A_SIDE)
    return document.checked[start:end]
