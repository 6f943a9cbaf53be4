"""The `characters` tokenizer, and the normal form of a token, which `words` shares."""

import functools
from collections.abc import Sequence

import regex

from ngramd.jit import Bytes
from ngramd.text.cutting import IGNORABLE, MARK, Cuts, unicode_kinds
from ngramd.text.prose import split_lines
from ngramd.text.tokenizer import Tokenizer, normalized
from ngramd.text.unicode_rules import RULES, members, pattern


class NormalizingTokenizer(Tokenizer):
    """Stores a token in NFC, without its invisible characters."""

    normalizes = True

    def fold(self, token: str) -> str:
        if token.isascii():
            return super().fold(token)
        visible = _invisible(self.rules).sub("", token) or token
        return normalized("NFC", super().fold(normalized("NFD", visible)))


class Characters(NormalizingTokenizer):
    """Each character, with its combining marks, is a token, and so is a space."""

    name = "characters"
    has_words = False
    keeps_spaces = True

    def cut_lines(self, lines: str) -> Cuts:
        return self.cut_as_spelt(split_lines(lines))  # a line of spaces is blank all the same

    def as_text(self, tokens: Sequence[str]) -> str:
        return "".join(tokens)

    @functools.cached_property
    def character_kinds(self) -> Bytes:
        return _kinds(self.rules)


@functools.cache
def _invisible(rules: int) -> regex.Pattern[str]:
    return pattern(f"{RULES[rules].ignorable}|{RULES[rules].stray_joiners}")


@functools.cache
def _kinds(number: int) -> Bytes:
    rules = RULES[number]
    return unicode_kinds([(members(rules.marks), MARK), (members(rules.ignorable), IGNORABLE)])
