"""Fitting smoothing parameters to held-out text."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ngramd.arguments import check_batch
from ngramd.errors import InvalidInput
from ngramd.jit import Floats
from ngramd.query.scorer import ModelScorer, refuse_unnormalized
from ngramd.smoothing.choice import Smoothings
from ngramd.smoothing.parameters import SMALLEST, VOCABULARY_SIZE, WEIGHTS
from ngramd.store.contents import ARPA, Header
from ngramd.store.search import find_paths
from ngramd.store.trie import read_statistics
from ngramd.text.tokenizer import Sentence
from ngramd.tuning.fitting import OrderEvidence, fit_interpolation, minimise
from ngramd.tuning.held_out import HeldOut, read_held_out


@dataclass(frozen=True)
class MethodFit:
    """Perplexities are of the held-out text, and infinite after a zero probability."""

    name: str
    parameters: dict[str, Any]  # empty for a method that has none to fit
    perplexity_before: float  # with the model's present parameters
    perplexity_after: float
    perplexity_excluding_oov: float  # after fitting

    @property
    def smoothing(self) -> dict[str, Any]:
        """The choice to give to a query."""
        return {"name": self.name, **self.parameters}


def tune_methods(
    model: ModelScorer,
    sentences: Iterable[Sentence],
    methods: Sequence[str] | None = None,
) -> list[MethodFit]:
    """Fit `methods`, by default all that have a perplexity, and return them best first."""
    contents, smoothings = model.contents, Smoothings(model.contents)
    check_batch(methods or (), "methods")
    starts = [
        ModelScorer(contents, smoothings.choose(name, model.order))
        for name in methods or smoothings.names
    ]
    starts = [start for start in starts if methods or start.normalized]
    for start in starts:
        refuse_unnormalized(start)
    held_out = read_held_out(model, sentences)
    fits = [_fit_method(start, smoothings, held_out) for start in starts]
    return sorted(fits, key=lambda fit: fit.perplexity_after)


def best_default(fits: Sequence[MethodFit]) -> str | None:
    """The first of the ranked `fits` but mle, which gives new text zero."""
    return next((fit.name for fit in fits if fit.name != "mle"), None)


def _fit_method(start: ModelScorer, smoothings: Smoothings, held_out: HeldOut) -> MethodFit:
    name = start.smoothing.method.name

    def scorer(parameters: dict[str, Any]) -> ModelScorer:
        choice = {"name": name, **parameters}
        return ModelScorer(start.contents, smoothings.choose(choice, start.order))

    parameters = _fit_parameters(start, held_out, lambda trial: held_out.loss(scorer(trial)))
    fitted = scorer(parameters)
    return MethodFit(
        name,
        parameters,
        perplexity_before=math.exp(held_out.loss(start)),
        perplexity_after=math.exp(held_out.loss(fitted)),
        perplexity_excluding_oov=math.exp(held_out.loss(fitted, excluding_oov=True)),
    )


def _fit_parameters(
    start: ModelScorer, held_out: HeldOut, loss_with: Callable[[dict[str, Any]], float]
) -> dict[str, Any]:
    method = start.smoothing.method
    # Another V than the model's would lower the perplexity only by not summing to 1.
    parameter = next((p for p in method.parameters if p is not VOCABULARY_SIZE), None)
    if parameter is None:
        return {}

    def loss(value: Floats) -> float:
        return loss_with({parameter.name: value.tolist()})

    present = np.array(start.smoothing.description[parameter.name])
    if parameter is WEIGHTS:
        evidence = [_evidence(start, held_out, n) for n in range(1, start.order + 1)]
        best = min(present, fit_interpolation(evidence, start.rule.size), key=loss)
    else:
        best = minimise(loss, present, SMALLEST, parameter.largest)
    return {parameter.name: best.tolist()}


def _evidence(model: ModelScorer, held_out: HeldOut, n: int) -> OrderEvidence:
    places = np.flatnonzero(held_out.predicted)
    ngrams = held_out.ids.take(places[:, None] + np.arange(1 - n, 1), mode="clip")
    paths = find_paths(model.trie, ngrams)
    counts = read_statistics(model.trie, n, paths[n])["count"]
    contexts = read_statistics(model.trie, n - 1, paths[n - 1])
    seen = (held_out.positions[places] >= n - 1) & (contexts["total"] > 0)
    totals = contexts["total"][seen]
    return OrderEvidence(seen, counts[seen] / totals, contexts["lost"][seen] / totals)


def check_storable(model: ModelScorer) -> None:
    header = model.contents.header
    if header.source == ARPA:
        raise InvalidInput("A model from an ARPA file has no parameters to store.", "output")
    if model.order != header.order:
        raise InvalidInput(
            f"Defaults are stored for the model's own order, {header.order}: tune at that order, "
            "or send these parameters with each query.",
            "order",
        )


def with_fits(header: Header, fits: list[MethodFit]) -> Header:
    """The header with the fitted parameters, and with `best_default` as its default."""
    default = best_default(fits) or header.default_smoothing
    tuned = header.tuned | {fit.name: fit.parameters for fit in fits if fit.parameters}
    return dataclasses.replace(header, default_smoothing=default, tuned=tuned)
