"""The outline of an ARPA file: its header, and the lines of each section."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ngramd.store.trie import MAX_ORDER
from ngramd.text.decoding import BadLine, decode, whole_lines
from ngramd.text.plain_text import checked_bytes

_RUN_BYTES = 1 << 21
_LINE_FEED = ord("\n")
_COUNT = re.compile(rb"ngram\s+(\d{1,3})\s*=\s*(\d{1,18})", re.IGNORECASE)
_DATA, _END = "\\data\\", "\\end\\"


class Run(NamedTuple):
    """Whole lines in UTF-8, and the number of the first."""

    text: bytes
    line: int


class Sections:
    """Reads a file once, from its header on. A mark is a line that starts with a backslash."""

    def __init__(self, chunks: Iterator[bytes], encoding: str) -> None:
        self._pieces = _pieces(_blocks(chunks, encoding))
        self._mark: str | None = None  # the one just read; None at the end of the file
        self.line = 0  # the last one read
        self._skip_preamble()
        self.counts = self._read_counts()

    def section(self, n: int) -> Iterator[Run]:
        """The lines under the mark of the n-grams, which an empty section may lack."""
        if self._mark == f"\\{n}-grams:":
            yield from self._until_mark()
        elif self.counts[n - 1]:
            raise self._unexpected(f"\\{n}-grams:")

    def check_count(self, n: int, found: int) -> None:
        stated = self.counts[n - 1]
        if self._mark is None:
            raise self.truncated()
        if found != stated:
            raise BadLine(
                self.line,
                f"the {n}-grams end after {found:,} entries, but the header says {stated:,}. Get "
                f"the file again or, if it was edited on purpose, write `ngram {n}={found}` there.",
            )

    def finish(self) -> None:
        if self._mark != _END:
            raise self._unexpected(_END)
        for _ in self._pieces:  # a compressed file's checksum comes last
            pass

    def ends_at(self, line: int) -> bool:
        return self._mark is None and self.line == line

    def truncated(self) -> BadLine:
        return BadLine(self.line, f"the file is truncated: it ends before {_END}. Get it again.")

    def _until_mark(self) -> Iterator[Run]:
        for piece in self._pieces:
            if isinstance(piece, str):
                self._mark = piece
                self.line += 1
                return
            run = Run(piece, self.line + 1)
            self.line += int(np.count_nonzero(np.frombuffer(piece, np.uint8) == _LINE_FEED))
            yield run
        self._mark = None

    def _skip_preamble(self) -> None:
        while self._mark != _DATA:
            for run in self._until_mark():
                if run.line == 1 and (kind := re.match(rb"\s*([iq]ARPA)\s", run.text)):
                    raise BadLine(
                        1,
                        f"this is IRSTLM's {kind[1].decode()} format, whose numbers are not "
                        "backoff probabilities. Turn it into ARPA with "
                        "`compile-lm --text=yes FILE model.arpa`, and import that.",
                    )
            if self._mark is None:
                raise BadLine(
                    max(self.line, 1),
                    f"the file ends without a {_DATA} line, so it is not ARPA. "
                    "For text or counts, use `ngramd train`.",
                )

    def _read_counts(self) -> list[int]:
        counts: list[int] = []
        for run in self._until_mark():
            for number, line in enumerate(map(bytes.strip, run.text.split(b"\n")), run.line):
                if not line or line.startswith(b"#"):
                    continue
                match, n = _COUNT.fullmatch(line), len(counts) + 1
                if not match or int(match[1]) != n:
                    raise BadLine(number, f"expected `ngram {n}=COUNT`. Mend it or get it again.")
                if n > MAX_ORDER:
                    raise BadLine(number, f"the highest order is {MAX_ORDER}. Cut the model down.")
                counts.append(int(match[2]))
        if not counts or not counts[0]:
            raise self._unexpected("`ngram 1=COUNT`, with a count above 0,")
        return counts

    def _unexpected(self, expected: str) -> BadLine:
        if self._mark is None:
            return self.truncated()
        return BadLine(
            self.line,
            f"expected {expected} and found {self._mark[:40]}. The header must list every "
            "section, and they must come in order.",
        )


def _blocks(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    gathered, size = [], 0
    for text in whole_lines(decode(checked_bytes(chunks, encoding), encoding)):
        gathered.append(text.encode())
        size += len(gathered[-1])
        if size >= _RUN_BYTES:
            yield b"".join(gathered)
            gathered, size = [], 0
    yield b"".join(gathered)


def _pieces(blocks: Iterator[bytes]) -> Iterator[bytes | str]:
    """Runs of lines as bytes, and the marks between them as strings."""
    for block in blocks:
        start = end = 0
        while (slash := block.find(b"\\", end)) >= 0:
            line, end = block.rfind(b"\n", 0, slash) + 1, block.index(b"\n", slash) + 1
            if not block[line:slash].strip():
                if start < line:
                    yield block[start:line]
                yield block[slash:end].strip().decode().lower()
                start = end
        if start < len(block):
            yield block[start:]
