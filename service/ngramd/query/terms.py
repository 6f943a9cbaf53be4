"""The detail of a batch's scores: a term for each prediction."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ngramd.jit import Bytes, Flags, Floats, Integers

_COLUMNS = ("token", "log10_probability", "ngram_length", "oov")


@dataclass(frozen=True)
class Terms:
    """A column for each figure, with a row for each term of every sentence in turn.

    `terms[i]` gives those of sentence i, as a dict each.
    """

    token: list[str]
    log10_probability: Floats
    ngram_length: Bytes
    oov: Flags
    ends: Integers  # sentence i ends before row ends[i]

    @classmethod
    def joined(cls, parts: Sequence["Terms"]) -> "Terms":
        starts = itertools.accumulate((len(part.token) for part in parts), initial=0)
        return cls(
            list(itertools.chain.from_iterable(part.token for part in parts)),
            np.concatenate([part.log10_probability for part in parts]),
            np.concatenate([part.ngram_length for part in parts]),
            np.concatenate([part.oov for part in parts]),
            np.concatenate([part.ends + start for part, start in zip(parts, starts, strict=False)]),
        )

    @property
    def columns(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _COLUMNS}

    def __len__(self) -> int:
        return len(self.ends)

    def __getitem__(self, sentence: int) -> list[dict[str, Any]]:
        sentence = range(len(self))[sentence]
        rows = slice(self.ends[sentence - 1] if sentence else 0, self.ends[sentence])
        figures = (c[rows].tolist() for c in (self.log10_probability, self.ngram_length, self.oov))
        terms = zip(self.token[rows], *figures, strict=True)
        return [dict(zip(_COLUMNS, term, strict=True)) for term in terms]
