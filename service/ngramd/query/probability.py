"""The probability of single words after contexts that are taken literally."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ngramd.errors import InvalidInput
from ngramd.jit import Flags, Floats, Ids, Integers
from ngramd.query.framing import frame
from ngramd.query.scorer import Scorer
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


def probability(scorer: Scorer, queries: Sequence[tuple[Sentence, str]]) -> Probabilities:
    try:
        contexts, words = [context for context, _ in queries], [word for _, word in queries]
    except (TypeError, ValueError):
        raise InvalidInput("A query must be a pair of a context and a word.", "queries") from None
    word_ids = _word_ids(scorer, contexts, words)
    framed = frame(scorer, contexts, bos=False, eos=False, field="queries")
    sizes = np.diff(framed.ends, prepend=0)
    # Nothing follows the end of a sentence, so inside a context that marker is an unknown word.
    framed.ids[framed.ids == scorer.vocabulary.eos] = scorer.vocabulary.unk
    ids = np.insert(framed.ids, framed.ends, word_ids)
    history = np.insert(framed.history, framed.ends, np.minimum(sizes, scorer.order))
    places = framed.ends + np.arange(len(words))
    probabilities, lengths = scorer.probabilities(ids, history)
    with np.errstate(divide="ignore"):
        logs = np.log10(probabilities[places])
    return Probabilities(
        probabilities[places],
        logs,
        lengths[places].astype(np.int64),
        word_ids == scorer.vocabulary.unk,
        *_counts(scorer, ids, places, np.minimum(sizes + 1, scorer.order)),
    )


def _word_ids(scorer: Scorer, contexts: list[Sentence], words: list[str]) -> Ids:
    """A word is cut and folded like its context: not at all if that is a list of tokens."""
    vocabulary = scorer.vocabulary
    if not all(isinstance(word, str) for word in words):
        raise InvalidInput("A query's word must be a string.", "queries")
    cuts = scorer.tokenizer.cut(words, "queries")
    sizes = np.diff(cuts.sentence_ends, prepend=0)
    ids = vocabulary.find(words)
    literal = np.array([not isinstance(context, str) for context in contexts], np.bool_)
    literal_and_known = (ids != ABSENT) & (literal | np.isin(ids, vocabulary.find(MARKERS)))
    wrong = np.flatnonzero((sizes != 1) & ~literal_and_known)
    for index in wrong:
        if not literal[index] or len(words[index].split()) != 1:
            raise InvalidInput(
                f"The word of query {index} is {sizes[index]} tokens, and must be one: "
                "move the others into its context.",
                "queries",
            )
    tokenized = ~literal & ~literal_and_known
    ids[tokenized] = vocabulary.identify(cuts, scorer.tokenizer)[cuts.sentence_ends[tokenized] - 1]
    ids[(ids == ABSENT) | (ids == vocabulary.bos)] = vocabulary.unk
    if not scorer.has_eos:
        ids[ids == vocabulary.eos] = vocabulary.unk
    return ids


def _counts(
    scorer: Scorer, ids: Ids, places: Integers, orders: Integers
) -> tuple[Integers, Integers] | tuple[None, None]:
    counts, totals = np.zeros((2, len(places)), np.int64)
    for order in np.unique(orders):
        chosen = orders == order
        found = scorer.counts(ids[places[chosen, None] + np.arange(1 - order, 1)])
        if found is None:
            return None, None
        counts[chosen], totals[chosen] = found
    return counts, totals
