"""A model of one file: its smoothings, description, tuning and export."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ngramd.arpa.exporting import export_arpa
from ngramd.errors import InvalidInput
from ngramd.model.language_model import LanguageModel
from ngramd.query.scorer import ModelScorer
from ngramd.smoothing.choice import SmoothingChoice, Smoothings
from ngramd.store.contents import Contents
from ngramd.store.file import format_version
from ngramd.store.names import PathName
from ngramd.text.files import is_url
from ngramd.text.tokenizer import Sentence
from ngramd.training.tuning import MethodFit, tune_methods


class Model(LanguageModel):
    """One model file."""

    scorer: ModelScorer

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.smoothings = Smoothings(contents)
        self._choice: SmoothingChoice = None
        # Only choices by name are remembered, so callers cannot make this grow.
        self._named: dict[tuple[str | None, int], ModelScorer] = {}
        self.scorer = self._scorer(None, contents.header.order)

    @property
    def smoothing(self) -> dict[str, Any]:
        """The method's name, with every parameter that it uses."""
        return self.scorer.smoothing.description

    def using(self, smoothing: SmoothingChoice = None, order: int | None = None) -> "Model":
        if smoothing is None and order is None:
            return self
        model = object.__new__(Model)
        model.__dict__.update(self.__dict__)
        model._choice = self._choice if smoothing is None else smoothing
        model.scorer = self._scorer(model._choice, self.order if order is None else order)
        return model

    def info(self) -> dict[str, Any]:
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
            "default_smoothing": self.smoothings.choose().description,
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
        if output is not None and is_url(os.fspath(output)):
            raise InvalidInput("Write the tuned model to a local file, then upload it.", "output")
        path = None if output is None else Path(output)
        return tune_methods(self.using(order=order).scorer, sentences, methods, path, force)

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

    def _scorer(self, choice: SmoothingChoice, order: int) -> ModelScorer:
        if type(order) is not int or not isinstance(choice, str | None):
            return ModelScorer(self.contents, self.smoothings.choose(choice, order))
        if (choice, order) not in self._named:
            smoothing = self.smoothings.choose(choice, order)
            self._named[choice, order] = ModelScorer(self.contents, smoothing)
        return self._named[choice, order]
