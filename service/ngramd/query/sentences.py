"""Scores of whole sentences."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from operator import length_hint
from typing import Any

import numpy as np

from ngramd.arguments import check_batch
from ngramd.jit import Flags, Floats, Ids, Integers, helper, kernel
from ngramd.machine import u
from ngramd.pacing import checkpoint, reserve
from ngramd.query.adapting.adapter import Adapter
from ngramd.query.framing import frame, token_texts
from ngramd.query.groups import Groups
from ngramd.query.scorer import Scorer
from ngramd.query.token_scores import Scored, penalties, score_tokens, token_logs
from ngramd.text.batches import BATCH_CHARACTERS, batches
from ngramd.text.tokenizer import Sentence

BATCH_SENTENCES = 1024  # their text and ids stay in the processor's cache between stages

_NEAR_UNDERFLOW = 1e-200
_FACTORS_AT_ONCE = 32
_TERM_BYTES = 100


@dataclass(frozen=True, eq=False)
class Terms(Groups[dict[str, Any]]):
    """A row for each prediction, in a group for each sentence."""

    token: list[str]
    log10_probability: Floats
    ngram_length: Integers
    oov: Flags

    def _row(self, *values: Any) -> dict[str, Any]:
        token, log, length, oov = values
        return {"token": token, "log10_probability": log, "ngram_length": length, "oov": oov}


@dataclass(frozen=True)
class Scores:
    """A column for each figure, with a row for each sentence. Zero probability is -inf."""

    log10_probability: Floats
    tokens: Integers
    oov: Integers
    terms: Terms | None = None

    def __len__(self) -> int:
        return len(self.tokens)

    @property
    def probability(self) -> Floats:
        with np.errstate(over="ignore"):
            return 10.0**self.log10_probability

    @property
    def perplexity(self) -> Floats:
        """Infinite for a zero probability, and NaN for no tokens."""
        with np.errstate(all="ignore"):
            return 10.0 ** (-self.log10_probability / self.tokens)


@helper
def _log10_product(probabilities: Floats, start: int, end: int) -> float:
    """A logarithm costs more than a token's lookup, so this takes as few as precision allows."""
    log = 0.0
    for first in range(start, end, _FACTORS_AT_ONCE):
        factors, product = range(u(first), u(min(first + _FACTORS_AT_ONCE, end))), 1.0
        for token in factors:
            product *= probabilities[token]
        if _NEAR_UNDERFLOW < product < 1 / _NEAR_UNDERFLOW:
            log += math.log10(product)
        else:
            for token in factors:
                log += math.log10(probabilities[token])
    return log


@kernel
def _sum_sentences(
    ids: Ids, ends: Ids, probabilities: Floats, bos: int, unk: int
) -> tuple[Floats, Integers, Integers]:
    logs = np.empty(len(ends))
    tokens, oov = np.empty(len(ends), np.int64), np.empty(len(ends), np.int64)
    start = 0
    for sentence, end in enumerate(ends):
        start += start < end and ids[start] == bos
        unknowns = 0
        for token in range(u(start), u(end)):
            unknowns += ids[token] == unk
        logs[sentence] = _log10_product(probabilities, start, end)
        tokens[sentence], oov[sentence], start = end - start, unknowns, end
    return logs, tokens, oov


def score(
    scorer: Scorer,
    sentences: Sequence[Sentence],
    bos: bool | None = None,
    eos: bool | None = None,
    oov_penalty: float = 0.0,
    detail: bool = False,
    threads: int = 1,
    adapter: Adapter | None = None,
) -> Scores:
    """With an adapter the sentences go on with its document, in order, and so in one thread."""

    def score_batch(batch: Sequence[Sentence]) -> Scores:
        scored = score_tokens(scorer, frame(scorer, batch, bos, eos), oov_penalty)
        return sum_scores(scorer, adapter.adapt(scored) if adapter else scored, detail)

    if not isinstance(sentences, list | tuple):
        check_batch(sentences, "sentences")
        sentences = list(sentences)
    if len(sentences) <= 1:
        return score_batch(sentences)
    if threads > 1 and not adapter:
        with ThreadPoolExecutor(threads) as pool:
            parts = list(pool.map(score_batch, sentence_batches(sentences)))
    else:
        parts = list(map(score_batch, sentence_batches(sentences)))
    if len(parts) == 1:
        return parts[0]
    return Scores(
        log10_probability=np.concatenate([part.log10_probability for part in parts]),
        tokens=np.concatenate([part.tokens for part in parts]),
        oov=np.concatenate([part.oov for part in parts]),
        terms=Terms.joined([part.terms for part in parts if part.terms]) if detail else None,
    )


def sentence_batches(sentences: Sequence[Sentence]) -> Iterator[Sequence[Sentence]]:
    """Ordinary sentences are taken by their number, which spares a Python loop over them."""
    for start in range(0, len(sentences) or 1, BATCH_SENTENCES):
        if start:
            checkpoint()
        batch = sentences[start : start + BATCH_SENTENCES]
        if sum(map(length_hint, batch)) <= 2 * BATCH_CHARACTERS:
            yield batch
        else:
            yield from batches(batch, length_hint)


def sum_scores(scorer: Scorer, scored: Scored, detail: bool = False) -> Scores:
    framed, vocabulary = scored.framed, scorer.vocabulary
    logs, tokens, oov = _sum_sentences(
        framed.ids, framed.ends, scored.probabilities, vocabulary.bos, vocabulary.unk
    )
    if scored.oov_penalty:
        costs = penalties(framed.cuts, framed.unknown, scored.oov_penalty)
        logs -= np.bincount(np.repeat(np.arange(len(oov)), oov), costs, len(oov))
    return Scores(logs, tokens, oov, _terms(scorer, scored, tokens) if detail else None)


def _terms(scorer: Scorer, scored: Scored, tokens: Integers) -> Terms:
    framed = scored.unadapted or scored.framed
    reserve(_TERM_BYTES * len(framed.ids))
    predicted = framed.ids != scorer.vocabulary.bos
    return Terms(
        ends=tokens.cumsum(),
        token=token_texts(scorer, framed.ids[predicted], framed.unknown, framed.cuts),
        log10_probability=token_logs(scorer, scored)[predicted],
        ngram_length=scored.lengths[predicted].astype(np.int64),
        oov=scored.framed.ids[predicted] == scorer.vocabulary.unk,
    )
