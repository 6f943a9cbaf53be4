"""What the corrector has to decide in texts whose errors are known, as rows of features."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.accuracy.web_documents import Document
from ngramd.jit import Flags, Floats, Ids, Integers
from ngramd.query.lattice import nonzero_probabilities
from ngramd.query.scorer import Scorer
from ngramd.spelling.candidates.readings import HYPHENATE, JOIN, KEEP
from ngramd.spelling.correction import EVIDENCE_CHARACTERS
from ngramd.spelling.decoding.decoder import Choices, apply_error_model
from ngramd.spelling.decoding.evidence import Evidence, Writer, gather_evidence
from ngramd.spelling.decoding.features import READING_FEATURES
from ngramd.spelling.decoding.place_features import PLACE_FEATURES
from ngramd.spelling.decoding.weights import as_matrix
from ngramd.spelling.document.apostrophes import split_clitics
from ngramd.spelling.document.tokens import token_batches
from ngramd.spelling.index.sources import Sources
from ngramd.spelling.lexicon.folding import fold

NAMES = [*READING_FEATURES.names, *PLACE_FEATURES.names]
NEIGHBOURS, LONGEST_READING = 3, 6
NOTHING = -1


class Decisions(NamedTuple):
    """A row for each reading. Those of one decision are together, and exactly one is right."""

    features: Floats
    right: Flags
    sizes: Integers

    def only(self, chosen: Flags) -> "Decisions":
        rows = chosen.repeat(self.sizes)
        return Decisions(self.features[rows], self.right[rows], self.sizes[chosen])


def together(parts: list[Decisions]) -> Decisions:
    return Decisions(*map(np.concatenate, zip(*parts, strict=True)))


def decisions_in(scorer: Scorer, documents: list[Document]) -> Iterator[Decisions]:
    """Each token's readings among its right neighbours, and each join against its two tokens."""
    sources, texts = Sources(scorer), [document.text for document in documents]
    for tokens in token_batches(texts, scorer.tokenizer.splitter, EVIDENCE_CHARACTERS):
        if not (evidence := gather_evidence(sources, tokens, Writer())):
            continue
        choices = apply_error_model(sources, evidence)
        arcs, token = choices.arcs, choices.arcs["token"]
        right = _right_arcs(sources, documents, evidence, choices)
        features = np.hstack(
            [
                as_matrix(choices.reading_features)[arcs["reading"]],
                as_matrix(choices.place_features),
            ]
        )
        places = choices.bounds[arcs["reading"], None] + np.arange(LONGEST_READING)
        ids = choices.ids.take(places, mode="clip")
        ids[places >= choices.bounds[arcs["reading"] + 1, None]] = NOTHING
        kept, is_join = np.flatnonzero(arcs["action"] == KEEP), arcs["action"] == JOIN
        meant = ids[kept, 0]
        meant[token[right & ~is_join]] = ids[right & ~is_join, 0]

        sizes = np.bincount(token, ~is_join).astype(np.int64)
        decided = (sizes > 1) & (np.bincount(token, right & ~is_join) == 1)
        rows = decided[token] & ~is_join
        own = features[rows]
        own[:, :2] += _language(scorer, evidence, meant, token[rows], token[rows], ids[rows])
        yield Decisions(own, right[rows], sizes[decided])

        joins = np.flatnonzero(is_join)
        seconds, firsts = kept[token[joins]], kept[token[joins] - 1]
        apart = ids[firsts]
        apart[:, 1] = ids[seconds, 0]
        pairs = np.stack([features[firsts] + features[seconds], features[joins]], axis=1)
        for side, read in enumerate([apart, ids[joins]]):
            pairs[:, side, :2] += _language(
                scorer, evidence, meant, token[firsts], token[joins], read
            )
        outcomes = np.stack([right[firsts] & right[seconds], right[joins]], axis=1)
        joined = Decisions(pairs.reshape(-1, len(NAMES)), outcomes.ravel(), np.full(len(joins), 2))
        yield joined.only(outcomes.any(axis=1))


def _right_arcs(
    sources: Sources, documents: list[Document], evidence: Evidence, choices: Choices
) -> Flags:
    tokens, arcs, words = evidence.tokens, choices.arcs, choices.readings.words
    right = arcs["action"] == KEEP
    firsts = np.append(np.flatnonzero(right), len(arcs))
    # Positions that rise through the batch.
    starts, ends = (tokens.text << 32 | column for column in (tokens.start, tokens.end))
    for text in np.unique(tokens.text).tolist():
        for start, end, meant in documents[text].errors:
            first = ends.searchsorted(text << 32 | start, "right")
            stop = starts.searchsorted(text << 32 | end)
            wanted = fold(meant or "", sources.language).strip('.,;:!?"()')
            checked = [t for t in range(first, stop) if evidence.places["checked"][t]]
            right[firsts[first:stop]] = False
            for arc in range(firsts[checked[-1]], firsts[checked[-1] + 1]) if checked else ():
                reading, action = arcs[arc]["reading"], arcs[arc]["action"]
                if action == KEEP or len(checked) != 1 + (action == JOIN):
                    continue
                parts = words[choices.starts[reading] : choices.starts[reading + 1]]
                spelt = [choices.indexes[part["source"]].spelling(part["rank"]) for part in parts]
                read = fold(("-" if action == HYPHENATE else " ").join(spelt), sources.language)
                has_clitic = tokens.form[checked[-1]] in evidence.forms.clitics
                right[arc] = read == (split_clitics(wanted)[1] if has_clitic else wanted)
    return right


def _language(
    scorer: Scorer, evidence: Evidence, meant: Ids, firsts: Integers, lasts: Integers, ids: Ids
) -> Floats:
    """The features `model` and `pairs` of some readings, among the words that were meant."""
    sentence = evidence.tokens.sentence
    steps = np.arange(1, NEIGHBOURS + 1)
    sides = []
    for places in firsts[:, None] - steps[::-1], lasts[:, None] + steps:
        inside = (places >= 0) & (places < len(meant))
        inside &= sentence.take(places, mode="clip") == sentence[firsts, None]
        sides.append(np.where(inside, meant.take(places, mode="clip"), NOTHING))
    start = np.where(sides[0][:, :1] == NOTHING, scorer.vocabulary.bos, NOTHING)
    windows = np.hstack([start, sides[0], ids, sides[1]]).astype(np.int32)
    used = windows != NOTHING
    history = (used.cumsum(axis=1) - 1)[used].astype(np.uint8)
    totals = np.zeros((len(windows), 2))
    for column, known in enumerate([history, np.minimum(history, 1)]):
        probabilities, _ = nonzero_probabilities(scorer, windows[used], known)
        totals[:, column] = np.bincount(used.nonzero()[0], np.log10(probabilities), len(windows))
    return totals
