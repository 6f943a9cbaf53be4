"""Correcting text with a noisy channel: the likeliest words, given the letters that were typed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ngramd.errors import InvalidInput
from ngramd.jit import Flags, Floats, Integers
from ngramd.query.scorer import Scorer
from ngramd.spelling.batches import batches, check_texts
from ngramd.spelling.edits import Correction, Edit, Suggestion, apply_edits, write_like
from ngramd.spelling.index import Index, open_index
from ngramd.spelling.lattice import Lattice, search_lattice
from ngramd.spelling.letters import fold
from ngramd.spelling.lexicon import ABSENT
from ngramd.spelling.paths import arc_probabilities
from ngramd.spelling.pieces import Pieces, Span, cut_pieces, find_sentences
from ngramd.spelling.readings import Forms, Readings, S, identify_forms, read_forms
from ngramd.spelling.spacing import STRAY_SPACE, join_words

DEFAULT_MIN_CONFIDENCE = 0.3
OFFSET_UNITS = ("codepoints", "utf16")


def prepare(scorer: Scorer) -> None:
    """Build or map the index, so that no request waits for it."""
    if scorer.tokenizer.name != "characters":
        open_index(scorer)


def correct(
    scorer: Scorer,
    texts: Sequence[str],
    suggestions: int = 3,
    min_confidence: float = DEFAULT_MIN_CONFIDENCE,
    ignore: Sequence[str] = (),
    offsets: str = "codepoints",
) -> list[Correction]:
    """Each text corrected, with its edits.

    A word is changed if its best alternative is likelier than the word itself, and has a
    probability of at least `min_confidence`.
    """
    check_texts(texts, "texts")
    check_texts(ignore, "ignore")
    if not isinstance(suggestions, int) or suggestions < 1:
        raise InvalidInput(f"suggestions is {suggestions!r}: ask for 1 or more.", "suggestions")
    if not isinstance(min_confidence, int | float) or not 0 <= min_confidence <= 1:
        raise InvalidInput(
            f"min_confidence is {min_confidence!r}: give a number from 0 to 1.", "min_confidence"
        )
    if offsets not in OFFSET_UNITS:
        raise InvalidInput(f"Unknown offsets {offsets!r}: use codepoints or utf16.", "offsets")

    index, ignored = open_index(scorer), set(map(fold, ignore))
    edits: list[list[Edit]] = [[] for _ in texts]
    for sentences in batches(find_sentences(texts), lambda span: span.end - span.start):
        pieces = cut_pieces(texts, sentences)
        forms = identify_forms(scorer, index, pieces.forms, ignored)
        pieces = pieces.only(forms.ids[pieces.form] != ABSENT)
        if not len(pieces.form):
            continue
        lattice = build_lattice(index, pieces, forms, read_forms(scorer, index, forms))
        probabilities = arc_probabilities(lattice, search_lattice(scorer, lattice, S.lm))
        for sentence, edit in find_edits(scorer, pieces, lattice, probabilities, suggestions, min_confidence):
            edits[sentences[sentence].text].append(edit)
    return [apply_edits(text, found, offsets == "utf16") for text, found in zip(texts, edits, strict=True)]


def build_lattice(index: Index, pieces: Pieces, forms: Forms, readings: Readings) -> Lattice:
    """A node after each piece, reached by the piece's readings and by its join to the last."""
    form = pieces.form
    first = np.diff(pieces.sentence, prepend=-1) != 0
    nodes = np.arange(len(form)) + np.cumsum(first)

    joinable = np.flatnonzero(pieces.after_space[1:] & ~first[1:] & forms.open[form[1:]] & forms.open[form[:-1]]) + 1
    joined = join_words(index.lexicon, forms.spellings, form[joinable - 1], form[joinable])
    joins, joined = joinable[joined != ABSENT], joined[joined != ABSENT]

    counts = np.zeros(nodes[-1] + 1, np.int64)
    counts[nodes] = np.diff(readings.starts)[form]
    counts[nodes[joins]] += 1
    arcs_into = np.append(0, np.cumsum(counts))
    piece = np.repeat(np.arange(len(form)), counts[nodes])
    place = np.arange(len(piece)) - arcs_into[nodes][piece]
    reading = np.minimum(readings.starts[form][piece] + place, len(readings.weights) - 1)
    origins, weights = nodes[piece] - 1, readings.weights[reading]
    token_starts, token_ends = readings.token_starts[reading], readings.token_ends[reading]

    join_arcs = arcs_into[nodes[joins] + 1] - 1
    origins[join_arcs] -= 1
    weights[join_arcs] = -S.error - S.edit * STRAY_SPACE - S.cand_typo * index.suspicion[joined]
    token_starts[join_arcs] = len(readings.tokens) + np.arange(len(joins))
    token_ends[join_arcs] = token_starts[join_arcs] + 1

    weights[(place > 0) & _look_like_names(pieces, first)[piece]] -= S.name
    return Lattice(
        np.append(nodes[first] - 1, len(counts)),
        arcs_into,
        origins,
        weights,
        token_starts,
        token_ends,
        np.concatenate([readings.tokens, index.lexicon.ids[joined]]),
    )


def _look_like_names(pieces: Pieces, first: Flags) -> Flags:
    """Which pieces have a capital that neither starts their sentence nor is shared by all of it."""
    capital = np.array([form[0].isupper() for form in pieces.forms])[pieces.form]
    small = np.array([form[0].islower() for form in pieces.forms])[pieces.form]
    return capital & ~first & (np.bincount(pieces.sentence, small) > 0)[pieces.sentence]


def find_edits(
    scorer: Scorer, pieces: Pieces, lattice: Lattice, probabilities: Floats, suggestions: int, min_confidence: float
) -> Iterator[tuple[int, Edit]]:
    nodes = np.flatnonzero(np.diff(lattice.arcs_into))
    typed_arcs = lattice.arcs_into[nodes]
    kept = probabilities[typed_arcs]
    best = np.maximum.reduceat(probabilities, typed_arcs)
    changed = np.flatnonzero((best > kept) & (best >= min_confidence))
    found = []
    for piece in changed.tolist():
        node = nodes[piece]
        first = lattice.arcs_into[node]
        chances = probabilities[first : lattice.arcs_into[node + 1]].tolist()
        ranked = sorted(range(1, len(chances)), key=chances.__getitem__, reverse=True)
        origin = lattice.origins[first + ranked[0]]
        original, start = pieces.forms[pieces.form[piece]], int(pieces.start[piece])
        if origin != node - 1:
            if best[piece - 1] >= best[piece]:
                continue
            original = f"{pieces.forms[pieces.form[piece - 1]]} {original}"
            start = int(pieces.start[piece - 1])
        offered = []
        for arc in [first + place for place in ranked if lattice.origins[first + place] == origin][:suggestions]:
            ids = lattice.tokens[lattice.token_starts[arc] : lattice.token_ends[arc]].tolist()
            text = write_like(original, " ".join(map(scorer.vocabulary.display, ids)))
            offered.append(Suggestion(text, min(chances[arc - first], 1.0)))
        found.append((int(pieces.sentence[piece]), Edit(start, start + len(original), original, chances[0], offered)))
    return iter(found)
