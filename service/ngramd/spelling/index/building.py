"""All that the speller derives from a vocabulary."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ngramd.jit import Flags, Floats, Ids, Integers
from ngramd.query.mixture import MixtureScorer
from ngramd.query.scorer import ModelScorer, Scorer
from ngramd.spelling.candidates.search import (
    CandidateIndex,
    Candidates,
    Typed,
    make_candidate_index,
    no_candidates,
    search,
)
from ngramd.spelling.document.pieces import fold, is_word
from ngramd.spelling.error_model.sounds import sounds_of
from ngramd.spelling.languages.profile import Profile
from ngramd.spelling.languages.profiles import profile_of
from ngramd.spelling.lexicon.letters import script, spell
from ngramd.spelling.lexicon.new_words import count_affixes, count_letters
from ngramd.spelling.lexicon.words import ABSENT, Lexicon, make_lexicon
from ngramd.store.contents import ARPA, TEXT
from ngramd.store.trie import read_statistics
from ngramd.text.tokenizer import MARKERS

# Context can make up for a score this far below the typed word's frequency, in log10.
KNOWN_WORD_MARGIN = 4.5

_SUGGESTIBLE_WORDS = 200_000
_COMMON_WORDS = 30_000
# A script is the model's own if it writes this share of the text.
_SCRIPT_SHARE = 0.02
_NOT_ALPHABETS = {"CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR"}
_RAREST = 1e-12


class Index(NamedTuple):
    lexicon: Lexicon
    candidates: CandidateIndex
    common: Candidates  # for the first ranks, which are most of any text
    listed: Flags  # by rank: whether a word list gave it, so that it is no typo
    names: Flags  # by rank: whether it is usually written with a capital
    capitalised: Ids  # by rank: the id of `The` if the model tells it from `the`, else its id
    letter_counts: Integers
    affix_counts: Integers
    scripts: Ids  # a letter of each of the model's alphabets


def build_index(scorer: Scorer, profile: Profile | None = None) -> Index:
    profile = profile or profile_of(scorer)
    vocabulary, (frequencies, listed) = scorer.vocabulary.words(), _frequencies(scorer)
    commonest: dict[str, int] = {}
    for word in np.argsort(-frequencies, kind="stable").tolist():
        if vocabulary[word] not in MARKERS and "\n" not in vocabulary[word]:
            commonest.setdefault(fold(vocabulary[word]), word)
    words, ids = list(commonest), np.array(list(commonest.values()), np.int32)
    rarity_weight = profile.weights["rarity"] / profile.language_weight
    lexicon = make_lexicon(words, ids, np.maximum(frequencies[ids], _RAREST), rarity_weight)

    ranks = np.flatnonzero([is_word(word) for word in words])[:_SUGGESTIBLE_WORDS]
    spellings = spell([words[rank] for rank in ranks.tolist()])
    candidates = make_candidate_index(spellings, sounds_of(spellings, profile.pronunciation), ranks)

    common = no_candidates(min(len(words), _COMMON_WORDS))
    rows = ranks[ranks < _COMMON_WORDS]
    typed = spell([words[rank] for rank in rows.tolist()])
    floors = lexicon.log10_frequency[rows] - KNOWN_WORD_MARGIN
    sounds = sounds_of(typed, profile.pronunciation)
    common[rows] = search(lexicon, candidates, profile.errors, Typed(typed, sounds, floors))
    capitalised = scorer.vocabulary.find([word.capitalize() for word in words])
    return Index(
        lexicon=lexicon,
        candidates=candidates,
        common=common,
        listed=listed[ids],
        names=np.array([scorer.vocabulary.display(word).istitle() for word in ids.tolist()], bool),
        capitalised=np.where(capitalised == ABSENT, ids, capitalised),
        letter_counts=count_letters(spellings),
        affix_counts=count_affixes(lexicon, ranks),
        scripts=_scripts(words[:_COMMON_WORDS], frequencies[ids]),
    )


def _frequencies(scorer: Scorer) -> tuple[Floats, Flags]:
    """Each id's relative frequency, whatever the smoothing, and whether a word list gave it."""
    size = len(scorer.vocabulary)
    frequencies, listed = np.zeros(size), np.zeros(size, np.bool_)
    if isinstance(scorer, MixtureScorer):
        for part in scorer.parts:
            own_frequencies, own_listed = _frequencies(part.scorer)
            frequencies[part.to_union] += part.weight * own_frequencies
            listed[part.to_union] |= own_listed
        return frequencies, listed
    assert isinstance(scorer, ModelScorer)
    header = scorer.contents.header
    if header.source == ARPA:
        return scorer.distribution(np.empty(0, np.int32)), listed
    statistics = read_statistics(scorer.contents.trie, 1, np.arange(size))
    if header.source == TEXT and header.order > 1:
        # In text, something follows every occurrence of a word, if only </s>.
        listed = statistics["count"] > statistics["total"]
    return statistics["count"] / max(statistics["count"].sum(), 1), listed


def _scripts(words: list[str], frequencies: Floats) -> Ids:
    shares: Counter[str] = Counter()
    letters = {}
    for word, frequency in zip(words, frequencies.tolist(), strict=False):
        if word[:1].isalpha():
            shares[script(word[0])] += frequency
            letters[script(word[0])] = ord(word[0])
    own = {name for name, share in shares.items() if share >= _SCRIPT_SHARE * shares.total()}
    return np.array(sorted(letters[name] for name in own - _NOT_ALPHABETS), np.int32)
