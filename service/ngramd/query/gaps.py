"""The scores of sentences that differ only in what fills a gap, with the rest scored once.

A filler changes the predictions from the token before it, which may or may not close the sentence,
to the `order`-th after it. The first filler is scored in its whole sentence, and each other in a
window around that stretch. A window has one spare token a side, where a marker would be misread.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ngramd.jit import Floats, Ids, Integers, helper, kernel
from ngramd.query.framing import Framed, frame_words
from ngramd.query.scorer import Scorer
from ngramd.query.sentences import sum_scores
from ngramd.query.token_scores import score_tokens
from ngramd.text.tokenizer import Sentence

_TO_THE_END = 1 << 40


class Gap(NamedTuple):
    left: Sentence
    right: Sentence
    fillers: Sequence[Sentence]


@helper
def _append_range(tokens: Ids, size: int, start: int, end: int) -> int:
    for step in range(end - start):
        tokens[size + step] = start + step
    return size + end - start


@kernel
def _windows(part_ends: Ids, sizes: Integers, order: int) -> tuple[Ids, Ids, Integers, Integers]:
    """The parts are each gap's left, right and fillers, of which gap g has sizes[g].

    Returns all windows' tokens, and for each its end, its changing stretch and its filler's length.
    """
    count = len(part_ends) - 2 * len(sizes)
    tokens = np.empty((part_ends[-1] if count else 0) + count * 2 * (order + 1), np.int32)
    ends, lengths = np.empty(count, np.int32), np.empty(count, np.int64)
    stretches = np.empty((count, 2), np.int64)
    size = window = part = 0
    for fillers in sizes:
        left, right, right_end = (
            part_ends[part - 1] if part else 0,
            part_ends[part],
            part_ends[part + 1],
        )
        part += 2
        for filler in range(fillers):
            before = min(right - left, order + 1) if filler else right - left
            after = min(right_end - right, order + 1) if filler else right_end - right
            lengths[window] = part_ends[part] - part_ends[part - 1]
            stretches[window, 0] = max(before - 1, 0)
            stretches[window, 1] = (
                before + lengths[window] + order if after > order else _TO_THE_END
            )
            size = _append_range(tokens, size, right - before, right)
            size = _append_range(tokens, size, part_ends[part - 1], part_ends[part])
            size = ends[window] = _append_range(tokens, size, right, right + after)
            window, part = window + 1, part + 1
    return tokens[:size], ends, stretches, lengths


@kernel
def _split_in_three(
    ids: Ids, ends: Ids, words: Ids, word_ends: Ids, stretches: Integers, bos: int
) -> Ids:
    """Where, among the framed ids, each window's stretch starts and ends, and the window ends."""
    splits = np.empty(3 * len(ends), np.int32)
    start = first_word = 0
    for window, end in enumerate(ends):
        came_with_bos = first_word < word_ends[window] and words[first_word] == bos
        start += start < end and ids[start] == bos and not came_with_bos
        splits[3 * window] = start + stretches[window, 0]
        splits[3 * window + 1] = min(start + stretches[window, 1], end)
        splits[3 * window + 2] = end
        start, first_word = end, word_ends[window]
    return splits


def score_fillers(
    scorer: Scorer, gaps: Sequence[Gap], bos: bool | None, eos: bool | None, oov_penalty: float
) -> tuple[Floats, Integers]:
    """For each filler of each gap, its sentence's log10 probability and its own token count."""
    parts: list[Sentence] = []
    for left, right, fillers in gaps:
        parts += left, right
        parts += fillers
    sizes = np.array([len(gap.fillers) for gap in gaps], np.int64)
    cuts = scorer.tokenizer.cut(parts, "queries")
    tokens, ends, stretches, lengths = _windows(cuts.sentence_ends, sizes, scorer.order)
    words = scorer.vocabulary.identify(cuts, scorer.tokenizer).take(tokens)
    ids, history, id_ends, unknown = frame_words(scorer, words, ends, bos, eos)
    splits = _split_in_three(ids, id_ends, words, ends, stretches, scorer.vocabulary.bos)
    scored = score_tokens(scorer, Framed(ids, history, splits, tokens[unknown], cuts), oov_penalty)
    before, stretch, after = sum_scores(scorer, scored).log10_probability.reshape(-1, 3).T
    first_fillers = (sizes.cumsum() - sizes).repeat(sizes)
    return (before + after)[first_fillers] + stretch, lengths
