"""Every feature through the library, the command line and HTTP, beside its peer in the same run.

    python -m benchmarks.speed CORPUS... --held-out TEXT --other TEXT --kenlm-bin DIR --work DIR

Texts are raw, a sentence a line. The work folder keeps the models, so a second run is quicker.
"""

import argparse
import itertools
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.speed import chart, over_http, training
from benchmarks.speed.features import all_features
from benchmarks.speed.interfaces import Row, seconds, through_command, through_http, through_library
from benchmarks.speed.workbench import Workbench, read_lines, tokenize
from tests.processes import NGRAMD, run_measured
from tests.servers import run_ngramd

PARTS = ("library", "http", "cli", "flask", "building", "start")
SERVED = ("whitespace", "imported", "words", "characters")
OTHER_SENTENCES = 200_000

_PEER_COMMAND = """
import sys, kenlm
model = kenlm.Model(sys.argv[1])
sys.stdout.writelines(f"{model.score(line)}\\n" for line in open(sys.argv[2], encoding="utf-8"))
"""


def time_features(bench, features, parts):
    if "library" in parts:
        for feature in features:
            yield from through_library(bench.name, feature)
    if "cli" in parts:
        for feature in features:
            yield from through_command(bench, feature) if feature.command else ()
    if "http" in parts:
        with tempfile.TemporaryDirectory() as folder:
            for kind in SERVED:
                Path(folder, f"{kind}.ngram").symlink_to(bench.model_file(kind))
            with run_ngramd("--cache-bytes", 1, models=folder) as server:
                for feature in features:
                    yield from (
                        through_http(bench.name, feature, server.port) if feature.request else ()
                    )


def time_commands(bench, sentences):
    """`ngramd score` beside a script over `kenlm`, both with their start-up."""
    path = bench.folder / "input.txt"
    for size, lines in ("one", sentences[:1]), ("batch", sentences):
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        ours = run_measured(*NGRAMD, "score", bench.model_file(), path).seconds
        theirs = run_measured(sys.executable, "-c", _PEER_COMMAND, bench.binary(), path).seconds
        yield Row(
            bench.name, "score", "CLI", size, ours / len(lines), "kenlm script", theirs / len(lines)
        )


def time_threads(bench, sentences):
    """Each half of the text is scored by one thread while two score the other, turn about."""
    score, half = bench.model().score, len(sentences) // 2
    halves = [sentences[:half], sentences[half : 2 * half]]
    times = [
        (seconds(lambda t=two: score(t, threads=2)), seconds(score, one))
        for two, one in [halves, halves[::-1]] * 8
    ]
    two, one = (statistics.median(column) / half for column in zip(*times, strict=True))
    yield Row(bench.name, "score, two threads", "library", "batch", two, "one thread", one)


def time_building(bench):
    trainings = training.compare(bench)
    for name, ours, theirs in trainings:
        yield Row(bench.name, name, "CLI", "whole", ours, "lmplz, build_binary", theirs)
    model, arpa, binary = (bench.folder / f"timed.{kind}" for kind in ("ngram", "arpa", "binary"))
    for name, ours, theirs in (
        ("import", (bench.arpa(), "-o", model), bench.build_binary(bench.arpa(), binary)),
        ("export", (bench.model_file(), "-o", arpa), bench.lmplz(bench.text(), arpa)),
    ):
        model.unlink(missing_ok=True)
        own = run_measured(*NGRAMD, name, *ours).seconds
        arpa.unlink(missing_ok=True)
        yield Row(
            bench.name, name, "CLI", "whole", own, theirs[0].name, run_measured(*theirs).seconds
        )
        arpa.unlink(missing_ok=True)
        binary.unlink(missing_ok=True)


def time_start():
    with tempfile.TemporaryDirectory() as cache:
        for name in "the very first start", "a later start":
            started = time.perf_counter()
            with run_ngramd(workers=2, env={"NGRAMD_CACHE_DIR": cache}):
                print(f"Starter ready on {name}: {time.perf_counter() - started:.1f} s", flush=True)


def measure(bench, raw, other, parts, pattern):
    sentences = list(map(tokenize, raw))
    features = [f for f in all_features(bench, raw, other) if re.search(pattern, f.name)]
    yield from time_features(bench, features, parts)
    if "library" in parts:
        yield from time_threads(bench, sentences)
    if "cli" in parts:
        yield from time_commands(bench, sentences)
    if "flask" in parts:
        over_http.print_table(over_http.measure(bench.model_file(), bench.binary(), sentences))
    if "building" in parts:
        yield from time_building(bench)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--held-out", required=True, help="text like the corpora, 20,000 lines up")
    parser.add_argument("--other", required=True, help="text of another kind")
    parser.add_argument("--kenlm-bin", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--features", default="", help="a regular expression for their names")
    parser.add_argument("--chart", type=Path)
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    raw, other = read_lines(given.held_out), read_lines(given.other)[:OTHER_SENTENCES]
    benches = (Workbench(path, given.kenlm_bin, given.work.absolute()) for path in given.corpora)
    rows = []
    print("| Corpus | Feature | Interface | Input | µs an item | Peer | Peer's µs | Speed |")
    print("|---|---|---|---|--:|---|--:|--:|")
    for row in itertools.chain.from_iterable(
        measure(bench, raw, other, given.parts, given.features) for bench in benches
    ):
        rows.append(row)
        print(
            f"| {row.corpus} | {row.feature} | {row.interface} | {row.size} "
            f"| {row.seconds * 1e6:,.2f} | {row.peer} | {row.peer_seconds * 1e6:,.2f} "
            f"| {row.ratio:,.2f} |",
            flush=True,
        )
    if "start" in given.parts:
        time_start()
    if given.chart:
        chart.draw(rows, given.chart)


if __name__ == "__main__":
    main()
