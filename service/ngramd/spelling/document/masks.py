"""The characters that stand in for markup. A mask is as long as what it hides, so offsets hold."""

import re
from collections.abc import Callable

from ngramd.pacing import checkpoint

# Python counts these two as white space, so a sentence may end before either.
BREAK = "\x1d"  # parts blocks: no sentence runs across it
HIDDEN = "\x1f"  # takes no room on the page: the letters on its two sides are one word
CODE = "\ufffc"  # code within a sentence, which stands for a word
PADDING = "\u2064"  # follows the character that an entity names

_LETTERS = re.compile(r"[^\W\d_]{2,}+")
_HUMP = re.compile(r"[A-Z]?[a-z]{2,}+|[A-Z]{2,}(?![a-z])")


class MaskedText:
    """A text whose markup is masked step by step, and the code that has been taken out of it."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.code: list[str] = []

    def mask(self, pattern: re.Pattern[str], mask: str) -> None:
        self.rewrite(pattern, lambda match: _covered(match[0], mask))

    def mask_code(self, pattern: re.Pattern[str], mask: str) -> None:
        self.rewrite(pattern, lambda match: self.take_code(match[0], mask))

    def rewrite(self, pattern: re.Pattern[str], masked: Callable[[re.Match[str]], str]) -> None:
        def paced(match: re.Match[str]) -> str:
            checkpoint()
            return masked(match)

        checkpoint()
        self.text = pattern.sub(paced, self.text)

    def take_code(self, code: str, mask: str) -> str:
        self.code.append(code)
        return _covered(code, mask)


def _covered(markup: str, mask: str) -> str:
    """The patterns for lines start at the line feed before them, which must stay for the next."""
    return "\n" + mask * (len(markup) - 1) if markup[0] == "\n" else mask * len(markup)


def words_in_code(code: str) -> set[str]:
    """In lower case. `parseHtml` gives itself, `parse` and `html`."""
    names = " ".join(set(_LETTERS.findall(code)))
    return {*names.lower().split(), *map(str.lower, _HUMP.findall(names))}
