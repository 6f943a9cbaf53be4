"""From sentences to one flat array of ids, with their markers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ngramd.errors import InvalidInput
from ngramd.jit import Bytes, Ids, kernel
from ngramd.machine import store_int64, u
from ngramd.query.scorer import Scorer
from ngramd.store.word_table import ABSENT
from ngramd.text.cutting import Cuts
from ngramd.text.tokenizer import BOS, EOS, Sentence

_LAST_POSITION = 120  # far past any order
_FIRST_POSITIONS, _IN_EACH_BYTE = 0x0706050403020100, 0x0101010101010101


class Framed(NamedTuple):
    ids: Ids
    positions: Bytes  # the number of ids before each in its sentence, up to _LAST_POSITION
    ends: Ids  # where each sentence ends in `ids`
    unknown: Ids  # for each <unk> in `ids`, in order, the token of `cuts` that it stands for
    cuts: Cuts


@kernel
def _frame(
    words: Ids, sentence_ends: Ids, bos: int, eos: int, unk: int, add_bos: bool, add_eos: bool
) -> tuple[Ids, Bytes, Ids, Ids]:
    """Markers that wrap a sentence are kept and not doubled; elsewhere they are unknown words."""
    room = len(words) + 2 * len(sentence_ends)
    ids, positions = np.empty(room, np.int32), np.empty(room + 8, np.uint8)
    ends, unknown = np.empty(len(sentence_ends), np.int32), np.empty(len(words) + 1, np.int32)
    size = unknowns = start = 0
    for sentence, end in enumerate(sentence_ends):
        opens = start < end and words[start] == bos
        closes = start < end and words[end - 1] == eos
        first = size
        if opens or add_bos:
            ids[size] = bos
            size += 1
        for token in range(u(start + opens), u(end - closes)):
            word = ids[u(size)] = words[token]
            # The markers sort as </s>, <s>, <unk>, and hardly any word lies among them.
            if (word == ABSENT or u(word - eos) <= u(unk - eos)) and word in (
                ABSENT,
                eos,
                bos,
                unk,
            ):
                ids[u(size)], unknown[u(unknowns)] = unk, token
                unknowns += 1
            size += 1
        if closes or add_eos:
            ids[size] = eos
            size += 1
        for before in range(0, min(size - first, _LAST_POSITION), 8):
            store_int64(positions, first + before, _FIRST_POSITIONS + before * _IN_EACH_BYTE)
        for token in range(first + _LAST_POSITION, size):
            positions[u(token)] = _LAST_POSITION
        ends[sentence], start = size, end
    return ids[:size], positions[:size], ends, unknown[:unknowns]


def frame(
    scorer: Scorer,
    sentences: Sequence[Sentence],
    bos: bool | None,
    eos: bool | None,
    field: str = "sentences",
) -> Framed:
    """`bos` and `eos` add the markers; None adds those that the model has."""
    cuts = scorer.tokenizer.cut(sentences, field)
    words = scorer.vocabulary.identify(cuts, scorer.tokenizer)
    return Framed(*frame_words(scorer, words, cuts.sentence_ends, bos, eos), cuts)


def frame_context(scorer: Scorer, context: Sentence, bos: bool | None) -> Framed:
    """As much of the end of a context as the model's order lets it use."""
    framed = frame(scorer, [context], bos, eos=False, field="context")
    dropped = len(framed.ids) - scorer.order + 1
    if dropped <= 0:
        return framed
    ids = framed.ids[dropped:]
    unknown = framed.unknown[len(framed.unknown) - ids.tolist().count(scorer.vocabulary.unk) :]
    return framed._replace(ids=ids, positions=framed.positions[dropped:], unknown=unknown)


def frame_words(
    scorer: Scorer, words: Ids, sentence_ends: Ids, bos: bool | None, eos: bool | None
) -> tuple[Ids, Bytes, Ids, Ids]:
    """The arrays of a Framed, from the ids of sentences' words. `unknown` indexes `words`."""
    vocabulary = scorer.vocabulary
    add_bos = _adds_marker(bos, scorer.has_bos, "bos", BOS)
    add_eos = _adds_marker(eos, scorer.has_eos, "eos", EOS)
    # A marker that the model lacks is an unknown word like any other.
    if not scorer.has_eos:
        words[words == vocabulary.eos] = ABSENT
    markers = vocabulary.bos, vocabulary.eos, vocabulary.unk
    return _frame(words, sentence_ends, *markers, add_bos, add_eos)


def token_texts(scorer: Scorer, ids: Ids, unknown: Ids, cuts: Cuts) -> list[str]:
    """The text of each id. Each <unk> keeps its own, which is its token in `unknown`."""
    tokens = scorer.vocabulary.words(ids)
    if len(unknown):
        places = np.flatnonzero(ids == scorer.vocabulary.unk).tolist()
        for place, text in zip(places, scorer.tokenizer.folded_tokens(cuts, unknown), strict=True):
            tokens[place] = text
    return tokens


def _adds_marker(asked: bool | None, available: bool, field: str, marker: str) -> bool:
    if asked and not available:
        raise InvalidInput(f"This model has no {marker} marker: set {field} to false.", field)
    return available if asked is None else bool(asked)
