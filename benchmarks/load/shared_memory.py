"""Whether four workers share one copy of a model.

    python -m benchmarks.load.shared_memory MODEL.ngram TEXT.txt [--seconds 60]

After load on every endpoint, the proportional set size (PSS) of all the service's processes must
be within the file's size plus 150 MB a worker. The exit status is 1 otherwise. Only pages that
were read count, so give the text that the model was trained on: that reaches most of them.
"""

import argparse
import itertools
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.load.mixed_load import ENDPOINTS, random_question, random_smoothing, serving_afresh
from tests.servers import wait_until

WORKERS = 4
ALLOWANCE_MB = 150
MOST_SENTENCES = 2_000_000

_BULK_ENDPOINTS = ("score", "perplexity")


@dataclass
class Usage:
    file_mb: float
    answers: Counter
    processes: list[tuple[float, float]]  # PSS in all, and in the model's pages; the master first

    @property
    def total_mb(self):
        return sum(total for total, _ in self.processes)

    @property
    def model_mb(self):
        return sum(model for _, model in self.processes)

    @property
    def allowed_mb(self):
        return self.file_mb + WORKERS * ALLOWANCE_MB


def measure(model, sentences, seconds):
    with tempfile.TemporaryDirectory() as models:
        Path(models, model.name).symlink_to(model.resolve())
        with serving_afresh(models, WORKERS) as server, ThreadPoolExecutor(2 * WORKERS) as pool:
            wait_until(lambda: len(server.workers()) == WORKERS)
            end = time.monotonic() + seconds
            counts = pool.map(lambda seed: _load(server, seed, sentences, end), range(2 * WORKERS))
            answers = sum(counts, Counter())
            master = psutil.Process(server.process.pid)
            processes = [_pss_mb(each) for each in [master, *master.children(recursive=True)]]
    return Usage(model.stat().st_size / 1e6, answers, processes)


def _load(server, seed, sentences, end):
    rng, answers = random.Random(seed), Counter()
    while not answers or time.monotonic() < end:
        for endpoint in ENDPOINTS:
            batch = 1000 if endpoint in _BULK_ENDPOINTS else 30
            question = random_question(rng, endpoint, sentences, batch)
            reply = server.post(f"/v1/{endpoint}", {**question, "smoothing": random_smoothing(rng)})
            if reply.status != 200:
                raise RuntimeError(f"/v1/{endpoint} failed: {reply.body.decode()}")
            answers[endpoint] += 1
    return answers


def _pss_mb(process):
    maps = process.memory_maps()
    model = sum(each.pss for each in maps if each.path.endswith(".ngram"))
    return sum(each.pss for each in maps) / 1e6, model / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=Path)
    parser.add_argument("text", type=Path, help="a sentence a line")
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    with arguments.text.open(encoding="utf-8") as lines:
        sentences = list(itertools.islice(filter(None, map(str.strip, lines)), MOST_SENTENCES))
    usage = measure(arguments.model, sentences, arguments.seconds)
    print(f"{usage.answers.total():,} requests over {len(usage.answers)} endpoints")
    for number, (total, model) in enumerate(usage.processes):
        name = f"worker {number}" if number else "master"
        print(f"{name:9} {model:7.0f} MB of the model, {total - model:5.0f} MB besides")
    print(f"{usage.model_mb:,.0f} MB of the {usage.file_mb:,.0f} MB file are in memory")
    print(f"total PSS {usage.total_mb:,.0f} MB; allowed {usage.allowed_mb:,.0f} MB")
    return usage.total_mb > usage.allowed_mb


if __name__ == "__main__":
    sys.exit(main())
