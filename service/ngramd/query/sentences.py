"""Scores of whole sentences."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ngramd.arguments import OOV_PENALTY, check_batch
from ngramd.jit import Bytes, Flags, Floats, Ids, Integers, helper, kernel
from ngramd.machine import u
from ngramd.query.framing import Framed, frame, token_texts
from ngramd.query.groups import Groups
from ngramd.query.scorer import Scorer
from ngramd.text.cutting import Cuts
from ngramd.text.tokenizer import Sentence

BATCH_SENTENCES = 1024  # their text and ids stay in the processor's cache between stages

_NEAR_UNDERFLOW = 1e-100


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


class Scored(NamedTuple):
    """A batch with each id's probability, before the penalties of its unknown words."""

    framed: Framed
    probabilities: Floats
    lengths: Bytes
    oov_penalty: float


@helper
def _characters(cuts: Cuts, token: int) -> int:
    count = 0
    for byte in cuts.text[cuts.starts[token] : cuts.ends[token]]:
        count += byte & 0xC0 != 0x80
    return count


@kernel
def penalties(cuts: Cuts, unknown: Ids, oov_penalty: float) -> Floats:
    """The log10 cost of each unknown token. One that is listed many times is read only once."""
    costs, characters = np.empty(len(unknown)), np.zeros(len(cuts.starts), np.int32)
    for index, token in enumerate(unknown):
        characters[token] = characters[token] or _characters(cuts, token)
        costs[index] = oov_penalty * characters[token]
    return costs


@kernel
def _sum_sentences(
    ids: Ids, ends: Ids, probabilities: Floats, bos: int, unk: int
) -> tuple[Floats, Integers, Integers]:
    logs = np.empty(len(ends))
    tokens, oov = np.empty(len(ends), np.int64), np.empty(len(ends), np.int64)
    start = 0
    for sentence, end in enumerate(ends):
        start += start < end and ids[start] == bos
        log, product, unknowns = 0.0, 1.0, 0
        for token in range(u(start), u(end)):
            # A logarithm costs more than a token's lookup, so take as few as precision allows.
            if _NEAR_UNDERFLOW < product * probabilities[token] < 1 / _NEAR_UNDERFLOW:
                product *= probabilities[token]
            else:
                log += math.log10(product) + math.log10(probabilities[token])
                product = 1.0
            unknowns += ids[token] == unk
        logs[sentence] = log + math.log10(product)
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
) -> Scores:
    def score_from(start: int) -> Scores:
        framed = frame(scorer, sentences[start : start + BATCH_SENTENCES], bos, eos)
        return sum_scores(scorer, score_tokens(scorer, framed, oov_penalty), detail)

    if not isinstance(sentences, list | tuple):
        check_batch(sentences, "sentences")
        sentences = list(sentences)
    if len(sentences) <= BATCH_SENTENCES:
        return score_from(0)
    starts = range(0, len(sentences), BATCH_SENTENCES)
    if threads > 1:
        with ThreadPoolExecutor(threads) as pool:
            parts = list(pool.map(score_from, starts))
    else:
        parts = list(map(score_from, starts))
    return Scores(
        log10_probability=np.concatenate([part.log10_probability for part in parts]),
        tokens=np.concatenate([part.tokens for part in parts]),
        oov=np.concatenate([part.oov for part in parts]),
        terms=Terms.joined([part.terms for part in parts if part.terms]) if detail else None,
    )


def score_tokens(scorer: Scorer, framed: Framed, oov_penalty: float) -> Scored:
    oov_penalty = OOV_PENALTY.check(oov_penalty)
    return Scored(framed, *scorer.probabilities(framed.ids, framed.positions), oov_penalty)


def token_logs(scorer: Scorer, scored: Scored) -> Floats:
    """The log10 probability of each id, with any penalty."""
    framed = scored.framed
    with np.errstate(divide="ignore", invalid="ignore"):
        logs: Floats = np.log10(scored.probabilities)
    if scored.oov_penalty:
        costs = penalties(framed.cuts, framed.unknown, scored.oov_penalty)
        logs[framed.ids == scorer.vocabulary.unk] -= costs
    return logs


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
    framed = scored.framed
    predicted = framed.ids != scorer.vocabulary.bos
    ids = framed.ids[predicted]
    return Terms(
        ends=tokens.cumsum(),
        token=token_texts(scorer, ids, framed.unknown, framed.cuts),
        log10_probability=token_logs(scorer, scored)[predicted],
        ngram_length=scored.lengths[predicted].astype(np.int64),
        oov=ids == scorer.vocabulary.unk,
    )
