"""Mixed load on a service of its own, while Redis fails, models change and workers are killed.

    python -m benchmarks.load.soak [--seconds 300]

Every answer must equal the library's. Only a connection that a killed worker held may fail, and
the processes that live throughout must not grow after the first quarter, in which their caches
fill. The exit status is 1 otherwise. A disturbance that is under way is always finished.
The checks of `overload.py` follow, which take two minutes more.
"""

import argparse
import contextlib
import http.client
import itertools
import json
import os
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import psutil

import ngramd
from benchmarks.load import overload
from benchmarks.load.disturbances import (
    AbandonedJobs,
    RedisOutages,
    Replacements,
    Visits,
    WorkerKills,
)
from benchmarks.load.mixed_load import (
    ENDPOINTS,
    library_answer,
    random_question,
    random_smoothing,
    serving_afresh,
)
from ngramd.starter import starter_path
from ngramd.warmup import compile_kernels
from ngramd.web.server.worker import TRIM_SECONDS
from tests.corpora import zipf_corpus
from tests.servers import HOST, run_redis, wait_until

CLIENTS = 4
WORKERS = 2
ALLOWED_GROWTH_MB = 4
ALLOWED_MAPPED_FILES = 32  # models and spelling indexes; five minutes bring several times as many
# A worker's own cache is kept small, so that it fills early and Redis is asked often.
CACHE_BYTES = 100_000

_REQUESTS_A_CONNECTION = 50
_SYLLABLES = dict(
    zip("0123456789", ["ba", "de", "fi", "go", "hu", "ka", "le", "mi", "no", "st"], strict=True)
)


@dataclass
class Report:
    seconds: float
    answers: Counter  # right ones, by endpoint
    lost: int  # requests that went down with a killed worker
    recoveries: dict[str, list[float]]  # the seconds that each took, by event
    memory_mb: list[tuple[float, float]]  # of each lasting process: early and late
    mapped_files: int
    problems: list[str]


def invented_sentences(seed, count):
    """Its words are made of letters, as the corrector leaves any with digits alone."""
    spelling = str.maketrans(_SYLLABLES | {"w": ""})
    return [" ".join(words).translate(spelling) for words in zipf_corpus(seed, count, 3000)]


def invented_model(seed, path):
    """It states a language, or it would pass for English and need that dictionary's index."""
    return ngramd.train(invented_sentences(seed, 6000), order=3, language="sv", output=path)


def editions(folder, seeds):
    """A model that was never served before, with its file's bytes, for each seed."""
    for seed in seeds:
        path = folder / f"{seed}.ngram"
        edition = (
            invented_model(seed, path),
            path.read_bytes(),
        )
        path.unlink()
        yield edition


class Client:
    def __init__(self, seed, port, steady, files, kills):
        self.answers, self.lost, self.problems = Counter(), 0, []
        self._last_asked = ""
        self._rng = random.Random(seed)
        self._sentences = invented_sentences(f"client {seed}", 2000)
        self._port, self._steady, self._files, self._kills = port, steady, files, kills

    def run(self, stop):
        while not stop.is_set():
            connection = http.client.HTTPConnection(HOST, self._port, timeout=30)
            with contextlib.closing(connection):
                connection.connect()
                own_port = connection.sock.getsockname()[1]
                try:
                    for _ in range(_REQUESTS_A_CONNECTION):
                        if not self._ask(connection):
                            break
                except (OSError, http.client.HTTPException) as error:
                    if own_port in self._kills.cut_ports:
                        self._kills.cut_ports.discard(own_port)
                        self.lost += 1
                    else:
                        self.problems.append(f"failed request: {self._last_asked}: {error!r}")

    def _ask(self, connection):
        """Send a random request and judge its answer. Returns whether the connection is open."""
        rng = self._rng
        endpoint = rng.choice([*ENDPOINTS, *["next"] * 6, "score"])
        question = random_question(rng, endpoint, self._sentences, rng.choice([1, 1, 5, 30]))
        settings = {"smoothing": random_smoothing(rng), "order": rng.choice([2, 3, 3])}
        [name] = rng.choices(list(self._files), weights=[4, 1])
        weight = rng.choice([1, 1, 1, rng.uniform(0.1, 0.9)])
        mixture = [{"name": name, "weight": weight}, {"name": "steady", "weight": 1 - weight}]
        body = json.dumps({**question, **settings, "model": name if weight == 1 else mixture})

        self._last_asked = f"/v1/{endpoint} {body[-300:]}"
        sent = time.monotonic()
        connection.request("POST", f"/v1/{endpoint}", body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        answer = json.loads(response.read())

        def is_from(model):
            if model is None:
                return response.status == 404
            if weight != 1:
                model = ngramd.mix([(model, weight), (self._steady, 1 - weight)])
            expected = library_answer(model.using(**settings), endpoint, question)
            return response.status == 200 and expected.items() <= answer.items()

        if any(map(is_from, self._files[name].allowed(sent, time.monotonic()))):
            self.answers[endpoint] += 1
        else:
            shown = f"{response.status} {str(answer)[:300]}"
            self.problems.append(f"wrong answer: {self._last_asked} gave {shown}")
        return not response.will_close


def soak(seconds):
    compile_kernels()
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        models = scratch / "models"
        models.mkdir()
        steady = invented_model(0, models / "steady.ngram")
        odd, even = (editions(scratch, itertools.count(first, 2)) for first in (1, 2))
        files = {
            "replaced": Replacements(models / "replaced.ngram", odd),
            "visitor": Visits(models / "visitor.ngram", even),
        }
        redis = stack.enter_context(
            run_redis("--maxmemory", "64mb", "--maxmemory-policy", "allkeys-lru")
        )
        options = ("--redis-url", redis.url, "--cache-bytes", CACHE_BYTES)
        server = stack.enter_context(serving_afresh(models, WORKERS, *options))
        # The library builds a spelling index for each edition, which nobody will need again.
        stack.enter_context(mock.patch.dict(os.environ, NGRAMD_CACHE_DIR=str(scratch)))
        wait_until(lambda: len(server.workers()) == WORKERS)
        for name, file in files.items():
            file.server = server
            server.post("/v1/segment", {"model": name, "texts": ["ba"]})  # It waits for the index.
        kills = WorkerKills(server)
        clients = [Client(seed, server.port, steady, files, kills) for seed in range(CLIENTS)]
        lasting = [psutil.Process(server.process.pid), *kills.spared]
        text = " ".join(invented_sentences(0, 6000)).replace("a", "e")
        jobs = AbandonedJobs(server, text * (4_000_000 // len(text)))
        return _run(seconds, clients, [RedisOutages(redis), kills, jobs, *files.values()], lasting)


def _run(seconds, clients, disturbances, lasting):
    started = time.monotonic()
    problems = _load_and_disturb(seconds / 4, clients, disturbances)
    early_heaps = _heaps_at_rest(lasting)
    problems += _load_and_disturb(seconds * 3 / 4, clients, disturbances)
    memory = list(zip(early_heaps, _heaps_at_rest(lasting), strict=True))

    problems += itertools.chain(*(client.problems for client in clients))
    problems += [
        f"memory grew from {early:.1f} to {late:.1f} MB"
        for early, late in memory
        if late - early > ALLOWED_GROWTH_MB
    ]
    mapped_files = max(map(_mapped_files, lasting))
    if mapped_files > ALLOWED_MAPPED_FILES:
        problems.append(f"{mapped_files} models and indexes are still mapped")
    return Report(
        seconds=time.monotonic() - started,
        answers=sum((client.answers for client in clients), Counter()),
        lost=sum(client.lost for client in clients),
        recoveries=dict(itertools.chain(*(each.recoveries.items() for each in disturbances))),
        memory_mb=memory,
        mapped_files=mapped_files,
        problems=problems,
    )


def _load_and_disturb(seconds, clients, disturbances):
    """Returns the errors that ended any client or disturbance."""
    until, stop = time.monotonic() + seconds, threading.Event()

    def repeat(disturbance):
        while time.monotonic() < until and not stop.is_set():
            disturbance.cycle()

    with ThreadPoolExecutor(len(clients) + len(disturbances)) as pool:
        try:
            asking = [pool.submit(client.run, stop) for client in clients]
            disturbing = [pool.submit(repeat, disturbance) for disturbance in disturbances]
            wait(disturbing)
        finally:
            stop.set()
    return [repr(task.exception()) for task in asking + disturbing if task.exception()]


def _heaps_at_rest(processes):
    """Resident MB, less the pages of files, which come and go with the models.

    Until its next trim, a worker holds some 10 MB that building a spelling index has freed.
    """
    time.sleep(TRIM_SECONDS + 1)
    memories = [process.memory_info() for process in processes]
    return [(memory.rss - memory.shared) / 1e6 for memory in memories]


def _mapped_files(process):
    return sum(".ngram" in each.path or ".index" in each.path for each in process.memory_maps())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=300)
    seconds = parser.parse_args().seconds
    if not 1 <= seconds <= 86_400:
        parser.error("--seconds must be between 1 and 86400")
    report = soak(seconds)
    print(f"{report.answers.total():,} right answers in {report.seconds:.0f} s")
    for name, count in sorted(report.answers.items()):
        print(f"{count:10,}  /v1/{name}")
    for event, times in report.recoveries.items():
        print(f"{len(times):10,}  {event}, with recovery within {max(times):.1f} s")
    print(f"{report.lost} requests lost with killed workers")
    for name, (early, late) in zip(["master", "worker"], report.memory_mb, strict=True):
        print(f"heap of the {name}: {early:.1f} MB early, {late:.1f} MB late")
    print(f"{report.mapped_files} models and indexes mapped at the end")
    print(f"{len(report.problems)} problems", *report.problems[:20], sep="\n")
    return bool(overload.check(starter_path()) + len(report.problems))


if __name__ == "__main__":
    sys.exit(main())
