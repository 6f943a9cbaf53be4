"""Which characters are letters, marks, spaces and sentence ends, as sets of Unicode properties.

A model stores the number of the rules that it was trained with, and its queries are cut by the
same. So a released set of rules never changes: add a new one.
"""

import functools
from dataclasses import dataclass

import numpy as np
import regex

from ngramd.jit import Flags

_CODE_POINTS = 0x110000
_SKIPPED_PLANES = range(0x20000, 0xE0000)  # they hold only Han characters
_LAST_TAG = 0xE0FFF


@dataclass(frozen=True, kw_only=True)
class UnicodeRules:
    """Each field is a set of characters, in the syntax of the `regex` package."""

    spaces: str
    marks: str  # belong to the character before them
    ignorable: str  # invisible, and no part of any spelling
    stray_joiners: str  # a pattern: joiners in scripts that do not spell with them
    apostrophes: str  # are all stored as '
    mid_letters: str  # belong to a word if they stand between its letters
    unspaced: str  # letters of scripts without spaces, each of which is a token
    terminators: str  # end a sentence before a space
    unspaced_terminators: str  # end one even without a space
    closers: str  # may follow a terminator, and belong to its sentence
    spaced_closers: str  # the same after a space, as in French


_NONE = r"[^\s\S]"

RULES = {
    1: UnicodeRules(
        spaces=r"[\p{White_Space}\u200b\ufeff]",
        marks=r"[\p{M}\p{Emoji_Modifier}\U000e0000-\U000e01ef\u1161-\u1175\u11a8-\u11c2]",
        ignorable=_NONE,
        stray_joiners=_NONE,
        apostrophes="['’]",
        mid_letters=_NONE,
        unspaced=r"[\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]",
        terminators="[.!?…।؟]",
        unspaced_terminators="[。！？]",
        closers=r"""["'’”»›)\]*_]""",
        spaced_closers=_NONE,
    ),
    2: UnicodeRules(
        spaces=r"\p{White_Space}",
        marks=r"[\p{M}\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=ZWJ}\p{GCB=V}\p{GCB=T}]",
        ignorable=r"[\p{Default_Ignorable_Code_Point}--\p{GCB=Extend}--\p{Join_Control}]",
        stray_joiners=r"(?<=\p{Cased}\p{M}{0,4})\p{Join_Control}+",
        apostrophes=r"[\p{WB=Single_Quote}\u02bc[\p{WB=MidNumLet}--\p{SB=ATerm}]]",
        # As in CLDR, a colon parts words.
        mid_letters=r"[\p{WB=MidLetter}--[:\ufe13\ufe55\uff1a]]",
        unspaced=r"[[\p{lb=ID}\p{lb=CJ}\p{lb=NS}\p{lb=SA}\p{lb=AK}]"
        r"&&[\p{L}\p{Nl}]--\p{Cased}--\p{Hangul}]",
        terminators=r"[\p{Sentence_Terminal}…]",
        unspaced_terminators=r"[\p{Sentence_Terminal}--\p{SB=ATerm}"
        r"&&[\p{ea=W}\p{ea=F}\p{ea=H}\p{scx=Khmer}\p{scx=Myanmar}\p{Ethiopic}]]",
        closers=r"[\p{Quotation_Mark}\p{Pe}*_]",  # German closes with marks that open elsewhere
        spaced_closers="[»›]",
    ),
}
NEWEST_RULES = max(RULES)


@functools.cache
def pattern(source: str) -> regex.Pattern[str]:
    """A pattern that may combine sets, compiled when it is first needed."""
    return regex.compile(source, regex.VERSION1)


def members(characters: str) -> Flags:
    """Whether each code point is in a set. Those of the Han planes are in none."""
    flags = np.zeros(_CODE_POINTS, np.bool_)
    for run in pattern(f"{characters}+").finditer(_searched_characters()):
        flags[ord(run[0][0]) : ord(run[0][-1]) + 1] = True
    flags[_SKIPPED_PLANES.start : _SKIPPED_PLANES.stop] = False
    return flags


@functools.cache
def _searched_characters() -> str:
    points = np.r_[: _SKIPPED_PLANES.start, _SKIPPED_PLANES.stop : _LAST_TAG + 1]
    return str(points.astype("<u4").tobytes(), "utf-32-le", "surrogatepass")
