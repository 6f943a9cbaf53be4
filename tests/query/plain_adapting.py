"""Adapting, as plainly as it can be written. Of the package it uses only the static model."""

import math
from typing import NamedTuple

from ngramd.query.adapting.settings import DEFAULTS

# How far back each cache's context words lie.
CONTEXTS = [(), (1,), (2, 1), (3, 2, 1), (2,), ()]
FIRST_ROW = 3


def exp2(exponent):
    """2 to a whole power, and linear in between."""
    return math.ldexp(1 + exponent % 1, math.floor(exponent))


def log2(number):
    fraction, exponent = math.frexp(number)
    return exponent - 2 + 2 * fraction


class Event(NamedTuple):
    word: str
    contexts: list
    weights: list
    surprisal: int
    length: int
    repetition: int


class Document:
    """The text so far. Every count is made afresh from it."""

    def __init__(self, model):
        self.model = model
        self.settings = [{name: row[k] for name, row in DEFAULTS.items()} for k in range(6)]
        self.events, self.sentence, self.trust = [], [], [0.0] * 6

    def distribution(self):
        return self._mix(self._static())[0]

    def read(self, word):
        """Take in a token, and return its probability."""
        static = self._static()
        mixed, odds, frequencies = self._mix(static)
        predicted = word if word in mixed else "<unk>"
        own = [o * each.get(predicted, 0) for o, each in zip(odds, frequencies, strict=True)]
        numerator = sum(own) + static.get(predicted, 0)
        for k, setting in enumerate(self.settings):
            gradient = (numerator and own[k] / numerator) - odds[k] / (1 + sum(odds))
            self.trust[k] += setting["learning_rate"] * gradient

        probability = static.get(word, static["<unk>"])
        surprisal = min(int(-log2(probability)), 24) if probability else 24
        repetition = sum(word in frequency for frequency in frequencies[:3])
        s, weights = surprisal - 8, []
        for setting in self.settings:
            old = [setting[f"weight_old_{name}"] for name in ("word", "bigram", "trigram")]
            log = setting["weight_surprisal"] * s + setting["weight_surprisal_squared"] * s * s
            weights.append(2 ** (log + sum(old[:repetition])) * exp2(self._age(setting)))
        [terms] = self.model.score([[*self.sentence, word]], eos=False, detail=True).terms
        length = terms[-1]["ngram_length"]
        self.events.append(Event(word, self._contexts(), weights, surprisal, length, repetition))
        self.sentence = [] if word == "</s>" else [*self.sentence, word]
        return mixed[predicted]

    def _static(self):
        return {each.word: each.probability for each in self.model.next(self.sentence, None).words}

    def _age(self, setting):
        return (FIRST_ROW + len(self.events)) / 2 ** setting["log2_half_life"]

    def _contexts(self):
        words = [-3, -2, -1, *(event.word for event in self.events)]
        return [[words[-back] for back in context] for context in CONTEXTS]

    def _mix(self, static):
        last = self.events[-1] if self.events else None
        mixed, all_odds, frequencies = dict(static), [], []
        for k, (setting, context) in enumerate(zip(self.settings, self._contexts(), strict=True)):
            seen = [event for event in self.events if event.contexts[k] == context]
            total, frequency = sum(event.weights[k] for event in seen), {}
            for event in seen:
                frequency[event.word] = frequency.get(event.word, 0) + event.weights[k] / total
            odds = 0
            if seen:
                odds = exp2(
                    setting["gate"]
                    + self.trust[k]
                    + setting["gate_total"] * (log2(total) - self._age(setting))
                    + setting["gate_types"] * math.log2(len(frequency))
                    + setting["gate_tokens"] * math.log2(len(seen))
                    + setting["gate_surprisal"] * (last.surprisal - 8)
                    + setting["gate_length"] * last.length
                    + setting["gate_repetition"] * last.repetition
                )
            for word, share in frequency.items():
                mixed[word] = mixed.get(word, 0) + odds * share
            all_odds.append(odds)
            frequencies.append(frequency)
        return {w: p / (1 + sum(all_odds)) for w, p in mixed.items()}, all_odds, frequencies
