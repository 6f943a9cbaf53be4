"""Ranking a caller's candidates for a gap in a sentence, by Bayes' rule."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ngramd.arguments import LM_WEIGHT, LOG10_PRIOR, RANK_OOV_PENALTY, WORD_BONUS, check_batch
from ngramd.errors import InvalidInput
from ngramd.jit import Floats, Integers
from ngramd.query.adapting.adapter import Adapter
from ngramd.query.adapting.fillers import score_adapted_fillers
from ngramd.query.gaps import Gap, score_fillers
from ngramd.query.groups import Groups
from ngramd.query.scorer import Scorer
from ngramd.text.batches import batches
from ngramd.text.tokenizer import Sentence

_QUERY_KEYS = frozenset(("candidates", "left", "right"))
_CANDIDATE_KEYS = frozenset(("text", "log10_prior"))
_ONLY_STRINGS = frozenset((str,))
_LISTS = list, tuple
_MAPPINGS = dict, Mapping  # the first is told much sooner
_WINDOW = 50  # about the characters of context that are scored again with each candidate


@dataclass(slots=True)
class RankedCandidate:
    index: int
    text: Sentence
    log10_probability: float
    score: float
    posterior: float


@dataclass(frozen=True, eq=False)
class Rankings(Groups[RankedCandidate]):
    """A row for each candidate, in a group for each query."""

    index: Integers
    text: list[Sentence]
    log10_probability: Floats
    score: Floats
    posterior: Floats

    def _row(self, *values: Any) -> RankedCandidate:
        return RankedCandidate(*values)


def rank(
    scorer: Scorer,
    queries: Sequence[Mapping[str, Any]],
    lm_weight: float = LM_WEIGHT.default,
    word_bonus: float = WORD_BONUS.default,
    oov_penalty: float = RANK_OOV_PENALTY.default,
    bos: bool | None = None,
    eos: bool | None = None,
    adapter: Adapter | None = None,
) -> Rankings:
    """Each query's candidates, best first, with ties in the order given.

    score = lm_weight * log10 P(sentence) + log10_prior + word_bonus * the candidate's tokens
    """
    lm_weight, word_bonus = LM_WEIGHT.check(lm_weight), WORD_BONUS.check(word_bonus)
    check_batch(queries, "queries")
    gaps, texts, given_priors = _parse(queries)
    score = partial(score_adapted_fillers, adapter) if adapter else partial(score_fillers, scorer)
    scored = [score(batch, bos, eos, oov_penalty) for batch in batches(gaps, _size)]
    logs, lengths = map(np.concatenate, zip(*scored, strict=True))
    priors = np.array(given_priors) + word_bonus * lengths
    scores = priors + lm_weight * logs if lm_weight else priors

    sizes = np.array([len(gap.fillers) for gap in gaps], np.int64)
    owners, ends = np.arange(len(gaps)).repeat(sizes), sizes.cumsum()
    # Where the model rules out all of a query's candidates, their priors decide.
    deciding = np.where(np.bincount(owners, scores > -np.inf)[owners], scores, priors)
    order, firsts = np.lexsort((-deciding, owners)), (ends - sizes)[owners]
    odds = 10.0 ** (deciding[order] - deciding[order[firsts]])
    return Rankings(
        ends,
        order - firsts,
        list(map(texts.__getitem__, order.tolist())),
        logs[order],
        scores[order],
        odds / np.bincount(owners, odds)[owners],
    )


def _parse(queries: Sequence[Mapping[str, Any]]) -> tuple[list[Gap], list[Sentence], list[float]]:
    """Each query's gap, and the text and the prior of every candidate in turn."""
    gaps: list[Gap] = []
    texts: list[Sentence] = []
    priors: list[float] = []
    for query in queries:
        _check_keys(query, "A query", "candidates", _QUERY_KEYS)
        candidates = query["candidates"]
        if not isinstance(candidates, _LISTS):
            raise InvalidInput("A query's candidates must be a list.", "queries")
        own_priors: Sequence[float] = (0.0,) * len(candidates)
        if not _ONLY_STRINGS.issuperset(map(type, candidates)):
            candidates, own_priors = zip(*map(_candidate, candidates), strict=True)
        gaps.append(Gap(_text(query.get("left", "")), _text(query.get("right", "")), candidates))
        texts += candidates
        priors += own_priors
    return gaps, texts, priors


def _size(gap: Gap) -> int:
    return len(gap.left) + len(gap.right) + sum(map(len, gap.fillers), _WINDOW * len(gap.fillers))


def _candidate(given: object) -> tuple[Sentence, float]:
    if not isinstance(given, _MAPPINGS):
        return _text(given), 0.0
    _check_keys(given, "A candidate", "text", _CANDIDATE_KEYS)
    prior = given.get("log10_prior", LOG10_PRIOR.default)
    return _text(given["text"]), LOG10_PRIOR.check(prior, "queries")


def _check_keys(given: object, what: str, required: str, known: frozenset[str]) -> None:
    if not isinstance(given, _MAPPINGS) or required not in given or not known.issuperset(given):
        optional = " and ".join(f"`{key}`" for key in sorted(known - {required}))
        raise InvalidInput(
            f"{what} must be an object with `{required}`, and may have only {optional} besides.",
            "queries",
        )


def _text(given: object) -> Sentence:
    if isinstance(given, str) or (
        isinstance(given, _LISTS) and all(isinstance(token, str) for token in given)
    ):
        return given
    raise InvalidInput("A context or candidate must be a string or a list of strings.", "queries")
