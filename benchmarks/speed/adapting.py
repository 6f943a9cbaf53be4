"""Adapted scoring beside `kenlm`'s static scoring, and what a history adds to `next` over HTTP.

    python -m benchmarks.speed.adapting MODEL.ngram KENLM.binary HELD_OUT.txt

Both models are of the same tokenised text, and HELD_OUT is tokenised alike, a sentence a line.
The sides take turns, and each round has sentences that neither has seen.
"""

import argparse
import statistics
import time
from collections import defaultdict

import kenlm

import ngramd
from benchmarks.speed.http_client import Timings, time_requests
from benchmarks.speed.over_http import serving
from benchmarks.speed.workbench import read_lines

ROUNDS, SENTENCES, DOCUMENT_SENTENCES = 7, 10_000, 200
HISTORY_WORDS, REQUESTS = 2000, 300


def seconds(work, *arguments, **options):
    started = time.process_time()
    work(*arguments, **options)
    return time.process_time() - started


def print_scoring(model, peer, lines):
    def by_document(batch):
        for start in range(0, len(batch), DOCUMENT_SENTENCES):
            model.score(batch[start : start + DOCUMENT_SENTENCES], adapt=True)

    sides = {
        "kenlm, static": lambda batch: list(map(peer.score, batch)),
        "ngramd, static": model.score,
        f"ngramd, adapted, documents of {DOCUMENT_SENTENCES} sentences": by_document,
        "ngramd, adapted, one document": lambda batch: model.score(batch, adapt=True),
    }
    times = defaultdict(list)
    for start in range(0, ROUNDS * SENTENCES, SENTENCES):
        for name, side in sides.items():
            times[name].append(seconds(side, lines[start : start + SENTENCES]) / SENTENCES)
    for name, each in times.items():
        speed = statistics.median(times["kenlm, static"]) / statistics.median(each)
        print(f"{name}: {statistics.median(each) * 1e6:.2f} µs a sentence, {speed:.2f}x kenlm")


def print_growth(model, lines):
    for size in 100, 1000, 10_000, 70_000:
        document = lines[:size]
        took = min(seconds(model.score, document, adapt=True) for _ in range(3))
        tokens = model.score(document).tokens.sum()
        print(f"a document of {tokens:,} tokens: {took / tokens * 1e9:.0f} ns a token")


def print_next(path, lines):
    plain, with_history = [], []
    for start in range(0, REQUESTS * 200, 200):
        history = " ".join(
            " ".join(map(str.capitalize, lines[start : start + 200])).split()[:HISTORY_WORDS]
        )
        context = " ".join(lines[start + 199].split()[:6])
        plain.append({"context": context})
        with_history.append({"context": context, "history": history})
    with serving(path) as server:
        timings = Timings(), Timings()
        for start in range(0, REQUESTS, 30):
            for payloads, each in zip((plain, with_history), timings, strict=True):
                time_requests(server.port, "/v1/next", payloads[start : start + 30], each)
    without, adapted = (each.summary()["p50_ms"] for each in timings)
    print(
        f"next over HTTP: {without:.2f} ms, and {adapted:.2f} ms ({adapted / without:.1f}x)",
        end=" ",
    )
    print(f"with {HISTORY_WORDS:,} words of history")


def main():
    parser = argparse.ArgumentParser(description="Time adapting.")
    parser.add_argument("model")
    parser.add_argument("kenlm_binary")
    parser.add_argument("held_out")
    parser.add_argument("--no-http", action="store_true")
    arguments = parser.parse_args()
    model, lines = ngramd.load(arguments.model), read_lines(arguments.held_out)
    print_scoring(model, kenlm.Model(arguments.kenlm_binary), lines)
    print_growth(model, lines)
    if not arguments.no_http:
        print_next(arguments.model, lines)


if __name__ == "__main__":
    main()
