"""All that the speller works out from a model's vocabulary and its dictionaries."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from ngramd.jit import Flags, Floats, Ids, Integers
from ngramd.query.scorer import ModelScorer
from ngramd.spelling.candidates.search import Candidates, no_candidates
from ngramd.spelling.dictionary.dictionary import Dictionary
from ngramd.spelling.document.apostrophes import split_clitics
from ngramd.spelling.index.model_words import given_in_lists, model_words
from ngramd.spelling.index.word_index import WordIndex, make_word_index
from ngramd.spelling.languages.profile import Profile
from ngramd.spelling.languages.profiles import frequencies_of
from ngramd.spelling.lexicon.folding import is_word
from ngramd.spelling.lexicon.letters import spell
from ngramd.spelling.lexicon.merging import add_from_list
from ngramd.spelling.lexicon.new_words import count_affixes, count_letters
from ngramd.spelling.lexicon.words import ABSENT, Entries, new_entries

_SUGGESTIBLE_WORDS = 200_000
_COMMON_WORDS = 30_000
# Context can make up for a score this far below the typed word's own frequency, in log10.
_CONTEXT_MARGIN = 4.5
_RAREST = 1e-12
# However large a model is, a word of this log10 frequency is as unfamiliar as any.
_UNFAMILIAR = -7.7


class Dictionaries(NamedTuple):
    """What says which of a model's words are right."""

    indexes: list[WordIndex]
    complete: bool  # whether they cover the language, so that a word outside them is doubtful
    own: Dictionary | None  # the model's own, if that alone covers it: then it has the last word


class ModelIndex(NamedTuple):
    words: WordIndex
    common: Candidates  # for the first ranks, which are most of any text
    letter_counts: Integers
    affix_counts: Integers
    letters: Ids  # the code points of its common words' letters
    letter_shares: Floats


def index_model(scorer: ModelScorer, profile: Profile, dictionaries: Dictionaries) -> ModelIndex:
    words, entries = _describe_words(scorer, profile, dictionaries)
    index = make_word_index(profile, words, entries, _SUGGESTIBLE_WORDS, _SUGGESTIBLE_WORDS)
    folded, frequencies = list(words), entries["log10_frequency"].astype(np.float64)

    common = no_candidates(min(len(folded), _COMMON_WORDS))
    ranks = np.flatnonzero([is_word(word) for word in folded[:_SUGGESTIBLE_WORDS]])
    rows = ranks[ranks < _COMMON_WORDS]
    common[rows] = index.search(
        profile, [folded[row] for row in rows], frequencies[rows] - _CONTEXT_MARGIN
    )
    # A refused word that is no commoner than slips for another would be is the corpus's own typo.
    entries = entries.copy()
    is_typo = entries["refused"][rows] & (common["score"][rows, 0] > frequencies[rows])
    entries["suggestible"][rows[is_typo]] = False
    entries.flags.writeable = False

    shares: Counter[str] = Counter()
    for row, frequency in zip(rows.tolist(), (10 ** frequencies[rows]).tolist(), strict=True):
        for letter in filter(str.isalpha, folded[row]):
            shares[letter] += frequency
    return ModelIndex(
        words=index._replace(lexicon=index.lexicon._replace(entries=entries)),
        common=common,
        letter_counts=count_letters(spell([folded[rank] for rank in ranks.tolist()])),
        affix_counts=count_affixes(index.lexicon, ranks),
        letters=np.array(list(map(ord, shares)), np.int32),
        letter_shares=np.array(list(shares.values())) / (shares.total() or 1),
    )


def log10_once(frequencies: Floats) -> float:
    """The frequency of a word seen once, as every vocabulary ends in a long tail of those."""
    return max(
        float(frequencies[len(frequencies) * 9 // 10]) if len(frequencies) else 0, _UNFAMILIAR
    )


def _describe_words(
    scorer: ModelScorer, profile: Profile, dictionaries: Dictionaries
) -> tuple[dict[str, str], Entries]:
    vocabulary = scorer.vocabulary
    frequencies = frequencies_of(scorer, np.arange(len(vocabulary), dtype=np.int32))
    known = model_words(scorer, profile, frequencies)
    folded, described = list(known), list(known.values())
    tokens = np.array([word.token for word in described], np.int32)
    written = [word.written for word in described]

    entries = _look_up(folded, dictionaries.indexes)
    if scorer.tokenizer.case != "lower" or not scorer.tokenizer.normalizes:
        # Such a model may have been made from text that lost its capitals.
        for rank in np.flatnonzero(entries["name"]).tolist():
            source, place = entries[rank]["source"], entries[rank]["rank"]
            written[rank] = dictionaries.indexes[source].spelling(place)
    unsuggested = entries["accepted"] & ~entries["suggestible"]
    entries["accepted"] |= _accepted_otherwise(folded, entries["accepted"], dictionaries)
    entries["accepted"] |= given_in_lists(scorer)[tokens] & (dictionaries.own is None)
    entries["refused"] = ~entries["accepted"] & dictionaries.complete
    entries["in_model"] = True
    entries["token"] = tokens
    capitalised = vocabulary.find([word.capitalize() for word in folded])
    entries["capital_token"] = np.where(capitalised == ABSENT, tokens, capitalised)
    entries["log10_frequency"] = logs = np.log10(np.maximum(frequencies[tokens], _RAREST))
    entries["log10_count"] = np.maximum(logs - log10_once(logs), 0)
    entries["variant"] = [word.variant for word in described]
    entries["region"] = [word.region for word in described]
    entries["name"] = [word.istitle() for word in written]
    fit = np.array([is_word(word) and not profile.is_explicit(word) for word in folded], np.bool_)
    if dictionaries.own:
        fit &= entries["accepted"] | (entries["name"] & (not profile.capitalises_nouns))
    entries["suggestible"] = fit & ~unsuggested

    exists = entries["accepted"] | np.array([word.attested for word in described], np.bool_)
    exists |= (entries["region"] != 0) & (not dictionaries.complete)
    return dict(compress(zip(folded, written, strict=True), exists)), entries[exists]


def _look_up(words: list[str], indexes: Sequence[WordIndex]) -> Entries:
    entries = new_entries(spell(words))
    for source, index in enumerate(indexes):
        add_from_list(entries, index.lexicon, source, 0.0)
    return entries


def _accepted_otherwise(words: list[str], accepted: Flags, dictionaries: Dictionaries) -> Flags:
    """Which words are right but not listed: those with a clitic, and the commonest compounds."""
    others = np.flatnonzero(~accepted).tolist()
    stems = [split_clitics(words[rank])[1] for rank in others]
    right = np.zeros(len(words), np.bool_)
    right[others] = _look_up(stems, dictionaries.indexes)["accepted"]
    if dictionaries.own and dictionaries.own.compounds:
        for rank in others:
            if rank < 2 * _COMMON_WORDS and is_word(words[rank]):
                right[rank] |= accepts_in_any_case(dictionaries.own, words[rank])
    return right


def accepts_in_any_case(dictionary: Dictionary, folded: str) -> bool:
    # A word that is right in lower case is also right with a capital.
    return dictionary.accepts(folded[:1].upper() + folded[1:])
