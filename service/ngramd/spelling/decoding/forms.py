"""What is known of each distinct form in some texts, and whether it is to be checked.

accepted  A dictionary or the glossary has it.
refused   A model has it, but its language's dictionary does not. A new word is neither.
right     It is accepted, or a model has it and it is not refused.
checked   Its candidates are searched for. Right words are checked too, as `there` may be wrong.
nonword   It is checked and not accepted, and no model has it but as a likely typo.
"""

import re
import unicodedata
from collections.abc import Container
from typing import NamedTuple

import numpy as np

from ngramd.jit import Flags, Ids
from ngramd.pacing import checkpoint
from ngramd.query.scorer import Scorer
from ngramd.spelling.candidates.readings import Records
from ngramd.spelling.decoding.derived import derived_forms
from ngramd.spelling.decoding.records import ALL_CAPITALS, CAPITAL, FORM, MIXED_CASE, NO_CASE, SMALL
from ngramd.spelling.document.apostrophes import split_clitics
from ngramd.spelling.document.tokens import Tokens
from ngramd.spelling.index.model_index import accepts_in_any_case
from ngramd.spelling.index.sources import Sources
from ngramd.spelling.lexicon.folding import fold, is_word
from ngramd.spelling.lexicon.letters import Spellings, script, spell
from ngramd.spelling.lexicon.new_words import describe_new_words
from ngramd.spelling.lexicon.words import ABSENT, Entries, new_entries

# An accent that makes no letter with what it follows, such as Russian's mark of stress.
_LOOSE_ACCENT = re.compile("[\u0300-\u036f]")
_ROMAN_NUMERAL = re.compile("c{0,3}(?:x[cl]|l?x{0,3})(?:i[xv]|v?i{0,3})")


class Forms(NamedTuple):
    """A row for each form of `Tokens`."""

    words: list[str]  # folded, and without a clitic that is set aside; empty for what is no word
    spellings: Spellings  # of `words`
    entries: Entries
    facts: Records  # of FORM
    clitics: dict[int, tuple[str, str]]  # what was set aside before and after the word
    hyphen: int  # the model's id for one, or ABSENT


def identify_forms(sources: Sources, tokens: Tokens, ignored: Container[str]) -> Forms:
    words = [_folded_word(form, sources, ignored) for form in tokens.forms]
    checkpoint()
    facts = np.zeros(len(words), FORM)
    facts["case"] = [SMALL if form.islower() else _case(form) for form in tokens.forms]
    checked = np.zeros(len(words), np.bool_)
    checked[tokens.form[tokens.editable]] = True
    spellings = spell(words)
    entries = sources.describe(new_entries(spellings))
    checked &= (entries["length"] > 0) & (facts["case"] != MIXED_CASE)

    stems = _stems(sources, tokens, words, checked & ~_is_right(entries))
    for form, (_, stem, _) in stems.items():
        words[form] = stem
    if stems:
        spellings = spell(words)
        entries = sources.describe(new_entries(spellings))
        # A right word is no error for having `'s` after it, `l'` before it, or a mark of stress.
        checked[list(stems)] = ~_is_right(entries)[list(stems)]
    _ask_dictionaries(sources, words, entries, checked)
    checked[derived_forms(sources, words, entries, checked)] = False
    unusual = ~entries["suggestible"] | [not word.isascii() for word in words]
    for form in np.flatnonzero(checked & unusual).tolist():
        accepted, case = entries["accepted"][form], facts["case"][form]
        checked[form] = not _is_deliberate(sources, words[form], accepted, case)

    checkpoint()
    facts["checked"] = checked
    facts["numeral"] = [word in sources.profile.numerals for word in words]
    facts["has_apostrophe"] = ["'" in word.removesuffix("'s") for word in words]
    facts["token"], hyphen = _token_ids(sources.scorer, tokens.forms, entries, checked, list(stems))
    checkpoint()
    main, new = sources.main, checked & ~(entries["in_model"] | entries["accepted"])
    counts = main.index.letter_counts, main.index.affix_counts
    described = describe_new_words(main.lexicon, *counts, spellings, new)
    log10_spelling, facts["same_prefix"], facts["same_suffix"] = described
    entries["log10_frequency"][new] = main.log10_new_word_rate + log10_spelling[new]
    clitics = {form: (before, after) for form, (before, _, after) in stems.items()}
    return Forms(words, spellings, entries, facts, clitics, hyphen)


def _is_right(entries: Entries) -> Flags:
    right: Flags = entries["accepted"] | (entries["in_model"] & ~entries["refused"])
    return right


def _folded_word(form: str, sources: Sources, ignored: Container[str]) -> str:
    """The folded word, unless it is to be ignored, or is in a script that no model has."""
    if form.isascii():
        native = "LATIN" in sources.scripts
    else:
        native = all(script(letter) in sources.scripts for letter in form if letter.isalnum())
    # Folding can make a letter of a mark, and a long word of a short one.
    if not (native and is_word(form) and is_word(word := fold(form, sources.language))):
        return ""
    return "" if ignored and (word in ignored or split_clitics(word)[1] in ignored) else word


def _case(form: str) -> int:
    stem = split_clitics(form)[1]
    if stem.isupper():
        return ALL_CAPITALS if len(stem) > 1 else MIXED_CASE if stem == form else CAPITAL
    if stem[1:] != stem[1:].lower():
        return MIXED_CASE
    return (
        CAPITAL if stem[0].isupper() or stem[0].istitle() else SMALL if stem.islower() else NO_CASE
    )


def _stems(
    sources: Sources, tokens: Tokens, words: list[str], doubtful: Flags
) -> dict[int, tuple[str, str, str]]:
    """For each doubtful form that has a clitic or an ornament: what is before, within and after."""
    stems = {}
    for form in np.flatnonzero(doubtful).tolist():
        if "'" in words[form] or not words[form].isascii():
            before, stem, after = split_clitics(tokens.forms[form])
            stem = fold(stem, sources.language)
            plain = _without_ornaments(sources, stem)
            if plain != stem and _is_right(sources.describe(new_entries(spell([plain]))))[0]:
                stem = plain
            if stem != words[form]:
                stems[form] = before, stem, after
    return stems


def _without_ornaments(sources: Sources, word: str) -> str:
    """A word without the accents that its language has no use for."""
    word = _LOOSE_ACCENT.sub("", word)
    if sources.main.dictionaries.own:
        return word
    alphabet = sources.main.alphabet
    return "".join(c if c in alphabet else unicodedata.normalize("NFD", c)[0] for c in word)


def _is_deliberate(sources: Sources, word: str, accepted: bool, case: int) -> bool:
    """Whether nobody types a word by accident: it is explicit, foreign, or a Roman numeral."""
    if accepted and sources.profile.is_explicit(word):
        return True
    if not word.isascii():
        return (accepted or case == CAPITAL) and _without_ornaments(sources, word) != word
    return len(word) > 3 and bool(_ROMAN_NUMERAL.fullmatch(word))


def _ask_dictionaries(sources: Sources, words: list[str], entries: Entries, checked: Flags) -> None:
    """A dictionary allows compounds and elisions that it cannot list. They are left alone."""
    for own in filter(None, (part.model.dictionaries.own for part in sources.models)):
        for form in np.flatnonzero(checked & ~entries["accepted"]).tolist():
            checkpoint()
            if (own.compounds or "'" in words[form]) and accepts_in_any_case(own, words[form]):
                entries["accepted"][form], entries["refused"][form] = True, False
                checked[form] = False


def _token_ids(
    scorer: Scorer, forms: list[str], entries: Entries, checked: Flags, stemmed: list[int]
) -> tuple[Ids, int]:
    """The id by which the model reads each form, and that of a hyphen."""
    vocabulary, cuts = scorer.vocabulary, scorer.tokenizer.cut([*forms, "-"])
    ends = cuts.sentence_ends
    one_token = ends - np.concatenate([[0], ends[:-1]]) == 1
    ids = np.full(len(ends), ABSENT, np.int32)
    ids[one_token] = vocabulary.identify(cuts, scorer.tokenizer)[ends[one_token] - 1]
    ids[(ids == vocabulary.bos) | (ids == vocabulary.eos)] = ABSENT
    ids, hyphen = ids[:-1], int(ids[-1])
    # The model may have the word in another case or spelling, or have only its stem.
    respelt = entries["variant"] | (ids == ABSENT)
    respelt[stemmed] |= checked[stemmed]
    respelt &= entries["in_model"]
    ids[respelt] = entries["token"][respelt]
    ids[checked & ~entries["in_model"]] = ABSENT
    for form in np.flatnonzero(ids == ABSENT).tolist():
        if len(forms[form]) > 1 or forms[form].isalnum():
            ids[form] = vocabulary.unk
    return ids, hyphen
