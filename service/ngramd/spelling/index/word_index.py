"""An index of words, from which a typed word's entry and its candidates can be found."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ngramd.jit import Bytes, Floats, Integers
from ngramd.pacing import checkpoint
from ngramd.spelling.candidates.search import (
    CandidateIndex,
    Candidates,
    Typed,
    make_candidate_index,
    search,
)
from ngramd.spelling.dictionary.dictionary import Dictionary
from ngramd.spelling.error_model.sounds import sounds_of
from ngramd.spelling.languages.profile import Profile
from ngramd.spelling.lexicon.folding import fold, is_word
from ngramd.spelling.lexicon.letters import LONGEST_WORD, spell
from ngramd.spelling.lexicon.words import Entries, Lexicon, make_lexicon, new_entries
from ngramd.text.languages import Language

_FULLY_FILED_IN_A_LIST = 30_000
# The words of a dictionary that are given no count share this much of a text between them.
_UNCOUNTED_SHARE = 0.02


class WordIndex(NamedTuple):
    lexicon: Lexicon
    candidates: CandidateIndex
    written: Bytes  # each word with its usual capitals, in UTF-8, and then a line feed
    written_starts: Integers

    def spelling(self, rank: int) -> str:
        starts = self.written_starts.data
        return str(self.written.data[starts[rank] : starts[rank + 1] - 1], "utf-8")

    def search(self, profile: Profile, words: list[str], floors: Floats) -> Candidates:
        """For each folded word, the candidates that score more than its floor."""
        spellings = spell(words)
        typed = Typed(spellings, sounds_of(spellings, profile.pronunciation), floors)
        return search(self.lexicon, self.candidates, profile.errors, typed)


def make_word_index(
    profile: Profile, words: Mapping[str, str], entries: Entries, filed: int, fully_filed: int
) -> WordIndex:
    """Index folded words, each with its usual spelling and its entry, given commonest first.

    Only the first `filed` of the suggestible words can be found as candidates.
    """
    folded = list(words)
    # The error model has no room for a longer word.
    ranks = np.flatnonzero(entries["suggestible"] & (entries["length"] <= LONGEST_WORD))[:filed]
    spellings = spell([folded[rank] for rank in ranks.tolist()])
    checkpoint()
    sounds = sounds_of(spellings, profile.pronunciation)
    checkpoint()
    candidates = make_candidate_index(spellings, sounds, ranks, fully_filed)
    checkpoint()
    written = np.frombuffer("\n".join([*words.values(), ""]).encode(), np.uint8)
    starts = np.append(0, np.flatnonzero(written == ord("\n")) + 1)
    return WordIndex(make_lexicon(spell(folded), entries), candidates, written, starts)


def index_list(profile: Profile, words: Mapping[str, str], **facts: object) -> WordIndex:
    """Index words that no model gave. `facts` are fields of their entries."""
    entries = new_entries(spell(list(words)))
    entries["suggestible"] = True
    entries["name"] = [written != folded for folded, written in words.items()]
    for field, values in facts.items():
        entries[field] = values
    return make_word_index(profile, words, entries, len(words), _FULLY_FILED_IN_A_LIST)


def index_dictionary(profile: Profile, language: Language, dictionary: Dictionary) -> WordIndex:
    counts, unsuggested = dictionary.words(), set(dictionary.unsuggested())
    words: dict[str, str] = {}
    totals: dict[str, int] = {}
    for written in filter(is_word, [*sorted(unsuggested), *sorted(counts)]):
        folded = fold(written, language)
        words[folded] = written  # The last prevails: one to suggest, and if possible in lower case.
        totals[folded] = totals.get(folded, 0) + counts.get(written, 0)
    words = dict(sorted(words.items(), key=lambda item: (-totals[item[0]], len(item[0]))))
    frequencies = np.array([totals[word] for word in words]) / max(sum(totals.values()), 1)
    twins = profile.regional_twins(list(words))
    return index_list(
        profile,
        words,
        log10_frequency=np.log10(np.maximum(frequencies, _UNCOUNTED_SHARE / max(len(words), 1))),
        accepted=True,
        region=[twins[word].region if word in twins else 0 for word in words],
        suggestible=[written not in unsuggested for written in words.values()],
    )
