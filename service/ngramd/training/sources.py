"""What a model can be made from. Every source gives blocks of word ids."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ngramd.errors import InvalidInput, UnreadableFile
from ngramd.store.opening import open_contents
from ngramd.store.trie import MAX_ORDER, read_ngrams, read_statistics
from ngramd.text.counts import read_counts, unescaped_tokens
from ngramd.text.cutting import Cuts
from ngramd.text.locations import STDIN, display_name
from ngramd.text.prose import is_blank
from ngramd.text.sources import Part, Reading, read_text
from ngramd.text.tokenizer import AS_GIVEN, Sentence, Tokenizer
from ngramd.training.from_counts import ListedCounts, Spellings, Windows
from ngramd.training.from_text import Sentences
from ngramd.training.records import Block
from ngramd.training.symbols import SymbolTable

_BATCH = 1 << 16
_BATCH_SENTENCES = 1 << 12


class Source(ABC):
    """The input of one task. It must pickle, unless only this process can read it."""

    portable: bool = True

    @abstractmethod
    def read(self, symbols: SymbolTable, tokenizer: Tokenizer) -> Iterator[Block]:
        """Blocks of at most a few megabytes, with words numbered by `symbols`."""


def _sentences(symbols: SymbolTable, cuts: Cuts) -> Sentences:
    return Sentences(ids=symbols.intern(cuts), ends=cuts.sentence_ends)


class TextFiles(Source):
    def __init__(self, parts: list[Part], reading: Reading) -> None:
        self._parts, self._reading = parts, reading
        self.portable = all(part.path != STDIN for part in parts)

    def read(self, symbols: SymbolTable, tokenizer: Tokenizer) -> Iterator[Block]:
        for part in self._parts:
            for text in read_text(part, self._reading):
                yield _sentences(symbols, tokenizer.cut_lines(text))


class GivenSentences(Source):
    portable = False

    def __init__(self, sentences: Iterable[Sentence], prose: bool) -> None:
        self._sentences, self._prose = sentences, prose

    def read(self, symbols: SymbolTable, tokenizer: Tokenizer) -> Iterator[Block]:
        given = _prose_sentences(self._sentences, tokenizer) if self._prose else self._sentences
        remaining = (s for s in given if not (isinstance(s, str) and is_blank(s)))
        while batch := list(itertools.islice(remaining, _BATCH_SENTENCES)):
            yield _sentences(symbols, tokenizer.cut_as_spelt(batch))


def _prose_sentences(texts: Iterable[Sentence], tokenizer: Tokenizer) -> Iterator[Sentence]:
    for text in texts:
        yield from tokenizer.splitter.split(text) if isinstance(text, str) else [text]


@dataclass
class CountFiles(Source):
    paths: list[str]
    encoding: str

    def __post_init__(self) -> None:
        self.portable = STDIN not in self.paths

    def read(self, symbols: SymbolTable, tokenizer: Tokenizer) -> Iterator[Block]:
        for path in self.paths:
            for ngrams, counts in read_counts(path, self.encoding):
                rows = list(map(unescaped_tokens, ngrams)) if tokenizer.keeps_spaces else ngrams
                cuts = AS_GIVEN.cut(rows)
                lengths = np.diff(cuts.sentence_ends, prepend=0)
                if lengths.max(initial=0) > MAX_ORDER:
                    raise UnreadableFile(
                        f"{display_name(path)} lists {ngrams[lengths.argmax()]!r:.80}, which is "
                        f"longer than the highest order, {MAX_ORDER}. If the file is text, leave "
                        "out --counts."
                    )
                yield ListedCounts(ids=symbols.intern(cuts), ends=cuts.sentence_ends, counts=counts)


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

    def read(self, symbols: SymbolTable, tokenizer: Tokenizer) -> Iterator[Block]:
        lines: list[Sequence[str]] = [[key] if isinstance(key, str) else key for key in self.counts]
        counts = list(self.counts.values())
        # As in text, a pair's second word begins a window of its own.
        counts += [count for line, count in zip(lines, counts, strict=True) if len(line) == 2]
        lines += [line[1:] for line in lines if len(line) == 2]
        cuts = AS_GIVEN.cut(lines, "extra_words")
        yield Windows(
            ids=symbols.intern(cuts), ends=cuts.sentence_ends, counts=np.array(counts, np.int64)
        )


@dataclass
class BaseModel(Source):
    """An existing model, as the windows of the text that it was trained on."""

    path: Path

    def read(self, symbols: SymbolTable, tokenizer: Tokenizer) -> Iterator[Block]:
        contents = open_contents(self.path, verify=False)
        trie, vocabulary = contents.trie, contents.vocabulary
        ids = symbols.intern_text(vocabulary.table.text[: vocabulary.table.offsets[-1]])
        for first in range(0, len(vocabulary), _BATCH):
            words = range(first, min(first + _BATCH, len(vocabulary)))
            spellings = [item for word in words for item in vocabulary.spellings(word).items()]
            yield Spellings(
                ids=symbols.intern_words([spelling for spelling, _ in spellings]),
                counts=np.array([count for _, count in spellings], np.int64),
            )
        for n, size in enumerate(trie.levels["nodes"][1:], 1):
            for first in range(0, size, _BATCH):
                nodes = np.arange(first, min(first + _BATCH, size))
                statistics = read_statistics(trie, n, nodes)
                # Occurrences that no longer n-gram accounts for are the windows that end here.
                counts = (statistics["count"] - statistics["total"]).astype(np.int64)
                ngrams = read_ngrams(trie, n, nodes[counts > 0])
                ends = np.arange(1, len(ngrams) + 1, dtype=np.int32) * n
                yield Windows(ids=ids[ngrams.ravel()], ends=ends, counts=counts[counts > 0])
                contents.release_pages()
