"""The probability of single words after contexts that are taken literally."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ngramd.arguments import check_batch
from ngramd.errors import InvalidInput
from ngramd.jit import Bytes, Flags, Floats, Ids, Integers, kernel
from ngramd.query.framing import frame
from ngramd.query.scorer import ModelScorer, Scorer
from ngramd.query.sentences import sentence_batches
from ngramd.store.contents import ARPA
from ngramd.store.search import count_ngrams
from ngramd.store.word_table import ABSENT
from ngramd.text.tokenizer import MARKERS, Sentence


@dataclass(frozen=True)
class Probabilities:
    """A column for each figure, with a row for each query.

    The counts are of the query's last `order` tokens, and are None for a model without counts.
    """

    probability: Floats
    log10_probability: Floats
    ngram_length: Integers
    oov: Flags
    count: Integers | None
    context_count: Integers | None


@kernel
def _append_words(
    contexts: Ids, ends: Ids, words: Ids, order: int, eos: int, unk: int
) -> tuple[Ids, Bytes, Integers]:
    """A row for each query: the end of its context, its word, and padding.

    Returns the rows, the position of each cell, and the length of each n-gram.
    """
    rows, positions = (
        np.full((len(words), order), unk, np.int32),
        np.zeros((len(words), order), np.uint8),
    )
    lengths, start = np.empty(len(words), np.int64), 0
    for row, end in enumerate(ends):
        length = min(end - start, order - 1)
        for at, word in enumerate(contexts[end - length : end]):
            # Nothing follows the end of a sentence, so here that marker is an unknown word.
            rows[row, at], positions[row, at + 1] = unk if word == eos else word, at + 1
        rows[row, length], lengths[row], start = words[row], length + 1, end
    return rows, positions, lengths


def probability(scorer: Scorer, queries: Sequence[tuple[Sentence, str]]) -> Probabilities:
    check_batch(queries, "queries")
    try:
        pairs: list[Any] = [() if isinstance(query, str) else query for query in queries]
        contexts, words = [context for context, _ in pairs], [word for _, word in pairs]
    except (TypeError, ValueError):
        raise InvalidInput("A query must be a pair of a context and a word.", "queries") from None
    parts, done = [], 0
    for batch in sentence_batches(contexts):
        parts.append(_look_up(scorer, batch, words[done : done + len(batch)], done))
        done += len(batch)
    if len(parts) == 1:
        return parts[0]
    columns = zip(*(vars(part).values() for part in parts), strict=True)
    joined: list[Any] = [None if each[0] is None else np.concatenate(each) for each in columns]
    return Probabilities(*joined)


def _look_up(
    scorer: Scorer, contexts: Sequence[Sentence], words: list[str], earlier: int
) -> Probabilities:
    vocabulary, word_ids = scorer.vocabulary, _word_ids(scorer, contexts, words, earlier)
    framed = frame(scorer, contexts, bos=False, eos=False, field="queries")
    rows, positions, lengths = _append_words(
        framed.ids, framed.ends, word_ids, scorer.order, vocabulary.eos, vocabulary.unk
    )
    probabilities, matched = scorer.probabilities(rows.ravel(), positions.ravel())
    places = np.arange(-1, rows.size - 1, scorer.order) + lengths
    with np.errstate(divide="ignore"):
        logs = np.log10(probabilities[places])
    count = context_count = None
    if isinstance(scorer, ModelScorer) and scorer.contents.header.source != ARPA:
        count, context_count = count_ngrams(scorer.trie, rows, lengths)
    return Probabilities(
        probability=probabilities[places],
        log10_probability=logs,
        ngram_length=matched[places].astype(np.int64),
        oov=word_ids == vocabulary.unk,
        count=count,
        context_count=context_count,
    )


def _word_ids(scorer: Scorer, contexts: Sequence[Sentence], words: list[str], earlier: int) -> Ids:
    """A word is cut and folded like its context: not at all if that is a list of tokens."""
    vocabulary = scorer.vocabulary
    if not all(isinstance(word, str) for word in words):
        raise InvalidInput("A query's word must be a string.", "queries")
    phrases: list[Sentence] = [
        word if isinstance(context, str) and word not in MARKERS else _as_given(scorer, word)
        for context, word in zip(contexts, words, strict=True)
    ]
    cuts = scorer.tokenizer.cut(phrases, "queries")
    for index, end in enumerate(cuts.sentence_ends.tolist()):
        if end != index + 1:
            raise InvalidInput(
                f"The word of query {earlier + index} is {end - index} tokens, and must be one: "
                "move the others into its context.",
                "queries",
            )
    ids = vocabulary.identify(cuts, scorer.tokenizer)
    ids[(ids == ABSENT) | (ids == vocabulary.bos)] = vocabulary.unk
    if not scorer.has_eos:
        ids[ids == vocabulary.eos] = vocabulary.unk
    return ids


def _as_given(scorer: Scorer, word: str) -> list[str]:
    """The word as one token, unless it has spaces and the model does not know it so."""
    is_one = (word and " " not in word) or scorer.vocabulary.find([word])[0] != ABSENT
    return [word] if is_one else word.split()
