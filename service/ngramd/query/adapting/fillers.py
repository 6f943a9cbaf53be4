"""The scores of a gap's fillers after a history. Each is scored in its whole sentence.

A filler changes the caches, and so every prediction after it: no stretch can be scored just once.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from ngramd.jit import Floats, Integers
from ngramd.query.adapting.adapter import Adapter
from ngramd.query.framing import frame
from ngramd.query.gaps import Gap
from ngramd.query.sentences import sum_scores
from ngramd.query.token_scores import score_tokens
from ngramd.text.batches import batches

_TOKEN_CHARACTERS = 5


def score_adapted_fillers(
    adapter: Adapter, gaps: Sequence[Gap], bos: bool | None, eos: bool | None, oov_penalty: float
) -> tuple[Floats, Integers]:
    """As `gaps.score_fillers`. Each sentence is a document, which no other affects."""
    scorer = adapter.scorer
    cuts = scorer.tokenizer.cut([p for g in gaps for p in (g.left, g.right, *g.fillers)], "queries")
    tokens = scorer.tokenizer.folded_tokens(cuts, np.arange(len(cuts.starts), dtype=np.int32))
    parts = (tokens[a:b] for a, b in itertools.pairwise([0, *cuts.sentence_ends.tolist()]))
    cut_gaps = [(next(parts), next(parts), [next(parts) for _ in gap.fillers]) for gap in gaps]
    sentences = (left + filler + right for left, right, fillers in cut_gaps for filler in fillers)
    logs = []
    for batch in batches(sentences, lambda sentence: _TOKEN_CHARACTERS * len(sentence)):
        scored = score_tokens(scorer, frame(scorer, batch, bos, eos, "queries"), oov_penalty)
        documents = adapter.document + 1 + np.arange(len(batch))
        logs.append(sum_scores(scorer, adapter.adapt(scored, documents)).log10_probability)
    lengths = [len(filler) for _, _, fillers in cut_gaps for filler in fillers]
    return np.concatenate(logs), np.array(lengths, np.int64)
