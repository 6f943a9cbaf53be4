"""Finding the sentences in running text."""

import functools
import re
from collections.abc import Iterator
from itertools import chain, pairwise

import numpy as np

from ngramd.jit import Flags
from ngramd.pacing import checkpoint
from ngramd.text.languages import UNSTATED, Language
from ngramd.text.unicode_rules import NEWEST_RULES, RULES, members

_ASCII_SPACE = " \t\n\r\v\f"
_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
_NEXT_WORD = re.compile(r"\s*+[^\w\s]{0,4}(\w{0,12})")
_LAST_WORD = re.compile(r"(?<![\w.])[\w.]*+$")
_ORDINAL = re.compile(r"\d{1,3}|\d\d?\.\d\d?|[IVX]+")
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]{1,2}")
_UNSPACED_WRAP = re.compile(rf"(?<=[{_UNSPACED}])[ \t]*+[\r\n]\s*+(?=[{_UNSPACED}])")
_LINE_END = re.compile(r"\r\n?")


def is_blank(line: str) -> bool:
    return not line.strip(_ASCII_SPACE)


def split_lines(text: str) -> list[str]:
    """The lines that are not blank. They end at LF, CRLF or CR, never at Unicode separators."""
    lines = (_LINE_END.sub("\n", text) if "\r" in text else text).split("\n")
    return [line for line in lines if line.strip(_ASCII_SPACE)]


def unwrap(sentence: str) -> str:
    """Join wrapped lines: with a space, or with nothing in a script that has no spaces."""
    if "\n" not in sentence and "\r" not in sentence:
        return sentence
    return " ".join(line.strip() for line in split_lines(_UNSPACED_WRAP.sub("", sentence)))


class SentenceSplitter:
    """Unicode says which marks may end a sentence, and the language when a full stop does."""

    def __init__(self, language: Language, rules: int) -> None:
        abbreviations = language.abbreviations
        self._leading = frozenset(abbreviations.leading.split())
        self._before_numbers = frozenset(abbreviations.before_numbers.split())
        self._trailing = frozenset(abbreviations.trailing.split())
        self._openers = frozenset(abbreviations.openers.split())
        self._dotted_ordinals = language.dotted_ordinals
        self._possible_end = _possible_end(rules)

    def split(self, text: str) -> list[str]:
        """The sentences of a text, each on one line. A blank line always ends a sentence."""
        return [unwrap(text[start:end]) for start, end in self.spans(text)]

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Where each sentence starts and ends, without the white space around it."""
        for start, end in pairwise(chain([0], self._boundaries(text), [len(text)])):
            if sentence := text[start:end].lstrip():
                start = end - len(sentence)
                yield start, start + len(sentence.rstrip())

    def last(self, text: str) -> str:
        """The unfinished sentence that ends a text; empty just after a finished one."""
        # A sentence has ended if a new one could start here.
        start = max(self._boundaries(text + " Next"), default=0)
        sentence = text[start:].lstrip()
        return unwrap(sentence.rstrip()) + " " * sentence[-1:].isspace()

    def _boundaries(self, text: str) -> Iterator[int]:
        opening = _next_word(text, 0)
        for mark in self._possible_end.finditer(text):
            checkpoint()
            following = _next_word(text, mark.end())
            if mark["closers"] is None or self._ends_sentence(mark, opening, following):
                yield mark.end()
                opening = following

    def _ends_sentence(
        self, mark: re.Match[str], opening: re.Match[str], following: re.Match[str]
    ) -> bool:
        next_word = following[1]
        # Lower case goes on with the sentence, unless the writer starts sentences that way.
        if next_word[:1].islower() and (mark["closers"] or not opening[1][:1].islower()):
            return False
        if mark[0] != ".":
            return True
        # Only this sentence's own text counts, so that a stream can be cut at any sentence.
        start = max(mark.start() - 16, opening.start(1))
        last_word = _LAST_WORD.search(mark.string[start : mark.start()])
        word = last_word[0] if last_word else ""
        is_list_number = word.isdigit() and len(word) < 3 and opening.end() == mark.start()
        if is_list_number or word.lower() in self._leading:
            return False
        if word.lower() in self._before_numbers and next_word[:1].isdigit():
            return False
        is_initial = len(word) == 1 and word.isupper() and word != "I"
        is_ordinal = self._dotted_ordinals and bool(_ORDINAL.fullmatch(word))
        if is_initial or is_ordinal or word.lower() in self._trailing or _DOTTED.fullmatch(word):
            return next_word in self._openers and not mark.string.startswith(".", following.end())
        return True


@functools.lru_cache(256)
def sentence_splitter(language: Language = UNSTATED, rules: int = NEWEST_RULES) -> SentenceSplitter:
    return SentenceSplitter(language, rules)


@functools.cache
def _possible_end(rules: int) -> re.Pattern[str]:
    # The marks are spelt out, as `re` searches for them faster than `regex` tests a property.
    unspaced = members(RULES[rules].unspaced_terminators)
    full, wide = _spelt_out(members(RULES[rules].terminators) & ~unspaced), _spelt_out(unspaced)
    closer = f"[{_spelt_out(members(RULES[rules].closers))}]"
    if spaced := _spelt_out(members(RULES[rules].spaced_closers)):
        closer = rf"(?:{closer}|[ \xa0\u202f][{spaced}](?!\S))"
    # Every branch starts with a character of the leading class, which lets the search skip ahead.
    # It tests rare planes' marks one by one, so a single range stands in for them there.
    leading = "".join(mark for mark in full + wide if mark <= "\uffff") + "\U00010000-\U0001ffff"
    return re.compile(
        rf"""[{leading}\n\r]
        (?: (?<=[{full}]) (?<![{full}].) [{full}]*+ (?P<closers>{closer}*+) (?=\s)
          | (?<=[{wide}]) [{wide}]*+ [”’」』）》)]*+
          | (?P<paragraph> (?: (?<=\n) | (?<=\r) \n?+ ) [^\S\r\n]*+ [\r\n] ) \s*+
        )""",
        re.VERBOSE,
    )


def _spelt_out(characters: Flags) -> str:
    return re.escape("".join(map(chr, np.flatnonzero(characters))))


def _next_word(text: str, position: int) -> re.Match[str]:
    match = _NEXT_WORD.match(text, position)
    assert match, "the pattern matches the empty string"
    return match
