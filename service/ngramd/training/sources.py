"""What a model can be made from. Every source gives lines of word ids."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ngramd.errors import InvalidInput, UnreadableFile
from ngramd.jit import Ids, Integers
from ngramd.store.opening import open_contents
from ngramd.store.trie import MAX_ORDER, read_ngrams, read_statistics
from ngramd.text.counts import read_counts
from ngramd.text.cutting import Cuts
from ngramd.text.files import STDIN
from ngramd.text.prose import is_blank
from ngramd.text.sources import Part, Reading, read_text
from ngramd.text.tokenizer import AS_GIVEN, Sentence, Tokenizer
from ngramd.training.lexicon import Lexicon

# What a source's lines are.
SENTENCES = 0
WINDOWS = 1  # n-grams whose weight also counts for every n-gram that they begin with
LISTED_COUNTS = 2  # n-grams whose weight is their own count
ENTRIES = 3  # n-grams whose weight is a stored payload
SPELLINGS = 4  # single words, with how often they stood inside a sentence

_BATCH = 1 << 16
_BATCH_SENTENCES = 1 << 12


class Lines(NamedTuple):
    kind: int
    ids: Ids
    ends: Ids  # where each line ends in `ids`
    weights: Integers  # one for each line; empty for sentences


class Source(ABC):
    """The input of one task. It must pickle, unless only this process can read it."""

    portable: bool = True

    @abstractmethod
    def read(self, lexicon: Lexicon, tokenizer: Tokenizer) -> Iterator[Lines]:
        """Blocks of at most a few megabytes, with words numbered by `lexicon`."""


def _sentences(lexicon: Lexicon, cuts: Cuts) -> Lines:
    return Lines(SENTENCES, lexicon.intern(cuts), cuts.sentence_ends, np.empty(0, np.int64))


def _single_words(kind: int, lexicon: Lexicon, words: list[bytes], weights: Iterable[int]) -> Lines:
    ends = np.arange(1, len(words) + 1, dtype=np.int32)
    return Lines(kind, lexicon.intern_words(words), ends, np.fromiter(weights, np.int64))


class TextFiles(Source):
    def __init__(self, parts: list[Part], reading: Reading) -> None:
        self._parts, self._reading = parts, reading
        self.portable = all(part.path != STDIN for part in parts)

    def read(self, lexicon: Lexicon, tokenizer: Tokenizer) -> Iterator[Lines]:
        for part in self._parts:
            for text in read_text(part, self._reading):
                yield _sentences(lexicon, tokenizer.cut_lines(text))


class GivenSentences(Source):
    portable = False

    def __init__(self, sentences: Iterable[Sentence], prose: bool) -> None:
        self._sentences, self._prose = sentences, prose

    def read(self, lexicon: Lexicon, tokenizer: Tokenizer) -> Iterator[Lines]:
        given = _prose_sentences(self._sentences, tokenizer) if self._prose else self._sentences
        remaining = (s for s in given if not (isinstance(s, str) and is_blank(s)))
        while batch := list(itertools.islice(remaining, _BATCH_SENTENCES)):
            yield _sentences(lexicon, tokenizer.cut_as_spelt(batch))


def _prose_sentences(texts: Iterable[Sentence], tokenizer: Tokenizer) -> Iterator[Sentence]:
    for text in texts:
        yield from tokenizer.splitter.split(text) if isinstance(text, str) else [text]


@dataclass
class CountFiles(Source):
    paths: list[str]
    encoding: str

    def __post_init__(self) -> None:
        self.portable = STDIN not in self.paths

    def read(self, lexicon: Lexicon, tokenizer: Tokenizer) -> Iterator[Lines]:
        for path in self.paths:
            for ngrams, counts in read_counts(path, self.encoding):
                cuts = AS_GIVEN.cut(ngrams)
                lengths = np.diff(cuts.sentence_ends, prepend=0)
                if lengths.max(initial=0) > MAX_ORDER:
                    raise UnreadableFile(
                        f"{path} lists {ngrams[lengths.argmax()]!r:.80}, which is longer than the "
                        f"highest order, {MAX_ORDER}. If the file is text, leave out --counts."
                    )
                yield Lines(LISTED_COUNTS, lexicon.intern(cuts), cuts.sentence_ends, counts)


@dataclass
class ExtraWords(Source):
    """Words, and pairs of words, with a count but no sentence around them."""

    counts: Mapping[str | tuple[str, str], int]

    def __post_init__(self) -> None:
        for key, count in self.counts.items():
            words = key if isinstance(key, tuple) and len(key) == 2 else [key]
            are_words = all(word and isinstance(word, str) for word in words)
            if not (are_words and isinstance(count, int | np.integer) and count > 0):
                raise InvalidInput(
                    "extra_words needs words, or pairs of them, with whole counts from 1 up, "
                    f"not {key!r}: {count!r}.",
                    "extra_words",
                )

    def read(self, lexicon: Lexicon, tokenizer: Tokenizer) -> Iterator[Lines]:
        lines: list[Sequence[str]] = [[key] if isinstance(key, str) else key for key in self.counts]
        weights = list(self.counts.values())
        # As in text, a pair's second word begins a window of its own.
        weights += [weight for line, weight in zip(lines, weights, strict=True) if len(line) == 2]
        lines += [line[1:] for line in lines if len(line) == 2]
        cuts = AS_GIVEN.cut(lines, "extra_words")
        yield Lines(WINDOWS, lexicon.intern(cuts), cuts.sentence_ends, np.array(weights, np.int64))


@dataclass
class BaseModel(Source):
    """An existing model, as the windows of the text that it was trained on."""

    path: Path

    def read(self, lexicon: Lexicon, tokenizer: Tokenizer) -> Iterator[Lines]:
        contents = open_contents(self.path, verify=False)
        trie, vocabulary = contents.trie, contents.vocabulary
        ids = lexicon.intern_text(vocabulary.table.text[: vocabulary.table.offsets[-1]])
        for first in range(0, len(vocabulary), _BATCH):
            words = range(first, min(first + _BATCH, len(vocabulary)))
            spellings = [item for word in words for item in vocabulary.spellings(word).items()]
            yield _single_words(
                SPELLINGS, lexicon, [s for s, _ in spellings], (n for _, n in spellings)
            )
        for n, size in enumerate(trie.levels["nodes"][1:], 1):
            for first in range(0, size, _BATCH):
                nodes = np.arange(first, min(first + _BATCH, size))
                statistics = read_statistics(trie, n, nodes)
                # Occurrences that no longer n-gram accounts for are the windows that end here.
                weights = (statistics["count"] - statistics["total"]).astype(np.int64)
                ngrams = read_ngrams(trie, n, nodes[weights > 0])
                ends = np.arange(1, len(ngrams) + 1, dtype=np.int32) * n
                yield Lines(WINDOWS, ids[ngrams.ravel()], ends, weights[weights > 0])
                contents.release_pages()
