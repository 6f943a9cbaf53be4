"""Perplexity of a stream of sentences, and of each document in one."""

import functools
import math
import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ngramd.arguments import check_batch
from ngramd.jit import Bytes, Floats, kernel
from ngramd.machine import select, u
from ngramd.pacing import checkpoint, reserve
from ngramd.query.adapting.adapter import Adapter
from ngramd.query.documents import document_batches
from ngramd.query.framing import Framed
from ngramd.query.scorer import Scorer, refuse_unnormalized
from ngramd.query.token_scores import LEARNT, Scored, score_in_pieces, token_logs
from ngramd.text.batches import batches
from ngramd.text.tokenizer import Sentence

# The columns of a tally, which adds up over sentences. Matches by n-gram length follow them.
_LOG_KNOWN, _LOG_UNKNOWN, _SENTENCES, _TOKENS, _OOV, _ZEROS, _OVERLAPS, _MATCHES = range(8)

_FIGURES_BYTES = 600
_FIGURES_AT_ONCE = 1000


@dataclass(frozen=True)
class Perplexity:
    """A perplexity is infinite after a zero probability, and NaN for no tokens."""

    perplexity: float
    perplexity_excluding_oov: float
    cross_entropy_bits: float
    log10_probability: float
    sentences: int
    tokens: int
    oov: int
    zero_probability_tokens: int
    matches: list[int]  # tokens by the length of their matched n-gram, unigrams first
    overlap: float  # the share of sentences whose every n-gram is in the model


@kernel
def _tally(framed: Framed, logs: Floats, lengths: Bytes, bos: int, unk: int, order: int) -> Floats:
    """A tally for each sentence."""
    ids, ends = framed.ids, framed.ends
    tallies = np.zeros((len(ends), _MATCHES + order))
    first = 0
    for sentence, end in enumerate(ends):
        tally = tallies[sentence]
        start = first + (first < end and ids[first] == bos)
        known = unknown = 0.0
        oov = zeros = shortfalls = 0
        for token in range(start, end):
            log, length, is_unknown = logs[u(token)], lengths[u(token)], ids[u(token)] == unk
            known += select(is_unknown, 0.0, log)
            unknown += select(is_unknown, log, 0.0)
            oov += is_unknown
            zeros += log == -np.inf
            longest = min(framed.positions[u(token)] + 1, order)
            is_unlisted = (is_unknown | (ids[u(token)] == LEARNT)) & (length == 1)
            shortfalls += (length < longest) | is_unlisted
            tally[u(_MATCHES + length - 1)] += 1
        tally[_LOG_KNOWN], tally[_LOG_UNKNOWN] = known, unknown
        tally[_SENTENCES], tally[_TOKENS], tally[_OOV], tally[_ZEROS] = 1, end - start, oov, zeros
        tally[_OVERLAPS] = shortfalls == 0
        first = end
    return tallies


def perplexity(
    scorer: Scorer,
    sentences: Iterable[Sentence],
    bos: bool | None = None,
    eos: bool | None = None,
    oov_penalty: float = 0.0,
    adapter: Adapter | None = None,
) -> Perplexity:
    check_batch(sentences, "sentences")
    refuse_unnormalized(scorer)
    total = np.zeros(_MATCHES + scorer.order)
    for batch in batches(sentences, operator.length_hint):
        pieces = score_in_pieces(scorer, batch, bos, eos, oov_penalty)
        total += _tallies(scorer, map(adapter.adapt, pieces) if adapter else pieces).sum(axis=0)
    return _figures(total.tolist())


def running_perplexities(
    scorer: Scorer,
    groups: Iterable[Iterable[str]],
    prose: bool = False,
    bos: bool | None = None,
    eos: bool | None = None,
    oov_penalty: float = 0.0,
    adapter: Adapter | None = None,
) -> Iterator[tuple[Perplexity, list[Perplexity]]]:
    """For each group of documents, the figures of all so far, and of each in the group."""
    refuse_unnormalized(scorer)
    total, earlier = np.zeros(_MATCHES + scorer.order), 0
    for group in groups:
        documents = list(group)
        reserve(_FIGURES_BYTES * len(documents))
        tallies = np.zeros((len(documents), len(total)))
        for batch, owners in document_batches(scorer.tokenizer, documents, prose):
            pieces = score_in_pieces(scorer, batch, bos, eos, oov_penalty)
            if adapter:
                pieces = map(functools.partial(adapter.adapt, documents=earlier + owners), pieces)
            np.add.at(tallies, owners, _tallies(scorer, pieces))
        total, earlier = total + tallies.sum(axis=0), earlier + len(documents)
        each: list[Perplexity] = []
        for start in range(0, len(tallies), _FIGURES_AT_ONCE):
            checkpoint()
            each += map(_figures, tallies[start : start + _FIGURES_AT_ONCE].tolist())
        yield _figures(total.tolist()), each


def _tallies(scorer: Scorer, pieces: Iterable[Scored]) -> Floats:
    """A tally for each sentence of a batch, from the pieces in which the batch was scored."""
    markers = scorer.vocabulary.bos, scorer.vocabulary.unk
    parts = [
        _tally(piece.framed, token_logs(scorer, piece), piece.lengths, *markers, scorer.order)
        for piece in pieces
    ]
    if len(parts) == 1:
        return parts[0]
    tallies: Floats = np.sum(parts, axis=0)
    tallies[:, [_SENTENCES, _OVERLAPS]] //= len(parts)
    return tallies


def _figures(tally: list[float]) -> Perplexity:
    known, log = tally[_LOG_KNOWN], tally[_LOG_KNOWN] + tally[_LOG_UNKNOWN]
    sentences, tokens, oov, zeros, overlaps, *matches = map(int, tally[_SENTENCES:])
    return Perplexity(
        perplexity=_power_of_ten(_share(-log, tokens)),
        perplexity_excluding_oov=_power_of_ten(_share(-known, tokens - oov)),
        cross_entropy_bits=_share(-log, tokens) * math.log2(10),
        log10_probability=log,
        sentences=sentences,
        tokens=tokens,
        oov=oov,
        zero_probability_tokens=zeros,
        matches=matches,
        overlap=overlaps / max(sentences, 1),
    )


def _share(total: float, count: int) -> float:
    return total / count if count else math.nan


def _power_of_ten(exponent: float) -> float:
    return math.inf if exponent > 308 else float(10.0**exponent)
