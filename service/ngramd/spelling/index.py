"""All that the speller derives from a vocabulary."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ngramd.jit import Flags, Floats, Ids, Integers
from ngramd.query.scorer import Scorer
from ngramd.spelling.candidates import (
    Candidates,
    Suggestible,
    Typed,
    make_suggestible,
    no_candidates,
    search,
)
from ngramd.spelling.error_model import ErrorModel, error_model
from ngramd.spelling.letters import fold, script, spell
from ngramd.spelling.lexicon import Lexicon, make_lexicon
from ngramd.spelling.novelty import count_affixes, count_letters
from ngramd.spelling.pieces import is_word
from ngramd.spelling.sounds import sounds_of
from ngramd.store.word_table import ABSENT
from ngramd.text.tokenizer import MARKERS

# Context can make up for this much less promise than the typed word has, in log10.
KNOWN_WORD_MARGIN = 4.5

_SUGGESTIBLE_WORDS = 200_000
_COMMON_WORDS = 30_000
# A script is the model's own if it writes this share of the text.
_SCRIPT_SHARE = 0.02
_NOT_ALPHABETS = {"CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR"}
_RAREST = 1e-12


class Index(NamedTuple):
    lexicon: Lexicon
    suggestible: Suggestible
    common: Candidates  # for the first ranks, which are most of any text
    listed: Flags  # by rank: whether a word list gave it, so that it is no typo
    names: Flags  # by rank: whether it is usually written with a capital
    capitalised: Ids  # by rank: the id of `The` if the model tells it from `the`, else its id
    letter_counts: Integers
    affix_counts: Integers
    scripts: Ids  # a letter of each of the model's alphabets


def build_index(scorer: Scorer, errors: ErrorModel | None = None) -> Index:
    vocabulary, frequencies = scorer.vocabulary.words(), scorer.frequencies()
    commonest: dict[str, int] = {}
    for word in np.argsort(-frequencies, kind="stable").tolist():
        if vocabulary[word] not in MARKERS and "\n" not in vocabulary[word]:
            commonest.setdefault(fold(vocabulary[word]), word)
    words, ids = list(commonest), np.array(list(commonest.values()), np.int32)
    lexicon = make_lexicon(words, ids, np.maximum(frequencies[ids], _RAREST))

    ranks = np.flatnonzero([is_word(word) for word in words])[:_SUGGESTIBLE_WORDS]
    spellings = spell([words[rank] for rank in ranks.tolist()])
    suggestible = make_suggestible(spellings, sounds_of(spellings), ranks)

    common = no_candidates(min(len(words), _COMMON_WORDS))
    rows = ranks[ranks < _COMMON_WORDS]
    typed = spell([words[rank] for rank in rows.tolist()])
    floors = lexicon.log10_frequency[rows] - KNOWN_WORD_MARGIN
    found = search(
        lexicon, suggestible, errors or error_model(), Typed(typed, sounds_of(typed), floors)
    )
    common.put(rows, found, np.arange(len(rows)))
    capitalised = scorer.vocabulary.find([word.capitalize() for word in words])
    return Index(
        lexicon,
        suggestible,
        common,
        scorer.from_word_list()[ids],
        np.array([scorer.vocabulary.display(word).istitle() for word in ids.tolist()], np.bool_),
        np.where(capitalised == ABSENT, ids, capitalised),
        count_letters(spellings),
        count_affixes(lexicon, ranks),
        _scripts(words[:_COMMON_WORDS], frequencies[ids]),
    )


def _scripts(words: list[str], frequencies: Floats) -> Ids:
    shares: Counter[str] = Counter()
    letters = {}
    for word, frequency in zip(words, frequencies.tolist(), strict=False):
        if word[:1].isalpha():
            shares[script(word[0])] += frequency
            letters[script(word[0])] = ord(word[0])
    own = {name for name, share in shares.items() if share >= _SCRIPT_SHARE * shares.total()}
    return np.array(sorted(letters[name] for name in own - _NOT_ALPHABETS), np.int32)
