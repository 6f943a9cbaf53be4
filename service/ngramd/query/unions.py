"""The merged vocabularies of recent mixtures, kept within a bound."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ngramd.jit import Ids
from ngramd.pacing import checkpoint, reserve
from ngramd.query.scorer import Scorer
from ngramd.store.vocabulary import Vocabulary
from ngramd.store.vocabulary_union import merge_vocabularies

KEPT_BYTES = 160 << 20

_MOST_KEPT = 64


class Union(NamedTuple):
    vocabulary: Vocabulary
    to_union: list[Ids]  # for each part
    from_union: list[Ids]  # <unk> for the words that the part lacks

    @property
    def size(self) -> int:
        arrays = [*self.vocabulary.arrays.values(), *self.to_union, *self.from_union]
        return sum(array.nbytes for array in arrays)


_unions: OrderedDict[tuple[str, ...], Union] = OrderedDict()
_lock = threading.Lock()


def union_of(scorers: Sequence[Scorer]) -> Union:
    """It is built outside the lock: two threads may both build one, but neither waits."""
    key = tuple(scorer.fingerprint for scorer in scorers)
    with _lock:
        if key in _unions:
            _unions.move_to_end(key)
            return _unions[key]
    union = _build([scorer.vocabulary for scorer in scorers])
    with _lock:
        union = _unions.setdefault(key, union)
        while len(_unions) > _MOST_KEPT or (
            len(_unions) > 1 and sum(each.size for each in _unions.values()) > KEPT_BYTES
        ):
            _unions.popitem(last=False)
    return union


def _build(vocabularies: list[Vocabulary]) -> Union:
    reserve(sum(array.nbytes for each in vocabularies for array in each.arrays.values()))
    merged, to_union = merge_vocabularies(vocabularies)
    from_union = [np.full(len(merged), each.unk, np.int32) for each in vocabularies]
    for to, back in zip(to_union, from_union, strict=True):
        checkpoint()
        back[to] = np.arange(len(to))
    return Union(merged, to_union=to_union, from_union=from_union)
