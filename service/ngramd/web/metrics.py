"""Prometheus metrics. Each process counts for itself, and a scrape sums over them."""

import bisect
import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
from prometheus_client import Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.utils import floatToGoString

from ngramd.web.shared_counts import Counts, SharedCounts

_COUNTERS = {
    "requests": ("Requests answered.", ["route", "status"]),
    "tokens": ("Tokens scored.", ["model"]),
    "unknown_tokens": ("Scored tokens not in the model.", ["model"]),
    "cache_lookups": ("Cache lookups.", ["layer", "result"]),
    "redis_errors": ("Failed Redis calls.", ["kind"]),
}
_BOUNDS = (0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, float("inf"))
_BUCKETS = [floatToGoString(bound) for bound in _BOUNDS]  # type: ignore[no-untyped-call]


class Metrics:
    def __init__(self, folder: Path, count_models: Callable[[], dict[str, int]] = dict) -> None:
        self.counts = SharedCounts(folder)
        self._count_models = count_models

    def count_request(self, route: str, status: str, seconds: float) -> None:
        """This also publishes whatever else the request has counted."""
        counts = self.counts
        with counts.lock:
            counts.own["requests", route, status] += 1
            counts.own["bucket", route, _BUCKETS[bisect.bisect_left(_BOUNDS, seconds)]] += 1
            counts.own["seconds", route] += seconds
        counts.publish()

    def count_tokens(self, model: str, tokens: int, unknown: int) -> None:
        with self.counts.lock:
            self.counts.own["tokens", model] += tokens
            self.counts.own["unknown_tokens", model] += unknown

    def count_lookup(self, layer: str, hit: bool) -> None:
        with self.counts.lock:
            self.counts.own["cache_lookups", layer, "hit" if hit else "miss"] += 1

    def count_redis_error(self, kind: str) -> None:
        with self.counts.lock:
            self.counts.own["redis_errors", kind] += 1

    def set_redis_up(self, is_up: bool) -> None:
        with self.counts.lock:
            self.counts.own["redis_up",] = is_up
        self.counts.publish()

    def render(self) -> bytes:
        return generate_latest(self)

    def collect(self) -> Iterator[Metric]:
        totals: Counts = Counter()  # type: ignore[assignment]
        redis_states = []
        for pid, counts in self.counts.of_each_process():
            if (state := counts.pop(("redis_up",), None)) is not None and psutil.pid_exists(pid):
                redis_states.append(state)
            totals.update(counts)
        for name, (summary, labels) in _COUNTERS.items():
            counter = CounterMetricFamily(f"ngramd_{name}", summary, labels=labels)
            for series in sorted(series for series in totals if series[0] == name):
                counter.add_metric(series[1:], totals[series])
            yield counter
        yield _durations(totals)
        if redis_states:
            summary = "1 if every worker reaches Redis."
            yield GaugeMetricFamily("ngramd_redis_up", summary, min(redis_states))
        models = GaugeMetricFamily("ngramd_models", "Models by state.", labels=["state"])
        for label, count in self._count_models().items():
            models.add_metric([label], count)
        yield models


def _durations(totals: Counts) -> Metric:
    summary = "Time from a request's headers to its answer."
    histogram = HistogramMetricFamily("ngramd_request_duration_seconds", summary, labels=["route"])
    for route in sorted(series[1] for series in totals if series[0] == "seconds"):
        at_most = itertools.accumulate(totals["bucket", route, bucket] for bucket in _BUCKETS)
        buckets = list(zip(_BUCKETS, at_most, strict=True))
        histogram.add_metric([route], buckets, totals["seconds", route])
    return histogram
