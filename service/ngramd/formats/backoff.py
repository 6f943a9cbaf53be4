"""What the reader of a format is given, and what it gives: words, and a stream of n-grams."""

import contextlib
import math
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field

from ngramd.jit import helper
from ngramd.store.trie import stored_payload
from ngramd.training.from_backoff import StoredNgrams
from ngramd.training.job import Budget
from ngramd.training.symbols import SymbolTable

LOG_ZERO = -99.0  # how ARPA writes a probability of zero
LOG_ROUNDING = 0.01  # IRSTLM writes some certainties as log probabilities just above 0.
LARGEST_LOG_BACKOFF = 100.0

_SMALLEST_LOG = -300.0
_LN_10 = math.log(10)


@dataclass(frozen=True, kw_only=True)
class ModelFile:
    path: str
    chunks: Iterator[bytes]  # all of it, decompressed
    cleanup: contextlib.ExitStack  # closed once the file has been read
    encoding: str = "utf-8"
    word_list: str | None = None  # for a file that holds only hashes of its words
    budget: Budget = field(default_factory=lambda: Budget.within(None))
    temp_dir: str = field(default_factory=tempfile.gettempdir)  # a local folder
    progress: bool = False
    warnings: list[str] = field(default_factory=list)  # to which its reader adds


class BackoffReader(ABC):
    """Making one reads the file's order and its words, which are in UTF-8."""

    file: ModelFile
    order: int
    words: SymbolTable

    @abstractmethod
    def ngrams(self) -> Iterator[StoredNgrams]:
        """Every n-gram, from unigrams on, in any order and with the ids of `words`."""


@helper
def _linear(log: float) -> float:
    return math.exp(_LN_10 * (LOG_ZERO if log == -math.inf else max(log, _SMALLEST_LOG)))


@helper
def payload_of_logs(log_probability: float, log_backoff: float) -> int:
    backoff = _linear(log_backoff) if log_backoff else 1.0
    return stored_payload(_linear(min(log_probability, 0.0)), backoff)
