"""The words that only one text can offer: the terms that it repeats, and its likely compounds."""

from collections import defaultdict

import numpy as np

from ngramd.jit import Flags
from ngramd.pacing import checkpoint
from ngramd.spelling.candidates.readings import Readings, Records, concatenate
from ngramd.spelling.decoding.compounds import compound_candidates
from ngramd.spelling.decoding.forms import Forms
from ngramd.spelling.decoding.gathering import SEARCH_MARGIN, search_index
from ngramd.spelling.document.apostrophes import split_clitics
from ngramd.spelling.document.tokens import Tokens
from ngramd.spelling.index.sources import Sources
from ngramd.spelling.index.word_index import WordIndex, index_list
from ngramd.spelling.lexicon.merging import add_from_list

# A term is searched for as a fairly common word. Its count is weighed later.
_TERM_FREQUENCY = -4.5
_SHORTEST_TERM = 5
# A word with a candidate that scores this well is more likely a habit of misspelling than a term,
_HABIT_SCORE = -7.0
# and one whose best scores less than this may stand for a compound.
_COMPOUND_SCORE = -8.5


def terms_among(tokens: Tokens, forms: Forms, chosen: Flags) -> dict[int, dict[str, str]]:
    """For each text, the chosen tokens that may be its terms: folded, and as they are written."""
    facts, entries = forms.facts, forms.entries
    is_term = facts["checked"] & ~entries["accepted"] & (entries["length"] >= _SHORTEST_TERM)
    is_term &= facts["best_score"] < _HABIT_SCORE
    terms: dict[int, dict[str, str]] = defaultdict(dict)
    for token in np.flatnonzero(chosen & is_term[tokens.form]).tolist():
        own, form = terms[int(tokens.text[token])], tokens.form[token]
        word, written = forms.words[form], tokens.forms[form]
        written = split_clitics(written)[1] if form in forms.clitics else written
        own[word] = max(own.get(word, ""), written)  # Lower case sorts last, and so prevails.
    return terms


def index_terms(sources: Sources, terms: dict[str, str]) -> WordIndex:
    return index_list(sources.profile, terms, log10_frequency=_TERM_FREQUENCY)


def own_readings(
    sources: Sources, tokens: Tokens, forms: Forms, places: Records
) -> tuple[list[Readings], list[WordIndex]]:
    """Each text's readings, and the indexes of their words, which count on from the sources'."""
    nonwords = places["checked"] & forms.facts["nonword"][tokens.form]
    terms = terms_among(tokens, forms, places["repeats"] > 0) if nonwords.any() else {}
    dictionary = sources.main.dictionaries.own
    compounds = dictionary if dictionary and dictionary.compounds else None
    owners: dict[int, dict[int, None]] = defaultdict(dict)
    for token in np.flatnonzero(nonwords).tolist() if terms or compounds else ():
        owners[int(tokens.text[token])][int(tokens.form[token])] = None

    floors, best = forms.entries["log10_frequency"] - SEARCH_MARGIN, np.zeros(len(forms.words))
    readings: list[Readings] = []
    indexes: list[WordIndex] = []
    for text, own in owners.items():
        checkpoint()
        offered = [index_terms(sources, terms[text])] if text in terms else []
        hard = [form for form in own if forms.facts["best_score"][form] < _COMPOUND_SCORE]
        if compounds and (
            guesses := {
                g: g
                for form in hard
                for g in compound_candidates(sources, compounds, forms.words[form])
            }
        ):
            once = sources.main.log10_once
            offered.append(
                index_list(sources.profile, guesses, log10_frequency=once, accepted=True)
            )
        for index in offered:
            rows, number = np.array(list(own)), text - int(tokens.text[0])
            found = concatenate(
                list(search_index(index, sources.profile, forms, rows, floors, best, number))
            )
            source = len(sources.indexes) + len(indexes)
            add_from_list(sources.describe(found.words), index.lexicon, source, 0.0)
            readings.append(found)
            indexes.append(index)
    return readings, indexes
