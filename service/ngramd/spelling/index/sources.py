"""All the words that a request may draw on: those of its models, dictionaries and glossary.

Each source has its own index, and they are searched in turn. So a mixture needs no index of its
own, and a dictionary's is shared by all the models that use it.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ngramd.errors import InvalidInput
from ngramd.jit import Ids
from ngramd.query.mixture import MixtureScorer
from ngramd.query.scorer import ModelScorer, Scorer
from ngramd.spelling.index.opening import IndexedModel, open_model
from ngramd.spelling.index.word_index import WordIndex
from ngramd.spelling.languages.profile import Profile
from ngramd.spelling.lexicon.merging import add_from_list, add_from_model
from ngramd.spelling.lexicon.words import Entries

_SAME_IDS = np.empty(0, np.int32)


class ModelSource(NamedTuple):
    model: IndexedModel
    log10_weight: float
    to_mixture: Ids  # empty if it is in no mixture


class ListSource(NamedTuple):
    words: WordIndex
    profile: Profile
    log10_ceiling: float = 0.0  # of its words' frequencies


class Sources:
    """An entry's `source` counts through the models, and then through the lists."""

    def __init__(self, scorer: Scorer) -> None:
        if not scorer.tokenizer.has_words:
            raise InvalidInput(
                f"A model of {scorer.tokenizer.name} has no words to offer. "
                "Use one trained with the `words` or `whitespace` tokenizer.",
                "model",
            )
        self.scorer, self.language = scorer, scorer.tokenizer.language
        self.models = sorted(_models(scorer, 0.0, _SAME_IDS), key=lambda part: -part.log10_weight)
        # The model that knows most words speaks for the language, and for what no model knows.
        self.main = max((part.model for part in self.models), key=lambda m: len(m.lexicon.entries))
        self.profile = self.main.profile
        self.lists = [
            ListSource(index, part.model.profile, self.main.log10_once)
            for part in self.models
            for index in part.model.dictionaries.indexes
        ]
        self.scripts = set[str]().union(*(part.model.scripts for part in self.models))

    @property
    def indexes(self) -> list[WordIndex]:
        return [part.model.index.words for part in self.models] + [
            each.words for each in self.lists
        ]

    def describe(self, words: Entries) -> Entries:
        """Fill in entries that have only their hashes."""
        for source, (model, log10_weight, to_mixture) in enumerate(self.models):
            add_from_model(words, model.lexicon, source, log10_weight, to_mixture)
        for source, (index, _, log10_ceiling) in enumerate(self.lists, len(self.models)):
            add_from_list(words, index.lexicon, source, log10_ceiling)
        return words


def _models(scorer: Scorer, log10_weight: float, to_mixture: Ids) -> Iterator[ModelSource]:
    if isinstance(scorer, MixtureScorer):
        for part in scorer.parts:
            if part.weight > 0:
                ids = to_mixture[part.to_union] if len(to_mixture) else part.to_union
                yield from _models(part.scorer, log10_weight + math.log10(part.weight), ids)
    else:
        assert isinstance(scorer, ModelScorer)
        yield ModelSource(open_model(scorer), log10_weight, to_mixture)
