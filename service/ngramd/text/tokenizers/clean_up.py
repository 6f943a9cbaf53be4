"""The clean-up that CCNet and datatrove give a document before they cut it into pieces.

Their models were trained on such text, so each oddity here is theirs and must stay.
"""

import re
from collections.abc import Callable

from ngramd.text.tokenizer import normalized
from ngramd.text.unicode_rules import pattern

_IN_ASCII = {
    '"': "„“”«»「」《》",
    "'": "´’",
    ",": "，、",
    ".": "。",
    ". ": "．",
    "...": "…",
    ":": "∶：",
    ";": "；",
    "?": "？",
    "!": "！",
    "-": "–━►",
    " - ": "—",
    "~": "～",
    "%": "％",
    "(": "（",
    ")": "）",
    "<": "〈",
    ">": "〉",
    "[": "【",
    "]": "】",
}
_REPLACEMENTS = {mark: plain for plain, marks in _IN_ASCII.items() for mark in marks}
# Control characters are deleted, line feeds among them, so lines are glued together.
_REPLACED = re.compile(f"[{''.join(_REPLACEMENTS)}\x00-\x1f\x7f-\x9f]")
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"\d+(?:[.,،٫⎖⎗⎘]\d+)?")


def ccnet(document: str) -> str:
    """Each digit becomes 0."""
    return _in_ascii(_DIGIT.sub("0", _without_accents(document.strip().lower())))


def datatrove(document: str) -> str:
    """Each number, with its decimals, becomes one 0."""
    return _in_ascii(_without_accents(_NUMBER.sub("0", document.lower())).strip())


CLEAN_UPS: dict[str, Callable[[str], str]] = {"ccnet": ccnet, "datatrove": datatrove}


def _without_accents(text: str) -> str:
    return text if text.isascii() else pattern(r"\p{Mn}+").sub("", normalized("NFD", text))


def _in_ascii(text: str) -> str:
    return _REPLACED.sub(lambda mark: _REPLACEMENTS.get(mark[0], ""), text)
