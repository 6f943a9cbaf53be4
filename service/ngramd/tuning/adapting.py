"""Fitting the settings for adapting to held-out documents."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import length_hint
from typing import NamedTuple

import numpy as np

from ngramd.arguments import check_batch
from ngramd.errors import InvalidInput
from ngramd.jit import Floats
from ngramd.query.adapting.caches import Caches
from ngramd.query.adapting.mixing import Tokens
from ngramd.query.adapting.new_words import unknown_keys
from ngramd.query.adapting.settings import DEFAULTS, Settings, make_tables
from ngramd.query.adapting.tokens import cache_tokens
from ngramd.query.documents import sentences_of
from ngramd.query.scorer import ModelScorer, Scorer, refuse_unnormalized
from ngramd.query.token_scores import score_in_pieces
from ngramd.text.batches import batches
from ngramd.text.tokenizer import Sentence
from ngramd.tuning.fitting import log_loss, maximise_likelihood

Document = str | Iterable[Sentence]

MOST_TOKENS = 300_000  # more would take longer, and teach these few settings little

_DECIMALS = 3


@dataclass(frozen=True)
class AdaptingFit:
    """Perplexities are of the held-out documents."""

    perplexity_static: float
    perplexity_before: float  # adapted with the model's present settings
    perplexity_after: float
    settings: Settings


class Sample(NamedTuple):
    """Documents, with what one model alone says of them."""

    tokens: Tokens
    unk: int

    def probabilities(self, settings: Settings) -> Floats:
        return Caches(make_tables(settings), self.unk).read(self.tokens)[0]

    def perplexity(self, settings: Settings) -> float:
        return math.exp(log_loss(self.probabilities(settings)))


def tune_adapting(model: ModelScorer, documents: Iterable[Document], prose: bool) -> AdaptingFit:
    sample = read_sample(model, documents, prose)
    present = {**DEFAULTS, **model.contents.header.adaptation}
    best = min(present, fit_settings([sample]), key=sample.perplexity)
    return AdaptingFit(
        perplexity_static=math.exp(log_loss(sample.tokens.static)),
        perplexity_before=sample.perplexity(present),
        perplexity_after=sample.perplexity(best),
        settings=best,
    )


def fit_settings(samples: Sequence[Sample]) -> Settings:
    """The settings that suit all the samples. They leave the defaults only on good evidence."""

    def named(numbers: Floats) -> Settings:
        return dict(zip(DEFAULTS, numbers.reshape(len(DEFAULTS), -1).tolist(), strict=True))

    def probabilities(numbers: Floats) -> Floats:
        return np.concatenate([sample.probabilities(named(numbers)) for sample in samples])

    defaults = np.array(list(DEFAULTS.values()), float).ravel()
    return named(maximise_likelihood(probabilities, defaults).round(_DECIMALS))


def read_sample(scorer: Scorer, documents: Iterable[Document], prose: bool = False) -> Sample:
    """The first MOST_TOKENS of the documents, each of which is a text or its sentences."""
    check_batch(documents, "documents")
    refuse_unnormalized(scorer, "it cannot be adapted")
    stretches, size = [], 0
    for tokens in _stretches(scorer, documents, prose):
        stretches.append(tokens)
        size += len(tokens.words)
        if size >= MOST_TOKENS:
            break
    if not any((tokens.words != scorer.vocabulary.eos).any() for tokens in stretches):
        raise InvalidInput(
            "The held-out text has no words. Check that it is the right file.", "documents"
        )
    columns = zip(*stretches, strict=True)
    return Sample(
        Tokens(*(np.concatenate(c)[:MOST_TOKENS] for c in columns)), scorer.vocabulary.unk
    )


def _stretches(scorer: Scorer, documents: Iterable[Document], prose: bool) -> Iterable[Tokens]:
    for document in documents:
        if isinstance(document, str):
            document = sentences_of(scorer.tokenizer, document, prose)
        check_batch(document, "documents")
        opens = True
        for batch in batches(document, length_hint):
            for scored in score_in_pieces(scorer, batch, None, None, 0.0, "documents"):
                tokens = cache_tokens(
                    scorer.vocabulary, scored, unknown_keys(scorer, scored.framed)
                )
                if len(tokens.words):
                    tokens.opens_document[0], opens = opens, False
                    yield tokens
