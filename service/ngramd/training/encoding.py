"""Stage 1: a source becomes word ids on disk, numbered by a lexicon of its own."""

from dataclasses import dataclass

import numpy as np

from ngramd.jit import Floats, Ids, Integers, in_place_kernel
from ngramd.store.trie import MAX_ORDER
from ngramd.store.word_table import ABSENT
from ngramd.text.tokenizer import BOS
from ngramd.training.job import Job, Report
from ngramd.training.lexicon import Lexicon, grown
from ngramd.training.scratch import Saved, ScratchFile
from ngramd.training.sources import ENTRIES, LISTED_COUNTS, SENTENCES, SPELLINGS, WINDOWS, Source

# What is tallied for each spelling.
FREQUENCY = 0  # its unigram count
INSIDE = 1  # how often it stood inside a sentence
RECORDS = 2  # roughly how many records will start with it
TALLIES = 3


@dataclass(frozen=True)
class SavedLines:
    kind: int
    ids: Saved
    ends: Saved
    weights: Saved


@dataclass(frozen=True)
class Encoded:
    blocks: list[SavedLines]
    spellings: Saved
    tallies: Saved
    tokens: int
    listed_lengths: frozenset[int]  # of the n-grams in count files
    total_weight: float


@in_place_kernel
def _tally(kind: int, ids: Ids, ends: Ids, weights: Integers, bos: int, tallies: Floats) -> None:
    start = 0
    for line, end in enumerate(ends):
        for token in range(start, start + 1 if kind == ENTRIES else end):
            tally, is_first = tallies[ids[token]], token == start
            if kind == SENTENCES:
                tally[FREQUENCY] += 1
                tally[INSIDE] += token > start + (ids[start] == bos)
            elif kind == WINDOWS and is_first:
                tally[FREQUENCY] += weights[line]
            elif kind in (SPELLINGS, LISTED_COUNTS):
                tally[FREQUENCY] += weights[line] * (kind == LISTED_COUNTS and end - start == 1)
                tally[INSIDE] += weights[line] / (end - start)
            records = 2 if kind == WINDOWS else end - start
            tally[RECORDS] += kind != SPELLINGS and token - start < records
        start = end


def encode(job: Job, source: Source, report: Report) -> Encoded:
    lexicon, tallies = Lexicon(), np.zeros((0, TALLIES))
    blocks, lengths = [], np.zeros(MAX_ORDER + 1, np.bool_)
    tokens, total_weight = 0, 0.0
    with ScratchFile(job.scratch) as file:
        for kind, ids, ends, weights in source.read(lexicon, job.tokenizer):
            job.budget.check_vocabulary(lexicon.size)
            bos = lexicon.intern_words([BOS.encode()])[0] if kind == SENTENCES else ABSENT
            if len(tallies) < lexicon.size:
                tallies = grown(tallies, 3 * lexicon.size // 2)
            _tally(kind, ids, ends, weights, int(bos), tallies)
            if kind == LISTED_COUNTS:
                lengths[np.diff(ends, prepend=0)] = True
            if kind in (LISTED_COUNTS, WINDOWS):
                total_weight += weights.sum(dtype=np.float64)
            if kind != SPELLINGS:
                blocks.append(SavedLines(kind, file.save(ids), file.save(ends), file.save(weights)))
                tokens += len(ids)
                report(len(ids))
        return Encoded(
            blocks,
            file.save(lexicon.text),
            file.save(tallies[: lexicon.size]),
            tokens,
            frozenset(np.flatnonzero(lengths).tolist()) - {0},
            total_weight,
        )
