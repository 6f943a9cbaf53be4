"""What each distinct piece of a text may stand for, before its context is considered.

A reading's weight is the log10 probability of the typed letters given the intended words. The
language model's probability of those words is added later, in the lattice.
"""

from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ngramd.jit import Flags, Floats, Ids, Integers
from ngramd.query.scorer import Scorer
from ngramd.spelling.candidates import Candidates, search
from ngramd.spelling.error_model import error_model
from ngramd.spelling.index import CANDIDATES, KNOWN_WORD_MARGIN, Index
from ngramd.spelling.lattice import log10_unknown
from ngramd.spelling.letters import Spellings, fold, script, spell
from ngramd.spelling.lexicon import ABSENT, find_words
from ngramd.spelling.novelty import log10_new_word_rate, log10_spellings
from ngramd.spelling.pieces import is_word
from ngramd.spelling.regional import regional_twins
from ngramd.spelling.sounds import sound_keys
from ngramd.spelling.spacing import MISSING_SPACE, split_words


@dataclass
class Settings:
    lm: float = 0.8
    error: float = 1.0
    edit: float = 0.9
    real_word: float = 0.5
    name: float = 1.5
    typo: float = 0.7
    ending: float = 1.0
    new_word: float = 0.0
    letters: float = 1.0
    prior: float = 0.0
    rare: float = 0.0
    rare_at: float = -6.0
    rare_letters: float = 0.0
    cand_typo: float = 0.7
    slack: float = 3.5
    square: float = 0.0
    short: float = 0.0
    space: float = 0.0


S = Settings()


class Readings(NamedTuple):
    """Form f's readings are starts[f] to starts[f + 1]. The first is the form as it was typed."""

    starts: Integers
    weights: Floats
    token_starts: Integers
    token_ends: Integers
    tokens: Ids


class Forms(NamedTuple):
    """The distinct pieces of a text. Only an open form may be changed."""

    open: Flags
    spellings: Spellings  # folded; empty unless open
    ranks: Integers
    ids: Ids  # ABSENT for a symbol that the model does not know, which is then passed over
    words: list[str]
    twins: Integers


def identify_forms(scorer: Scorer, index: Index, pieces: list[str], ignored: Container[str]) -> Forms:
    scripts = {script(chr(letter)) for letter in index.scripts.tolist()}
    folded = [fold(piece) if _may_be_misspelt(piece, scripts) else "" for piece in pieces]
    words = ["" if word in ignored or not is_word(word) else word for word in folded]
    spellings = spell(words)
    open_ = np.diff(spellings.starts) > 1
    ranks = np.where(open_, find_words(index.lexicon, spellings), ABSENT)

    cuts = scorer.tokenizer.cut(pieces)
    tokens = np.append(scorer.vocabulary.identify(cuts, scorer.tokenizer), np.int32(ABSENT))
    one_token = np.diff(cuts.sentence_ends, prepend=0) == 1
    ids = np.where(one_token, tokens[cuts.sentence_ends - 1], ABSENT)
    ids[(ids == scorer.vocabulary.bos) | (ids == scorer.vocabulary.eos)] = ABSENT

    # A regional spelling is read as whichever of the two the model knows better.
    twins = np.full(len(words), ABSENT)
    if twin_of := regional_twins(words):
        regional = [form for form, word in enumerate(words) if word in twin_of]
        twins[regional] = find_words(index.lexicon, spell([twin_of[words[f]] for f in regional]))
        better = (twins != ABSENT) & ((ranks == ABSENT) | (twins < ranks))
        ranks[better], ids[better] = twins[better], ABSENT

    respelt = (ids == ABSENT) & (ranks != ABSENT)
    ids[respelt] = index.lexicon.ids[ranks[respelt]]
    for form in np.flatnonzero(ids == ABSENT).tolist():
        if len(pieces[form]) > 1 or pieces[form].isalnum():
            ids[form] = scorer.vocabulary.unk
    return Forms(open_, spellings, ranks, ids, words, twins)


def _may_be_misspelt(piece: str, scripts: set[str]) -> bool:
    """False for initials, names such as `iPhone`, and other scripts than the model's."""
    if not piece.islower():
        rest = piece[1:]
        if (not rest and piece.isupper()) or (rest != rest.lower() and not piece.isupper()):
            return False
    if piece.isascii():
        return "LATIN" in scripts
    return all(script(letter) in scripts for letter in piece if letter.isalnum())


def read_forms(scorer: Scorer, index: Index, forms: Forms) -> Readings:
    lexicon = index.lexicon
    count = len(forms.ids)
    known = forms.ranks != ABSENT
    new = forms.open & ~known
    own = np.where(known, lexicon.log10_frequency[forms.ranks], 0.0)
    spelling = log10_spellings(index.letter_counts, forms.spellings)
    novel = log10_new_word_rate(len(lexicon.ids)) + spelling
    own[new] = novel[new]

    ranks = np.zeros((count, CANDIDATES), np.int32)
    costs = np.full((count, CANDIDATES), np.inf)
    common = known & (forms.ranks < len(index.common.ranks))
    ranks[common], costs[common] = (column[forms.ranks[common]] for column in index.common)
    others = np.flatnonzero(forms.open & ~common)
    typed = spell([forms.words[form] for form in np.flatnonzero(forms.open & ~common).tolist()])
    floors = own[others] - KNOWN_WORD_MARGIN
    ranks[others], costs[others] = search(
        lexicon, index.suggestible, error_model(), typed, sound_keys(typed), floors, CANDIDATES
    )
    costs[ranks == forms.twins[:, None]] = np.inf
    costs[ranks == forms.ranks[:, None]] = np.inf
    frequency = lexicon.log10_frequency[ranks]
    suspicion = np.where(known, np.maximum((frequency - costs).max(axis=1) - own, 0), 0)

    keep = -S.typo * suspicion
    keep[new] = S.lm * (novel[new] + (S.letters - 1) * (spelling[new] + 9) - log10_unknown(scorer)) + S.new_word
    rarity = np.where(known, np.maximum(S.rare_at - own, 0), 0)
    keep += rarity * (-S.rare + S.rare_letters * (spelling - own + 2))
    ending = _endings(lexicon.spellings, forms.spellings, ranks) & known[:, None]
    length = np.diff(forms.spellings.starts) - 1
    weights = (
        -S.error
        - S.edit * costs
        - S.square * np.minimum(costs, 20) ** 2
        - S.cand_typo * index.suspicion[ranks]
        - S.ending * ending
        - (S.real_word * known + S.short * (length <= 3))[:, None]
        + S.prior * (frequency - np.where(known, own, -5)[:, None])
    )
    splits = split_words(lexicon, forms.spellings)
    parts = np.diff(splits.starts)
    split_weights = np.where(parts > 0, -S.error - S.real_word * known - (S.edit * MISSING_SPACE + S.space) * (parts - 1), -np.inf)

    typed_promise = keep + S.lm * np.where(new, log10_unknown(scorer), own)
    all_weights = np.column_stack([keep, weights, split_weights])
    promise = np.column_stack([typed_promise, weights + S.lm * frequency, split_weights + S.lm * splits.log10_frequency])
    chosen = promise > promise.max(axis=1, keepdims=True) - S.slack
    chosen[:, 0] = True
    single = np.column_stack([forms.ids, lexicon.ids[ranks]]).ravel()
    tokens = np.concatenate([single, lexicon.ids[splits.ranks]])
    starts = np.column_stack([np.arange(len(single)).reshape(count, -1), len(single) + splits.starts[:-1]])
    ends = starts + 1
    ends[:, -1] = len(single) + splits.starts[1:]
    return Readings(np.append(0, np.cumsum(chosen.sum(axis=1))), all_weights[chosen], starts[chosen], ends[chosen], tokens)


from ngramd.jit import kernel
from ngramd.spelling.letters import letters_of


@kernel
def _endings(words: Spellings, typed: Spellings, ranks: Ids) -> Flags:
    """Whether each candidate has the typed word's stem and another ending."""
    flags = np.zeros(ranks.shape, np.bool_)
    for form in range(len(ranks)):
        one = letters_of(typed, form)
        for place in range(ranks.shape[1]):
            other = letters_of(words, ranks[form, place])
            shared = 0
            while shared < min(len(one), len(other)) and one[shared] == other[shared]:
                shared += 1
            flags[form, place] = shared >= 3 and shared == min(len(one), len(other))
    return flags
