"""The POST endpoints. Each checks the limits that depend on the model, and calls the library."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ngramd.model import LanguageModel, Mixture
from ngramd.query.perplexity import Perplexity
from ngramd.text.json_rows import json_groups, json_rows
from ngramd.text.tokenizer import Sentence
from ngramd.web.api.schemas import SCORE_FIELDS
from ngramd.web.api.selection import Selection
from ngramd.web.errors import enforce
from ngramd.web.service import Service

Json = dict[str, Any]


class Queries:
    """A method's `asked` is the validated request, less `model`, `smoothing` and `order`."""

    def __init__(self, service: Service) -> None:
        self._limits = service.settings.limits
        self._metrics = service.metrics
        self._cache = service.cache

    def score(self, chosen: Selection, asked: Json) -> Json:
        sentences, names = asked["sentences"], asked.pop("wanted")
        names = SCORE_FIELDS if names is None else dict.fromkeys(names)
        self._check_lengths(chosen.model, sentences, "sentences")
        if asked["detail"] or "terms" in names:
            asked["detail"] = True
            terms = _count_tokens(chosen.model, sentences)
            enforce(terms, "tokens with detail", "max_rows", self._limits, "sentences")
        scores = chosen.model.score(**asked)
        self._metrics.count_tokens(chosen.label, int(scores.tokens.sum()), int(scores.oov.sum()))
        columns = {name: getattr(scores, name) for name in names if name != "terms"}
        if scores.terms is not None:
            columns["terms"] = json_groups(scores.terms.columns, scores.terms.ends)
        return {"results": json_rows(columns, len(sentences))}

    def probability(self, chosen: Selection, asked: Json) -> Json:
        queries = [(query.get("context", ""), query["word"]) for query in asked["queries"]]
        self._check_lengths(chosen.model, [context for context, _ in queries], "queries")
        found = chosen.model.probability(queries)
        self._metrics.count_tokens(chosen.label, len(queries), int(found.oov.sum()))
        columns = {
            name: [None] * len(queries) if column is None else column
            for name, column in vars(found).items()
        }
        return {"results": json_rows(columns, len(queries))}

    def next(self, chosen: Selection, asked: Json) -> Json:
        self._check_lengths(chosen.model, [asked["context"]], "context")
        if asked["k"] is None:
            words = len(chosen.model.scorer.vocabulary) - 1
            enforce(words, "words in the vocabulary", "max_k", self._limits, "k")
        found = chosen.model.next(**asked, cache=self._cache)
        return vars(found) | {"words": [word._asdict() for word in found.words]}

    def perplexity(self, chosen: Selection, asked: Json) -> Json:
        sentences, documents = asked.pop("sentences"), asked.pop("documents")
        if documents is not None:
            total, each = chosen.model.document_perplexities(documents, **asked)
            return self._figures(chosen, total) | {"results": each}
        del asked["prose"]
        self._check_lengths(chosen.model, sentences, "sentences")
        return self._figures(chosen, chosen.model.perplexity(sentences, **asked))

    def streamed_perplexity(self, chosen: Selection, asked: Json, lines: Iterable[str]) -> Json:
        checked = self._checking_lengths(chosen.model, lines)
        return self._figures(chosen, chosen.model.perplexity(checked, **asked))

    def rank(self, chosen: Selection, asked: Json) -> Json:
        candidates = sum(len(query["candidates"]) for query in asked["queries"])
        enforce(candidates, "candidates", "max_rows", self._limits, "queries")
        texts = [
            part["text"] if isinstance(part, dict) else part
            for query in asked["queries"]
            for part in (query.get("left", ""), query.get("right", ""), *query["candidates"])
        ]
        self._check_lengths(chosen.model, texts, "queries")
        ranked = chosen.model.rank(**asked)
        groups = json_groups(ranked.columns, ranked.ends)
        return {"results": json_rows({"candidates": groups}, len(ranked))}

    def correct(self, chosen: Selection, asked: Json) -> Json:
        return {"results": chosen.model.correct(**asked)}

    def segment(self, chosen: Selection, asked: Json) -> Json:
        return {"results": chosen.model.segment(**asked)}

    def generate(self, chosen: Selection, asked: Json) -> Json:
        self._check_lengths(chosen.model, [asked["context"]], "context")
        # Each token takes a pass over the vocabulary for each model.
        models = len(chosen.model.parts) if isinstance(chosen.model, Mixture) else 1
        tokens = asked["count"] * asked["max_tokens"] * models
        enforce(tokens, "generated tokens", "max_generated_tokens", self._limits, "count")
        return {"results": chosen.model.generate(**asked)}

    def _figures(self, chosen: Selection, figures: Perplexity) -> Json:
        self._metrics.count_tokens(chosen.label, figures.tokens, figures.oov)
        return dataclasses.asdict(figures)

    def _check_lengths(
        self, model: LanguageModel, sentences: Sequence[Sentence], field: str
    ) -> None:
        # A token takes a character or more, so few sentences need to be cut and counted.
        most = self._limits.max_tokens
        if max(map(len, sentences), default=0) <= most:
            return
        for sentence in sentences:
            if len(sentence) > most:
                tokens = _count_tokens(model, [sentence])
                enforce(tokens, "tokens in a sentence", "max_tokens", self._limits, field)

    def _checking_lengths(self, model: LanguageModel, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            self._check_lengths(model, (line,), "body")
            yield line


def _count_tokens(model: LanguageModel, sentences: Sequence[Sentence]) -> int:
    return len(model.tokenizer.cut(sentences).starts)
