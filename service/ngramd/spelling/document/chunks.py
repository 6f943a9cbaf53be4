"""Cutting masked text at its spaces. Each distinct chunk is looked at only once."""

import re
from itertools import count, filterfalse
from typing import NamedTuple

import numpy as np

from ngramd.jit import Flags, Integers
from ngramd.spelling.document.masks import HIDDEN
from ngramd.spelling.document.roles import Role
from ngramd.spelling.document.shapes import LINE_END_HYPHEN, cut_chunk

_PARTING_SIGNS = "—–…“”„«»，。、；：！？（）「」"  # no address or identifier has one
_CLOSER = r"""[.,;:!?)"]"""
_THEN_A_GAP = rf"(?={_CLOSER}{{0,3}}+(?:[^\S{HIDDEN}]|[{_PARTING_SIGNS}]))"
# Ordinary signs around a word are chunks of their own, which keeps the distinct chunks few.
_CHUNK = re.compile(
    rf"""( [A-Za-z]++(?=[ ]) | (?:{_CLOSER}|\w++){_THEN_A_GAP} | [("](?=\w++(?:[ ]|{_THEN_A_GAP}))
    | [{_PARTING_SIGNS}]
    | (?: \w++(?:{LINE_END_HYPHEN}(?=\w))? | [^\s{_PARTING_SIGNS}] | {HIDDEN} )++ )""",
    re.VERBOSE,
)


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
    parts = _CHUNK.split(text.replace("ʼ", "’").replace("ʹ", "’"))  # gaps and chunks by turns
    chunks = parts[1::2]
    distinct = dict.fromkeys(chunks)
    words, others = list(filter(str.isalpha, distinct)), list(filterfalse(str.isalpha, distinct))
    forms = dict(zip(words, count()))
    numbers = forms | dict(zip(others, count(len(words))))
    chunk = np.fromiter(map(numbers.__getitem__, chunks), np.int64, len(chunks))
    edges = np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()

    # A column for each token of each distinct chunk: its form, its distances from the chunk's start
    # and end, and its role. A plain word is its own form, and fills its chunk.
    cells: list[int] = []
    sizes = [1] * len(words)
    for other in others:
        tokens = cut_chunk(other)
        sizes.append(len(tokens))
        for form, start, end, role in tokens:
            cells += forms.setdefault(form, len(forms)), start, end - len(other), role
    table = np.zeros((4, len(words) + len(cells) // 4), np.int64)
    table[0, : len(words)], table[3, : len(words)] = np.arange(len(words)), Role.WORD.value
    table.T[len(words) :].flat[:] = cells

    owner, column = _expand(chunk, sizes)
    form_numbers, starts, ends, roles = table.take(column, axis=1)
    starts += edges[:-1:2][owner]
    ends += edges[1::2][owner]
    characters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)
    after_space = characters[starts - 1] == ord(" ")
    after_space[1:] &= starts[1:] - ends[:-1] == 1
    return Cut(list(forms), form_numbers, starts, ends, roles, after_space)


def _expand(chunk: Integers, sizes: list[int]) -> tuple[Integers | slice, Integers]:
    """Each token's chunk and column in the table, given how many tokens distinct chunks have."""
    if sizes.count(1) == len(sizes):
        return slice(None), chunk
    size = np.array(sizes)
    counts = size[chunk]
    owner = np.arange(len(chunk)).repeat(counts)
    return owner, (size.cumsum()[chunk] - counts.cumsum())[owner] + np.arange(len(owner))
