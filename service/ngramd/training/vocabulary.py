"""Stage 2: the spellings of every source become one sorted vocabulary, cut into shards."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ngramd.jit import Flags, Floats, Ids, Integers
from ngramd.store.contents import ARPA, COUNTS, TEXT
from ngramd.store.vocabulary import pack_spellings, vocabulary_arrays
from ngramd.text.tokenizer import MARKERS
from ngramd.training.encoding import Encoded
from ngramd.training.job import Job, Report
from ngramd.training.records import INSIDE, TALLIES, Markers
from ngramd.training.scratch import Saved, ScratchFile
from ngramd.training.symbols import SymbolTable, grown

_MOST_SHARDS = 4096  # beyond this, shards grow and are split again when they are sorted


@dataclass(frozen=True)
class VocabularyLimit:
    """Words that fail any of these become <unk>."""

    min_count: int = 1
    size: int | None = None  # not counting the markers
    words: frozenset[str] | None = None


@dataclass(frozen=True, kw_only=True)
class Plan:
    arrays: dict[str, Saved]  # the model's vocabulary
    size: int
    markers: Markers
    has_bos: bool
    has_eos: bool
    limited: bool
    word_ids: list[Saved]  # for each source, the model's id for each of its own
    shard_of_word: Saved
    shards: int


def plan_vocabulary(
    job: Job, sources: list[Encoded], limit: VocabularyLimit, shard_records: int, report: Report
) -> Plan:
    spellings, tallies, spelling_ids = _merge(job, sources)
    # The markers are words 0 to 2 until the words are sorted.
    symbols = SymbolTable()
    symbols.intern_words([marker.encode() for marker in MARKERS])
    word_of = np.concatenate([np.empty(0, np.int32), *_fold(job, spellings, symbols, report)])
    listed = symbols.intern_words([_fold_one(job, word.encode()) for word in limit.words or ()])
    words = [word for batch in symbols.batches() for word in batch]
    del symbols
    frequency, inside, records = (_sum_by(word_of, t, len(words)) for t in tallies.T)
    if job.source == COUNTS:
        frequency = np.where(frequency > 0, frequency, inside)
    in_order = np.array(sorted(range(len(words)), key=words.__getitem__))
    kept = in_order[_within_limit(limit, frequency, listed, in_order)[in_order]]
    ids = np.full(len(words), np.flatnonzero(kept == 2)[0], np.int32)
    ids[kept] = np.arange(len(kept))
    has_bos, has_eos = (job.source == TEXT or records[marker] > 0 for marker in (0, 1))
    if job.source == TEXT:  # one record for each sentence starts with each of its markers
        records[:2] += max(frequency.sum() - inside.sum(), 0)
    shard_of_word = _shards(_sum_by(ids, records, len(kept)), shard_records)
    entries = _spelling_entries(job, spellings, tallies[:, INSIDE], word_of, words, kept)
    frequency[:3] = np.inf  # every query may look up a marker
    arrays = vocabulary_arrays([words[word] for word in kept], frequency[kept], entries)
    with ScratchFile(job.scratch) as file:
        return Plan(
            arrays={name: file.save(array) for name, array in arrays.items()},
            size=len(kept),
            markers=Markers(*ids[:3].tolist()),
            has_bos=bool(has_bos),
            has_eos=bool(has_eos),
            limited=len(kept) < len(words) or limit.words is not None,
            word_ids=[file.save(ids[word_of[own.load()]]) for own in spelling_ids],
            shard_of_word=file.save(shard_of_word),
            shards=int(shard_of_word[-1]) + 1,
        )


def _sum_by(ids: Ids, values: Floats, size: int) -> Floats:
    return np.bincount(ids, values, size).astype(np.float64, copy=False)


def _merge(job: Job, sources: list[Encoded]) -> tuple[SymbolTable, Floats, list[Saved]]:
    """Every spelling with its tallies, and each source's ids for them."""
    spellings, tallies, saved = SymbolTable(), np.zeros((0, TALLIES)), []
    with ScratchFile(job.scratch) as file:
        for source in sources:
            ids = spellings.intern_text(source.spellings.load())
            job.budget.check_vocabulary(spellings.size)
            tallies = grown(tallies, spellings.size)
            tallies[ids] += source.tallies.load()
            saved.append(file.save(ids))
    return spellings, tallies, saved


def _fold_one(job: Job, spelling: bytes) -> bytes:
    text = spelling.decode()
    if job.source == COUNTS and text.lower() in MARKERS:
        return spelling.lower()
    return job.tokenizer.fold(text).encode()


def _fold(job: Job, spellings: SymbolTable, words: SymbolTable, report: Report) -> Iterator[Ids]:
    """The id in `words` of each spelling's folded form."""
    folds = job.source == COUNTS or (job.source == TEXT and job.tokenizer.folds)
    for batch in spellings.batches():
        yield words.intern_words([_fold_one(job, word) for word in batch] if folds else batch)
        report(len(batch))


def _within_limit(
    limit: VocabularyLimit, frequency: Floats, listed: Ids, in_order: Integers
) -> Flags:
    keep = (
        frequency >= limit.min_count if limit.min_count > 1 else np.ones(len(frequency), np.bool_)
    )
    if limit.words is not None:
        keep &= np.isin(np.arange(len(keep)), listed)
    if limit.size is not None:
        rivals = in_order[keep[in_order] & (in_order >= len(MARKERS))]
        keep[rivals[np.argsort(-frequency[rivals], kind="stable")[limit.size :]]] = False
    keep[: len(MARKERS)] = True
    return keep


def _shards(records: Floats, shard_records: int) -> Ids:
    """The shard of each first word. A word with a shard's worth of records has one to itself."""
    size = max(shard_records, records.sum() / _MOST_SHARDS)
    ends = np.cumsum(records) // size
    starts_shard = (np.diff(ends, prepend=ends[0]) > 0) | (np.roll(records, 1) >= size)
    starts_shard[0] = False
    return np.cumsum(starts_shard, dtype=np.int32)


def _spelling_entries(
    job: Job,
    spellings: SymbolTable,
    inside: Floats,
    word_of: Ids,
    words: list[bytes],
    kept: Integers,
) -> Iterator[bytes]:
    """How each kept word was spelt inside sentences."""
    if job.source == ARPA or job.tokenizer.case == "keep":
        yield from itertools.repeat(b"", len(kept))
        return
    seen = np.flatnonzero((inside >= 1) & (word_of >= len(MARKERS)))
    seen = seen[np.argsort(word_of[seen], kind="stable")]
    bounds = np.searchsorted(word_of[seen], np.arange(len(words) + 1, dtype=np.int32)).data
    spelling_ids, counts, spelt = seen.data, inside[seen].astype(np.int64).data, spellings.reader()
    for word in kept.data:
        own = range(bounds[word], bounds[word + 1])
        yield pack_spellings(words[word], [(spelt(spelling_ids[i]), counts[i]) for i in own])
