"""The likeliest next words, as a keyboard or a search box needs them."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ngramd.arguments import K
from ngramd.errors import InvalidInput
from ngramd.query.caching import Cache, cached_best
from ngramd.query.framing import Framed, frame, token_texts
from ngramd.query.scorer import Scorer, Wanted
from ngramd.store.vocabulary import SYMBOL, UNKNOWN, WORD
from ngramd.text.tokenizer import Sentence, join_sentences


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
    cache: Cache | None,
) -> NextWords:
    vocabulary = scorer.vocabulary
    framed = frame_context(scorer, context, bos, prose)
    wanted = _wanted(scorer, k, prefix, words_only)
    ids, probabilities = cached_best(scorer, framed.ids, wanted, cache)
    shares = probabilities.tolist()
    words = [
        NextWord(
            vocabulary.word(word),
            vocabulary.display(word),
            share,
            math.log10(share) if share > 0 else -math.inf,
        )
        for word, share in zip(ids.tolist(), shares, strict=True)
    ]
    remaining = max(1 - math.fsum(shares), 0.0) if scorer.normalized else math.nan
    return NextWords(words, remaining, token_texts(scorer, framed.ids, framed.unknown, framed.cuts))


def frame_context(scorer: Scorer, context: Sentence, bos: bool | None, prose: bool) -> Framed:
    """As much of the end of a context as the model's order lets it use."""
    if prose and isinstance(context, str):
        context = scorer.tokenizer.splitter.last(context)
    framed = frame(scorer, [context], bos, eos=False, field="context")
    dropped = len(framed.ids) - scorer.order + 1
    if dropped <= 0:
        return framed
    ids = framed.ids[dropped:]
    unknown = framed.unknown[len(framed.unknown) - ids.tolist().count(scorer.vocabulary.unk) :]
    return framed._replace(ids=ids, positions=framed.positions[dropped:], unknown=unknown)


def _wanted(scorer: Scorer, k: int | None, prefix: str, words_only: bool) -> Wanted:
    if not isinstance(prefix, str):
        raise InvalidInput("prefix must be a string.", "prefix")
    if not prefix.isascii():
        join_sentences([prefix], "prefix")  # refuses half a character
    ids = scorer.vocabulary.starting_with(scorer.tokenizer.fold(prefix))
    least_kind = WORD if words_only else UNKNOWN if k is None else SYMBOL
    return Wanted(ids, least_kind, len(ids) if k is None else min(K.check(k), len(ids)))
