"""Held-out text as ids. It is cut once, because a search scores it hundreds of times."""

import operator
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ngramd.arguments import check_batch
from ngramd.errors import InvalidInput
from ngramd.jit import Bytes, Flags, Ids
from ngramd.query.framing import frame
from ngramd.query.scorer import Scorer
from ngramd.text.batches import batches
from ngramd.text.tokenizer import Sentence
from ngramd.tuning.fitting import log_loss


class HeldOut(NamedTuple):
    ids: Ids
    positions: Bytes
    predicted: Flags  # every id but <s>

    def loss(self, scorer: Scorer, excluding_oov: bool = False) -> float:
        probabilities = scorer.probabilities(self.ids, self.positions)[0]
        if excluding_oov:
            known = self.predicted & (self.ids != scorer.vocabulary.unk)
            return log_loss(probabilities[known]) if known.any() else np.inf
        return log_loss(probabilities[self.predicted])


def read_held_out(scorer: Scorer, sentences: Iterable[Sentence]) -> HeldOut:
    check_batch(sentences, "sentences")
    id_blocks, position_blocks = [], []
    for batch in batches(sentences, operator.length_hint):
        framed = frame(scorer, batch, bos=None, eos=None)
        if len(framed.cuts.starts):
            id_blocks.append(framed.ids)
            position_blocks.append(framed.positions)
    if not any((ids != scorer.vocabulary.bos).any() for ids in id_blocks):
        raise InvalidInput(
            "The held-out text has no words. Check that it is the right file.", "sentences"
        )
    ids = np.concatenate(id_blocks)
    return HeldOut(ids, np.concatenate(position_blocks), ids != scorer.vocabulary.bos)
