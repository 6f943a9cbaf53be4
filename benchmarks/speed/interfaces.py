"""Timing a feature through the library, the command line and HTTP, taking turns with its peer.

Each round has its own items, so neither side sees an item twice. The peer is called in this
process, which spares it the start-up and the HTTP that our side pays for.
"""

import statistics
import time
from typing import NamedTuple

from benchmarks.speed.http_client import Timings, time_requests
from tests.processes import NGRAMD, run_measured

ROUNDS = 5
SINGLE_CALLS = 200  # in a round
REQUEST_ITEMS = 1000
REQUESTS = 4  # of that many items, in a round


class Row(NamedTuple):
    corpus: str
    feature: str
    interface: str
    size: str
    seconds: float  # for one item
    peer: str
    peer_seconds: float

    @property
    def ratio(self):
        return self.peer_seconds / self.seconds


def seconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def _take_turns(feature, ours, items_a_call, calls):
    """Our median seconds for an item, and the peer's. `ours(batches)` returns its own time."""
    share = len(feature.items) // (ROUNDS + 1)
    times = []
    for first in range(0, share * (ROUNDS + 1), share):
        items = feature.items[first : first + min(share, items_a_call * calls)]
        batches = [items[at : at + items_a_call] for at in range(0, len(items), items_a_call)]
        theirs = [items[: feature.peer_items]] if feature.peer_items else batches
        peer_time = sum(seconds(feature.peer, batch) for batch in theirs)
        times.append((ours(batches) / len(items), peer_time / sum(map(len, theirs))))
    return map(statistics.median, zip(*times[1:], strict=True))  # the first round warms up


def through_library(corpus, feature):
    def ours(batches):
        return sum(seconds(feature.library, batch) for batch in batches)

    sizes = [("one", 1, SINGLE_CALLS), ("batch", len(feature.items), 1)]
    for size, *calls in sizes if feature.batched else [("one", 1, len(feature.items))]:
        own, peer = _take_turns(feature, ours, *calls)
        yield Row(corpus, feature.name, "library", size, own, feature.peer_name, peer)


def through_http(corpus, feature, port):
    def ours(batches):
        requests = [request for batch in batches for request in feature.request(batch)]
        bodies = [{"model": feature.kind, **body} for _, body in requests]
        return sum(time_requests(port, requests[0][0], bodies, Timings()).seconds)

    sizes = [("one", 1, SINGLE_CALLS), ("batch", REQUEST_ITEMS, REQUESTS)]
    for size, *calls in sizes[: 1 + feature.batched]:
        own, peer = _take_turns(feature, ours, *calls)
        yield Row(corpus, feature.name, "HTTP", size, own, feature.peer_name, peer)


def through_command(bench, feature):
    """One run for one item and one for all of them, start-up and output included."""
    name, *options = feature.command
    for size, items in ("one", feature.items[:1]), ("batch", feature.items):
        path = bench.folder / "input.txt"
        feature.library(items[:1])  # builds any index that the command would wait for
        path.write_text("".join(f"{item}\n" for item in items), encoding="utf-8")
        cost = run_measured(*NGRAMD, name, bench.model_file(feature.kind), path, *options)
        peer = seconds(feature.peer, items) / len(items)
        yield Row(
            bench.name,
            feature.name,
            "CLI",
            size,
            cost.seconds / len(items),
            feature.peer_name,
            peer,
        )
