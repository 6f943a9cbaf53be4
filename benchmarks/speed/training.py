"""Training beside `lmplz` and `build_binary`: uncapped, capped, on Dask, and at ten times the text.

    python -m benchmarks.speed.training CORPUS.txt --kenlm-bin FOLDER --work FOLDER [--scale]

Both sides read the same tokenised text, may use every core, and are timed as whole commands.
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import ngramd
from benchmarks.speed.workbench import ORDER, Workbench
from tests.cluster import run_dask
from tests.processes import NGRAMD, run_measured

CAP = "512M"
COPIES = 10
SWAPPED_SHARE = 0.2
PRUNE = "0,0,1"


def train(text, output, *options):
    output.unlink(missing_ok=True)
    command = [*NGRAMD, "train", text, "-o", output, "--order", ORDER, "--tokenizer", "whitespace"]
    return run_measured(*command, *options), ngramd.load(output, verify=False).info()


def train_kenlm(bench, *options):
    arpa, binary = bench.folder / "timed.arpa", bench.folder / "timed.binary"
    costs = run_measured(*bench.lmplz(bench.text(), arpa, *options))
    building = run_measured(*bench.build_binary(arpa, binary))
    size = binary.stat().st_size
    arpa.unlink()
    binary.unlink()
    return costs, building.seconds, size


def compare(bench):
    """Print a table, and return (name, our seconds, the peer's seconds) for each cap."""
    ngramd.train(["compile the kernels"])
    print("| Run | Seconds | Peak MB | `lmplz`: seconds | Peak MB | Speed ", end="")
    print("| With `build_binary` | Speed | Fingerprint |\n|---|" + "--:|" * 7 + "---|")
    results = []
    for name, ours, theirs in ("uncapped", (), ()), (CAP, ("--memory", CAP), ("-S", CAP)):
        peer, building, peer_size = train_kenlm(bench, *theirs)
        cost, info = train(bench.text(), bench.folder / "timed.ngram", *ours)
        print(
            f"| {bench.name}, {name} | {cost.seconds:.1f} | {cost.peak_bytes / 1e6:,.0f} "
            f"| {peer.seconds:.1f} | {peer.peak_bytes / 1e6:,.0f} "
            f"| {peer.seconds / cost.seconds:.1f}x | {peer.seconds + building:.1f} "
            f"| {(peer.seconds + building) / cost.seconds:.1f}x | {info['fingerprint'][:8]} |",
            flush=True,
        )
        results.append((f"train, {name}", cost.seconds, peer.seconds + building))
    ngrams = sum(info["ngrams"])
    print(f"\nBytes an n-gram: {info['bytes'] / ngrams:.1f}; KenLM's: {peer_size / ngrams:.1f}\n")
    return results


def on_dask(bench):
    options = {"order": ORDER, "tokenizer": "whitespace", "force": True}
    options |= {"files": bench.text(), "output": bench.folder / "timed.ngram"}
    with run_dask(bench.folder) as cluster, ThreadPoolExecutor() as pool:
        for name in "two workers", "one of them killed while counting":
            started = time.perf_counter()
            training = pool.submit(ngramd.train, scheduler=cluster.address, **options)
            if "killed" in name:
                cluster.kill_a_worker_running("count_shard")
            fingerprint = training.result().fingerprint
            print(f"Dask, {name}: {time.perf_counter() - started:.1f} s, {fingerprint[:8]}")


def write_varied(text, path):
    """COPIES of a text. In each, a fifth of the tokens are swapped for others drawn from it."""
    random = np.random.default_rng(0)
    with path.open("w", encoding="utf-8") as output:
        for _ in range(COPIES):
            with text.open(encoding="utf-8") as file:
                while lines := file.readlines(1 << 22):
                    tokens = np.array("".join(lines).replace("\n", " \n ").split(" "), object)
                    words = np.flatnonzero((tokens != "\n") & (tokens != ""))
                    swapped = words[random.random(len(words)) < SWAPPED_SHARE]
                    tokens[swapped] = tokens[random.choice(words, len(swapped))]
                    output.write(" ".join(tokens.tolist()).replace(" \n ", "\n"))


def at_scale(bench):
    varied = bench.file("varied.txt", lambda path: write_varied(bench.text(), path))
    print("\n| Tokens | N-grams kept | File MB | Seconds | ns a token | Peak MB |")
    print("|--:|--:|--:|--:|--:|--:|")
    for text in bench.text(), varied:
        cost, info = train(text, bench.folder / "timed.ngram", "--memory", CAP, "--prune", PRUNE)
        tokens = info["training_tokens"]
        print(
            f"| {tokens:,} | {sum(info['ngrams']):,} | {info['bytes'] / 1e6:,.0f} "
            f"| {cost.seconds:.1f} | {cost.seconds / tokens * 1e9:.0f} "
            f"| {cost.peak_bytes / 1e6:,.0f} |",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--kenlm-bin", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True, help="keeps what can be used again")
    parser.add_argument("--scale", action="store_true", help="Dask and ten times the text only")
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    bench = Workbench(given.corpus, given.kenlm_bin, given.work.absolute())
    for step in (on_dask, at_scale) if given.scale else (compare,):
        step(bench)


if __name__ == "__main__":
    main()
