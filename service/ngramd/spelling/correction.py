"""Correcting text with a noisy channel: the likeliest words, given the letters that were typed."""

from collections.abc import Iterator, Sequence

import numpy as np

from ngramd.errors import InvalidInput
from ngramd.jit import Floats
from ngramd.query.scorer import Scorer
from ngramd.spelling.checks import check_texts
from ngramd.spelling.edits import Correction, Edit, Suggestion, apply_edits, write_like
from ngramd.spelling.forms import identify_forms
from ngramd.spelling.lattice import Lattice, search_lattice
from ngramd.spelling.letters import fold
from ngramd.spelling.paths import arc_probabilities
from ngramd.spelling.pieces import Pieces, cut_pieces, find_sentences, roll, words_in
from ngramd.spelling.readings import read_forms
from ngramd.spelling.screening import build_lattice
from ngramd.spelling.storage import open_index
from ngramd.spelling.weights import MODEL, PAIRS
from ngramd.store.vocabulary import Vocabulary
from ngramd.store.word_table import ABSENT
from ngramd.text.batches import batches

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

    index = open_index(scorer)
    if not len(index.scripts):
        return [Correction(text, []) for text in texts]
    ignored = {fold(word).removesuffix("'s") for word in words_in(" ".join(ignore))}
    edits: list[list[Edit]] = [[] for _ in texts]
    for sentences in filter(None, batches(find_sentences(texts), lambda s: s.end - s.start)):
        pieces = cut_pieces(texts, sentences)
        forms = identify_forms(scorer, index, pieces.forms, ignored)
        pieces = pieces.only(forms.ids[pieces.form] != ABSENT)
        if not forms.open.any():
            continue
        lattice = build_lattice(scorer, index, pieces, forms, read_forms(scorer, index, forms))
        if len(lattice.origins) == len(pieces.form):  # no piece has a second reading
            continue
        probabilities = arc_probabilities(lattice, search_lattice(scorer, lattice, MODEL, PAIRS))
        for sentence, edit in _find_edits(
            scorer.vocabulary, pieces, lattice, probabilities, suggestions, min_confidence
        ):
            edits[sentences[sentence].text].append(edit)
    return [
        apply_edits(text, found, offsets == "utf16")
        for text, found in zip(texts, edits, strict=True)
    ]


def _find_edits(
    vocabulary: Vocabulary,
    pieces: Pieces,
    lattice: Lattice,
    probabilities: Floats,
    suggestions: int,
    min_confidence: float,
) -> Iterator[tuple[int, Edit]]:
    """The edits in order, each with the number of its sentence."""
    nodes = np.flatnonzero(np.diff(lattice.arcs_into))  # one for each piece
    typed = lattice.arcs_into[nodes]
    best = np.maximum.reduceat(probabilities, typed)
    changed = (best > probabilities[typed]) & (best >= min_confidence)

    # A join is its node's last arc. It must outdo all that happens to the piece that it swallows.
    last = lattice.arcs_into[nodes + 1] - 1
    has_join = lattice.origins[last] != nodes - 1
    joined = has_join & (probabilities[last] == best)
    changed &= ~joined | (best > roll(best, 1))
    changed &= ~roll(changed & joined, -1)
    firsts = np.where(joined, last, typed + 1)
    stops = last + 1 - (has_join & ~joined)

    chances, token_starts = probabilities.data, lattice.token_starts.data
    tokens, token_ends = lattice.tokens.data, lattice.token_ends.data
    columns = pieces.sentence, pieces.start, pieces.form, typed, firsts, stops, joined
    earlier = roll(pieces.form, 1)
    rows = zip(*(column[changed].tolist() for column in (*columns, earlier)), strict=True)
    for sentence, start, form, kept, first, stop, is_join, earlier_form in rows:
        original = pieces.forms[form]
        end = start + len(original)
        if is_join:
            original = f"{pieces.forms[earlier_form]} {original}"
        arcs = sorted(range(first, stop), key=chances.__getitem__, reverse=True)[:suggestions]
        offered = [
            Suggestion(
                write_like(original, vocabulary, tokens[token_starts[arc] : token_ends[arc]]),
                chances[arc],
            )
            for arc in arcs
        ]
        yield sentence, Edit(end - len(original), end, original, chances[kept], offered)
