"""What the model knows of each distinct piece of a text, and whether the piece may be changed."""

from collections.abc import Container
from typing import NamedTuple

import numpy as np

from ngramd.jit import Flags, Floats, Ids, Integers
from ngramd.query.scorer import Scorer
from ngramd.spelling.document.pieces import fold, is_word
from ngramd.spelling.index.building import Index
from ngramd.spelling.languages.profile import Profile
from ngramd.spelling.lexicon.letters import Spellings, script, spell
from ngramd.spelling.lexicon.new_words import log10_new_word_rate, log10_spellings
from ngramd.spelling.lexicon.words import find_words
from ngramd.store.word_table import ABSENT


class Forms(NamedTuple):
    """A column for each fact about the distinct pieces. Only an open form may be changed."""

    open: Flags
    capitals: Integers  # 1 if it starts with a capital, 2 if it is all capitals
    words: list[str]  # folded; empty for what is no word
    spellings: Spellings  # of `words`
    lengths: Integers
    ranks: Integers  # ABSENT if unknown or not open
    log10_frequency: Floats  # for a new word, as its spelling suggests
    twins: Integers  # the rank of its spelling in another region, or ABSENT
    ids: Ids  # ABSENT for a symbol that the model does not know, which is passed over


def identify_forms(
    scorer: Scorer, profile: Profile, index: Index, pieces: list[str], ignored: Container[str]
) -> Forms:
    scripts = {script(chr(letter)) for letter in index.scripts.tolist()}
    words = [_open_word(piece, scripts) for piece in pieces]
    words = ["" if word.removesuffix("'s") in ignored else word for word in words]
    spellings = spell(words)
    lengths = spellings.starts[1:] - spellings.starts[:-1] - 1
    is_open = lengths > 0
    ranks = np.where(is_open, find_words(index.lexicon, spellings), ABSENT)
    ids = _token_ids(scorer, pieces)

    # A regional spelling is read as whichever of the two the model knows better.
    twins = np.full(len(words), ABSENT)
    if twin_of := profile.regional_twins(words):
        regional = [form for form, word in enumerate(words) if word in twin_of]
        twins[regional] = find_words(index.lexicon, spell([twin_of[words[f]] for f in regional]))
        better = (twins != ABSENT) & ((ranks == ABSENT) | (twins < ranks))
        ranks[better], ids[better] = twins[better], ABSENT

    # A known word is no error for having `'s` after it or `l'` before it.
    unknown = np.flatnonzero(is_open & (ranks == ABSENT)).tolist()
    if attached := [form for form in unknown if "'" in words[form]]:
        stems = spell([profile.clitics.sub("", words[form]) for form in attached])
        is_open[attached] = find_words(index.lexicon, stems) == ABSENT
    is_open[[form for form in unknown if profile.is_explicit(words[form])]] = False

    # The model may have the word in another case.
    respelt = (ids == ABSENT) & (ranks != ABSENT)
    ids[respelt] = index.lexicon.ids[ranks[respelt]]
    for form in np.flatnonzero(ids == ABSENT).tolist():
        if len(pieces[form]) > 1 or pieces[form].isalnum():
            ids[form] = scorer.vocabulary.unk
    capitals = np.array([piece[0].isupper() + piece.isupper() for piece in pieces])
    rate = log10_new_word_rate(index.lexicon)
    novel = rate + log10_spellings(index.letter_counts, spellings)
    frequencies = np.where(ranks != ABSENT, index.lexicon.log10_frequency[ranks], novel)
    return Forms(is_open, capitals, words, spellings, lengths, ranks, frequencies, twins, ids)


def _open_word(piece: str, scripts: set[str]) -> str:
    """The folded word, unless it is an initial, a name such as `iPhone`, or in another script."""
    if not piece.islower():
        rest = piece[1:]
        if piece.isupper() if not rest else rest != rest.lower() and not piece.isupper():
            return ""
    if piece.isascii():
        native = "LATIN" in scripts
    else:
        native = all(script(letter) in scripts for letter in piece if letter.isalnum())
    # Folding can make a letter of a mark, and a long word of a short one.
    return word if native and is_word(piece) and is_word(word := fold(piece)) else ""


def _token_ids(scorer: Scorer, pieces: list[str]) -> Ids:
    """The id of each piece that the model reads as one known word."""
    vocabulary, cuts = scorer.vocabulary, scorer.tokenizer.cut(pieces)
    ids = np.full(len(pieces), ABSENT, np.int32)
    one_token = np.diff(cuts.sentence_ends, prepend=0) == 1
    ids[one_token] = vocabulary.identify(cuts, scorer.tokenizer)[cuts.sentence_ends[one_token] - 1]
    ids[(ids == vocabulary.bos) | (ids == vocabulary.eos)] = ABSENT
    return ids
