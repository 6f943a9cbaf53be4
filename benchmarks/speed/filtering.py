"""`ngramd filter` beside a Python loop over `kenlm`, on the same records and the same cores.

    python -m benchmarks.speed.filtering CORPUS.txt TEXT.txt --kenlm-bin FOLDER --work FOLDER

The models are trained on CORPUS. Each document is a run of two to eight lines of TEXT, which is
used again and again. Both sides are timed as whole commands, and keep the likelier half. Memory is
the peak of the proportional set sizes of all a command's processes together, with the model.
"""

import argparse
import contextlib
import itertools
import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

import orjson
import psutil

from benchmarks.speed.workbench import Workbench, read_lines, tokenize
from tests.processes import NGRAMD

LOOP = (sys.executable, Path(__file__).with_name("kenlm_filter.py"))
CHECKED = 2000


def write_records(path, lines, count):
    choose, remaining = random.Random(0), itertools.cycle(lines)
    with path.open("wb") as file:
        for number in range(count):
            text = "\n".join(itertools.islice(remaining, choose.randint(2, 8)))
            record = {"id": number, "url": f"https://example.com/{number}", "text": text}
            file.write(orjson.dumps(record) + b"\n")


def perplexities(*command):
    lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    return [orjson.loads(line)["perplexity"] for line in lines]


def measure(*command):
    """Seconds, CPU seconds and peak bytes."""
    before, started, peak = os.times(), time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        try:
            assert process.wait(1) == 0, command
            break
        except psutil.TimeoutExpired:
            with contextlib.suppress(psutil.NoSuchProcess):
                family = [process, *process.children()]
                peak = max(peak, sum(each.memory_full_info().pss for each in family))
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return time.perf_counter() - started, cpu, peak


def compare(bench, lines, count, kind):
    """`kind` is "raw" for text that each side must cut, or "tokenised"."""
    model = bench.model_file("words" if kind == "raw" else "whitespace")
    lines = lines if kind == "raw" else list(map(tokenize, lines))
    records = bench.folder / "records.jsonl"
    ours = (*NGRAMD, "filter", model, records, "--max-perplexity")
    theirs = (*LOOP, bench.binary(), records, kind)
    write_records(records, lines, CHECKED)
    first, second = perplexities(*ours, "inf"), perplexities(*theirs, "inf")
    gap = statistics.median(abs(a / b - 1) for a, b in zip(first, second, strict=True))
    assert gap < 0.01, f"the two sides' perplexities differ by {gap}"
    limit = str(statistics.median(first))
    write_records(records, lines, count)
    size, costs = records.stat().st_size, [measure(*side, limit) for side in (ours, theirs)]
    records.unlink()
    for name, (seconds, cpu, peak) in zip(("ngramd", "kenlm"), costs, strict=True):
        print(f"{kind}, {name}: {seconds:.1f} s, {cpu:.1f} CPU s, {peak / 1e6:.0f} MB")
    ratios = f"{costs[1][0] / costs[0][0]:.2f}x, or {costs[1][1] / costs[0][1]:.2f}x by CPU time"
    print(f"{kind}, {count:,} documents of {size / 1e6:.0f} MB: {ratios}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("text", type=Path)
    parser.add_argument("--kenlm-bin", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--documents", type=int, default=1_000_000)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    bench = Workbench(options.corpus, options.kenlm_bin, options.work)
    for kind in "raw", "tokenised":
        compare(bench, read_lines(options.text), options.documents, kind)


if __name__ == "__main__":
    main()
