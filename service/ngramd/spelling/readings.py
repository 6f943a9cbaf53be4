"""The readings of each distinct piece of a text, weighed before its context is considered.

A weight is in log10. The language model's probability of the words is added in the lattice.
"""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Floats, Ids, Integers
from ngramd.query.scorer import Scorer
from ngramd.spelling.error_model import error_model
from ngramd.spelling.features import of_case, of_changing, of_keeping
from ngramd.spelling.forms import Forms
from ngramd.spelling.index import Index
from ngramd.spelling.lattice import log10_unknown
from ngramd.spelling.novelty import log10_new_word_rate
from ngramd.spelling.offers import find_candidates, make_offers
from ngramd.spelling.weights import LANGUAGE, weigh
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


def read_forms(scorer: Scorer, index: Index, forms: Forms) -> Readings:
    found = find_candidates(index, error_model(), forms)
    offers = make_offers(scorer, index, forms, found)
    kept, weights = weigh(of_keeping(index, forms, found)), weigh(of_changing(index, forms, offers))

    known = forms.ranks != ABSENT
    promise = weights + LANGUAGE * offers.frequencies
    rate = log10_new_word_rate(index.lexicon)
    best = kept + LANGUAGE * np.where(known, forms.log10_frequency, rate)
    np.maximum.at(best, offers.forms, promise)
    chosen = np.flatnonzero(promise > best[offers.forms] - _SLACK)

    # A new word takes its probability from its features, and only its context from <unk>.
    kept[forms.open & ~known] += LANGUAGE * (rate - log10_unknown(scorer))
    every = np.arange(len(kept))
    owners = np.concatenate([every, offers.forms[chosen]])
    order = owners.argsort(kind="stable")
    ends = len(kept) + offers.lengths.cumsum()
    return Readings(
        np.concatenate([[0], np.bincount(owners).cumsum()]),
        np.concatenate([kept, weights[chosen]])[order],
        weigh(of_case(index, forms)),
        np.concatenate([every, (ends - offers.lengths)[chosen]])[order],
        np.concatenate([every + 1, ends[chosen]])[order],
        np.concatenate([forms.ids, offers.tokens]),
    )
