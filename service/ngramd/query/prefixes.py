"""Which words a typed prefix may stand for, and ranking words by their posterior."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ngramd.jit import Floats, Ids
from ngramd.pacing import checkpoint
from ngramd.query.scorer import Scorer, Wanted
from ngramd.store.vocabulary import Vocabulary

# Searching a range of ids costs about as much as scoring this many of them.
_FEW_WORDS = 64


class Completion(NamedTuple):
    """The words that start with one prefix, and the likelihood of typing what was typed for it."""

    ids: range
    likelihood: float


# It lists the completions of a folded prefix in a vocabulary.
Completer = Callable[[Vocabulary, str], list[Completion]]


class Question(NamedTuple):
    """What a caller asks of the next word."""

    context: Ids
    prefix: str  # folded
    complete: Completer
    least_kind: int
    k: int

    def completions(self, vocabulary: Vocabulary) -> list[Completion]:
        return self.complete(vocabulary, self.prefix)


class Offers(NamedTuple):
    """Words, each with its probability in the context and the likelihood of the typed prefix."""

    ids: Ids
    probabilities: Floats
    likelihoods: Floats

    @property
    def posteriors(self) -> Floats:
        """Up to a factor that they share."""
        return self.probabilities * self.likelihoods

    def best(self, k: int) -> "Offers":
        """The k different words of highest posterior. Ties go to the lower id."""
        order = np.lexsort((self.ids, -self.posteriors))
        firsts = np.unique(self.ids[order], return_index=True)[1]
        chosen = order[np.sort(firsts)[:k]]
        return Offers(self.ids[chosen], self.probabilities[chosen], self.likelihoods[chosen])


def exact_completions(vocabulary: Vocabulary, prefix: str) -> list[Completion]:
    return [Completion(vocabulary.starting_with(prefix), 1.0)]


def best_completions(
    scorer: Scorer, question: Question, completions: list[Completion]
) -> tuple[Ids, Floats]:
    """The best k words, each of which is among the best k of its likeliest completion."""
    context, least_kind, k = question.context, question.least_kind, question.k
    if len(completions) == 1:
        words = completions[0].ids
        return scorer.best(context, Wanted(words, least_kind, min(k, len(words))))
    few = [each for each in completions if len(each.ids) <= _FEW_WORDS]
    ids = np.array([word for each in few for word in each.ids], np.int32)
    likelihoods = np.repeat(
        [each.likelihood for each in few], np.array([len(each.ids) for each in few], np.int64)
    )
    wanted = scorer.vocabulary.kinds[ids] >= least_kind
    found = [Offers(ids[wanted], scorer.after(context, ids[wanted]), likelihoods[wanted])]
    for words, likelihood in completions:
        if len(words) > _FEW_WORDS:
            checkpoint()
            ids, probabilities = scorer.best(context, Wanted(words, least_kind, min(k, len(words))))
            found.append(Offers(ids, probabilities, np.full(len(ids), likelihood)))
    return Offers(*map(np.concatenate, zip(*found, strict=True))).best(k)[:2]


def likelihoods_of(
    vocabulary: Vocabulary, ids: Ids, completions: list[Completion], least_kind: int
) -> Floats:
    """For each of ascending ids, that of its likeliest completion, or 0 if it is not wanted."""
    likelihoods = np.zeros(len(ids))
    completions = sorted(completions, key=lambda each: each.likelihood)
    edges = ids.searchsorted([(each.ids.start, each.ids.stop) for each in completions]).tolist()
    for (start, stop), each in zip(edges, completions, strict=True):
        likelihoods[start:stop] = each.likelihood
    likelihoods[vocabulary.kinds[ids] < least_kind] = 0
    return likelihoods
