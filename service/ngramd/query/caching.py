"""Keeping the best next words of frequent contexts in a cache that the caller provides."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
import xxhash

from ngramd.jit import Floats, Ids
from ngramd.query.distribution import find_context
from ngramd.query.mixture import MixtureScorer
from ngramd.query.scorer import ModelScorer, Scorer

# A context is frequent, and its next words worth caching, from this many distinct ones on.
_FREQUENT_CONTINUATIONS = 2


class Cache(Protocol):
    def fetch(self, key: str, compute: Callable[[], bytes]) -> bytes:
        """What `compute` returns, or returned earlier for this key. Keys hold no caller's text."""


def cached_words(
    scorer: Scorer,
    context: Ids,
    question: object,
    search: Callable[[], tuple[Ids, Floats]],
    cache: Cache | None,
) -> tuple[Ids, Floats]:
    """What `search` returns. The text of `question` tells it from other searches of the context."""
    key, frequent = ("", False) if cache is None else _key(scorer, context)
    if cache is None or not frequent:
        return search()

    def compute() -> bytes:
        ids, probabilities = search()
        return probabilities.tobytes() + ids.tobytes()

    packed = cache.fetch(key + xxhash.xxh3_128_hexdigest(repr(question).encode()), compute)
    count = len(packed) // 12
    return np.frombuffer(packed, np.int32, count, 8 * count), np.frombuffer(packed, float, count)


def _key(scorer: Scorer, context: Ids) -> tuple[str, bool]:
    """All that the distribution after a context depends on, and whether it is frequent."""
    if isinstance(scorer, MixtureScorer):
        keys = [
            (part.weight, *_key(part.scorer, part.from_union[context])) for part in scorer.parts
        ]
        joined = "+".join(f"{weight}*{key}" for weight, key, _ in keys)
        return f"({joined})", any(frequent for _, _, frequent in keys)
    assert isinstance(scorer, ModelScorer), "nothing else may reach a cache that callers share"
    found = find_context(scorer.trie, scorer.rule, context)
    key = f"{scorer.fingerprint}{scorer.smoothing.key}{found.orders.tolist()}{found.nodes.tolist()}"
    return key, bool(found.stops[-1] - found.starts[-1] >= _FREQUENT_CONTINUATIONS)
