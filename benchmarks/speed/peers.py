"""Each feature as a user of `kenlm` or symspellpy would write it by hand."""

import heapq
import itertools
import math
import random
from importlib import resources

import kenlm
from symspellpy import SymSpell


def scores(model, sentences):
    return list(map(model.score, sentences))


def details(model, sentences):
    return [list(zip([*s.split(), "</s>"], model.full_scores(s), strict=False)) for s in sentences]


def perplexity(model, sentences):
    tokens = sum(sentence.count(" ") + 2 for sentence in sentences)
    return 10 ** (-sum(map(model.score, sentences)) / tokens)


def mixture(first, second, sentences):
    return [
        sum(
            math.log10(0.5 * 10 ** a[0] + 0.5 * 10 ** b[0])
            for a, b in zip(first.full_scores(s), second.full_scores(s), strict=True)
        )
        for s in sentences
    ]


def probabilities(model, queries):
    return [
        list(model.full_scores(f"{context} {word}", bos=False, eos=False))[-1]
        for context, word in queries
    ]


def rank(model, queries):
    results = []
    for query in queries:
        logs = [model.score(f"{query['left']} {c} {query['right']}") for c in query["candidates"]]
        weights = [10 ** (log - max(logs)) for log in logs]
        results.append(sorted((weight / sum(weights) for weight in weights), reverse=True))
    return results


def _after(model, context, words):
    state, following = kenlm.State(), kenlm.State()
    model.BeginSentenceWrite(state)
    for word in context.split():
        model.BaseScore(state, word, following)
        state, following = following, state
    score = model.BaseScore
    return [score(state, word, following) for word in words]


def next_words(model, words, context, k=10):
    logs = _after(model, context, words)
    return heapq.nlargest(k, range(len(words)), key=logs.__getitem__)


def generate(model, words, context, tokens):
    generator = random.Random(0)
    for _ in range(tokens):
        bounds = list(itertools.accumulate(10**log for log in _after(model, context, words)))
        context += " " + generator.choices(words, cum_weights=bounds)[0]
    return context


def segmenter():
    speller = SymSpell(max_dictionary_edit_distance=0)
    dictionary = resources.files("symspellpy") / "frequency_dictionary_en_82_765.txt"
    speller.load_dictionary(str(dictionary), 0, 1)
    return lambda texts: [speller.word_segmentation(text).segmented_string for text in texts]
