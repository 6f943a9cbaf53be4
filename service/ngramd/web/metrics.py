"""Prometheus metrics. Each process writes its own mapped files, and a scrape sums them."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    generate_latest,
    multiprocess,
    values,
)
from prometheus_client.core import GaugeMetricFamily

_LATENCY_BUCKETS = (0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10)


class Metrics:
    def __init__(self, folder: Path, count_models: Callable[[], dict[str, int]] = dict) -> None:
        self._count_models = count_models
        folder.mkdir(exist_ok=True)
        self._folder = str(folder)
        # The client library picks its storage on import, before this folder is known.
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = self._folder
        values.ValueClass = values.get_value_class()  # type: ignore[no-untyped-call]
        self._requests = _counter("requests", "Requests answered.", "route", "status")
        self._tokens = _counter("tokens", "Tokens scored.", "model")
        self._unknown_tokens = _counter(
            "unknown_tokens", "Scored tokens not in the model.", "model"
        )
        self._lookups = _counter("cache_lookups", "Cache lookups.", "layer", "result")
        self._redis_errors = _counter("redis_errors", "Failed Redis calls.", "kind")
        self._latency = functools.cache(
            Histogram(
                "ngramd_request_duration_seconds",
                "Time from a request's headers to its answer.",
                ["route"],
                buckets=_LATENCY_BUCKETS,
                registry=None,
            ).labels
        )

    def count_request(self, route: str, status: str, seconds: float) -> None:
        self._requests(route, status).inc()
        self._latency(route).observe(seconds)

    def count_tokens(self, model: str, tokens: int, unknown: int) -> None:
        self._tokens(model).inc(tokens)
        self._unknown_tokens(model).inc(unknown)

    def count_lookup(self, layer: str, hit: bool) -> None:
        self._lookups(layer, "hit" if hit else "miss").inc()

    def count_redis_error(self, kind: str) -> None:
        self._redis_errors(kind).inc()

    @functools.cached_property
    def redis_up(self) -> Gauge:
        return _gauge("redis_up", "1 if every worker reaches Redis.", "livemin")

    def forget_worker(self, pid: int) -> None:
        """Drop a dead worker's gauges. Its counts stay in the sums."""
        multiprocess.mark_process_dead(pid, self._folder)  # type: ignore[no-untyped-call]

    def render(self) -> bytes:
        registry = CollectorRegistry()
        multiprocess.MultiProcessCollector(registry, self._folder)  # type: ignore[no-untyped-call]
        registry.register(self)
        return generate_latest(registry)

    def collect(self) -> list[GaugeMetricFamily]:
        models = GaugeMetricFamily("ngramd_models", "Models by state.", labels=["state"])
        for state, count in self._count_models().items():
            models.add_metric([state], count)
        return [models]


def _counter(name: str, summary: str, *labels: str) -> Callable[..., Counter]:
    """Looks up a series by its labels. Doing that anew costs more than counting."""
    return functools.cache(Counter(f"ngramd_{name}", summary, labels, registry=None).labels)


def _gauge(name: str, summary: str, mode: Literal["livemin", "livemax"], *labels: str) -> Gauge:
    return Gauge(f"ngramd_{name}", summary, labels, registry=None, multiprocess_mode=mode)
