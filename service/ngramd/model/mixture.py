"""A weighted mean of models."""

from collections.abc import Iterable, Sequence
from typing import Any

from ngramd.arguments import WEIGHT
from ngramd.errors import InvalidInput
from ngramd.model.language_model import LanguageModel
from ngramd.query.mixture import MixtureScorer
from ngramd.smoothing.choice import SmoothingChoice
from ngramd.text.tokenizer import Sentence
from ngramd.tuning.mixtures import MixtureFit, tune_mixture


class Mixture(LanguageModel):
    """A weighted mean of models. A smoothing or an order given to it goes to every part."""

    scorer: MixtureScorer

    def __init__(self, parts: Sequence[tuple[LanguageModel, float]]) -> None:
        self.parts = list(parts)
        if not all(map(_is_part, self.parts)):
            raise InvalidInput("A mixture is a list of (model, weight) pairs.", "model")
        self.scorer = MixtureScorer(
            [(model.scorer, WEIGHT.check(weight, "model")) for model, weight in self.parts]
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Mixture, (self.parts,)

    def using(self, smoothing: SmoothingChoice = None, order: int | None = None) -> "Mixture":
        if smoothing is None and order is None:
            return self
        return Mixture([(model.using(smoothing, order), weight) for model, weight in self.parts])

    def tune(self, sentences: Iterable[Sentence]) -> MixtureFit:
        """The weights that suit held-out sentences best."""
        return tune_mixture(self.scorer, sentences)


def mix(parts: Sequence[tuple[LanguageModel, float]]) -> Mixture:
    """Mix (model, weight) pairs. Give a part its own smoothing with `model.using`."""
    return Mixture(parts)


def _is_part(part: object) -> bool:
    return isinstance(part, tuple | list) and len(part) == 2 and isinstance(part[0], LanguageModel)
