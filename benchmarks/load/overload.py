"""Whether one worker with the default settings stays responsive and small under overload.

    python -m benchmarks.load.overload [--model MODEL.ngram] [--only WORD]

It serves the starter, or the model, on loopback. Each load lasts a few seconds. The exit status is
1 if a figure misses its bound. This needs Linux, and its times need a quiet machine.
"""

import argparse
import contextlib
import http.client
import itertools
import json
import resource
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.load.crowd import Crowd, post
from benchmarks.load.mixed_load import serving_afresh
from ngramd.starter import starter_path
from ngramd.web.server.listening import allow_open_files
from tests.servers import HOST, wait_until

SECONDS = 4
MOST_P99_MS, MOST_STOP_SECONDS, MOST_HEALTH_SECONDS, MOST_MB = 50, 1, 1, 600
# The one allowed request that needs more by itself, as the deployment page says.
LARGEST_RANKING, MOST_RANKING_MB = "a million candidates", 750

_BODY_BYTES = 16_000_000
_SENTENCE = "Teh goverment shuold act on there plan befor the end of teh year. "
_SCORE = {"sentences": ["We will meet again."]}


def _text(size, unit=_SENTENCE):
    return unit * (size // len(unit))


def costly_requests():
    """Those of the twelve that the worker has no room for get 503."""
    yield "generate", post("/v1/generate", {"count": 10_000, "max_tokens": 1, "temperature": 5})
    yield "generate on", post("/v1/generate", {"count": 250, "max_tokens": 40, "temperature": 5})
    unspaced = _text(10_000, _SENTENCE.replace(" ", ""))
    for size in 1_000_000, _BODY_BYTES:
        yield f"correct {size // 10**6} MB", post("/v1/correct", {"texts": [_text(size)]})
        texts = [unspaced] * (size // 10_000)
        yield f"segment {size // 10**6} MB", post("/v1/segment", {"texts": texts})


def hungry_requests():
    """A name, the number of clients, their request, and whether they read the answer."""
    yield "16 MB bodies", 100, post("/v1/correct", {"texts": [_text(_BODY_BYTES)]}), True
    detailed = {"sentences": ["a " * 10] * 99_000, "detail": True}
    yield "scores with detail", 4, post("/v1/score", detailed), True
    yield "16 million commas", 4, post("/v1/perplexity", {"documents": ["," * _BODY_BYTES]}), True
    yield "unread distributions", 16, post("/v1/next", {"k": None}), False
    line = _text(15_000_000, "word ").encode()
    yield "streams in a long line", 30, post("/v1/perplexity", line, "text/plain", missing=1), True
    lists = b'{"sentences": [%b[]]}' % (b"[]," * (_BODY_BYTES // 3))
    yield "5 million empty lists", 4, post("/v1/score", lists), True
    tokens = b'{"sentences": [%b[]]}' % (b'[%b"ab"],' % (b'"ab",' * 31) * 98_000)
    yield "3 million tokens in lists", 4, post("/v1/score", tokens), True
    query = b'{"candidates": [%b"ab"]},' % (b'{"text":"ab"},' * 9000)
    queries = b'{"queries": [%b]}' % (query * 110)[:-1]
    yield LARGEST_RANKING, 4, post("/v1/rank", queries), True


def latency(server, worker):
    for name, request in costly_requests():
        with contextlib.closing(http.client.HTTPConnection(HOST, server.port)) as client:
            with Crowd(server.port, 12, request) as crowd:
                time.sleep(1)
                times = list(_timings(lambda: _score(client), pause=0.005))
            stop_seconds = _seconds_until_idle(worker)
        p99 = statistics.quantiles(times, n=100, method="inclusive")[-1] * 1000
        if crowd.statuses.total() == 12 and not crowd.statuses[200]:
            raise RuntimeError(f"{name} was refused: {crowd.statuses}")
        running = f"12 x {name}, {12 - crowd.statuses.total()} running at the end"
        yield f"{running}: p99 of a score, ms", p99, MOST_P99_MS
        yield f"{running}: s to stop after they hang up", stop_seconds, MOST_STOP_SECONDS


def connections(server, worker):
    with Crowd(server.port, 2000, post("/v1/score", _SCORE), repeat=True) as crowd:
        wait_until(lambda: crowd.statuses[200] > 2000)
        slowest = max(_timings(lambda: server.get("/healthz"), pause=0.05))
    yield "2,000 busy connections: slowest /healthz, s", slowest, MOST_HEALTH_SECONDS
    yield "2,000 busy connections: failures", crowd.statuses.total() - crowd.statuses[200], 0


def memory(server, worker):
    yield "at rest: resident MB", worker.memory_info().rss / 1e6, MOST_MB
    for (name, clients, request, read), times in itertools.product(hungry_requests(), (1, 10)):
        Path(f"/proc/{worker.pid}/clear_refs").write_text("5")  # This resets the peak.
        with Crowd(server.port, clients * times, request, read=read) as crowd:
            deadline = time.monotonic() + 2 * SECONDS
            while time.monotonic() < deadline:
                is_idle = worker.cpu_percent(interval=0.5) < 2
                if is_idle or crowd.statuses.total() == clients * times:
                    break
        _seconds_until_idle(worker)
        status = Path(f"/proc/{worker.pid}/status").read_text()
        peak = int(status.split("VmHWM:")[1].split()[0]) * 1024
        mapped = sum(each.rss for each in worker.memory_maps() if "/derived/" in each.path)
        label = f"{clients * times} x {name} {dict(crowd.statuses)}: peak MB"
        label += f", besides {mapped / 1e6:.0f} of the model"
        bound = MOST_RANKING_MB if name == LARGEST_RANKING else MOST_MB
        yield label, (peak - mapped) / 1e6, bound


def disk(server, worker):
    def failures():
        asked = [("/v1/score", _SCORE), ("/v1/correct", {"texts": [_SENTENCE]})] * 20
        statuses = [server.post(*each).status for each in asked if not time.sleep(0.02)]
        return sum(status != 200 for status in [*statuses, server.get("/metrics").status])

    usual = worker.rlimit(resource.RLIMIT_FSIZE)
    worker.rlimit(resource.RLIMIT_FSIZE, (0, usual[1]))
    yield "no file can be written: failures", failures(), 0
    worker.rlimit(resource.RLIMIT_FSIZE, usual)
    shutil.rmtree(Path(worker.environ()["NGRAMD_CACHE_DIR"], "derived"), ignore_errors=True)
    yield "cache folder deleted: failures", failures(), 0


def _score(client):
    client.request("POST", "/v1/score", json.dumps(_SCORE), {"Content-Type": "application/json"})
    response = client.getresponse()
    response.read()
    return response


def _timings(ask, pause):
    deadline = time.monotonic() + SECONDS
    while (started := time.monotonic()) < deadline:
        if (status := ask().status) != 200:
            raise RuntimeError(f"a small request got status {status}")
        yield time.monotonic() - started
        time.sleep(pause)


def _seconds_until_idle(worker):
    """Idle means under a fifth of a core, for a fifth of a second."""
    started = quiet_from = time.monotonic()
    while worker.cpu_percent(interval=0.2) > 20 and quiet_from < started + 30:
        quiet_from = time.monotonic()
    return quiet_from - started


def check(model, only=""):
    """Prints each figure, and returns how many missed their bounds."""
    allow_open_files(8192)
    misses = 0
    with tempfile.TemporaryDirectory() as models:
        Path(models, model.name).symlink_to(model.resolve())
        with serving_afresh(models, 1, "--no-access-log") as server:
            [worker] = server.workers()
            wait_until(lambda: any(".index" in each.path for each in worker.memory_maps()), 600)
            wait_until(lambda: not psutil.Process(worker.pid).children(), 600)
            for load in latency, connections, memory, disk:
                for label, figure, bound in load(server, worker) if only in load.__name__ else ():
                    misses += figure > bound
                    verdict = "ok" if figure <= bound else f"OVER {bound}"
                    print(f"{figure:9.2f}  {verdict:8}  {label}", flush=True)
    return misses


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", type=Path)
    parser.add_argument("--only", default="", choices=["latency", "connections", "memory", "disk"])
    arguments = parser.parse_args()
    return bool(check(arguments.model or starter_path(), arguments.only))


if __name__ == "__main__":
    sys.exit(main())
