"""The `words` tokenizer, for ordinary text."""

import functools
from collections.abc import Sequence

from ngramd.jit import Bytes
from ngramd.text.cutting import (
    ANGLE,
    DECIMAL,
    IGNORABLE,
    LETTER,
    MARK,
    MID_LETTER,
    SINGLE,
    SPACE,
    unicode_kinds,
)
from ngramd.text.tokenizers.characters import NormalizingTokenizer
from ngramd.text.unicode_rules import RULES, members, pattern


class Words(NormalizingTokenizer):
    """A run of letters and digits is a token, and so is each other visible character."""

    name = "words"

    def fold(self, token: str) -> str:
        token = super().fold(token)
        return token if token.isascii() else pattern(RULES[self.rules].apostrophes).sub("'", token)

    def as_text(self, tokens: Sequence[str]) -> str:
        """Leaves out the spaces that a writer would not have put between these tokens."""
        unspaced = f"{RULES[self.rules].unspaced}，。、；：？！"
        unwritten = rf" (?=[.,;:!?%)\]”{unspaced}])|(?<=[(\[“${unspaced}]\p{{M}}{{0,4}}) "
        return pattern(unwritten).sub("", " ".join(tokens))

    @functools.cached_property
    def character_kinds(self) -> Bytes:
        return _kinds(self.rules)


@functools.cache
def _kinds(number: int) -> Bytes:
    rules = RULES[number]
    sets = [  # where two overlap, the later one holds
        (r"[\p{L}\p{N}]", LETTER),
        (rules.unspaced, SINGLE),
        (rf"[{rules.marks}\p{{Cf}}]", MARK),
        (r"[\p{GCB=V}\p{GCB=T}]", LETTER),  # the rest of a decomposed Hangul syllable
        (rules.ignorable, IGNORABLE),
        (rules.spaces, SPACE),
        (f"[{rules.apostrophes}{rules.mid_letters}]", MID_LETTER),
        ("[.,]", DECIMAL),
        ("<", ANGLE),
    ]
    return unicode_kinds([(members(characters), kind) for characters, kind in sets])
