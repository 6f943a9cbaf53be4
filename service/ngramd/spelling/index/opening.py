"""Opening a model's index and those of its dictionaries, which other models may share."""

import functools
import math
import weakref
from collections import Counter
from pathlib import Path

import numpy as np

from ngramd.disk_cache import derived_path
from ngramd.jit import source_digest
from ngramd.query.scorer import ModelScorer
from ngramd.spelling.dictionary.attachments import open_dictionary
from ngramd.spelling.dictionary.dictionary import Dictionary
from ngramd.spelling.index.model_index import Dictionaries, ModelIndex, index_model, log10_once
from ngramd.spelling.index.storage import open_stored
from ngramd.spelling.index.word_index import WordIndex, index_dictionary
from ngramd.spelling.languages.profile import Profile
from ngramd.spelling.languages.profiles import frequencies_of, profile_of
from ngramd.spelling.lexicon.folding import fold, is_word
from ngramd.spelling.lexicon.letters import script, spell
from ngramd.spelling.lexicon.merging import add_from_list
from ngramd.spelling.lexicon.words import new_entries
from ngramd.store.vocabulary import Vocabulary
from ngramd.text.languages import Language, language_of

# A script is the model's own if it writes this share of its letters, and a letter if it is this.
_SCRIPT_SHARE, _LETTER_SHARE = 0.02, 0.001
_NOT_ALPHABETS = {"CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR"}
# A dictionary covers a language if it has this share of so many of a model's commonest words.
_COVERING_SHARE, _TESTED_WORDS = 0.6, 200

_opened: weakref.WeakKeyDictionary[Vocabulary, "IndexedModel"] = weakref.WeakKeyDictionary()


class IndexedModel:
    """A model's index, and the few things that are read off it. The smoothing plays no part."""

    def __init__(self, scorer: ModelScorer) -> None:
        self.profile = profile_of(scorer)
        self.dictionaries = open_dictionaries(scorer, self.profile)
        build = functools.partial(index_model, scorer, self.profile, self.dictionaries)
        self.index = open_stored(index_path(scorer), ModelIndex, build)
        self.lexicon = self.index.words.lexicon

        self.log10_once = log10_once(self.lexicon.entries["log10_frequency"])
        # About what share of running text is outside the vocabulary. That is the share of the
        # words seen once (Good and Turing), which by Zipf's law are half of all.
        words = max(len(self.lexicon.entries), 1)
        self.log10_new_word_rate = min(math.log10(words / 2) + self.log10_once, -1.0)

        shares = dict(zip(map(chr, self.index.letters), self.index.letter_shares, strict=True))
        self.alphabet = {letter for letter, share in shares.items() if share >= _LETTER_SHARE}
        scripts: Counter[str] = Counter()
        for letter, share in shares.items():
            scripts[script(letter)] += share
        self.scripts = {name for name in scripts if scripts[name] >= _SCRIPT_SHARE} - _NOT_ALPHABETS


def open_model(scorer: ModelScorer) -> IndexedModel:
    """It is kept for as long as the model is in use."""
    if scorer.vocabulary not in _opened:
        _opened[scorer.vocabulary] = IndexedModel(scorer)
    return _opened[scorer.vocabulary]


def index_path(scorer: ModelScorer) -> Path:
    """Where a model's index is or will be."""
    profile = profile_of(scorer)
    dictionaries = (
        open_dictionary(scorer.contents.attachments),
        profile.dictionary and profile.dictionary(),
    )
    fingerprints = [each.fingerprint for each in dictionaries if each]
    costs = sorted(profile.learnt_costs.items())
    return _path(
        "spelling.index", scorer.tokenizer.language.code, scorer.fingerprint, fingerprints, costs
    )


def open_dictionaries(scorer: ModelScorer, profile: Profile) -> Dictionaries:
    """A model's own dictionary replaces the built-in one, unless it only adds some words."""
    language, indexes = scorer.tokenizer.language, []
    if own := open_dictionary(scorer.contents.attachments):
        indexes.append(_open_dictionary(profile, language, own))
        if _covers(indexes[0], scorer):
            return Dictionaries(indexes, complete=True, own=own)
    if profile.dictionary:
        indexes.append(_open_built_in(profile, profile.dictionary()))
    return Dictionaries(indexes, complete=profile.dictionary is not None, own=None)


@functools.cache
def _open_built_in(profile: Profile, dictionary: Dictionary) -> WordIndex:
    """All the models of a process share one mapping of it."""
    return _open_dictionary(profile, language_of(profile.code), dictionary)


def _open_dictionary(profile: Profile, language: Language, dictionary: Dictionary) -> WordIndex:
    rules = [(rule.pattern, sound) for rule, sound in profile.pronunciation]
    inputs = dictionary.fingerprint, language.case_pairs, rules, profile.code
    path = _path("dictionary.index", *inputs)
    return open_stored(path, WordIndex, lambda: index_dictionary(profile, language, dictionary))


def _covers(index: WordIndex, scorer: ModelScorer) -> bool:
    frequencies = frequencies_of(scorer, np.arange(len(scorer.vocabulary), dtype=np.int32))
    commonest = np.argsort(-frequencies)[:_TESTED_WORDS].astype(np.int32)
    words = filter(is_word, scorer.vocabulary.words(commonest))
    entries = new_entries(spell([fold(word, scorer.tokenizer.language) for word in words]))
    add_from_list(entries, index.lexicon, 0, 0.0)
    return bool(entries["accepted"].sum() >= _COVERING_SHARE * len(entries))


def _path(name: str, *inputs: object) -> Path:
    """No index outlives the code that it was made by."""
    return derived_path(name, source_digest(__name__), *inputs)
