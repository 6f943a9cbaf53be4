"""Finding the tokens in a buffer of UTF-8 sentences, with no Python object per token."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ngramd.jit import Bytes, Flags, Ids, helper, kernel
from ngramd.machine import bytes_with, count_bits, load_int64, lowest_bit, u

# UTF-8 never uses these two bytes, so no text can shift a boundary.
SENTENCE_END = b"\xff"
GIVEN_TOKEN = b"\xfe"  # opens each token of a sentence that came as a list
PADDING = bytes(16)  # kernels read whole machine words past a token's end

_SENTENCE_END, _GIVEN_TOKEN = SENTENCE_END[0], GIVEN_TOKEN[0]
_FILLER = 0xFD  # nor this one, which pads a sentence that has lost characters

# What a byte does. These first kinds are flags, from which the tokens' edges follow.
SPACE = 0
SINGLE = 1  # belongs to a token, and by itself is one
_JOINS = 2
LETTER = SINGLE | _JOINS  # joins the letters beside it
_CONTINUES = 4  # goes with the byte before it, whose other flags it has

# The rest must first be settled as one of those.
_UNSETTLED = 8
MARK = 8  # stays with whatever precedes it
MID_LETTER = 9  # a letter between letters
DECIMAL = 10  # a letter between digits
ANGLE = 11  # may open a marker such as <unk>
IGNORABLE = 12  # is taken out of the text
_MULTIBYTE = 13
_END = 14

_SPAN = 64  # bytes that are cut at once, as the bits of one number
_HAS_IGNORABLE = -1

_MARKERS = tuple(
    (int.from_bytes(marker, "little"), len(marker)) for marker in (b"<s>", b"</s>", b"<unk>")
)


class Cuts(NamedTuple):
    """Token i is text[starts[i]:ends[i]]; sentence s ends before token sentence_ends[s]."""

    text: Bytes
    starts: Ids
    ends: Ids
    sentence_ends: Ids


def ascii_space_kinds() -> Bytes:
    """The kind of each byte, for cutting at ASCII white space alone."""
    kinds = np.full(256, LETTER, np.uint8)
    kinds[list(b" \t\n\v\f\r")] = SPACE
    kinds[_SENTENCE_END] = _END
    return kinds


def unicode_kinds(sets: Iterable[tuple[Flags, int]]) -> Bytes:
    """The kind of each byte, and then of each code point: that of its last set, or SINGLE."""
    code_points = np.full(0x110000, SINGLE, np.uint8)
    for is_member, kind in sets:
        code_points[is_member] = kind
    kinds = np.concatenate([code_points[:128], np.full(128, _MULTIBYTE, np.uint8), code_points])
    kinds[_SENTENCE_END], kinds[_FILLER] = _END, SPACE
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
    if kind == MID_LETTER:
        joins = previous == LETTER and _character_at(text, at + width, kinds)[0] == LETTER
        return (LETTER if joins else SINGLE), width
    if kind == DECIMAL:
        joins = previous == LETTER and _is_digit(text[at + 1]) and _is_digit(text[at - 1])
        return (LETTER if joins else SINGLE), width
    if kind == ANGLE:
        for marker, length in _MARKERS:
            if load_int64(text, at) & ((1 << 8 * length) - 1) == marker:
                width = length
        return SINGLE, width
    if kind == MARK:
        return (SINGLE if previous == SPACE else previous | _CONTINUES), width
    return kind, width


@helper
def _settle(text: Bytes, roles: Bytes, span: int, first: int, kinds: Bytes) -> int:
    """Settle a span of the sentence that starts at `first`. Returns its length before the end.

    It stops with _HAS_IGNORABLE at the first such character.
    """
    unsettled = bytes_with(roles, span, _UNSETTLED)
    while unsettled:
        at = span + lowest_bit(unsettled)
        unsettled &= unsettled - u(1)
        if roles[u(at)] == _END:
            return int(at - span)
        if roles[u(at)] & _UNSETTLED:  # or else it lay inside the last character
            previous = roles[u(at - 1)] & LETTER if at > first else SPACE
            roles[u(at)], width = _kind_in_context(text, at, kinds, previous)
            if roles[u(at)] == IGNORABLE:
                return _HAS_IGNORABLE
            for inside in range(u(at + 1), u(at + width)):
                roles[inside] = roles[u(at)] | _CONTINUES
    return _SPAN


@helper
def _append_places(places: Ids, count: int, span: int, bits: int) -> int:
    """Append the place of each set bit, and return the new count. It may write 7 too many."""
    end = count + count_bits(bits)
    for group in range(count, end, 8):  # a loop over single bits would end unpredictably
        for step in range(8):
            places[u(group + step)] = span + lowest_bit(bits)
            bits &= bits - u(1)
    return int(end)


@helper
def _cut_text(cuts: Cuts, roles: Bytes, first: int, count: int, kinds: Bytes) -> tuple[int, int]:
    """Cut the sentence at `first`, after `count` tokens. Returns its end and the new count."""
    span, closed, count_before = first, count, count
    last_in_token = last_joins = u(0)  # of the byte before the span
    while True:
        length = _settle(cuts.text, roles, span, first, kinds)
        if length == _HAS_IGNORABLE:
            return _HAS_IGNORABLE, count_before
        in_sentence = ~u(0) >> u(_SPAN - length) if length else u(0)
        in_token = bytes_with(roles, span, SINGLE) & in_sentence
        joins = bytes_with(roles, span, _JOINS)
        goes_on = joins & (joins << u(1) | last_joins) | bytes_with(roles, span, _CONTINUES)
        starts = in_token & ~goes_on
        ends = (in_token << u(1) | last_in_token) & (starts | ~in_token)
        count = _append_places(cuts.starts, count, span, starts)
        closed = _append_places(cuts.ends, closed, span, ends)
        if length < _SPAN:
            return span + length, count
        last_in_token, last_joins = in_token >> u(_SPAN - 1), joins >> u(_SPAN - 1)
        span += _SPAN


@helper
def _drop_ignorable(text: Bytes, roles: Bytes, first: int, kinds: Bytes) -> None:
    """Close up the sentence at `first` over its ignorable characters, ready to be cut afresh."""
    read = written = first
    while text[read] != _SENTENCE_END:
        kind, width = _character_at(text, read, kinds)
        for step in range(0 if kind == IGNORABLE else width):
            text[written] = text[read + step]
            written += 1
        read += width
    for at in range(first, read):
        text[at] = text[at] if at < written else _FILLER
        roles[at] = kinds[text[at]]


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

    The 26 ASCII letters from `flip_case_from` change case in place; 0 changes none. Ignorable
    characters are taken out in place too.
    """
    size = len(text) - len(PADDING)
    places = np.empty((3, size + 8), np.int32)
    starts, ends, sentence_ends = places[0], places[1], places[2]
    cuts = Cuts(text, starts, ends, sentence_ends)
    roles = np.zeros(size + _SPAN, np.uint8)
    for byte in range(u(size)):
        roles[byte] = kinds[text[byte]]
    at = count = sentences = 0
    while at < size:
        if text[at] == _GIVEN_TOKEN:
            end, count = _cut_given(cuts, at, count)
        else:
            end, count = _cut_text(cuts, roles, at, count, kinds)
            if end == _HAS_IGNORABLE:
                _drop_ignorable(text, roles, at, kinds)
                continue
            if flip_case_from:
                for byte in range(u(at), u(end)):
                    text[byte] ^= np.uint8(np.uint8(text[byte] - flip_case_from) < 26) << 5
        sentence_ends[sentences] = count
        sentences += 1
        at = end + 1
    return Cuts(text, starts[:count], ends[:count], sentence_ends[:sentences])
