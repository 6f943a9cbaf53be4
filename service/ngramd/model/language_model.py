"""The questions that every model and mixture answers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ngramd import arguments
from ngramd.query.adapting.adapter import adapter_for
from ngramd.query.caching import Cache
from ngramd.query.generation import Generated, generate
from ngramd.query.next_words import NextWords, next_words
from ngramd.query.perplexity import Perplexity, perplexity, running_perplexities
from ngramd.query.prefixes import Completer, exact_completions
from ngramd.query.probability import Probabilities, probability
from ngramd.query.ranking import Rankings, rank
from ngramd.query.scorer import ModelScorer, Scorer
from ngramd.query.sentences import Scores, score
from ngramd.smoothing.choice import SmoothingChoice
from ngramd.spelling.answer import Correction
from ngramd.spelling.completion import fuzzy_completions
from ngramd.spelling.correction import correct, prepare
from ngramd.spelling.index.opening import index_path
from ngramd.spelling.languages.profiles import profile_of
from ngramd.spelling.segmentation import Segmentation, segment
from ngramd.text.tokenizer import Sentence, Tokenizer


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
    def language(self) -> str | None:
        """The code that the model states, or else that of the language that it is taken for."""
        return self.tokenizer.language.code or profile_of(self.scorer).code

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
        oov_penalty: float = arguments.OOV_PENALTY.default,
        detail: bool = False,
        adapt: bool = False,
        history: str | None = None,
        threads: int = 1,
    ) -> Scores:
        scorer = self.using(smoothing, order).scorer
        adapter = adapter_for(scorer, adapt, history)
        return score(scorer, sentences, bos, eos, oov_penalty, detail, threads, adapter)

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
        k: int | None = arguments.K.default,
        *,
        smoothing: SmoothingChoice = None,
        order: int | None = None,
        prefix: str = "",
        bos: bool | None = None,
        words_only: bool = False,
        prose: bool = False,
        history: str | None = None,
        fuzzy: bool = False,
        cache: Cache | None = None,
    ) -> NextWords:
        """The k likeliest next words, or with k = None every word."""
        scorer = self.using(smoothing, order).scorer
        complete: Completer = exact_completions
        if fuzzy:
            complete = partial(fuzzy_completions, profile_of(scorer).errors)
        return next_words(
            scorer,
            context,
            k,
            prefix=prefix,
            bos=bos,
            words_only=words_only,
            prose=prose,
            complete=complete,
            adapter=adapter_for(scorer, False, history),
            cache=cache,
        )

    def perplexity(
        self,
        sentences: Iterable[Sentence],
        *,
        smoothing: SmoothingChoice = None,
        order: int | None = None,
        bos: bool | None = None,
        eos: bool | None = None,
        oov_penalty: float = arguments.OOV_PENALTY.default,
        adapt: bool = False,
        history: str | None = None,
    ) -> Perplexity:
        scorer = self.using(smoothing, order).scorer
        adapter = adapter_for(scorer, adapt, history)
        return perplexity(scorer, sentences, bos, eos, oov_penalty, adapter)

    def document_perplexities(
        self,
        documents: Iterable[str],
        *,
        smoothing: SmoothingChoice = None,
        order: int | None = None,
        prose: bool = False,
        bos: bool | None = None,
        eos: bool | None = None,
        oov_penalty: float = arguments.OOV_PENALTY.default,
        adapt: bool = False,
        history: str | None = None,
    ) -> tuple[Perplexity, list[Perplexity]]:
        """The figures of all documents together, and of each."""
        scorer = self.using(smoothing, order).scorer
        arguments.check_batch(documents, "documents")
        adapter = adapter_for(scorer, adapt, history)
        figures = running_perplexities(scorer, [documents], prose, bos, eos, oov_penalty, adapter)
        return next(figures)

    def generate(
        self,
        context: Sentence = "",
        *,
        smoothing: SmoothingChoice = None,
        order: int | None = None,
        count: int = arguments.COUNT.default,
        max_tokens: int = arguments.MAX_TOKENS.default,
        temperature: float = arguments.TEMPERATURE.default,
        seed: int | None = None,
    ) -> list[Generated]:
        scorer = self.using(smoothing, order).scorer
        return generate(
            scorer, context, count=count, max_tokens=max_tokens, temperature=temperature, seed=seed
        )

    def rank(
        self,
        queries: Sequence[Mapping[str, Any]],
        *,
        smoothing: SmoothingChoice = None,
        order: int | None = None,
        lm_weight: float = arguments.LM_WEIGHT.default,
        word_bonus: float = arguments.WORD_BONUS.default,
        oov_penalty: float = arguments.RANK_OOV_PENALTY.default,
        bos: bool | None = None,
        eos: bool | None = None,
        history: str | None = None,
    ) -> Rankings:
        """Each query's `candidates` for the gap between its `left` and `right`, best first."""
        scorer = self.using(smoothing, order).scorer
        adapter = adapter_for(scorer, False, history)
        return rank(scorer, queries, lm_weight, word_bonus, oov_penalty, bos, eos, adapter)

    def correct(
        self,
        texts: Sequence[str],
        *,
        smoothing: SmoothingChoice = None,
        order: int | None = None,
        suggestions: int = 3,
        min_confidence: float = arguments.MIN_CONFIDENCE.default,
        ignore: Sequence[str] = (),
        offsets: str = "codepoints",
        glossary: Sequence[str] = (),
        history: str | None = None,
        typing: bool = False,
        region: str | None = None,
    ) -> list[Correction]:
        scorer = self.using(smoothing, order).scorer
        return correct(
            scorer,
            texts,
            suggestions=suggestions,
            min_confidence=min_confidence,
            ignore=ignore,
            offsets=offsets,
            glossary=glossary,
            history=history,
            typing=typing,
            region=region,
        )

    def segment(
        self, texts: Sequence[str], *, smoothing: SmoothingChoice = None, order: int | None = None
    ) -> list[Segmentation]:
        return segment(self.using(smoothing, order).scorer, texts)

    def prepare_spelling(self) -> None:
        """Build or map the index that `correct` and `segment` use, so that no call waits for it."""
        prepare(self.scorer)

    @property
    def spelling_index_path(self) -> Path | None:
        """Where that index is or will be. A mixture has none, nor has a model without words."""
        if isinstance(self.scorer, ModelScorer) and self.tokenizer.has_words:
            return index_path(self.scorer)
        return None
