"""Splitting unspaced text, such as a hashtag or Chinese, into its likeliest words."""

import itertools
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ngramd.errors import InvalidInput
from ngramd.jit import Integers
from ngramd.query.beams import Lattice
from ngramd.query.lattice import log10_unknown, search_lattice
from ngramd.query.paths import best_arcs
from ngramd.query.scorer import Scorer
from ngramd.query.sentences import score
from ngramd.spelling.candidates.substrings import gaps_in, likely_substrings
from ngramd.spelling.document.pieces import check_texts, fold
from ngramd.spelling.index.building import Index
from ngramd.spelling.index.storage import open_index
from ngramd.spelling.lexicon.letters import spell
from ngramd.spelling.lexicon.new_words import log10_new_word_rate
from ngramd.store.word_table import ABSENT
from ngramd.text.batches import batches

LONGEST_TEXT = 200_000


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
    index = open_index(scorer)
    results: list[Segmentation] = []
    for batch in batches(texts, len):
        written, tokens = _segment_batch(scorer, index, batch)
        results += map(Segmentation, written, score(scorer, tokens).log10_probability.tolist())
    return results


def _segment_batch(
    scorer: Scorer, index: Index, texts: list[str]
) -> tuple[list[list[str]], list[list[str]]]:
    """Each text's words as they were written, and as the model has them."""
    written: list[list[str]] = [[] for _ in texts]
    tokens: list[list[str]] = [[] for _ in texts]
    unspaced = [text.split() for text in texts]
    runs = list(itertools.chain.from_iterable(unspaced))
    if not runs:
        return written, tokens
    # One line of letters. A space parts a text's runs, and a line break parts texts.
    line = "\n".join([" ".join(text) for text in unspaced])
    folded, offsets = _fold_in_place(line)
    letters = spell([folded]).letters[1:]
    rate = log10_new_word_rate(index.lexicon)
    found = likely_substrings(
        index.lexicon, index.letter_counts, letters, gaps_in(line, offsets), rate
    )

    # A node is a place where a word ends, or where a text starts.
    text_starts = np.flatnonzero(np.append(True, letters[:-1] == ord("\n")))
    places = np.union1d(text_starts, found.ends)
    order = np.argsort(found.ends, kind="stable")
    starts, ends, ranks = found.starts[order], found.ends[order], found.ranks[order]
    known = ranks != ABSENT
    ids = np.full(len(ranks), scorer.vocabulary.unk, np.int32)
    ids[known] = index.lexicon.ids[ranks[known]]
    lattice = Lattice(
        sentences=np.append(np.searchsorted(places, text_starts), len(places)),
        arcs_into=np.append(np.searchsorted(ends, places), len(ends)),
        origins=np.searchsorted(places, starts, side="right") - 1,
        weights=found.weights[order] - log10_unknown(scorer) * ~known,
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


def _fold_in_place(line: str) -> tuple[str, Integers]:
    """The folded line, and the place in the line of each of its letters and of its end.

    A character and its combining marks fold together, and all that they give have one place.
    """
    if line.isascii():
        return fold(line), np.arange(len(line) + 1)
    starts = [
        place
        for place, character in enumerate(line)
        if place == 0 or line[place - 1] in " \n" or not _attaches(character, line[place - 1])
    ]
    bounds = [*starts, len(line)]
    clusters = [fold(line[start:end]) for start, end in itertools.pairwise(bounds)]
    return "".join(clusters), np.repeat(bounds, [*map(len, clusters), 1])


def _attaches(character: str, previous: str) -> bool:
    joined = "\u200d" in (character, previous) and character not in " \n"
    skin_tone = "\U0001f3fb" <= character <= "\U0001f3ff"
    return joined or skin_tone or unicodedata.category(character)[0] == "M"
