"""Linear mixtures of models, over the union of their vocabularies."""

import bisect
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import xxhash

from ngramd.errors import InvalidInput
from ngramd.jit import Bytes, Floats, Ids
from ngramd.pacing import checkpoint
from ngramd.query.scorer import Scorer, Wanted, ranked
from ngramd.query.unions import union_of
from ngramd.text.tokenizers.table import shared_tokenizer

_WEIGHT_TOLERANCE = 1e-6
_WIDENING = 4


class Part(NamedTuple):
    scorer: Scorer
    weight: float
    to_union: Ids
    from_union: Ids  # <unk> for the words that the part lacks

    @property
    def unknown_share(self) -> float:
        """The share of the part's <unk> that goes to <unk> itself, and to each word it lacks."""
        return 1 / (len(self.from_union) - len(self.to_union) + 1)


class MixtureScorer(Scorer):
    """Each part shares its <unk> evenly among <unk> and the words that it lacks."""

    def __init__(self, parts: Sequence[tuple[Scorer, float]]) -> None:
        _check(parts)
        scorers = [scorer for scorer, _ in parts]
        total = math.fsum(weight for _, weight in parts)
        self.tokenizer = shared_tokenizer([scorer.tokenizer for scorer in scorers])
        self.vocabulary, to_union, from_union = union_of(scorers)
        self.fingerprint = xxhash.xxh3_128_hexdigest(
            "".join(s.fingerprint for s in scorers).encode()
        )
        self.order = max(scorer.order for scorer in scorers)
        self.normalized = all(scorer.normalized for scorer in scorers)
        self.has_bos = any(scorer.has_bos for scorer in scorers)
        self.has_eos = any(scorer.has_eos for scorer in scorers)
        self.backs_off = all(scorer.backs_off for scorer in scorers)
        self.parts = [
            Part(scorer, weight / total, to_union=to, from_union=back)
            for (scorer, weight), to, back in zip(parts, to_union, from_union, strict=True)
        ]

    def part_probabilities(self, ids: Ids, positions: Bytes) -> list[tuple[Floats, Bytes]]:
        """What each part, before its weight, says of the union's ids."""
        results = []
        for part in self.parts:
            own_ids = part.from_union.take(ids)
            probabilities, lengths = part.scorer.probabilities(own_ids, positions)
            probabilities[own_ids == part.scorer.vocabulary.unk] *= part.unknown_share
            results.append((probabilities, lengths))
        return results

    def probabilities(self, ids: Ids, positions: Bytes) -> tuple[Floats, Bytes]:
        mixed, longest = np.zeros(len(ids)), np.zeros(len(ids), np.uint8)
        results = self.part_probabilities(ids, positions)
        for part, (probabilities, lengths) in zip(self.parts, results, strict=True):
            mixed += part.weight * probabilities
            np.maximum(longest, lengths, out=longest)
        return mixed, longest

    def distribution(self, context: Ids) -> Floats:
        mixed = np.zeros(len(self.vocabulary))
        for part in self.parts:
            own = part.scorer.distribution(part.from_union[context])
            own[part.scorer.vocabulary.unk] *= part.unknown_share
            mixed += part.weight * own.take(part.from_union)
        return mixed

    def _search_best(self, context: Ids, wanted: Wanted) -> tuple[Ids, Floats]:
        """Score each part's best words, and more of them until no other word could win."""
        depth = 2 * wanted.k
        while depth < len(wanted.ids) // _WIDENING:
            offers = [self._offer(part, context, wanted, depth) for part in self.parts]
            ids = np.unique(np.concatenate([ids for ids, _ in offers]))
            ids, probabilities = ranked(ids, self.after(context, ids), wanted.k)
            bound = sum(bound for _, bound in offers)
            if len(ids) == wanted.k and probabilities[-1] > bound * (1 + 1e-12):
                return ids, probabilities
            checkpoint()
            depth *= _WIDENING
        return self._sort_best(context, wanted)

    def _offer(self, part: Part, context: Ids, wanted: Wanted, depth: int) -> tuple[Ids, float]:
        """A part's best words, and the most that it can add to any other."""
        own_context, unk = part.from_union[context], part.scorer.vocabulary.unk
        first, end = (
            bisect.bisect_left(part.to_union.data, edge)
            for edge in (wanted.ids.start, wanted.ids.stop)
        )
        own_wanted = Wanted(range(first, end), wanted.least_kind, min(depth, end - first))
        ids, probabilities = part.scorer.best(own_context, own_wanted)
        unknown = part.scorer.after(own_context, np.array([unk], np.int32))[0] * part.unknown_share
        last = probabilities[-1] if len(ids) == depth else 0.0
        return part.to_union[ids], part.weight * max(last, unknown)


def _check(parts: Sequence[tuple[Scorer, float]]) -> None:
    if not parts:
        raise InvalidInput("A mixture needs at least one model.", "model")
    total = math.fsum(weight for _, weight in parts)
    if abs(total - 1) > _WEIGHT_TOLERANCE:
        raise InvalidInput(f"The weights of a mixture must sum to 1, not {total:g}.", "model")
