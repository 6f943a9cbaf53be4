"""A model of one file: its smoothings, description, tuning and export."""

import dataclasses
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypedDict

from ngramd.errors import InvalidInput, UnreadableFile
from ngramd.formats.arpa.exporting import export_arpa
from ngramd.model.language_model import LanguageModel
from ngramd.query.commonest import commonest_ngrams, counts_of_counts
from ngramd.query.scorer import ModelScorer
from ngramd.smoothing.choice import SmoothingChoice, Smoothings
from ngramd.store.contents import Contents, save_with_header
from ngramd.store.file import format_version
from ngramd.store.names import PathName, check_model_output
from ngramd.store.output import refuse_existing
from ngramd.text.locations import is_url
from ngramd.text.tokenizer import Sentence
from ngramd.tuning.adapting import AdaptingFit, Document, tune_adapting
from ngramd.tuning.methods import MethodFit, check_storable, tune_methods, with_fits


class ModelInfo(TypedDict):
    order: int
    ngrams: list[int]
    vocabulary_size: int
    training_tokens: int | None
    tokenizer: str
    case: str
    language: str | None
    smoothings: list[str]
    default_smoothing: dict[str, Any]
    fallback_discounts: dict[str, list[int]]
    source: str
    pruned: bool
    cut_off: bool
    bos: bool
    eos: bool
    fingerprint: str
    bytes: int
    format_version: int
    provenance: dict[str, Any]


class Model(LanguageModel):
    """One model file. `path` is where it can be opened again, if anywhere."""

    scorer: ModelScorer

    def __init__(
        self,
        contents: Contents,
        path: str | None = None,
        *,
        smoothings: Smoothings | None = None,
        smoothing: SmoothingChoice = None,
        order: int | None = None,
    ) -> None:
        self.contents, self.path = contents, path
        self.smoothings = smoothings or Smoothings(contents)
        self._choice = smoothing
        self.scorer = ModelScorer(contents, self.smoothings.choose(smoothing, order))

    def __reduce__(self) -> tuple[Any, ...]:
        if self.path is None or not (is_url(self.path) or Path(self.path).exists()):
            raise InvalidInput(
                "A model is pickled by its path, and this one has no file: give train() an output."
            )
        return _reopen, (self.path, self.fingerprint, self._choice, self.order)

    @property
    def smoothing(self) -> dict[str, Any]:
        """The method's name, with every parameter that it uses."""
        return self.scorer.smoothing.description

    def using(self, smoothing: SmoothingChoice = None, order: int | None = None) -> "Model":
        if smoothing is None and order is None:
            return self
        return Model(
            self.contents,
            self.path,
            smoothings=self.smoothings,
            smoothing=self._choice if smoothing is None else smoothing,
            order=self.order if order is None else order,
        )

    def info(self) -> ModelInfo:
        header = self.contents.header
        return {
            "order": header.order,
            "ngrams": header.ngrams,
            "vocabulary_size": self.scorer.rule.size,
            "training_tokens": header.training_tokens,
            "tokenizer": header.tokenizer,
            "case": header.case,
            "language": header.language,
            "smoothings": self.smoothings.names,
            "default_smoothing": dict(self.smoothings.choose().description),
            "fallback_discounts": self.smoothings.fallbacks(),
            "source": header.source,
            "pruned": header.pruned,
            "cut_off": header.cut_off,
            "bos": header.has_bos,
            "eos": header.has_eos,
            "fingerprint": header.fingerprint,
            "bytes": len(self.contents.memory),
            "format_version": format_version(self.contents.memory),
            "provenance": header.provenance,
        }

    def ngrams(self, order: int | None = None, top: int | None = None) -> Iterator[tuple[str, int]]:
        """The n-grams of one order, or of all, with their counts, commonest first."""
        return commonest_ngrams(self.contents, order, top)

    def counts_of_counts(
        self, order: int | None = None, top: int | None = None
    ) -> Iterator[tuple[int, int, int]]:
        """An order, a count and how many n-grams have it, for each order's `top` lowest counts."""
        return counts_of_counts(self.contents, order, top)

    def tune(
        self,
        sentences: Iterable[Sentence],
        *,
        methods: Sequence[str] | None = None,
        order: int | None = None,
        output: PathName | None = None,
        force: bool = False,
    ) -> list[MethodFit]:
        """Each method fitted to held-out sentences, best first.

        `output`, which may be the model's own file, gets the model with these as its defaults.
        """
        scorer, path = self.using(order=order).scorer, _tuned_path(output, force)
        if path:
            check_storable(scorer)
        fits = tune_methods(scorer, sentences, methods)
        if path:
            save_with_header(self.contents, with_fits(self.contents.header, fits), path, force)
        return fits

    def tune_adapting(
        self,
        documents: Iterable[Document],
        *,
        prose: bool = False,
        output: PathName | None = None,
        force: bool = False,
    ) -> AdaptingFit:
        """The settings for `adapt` that suit held-out documents, each a text or its sentences.

        `output`, which may be the model's own file, gets the model with these settings.
        """
        path = _tuned_path(output, force)
        fit = tune_adapting(self.scorer, documents, prose)
        if path:
            header = dataclasses.replace(self.contents.header, adaptation=dict(fit.settings))
            save_with_header(self.contents, header, path, force)
        return fit

    def export(
        self,
        output: PathName,
        *,
        smoothing: SmoothingChoice = None,
        order: int | None = None,
        **options: Any,
    ) -> None:
        """Write an ARPA file, with the options of `export_arpa`."""
        export_arpa(self.using(smoothing, order).scorer, output, **options)


def _tuned_path(output: PathName | None, force: bool) -> Path | None:
    """It is checked before the fitting, which may take minutes."""
    if output is None:
        return None
    if is_url(os.fspath(output)):
        raise InvalidInput("Write the tuned model to a local file, then upload it.", "output")
    path = Path(output)
    check_model_output(path)
    refuse_existing(path, path.exists(), force)
    return path


def _reopen(path: str, fingerprint: str, smoothing: SmoothingChoice, order: int) -> Model:
    from ngramd.model.making import load  # which imports this module

    model = load(path)
    if model.fingerprint != fingerprint:
        raise UnreadableFile(f"{path} is no longer the model that was pickled: load it afresh.")
    return model.using(smoothing, order)
