"""What a model file derives from its finished levels: tiers to search, and normalisers."""

import numpy as np
from numpy.typing import NDArray

from ngramd.jit import kernel
from ngramd.machine import LANES
from ngramd.smoothing.normalisers import sum_normalisers
from ngramd.smoothing.rule import Rule
from ngramd.store.contents import Contents
from ngramd.store.file import FileWriter
from ngramd.store.layout import tier_count, tier_size
from ngramd.store.search import find_paths
from ngramd.store.trie import (
    CONTINUATION,
    RAW,
    TIER_BITS,
    Trie,
    level_at,
    payload_of,
    peak_of,
    read_links,
    read_ngrams,
    value_of,
)
from ngramd.training.job import Report

CONTEXTS_PER_TASK = 1 << 17

_ENTRIES_PER_STEP = 1 << 14
_LIMIT_PER_CONTEXT = 16 << 20  # a context maps scattered pages, so a low cap takes few at a time


@kernel
def _node_peaks(trie: Trie, n: int, first: int, end: int) -> NDArray[np.uint16]:
    """For each view, the peaks of a level's tier 1 entries from `first` to `end`."""
    level, peaks = level_at(trie, n), np.empty((end - first, 2), np.uint16)
    for entry in range(first, end):
        raw = continuation = 0.0
        for node in range(entry * LANES, min((entry + 1) * LANES, level.nodes)):
            payload = payload_of(trie, level, node)
            raw = max(raw, value_of(trie, level, payload, RAW))
            continuation = max(continuation, value_of(trie, level, payload, CONTINUATION))
        peaks[entry - first, RAW] = peak_of(raw)
        peaks[entry - first, CONTINUATION] = peak_of(continuation)
    return peaks


def write_tiers(
    writer: FileWriter, contents: Contents, n: int, resident_limit: int, report: Report
) -> None:
    trie, level = contents.trie, contents.trie.levels[n]
    for tier in range(1, tier_count(len(contents.vocabulary)) + 1):
        words, start = (
            (trie.samples, level["tiers"][tier - 1]) if tier > 1 else (trie.words, level["words"])
        )
        below = slice(start, start + tier_size(level["nodes"], tier - 1))
        entries = tier_size(level["nodes"], tier)
        for first in range(0, entries, _ENTRIES_PER_STEP):
            end = min(first + _ENTRIES_PER_STEP, entries)
            if tier == 1:
                peaks = _node_peaks(trie, n, first, end)
            else:
                lower = trie.peaks.reshape(-1, 2)[below][first * LANES : end * LANES]
                peaks = np.maximum.reduceat(lower, np.arange(0, len(lower), LANES))
            at = level["tiers"][tier] + first
            writer.write("samples", at, words[below][first * LANES : end * LANES : LANES])
            writer.write("peaks", 2 * at, peaks)
            contents.release_pages(resident_limit)
            report(0)


def write_normalisers(
    writer: FileWriter,
    contents: Contents,
    rules: list[Rule],
    n: int,
    contexts: range,
    resident_limit: int,
    report: Report,
) -> None:
    """Store each rule's normaliser for the wide ones among some contexts of n-grams."""
    trie = contents.trie
    children = read_links(trie, n - 1, np.arange(contexts.start, contexts.stop + 1))[1]
    wide = np.flatnonzero(np.diff(children) > LANES)
    contents.release_pages(resident_limit)
    step = resident_limit // _LIMIT_PER_CONTEXT
    for first in range(0, len(wide), step):
        some = wide[first : first + step]
        nodes, entries = contexts.start + some, children[some] >> TIER_BITS
        shorter = find_paths(trie, read_ngrams(trie, n - 1, nodes)[:, 1:].copy())[-1]
        table = np.zeros((entries[-1] - entries[0] + 1, 2))
        for rule in rules:
            table[entries - entries[0], rule.normaliser] = sum_normalisers(
                trie, rule, n, nodes, shorter
            )
        writer.write("normalisers", 2 * (trie.levels[n]["tiers"][1] + entries[0]), table)
        contents.release_pages(resident_limit)
    report(len(contexts))
