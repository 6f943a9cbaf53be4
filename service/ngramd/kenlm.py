"""The interface of KenLM's Python module, over any model that `ngramd.load` opens.

As there, text is split at ASCII white space and nothing is folded, scores are in log10, and `<s>`
and `</s>` are ordinary words wherever they stand.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from ngramd.errors import UnreadableFile
from ngramd.model import load
from ngramd.query.stepping import ID_BYTES, step_function
from ngramd.smoothing.choice import SmoothingChoice

LoadMethod = IntEnum(
    "LoadMethod", "LAZY POPULATE_OR_LAZY POPULATE_OR_READ READ PARALLEL_READ", start=0
)
ARPALoadComplain = IntEnum("ARPALoadComplain", "ALL EXPENSIVE NONE", start=0)


@dataclass
class Config:
    """KenLM's loading options. They change nothing here, as every model is mapped."""

    load_method: int = LoadMethod.POPULATE_OR_READ
    show_progress: bool = True
    arpa_complain: int = ARPALoadComplain.ALL


@dataclass(order=True, unsafe_hash=True, slots=True)
class State:
    """The words that matter to what follows. From equal states, any words score the same."""

    context: bytes = b""


class FullScoreReturn(NamedTuple):
    log_prob: float
    ngram_length: int
    oov: bool


class Model:
    """A model file of any format. `smoothing` chooses the method, if the file holds counts."""

    def __init__(
        self,
        path: str | bytes | os.PathLike[str],
        config: Config | None = None,
        smoothing: SmoothingChoice = None,
    ) -> None:
        try:
            model = load(os.fsdecode(path))
        except UnreadableFile as error:
            raise OSError(str(error)) from error
        scorer = model.using(smoothing).scorer
        self.path = os.fsencode(model.path or path)
        self.order = scorer.order
        self._scorer, self._smoothing, self._step = scorer, smoothing, step_function(scorer)
        words = scorer.vocabulary.encoded_words()
        ids = np.arange(len(words), dtype=np.int32).view(f"V{ID_BYTES}").tolist()
        self._ids: dict[bytes, bytes] = dict(zip(words, ids, strict=True))
        self._unk = self._ids.pop(b"<unk>")
        self._bos = self._ids[b"<s>"] if scorer.has_bos else b""
        self._eos = self._ids[b"</s>"] if scorer.has_eos else b""

    def score(self, sentence: str | bytes, bos: bool = True, eos: bool = True) -> float:
        return self._step(self._bos if bos else b"", self._sentence_ids(sentence, eos))[0]

    def perplexity(self, sentence: str | bytes) -> float:
        words = self._sentence_ids(sentence, eos=True)
        log = self._step(self._bos, words)[0]
        return float(10 ** (-log / max(len(words) // ID_BYTES, 1)))

    def full_scores(
        self, sentence: str | bytes, bos: bool = True, eos: bool = True
    ) -> Iterator[tuple[float, int, bool]]:
        """For each word: its score, the length of its n-gram, and whether it is unknown."""
        context = self._bos if bos else b""
        ids = np.frombuffer(bytearray(context + self._sentence_ids(sentence, eos)), np.int32)
        positions = np.arange(len(ids)).clip(max=self.order).astype(np.uint8)
        probabilities, lengths = self._scorer.probabilities(ids, positions)
        with np.errstate(divide="ignore"):
            columns = np.log10(probabilities), lengths, ids == self._scorer.vocabulary.unk
        first = len(context) // ID_BYTES
        return zip(*(column[first:].tolist() for column in columns), strict=True)

    def BeginSentenceWrite(self, state: State) -> None:
        state.context = self._bos

    def NullContextWrite(self, state: State) -> None:
        state.context = b""

    def BaseScore(self, in_state: State, word: str | bytes, out_state: State) -> float:
        """The score of one word after `in_state`. The state after it is written to `out_state`."""
        return self._advance(in_state, word, out_state)[0]

    def BaseFullScore(
        self, in_state: State, word: str | bytes, out_state: State
    ) -> FullScoreReturn:
        return FullScoreReturn(*self._advance(in_state, word, out_state), word not in self)

    def __contains__(self, word: str | bytes) -> bool:
        return _encoded(word) in self._ids

    def __repr__(self) -> str:
        return f"<Model from {self.path.rpartition(b'/')[2]!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path, None, self._smoothing)

    def _advance(self, in_state: State, word: str | bytes, out_state: State) -> tuple[float, int]:
        context, word_id = in_state.context, self._ids.get(_encoded(word), self._unk)
        log, length, kept = self._step(context, word_id)
        out_state.context = (context + word_id)[-kept * ID_BYTES :] if kept else b""
        return log, length

    def _sentence_ids(self, sentence: str | bytes, eos: bool) -> bytes:
        ids = b"".join(map(self._ids.get, _encoded(sentence).split(), repeat(self._unk)))
        return ids + self._eos if eos else ids


LanguageModel = Model


def _encoded(text: str | bytes) -> bytes:
    if isinstance(text, str):
        return text.encode()
    if isinstance(text, bytes):
        return text
    raise TypeError(f"Text must be str or bytes, not {type(text).__name__}.")
