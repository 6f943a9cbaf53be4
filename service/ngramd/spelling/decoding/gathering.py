"""Gathering the readings of each form, from the models, the dictionaries and the text itself."""

from collections.abc import Iterator

import numpy as np

from ngramd.jit import Flags, Floats, Integers
from ngramd.pacing import checkpoint
from ngramd.spelling.candidates.readings import (
    EVERY_TEXT,
    Readings,
    as_typed,
    concatenate,
    respellings,
)
from ngramd.spelling.candidates.search import SPREAD
from ngramd.spelling.candidates.spacing import joins, splits
from ngramd.spelling.decoding.forms import Forms
from ngramd.spelling.document.roles import Role
from ngramd.spelling.document.tokens import Tokens
from ngramd.spelling.index.sources import Sources
from ngramd.spelling.index.word_index import WordIndex
from ngramd.spelling.languages.profile import Profile

# A rare or new word is not searched for candidates that score this far below its own frequency.
SEARCH_MARGIN = 3.0

_WORDS_A_SLICE = 64
# A right word that is this familiar, in log10 of its count, is no slip for a word of a list.
_FAMILIAR = 2
# A refused word is surely a typo if slips for another would be commoner by this much, in log10.
_SURE_TYPO = 1.0


def find_readings(sources: Sources, tokens: Tokens, forms: Forms) -> Readings:
    """Each form as it was typed, and then every change. The forms' facts are completed too."""
    best = np.full(len(forms.words), -np.inf)
    entries, checked = forms.entries, forms.facts["checked"]
    changes = [*_from_models(sources, forms, best), *_from_lists(sources, forms, best)]

    whole = (tokens.role == Role.WORD.value) & checked[tokens.form]
    joinable = tokens.after_space & whole
    joinable[1:] &= whole[:-1] & (tokens.sentence[1:] == tokens.sentence[:-1])
    # A word that only the dictionary knows may be a compound, whose parts the model would prefer.
    splittable = checked & (entries["in_model"] | ~entries["accepted"])
    if forms.clitics:
        has_clitic = list(forms.clitics)
        splittable[has_clitic] = False
        joinable &= ~np.isin(tokens.form, has_clitic) & ~np.isin(
            np.roll(tokens.form, 1), has_clitic
        )
    for part in sources.models:
        checkpoint()
        changes.append(Readings(*splits(part.model.lexicon, forms.spellings, splittable)))
        changes.append(Readings(*joins(part.model.lexicon, forms.spellings, tokens.form, joinable)))

    # A word of the training text that is no commoner than typos of another is probably one.
    suspected = ~entries["in_model"] | (best > entries["log10_frequency"])
    if sources.main.dictionaries.own:
        suspected |= entries["refused"]
    forms.facts["nonword"] = checked & suspected & ~entries["accepted"]
    forms.facts["best_score"] = best
    # The contexts in which the corpus has a sure typo are no evidence for it, so it is read as new.
    typos = entries["refused"] & (best > entries["log10_frequency"] + _SURE_TYPO)
    entries["in_model"][typos], forms.facts["token"][typos] = False, sources.scorer.vocabulary.unk
    readings = concatenate([as_typed(entries), *changes])
    sources.describe(readings.words[len(entries) :])
    return readings


def _from_models(sources: Sources, forms: Forms, best: Floats) -> Iterator[Readings]:
    entries, checked = forms.entries, forms.facts["checked"]
    for source, (model, log10_weight, _) in enumerate(sources.models):
        common = checked & entries["in_model"] & (entries["source"] == source)
        common &= entries["rank"] < len(model.index.common)
        owners = np.flatnonzero(common)
        found = model.index.common.take(entries["rank"][owners], axis=0)
        yield Readings(*respellings(model.lexicon, found, owners, entries, EVERY_TEXT, best))
        floors = entries["log10_frequency"] - (SEARCH_MARGIN + log10_weight)
        others = np.flatnonzero(checked & ~common)
        yield from search_index(model.index.words, model.profile, forms, others, floors, best)


def _from_lists(sources: Sources, forms: Forms, best: Floats) -> Iterator[Readings]:
    entries = forms.entries
    for index, profile, log10_ceiling in sources.lists:
        wanted: Flags = ~entries["accepted"]
        is_writers_own = log10_ceiling == 0  # Only the glossary and the history have no ceiling.
        if is_writers_own:
            wanted |= (entries["log10_count"] < _FAMILIAR) & ~entries["in_glossary"]
        # A word that no model has cannot rival a good candidate that one does have.
        owners = np.flatnonzero(forms.facts["checked"] & wanted & (best < log10_ceiling))
        if len(owners):
            floors = np.maximum(entries["log10_frequency"] - SEARCH_MARGIN, best - SPREAD)
            yield from search_index(index, profile, forms, owners, floors, best)


def search_index(
    index: WordIndex,
    profile: Profile,
    forms: Forms,
    owners: Integers,
    floors: Floats,
    best: Floats,
    text: int = EVERY_TEXT,
) -> Iterator[Readings]:
    """The candidates of some forms. `floors` and `best` have a row for every form."""
    for start in range(0, len(owners), _WORDS_A_SLICE):
        checkpoint()
        rows = owners[start : start + _WORDS_A_SLICE]
        words = [forms.words[form] for form in rows.tolist()]
        found = index.search(profile, words, floors[rows].astype(np.float64))
        yield Readings(*respellings(index.lexicon, found, rows, forms.entries, text, best))
