"""Apostrophes: the characters that people type for them, and the clitics that they attach."""

import html
import re

APOSTROPHES = "'’‘‛ʼʹ´`′＇"

_WRITTEN = re.compile(rf"[{APOSTROPHES}]|&#?\w+;")
# The elided words of French, Italian and Catalan, and the English endings that fit any noun.
_CLITICS = re.compile(
    r"""(?P<before> (?: [cdjlmnst] | \w*qu | un | (?:a|da|de|ne|su|que)ll ) ' (?=[^']{3}) )?
    (?P<stem> .+? )
    (?P<after> 's | (?<=.{5}) '(?:d|ll) )?""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)


def split_clitics(form: str) -> tuple[str, str, str]:
    """What is attached before a word, the word, and what is attached after it."""
    match = _CLITICS.fullmatch(form) if "'" in form else None
    return (match["before"] or "", match["stem"], match["after"] or "") if match else ("", form, "")


def restyle(original: str, suggestion: str) -> str:
    """A suggestion, with the apostrophe that the writer used in the text that it replaces."""
    written = (sign for sign in _WRITTEN.findall(original) if html.unescape(sign) in APOSTROPHES)
    return suggestion.replace("’", "'").replace("'", next(written, "'"))
