"""What each distinct piece of a text may stand for: itself, another word, or several words."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramd.jit import Floats, Ids, Integers
from ngramd.query.scorer import Scorer
from ngramd.spelling.candidates.search import Candidates, Typed, no_candidates, search
from ngramd.spelling.candidates.spacing import split_words
from ngramd.spelling.decoding.forms import Forms
from ngramd.spelling.error_model.edit_costs import DIFFERENCE
from ngramd.spelling.error_model.sounds import sounds_of
from ngramd.spelling.index.building import KNOWN_WORD_MARGIN, Index
from ngramd.spelling.languages.profile import Profile
from ngramd.spelling.lexicon.letters import spell
from ngramd.store.word_table import ABSENT


class Alternatives(NamedTuple):
    """Changes to forms, in any order. `tokens` has each one's ids in turn."""

    forms: Integers
    lengths: Integers
    tokens: Ids
    frequencies: Floats  # log10, of all its words together
    commonest: Integers  # the rank of its word, or of the commonest of them
    rarest: Integers
    hyphens: Integers
    differences: NDArray[Any]


def find_candidates(profile: Profile, index: Index, forms: Forms) -> Candidates:
    common = forms.open & (forms.ranks != ABSENT) & (forms.ranks < len(index.common))
    others = np.flatnonzero(forms.open & ~common)
    found = no_candidates(len(common))
    found[common] = index.common[forms.ranks[common]]
    if len(others):
        spellings = spell([forms.words[form] for form in others.tolist()])
        floors = forms.log10_frequency[others] - KNOWN_WORD_MARGIN
        typed = Typed(spellings, sounds_of(spellings, profile.pronunciation), floors)
        found[others] = search(index.lexicon, index.candidates, profile.errors, typed)
    for itself in forms.ranks, forms.twins:
        found["score"][found["rank"] == itself[:, None]] = -np.inf
    return found


def list_alternatives(
    scorer: Scorer, index: Index, forms: Forms, found: Candidates
) -> Alternatives:
    parts = [_respellings(index, forms, found), *_splits(scorer, index, forms)]
    return Alternatives(*map(np.concatenate, zip(*parts, strict=True)))


def _respellings(index: Index, forms: Forms, found: Candidates) -> Alternatives:
    used = found["score"] > -np.inf
    owners, ranks = np.nonzero(used)[0], found["rank"][used].astype(np.int64)
    ids = np.where(forms.capitals[owners], index.capitalised[ranks], index.lexicon.ids[ranks])
    ones, frequencies = np.ones(len(ranks), np.int64), index.lexicon.log10_frequency[ranks]
    return Alternatives(
        owners, ones, ids, frequencies, ranks, ranks, 0 * ones, found["difference"][used]
    )


def _splits(scorer: Scorer, index: Index, forms: Forms) -> list[Alternatives]:
    """Each form as words with spaces between them, and as two words with a hyphen."""
    ranks, starts = split_words(index.lexicon, forms.spellings, forms.open)
    lengths = starts[1:] - starts[:-1]
    split = np.flatnonzero(lengths)
    starts, lengths, ids = starts[split], lengths[split], index.lexicon.ids[ranks]
    spaced = Alternatives(
        split,
        lengths,
        ids,
        np.add.reduceat(index.lexicon.log10_frequency[ranks], starts),
        np.minimum.reduceat(ranks, starts),
        np.maximum.reduceat(ranks, starts),
        0 * lengths,
        np.zeros(len(split), DIFFERENCE),
    )

    hyphen = scorer.vocabulary.find(["-"])[0]
    two = np.flatnonzero((lengths == 2) & (hyphen != ABSENT))
    tokens = ids[starts[two, None] + (0, 0, 1)]
    tokens[:, 1] = hyphen
    pairs = Alternatives._make(column[two] for column in spaced)
    return [
        spaced,
        pairs._replace(lengths=pairs.lengths + 1, tokens=tokens.ravel(), hyphens=pairs.hyphens + 1),
    ]
