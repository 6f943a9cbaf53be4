"""Deciding, from the probabilities of a token's arcs, whether to edit it, mark it or leave it."""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Flags, Floats
from ngramd.pacing import checkpoint
from ngramd.spelling.answer import Edit, Finding, Kind, Suggestion, Unknown
from ngramd.spelling.candidates.readings import JOIN, KEEP, RESPELL, Records
from ngramd.spelling.decoding.records import CAPITAL, MIXED_CASE, NO_CASE, SMALL
from ngramd.spelling.findings.writing import Scribe

# A word is marked if some change is this probable, and a nonword if it is this probable.
_WORD_DOUBT, _NONWORD_DOUBT = 0.3, 0.2
_FAR_FETCHED = 1e-4
# Without a dictionary, it takes so many words to tell that a word with no candidate is wrong.
_FEWEST_WORDS_TO_MARK = 50_000


class Limits(NamedTuple):
    suggestions: int
    min_confidence: float


def make_findings(
    scribe: Scribe, arcs: Records, probabilities: Floats, limits: Limits
) -> dict[int, Finding]:
    """The findings, by their last tokens."""
    evidence, is_change = scribe.evidence, arcs["action"] != KEEP
    kept = np.flatnonzero(~is_change)
    # For each token: the probability of its likeliest change, and that of any change.
    best = np.maximum.reduceat(probabilities * is_change, kept)
    doubt = np.add.reduceat(probabilities * is_change, kept)
    nonword = evidence.forms.facts["nonword"][evidence.tokens.form]
    marked = (doubt >= np.where(nonword, _NONWORD_DOUBT, _WORD_DOUBT)) | _is_no_word(
        scribe, nonword
    )

    probability, action, reading = (
        probabilities.data,
        arcs["action"].data,
        arcs["reading"].copy().data,
    )
    bounds = np.append(kept, len(arcs)).data
    findings: dict[int, Finding] = {}
    for token in np.flatnonzero(marked | (best > probabilities[kept])).tolist():
        checkpoint()
        typed, *changes = range(bounds[token], bounds[token + 1])
        changes.sort(key=probability.__getitem__, reverse=True)
        is_join = bool(changes) and action[changes[0]] == JOIN
        if is_join and best[token] <= best[token - 1]:
            continue  # A join must also outdo any change to the token that it takes in.
        first = token - is_join
        start, end, original = scribe.span(first, token)
        offers: dict[str, float] = {}
        for arc in changes:
            if (action[arc] == JOIN) == is_join and probability[arc] > _FAR_FETCHED:
                text = scribe.write(first, reading[arc], action[arc], original)
                offers[text] = min(offers.get(text, 0.0) + probability[arc], 1.0)
        if original in offers:  # It was right all along, as Greek capitals without accents are.
            continue
        ranked = sorted(offers, key=offers.__getitem__, reverse=True)[: limits.suggestions]
        suggestions = [Suggestion(text, offers[text]) for text in ranked]
        top = suggestions[0].probability if suggestions else 0.0
        if top > probability[typed] and top >= limits.min_confidence:
            kind = _kind(scribe, token, action[changes[0]])
            findings[token] = Edit(start, end, original, probability[typed], suggestions, kind)
        elif marked[token]:
            findings[token] = Unknown(start, end, original, suggestions)
        if is_join and token in findings:
            findings.pop(first, None)
    return findings


def _is_no_word(scribe: Scribe, nonword: Flags) -> Flags:
    """Whether each token is marked even with no likely change, being no word, name or term."""
    main, places = scribe.sources.main, scribe.evidence.places
    if not main.dictionaries.complete and len(main.lexicon.entries) < _FEWEST_WORDS_TO_MARK:
        return np.zeros(len(places), np.bool_)
    plain_case = CAPITAL if main.profile.capitalises_nouns else NO_CASE
    case = scribe.evidence.forms.facts["case"][places["form"]]
    # A sentence's first capital is no sign of a name, if ordinary words follow it.
    opens_prose = places["first"] & (case == CAPITAL) & ~places["part"]
    opens_prose &= np.append(~places["first"][1:] & np.isin(case[1:], (SMALL, MIXED_CASE)), False)
    is_name = (case > plain_case) & ~opens_prose
    is_term = (places["repeats"] > 0) | places["in_code"]
    marked: Flags = nonword & places["checked"] & ~(is_name | is_term)
    return marked


def _kind(scribe: Scribe, token: int, action: int) -> Kind:
    if action != RESPELL:
        return "spacing"
    forms, form = scribe.evidence.forms, scribe.form[token]
    return (
        "spelling"
        if forms.facts["nonword"][form] or forms.entries["refused"][form]
        else "wrong_word"
    )
