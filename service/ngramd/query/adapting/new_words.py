"""The words of a document that the model lacks: their keys in the caches, and their spellings."""

import functools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ngramd.jit import Flags, Ids, Integers, kernel
from ngramd.machine import u
from ngramd.query.framing import Framed
from ngramd.query.scorer import Scorer
from ngramd.text.cutting import Cuts
from ngramd.text.tokenizer import AS_GIVEN, MARKERS, Sentence, Tokenizer

_FNV_OFFSET, _FNV_PRIME = -0x340D631B7BDDDCDB, 0x100000001B3
_SIGN_BIT = -(1 << 63)


@kernel
def _hash_tokens(cuts: Cuts, tokens: Ids) -> tuple[Integers, Flags]:
    """A negative hash of each token, and whether folding may yet change the token."""
    keys, may_fold = np.empty(len(tokens), np.int64), np.empty(len(tokens), np.bool_)
    for index, token in enumerate(tokens):
        key, all_bits = _FNV_OFFSET, 0
        for at in range(u(cuts.starts[token]), u(cuts.ends[token])):
            key = (key ^ cuts.text[at]) * _FNV_PRIME
            all_bits |= cuts.text[at]
        keys[index], may_fold[index] = key | _SIGN_BIT, all_bits >= 0x80
    return keys, may_fold


def _hash_words(words: list[str]) -> Integers:
    return _hash_tokens(AS_GIVEN.cut([words]), np.arange(len(words), dtype=np.int32))[0]


@functools.cache
def _marker_keys() -> Integers:
    """The upper-case forms are what a tokenizer that folds to upper case has cut."""
    return _hash_words([*MARKERS, *map(str.upper, MARKERS)])


def unknown_keys(scorer: Scorer, framed: Framed) -> Integers:
    """The key of each of `framed.unknown`: a negative hash of it, or for a marker <unk>'s id."""
    keys, may_fold = _hash_tokens(framed.cuts, framed.unknown)
    if may_fold.any() and scorer.tokenizer.folds:
        folded = scorer.tokenizer.folded_tokens(framed.cuts, framed.unknown[may_fold])
        keys[may_fold] = _hash_words(folded)
    keys[(keys == _marker_keys()[:, None]).any(axis=0)] = scorer.vocabulary.unk
    return keys


class Passage(NamedTuple):
    """Some sentences that were read, with the key of each of `framed.unknown`."""

    sentences: Sequence[Sentence]
    framed: Framed
    keys: Integers


def folded_words(
    tokenizer: Tokenizer, passages: Iterable[Passage], keys: set[int]
) -> dict[int, str]:
    words: dict[int, str] = {}
    for _, framed, used in passages:
        tokens = dict(zip(used.tolist(), framed.unknown.tolist(), strict=True))
        found = list(keys & tokens.keys())
        places = np.array([tokens[key] for key in found], np.int32)
        words.update(zip(found, tokenizer.folded_tokens(framed.cuts, places), strict=True))
    return words


def spellings(tokenizer: Tokenizer, passages: Iterable[Passage], keys: set[int]) -> dict[int, str]:
    """How each key's word was last written, inside a sentence if it ever was."""
    written: dict[int, str] = {}
    for sentences, framed, used in passages:
        wanted = [key in keys for key in used.tolist()]
        if any(wanted):
            tokens, firsts = framed.unknown[wanted], {0, *framed.cuts.sentence_ends.tolist()}
            texts = AS_GIVEN.folded_tokens(tokenizer.cut_as_spelt(sentences), tokens)
            for key, token, text in zip(used[wanted].tolist(), tokens.tolist(), texts, strict=True):
                if token not in firsts or key not in written:
                    written[key] = text
    return written
