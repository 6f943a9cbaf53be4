"""Stage 5: the shards' parts become one model file."""

import dataclasses
from functools import partial
from typing import Any, BinaryIO

import numpy as np
import orjson
import xxhash

from ngramd.errors import InvalidInput
from ngramd.jit import Integers
from ngramd.smoothing.choice import Smoothings
from ngramd.smoothing.methods import METHODS, NO_NORMALISER
from ngramd.store.contents import ARPA, COUNTS, Attachments, Contents, Header, attach
from ngramd.store.file import FileWriter, advise
from ngramd.store.trie import RAW, STATISTICS
from ngramd.training.classes import CLASS_CELLS, as_statistics
from ngramd.training.counting import Shard
from ngramd.training.counts_of_counts import sum_tallies
from ngramd.training.destination import writing_model
from ngramd.training.indexing import CONTEXTS_PER_TASK, write_normalisers, write_tiers
from ngramd.training.job import Job, Report
from ngramd.training.levels import (
    count_classes,
    count_nodes,
    reserve_levels,
    write_level,
    write_root,
)
from ngramd.training.scratch import new_path
from ngramd.training.vocabulary import Plan
from ngramd.training.workers import Threads

NO_WORDS = "The input has no words to count. Check that it is the right file."

# The arrays that the others follow from.
_CONTENT = (
    "levels",
    "words",
    "links",
    "statistics",
    "counts_of_counts",
    "word_text",
    "spelling_text",
)


def assemble(
    job: Job,
    plan: Plan,
    shards: list[Shard],
    provenance: dict[str, Any],
    attachments: Attachments,
    folder: str,
    progress: bool,
    report: Report,
) -> tuple[str, Header]:
    """Write the model under a new name in `folder`. One worker does it, on threads of its own."""
    path, threads = new_path(folder), Threads(job.budget.threads, progress)
    with writing_model(path) as file:
        return path, _write(file, job, plan, shards, provenance, attachments, threads)


def _write(
    file: BinaryIO,
    job: Job,
    plan: Plan,
    shards: list[Shard],
    provenance: dict[str, Any],
    attachments: Attachments,
    threads: Threads,
) -> Header:
    writer, stored, orders = FileWriter(file), job.source == ARPA, range(1, job.order + 1)
    parts = {n: [part for shard in shards for part in shard.parts[n]] for n in orders}
    nodes = [1, plan.size, *(count_nodes(parts[n]) for n in orders[1:])]
    root = _sum_roots(shards)
    counts_of_counts = sum_tallies(t.load() for shard in shards for t in shard.counts_of_counts)
    header = _header(job, plan, shards, nodes, root, counts_of_counts)
    writer.add("counts_of_counts", counts_of_counts)
    for name, saved in plan.arrays.items():
        writer.add(name, saved.load())
    counting = [partial(count_classes, parts[n]) for n in orders]
    levels = reserve_levels(writer, nodes, None if stored else [2, *threads.run_quietly(counting)])
    write_root(writer, levels, None if stored else root)
    tasks = [partial(write_level, writer, levels[n], n, parts[n], stored) for n in orders[::-1]]
    threads.run("5/6 Writing", tasks, "n-grams", sum(nodes[1:]))
    attached = attach(writer, {**attachments, **job.tokenizer.attachments})
    _index(writer, Contents(header, writer.map(), writer.extents), job, threads)
    digests = threads.run_quietly([lambda _, name=name: writer.digest(name) for name in _CONTENT])
    fingerprint = xxhash.xxh3_128_hexdigest(orjson.dumps(header) + b"".join(digests) + attached)
    header = dataclasses.replace(header, fingerprint=fingerprint, provenance=provenance)
    writer.finish(dataclasses.asdict(header))
    return header


def _index(writer: FileWriter, contents: Contents, job: Job, threads: Threads) -> None:
    advise(contents.memory, "MADV_NOHUGEPAGE")  # a huge page would count whole against the cap
    limit, sizes = job.budget.resident_limit, contents.trie.levels["nodes"].tolist()
    tiers = [partial(write_tiers, writer, contents, n, limit) for n in range(job.order, 0, -1)]
    threads.run_quietly(tiers)
    smoothings = Smoothings(contents)
    names = [name for name in smoothings.names if METHODS[name].normaliser != NO_NORMALISER]
    rules = [smoothings.choose(name).rule for name in names]
    tasks = [
        partial(
            write_normalisers,
            writer,
            contents,
            rules,
            n,
            range(size)[first:][:CONTEXTS_PER_TASK],
            limit,
        )
        for n, size in enumerate(sizes[:-1] if rules else [], 1)
        for first in range(0, size, CONTEXTS_PER_TASK)
    ]
    threads.run("6/6 Normalising", tasks, "contexts", sum(sizes[:-1]) if rules else 0)
    contents.release_pages()


def _sum_roots(shards: list[Shard]) -> Integers:
    root = np.zeros(CLASS_CELLS, np.int64)
    for name in STATISTICS.names or ():
        as_statistics(root)[name] = sum(as_statistics(shard.root)[name] for shard in shards)
    return root


def _header(
    job: Job,
    plan: Plan,
    shards: list[Shard],
    nodes: list[int],
    root: Integers,
    counts_of_counts: Integers,
) -> Header:
    tokens = int(as_statistics(root)[RAW]["total"])
    if not tokens and job.source != ARPA:
        raise InvalidInput(NO_WORDS)
    has_singletons = (counts_of_counts[:, :3] == (job.order, RAW, 1)).all(axis=1).any()
    return Header(
        tokenizer=job.tokenizer.name,
        case=job.tokenizer.case,
        unicode_rules=job.tokenizer.rules,
        language=job.tokenizer.language.code,
        source=job.source,
        order=job.order,
        ngrams=nodes[1:],
        training_tokens=tokens or None,
        has_bos=plan.has_bos,
        has_eos=plan.has_eos,
        pruned=any(job.threshold(n) for n in range(1, job.order + 1)),
        cut_off=job.source == COUNTS and (not has_singletons or any(s.cut_off for s in shards)),
        limited_vocabulary=plan.limited,
    )
