"""Splitting unspaced text, such as a hashtag or Chinese, into its likeliest words."""

import itertools
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ngramd.errors import InvalidInput
from ngramd.jit import Bytes, Ids, Integers
from ngramd.pacing import checkpoint, reserve
from ngramd.query.beams import Lattice
from ngramd.query.lattice import log10_unknown, search_lattice
from ngramd.query.paths import best_arcs
from ngramd.query.scorer import Scorer
from ngramd.query.sentences import score
from ngramd.spelling.candidates.substrings import (
    CUT_WEIGHTS,
    Substrings,
    gaps_in,
    new_substrings,
    on_likely_splits,
    score_as_new,
    score_known,
)
from ngramd.spelling.checks import check_texts
from ngramd.spelling.index.sources import Sources
from ngramd.spelling.lexicon.folding import fold
from ngramd.spelling.lexicon.letters import spell
from ngramd.spelling.lexicon.words import ABSENT
from ngramd.text.batches import batches
from ngramd.text.languages import Language

LONGEST_TEXT = 200_000

# A letter takes far more time and room to segment than to score, so batches are smaller.
_HEAVINESS, _BATCH_LETTERS = 10, 20_000
_BYTES_A_LETTER = 800
_SLICE_LETTERS = 2000


@dataclass(slots=True)
class Segmentation:
    words: list[str]
    log10_probability: float


def segment(scorer: Scorer, texts: Sequence[str]) -> list[Segmentation]:
    """Each text's words, as they were written. White space in a text always parts two words."""
    texts = check_texts(texts, "texts")
    if (longest := max(map(len, texts), default=0)) > LONGEST_TEXT:
        raise InvalidInput(
            f"A text has {longest:,} characters, and the limit is {LONGEST_TEXT:,}: "
            "cut it into sentences or lines.",
            "texts",
        )
    sources = Sources(scorer)
    reserve(_BYTES_A_LETTER * max(longest, min(sum(map(len, texts)), _BATCH_LETTERS)))
    results: list[Segmentation] = []
    for batch in batches(texts, lambda text: _HEAVINESS * len(text)):
        checkpoint()
        written, tokens = _segment_batch(sources, batch)
        results += map(Segmentation, written, score(scorer, tokens).log10_probability.tolist())
    return results


def _segment_batch(sources: Sources, texts: list[str]) -> tuple[list[list[str]], list[list[str]]]:
    """Each text's words as they were written, and as the model has them."""
    scorer = sources.scorer
    written: list[list[str]] = [[] for _ in texts]
    tokens: list[list[str]] = [[] for _ in texts]
    unspaced = [text.split() for text in texts]
    runs = list(itertools.chain.from_iterable(unspaced))
    if not runs:
        return written, tokens
    # One line of letters. A space parts a text's runs, and a line break parts texts.
    line = "\n".join([" ".join(text) for text in unspaced])
    folded, offsets = _fold_in_place(line, sources.language)
    letters, gaps = spell([folded]).letters[1:], gaps_in(line, offsets)
    cells = _score_substrings(sources, letters, gaps)
    starts, lasts = np.nonzero(on_likely_splits(cells.scores, letters))
    order = np.argsort(starts + lasts, kind="stable")
    starts, lasts = starts[order], lasts[order]
    ends, ids = starts + lasts + 1, cells.tokens[starts, lasts]
    # The model gives a known word its probability, but a new word only its context.
    as_new = cells.scores[starts, lasts] - log10_unknown(scorer)
    weights = np.where(ids == ABSENT, as_new, CUT_WEIGHTS[gaps[ends]])
    ids[ids == ABSENT] = scorer.vocabulary.unk

    # A node is a place where a word ends, or where a text starts.
    text_starts = np.flatnonzero(np.append(True, letters[:-1] == ord("\n")))
    places = np.union1d(text_starts, ends)
    lattice = Lattice(
        sentences=np.append(np.searchsorted(places, text_starts), len(places)),
        arcs_into=np.append(np.searchsorted(ends, places), len(ends)),
        origins=np.searchsorted(places, starts, side="right") - 1,
        weights=weights,
        token_starts=np.arange(len(ids)),
        token_ends=np.arange(len(ids)) + 1,
        tokens=ids,
    )
    best = best_arcs(lattice, search_lattice(scorer, lattice))

    owners = np.searchsorted(text_starts, starts[best], side="right") - 1
    columns = owners, offsets[starts[best]], offsets[ends[best]], ids[best]
    for text, start, end, word in zip(*(column.tolist() for column in columns), strict=True):
        if start < end:
            written[text].append(line[start:end])
            tokens[text].append(scorer.vocabulary.word(word))
    return written, tokens


def _score_substrings(sources: Sources, letters: Ids, gaps: Bytes) -> Substrings:
    cells, main = new_substrings(len(letters)), sources.main
    for start in range(0, len(letters), _SLICE_LETTERS):
        checkpoint()
        rows = slice(start, start + _SLICE_LETTERS)
        rest = letters[start:], gaps[start:], Substrings(cells.scores[rows], cells.tokens[rows])
        score_as_new(main.index.letter_counts, main.log10_new_word_rate, *rest)
        for model, log10_weight, to_mixture in sources.models:
            score_known(model.lexicon, log10_weight, to_mixture, *rest)
    return cells


def _fold_in_place(line: str, language: Language) -> tuple[str, Integers]:
    """The folded line, and the place in the line of each of its letters and of its end.

    A character and its combining marks fold together, and all that they give have one place.
    """
    if line.isascii():
        return fold(line, language), np.arange(len(line) + 1)
    starts = [
        place
        for place, character in enumerate(line)
        if place == 0 or line[place - 1] in " \n" or not _attaches(character, line[place - 1])
    ]
    bounds = [*starts, len(line)]
    clusters = [fold(line[start:end], language) for start, end in itertools.pairwise(bounds)]
    return "".join(clusters), np.repeat(bounds, [*map(len, clusters), 1])


def _attaches(character: str, previous: str) -> bool:
    joined = "\u200d" in (character, previous) and character not in " \n"
    skin_tone = "\U0001f3fb" <= character <= "\U0001f3ff"
    return joined or skin_tone or unicodedata.category(character)[0] == "M"
