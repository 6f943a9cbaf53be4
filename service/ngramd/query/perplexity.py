"""Perplexity of a stream of sentences, and of each document in one."""

import math
import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ngramd.arguments import check_batch
from ngramd.errors import InvalidInput
from ngramd.jit import Bytes, Floats, Ids, Integers, kernel
from ngramd.machine import select, u
from ngramd.query.framing import frame
from ngramd.query.scorer import Scorer
from ngramd.query.sentences import score_tokens, token_logs
from ngramd.text.batches import batches
from ngramd.text.tokenizer import Sentence

# The columns of a tally, which adds up over sentences. Matches by n-gram length follow them.
_LOG_KNOWN, _LOG_UNKNOWN, _SENTENCES, _TOKENS, _OOV, _ZEROS, _OVERLAPS, _MATCHES = range(8)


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
def _tally(
    ids: Ids, ends: Ids, logs: Floats, lengths: Bytes, bos: int, unk: int, order: int
) -> Floats:
    """A tally for each sentence."""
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
            shortfalls += (length < min(token - first + 1, order)) | (is_unknown & (length == 1))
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
) -> Perplexity:
    check_batch(sentences, "sentences")
    total = np.zeros(_MATCHES + scorer.order)
    for tallies in _sentence_tallies(scorer, sentences, bos, eos, oov_penalty):
        total += tallies.sum(axis=0)
    return _figures(total.tolist())


def document_perplexities(
    scorer: Scorer,
    documents: Iterable[str],
    prose: bool = False,
    bos: bool | None = None,
    eos: bool | None = None,
    oov_penalty: float = 0.0,
) -> tuple[Perplexity, list[Perplexity]]:
    """The figures of all documents together, and of each."""
    check_batch(documents, "documents")
    return next(running_perplexities(scorer, [documents], prose, bos, eos, oov_penalty))


def running_perplexities(
    scorer: Scorer,
    groups: Iterable[Iterable[str]],
    prose: bool = False,
    bos: bool | None = None,
    eos: bool | None = None,
    oov_penalty: float = 0.0,
) -> Iterator[tuple[Perplexity, list[Perplexity]]]:
    """For each group of documents, the figures of all so far, and of each in the group."""
    total = np.zeros(_MATCHES + scorer.order)
    for documents in groups:
        tallies = _document_tallies(scorer, documents, prose, bos, eos, oov_penalty)
        total += tallies.sum(axis=0)
        yield _figures(total.tolist()), list(map(_figures, tallies.tolist()))


def _document_tallies(
    scorer: Scorer,
    documents: Iterable[str],
    prose: bool,
    bos: bool | None,
    eos: bool | None,
    oov_penalty: float,
) -> Floats:
    sentences: list[str] = []
    sizes = []
    for document in documents:
        if not isinstance(document, str):
            raise InvalidInput("A document must be a string.", "documents")
        pieces = scorer.tokenizer.sentences(document, prose)
        sentences += pieces
        sizes.append(len(pieces))
    owners: Integers = np.repeat(np.arange(len(sizes)), sizes)
    totals = np.zeros((len(sizes), _MATCHES + scorer.order))
    for tallies in _sentence_tallies(scorer, sentences, bos, eos, oov_penalty):
        np.add.at(totals, owners[: len(tallies)], tallies)
        owners = owners[len(tallies) :]
    return totals


def refuse_unnormalized(scorer: Scorer) -> None:
    if not scorer.normalized:
        raise InvalidInput(
            "stupid_backoff gives scores that do not sum to 1, so it has no perplexity: "
            "choose another smoothing.",
            "smoothing",
        )


def _sentence_tallies(
    scorer: Scorer,
    sentences: Iterable[Sentence],
    bos: bool | None,
    eos: bool | None,
    oov_penalty: float,
) -> Iterator[Floats]:
    refuse_unnormalized(scorer)
    vocabulary = scorer.vocabulary
    for batch in batches(sentences, operator.length_hint):
        scored = score_tokens(scorer, frame(scorer, batch, bos, eos), oov_penalty)
        ids, ends, logs = scored.framed.ids, scored.framed.ends, token_logs(scorer, scored)
        yield _tally(ids, ends, logs, scored.lengths, vocabulary.bos, vocabulary.unk, scorer.order)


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
