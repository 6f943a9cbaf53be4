"""Ranking a caller's candidates for a gap in a sentence, by Bayes' rule."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ngramd.errors import InvalidInput
from ngramd.jit import Floats, Integers
from ngramd.query.scorer import Scorer
from ngramd.query.sentences import score
from ngramd.spelling.batches import batches
from ngramd.text.tokenizer import Sentence, Tokenizer

# About what it costs to spell out a letter, so that a word is not likely just for being unknown.
DEFAULT_OOV_PENALTY = 1.5
# Each candidate is scored in its whole sentence, so a query costs context times candidates.
MOST_SCORED_CHARACTERS = 100_000_000
LARGEST_NUMBER = 1e100


@dataclass(slots=True)
class RankedCandidate:
    index: int
    text: Sentence
    log10_probability: float
    score: float
    posterior: float


class _Query(NamedTuple):
    left: Sentence
    right: Sentence
    texts: list[Sentence]
    priors: list[float]


def rank(
    scorer: Scorer,
    queries: Sequence[Mapping[str, Any]],
    lm_weight: float = 1.0,
    word_bonus: float = 0.0,
    oov_penalty: float = DEFAULT_OOV_PENALTY,
    bos: bool | None = None,
    eos: bool | None = None,
) -> list[list[RankedCandidate]]:
    """Each query's candidates, best first, with ties in the order given.

    score = lm_weight * log10 P(sentence) + log10_prior + word_bonus * the candidate's tokens
    """
    _number(word_bonus, "word_bonus", "word_bonus")
    if _number(lm_weight, "lm_weight", "lm_weight") < 0:
        raise InvalidInput(f"lm_weight is {lm_weight}: give 0 or more.", "lm_weight")
    parsed = list(map(_parse, queries))
    _check_size(parsed)
    texts = [text for query in parsed for text in query.texts]
    if not texts:
        return [[] for _ in parsed]

    lengths = np.diff(scorer.tokenizer.cut(texts, "queries").sentence_ends, prepend=0)
    priors = np.array([prior for query in parsed for prior in query.priors]) + word_bonus * lengths
    logs = np.concatenate(
        [
            score(scorer, sentences, bos, eos, oov_penalty).log10_probability
            for sentences in batches(_sentences(scorer.tokenizer, parsed), len)
        ]
    )
    scores = priors + lm_weight * logs if lm_weight else priors

    sizes = [len(query.texts) for query in parsed]
    owners = np.repeat(np.arange(len(parsed)), sizes)
    posteriors = _posteriors(scores, priors, owners)
    order = np.lexsort((-posteriors, -scores, owners))
    indexes = order - (np.cumsum(sizes) - sizes)[owners]
    figures = (column[order].tolist() for column in (logs, scores, posteriors))
    ranked = map(RankedCandidate, indexes.tolist(), [texts[i] for i in order.tolist()], *figures)
    return [list(itertools.islice(ranked, size)) for size in sizes]


def _posteriors(scores: Floats, priors: Floats, owners: Integers) -> Floats:
    """Where the model rules out all of a query's candidates, their priors decide."""
    possible = np.bincount(owners, scores > -np.inf) > 0
    scores = np.where(possible[owners], scores, priors)
    best = np.full(len(possible), -np.inf)
    np.maximum.at(best, owners, scores)
    odds: Floats = 10.0 ** (scores - best[owners])
    return odds / np.bincount(owners, odds)[owners]


def _sentences(tokenizer: Tokenizer, queries: list[_Query]) -> Iterator[Sentence]:
    for left, right, texts, _ in queries:
        for text in texts:
            if isinstance(left, str) and isinstance(text, str) and isinstance(right, str):
                yield tokenizer.join((left, text, right))
            else:
                parts = (
                    tokenizer.split(p) if isinstance(p, str) else p for p in (left, text, right)
                )
                yield list(itertools.chain.from_iterable(parts))


def _parse(query: Mapping[str, Any]) -> _Query:
    _check_keys(query, "A query", "candidates", "left", "right")
    if not isinstance(query["candidates"], list | tuple):
        raise InvalidInput("A query's candidates must be a list.", "queries")
    parsed = _Query(_text(query.get("left", "")), _text(query.get("right", "")), [], [])
    for candidate in query["candidates"]:
        text, prior = (candidate, 0.0) if type(candidate) is str else _candidate(candidate)
        parsed.texts.append(text)
        parsed.priors.append(prior)
    return parsed


def _candidate(given: object) -> tuple[Sentence, float]:
    if not isinstance(given, Mapping):
        return _text(given), 0.0
    _check_keys(given, "A candidate", "text", "log10_prior")
    return _text(given["text"]), _number(given.get("log10_prior", 0.0), "log10_prior", "queries")


def _check_keys(given: object, what: str, required: str, *optional: str) -> None:
    if (
        not isinstance(given, Mapping)
        or required not in given
        or given.keys() - {required, *optional}
    ):
        raise InvalidInput(
            f"{what} must be an object with `{required}`, and may have only "
            f"{' and '.join(f'`{key}`' for key in optional)} besides.",
            "queries",
        )


def _text(given: object) -> Sentence:
    if isinstance(given, str) or (
        isinstance(given, list | tuple) and all(isinstance(token, str) for token in given)
    ):
        return given
    raise InvalidInput("A context or candidate must be a string or a list of strings.", "queries")


def _number(given: object, name: str, field: str) -> float:
    if not isinstance(given, int | float) or not abs(given) <= LARGEST_NUMBER:
        raise InvalidInput(f"{name} must be a number within ±{LARGEST_NUMBER:g}.", field)
    return float(given)


def _check_size(queries: list[_Query]) -> None:
    def characters(text: Sentence) -> int:
        return len(text) if isinstance(text, str) else sum(map(len, text)) + len(text)

    total = sum((characters(q.left) + characters(q.right)) * len(q.texts) for q in queries)
    if total > MOST_SCORED_CHARACTERS:
        raise InvalidInput(
            f"The contexts times their candidates come to {total:,} characters, and the limit is "
            f"{MOST_SCORED_CHARACTERS:,}: send only the sentence around each gap.",
            "queries",
        )
