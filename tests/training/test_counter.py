"""The record builders and the counter alone, on word ids, with no file and no other stage."""

import collections
import random

import numpy as np
import pytest

from ngramd.store.trie import CONTINUATION, RAW
from ngramd.training.classes import as_statistics, new_classes
from ngramd.training.counter import count_sorted, new_counter
from ngramd.training.from_counts import ListedCounts, Windows
from ngramd.training.from_text import Sentences
from ngramd.training.records import NO_WORD, Layout, Markers
from ngramd.training.sorting import sort_keys

WORDS = "^$?abcd"  # ^ and $ stand for the markers of a sentence
MARKERS = Markers(bos=0, eos=1, unk=2)


def block(kind, lines):
    """Each line is a string of one-letter words. A dict gives their counts too."""
    ids = np.array([WORDS.index(word) for word in "".join(lines)], np.int32)
    ends = np.cumsum([len(line) for line in lines], dtype=np.int32)
    counts = {"counts": np.array([*lines.values()])} if isinstance(lines, dict) else {}
    return kind(ids=ids, ends=ends, **counts)


def count(block, thresholds):
    """The two views of each n-gram that is kept."""
    order = len(thresholds)
    lengths = frozenset(block.listed_lengths())
    layout = Layout(order=order, width=order + block.cells_after_words, listed_lengths=lengths)
    records = np.concatenate([*block.records(layout, MARKERS)])
    counter = new_counter(
        thresholds, MARKERS, words=len(WORDS), room=len(records) + 1, from_lists=bool(lengths)
    )
    classes = new_classes(order * len(records))
    count_sorted(counter, classes, records, sort_keys(records, order))
    count_sorted(counter, classes, np.full_like(records[:1], NO_WORD), np.zeros(1, np.int64))
    views, contexts = {}, [""] * len(WORDS)
    for n in range(1, order + 1):
        nodes, longer = counter.nodes[n, : counter.open["written"][n]].tolist(), []
        for context, (word, children, payload) in zip(contexts, nodes, strict=n > 1):
            views[context + WORDS[word]] = as_statistics(classes.cells)[payload]
            longer += [context + WORDS[word]] * children
        contexts = longer
    return views


def counts(views, view):
    return {ngram: both[view]["count"] for ngram, both in views.items()}


def test_a_continuation_count_is_the_number_of_different_words_before():
    views = count(block(Sentences, ["ab", "ab", "ab", "cb", "ad"]), [0, 0])
    assert views["b"]["count"].tolist() == [4, 2]  # four times, after a and c
    assert views["a"]["count"].tolist() == [4, 1]  # four times, always first
    assert views["$"]["count"].tolist() == [5, 2]  # after b and d
    assert views["a"][RAW][["total", "types", "n1", "n3"]].tolist() == (4, 2, 1, 1)  # ab 3, ad 1


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_both_counts_match_a_plain_count(order):
    choose = random.Random(order)
    lines = ["".join(choose.choices("abcd", k=choose.randint(1, 7))) for _ in range(60)]
    raw, before = collections.Counter(), collections.defaultdict(set)
    for text in (f"^{line}$" for line in lines):
        for start in range(len(text)):
            for end in range(start + 1, min(start + order, len(text)) + 1):
                raw[text[start:end]] += 1
                before[text[start:end]].add(text[start - 1])
    del raw["^"]  # It is never predicted, and is kept only as a context.
    raw.update({"^": 0} if order > 1 else {})
    views = count(block(Sentences, lines), [0] * order)
    assert counts(views, RAW) == raw
    # Nothing precedes a sentence's start, and the top order uses its plain counts.
    assert counts(views, CONTINUATION) == {
        ngram: 0 if len(ngram) == order else raw[ngram] if ngram[0] == "^" else len(before[ngram])
        for ngram in raw
    }


def test_a_pruned_ngram_still_counts_for_its_context_and_its_suffix():
    views = count(block(Sentences, ["ab", "ab", "ad", "cb"]), [0, 1])
    assert "ad" not in views and "cb" not in views
    assert views["a"][RAW][["total", "lost", "types"]].tolist() == (3, 1, 1)
    assert views["b"][CONTINUATION]["count"] == 2


def test_windows_count_as_the_text_that_they_came_from():
    windows = {"^ab": 2, "ab$": 2, "b$": 3, "$": 3, "^cb": 1, "cb$": 1}
    text = count(block(Sentences, ["ab", "ab", "cb"]), [0, 0, 0])
    found = count(block(Windows, windows), [0, 0, 0])
    for view in RAW, CONTINUATION:
        assert counts(found, view) == counts(text, view)


def test_a_listed_count_stands_and_an_unlisted_one_is_implied_by_the_next_longer_order():
    views = count(block(ListedCounts, {"b": 100, "ab": 7, "ad": 5, "cd": 2, "acd": 2}), [0, 0, 0])
    assert views["b"]["count"].tolist() == [100, 1]
    assert views["d"]["count"].tolist() == [5 + 2, 2]  # acd is within cd, and adds nothing
    assert views["a"][RAW]["count"] == 7 + 5 + 2  # ab, ad, and the ac that acd implies


def test_a_window_that_ends_in_the_start_marker_counts_what_was_pruned():
    views = count(block(Windows, {"ab": 3, "a^": 5, "b": 1}), [0, 0])
    assert "a^" not in views
    assert views["a"][RAW][["count", "total", "lost", "types"]].tolist() == (8, 8, 5, 1)


def test_an_extra_end_marker_has_its_own_continuation_count():
    views = count(block(Windows, {"a$^": 5, "b$": 4}), [0, 0, 0])
    assert (views["a$"]["count"].tolist(), views["b$"]["count"].tolist()) == ([5, 5], [4, 0])
