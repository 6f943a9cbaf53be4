"""The score of each token of a batch, which sentences, perplexity and adapting all start from."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ngramd.arguments import OOV_PENALTY
from ngramd.jit import Bytes, Floats, Ids, helper, kernel
from ngramd.pacing import checkpoint, reserve, waiting
from ngramd.query.framing import Framed, frame, frame_words
from ngramd.query.scorer import Scorer
from ngramd.text.batches import BATCH_CHARACTERS
from ngramd.text.cutting import Cuts
from ngramd.text.tokenizer import Sentence

LEARNT = np.int32(-1)  # the id, once adapted, of a word that only its document knows

PIECE_TOKENS = 25_000
_CUTTING_BYTES = 10  # for each character, at worst


class Scored(NamedTuple):
    """A batch with each id's probability, before the penalties of its unknown words."""

    framed: Framed
    probabilities: Floats
    lengths: Bytes
    oov_penalty: float
    unadapted: Framed | None = None  # in which each LEARNT is still an <unk>, with its text


def score_tokens(scorer: Scorer, framed: Framed, oov_penalty: float) -> Scored:
    oov_penalty = OOV_PENALTY.check(oov_penalty)
    return Scored(framed, *scorer.probabilities(framed.ids, framed.positions), oov_penalty)


def score_in_pieces(
    scorer: Scorer,
    batch: Sequence[Sentence],
    bos: bool | None,
    eos: bool | None,
    oov_penalty: float,
    field: str = "sentences",
) -> Iterator[Scored]:
    """A batch's scores: all at once or, if it is one very long sentence, a stretch at a time."""
    if len(batch) != 1 or not isinstance(batch[0], str) or len(batch[0]) <= BATCH_CHARACTERS:
        yield score_tokens(scorer, frame(scorer, batch, bos, eos, field), oov_penalty)
        return
    reserve(_CUTTING_BYTES * len(batch[0]))
    with waiting():  # Cutting cannot be sliced, but it releases the GIL.
        cuts = scorer.tokenizer.cut(batch, field)
    for start in range(0, len(cuts.starts) or 1, PIECE_TOKENS):
        checkpoint()
        yield _score_piece(scorer, cuts, start, bos, eos, oov_penalty)


def _score_piece(
    scorer: Scorer, cuts: Cuts, start: int, bos: bool | None, eos: bool | None, oov_penalty: float
) -> Scored:
    """Score it with its context, and a spare token a side, where a marker would be misread."""
    before, after = scorer.order if start else 0, int(start + PIECE_TOKENS < len(cuts.starts))
    window = slice(start - before, start + PIECE_TOKENS + after)
    starts, ends = cuts.starts[window], cuts.ends[window]
    some = Cuts(cuts.text, starts=starts, ends=ends, sentence_ends=np.array([len(ends)], np.int32))
    words = scorer.vocabulary.identify(some, scorer.tokenizer)
    markers = False if before else bos, False if after else eos
    whole = Framed(*frame_words(scorer, words, some.sentence_ends, *markers), some)
    scored, own = score_tokens(scorer, whole, oov_penalty), slice(before, -after or None)
    unknown = whole.unknown[(before <= whole.unknown) & (whole.unknown < len(words) - after)]
    framed = Framed(
        ids=whole.ids[own],
        positions=whole.positions[own],
        ends=whole.ends - np.int32(before + after),
        unknown=unknown + np.int32(window.start),
        cuts=cuts,
    )
    return Scored(framed, scored.probabilities[own], scored.lengths[own], scored.oov_penalty)


@helper
def _characters(cuts: Cuts, token: int) -> int:
    count = 0
    for byte in cuts.text[cuts.starts[token] : cuts.ends[token]]:
        count += byte & 0xC0 != 0x80
    return count


@kernel
def penalties(cuts: Cuts, unknown: Ids, oov_penalty: float) -> Floats:
    """The log10 cost of each unknown token. One that is listed many times is read only once."""
    costs, characters = np.empty(len(unknown)), np.zeros(len(cuts.starts), np.int32)
    for index, token in enumerate(unknown):
        characters[token] = characters[token] or _characters(cuts, token)
        costs[index] = oov_penalty * characters[token]
    return costs


def token_logs(scorer: Scorer, scored: Scored) -> Floats:
    """The log10 probability of each id, with any penalty."""
    framed = scored.framed
    with np.errstate(divide="ignore", invalid="ignore"):
        logs: Floats = np.log10(scored.probabilities)
    if scored.oov_penalty:
        costs = penalties(framed.cuts, framed.unknown, scored.oov_penalty)
        logs[framed.ids == scorer.vocabulary.unk] -= costs
    return logs
