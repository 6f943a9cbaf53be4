"""Fitting smoothing parameters and mixture weights to held-out text."""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ngramd.errors import InvalidInput
from ngramd.jit import Bytes, Flags, Floats, Ids
from ngramd.query.framing import frame
from ngramd.query.mixture import MixtureScorer
from ngramd.query.perplexity import refuse_unnormalized
from ngramd.query.scorer import ModelScorer, Scorer
from ngramd.query.sentences import BATCH_SENTENCES, refuse_one_string
from ngramd.smoothing.choice import Smoothings
from ngramd.smoothing.parameters import SMALLEST, VOCABULARY_SIZE, WEIGHTS
from ngramd.store.contents import ARPA, Contents, save_with_header
from ngramd.store.names import check_model_output
from ngramd.store.output import refuse_existing
from ngramd.store.search import find_paths
from ngramd.store.trie import read_statistics
from ngramd.text.tokenizer import Sentence
from ngramd.training.fitting import (
    OrderEvidence,
    fit_interpolation,
    fit_mixture,
    log_loss,
    minimise,
)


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


@dataclass(frozen=True)
class MixtureFit:
    weights: list[float]  # in the order of the parts
    perplexity_before: float
    perplexity_after: float


class _HeldOut(NamedTuple):
    ids: Ids
    history: Bytes
    predicted: Flags  # every id but <s>

    def loss(self, scorer: Scorer, excluding_oov: bool = False) -> float:
        probabilities = scorer.probabilities(self.ids, self.history)[0]
        if excluding_oov:
            known = self.predicted & (self.ids != scorer.vocabulary.unk)
            return log_loss(probabilities[known]) if known.any() else np.inf
        return log_loss(probabilities[self.predicted])


def tune_methods(
    model: ModelScorer,
    sentences: Iterable[Sentence],
    methods: Sequence[str] | None = None,
    output: Path | None = None,
    force: bool = False,
) -> list[MethodFit]:
    """Fit `methods`, by default all that have a perplexity, and return them best first.

    With `output`, write there the model with those parameters and `best_default` as its default.
    """
    contents, smoothings = model.contents, Smoothings(model.contents)
    refuse_one_string(methods or (), "methods")
    starts = [
        ModelScorer(contents, smoothings.choose(name, model.order))
        for name in methods or smoothings.names
    ]
    starts = [start for start in starts if methods or start.normalized]
    for start in starts:
        refuse_unnormalized(start)
    if output is not None:
        _check_storable(model, output, force)
    held_out = _read(model, sentences)
    fits = [_fit_method(start, smoothings, held_out) for start in starts]
    fits.sort(key=lambda fit: fit.perplexity_after)
    if output is not None:
        _store(contents, fits, output, force)
    return fits


def best_default(fits: Sequence[MethodFit]) -> str | None:
    """The first of the ranked `fits` but mle, which gives new text zero."""
    return next((fit.name for fit in fits if fit.name != "mle"), None)


def tune_mixture(mixture: MixtureScorer, sentences: Iterable[Sentence]) -> MixtureFit:
    """Fit the weights of a mixture, whose parts keep their smoothing."""
    refuse_unnormalized(mixture)
    held_out = _read(mixture, sentences)
    results = mixture.part_probabilities(held_out.ids, held_out.history)
    parts = np.array([probabilities[held_out.predicted] for probabilities, _ in results])
    given = np.array([part.weight for part in mixture.parts])
    best = min(given, fit_mixture(parts), key=lambda weights: log_loss(weights @ parts))
    return MixtureFit(
        best.tolist(), _perplexity(log_loss(given @ parts)), _perplexity(log_loss(best @ parts))
    )


def _read(scorer: Scorer, sentences: Iterable[Sentence]) -> _HeldOut:
    """The text is cut once, as a search scores it hundreds of times."""
    refuse_one_string(sentences, "sentences")
    remaining, id_blocks, history_blocks = iter(sentences), [], []
    while batch := list(itertools.islice(remaining, BATCH_SENTENCES)):
        framed = frame(scorer, batch, bos=None, eos=None)
        if len(framed.cuts.starts):
            id_blocks.append(framed.ids)
            history_blocks.append(framed.history)
    if not any((ids != scorer.vocabulary.bos).any() for ids in id_blocks):
        raise InvalidInput(
            "The held-out text has no words. Check that it is the right file.", "sentences"
        )
    ids = np.concatenate(id_blocks)
    return _HeldOut(ids, np.concatenate(history_blocks), ids != scorer.vocabulary.bos)


def _fit_method(start: ModelScorer, smoothings: Smoothings, held_out: _HeldOut) -> MethodFit:
    name = start.smoothing.method.name

    def scorer(parameters: dict[str, Any]) -> ModelScorer:
        choice = {"name": name, **parameters}
        return ModelScorer(start.contents, smoothings.choose(choice, start.order))

    parameters = _fit_parameters(start, held_out, lambda trial: held_out.loss(scorer(trial)))
    fitted = scorer(parameters)
    losses = held_out.loss(start), held_out.loss(fitted), held_out.loss(fitted, excluding_oov=True)
    return MethodFit(name, parameters, *map(_perplexity, losses))


def _fit_parameters(
    start: ModelScorer, held_out: _HeldOut, loss_with: Callable[[dict[str, Any]], float]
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


def _evidence(model: ModelScorer, held_out: _HeldOut, n: int) -> OrderEvidence:
    places = np.flatnonzero(held_out.predicted)
    ngrams = held_out.ids.take(places[:, None] + np.arange(1 - n, 1), mode="clip")
    paths = find_paths(model.trie, ngrams)
    counts = read_statistics(model.trie, n, paths[n])["count"]
    contexts = read_statistics(model.trie, n - 1, paths[n - 1])
    seen = (held_out.history[places] >= n - 1) & (contexts["total"] > 0)
    totals = contexts["total"][seen]
    return OrderEvidence(seen, counts[seen] / totals, contexts["lost"][seen] / totals)


def _perplexity(loss: float) -> float:
    return float(np.exp(loss))


def _check_storable(model: ModelScorer, output: Path, force: bool) -> None:
    header = model.contents.header
    if header.source == ARPA:
        raise InvalidInput("A model from an ARPA file has no parameters to store.", "output")
    if model.order != header.order:
        raise InvalidInput(
            f"Defaults are stored for the model's own order, {header.order}: tune at that order, "
            "or send these parameters with each query.",
            "order",
        )
    check_model_output(output)
    refuse_existing(output, output.exists(), force)


def _store(contents: Contents, fits: list[MethodFit], output: Path, force: bool) -> None:
    header = contents.header
    default = best_default(fits) or header.default_smoothing
    tuned = header.tuned | {fit.name: fit.parameters for fit in fits if fit.parameters}
    header = dataclasses.replace(header, default_smoothing=default, tuned=tuned)
    save_with_header(contents, header, output, force)
