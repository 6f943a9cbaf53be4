"""The readings of each distinct piece of a text, weighed before its context is considered.

A weight is in log10. The language model's probability of the words is added in the lattice.
"""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Floats, Ids, Integers
from ngramd.query.lattice import log10_unknown
from ngramd.query.scorer import Scorer
from ngramd.spelling.decoding.alternatives import find_candidates, list_alternatives
from ngramd.spelling.decoding.features import of_case, of_changing, of_keeping
from ngramd.spelling.decoding.forms import Forms
from ngramd.spelling.index.building import Index
from ngramd.spelling.languages.profile import Profile
from ngramd.spelling.lexicon.new_words import log10_new_word_rate
from ngramd.store.word_table import ABSENT

# No context is likely to make up for a reading this far behind its form's best.
_SLACK = 3.0


class Readings(NamedTuple):
    """Form f's readings are starts[f] to starts[f + 1]. The first is the form as it was typed."""

    starts: Integers
    weights: Floats
    case_weights: Floats  # by form: added to its first reading's where its case is telling
    token_starts: Integers
    token_ends: Integers
    tokens: Ids


def read_forms(scorer: Scorer, profile: Profile, index: Index, forms: Forms) -> Readings:
    found = find_candidates(profile, index, forms)
    alternatives = list_alternatives(scorer, index, forms, found)
    kept = profile.weigh(of_keeping(index, forms, found))
    weights = profile.weigh(of_changing(index, forms, alternatives))

    known = forms.ranks != ABSENT
    scores = weights + profile.language_weight * alternatives.frequencies
    rate = log10_new_word_rate(index.lexicon)
    best = kept + profile.language_weight * np.where(known, forms.log10_frequency, rate)
    np.maximum.at(best, alternatives.forms, scores)
    chosen = np.flatnonzero(scores > best[alternatives.forms] - _SLACK)

    # A new word takes its probability from its features, and only its context from <unk>.
    kept[forms.open & ~known] += profile.language_weight * (rate - log10_unknown(scorer))
    every = np.arange(len(kept))
    owners = np.concatenate([every, alternatives.forms[chosen]])
    order = owners.argsort(kind="stable")
    ends = len(kept) + alternatives.lengths.cumsum()
    return Readings(
        np.concatenate([[0], np.bincount(owners).cumsum()]),
        np.concatenate([kept, weights[chosen]])[order],
        profile.weigh(of_case(index, forms)),
        np.concatenate([every, (ends - alternatives.lengths)[chosen]])[order],
        np.concatenate([every + 1, ends[chosen]])[order],
        np.concatenate([forms.ids, alternatives.tokens]),
    )
