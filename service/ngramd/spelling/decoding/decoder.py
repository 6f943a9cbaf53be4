"""The stages that take a batch of tokens to the probability of each of their readings."""

import math
from typing import NamedTuple

import numpy as np

from ngramd.jit import Floats, Ids, Integers
from ngramd.pacing import checkpoint
from ngramd.query.lattice import log10_unknown, score_runs, search_lattice
from ngramd.query.paths import arc_probabilities
from ngramd.query.scorer import Scorer
from ngramd.spelling.candidates.readings import Readings, Records, concatenate
from ngramd.spelling.decoding.arcs import list_arcs, spell_out
from ngramd.spelling.decoding.evidence import Evidence
from ngramd.spelling.decoding.features import READING_FEATURES, Setting, describe_readings
from ngramd.spelling.decoding.names import spoils_a_name
from ngramd.spelling.decoding.own_words import own_readings
from ngramd.spelling.decoding.place_features import PLACE_FEATURES, describe_arcs
from ngramd.spelling.decoding.screening import between_neighbours, screen
from ngramd.spelling.decoding.sections import build_lattice
from ngramd.spelling.decoding.weights import language_weight, weigh, weights
from ngramd.spelling.index.sources import Sources
from ngramd.spelling.index.word_index import WordIndex

_AMPLE_VOCABULARY, _TOY_VOCABULARY = 100_000, 1000


class Choices(NamedTuple):
    """All the readings of a batch, and their arcs. The arcs' weights do not count context yet."""

    readings: Readings
    starts: Integers  # Reading r has readings.words[starts[r] : starts[r + 1]].
    indexes: list[WordIndex]  # A word's `source` is its number in this list.
    bounds: Integers  # The model reads it as ids[bounds[r] : bounds[r + 1]].
    ids: Ids
    arcs: Records
    reading_features: Records
    place_features: Records


def apply_error_model(sources: Sources, evidence: Evidence) -> Choices:
    """The error model's part: how likely each reading is to have been typed as it was."""
    tokens, forms, places = evidence.tokens, evidence.forms, evidence.places
    own, own_indexes = own_readings(sources, tokens, forms, places)
    readings = concatenate([evidence.readings, *own]) if own else evidence.readings
    starts = np.zeros(len(readings.records) + 1, np.int64)
    readings.records["size"].cumsum(out=starts[1:])

    checkpoint()
    features, log10_alone = np.zeros(len(starts) - 1, READING_FEATURES), np.zeros(len(starts) - 1)
    describe_readings(readings, starts, forms.facts, _setting(sources), features, log10_alone)
    reading_weights = weigh(features)
    arcs = list_arcs(
        readings, starts, reading_weights + language_weight() * log10_alone, places, forms.hyphen
    )
    nouns = sources.profile.capitalises_nouns
    if not nouns:
        arcs = arcs[~spoils_a_name(evidence, arcs, readings.words, starts)]

    checkpoint()
    place_features = np.zeros(len(arcs), PLACE_FEATURES)
    describe_arcs(
        arcs, readings, starts, forms.facts, places, evidence.tallies, nouns, place_features
    )
    arcs["weight"] = reading_weights[arcs["reading"]] + weigh(place_features)
    unk = sources.scorer.vocabulary.unk
    bounds, ids = spell_out(readings, starts, forms.facts, forms.hyphen, unk)
    return Choices(
        readings=readings,
        starts=starts,
        indexes=sources.indexes + own_indexes,
        bounds=bounds,
        ids=ids,
        arcs=arcs,
        reading_features=features,
        place_features=place_features,
    )


def apply_language_model(
    scorer: Scorer, evidence: Evidence, choices: Choices
) -> tuple[Records, Floats]:
    """The language model's part: the arcs that suit their context, and their probabilities."""
    places, spelt = evidence.places, (choices.bounds, choices.ids)
    start = np.array([scorer.vocabulary.bos] * scorer.has_bos, np.int32)
    checkpoint()
    runs = between_neighbours(choices.arcs, *spelt, places, start)
    probabilities, _ = score_runs(scorer, runs)
    checkpoint()
    arcs = screen(
        choices.arcs, runs, probabilities, language_weight(), evidence.forms.facts, places
    )
    if len(arcs) == len(places):
        return arcs, np.ones(len(arcs))
    lattice, numbers = build_lattice(arcs, *spelt, places, max(scorer.order - 1, 1))
    moves = search_lattice(scorer, lattice, weights()["model"], weights()["pairs"])
    checkpoint()
    return arcs, np.where(numbers < 0, 1.0, arc_probabilities(lattice, moves)[numbers])


def _setting(sources: Sources) -> Setting:
    main = sources.main
    # A toy has too few words to be mistaken, so it does not count as sparse.
    words = max(len(main.lexicon.entries), 1)
    sparseness = max(math.log10(_AMPLE_VOCABULARY / words), 0) * min(words / _TOY_VOCABULARY, 1)
    return Setting(
        log10_unknown=log10_unknown(sources.scorer),
        log10_new_word_rate=main.log10_new_word_rate,
        log10_once=main.log10_once,
        sparseness=0.0 if main.dictionaries.complete else float(sparseness),
        has_dictionary=main.dictionaries.complete,
        has_own_dictionary=bool(main.dictionaries.own and not main.profile.dictionary),
    )
