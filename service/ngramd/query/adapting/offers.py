"""The likeliest next words of an adapted model.

The caches add only to words that the document has used. So the best words are among those and the
model's own best, and no other word needs a score.
"""

from typing import NamedTuple

import numpy as np

from ngramd.query.adapting.adapter import Adapter
from ngramd.query.adapting.caches import Forecast
from ngramd.query.adapting.new_words import folded_words, spellings
from ngramd.query.prefixes import Offers, Question, best_completions, likelihoods_of
from ngramd.query.scorer import Scorer
from ngramd.store.vocabulary import Vocabulary, vocabulary_arrays
from ngramd.text.tokenizer import MARKERS


class NewWord(NamedTuple):
    word: str
    display: str
    probability: float
    posterior: float


def best_known(scorer: Scorer, forecast: Forecast, question: Question) -> Offers:
    """The best of the words that the model knows."""
    completions, k = question.completions(scorer.vocabulary), question.k
    best, best_static = best_completions(scorer, question, completions)
    is_known = forecast.words >= 0
    used = forecast.words[is_known].astype(np.int32)
    ids = np.sort(np.concatenate([used, best]))
    ids = ids[np.diff(ids, prepend=-1) > 0]
    likelihoods = likelihoods_of(scorer.vocabulary, ids, completions, question.least_kind)
    probabilities, at_best = np.zeros(len(ids)), ids.searchsorted(best)
    probabilities[ids.searchsorted(used)] = forecast.probabilities[is_known]
    probabilities[at_best] += forecast.model_share * best_static

    wanted = likelihoods > 0
    if len(best) == k:
        # The model gives no other word more than its kth best, so most of them cannot win.
        posteriors = probabilities * likelihoods
        most_gain = forecast.model_share * best_static[-1] * likelihoods[at_best[-1]]
        wanted &= posteriors + most_gain >= np.partition(posteriors, -k)[-k]
    unscored = wanted.copy()
    unscored[at_best] = False
    probabilities[unscored] += forecast.model_share * scorer.after(question.context, ids[unscored])
    return Offers(ids[wanted], probabilities[wanted], likelihoods[wanted]).best(k)


def best_new(
    adapter: Adapter, forecast: Forecast, question: Question, least_posterior: float
) -> list[NewWord]:
    """The best of the words that only the document knows, if they could be this good."""
    likely = (forecast.words < 0) & (forecast.probabilities >= least_posterior)
    if not likely.any():
        return []
    tokenizer, keys = adapter.scorer.tokenizer, forecast.words[likely]
    by_key = folded_words(tokenizer, adapter.passages, set(keys.tolist()))
    # In a vocabulary of their own, they are matched with the prefix just as the model's words are.
    listed = sorted(map(str.encode, {*by_key.values(), *MARKERS}))
    vocabulary = Vocabulary(vocabulary_arrays(listed, np.zeros(len(listed)), [b""] * len(listed)))
    ids = vocabulary.find([by_key[key] for key in keys.tolist()])
    key_of, probabilities = np.zeros(len(listed), np.int64), np.zeros(len(listed))
    key_of[ids], probabilities[ids] = keys, forecast.probabilities[likely]
    ids.sort()
    completions = question.completions(vocabulary)
    likelihoods = likelihoods_of(vocabulary, ids, completions, question.least_kind)
    wanted = likelihoods > 0
    best = Offers(ids[wanted], probabilities[ids[wanted]], likelihoods[wanted]).best(question.k)
    best_keys = key_of[best.ids].tolist()
    written = spellings(tokenizer, adapter.passages, set(best_keys))
    figures = zip(best_keys, best.probabilities.tolist(), best.posteriors.tolist(), strict=True)
    return [NewWord(by_key[key], written[key], *rest) for key, *rest in figures]
