"""Finding the tokens in a buffer of UTF-8 sentences, with no Python object per token."""

import functools
import unicodedata
from typing import NamedTuple

import numpy as np

from ngramd.jit import Bytes, Ids, helper, kernel
from ngramd.machine import load_int64, u

# UTF-8 never uses these two bytes, so no text can shift a boundary.
SENTENCE_END = b"\xff"
GIVEN_TOKEN = b"\xfe"  # opens each token of a sentence that came as a list
PADDING = bytes(16)  # kernels read whole machine words past a token's end

_SENTENCE_END, _GIVEN_TOKEN = SENTENCE_END[0], GIVEN_TOKEN[0]

# What a character does. The low bit is set for all that belong to a token.
SPACE = 0
SINGLE = 1  # a token by itself
LETTER = 3  # joins the letters beside it
_MARK = 4  # stays with whatever precedes it
_APOSTROPHE = 5  # a letter between letters
_DECIMAL = 6  # a letter between digits
_ANGLE = 7  # may open a marker such as <unk>
_MULTIBYTE = 8
_END = 9

_MARKERS = tuple(
    (int.from_bytes(marker, "little"), len(marker)) for marker in (b"<s>", b"</s>", b"<unk>")
)
_CATEGORISED = 0x20000  # the planes after these two hold only Han characters and tags
HAN = ((0x3005, 0x3007), (0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x3FFFF))


class Cuts(NamedTuple):
    """Token i is text[starts[i]:ends[i]]; sentence s ends before token sentence_ends[s]."""

    text: Bytes
    starts: Ids
    ends: Ids
    sentence_ends: Ids


@functools.cache
def character_kinds(tokenizer: str) -> Bytes:
    """A tokenizer's rules: the kind of each byte, followed by the kind of each code point."""
    if tokenizer == "whitespace":
        kinds = np.full(256, LETTER, np.uint8)
        kinds[list(b" \t\n\v\f\r")] = SPACE
    else:
        code_points = _code_point_kinds(words=tokenizer == "words")
        kinds = np.concatenate([code_points[:128], np.full(128, _MULTIBYTE, np.uint8), code_points])
    kinds[_SENTENCE_END] = _END
    return kinds


def _code_point_kinds(words: bool) -> Bytes:
    kinds = np.full(0x110000, SINGLE, np.uint8)
    categories = "".join(map(unicodedata.category, map(chr, range(_CATEGORISED))))
    major, minor = np.frombuffer(categories.encode(), "S1").reshape(-1, 2).T
    kinds[np.flatnonzero(major == b"M")] = _MARK
    kinds[0x1F3FB:0x1F400] = kinds[0xE0000:0xE01F0] = _MARK  # skin tones, tags, variants
    kinds[0x1161:0x1176] = kinds[0x11A8:0x11C3] = _MARK  # the rest of a decomposed Hangul syllable
    if words:
        kinds[np.flatnonzero((major == b"L") | (major == b"N"))] = LETTER
        kinds[np.flatnonzero((major == b"C") & (minor == b"f"))] = _MARK
        kinds[np.flatnonzero(major == b"Z")] = SPACE
        kinds[[*b"\t\n\v\f\r\x85", 0x200B, 0xFEFF]] = SPACE
        kinds[[ord("'"), ord("’")]] = _APOSTROPHE
        kinds[list(b".,")] = _DECIMAL
        kinds[ord("<")] = _ANGLE
        for first, last in HAN:
            kinds[first : last + 1] = SINGLE
    return kinds


@helper
def _character_at(text: Bytes, at: int, kinds: Bytes) -> tuple[int, int]:
    """The kind and the width in bytes of the character that starts at `at`."""
    lead = np.int64(text[at])
    if kinds[lead] != _MULTIBYTE:
        return np.int64(kinds[lead]), 1  # type: ignore[return-value]
    width = 2 + int(lead >= 0xE0) + int(lead >= 0xF0)
    code_point = lead & (0x7F >> width)
    for following in range(at + 1, at + width):
        code_point = code_point << 6 | text[following] & 0x3F
    return np.int64(kinds[256 + code_point]), width  # type: ignore[return-value]


@helper
def _is_digit(byte: int) -> bool:
    return 0x30 <= byte <= 0x39


@helper
def _kind_in_context(text: Bytes, at: int, kinds: Bytes, previous: int) -> tuple[int, int]:
    """Like _character_at, but settles the kinds that depend on their neighbours."""
    kind, width = _character_at(text, at, kinds)
    if kind == _APOSTROPHE:
        joins = previous == LETTER and _character_at(text, at + width, kinds)[0] == LETTER
        return (LETTER if joins else SINGLE), width
    if kind == _DECIMAL:
        joins = previous == LETTER and _is_digit(text[at + 1]) and _is_digit(text[at - 1])
        return (LETTER if joins else SINGLE), width
    if kind == _ANGLE:
        for marker, length in _MARKERS:
            if load_int64(text, at) & ((1 << 8 * length) - 1) == marker:
                width = length
        return SINGLE, width
    if kind == _MARK and previous == SPACE:
        return SINGLE, width
    return kind, width


@helper
def _cut_text(cuts: Cuts, at: int, count: int, kinds: Bytes) -> tuple[int, int]:
    """Cut the sentence at `at`, after `count` tokens. Returns where it ends and the new count."""
    text, starts, ends = cuts.text, cuts.starts, cuts.ends
    previous, closed = SPACE, count
    while True:
        kind, width = int(kinds[text[u(at)]]), 1
        if kind > LETTER:
            if kind == _END:
                ends[closed] = at
                return at, count
            kind, width = _kind_in_context(text, at, kinds, previous)
            if kind == _MARK:
                at += width
                continue
        # Always write and sometimes advance: a branch here would be mispredicted at every word.
        boundary = ~((kind & previous) >> 1)
        ends[u(closed)] = at
        closed += previous & boundary & 1
        starts[u(count)] = at
        count += kind & boundary & 1
        previous = kind
        at += width


@helper
def _cut_given(cuts: Cuts, at: int, count: int) -> tuple[int, int]:
    """As _cut_text, for a sentence that came as a list of tokens."""
    while cuts.text[at] == _GIVEN_TOKEN:
        at += 1
        cuts.starts[count] = at
        while cuts.text[at] < _GIVEN_TOKEN:
            at += 1
        cuts.ends[count] = at
        count += 1
    return at, count


@helper
def is_given(text: Bytes, token_start: int) -> bool:
    """Whether a token came in a list, and so must be used as it is."""
    return token_start > 0 and bool(text[token_start - 1] == _GIVEN_TOKEN)


@kernel
def cut(text: Bytes, kinds: Bytes, flip_case_from: int) -> Cuts:
    """Cut sentences that each end in SENTENCE_END, with PADDING after the last.

    The 26 ASCII letters from `flip_case_from` change case in place; 0 changes none.
    """
    size = len(text) - len(PADDING)
    starts, ends, sentence_ends = (
        np.empty(size + 1, np.int32),
        np.empty(size + 1, np.int32),
        np.empty(size + 1, np.int32),
    )
    cuts = Cuts(text, starts, ends, sentence_ends)
    at = count = sentences = 0
    while at < size:
        if text[at] == _GIVEN_TOKEN:
            end, count = _cut_given(cuts, at, count)
        else:
            end, count = _cut_text(cuts, at, count, kinds)
            if flip_case_from:
                for byte in range(u(at), u(end)):
                    text[byte] ^= np.uint8(np.uint8(text[byte] - flip_case_from) < 26) << 5
        sentence_ends[sentences] = count
        sentences += 1
        at = end + 1
    return Cuts(text, starts[:count], ends[:count], sentence_ends[:sentences])
