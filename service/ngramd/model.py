"""The library's face: loading, training and mixing models, and asking them questions."""

import os
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ngramd.arpa.converted import open_converted
from ngramd.arpa.exporting import export_arpa
from ngramd.arpa.importing import import_arpa as convert_arpa
from ngramd.query.generation import Generated, generate
from ngramd.query.mixture import MixtureScorer
from ngramd.query.next_words import Cache, NextWords, next_words
from ngramd.query.perplexity import Perplexity, document_perplexities, perplexity
from ngramd.query.probability import Probabilities, probability
from ngramd.query.scorer import ModelScorer, Scorer
from ngramd.query.sentences import Scores, score
from ngramd.smoothing.choice import SmoothingChoice, Smoothings
from ngramd.spelling.correction import DEFAULT_MIN_CONFIDENCE, correct, prepare
from ngramd.spelling.edits import Correction
from ngramd.spelling.ranking import DEFAULT_OOV_PENALTY, RankedCandidate, rank
from ngramd.spelling.segmentation import Segmentation, segment
from ngramd.store.contents import Contents, open_contents
from ngramd.store.file import FORMAT_VERSION
from ngramd.text.files import is_compressed, is_url, locate
from ngramd.text.tokenizer import Sentence, Tokenizer
from ngramd.training.trainer import Options, PathName, train_model
from ngramd.training.tuning import MethodFit, MixtureFit, tune_methods, tune_mixture


class LanguageModel(ABC):
    """A model or a mixture. Every query takes `smoothing` and `order`, as `using` does.

    A sentence or a context is a string, cut by the model's tokenizer, or a list of tokens.
    """

    scorer: Scorer

    @abstractmethod
    def using(self, smoothing: SmoothingChoice = None, order: int | None = None) -> "LanguageModel":
        """The same model with another smoothing or order. None leaves one as it is."""

    @property
    def order(self) -> int:
        return self.scorer.order

    @property
    def tokenizer(self) -> Tokenizer:
        return self.scorer.tokenizer

    @property
    def fingerprint(self) -> str:
        return self.scorer.fingerprint

    def score(
        self,
        sentences: Sequence[Sentence],
        *,
        smoothing: SmoothingChoice = None,
        order: int | None = None,
        bos: bool | None = None,
        eos: bool | None = None,
        oov_penalty: float = 0.0,
        detail: bool = False,
        threads: int = 1,
    ) -> Scores:
        scorer = self.using(smoothing, order).scorer
        return score(scorer, sentences, bos, eos, oov_penalty, detail, threads)

    def probability(
        self,
        queries: Sequence[tuple[Sentence, str]],
        *,
        smoothing: SmoothingChoice = None,
        order: int | None = None,
    ) -> Probabilities:
        """P(word | context) for each (context, word). No <s> is added to a context."""
        return probability(self.using(smoothing, order).scorer, queries)

    def next(
        self,
        context: Sentence = "",
        k: int | None = 10,
        *,
        smoothing: SmoothingChoice = None,
        order: int | None = None,
        prefix: str = "",
        bos: bool | None = None,
        words_only: bool = False,
        prose: bool = False,
        cache: Cache | None = None,
    ) -> NextWords:
        """The k likeliest next words, or with k = None every word."""
        scorer = self.using(smoothing, order).scorer
        return next_words(scorer, context, k, prefix, bos, words_only, prose, cache)

    def perplexity(
        self,
        sentences: Iterable[Sentence],
        *,
        smoothing: SmoothingChoice = None,
        order: int | None = None,
        bos: bool | None = None,
        eos: bool | None = None,
        oov_penalty: float = 0.0,
    ) -> Perplexity:
        return perplexity(self.using(smoothing, order).scorer, sentences, bos, eos, oov_penalty)

    def document_perplexities(
        self,
        documents: Iterable[str],
        *,
        smoothing: SmoothingChoice = None,
        order: int | None = None,
        prose: bool = False,
        bos: bool | None = None,
        eos: bool | None = None,
        oov_penalty: float = 0.0,
    ) -> tuple[Perplexity, list[Perplexity]]:
        """The figures of all documents together, and of each."""
        scorer = self.using(smoothing, order).scorer
        return document_perplexities(scorer, documents, prose, bos, eos, oov_penalty)

    def generate(
        self,
        context: Sentence = "",
        *,
        smoothing: SmoothingChoice = None,
        order: int | None = None,
        count: int = 1,
        max_tokens: int = 30,
        temperature: float = 1.0,
        seed: int | None = None,
    ) -> list[Generated]:
        scorer = self.using(smoothing, order).scorer
        return generate(scorer, context, count, max_tokens, temperature, seed)

    def rank(
        self,
        queries: Sequence[Mapping[str, Any]],
        *,
        smoothing: SmoothingChoice = None,
        order: int | None = None,
        lm_weight: float = 1.0,
        word_bonus: float = 0.0,
        oov_penalty: float = DEFAULT_OOV_PENALTY,
        bos: bool | None = None,
        eos: bool | None = None,
    ) -> list[list[RankedCandidate]]:
        """Each query's `candidates` for the gap between its `left` and `right`, best first."""
        scorer = self.using(smoothing, order).scorer
        return rank(scorer, queries, lm_weight, word_bonus, oov_penalty, bos, eos)

    def correct(
        self,
        texts: Sequence[str],
        *,
        smoothing: SmoothingChoice = None,
        order: int | None = None,
        suggestions: int = 3,
        min_confidence: float = DEFAULT_MIN_CONFIDENCE,
        ignore: Sequence[str] = (),
        offsets: str = "codepoints",
    ) -> list[Correction]:
        scorer = self.using(smoothing, order).scorer
        return correct(scorer, texts, suggestions, min_confidence, ignore, offsets)

    def segment(
        self, texts: Sequence[str], *, smoothing: SmoothingChoice = None, order: int | None = None
    ) -> list[Segmentation]:
        return segment(self.using(smoothing, order).scorer, texts)

    def prepare_spelling(self) -> None:
        """Build or map the index that `correct` and `segment` use, so that no call waits for it."""
        prepare(self.scorer)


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
            "format_version": FORMAT_VERSION,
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


class Mixture(LanguageModel):
    """A weighted mean of models. A smoothing or an order given to it goes to every part."""

    scorer: MixtureScorer

    def __init__(self, parts: Sequence[tuple[LanguageModel, float]]) -> None:
        self.parts = list(parts)
        self.scorer = MixtureScorer([(model.scorer, weight) for model, weight in self.parts])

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


def load(path: PathName, *, verify: bool = True) -> Model:
    """Map a model file, which must not be overwritten in place while it is in use.

    An ARPA file is converted first: once, into the cache folder, unless it is at a URL.
    """
    name = os.fspath(path)
    if not is_url(name):
        return Model((open_converted if is_arpa(name) else open_contents)(Path(name), verify))
    file_system, inner_path = locate(name)
    with tempfile.TemporaryDirectory() as folder:
        local = Path(folder, Path(inner_path).name)
        file_system.get_file(inner_path, str(local))
        return import_arpa(local, Path(folder, "model.ngram")) if is_arpa(local) else load(local)


def import_arpa(source: PathName, output: PathName, **options: Any) -> Model:
    """Convert an ARPA file, with the options of `ngramd.arpa.importing.import_arpa`."""
    convert_arpa(source, output, **options)
    return load(output, verify=False)


def train(
    sentences: Iterable[Sentence] | None = None, *, output: PathName | None = None, **options: Any
) -> Model:
    """Train on sentences, `files` or both, with `Options`. Without `output`, no file is kept."""
    if output is not None:
        train_model(sentences, output, Options(**options))
        return load(output, verify=False)
    with tempfile.TemporaryDirectory(dir=options.get("temp_dir")) as folder:
        return train(sentences, output=Path(folder, "model.ngram"), **options)


def model_name(path: PathName) -> str | None:
    """The name under which a file is served, or None if it is not named as a model."""
    file = _uncompressed_name(path)
    is_model = file.suffix.lower() in (".ngram", ".arpa") and not file.name.startswith(".")
    return file.stem if is_model else None


def _uncompressed_name(path: PathName) -> Path:
    file = Path(path)
    return file.with_suffix("") if is_compressed(file.name) else file


def is_arpa(path: PathName) -> bool:
    return _uncompressed_name(path).suffix.lower() in (".arpa", ".iarpa", ".lm")
