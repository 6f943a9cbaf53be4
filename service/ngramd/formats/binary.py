"""What the readers of binary formats share. Those have no checksum, so every value is checked."""

import tempfile
from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ngramd.errors import UnreadableFile
from ngramd.formats.backoff import (
    LARGEST_LOG_BACKOFF,
    LOG_ROUNDING,
    BackoffReader,
    ModelFile,
    payload_of_logs,
)
from ngramd.formats.ordered import map_in_order
from ngramd.jit import Ids, Integers, kernel
from ngramd.store.output import reporting_full_disk
from ngramd.store.trie import MAX_ORDER
from ngramd.text.decoding import find_encoding
from ngramd.text.locations import display_name, reporting_unreadable
from ngramd.training.from_backoff import StoredNgrams
from ngramd.training.scratch import scratch_folder
from ngramd.training.symbols import SymbolTable

Singles = NDArray[np.float32]

BLOCK_NGRAMS = 1 << 16


class Logs(NamedTuple):
    """N-grams of one length, a row of word ids each, with their log10 values."""

    ids: Ids
    probabilities: Singles
    backoffs: Singles


class BinaryFile:
    """A file whose parts follow each other. It is read, not mapped, as it may yet be cut short."""

    def __init__(self, file: ModelFile) -> None:
        self.name = display_name(file.path)
        self._file = _seekable(file)
        self.size = self._file.seek(0, 2)
        self.position = 0

    def skip(self, size: int) -> int:
        """Pass over the next part, and give its offset."""
        start, self.position = self.position, self.position + size
        if self.position > self.size:
            raise self.truncated(f"it has {self.size:,} bytes of at least {self.position:,}")
        return start

    def take(self, dtype: DTypeLike, count: int = 1) -> NDArray[Any]:
        return self.read(self.skip(count * np.dtype(dtype).itemsize), dtype, count)

    def read(self, start: int, dtype: DTypeLike, count: int) -> NDArray[Any]:
        values = np.empty(count, dtype)
        with reporting_unreadable(self.name):
            self._file.seek(start)
            if self._file.readinto(values.view(np.uint8)) < values.nbytes:  # type: ignore[attr-defined]
                raise self.truncated("it was cut short while it was being read")
        return values

    def check(self, holds: object, otherwise: str) -> None:
        if not holds:
            raise UnreadableFile(f"{self.name} is damaged: {otherwise}. Get or build it again.")

    def truncated(self, sign: str) -> UnreadableFile:
        return UnreadableFile(f"{self.name} is truncated: {sign}. Get it again.")

    def check_order(self, order: int, lowest: int) -> None:
        if not lowest <= order <= MAX_ORDER:
            raise UnreadableFile(
                f"{self.name} has order {order}, and ngramd reads {lowest} to {MAX_ORDER} in this "
                "format. If the file is damaged, get it again."
            )

    def take_words(self, count: int, size: int) -> list[bytes]:
        """The first words of the next `size` bytes, where each ends with a zero."""
        *words, _ = self.take(np.uint8, size).tobytes().split(b"\0", count)
        if len(words) < count:
            raise self.truncated(f"it has {len(words):,} of its {count:,} words")
        return words


class BinaryReader(BackoffReader):
    def __init__(self, file: ModelFile) -> None:
        self.file, self.binary = file, BinaryFile(file)

    @abstractmethod
    def logs(self) -> Iterator[Logs]:
        """Every n-gram, with the values that the file holds."""

    def ngrams(self) -> Iterator[StoredNgrams]:
        return map_in_order(self._stored, self.logs(), self.file.budget.threads)

    def set_words(self, words: list[bytes]) -> None:
        """These formats hold bytes. One word that is not text should not bar a whole model."""
        encoding = find_encoding(self.file.encoding)
        texts = [word.decode(encoding.codec_info.name, "backslashreplace") for word in words]
        if escaped := [t for t, w in zip(texts, words, strict=True) if t.count("\\") > w.count(92)]:
            self.file.warnings.append(
                f"{len(escaped):,} of its words, such as {escaped[0]:.40}, are not valid "
                f"{encoding.name}, so text will never match them. If the model has another "
                "encoding, give --encoding."
            )
        self.words = SymbolTable()
        self.words.intern_words([text.encode() for text in texts])
        self.binary.check(
            all(words) and self.words.size == len(words), "a word is empty or repeated"
        )

    def _stored(self, logs: Logs) -> StoredNgrams:
        self.binary.check(
            (logs.probabilities <= LOG_ROUNDING).all()
            and (logs.backoffs <= LARGEST_LOG_BACKOFF).all(),
            f"some of its {logs.ids.shape[1]}-grams have values that are no log10 probabilities",
        )
        values = map(np.ascontiguousarray, (logs.probabilities, logs.backoffs))
        return StoredNgrams(ids=logs.ids, payloads=_payloads(*values))


@kernel
def _payloads(probabilities: Singles, backoffs: Singles) -> Integers:
    payloads = np.empty(len(probabilities), np.int64)
    for row in range(len(payloads)):
        payloads[row] = payload_of_logs(np.float64(probabilities[row]), np.float64(backoffs[row]))
    return payloads


def _seekable(file: ModelFile) -> IO[bytes]:
    """The file itself or, if it is compressed, remote or a pipe, a temporary copy."""
    head = next(file.chunks)
    if Path(file.path).is_file():
        raw = file.cleanup.enter_context(Path(file.path).open("rb"))  # noqa: SIM115
        if raw.read(len(head)) == head:
            return raw
    folder = file.cleanup.enter_context(scratch_folder(file.temp_dir))
    with reporting_full_disk(f"a copy of {display_name(file.path)} in {file.temp_dir}"):
        copy = file.cleanup.enter_context(tempfile.TemporaryFile(dir=folder))  # noqa: SIM115
        copy.write(head)
        copy.writelines(file.chunks)
        copy.flush()
    return copy
