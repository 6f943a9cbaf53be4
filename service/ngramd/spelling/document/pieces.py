"""Cutting raw text into words, which may be corrected, and other pieces, which never are."""

import functools
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramd.arguments import check_batch
from ngramd.errors import InvalidInput
from ngramd.jit import Flags, Integers
from ngramd.spelling.lexicon.letters import LONGEST_WORD
from ngramd.text.prose import SentenceSplitter
from ngramd.text.tokenizer import join_sentences, normalized

# Text with no sentence ends is cut at a space within this many characters, which bounds memory.
# A longer run with no space in it is passed over.
_LONGEST_SENTENCE = 2000
_STRETCH = re.compile(rf"(?<!\S)\S.{{0,{_LONGEST_SENTENCE}}}(?<=\S)(?!\S)", re.DOTALL)
_MARKS_END = 0x20000


class Span(NamedTuple):
    """A sentence: its text's number in the request, and its place in that text."""

    text: int
    start: int
    end: int


class Pieces(NamedTuple):
    """The pieces of some sentences, in order, as columns. A form is a distinct piece."""

    forms: list[str]
    form: Integers
    sentence: Integers
    start: Integers  # in code points, from the start of the sentence's text
    after_space: Flags  # whether only one plain space parts it from the piece before

    @property
    def first(self) -> Flags:
        """Whether each piece starts its sentence."""
        first: Flags = self.sentence != roll(self.sentence, 1)
        first[:1] = True
        return first

    def only(self, chosen: Flags) -> "Pieces":
        after_space = self.after_space & roll(chosen, 1)
        columns = self.form, self.sentence, self.start
        form, sentence, start = (column[chosen] for column in columns)
        return Pieces(self.forms, form, sentence, start, after_space[chosen])


def roll(column: NDArray[Any], places: int) -> NDArray[Any]:
    """As np.roll, which takes several times as long on a sentence's worth."""
    return np.concatenate([column[-places:], column[:-places]])


def check_texts(texts: Iterable[str], field: str) -> list[str]:
    check_batch(texts, field)
    texts = list(texts)
    if not all(isinstance(text, str) for text in texts):
        raise InvalidInput(f"{field} must be a list of strings.", field)
    join_sentences(texts, field)  # This refuses lone surrogates.
    return texts


def find_sentences(texts: Sequence[str], splitter: SentenceSplitter) -> Iterator[Span]:
    for number, text in enumerate(texts):
        for start, end in splitter.spans(text):
            if end - start <= _LONGEST_SENTENCE:
                yield Span(number, start, end)
            else:
                yield from (Span(number, *m.span()) for m in _STRETCH.finditer(text, start, end))


def cut_pieces(texts: Sequence[str], sentences: Sequence[Span]) -> Pieces:
    joined = "\n".join([texts[text][start:end] for text, start, end in sentences])
    parts = _piece_pattern().split(joined)  # white space and pieces by turns
    lengths = np.fromiter(map(len, parts), np.int64, len(parts))
    starts = np.cumsum(lengths)[:-1:2]
    forms = list(dict.fromkeys(parts[1::2]))
    numbers = {form: number for number, form in enumerate(forms)}
    form = np.fromiter(map(numbers.__getitem__, parts[1::2]), np.int64, len(starts))

    _, sentence_starts, sentence_ends = np.array(sentences).T
    ends_when_joined = np.cumsum(sentence_ends - sentence_starts + 1)
    sentence = np.searchsorted(ends_when_joined, starts, side="right")
    shift = sentence_ends + 1 - ends_when_joined
    after_space = np.fromiter(map(" ".__eq__, parts[:-1:2]), np.bool_, len(starts))
    return Pieces(forms, form, sentence, starts + shift[sentence], after_space)


def fold(word: str) -> str:
    """The form in which words are compared, whatever the model's own case and tokenizer."""
    if word.isascii():
        return word.lower()
    return normalized("NFC", word.casefold()).replace("’", "'")


def words_in(text: str) -> list[str]:
    return _word().findall(text)


def is_word(piece: str) -> bool:
    """Whether a piece is letters and inner apostrophes, and not too long to be misspelt."""
    return len(piece) <= LONGEST_WORD and (piece.isalpha() or bool(_word().fullmatch(piece)))


@functools.cache
def _word() -> re.Pattern[str]:
    # Python's \w leaves out combining marks, which are the vowels of many scripts.
    marks = "".join(c for c in map(chr, range(_MARKS_END)) if unicodedata.category(c)[0] == "M")
    marks = marks.replace("\ufe0f", "")  # this one asks for an emoji
    letters = rf"[^\W\d_]++(?:(?=[^\0-\x7f])[{marks}\u200c\u200d]++[^\W\d_]*+)*+"
    return re.compile(rf"{letters}(?:['’]{letters})*+")


@functools.cache
def _piece_pattern() -> re.Pattern[str]:
    plain_word = r"(?<!\S)[A-Za-z]++(?!\S)"  # most pieces, so it is tried first
    # Numbers, identifiers, addresses, paths and markup are one piece up to the next space.
    sign_of_code = r"[\d_@#$%&/\\<>={}|~^\u00ad]|\w[.`]\w|::|\w\(\)|(?<!\S)--\w|(?<!`)`\w+`"
    code = rf"(?<!\S)(?=\S*?(?:{sign_of_code}))\S+(?<![.,;:!?])"
    return re.compile(rf"({plain_word}|{code}|{_word().pattern}|\S)")
