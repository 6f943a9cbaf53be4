"""The sentences of masked texts, a bounded number of characters at a time."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ngramd.pacing import checkpoint
from ngramd.spelling.document.markup import mask_markup
from ngramd.spelling.document.masks import BREAK, HIDDEN, words_in_code
from ngramd.text.prose import SentenceSplitter

_BLOCK = re.compile(rf"\S[^{BREAK}]*+")
# Text with no sentence ends is cut within this many characters, which bounds memory. A longer run
# that has nowhere to cut is passed over.
_LONGEST_SENTENCE = 2000
_STRETCH = re.compile(
    rf"""(?P<stretch> \S.{{0,{_LONGEST_SENTENCE}}} (?<![\s\u00ad-]) (?=[^\S{HIDDEN}]|\Z) )
    | \S.{{0,{_LONGEST_SENTENCE}}} [\S{HIDDEN}]*+""",
    re.VERBOSE | re.DOTALL,
)


class Sentence(NamedTuple):
    text: int  # the number of its text
    start: int
    masked: str


class Batch(NamedTuple):
    sentences: list[Sentence]
    code_words: dict[int, set[str]]  # of the code that was masked, for each text that has any


def sentence_batches(
    texts: Sequence[str], splitter: SentenceSplitter, characters: int
) -> Iterator[Batch]:
    """A batch holds whole texts. Only a text of over `characters` is cut, and shares no batch."""
    batch, room = Batch([], {}), characters
    for number, text in enumerate(texts):
        if len(text) > room and batch.sentences:
            yield batch
            batch, room = Batch([], {}), characters
        room -= len(text)
        masked = mask_markup(text)
        code_words = {number: words_in_code(" ".join(masked.code))} if masked.code else {}
        batch.code_words.update(code_words)
        cut = characters
        for start, end in _spans(masked.text, splitter):
            checkpoint()
            if end > cut and batch.sentences:
                yield batch
                batch, cut = Batch([], dict(code_words)), start + characters
            batch.sentences.append(Sentence(number, start, masked.text[start:end]))
    if batch.sentences:
        yield batch


def _spans(masked: str, splitter: SentenceSplitter) -> Iterator[tuple[int, int]]:
    for block in _BLOCK.finditer(masked):
        offset = block.start()
        for start, end in splitter.spans(block[0]):
            if end - start <= _LONGEST_SENTENCE:
                yield offset + start, offset + end
            else:
                stretches = _STRETCH.finditer(masked, offset + start, offset + end)
                yield from (stretch.span() for stretch in stretches if stretch["stretch"])
