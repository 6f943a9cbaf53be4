"""/v1/score against a bare Flask route over `kenlm`, with one gunicorn worker a side.

    python -m benchmarks.speed.over_http MODEL.ngram KENLM.binary HELD_OUT.txt

ngramd runs with its defaults: validation, metrics and the access log are on. The peer has a sync
worker, which closes each connection, so ngramd is timed both with and without keep-alive. No
sentence is sent twice to the same server, and the sides take turns so that noise falls on all.
"""

import argparse
import contextlib
import itertools
import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed.http_client import Timings, time_requests
from benchmarks.speed.workbench import read_lines
from tests.servers import free_port, run_ngramd, run_server

# Sentences in a request, and the share of the text that goes to that size.
SHARES = {1: 0.1, 32: 0.25, 1000: 0.65}
ROUNDS = 10
PEER = "Flask and kenlm"
SCORES_ONLY = "ngramd, scores only"


class Side(NamedTuple):
    name: str
    port: int
    path: str
    options: dict
    keep_alive: bool = True


@contextlib.contextmanager
def serving(model, *options):
    """ngramd with one worker and one model."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / Path(model).name).symlink_to(Path(model).resolve())
        with run_ngramd(*options, models=folder) as server:
            yield server


def serving_kenlm(binary):
    port = free_port()
    app = f"benchmarks.speed.kenlm_app:create({str(Path(binary).resolve())!r})"
    command = [sys.executable, "-m", "gunicorn", app, "--bind", f"127.0.0.1:{port}"]
    root = Path(__file__).parents[2]
    return run_server([*command, "--no-control-socket"], port, ready="/empty", cwd=root)


def measure(model, kenlm_binary, sentences):
    """A row for each size and side: requests a second, p50, p99, and the ratio to the peer."""
    scores_only = {"fields": ["log10_probability"]}
    with contextlib.ExitStack() as stack:
        peer = stack.enter_context(serving_kenlm(kenlm_binary)).port
        # A server for each side, so that each can be sent the peer's sentences, once.
        ports = [stack.enter_context(serving(model)).port for _ in range(3)]
        sides = [
            Side(PEER, peer, "/score", {}),
            Side(SCORES_ONLY, ports[0], "/v1/score", scores_only),
            Side(f"{SCORES_ONLY}, no keep-alive", ports[1], "/v1/score", scores_only, False),
            Side("ngramd, default response", ports[2], "/v1/score", {}),
            Side("empty Flask route", peer, "/empty", {}),
        ]
        remaining = iter(sentences)
        rows = []
        for size, share in SHARES.items():
            each_round = int(share * len(sentences)) // (size * (ROUNDS + 1))
            if not each_round:
                raise SystemExit(f"The text has too few lines for requests of {size} sentences.")
            timings = _take_turns(sides, remaining, size, each_round)
            _check_same_scores(timings[PEER], timings[SCORES_ONLY])
            peer_rate = timings[PEER].summary()["requests_per_second"]
            for name, timing in timings.items():
                row = {"sentences": size, "side": name, **timing.summary()}
                rows.append(row | {"ratio": row["requests_per_second"] / peer_rate})
    return rows


def _take_turns(sides, sentences, size, each_round):
    timings = defaultdict(Timings)
    for round_ in range(ROUNDS + 1):
        batches = [list(itertools.islice(sentences, size)) for _ in range(each_round)]
        for side in sides:
            payloads = [{"sentences": batch, **side.options} for batch in batches]
            record = timings[side.name] if round_ else Timings()  # the first round warms up
            time_requests(side.port, side.path, payloads, record, side.keep_alive)
    return timings


def _check_same_scores(peer, ours):
    theirs = sum(sum(json.loads(body)["scores"]) for body in peer.bodies)
    results = (row for body in ours.bodies for row in json.loads(body)["results"])
    total = sum(row["log10_probability"] for row in results)
    if abs(total / theirs - 1) > 1e-3:
        raise SystemExit(f"The models differ: total log10 probability {total} against {theirs}.")


def print_table(rows):
    print("\n| Sentences | Server | Requests/s | p50 ms | p99 ms | Ratio |")
    print("|--:|---|--:|--:|--:|--:|")
    for row in rows:
        print(
            "| {sentences:,} | {side} | {requests_per_second:,.0f} | {p50_ms:.2f} | {p99_ms:.2f} "
            "| {ratio:.2f} |".format(**row)
        )
    print(flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", help="an ngramd model with the whitespace tokenizer")
    parser.add_argument("kenlm_binary", help="the same model from build_binary")
    parser.add_argument("text", help="held-out sentences, one a line, 20,000 or more")
    arguments = parser.parse_args()
    print_table(measure(arguments.model, arguments.kenlm_binary, read_lines(arguments.text)))


if __name__ == "__main__":
    main()
