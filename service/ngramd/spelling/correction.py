"""Correcting text: the stages of the noisy channel, from a request to its answer."""

from collections.abc import Iterator, Sequence

import numpy as np

from ngramd.arguments import MIN_CONFIDENCE, OFFSETS, SUGGESTIONS
from ngramd.jit import Floats
from ngramd.query.beams import Lattice
from ngramd.query.lattice import search_lattice
from ngramd.query.paths import arc_probabilities
from ngramd.query.scorer import Scorer
from ngramd.spelling.answer import Correction, Edit, Suggestion, apply_edits, write_like
from ngramd.spelling.decoding.forms import identify_forms
from ngramd.spelling.decoding.readings import read_forms
from ngramd.spelling.decoding.screening import JOIN, KEEP, Arcs, build_lattice
from ngramd.spelling.document.pieces import (
    Pieces,
    check_texts,
    cut_pieces,
    find_sentences,
    fold,
    roll,
    words_in,
)
from ngramd.spelling.index.storage import open_index
from ngramd.spelling.languages.profiles import profile_of
from ngramd.spelling.lexicon.words import ABSENT
from ngramd.store.vocabulary import Vocabulary
from ngramd.text.batches import batches


def prepare(scorer: Scorer) -> None:
    """Build or map the index, so that no request waits for it."""
    if scorer.tokenizer.has_words:
        open_index(scorer)


def correct(
    scorer: Scorer,
    texts: Sequence[str],
    suggestions: int = SUGGESTIONS.default,
    min_confidence: float = MIN_CONFIDENCE.default,
    ignore: Sequence[str] = (),
    offsets: str = OFFSETS.default,
) -> list[Correction]:
    """Each text corrected, with its edits.

    A word is changed if its best alternative is likelier than the word itself, and has a
    probability of at least `min_confidence`.
    """
    texts, ignore = check_texts(texts, "texts"), check_texts(ignore, "ignore")
    limits = SUGGESTIONS.check(suggestions), MIN_CONFIDENCE.check(min_confidence)
    utf16 = OFFSETS.check(offsets) == "utf16"
    profile, index = profile_of(scorer), open_index(scorer)
    ignored = {fold(word).removesuffix("'s") for word in words_in(" ".join(ignore))}
    edits: list[list[Edit]] = [[] for _ in texts]
    spans = find_sentences(texts if len(index.scripts) else [], scorer.tokenizer.splitter)
    for sentences in filter(None, batches(spans, lambda span: span.end - span.start)):
        pieces = cut_pieces(texts, sentences)
        forms = identify_forms(scorer, profile, index, pieces.forms, ignored)
        if not forms.open.any():
            continue
        pieces = pieces.only(forms.ids[pieces.form] != ABSENT)
        readings = read_forms(scorer, profile, index, forms)
        lattice, arcs = build_lattice(scorer, profile, index, pieces, forms, readings)
        if (arcs.action == KEEP).all():
            continue
        moves = search_lattice(scorer, lattice, profile.weights["model"], profile.weights["pairs"])
        chances = arc_probabilities(lattice, moves)
        for sentence, edit in _edits(scorer.vocabulary, pieces, lattice, arcs, chances, *limits):
            edits[sentences[sentence].text].append(edit)
    return [apply_edits(text, found, utf16) for text, found in zip(texts, edits, strict=True)]


def _edits(
    vocabulary: Vocabulary,
    pieces: Pieces,
    lattice: Lattice,
    arcs: Arcs,
    probabilities: Floats,
    suggestions: int,
    min_confidence: float,
) -> Iterator[tuple[int, Edit]]:
    """The edits in order, each with the number of its sentence."""
    kept = np.flatnonzero(arcs.action == KEEP)
    best = np.maximum.reduceat(probabilities, kept)
    changed = (best > probabilities[kept]) & (best >= min_confidence)
    # A join must also outdo all that happens to the piece that it takes in.
    joined = np.zeros(len(kept), np.bool_)
    joined[arcs.piece[(arcs.action == JOIN) & (probabilities == best[arcs.piece])]] = True
    changed &= ~joined | (best > roll(best, 1))
    changed &= ~roll(changed & joined, -1)

    chances, actions, bounds = (
        probabilities.data,
        arcs.action.data,
        [*kept.tolist(), len(arcs.piece)],
    )
    starts, ends, tokens = lattice.token_starts.data, lattice.token_ends.data, lattice.tokens.data
    for piece in np.flatnonzero(changed).tolist():
        original = pieces.forms[pieces.form[piece]]
        end = int(pieces.start[piece]) + len(original)
        if is_join := bool(joined[piece]):
            original = f"{pieces.forms[pieces.form[piece - 1]]} {original}"
        typed, *others = range(bounds[piece], bounds[piece + 1])
        others = [arc for arc in others if (actions[arc] == JOIN) == is_join]
        offered = [
            Suggestion(write_like(original, vocabulary, tokens[starts[a] : ends[a]]), chances[a])
            for a in sorted(others, key=chances.__getitem__, reverse=True)[:suggestions]
        ]
        yield (
            pieces.sentence[piece],
            Edit(end - len(original), end, original, chances[typed], offered),
        )
