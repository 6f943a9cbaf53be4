"""Sampling sentences from a model."""

import math
from dataclasses import dataclass

import numpy as np

from ngramd.errors import InvalidInput
from ngramd.jit import Ids
from ngramd.query.next_words import frame_context
from ngramd.query.scorer import Scorer, Wanted
from ngramd.store.vocabulary import SYMBOL
from ngramd.text.tokenizer import Sentence


@dataclass(frozen=True)
class Generated:
    """What follows the context. The probability is the model's own, with </s> if it was drawn."""

    tokens: list[str]
    text: str
    log10_probability: float


def generate(
    scorer: Scorer,
    context: Sentence = "",
    count: int = 1,
    max_tokens: int = 30,
    temperature: float = 1.0,
    seed: int | None = None,
) -> list[Generated]:
    """Draw until </s> or `max_tokens`, never <unk>. Temperature 0 takes the likeliest word."""
    for field, value, least in (
        ("count", count, 1),
        ("max_tokens", max_tokens, 1),
        ("seed", seed, 0),
    ):
        if (value is not None or field != "seed") and (type(value) is not int or value < least):
            raise InvalidInput(f"{field} must be a whole number from {least} up.", field)
    if not 0 <= temperature < math.inf:
        raise InvalidInput("temperature must be 0 or more.", "temperature")
    start = frame_context(scorer, context, bos=None, prose=False).ids
    random = np.random.default_rng(seed)
    return [_sentence(scorer, start, max_tokens, temperature, random) for _ in range(count)]


def _sentence(
    scorer: Scorer, context: Ids, max_tokens: int, temperature: float, random: np.random.Generator
) -> Generated:
    vocabulary = scorer.vocabulary
    words: list[int] = []
    log = 0.0
    while len(words) < max_tokens:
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
