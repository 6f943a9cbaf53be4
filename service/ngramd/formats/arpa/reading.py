"""Reading an ARPA file. The unigrams are read at once, as they are the words; the rest streams."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from ngramd.formats.arpa.entries import Entries, bad_entry, parse_entries
from ngramd.formats.arpa.sections import Run, Sections
from ngramd.formats.backoff import BackoffReader, ModelFile
from ngramd.formats.ordered import STREAM_THREADS, map_in_order
from ngramd.store.word_table import ABSENT, look_up
from ngramd.text.decoding import BadLine
from ngramd.training.from_backoff import StoredNgrams
from ngramd.training.symbols import SymbolTable

Parsed = TypeVar("Parsed")


class ArpaReader(BackoffReader):
    def __init__(self, file: ModelFile) -> None:
        self.file, self._sections = file, Sections(file.chunks, file.encoding)
        self.order, self.words = len(self._sections.counts), SymbolTable()
        self._unigrams = []
        for entries in self._section(1, lambda entries: entries):
            ids = self.words.intern(entries.words).reshape(-1, 1)
            self._unigrams.append(StoredNgrams(ids=ids, payloads=entries.payloads))
            file.budget.check_vocabulary(2 * self.words.size)  # The trainer numbers them too.

    def ngrams(self) -> Iterator[StoredNgrams]:
        yield from self._unigrams
        for n in range(2, self.order + 1):
            yield from self._section(n, self._with_ids)
        self._sections.finish()

    def _section(self, n: int, finish: Callable[[Entries], Parsed]) -> Iterator[Parsed]:
        def parse(run: Run) -> tuple[Entries, Parsed]:
            entries = parse_entries(run, n)
            return entries, finish(entries)

        count, has_backoffs = 0, False
        threads = min(self.file.budget.threads, STREAM_THREADS)
        try:
            for entries, parsed in map_in_order(parse, self._sections.section(n), threads):
                count += len(entries.payloads)
                has_backoffs |= entries.has_backoffs
                yield parsed
        except BadLine as error:
            if self._sections.ends_at(error.line):
                raise self._sections.truncated() from None
            raise
        self._sections.check_count(n, count)
        if has_backoffs and n == self.order:
            self.file.warnings.append(
                f"Its {n}-grams have backoff weights, which the top order cannot use. They are "
                "ignored; the model may have been cut down from a higher order."
            )

    def _with_ids(self, entries: Entries) -> StoredNgrams:
        ids = look_up(self.words.table, entries.words)[0]
        if len(ids) and ids.min() == ABSENT:
            token = int(ids.argmin())
            start, end = entries.words.starts[token], entries.words.ends[token]
            word = entries.run.text[start:end].decode()
            raise bad_entry(entries.run, start, f"has the word {word[:40]!r}, which no 1-gram has")
        return StoredNgrams(ids=ids.reshape(-1, entries.n), payloads=entries.payloads)
