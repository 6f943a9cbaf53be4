"""Making a model from an ARPA file, as one more source for the trainer's stages."""

import dataclasses
import logging
import os
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from ngramd.arpa.entries import Entries, bad_entry, is_possible, parse_entries
from ngramd.arpa.ordered import map_in_order
from ngramd.arpa.sections import Run, Sections
from ngramd.arpa.words import SPACE_TOKEN, check_space_token, likeliest_case, model_word
from ngramd.jit import Ids
from ngramd.store.contents import ARPA, Header
from ngramd.store.names import PathName
from ngramd.store.word_table import ABSENT, look_up
from ngramd.text.decoding import BadLine, find_encoding
from ngramd.text.files import public_name
from ngramd.text.sources import Part, naming_file
from ngramd.text.tokenizer import AS_GIVEN, BOS, EOS, UNK, Tokenizer
from ngramd.text.tokenizers.table import new_tokenizer
from ngramd.training.destination import Destination
from ngramd.training.job import Budget, Job
from ngramd.training.lexicon import Lexicon, renumber
from ngramd.training.pipeline import build_model
from ngramd.training.sources import ENTRIES, Lines, Source
from ngramd.training.workers import Threads

UNKNOWN_LOG10 = -100  # for a file without <unk>, as in KenLM

_BATCH = 1 << 15

_log = logging.getLogger(__name__)

Parsed = TypeVar("Parsed")


def import_arpa(
    source: PathName,
    output: PathName,
    *,
    tokenizer: str = "whitespace",
    case: str | None = None,
    language: str | None = None,
    space_token: str = SPACE_TOKEN,
    encoding: str = "utf-8",
    memory: int | str | None = None,
    temp_dir: PathName | None = None,
    force: bool = False,
    progress: bool = False,
) -> Header:
    """Convert an ARPA file. `tokenizer` and `case` say how queries will be cut and folded.

    `case` defaults to "keep" for `whitespace`, and otherwise to the case of the file's words.
    """
    path, budget = os.fspath(source), Budget.within(memory)
    destination = Destination(output, force, temp_dir)
    destination.check()
    chosen = new_tokenizer(tokenizer, case, language)
    check_space_token(space_token)
    find_encoding(encoding)
    with naming_file(Part(path)):
        file = _ArpaFile(Sections(path, encoding), space_token, budget)
        case = case or likeliest_case(file.spellings(), chosen, space_token)
        job = Job(ARPA, dataclasses.replace(chosen, case=case), file.order, budget)
        provenance = {"inputs": [public_name(path)], "warnings": file.warnings}
        threads = Threads(budget.threads, progress)
        header = build_model(job, [file], destination, threads, provenance=provenance)
    for warning in file.warnings:
        _log.warning("%s: %s", public_name(path), warning)
    return header


class _ArpaFile(Source):
    """The unigrams are read at once, as they are the vocabulary. The rest is streamed."""

    portable = False

    def __init__(self, sections: Sections, space_token: str, budget: Budget) -> None:
        self._sections, self._space_token, self._threads = sections, space_token, budget.threads
        self.order = len(sections.counts)
        self.warnings: list[str] = []
        self._spellings = Lexicon()
        self._unigrams = []
        for entries, _ in self._section(1, lambda _: None):
            self._unigrams.append((self._spellings.intern(entries.words), entries.payloads))
            budget.check_vocabulary(2 * self._spellings.size)  # the trainer numbers them too
        self._check_markers()

    def spellings(self) -> Iterator[str]:
        for first in range(0, self._spellings.size, _BATCH):
            yield from map(bytes.decode, self._spellings.words(first, first + _BATCH))

    def read(self, lexicon: Lexicon, tokenizer: Tokenizer) -> Iterator[Lines]:
        word_ids = self._intern_words(lexicon, tokenizer)
        eos = lexicon.intern_words([EOS.encode()])[0]
        for spelt, payloads in self._unigrams:
            # An end marker that can never be predicted is how ARPA says that there is none.
            possible = (word_ids[spelt] != eos) | is_possible(payloads)
            ends = np.arange(1, possible.sum() + 1, dtype=np.int32)
            yield Lines(ENTRIES, word_ids[spelt[possible]], ends, payloads[possible])
        for n in range(2, self.order + 1):
            for entries, ids in self._section(n, lambda found: self._find(found, word_ids)):
                yield Lines(ENTRIES, ids, entries.words.sentence_ends, entries.payloads)
        self._sections.finish()
        self._spellings, self._unigrams = Lexicon(), []  # later stages need the memory

    def _section(
        self, n: int, finish: Callable[[Entries], Parsed]
    ) -> Iterator[tuple[Entries, Parsed]]:
        def parse(run: Run) -> tuple[Entries, Parsed]:
            entries = parse_entries(run, n)
            return entries, finish(entries)

        count, has_backoffs = 0, False
        try:
            for entries, parsed in map_in_order(parse, self._sections.section(n), self._threads):
                count += len(entries.payloads)
                has_backoffs |= entries.has_backoffs
                yield entries, parsed
        except BadLine as error:
            if self._sections.ends_at(error.line):
                raise self._sections.truncated() from None
            raise
        self._sections.check_count(n, count)
        if has_backoffs and n == self.order:
            self.warnings.append(
                f"Its {n}-grams have backoff weights, which the top order cannot use. They are "
                "ignored; the model may have been cut down from a higher order."
            )

    def _find(self, entries: Entries, word_ids: Ids) -> Ids:
        ids = look_up(self._spellings.table, entries.words)[0]
        if len(ids) and ids.min() == ABSENT:
            token = int(ids.argmin())
            start, end = entries.words.starts[token], entries.words.ends[token]
            word = entries.run.text[start:end].decode()
            raise bad_entry(entries.run, start, f"has the word {word[:40]!r}, which no 1-gram has")
        renumber(ids, word_ids)
        return ids

    def _check_markers(self) -> None:
        listed = {word.lower() for word in self.spellings() if word.startswith("<")}
        for marker, side in (BOS, "start"), (EOS, "end"):
            if marker not in listed:
                self.warnings.append(
                    f"It has no {marker}, so sentences are scored without their {side}. "
                    f"If that matters, build the model again with {marker} in its text."
                )
        if UNK not in listed:
            entry = parse_entries(Run(f"{UNKNOWN_LOG10} {UNK}\n".encode(), 0), 1)
            self._unigrams.append((self._spellings.intern(entry.words), entry.payloads))
            self.warnings.append(
                f"It has no {UNK}, so an unknown word has log10 probability {UNKNOWN_LOG10}."
            )

    def _intern_words(self, lexicon: Lexicon, tokenizer: Tokenizer) -> Ids:
        """The trainer's id for each spelling. Probabilities cannot be merged, so nor can words."""
        ids = np.empty(self._spellings.size, np.int32)
        clashes = 0
        for first in range(0, len(ids), _BATCH):
            spellings = self._spellings.words(first, first + _BATCH)
            words = [model_word(s.decode(), tokenizer, self._space_token) for s in spellings]
            cuts = AS_GIVEN.cut([words])
            taken = (look_up(self._spellings.table, cuts)[0] != ABSENT) | (
                look_up(lexicon.table, cuts)[0] != ABSENT
            )
            chosen: dict[bytes, None] = {}
            for spelling, word, is_taken in zip(
                spellings, map(str.encode, words), taken.tolist(), strict=True
            ):
                clash = word != spelling and (is_taken or word in chosen)
                chosen[spelling if clash else word] = None
                clashes += clash
            ids[first : first + _BATCH] = lexicon.intern_words(list(chosen))
        if clashes:
            self.warnings.append(
                f"{clashes:,} of its words fold to another, so text will never match them. "
                "Use --tokenizer whitespace --case keep to tell them apart."
            )
        return ids
