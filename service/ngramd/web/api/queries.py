"""The POST routes. Each checks the limits that depend on the model, and calls the library.

A function takes its request's fields by name. `options` are those that go to the library as is.
"""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any

from ngramd.errors import InvalidInput
from ngramd.model import Mixture
from ngramd.pacing import checkpoint, reserve
from ngramd.query.perplexity import Perplexity
from ngramd.text.prose import unwrap
from ngramd.text.tokenizer import Sentence
from ngramd.web.api.requests import SCORE_FIELDS
from ngramd.web.api.responses import Json, in_blocks, table
from ngramd.web.api.selection import Selection

_BYTES_FOR_A_CANDIDATE = 120


def score(
    chosen: Selection,
    sentences: Sequence[Sentence],
    wanted: Sequence[str] | None,
    detail: bool,
    prose: bool,
    **options: Any,
) -> Json:
    """The probability of each sentence."""
    names = SCORE_FIELDS if wanted is None else dict.fromkeys(wanted)
    columns: Json = {}
    if prose:
        columns["text"] = sentences = _split_prose(chosen, sentences)
    chosen.check_lengths(sentences, "sentences")
    if detail := detail or "terms" in names:
        terms = chosen.count_tokens(sentences)
        chosen.enforce(terms, "tokens with detail", "max_rows", "sentences")
    scores = chosen.model.score(sentences, detail=detail, **options)
    chosen.record_tokens(int(scores.tokens.sum()), int(scores.oov.sum()))
    columns |= {name: getattr(scores, name) for name in names if name != "terms"}
    nested = None if scores.terms is None else ("terms", scores.terms)
    return {"results": table(columns, len(sentences), nested)}


def _split_prose(chosen: Selection, texts: Sequence[Sentence]) -> list[str]:
    sentences = []
    for text in texts:
        if not isinstance(text, str):
            raise InvalidInput("With `prose`, send strings and not lists of tokens.", "sentences")
        for start, end in chosen.model.tokenizer.splitter.spans(text):
            checkpoint()
            sentences.append(unwrap(text[start:end]))
            chosen.enforce(len(sentences), "sentences", "max_sentences", "sentences")
    return sentences


def probability(chosen: Selection, queries: list[Json]) -> Json:
    """The probability of a word after a context."""
    pairs = [(query.get("context", ""), query["word"]) for query in queries]
    chosen.check_lengths([context for context, _ in pairs], "queries")
    found = chosen.model.probability(pairs)
    chosen.record_tokens(len(pairs), int(found.oov.sum()))
    columns = {
        name: [None] * len(pairs) if column is None else column
        for name, column in vars(found).items()
    }
    return {"results": table(columns, len(pairs))}


def next_words(chosen: Selection, context: Sentence, k: int | None, **options: Any) -> Json:
    """The likeliest next words."""
    chosen.check_lengths([context], "context")
    if k is None:
        words = len(chosen.model.scorer.vocabulary) - 1
        chosen.enforce(words, "words in the vocabulary", "max_k", "k")
    found = chosen.model.next(context, k, cache=chosen.service.cache, **options)

    def write(part: slice) -> list[Json]:
        return [word._asdict() for word in found.words[part]]

    return vars(found) | {"words": in_blocks(write, len(found.words))}


def perplexity(
    chosen: Selection,
    sentences: list[Sentence],
    documents: list[str] | None,
    prose: bool,
    **options: Any,
) -> Json:
    """The perplexity of sentences, documents or streamed text."""
    if documents is not None:
        total, each = chosen.model.document_perplexities(documents, prose=prose, **options)
        return _figures(chosen, total) | {"results": in_blocks(each.__getitem__, len(each))}
    chosen.check_lengths(sentences, "sentences")
    return _figures(chosen, chosen.model.perplexity(sentences, **options))


def streamed_perplexity(chosen: Selection, lines: Iterable[str], **options: Any) -> Json:
    def checked() -> Iterator[str]:
        for line in lines:
            chosen.check_lengths((line,), "body")
            yield line

    return _figures(chosen, chosen.model.perplexity(checked(), **options))


def _figures(chosen: Selection, figures: Perplexity) -> Json:
    chosen.record_tokens(figures.tokens, figures.oov)
    return dataclasses.asdict(figures)


def rank(chosen: Selection, queries: list[Json], **options: Any) -> Json:
    """Rank candidates between a left and a right context."""
    candidates = sum(len(query["candidates"]) for query in queries)
    chosen.enforce(candidates, "candidates", "max_rows", "queries")
    texts = [
        part["text"] if isinstance(part, dict) else part
        for query in queries
        for part in (query.get("left", ""), query.get("right", ""), *query["candidates"])
    ]
    chosen.check_lengths(texts, "queries")
    reserve(candidates * _BYTES_FOR_A_CANDIDATE)
    return {
        "results": table({}, len(queries), ("candidates", chosen.model.rank(queries, **options)))
    }


def correct(chosen: Selection, texts: list[str], **options: Any) -> Json:
    """Correct spelling in context."""
    chosen.service.wait_for_spelling(chosen.names)
    results = chosen.model.correct(texts, **options)
    ends = list(accumulate(len(result.edits) + len(result.unknown) for result in results))
    return {"results": in_blocks(results.__getitem__, len(results), ends)}


def segment(chosen: Selection, texts: list[str]) -> Json:
    """Split unspaced text into words."""
    chosen.service.wait_for_spelling(chosen.names)
    results = chosen.model.segment(texts)
    ends = list(accumulate(len(result.words) for result in results))
    return {"results": in_blocks(results.__getitem__, len(results), ends)}


def generate(
    chosen: Selection, context: Sentence, count: int, max_tokens: int, **options: Any
) -> Json:
    """Sample text from the model."""
    chosen.check_lengths([context], "context")
    # Each token takes a pass over the vocabulary for each model.
    models = len(chosen.model.parts) if isinstance(chosen.model, Mixture) else 1
    chosen.enforce(count * max_tokens * models, "generated tokens", "max_generated_tokens", "count")
    generated = chosen.model.generate(context, count=count, max_tokens=max_tokens, **options)
    return {"results": generated}
