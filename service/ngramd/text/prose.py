"""Finding the sentences in running text."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

_ASCII_SPACE = " \t\n\r\v\f"
_CLOSERS = r"""["'’”»›)\]*_]"""
_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"

# Every branch starts with a character of the leading class, which lets the search skip ahead.
_POSSIBLE_END = re.compile(
    rf"""[.!?…।؟。！？\n\r]
    (?: (?<=[.!?…।؟]) (?<![.!?…।؟].) [.!?…।؟]*+ (?P<closers>{_CLOSERS}*+) (?=\s)
      | (?<=[。！？]) [。！？]*+ [”’」』）》)]*+
      | (?P<paragraph> (?: (?<=\n) | (?<=\r) \n?+ ) [^\S\r\n]*+ [\r\n] ) \s*+
    )""",
    re.VERBOSE,
)
_NEXT_WORD = re.compile(r"\s*+[^\w\s]{0,4}(\w{0,12})")
_LAST_WORD = re.compile(r"(?<![\w.])[\w.]*+$")
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]{1,2}")
_UNSPACED_WRAP = re.compile(rf"(?<=[{_UNSPACED}])[ \t]*+[\r\n]\s*+(?=[{_UNSPACED}])")
_LINE_END = re.compile(r"\r\n?")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# English and Swedish. These never end a sentence,
_LEADING = _words(
    "mr mrs ms messrs dr prof rev hon pres gov sen capt col lt sgt maj mt vs cf viz e.g i.e "
    "t.ex bl.a s.k d.v.s dvs p.g.a pga fr.o.m t.o.m jfr resp inkl exkl"
)
# these do unless a number follows,
_BEFORE_NUMBERS = _words(
    "no nos nr p pp s sid vol ch chap kap fig figs eq art sec op c ca kl tel approx est "
    "jan feb mar apr jun jul aug sep sept oct okt nov dec"
)
# and these, like initials, only do before a word that is seldom capitalised otherwise.
_TRAILING = _words(
    "etc inc ltd co corp bros jr sr st gen rep ave dept univ al approx ft lb oz v "
    "osv kr milj ev ang enl forts"
)
_OPENERS = _words(
    "A After An And As At But For He Her His However I If In It Its On She So That The Their Then "
    "There These They This We What When You De Den Det Detta Du En Ett Han Hon Jag Man Men När Om "
    "Sedan Vi"
)


def is_blank(line: str) -> bool:
    return not line.strip(_ASCII_SPACE)


def split_lines(text: str) -> list[str]:
    """The lines that are not blank. They end at LF, CRLF or CR, never at Unicode separators."""
    lines = (_LINE_END.sub("\n", text) if "\r" in text else text).split("\n")
    return [line for line in lines if line.strip(_ASCII_SPACE)]


def split_sentences(text: str) -> list[str]:
    """The sentences of a text, each on one line. A blank line always ends a sentence."""
    return [unwrap(text[start:end]) for start, end in sentence_spans(text)]


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each sentence starts and ends, without the white space around it."""
    for start, end in pairwise(chain([0], _boundaries(text), [len(text)])):
        if sentence := text[start:end].lstrip():
            start = end - len(sentence)
            yield start, start + len(sentence.rstrip())


def last_sentence(text: str) -> str:
    """The unfinished sentence that ends a text; empty just after a finished one."""
    # A sentence has ended if a new one could start here.
    start = max(_boundaries(text + " Next"), default=0)
    sentence = text[start:].lstrip()
    return unwrap(sentence.rstrip()) + " " * sentence[-1:].isspace()


def unwrap(sentence: str) -> str:
    """Join wrapped lines: with a space, or with nothing in a script that has no spaces."""
    if "\n" not in sentence and "\r" not in sentence:
        return sentence
    return " ".join(line.strip() for line in split_lines(_UNSPACED_WRAP.sub("", sentence)))


def _boundaries(text: str) -> Iterator[int]:
    opening = _next_word(text, 0)
    for mark in _POSSIBLE_END.finditer(text):
        following = _next_word(text, mark.end())
        if mark["closers"] is None or _ends_sentence(mark, opening, following):
            yield mark.end()
            opening = following


def _next_word(text: str, position: int) -> re.Match[str]:
    match = _NEXT_WORD.match(text, position)
    assert match, "the pattern matches the empty string"
    return match


def _ends_sentence(mark: re.Match[str], opening: re.Match[str], following: re.Match[str]) -> bool:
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
    if is_list_number or word.lower() in _LEADING:
        return False
    if word.lower() in _BEFORE_NUMBERS and next_word[:1].isdigit():
        return False
    is_initial = len(word) == 1 and word.isupper() and word != "I"
    if is_initial or word.lower() in _TRAILING or _DOTTED.fullmatch(word):
        return next_word in _OPENERS and not mark.string.startswith(".", following.end())
    return True
