"""The likeliest next words, as a keyboard or a search box needs them."""

import math
import sys
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ngramd.arguments import K
from ngramd.errors import InvalidInput
from ngramd.jit import Floats, Ids
from ngramd.pacing import checkpoint, reserve
from ngramd.query.adapting.adapter import Adapter
from ngramd.query.adapting.offers import best_known, best_new
from ngramd.query.caching import Cache, cached_words
from ngramd.query.framing import frame_context, token_texts
from ngramd.query.prefixes import (
    Completer,
    Question,
    best_completions,
)
from ngramd.query.scorer import Scorer
from ngramd.store.vocabulary import SYMBOL, UNKNOWN, WORD, Vocabulary
from ngramd.text.tokenizer import Sentence, join_sentences

_WORD_BYTES = 250
_WORDS_AT_ONCE = 2000


class NextWord(NamedTuple):
    word: str
    display: str
    probability: float
    log10_probability: float


@dataclass(frozen=True)
class NextWords:
    words: list[NextWord]
    remaining_probability: float  # of the words not listed; NaN for scores that do not sum to 1
    context: list[str]  # the tokens that the model's order let it use


def next_words(
    scorer: Scorer,
    context: Sentence,
    k: int | None,
    *,
    prefix: str,
    bos: bool | None,
    words_only: bool,
    prose: bool,
    complete: Completer,
    adapter: Adapter | None,
    cache: Cache | None,
) -> NextWords:
    """With an adapter, the context goes on with its document, and the cache is left alone."""
    earlier: list[str] = []
    if prose and isinstance(context, str):
        splitter, text = scorer.tokenizer.splitter, context
        context = splitter.last(text)
        if adapter:
            earlier = splitter.split(text)[: -1 if context else None]
    framed = frame_context(scorer, context, bos)
    question = Question(
        framed.ids,
        _folded_prefix(scorer, prefix),
        complete,
        least_kind=WORD if words_only else UNKNOWN if k is None else SYMBOL,
        k=sys.maxsize if k is None else min(K.check(k), sys.maxsize),
    )
    if adapter:
        if earlier:
            adapter.read(earlier, "context")
        adapter.read([context], "context", bos, eos=False)
        words = _adapted_words(adapter, question)
    else:
        words = _listed(scorer.vocabulary, *_best(scorer, question, cache))
    remaining = max(1 - math.fsum([word.probability for word in words]), 0.0)
    return NextWords(
        words,
        remaining_probability=remaining if scorer.normalized else math.nan,
        context=token_texts(scorer, framed.ids, framed.unknown, framed.cuts),
    )


def _folded_prefix(scorer: Scorer, prefix: str) -> str:
    if not isinstance(prefix, str):
        raise InvalidInput("prefix must be a string.", "prefix")
    if not prefix.isascii():
        join_sentences([prefix], "prefix")  # refuses half a character
    return scorer.tokenizer.fold(prefix)


def _best(scorer: Scorer, question: Question, cache: Cache | None) -> tuple[Ids, Floats]:
    completions = question.completions(scorer.vocabulary)
    asked = completions, question.least_kind, question.k
    return cached_words(
        scorer,
        question.context,
        asked,
        lambda: best_completions(scorer, question, completions),
        cache,
    )


def _adapted_words(adapter: Adapter, question: Question) -> list[NextWord]:
    vocabulary = adapter.scorer.vocabulary
    forecast = adapter.caches.forecast(unused=vocabulary.bos)
    known = best_known(adapter.scorer, forecast, question)
    words, posteriors = _listed(vocabulary, known.ids, known.probabilities), known.posteriors
    new = best_new(adapter, forecast, question, posteriors[-1] if len(words) == question.k else 0)
    if not new:
        return words
    words += [NextWord(word, text, share, _log10(share)) for word, text, share, _ in new]
    order = np.argsort(-np.append(posteriors, [each.posterior for each in new]), kind="stable")
    return [words[at] for at in order[: question.k].tolist()]


def _log10(probability: float) -> float:
    return math.log10(probability) if probability > 0 else -math.inf


def _listed(vocabulary: Vocabulary, ids: Ids, probabilities: Floats) -> list[NextWord]:
    if len(ids) > _WORDS_AT_ONCE:
        reserve(_WORD_BYTES * len(ids))
        words: list[NextWord] = []
        for start in range(0, len(ids), _WORDS_AT_ONCE):
            checkpoint()
            some = slice(start, start + _WORDS_AT_ONCE)
            words += _listed(vocabulary, ids[some], probabilities[some])
        return words
    return [
        NextWord(vocabulary.word(word), vocabulary.display(word), share, _log10(share))
        for word, share in zip(ids.tolist(), probabilities.tolist(), strict=True)
    ]
