"""The stages that make every model, whether on one thread, under a memory cap or on a cluster."""

import dataclasses
import os
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from typing import Any

from ngramd.errors import InvalidInput, OutOfRoom
from ngramd.store.contents import ARPA, COUNTS, Attachments, Header
from ngramd.store.names import check_model_output
from ngramd.store.trie import MAX_COUNT
from ngramd.training.assembly import NO_WORDS, assemble
from ngramd.training.counting import Shard, count_shard
from ngramd.training.destination import Destination
from ngramd.training.encoding import Encoded, SavedBlock, encode
from ngramd.training.from_backoff import arrange_shard
from ngramd.training.job import Job, Report
from ngramd.training.records import Layout
from ngramd.training.scratch import Saved, remove, scratch_folder
from ngramd.training.sources import Source
from ngramd.training.spill import Spill, Spilled, count_records
from ngramd.training.vocabulary import Plan, VocabularyLimit, plan_vocabulary
from ngramd.training.workers import Threads

SHARD_RECORDS = 1 << 19  # a shard this size is sorted within the processor's cache


def build_model(
    job: Job,
    sources: Sequence[Source],
    destination: Destination,
    workers: Threads,
    limit: VocabularyLimit = VocabularyLimit(),  # noqa: B008
    provenance: dict[str, Any] | None = None,
    attachments: Attachments | None = None,
) -> Header:
    """Make a model file. It appears at its destination only once it is whole."""
    check_model_output(destination.output)
    with (
        destination.staging() as staging,
        scratch_folder(os.fspath(destination.temp_dir or staging)) as scratch,
    ):
        job = dataclasses.replace(job, scratch=scratch)
        encoded = _encode(job, sources, workers)
        layout = _layout(job, encoded)
        job = dataclasses.replace(job, order=layout.order)
        shard_records = max(min(SHARD_RECORDS, job.budget.rows(4 * layout.width) // 3), 1)
        planning = partial(plan_vocabulary, job, encoded, limit, shard_records)
        (plan,) = workers.run("2/6 Sorting words", [planning], "words")
        shards = _count(job, encoded, plan, layout, workers)
        provenance = {"ngramd": version("ngramd"), **(provenance or {})}
        if job.source == COUNTS:
            provenance["derived_orders"] = sorted(
                {*range(1, job.order + 1)} - layout.listed_lengths
            )
        assembling = partial(
            assemble, job, plan, shards, provenance, attachments or {}, staging, workers.progress
        )
        ((path, header),) = workers.run_quietly([assembling])
        destination.publish(path)
    return header


def _encode(job: Job, sources: Sequence[Source], workers: Threads) -> list[Encoded]:
    encoded = []
    for runner, portable in (Threads(1, workers.progress), False), (workers, True):
        if tasks := [partial(encode, job, s) for s in sources if s.portable == portable]:
            encoded += runner.run("1/6 Reading", tasks, "tokens")
    if not any(source.tokens for source in encoded):
        raise InvalidInput(NO_WORDS)
    if sum(source.given_counts for source in encoded) >= MAX_COUNT:
        raise OutOfRoom(f"The counts add up to more than a model can hold, {MAX_COUNT:,}.")
    return encoded


def _layout(job: Job, encoded: list[Encoded]) -> Layout:
    lengths = frozenset[int]().union(*(source.listed_lengths for source in encoded))
    order = min(job.order, max(lengths, default=1)) if job.source == COUNTS else job.order
    cells = max(block.kind.cells_after_words for source in encoded for block in source.blocks)
    return Layout(order=order, width=order + cells, listed_lengths=lengths)


def _deal_records(
    job: Job, blocks: list[SavedBlock], word_ids: Saved, plan: Plan, layout: Layout, report: Report
) -> Spilled:
    """Stage 3: each record goes to the shard of its first word."""
    ids, shards = word_ids.load(), plan.shard_of_word.load()
    with Spill(job, layout.width, plan.shards, lambda rows: shards.take(rows[:, 0])) as spill:
        for saved in blocks:
            block = saved.load(ids)
            for records in block.records(layout, plan.markers):
                spill.add(records)
            report(block.ids.size)
        return spill.finish()


def _count(
    job: Job, encoded: list[Encoded], plan: Plan, layout: Layout, workers: Threads
) -> list[Shard]:
    # A stream that one worker had to read can still be dealt by all.
    ways = -(-workers.count // len(encoded))
    dealing = [
        partial(_deal_records, job, blocks, ids, plan, layout)
        for source, ids in zip(encoded, plan.word_ids, strict=True)
        for way in range(ways)
        if (blocks := source.blocks[way::ways])
    ]
    spills = workers.run("3/6 Sharding", dealing, "tokens", sum(s.tokens for s in encoded))
    for source in encoded:
        remove(source.spellings.path)
    shards = [[spill.bucket(index) for spill in spills] for index in range(plan.shards)]
    sizes = list(map(count_records, shards))
    largest_first = sorted(range(plan.shards), key=lambda index: -sizes[index])
    build = partial(arrange_shard, job) if job.source == ARPA else partial(count_shard, job, plan)
    counting = [partial(build, layout, shards[index]) for index in largest_first]
    results = workers.run("4/6 Counting", counting, "records", sum(sizes))
    counted = dict(zip(largest_first, results, strict=True))
    for spill in spills:
        remove(spill.path)
    return [counted[index] for index in range(plan.shards)]
