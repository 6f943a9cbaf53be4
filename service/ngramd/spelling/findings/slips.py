"""Slips that a rule finds better than a search: repeats, articles, capitals and regions."""

import re
from collections.abc import Iterator

import numpy as np

from ngramd.pacing import checkpoint
from ngramd.query.lattice import nonzero_probabilities
from ngramd.spelling.answer import Edit, Finding, Kind, Suggestion
from ngramd.spelling.decoding.names import FUNCTION_WORD
from ngramd.spelling.decoding.records import CAPITAL, MIXED_CASE, SMALL
from ngramd.spelling.document.roles import Role
from ngramd.spelling.findings.writing import Scribe
from ngramd.spelling.lexicon.words import ABSENT

# A slip's first and last tokens, its mended text, the probability of that, and its kind.
Slip = tuple[int, int, str, float, Kind]

# A word that is meant twice, as `nous` may be, follows itself this share as often as by chance.
_MEANT_REPEAT = 0.2
# A function word is as likely meant twice as not, if a sentence ends after the first this often.
_ENDS_A_PHRASE = 0.02
# A pair that the model never saw is rarer than its smoothing says.
_UNSEEN_DISCOUNT = 0.1
# The model can tell what goes with a word whose count or frequency has at least this log10.
_WELL_KNOWN, _COMMON = 2, -2.3
# An article must make the next word at least this share as likely as it is anywhere.
_AFTER_ANY_WORD = 0.25
_SHIFT_SLIP_CHANCE = 0.9
_ONE_GAP = re.compile(r"[ \t]*+\r?\n?[ \t]*+")


def add_slips(scribe: Scribe, findings: dict[int, Finding], min_confidence: float) -> None:
    """Add an edit for each slip whose tokens have no edit yet. It replaces a mere mark."""
    for rule in _repeats, _articles, _shift_slips, _other_region:
        for first, last, text, chance, kind in rule(scribe):
            start, end, original = scribe.span(first, last)
            checkpoint()
            later = findings.get(last + 1)
            is_joined = later and later.start < end and scribe.text[last + 1] == scribe.text[last]
            if is_joined or any(isinstance(findings.get(token), Edit) for token in (first, last)):
                continue
            if chance > 0.5 and chance >= min_confidence and text != original:
                suggestions = [Suggestion(text, chance)]
                findings.pop(first, None)
                findings[last] = Edit(start, end, original, 1 - chance, suggestions, kind)


def _repeats(scribe: Scribe) -> Iterator[Slip]:
    tokens, forms = scribe.evidence.tokens, scribe.evidence.forms
    hashes = forms.entries["hash"][tokens.form]
    for first in np.flatnonzero(hashes[:-1] == hashes[1:]).tolist():
        entry, second = forms.entries[tokens.form[first]], tokens.form[first + 1]
        is_well_known = entry["log10_count"] >= _WELL_KNOWN or entry["log10_frequency"] > _COMMON
        if not scribe.sources.profile.doubled:  # Then only the model can tell what may be doubled.
            is_well_known = entry["log10_count"] >= _WELL_KNOWN + 1
        if not (is_well_known and entry["in_model"]) or not _are_plain_neighbours(scribe, first):
            continue
        # Most single letters are no words, and are repeated in spelling something out.
        is_word = entry["length"] > 1 or entry["log10_frequency"] > _COMMON
        if (
            forms.facts["case"][second] == SMALL
            and is_word
            and forms.words[second] not in scribe.sources.profile.doubled
        ):
            ratio = _after(scribe, entry["token"], entry["token"]) / 10 ** entry["log10_frequency"]
            odds_meant = ratio / _MEANT_REPEAT
            if entry["log10_frequency"] > FUNCTION_WORD:
                odds_meant += _between_phrases(scribe, first) / _ENDS_A_PHRASE
            chance = float(1 / (1 + odds_meant))
            yield first, first + 1, scribe.span(first, first)[2], chance, "repetition"


def _between_phrases(scribe: Scribe, first: int) -> float:
    """How likely a phrase is to end with the first of two like words, as in `log in in May`."""
    tokens, scorer = scribe.evidence.tokens, scribe.sources.scorer
    starts_sentence, after = scribe.evidence.places["first"], first + 2
    goes_on = after < len(tokens.form) and not starts_sentence[after]
    if starts_sentence[first] or not goes_on or tokens.role[after] == Role.SIGN:
        return 0.0
    [stop] = scorer.vocabulary.find(["."])
    if stop == ABSENT:
        return 0.0
    start = first - 1 if starts_sentence[first - 1] else first - 2
    ids = np.array(
        [*scribe.evidence.forms.facts["token"][tokens.form[start : first + 1]], stop], np.int32
    )
    history = np.minimum(np.arange(len(ids)), scorer.order - 1).astype(np.uint8)
    return float(nonzero_probabilities(scorer, ids, history)[0][-1])


def _articles(scribe: Scribe) -> Iterator[Slip]:
    tokens, forms, profile = scribe.evidence.tokens, scribe.evidence.forms, scribe.sources.profile
    is_article = np.array([word in profile.articles for word in forms.words])
    for first in np.flatnonzero(is_article[tokens.form[:-1]]).tolist():
        form, following = scribe.form[first], scribe.form[first + 1]
        right = profile.article_before(forms.words[following])
        if right is None or right == forms.words[form] or not _are_plain_neighbours(scribe, first):
            continue
        # A capital A within a sentence is a letter, and an acronym may be spoken as its letters.
        is_small, entry = tokens.forms[form].islower(), forms.entries[following]
        is_spoken = forms.facts["case"][following] <= CAPITAL and entry["length"] > 2
        if not (is_small or scribe.evidence.places["first"][first]) or not is_spoken:
            continue
        scorer = scribe.sources.scorer
        [other] = scorer.vocabulary.find([scorer.tokenizer.fold(right)])
        if other != ABSENT and entry["accepted"] and entry["in_model"]:
            # A letter `a`, or `an` for `and`, is followed by words that neither article suits.
            suited = _after(scribe, other, entry["token"])
            as_typed = _after(scribe, forms.facts["token"][form], entry["token"])
            rival = max(as_typed, _AFTER_ANY_WORD * 10 ** float(entry["log10_frequency"]))
            text = right if is_small else right.capitalize()
            yield first, first, text, suited / (suited + rival), "wrong_word"


def _shift_slips(scribe: Scribe) -> Iterator[Slip]:
    """The shift key held too long, as in `THe`, or pressed with the caps lock on, as in `tHE`."""
    tokens, forms, places = scribe.evidence.tokens, scribe.evidence.forms, scribe.evidence.places
    for token in np.flatnonzero(forms.facts["case"][tokens.form] == MIXED_CASE).tolist():
        written = tokens.forms[scribe.form[token]]
        if len(written) < 3 or tokens.role[token] > Role.PART:
            continue
        rest = written[2:]
        held = written[:2].isupper() and rest.islower() and rest != "s" and rest[0] != "'"
        if not held and not written.swapcase().istitle():
            continue
        entry = forms.entries[scribe.form[token]]
        if entry["accepted"] or (entry["log10_count"] >= _WELL_KNOWN and not entry["refused"]):
            usual = scribe.choices.indexes[entry["source"]].spelling(entry["rank"])
            is_usual = usual[1:] != usual[1:].lower() or places["in_code"][token]
            if not is_usual and not entry["in_glossary"] and (held or not entry["name"]):
                text = written[0].upper() + usual[1:]
                yield (
                    token,
                    token,
                    scribe.with_apostrophes(token, text, scribe.span(token, token)[2]),
                    _SHIFT_SLIP_CHANCE,
                    "capitals",
                )


def _other_region(scribe: Scribe) -> Iterator[Slip]:
    if not scribe.region:
        return
    forms, places = scribe.evidence.forms, scribe.evidence.places
    is_name = (places["telling_case"] | places["beside_capital"]) & (
        forms.facts["case"][places["form"]] == CAPITAL
    )
    foreign = (forms.entries["region"] == -scribe.region)[places["form"]] & places["checked"]
    for token in np.flatnonzero(foreign & ~is_name).tolist():
        word, original = forms.words[scribe.form[token]], scribe.span(token, token)[2]
        for twin, _ in scribe.sources.profile.regional_twins([word]).values():
            if twin == "is".join(word.rsplit("iz", 1)):
                continue  # Oxford's -ize is British too.
            text = scribe.with_apostrophes(token, scribe.in_case_of(token, twin), original)
            yield token, token, text, 1.0, "spelling"


def _are_plain_neighbours(scribe: Scribe, first: int) -> bool:
    """Whether two words of one sentence have only a space or a line's end between them."""
    tokens, places = scribe.evidence.tokens, scribe.evidence.places
    if (
        places["first"][first + 1]
        or not places["checked"][first + 1]
        or tokens.role[first] != Role.WORD
    ):
        return False
    text = scribe.texts[scribe.text[first]]
    return bool(_ONE_GAP.fullmatch(text, scribe.end[first], scribe.start[first + 1]))


def _after(scribe: Scribe, context: int, word: int) -> float:
    ids, history = np.array([context, word], np.int32), np.array([0, 1], np.uint8)
    probabilities, matched = nonzero_probabilities(scribe.sources.scorer, ids, history)
    return float(probabilities[1] * (1 if matched[1] > 1 else _UNSEEN_DISCOUNT))
