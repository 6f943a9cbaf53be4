"""Cutting masked text at its spaces. Each distinct chunk is looked at only once."""

import re
from itertools import count, filterfalse
from typing import NamedTuple

import numpy as np

from ngramd.jit import Flags, Integers
from ngramd.pacing import checkpoint
from ngramd.spelling.document.masks import BREAK, HIDDEN
from ngramd.spelling.document.roles import Role
from ngramd.spelling.document.shapes import LINE_END_HYPHEN, cut_chunk

_PARTING_SIGNS = "—–…“”„«»，。、；：！？（）「」"  # no address or identifier has one
_GAP = rf"[^\S{HIDDEN}]"
_CLOSER = r"""(?:[.,;:!?)"]|['’](?<=[.,;!?].))"""
_THEN_A_GAP = rf"(?={_CLOSER}{{0,3}}+(?:{_GAP}|[{_PARTING_SIGNS}]))"
# A chunk, with the gap before it. Ordinary signs around a word are chunks of their own, which keeps
# the distinct chunks few. The first two branches only reach the commonest chunks sooner.
_CHUNK = re.compile(
    rf"""[ ][A-Za-z]++(?=[,.]?[ {BREAK}]) | [,.](?=[ {BREAK}])
    | {_GAP}*+
    (?: (?:\w++|{_CLOSER}){_THEN_A_GAP} | [("](?=\w++{_THEN_A_GAP}) | [{_PARTING_SIGNS}]
      | (?: \w++(?:{LINE_END_HYPHEN}(?=\w))? | [^\s{_PARTING_SIGNS}] | {HIDDEN} )++ )""",
    re.VERBOSE,
)
_WORD = Role.WORD.value


class Cut(NamedTuple):
    """Some of the columns of `Tokens`, with offsets into the text that was cut."""

    forms: list[str]
    form: Integers
    start: Integers
    end: Integers
    role: Integers
    after_space: Flags


def cut_text(text: str) -> Cut:
    """The text must end in white space."""
    # Unicode counts these two apostrophes as letters.
    spaced = _CHUNK.findall(text.replace("ʼ", "’").replace("ʹ", "’"))
    distinct = dict.fromkeys(spaced)
    chunks = list(map(str.lstrip, distinct))
    words = dict.fromkeys(filter(str.isalpha, chunks))
    others = dict.fromkeys(filterfalse(str.isalpha, chunks))
    forms = dict(zip(words, count()))
    numbers = forms | dict(zip(others, count(len(words))))
    numbers = dict(zip(distinct, map(numbers.__getitem__, chunks), strict=True))
    chunk = np.fromiter(map(numbers.__getitem__, spaced), np.int64, len(spaced))
    chunk_ends = np.fromiter(map(len, spaced), np.int64, len(spaced)).cumsum()

    # Each token of each distinct chunk, with how far before the chunk's end it starts and ends.
    starts, ends = list(map(len, words)), [0] * len(words)
    form_numbers, roles, sizes = list(range(len(words))), [_WORD] * len(words), [1] * len(words)
    for other in others:
        checkpoint()
        tokens = cut_chunk(other)
        sizes.append(len(tokens))
        for form, start, end, role in tokens:
            form_numbers.append(forms.setdefault(form, len(forms)))
            starts.append(len(other) - start)
            ends.append(len(other) - end)
            roles.append(int(role))

    owner, column = _expand(chunk, sizes)
    table = np.array([form_numbers, roles, starts, ends], np.int64).take(column, axis=1)
    places = chunk_ends[owner] - table[2:]
    return Cut(
        forms=list(forms),
        form=table[0],
        role=table[1],
        start=places[0],
        end=places[1],
        after_space=_after_space(text, places[0], places[1]),
    )


def _after_space(text: str, starts: Integers, ends: Integers) -> Flags:
    characters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)
    after_space: Flags = characters[starts - 1] == ord(" ")
    after_space[1:] &= starts[1:] - ends[:-1] == 1
    return after_space


def _expand(chunk: Integers, sizes: list[int]) -> tuple[Integers | slice, Integers]:
    """Each token's chunk and column in the table, given how many tokens distinct chunks have."""
    if sizes.count(1) == len(sizes):
        return slice(None), chunk
    size = np.array(sizes)
    counts = size[chunk]
    owner = np.arange(len(chunk)).repeat(counts)
    return owner, (size.cumsum()[chunk] - counts.cumsum())[owner] + np.arange(len(owner))
