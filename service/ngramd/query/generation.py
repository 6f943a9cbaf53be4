"""Sampling sentences from a model."""

import math
from dataclasses import dataclass

import numpy as np

from ngramd.arguments import COUNT, MAX_TOKENS, SEED, TEMPERATURE
from ngramd.jit import Ids
from ngramd.pacing import checkpoint
from ngramd.query.framing import frame_context
from ngramd.query.sampling import REJECTED, propose
from ngramd.query.scorer import Scorer, Wanted
from ngramd.store.vocabulary import SYMBOL
from ngramd.text.tokenizer import Sentence

# Where so many are rejected, the whole distribution is the quicker way to the same odds.
_MOST_PROPOSALS = 16


@dataclass(frozen=True)
class Generated:
    """What follows the context. The probability is the model's own, with </s> if it was drawn."""

    tokens: list[str]
    text: str
    log10_probability: float


def generate(
    scorer: Scorer,
    context: Sentence,
    *,
    count: int,
    max_tokens: int,
    temperature: float,
    seed: int | None,
) -> list[Generated]:
    """Draw until </s> or `max_tokens`, never <unk>. Temperature 0 takes the likeliest word."""
    count, max_tokens = COUNT.check(count), MAX_TOKENS.check(max_tokens)
    temperature = TEMPERATURE.check(temperature)
    start = frame_context(scorer, context, bos=None).ids
    random = np.random.default_rng(None if seed is None else SEED.check(seed))
    return [_sentence(scorer, start, max_tokens, temperature, random) for _ in range(count)]


def _sentence(
    scorer: Scorer, context: Ids, max_tokens: int, temperature: float, random: np.random.Generator
) -> Generated:
    vocabulary = scorer.vocabulary
    words: list[int] = []
    log = 0.0
    while len(words) < max_tokens:
        checkpoint()
        word, probability = _draw(scorer, context, temperature, random)
        if probability == 0:  # mle knows nothing after this context
            break
        log += math.log10(probability)
        if word == vocabulary.eos:
            break
        words.append(word)
        context = np.append(context[-scorer.order :], np.int32(word))
    text = scorer.tokenizer.as_text([vocabulary.display(word) for word in words])
    return Generated([vocabulary.word(word) for word in words], text, log)


def _draw(
    scorer: Scorer, context: Ids, temperature: float, random: np.random.Generator
) -> tuple[int, float]:
    if temperature == 0:
        ids, best = scorer.best(context, Wanted(range(len(scorer.vocabulary)), SYMBOL, 1))
        return int(ids[0]), float(best[0])
    for _ in range(_MOST_PROPOSALS if temperature == 1 else 0):
        word, mass = propose(scorer, context, random)
        if not 0 < mass < math.inf:
            break
        if word not in (REJECTED, scorer.vocabulary.unk):
            return word, float(scorer.after(context, np.array([word], np.int32))[0])
    probabilities = scorer.distribution(context)
    probabilities[scorer.vocabulary.unk] = 0
    if not probabilities.any():
        return 0, 0.0
    weights = probabilities
    if temperature != 1:
        weights = (probabilities / probabilities.max()) ** (1 / temperature)
    bounds = np.cumsum(weights)
    word = int(np.searchsorted(bounds, random.random() * bounds[-1], side="right"))
    return word, float(probabilities[word])
