"""Fitting a mixture's weights to held-out text."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ngramd.query.mixture import MixtureScorer
from ngramd.query.scorer import refuse_unnormalized
from ngramd.text.tokenizer import Sentence
from ngramd.tuning.fitting import fit_mixture, log_loss
from ngramd.tuning.held_out import read_held_out


@dataclass(frozen=True)
class MixtureFit:
    weights: list[float]  # in the order of the parts
    perplexity_before: float
    perplexity_after: float


def tune_mixture(mixture: MixtureScorer, sentences: Iterable[Sentence]) -> MixtureFit:
    """The parts keep their smoothing."""
    refuse_unnormalized(mixture)
    held_out = read_held_out(mixture, sentences)
    results = mixture.part_probabilities(held_out.ids, held_out.positions)
    parts = np.array([probabilities[held_out.predicted] for probabilities, _ in results])
    given = np.array([part.weight for part in mixture.parts])
    best = min(given, fit_mixture(parts), key=lambda weights: log_loss(weights @ parts))
    return MixtureFit(
        best.tolist(),
        perplexity_before=math.exp(log_loss(given @ parts)),
        perplexity_after=math.exp(log_loss(best @ parts)),
    )
