"""ARPA import, scoring and export, each beside KenLM.

    python -m benchmarks.speed.arpa TRAIN.txt HELD_OUT.txt --kenlm-bin FOLDER

Both texts must be tokenised already. FOLDER holds `lmplz` and `build_binary`. Commands are timed
whole, start-up included, and the sides take turns. Each figure is the median of the rounds.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import kenlm

import ngramd
from ngramd.text.sources import Reading, read_sentences

NGRAMD = (sys.executable, "-m", "ngramd")


def command(*arguments):
    return lambda: subprocess.run(arguments, check=True, capture_output=True)


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(job, peer_name, rounds):
    """`rounds` holds pairs of work: ours, and the peer's."""
    times = [(seconds(ours), seconds(theirs)) for ours, theirs in rounds]
    ours, theirs = map(statistics.median, zip(*times, strict=True))
    print(f"| {job} | {ours:.3f} s | {peer_name} | {theirs:.3f} s | {theirs / ours:.2f}x |")


def measure(train, held_out, tools, order, rounds, folder):
    arpa, binary = folder / "peer.arpa", folder / "peer.binary"
    counts, stored = folder / "counts.ngram", folder / "stored.ngram"
    lmplz = command(
        tools / "lmplz", "-o", str(order), "-S", "2G", "-T", folder, "--text", train, "--arpa", arpa
    )
    build_binary = command(tools / "build_binary", arpa, binary)
    export = command(*NGRAMD, "export", counts, "-o", folder / "ours.arpa", "--force")
    import_ = command(*NGRAMD, "import", arpa, "-o", stored, "--force")

    def import_in_process():
        ngramd.import_arpa(arpa, stored, force=True)

    ngramd.train(files=train, output=counts, order=order, tokenizer="whitespace")
    for warm_up in lmplz, export, import_in_process:  # compiles the kernels
        warm_up()
    print("| Job | ngramd | Peer | Peer's time | Speed |\n|---|---|---|---|---|")
    compare("`ngramd export`", "`lmplz`", [(export, lmplz)] * rounds)
    compare("`ngramd import`", "`build_binary`", [(import_, build_binary)] * rounds)
    compare("`import_arpa`", "`build_binary`", [(import_in_process, build_binary)] * rounds)

    model, peer = ngramd.load(stored), kenlm.Model(str(binary))
    model.score(["warm up"])
    sentences = list(read_sentences([held_out], Reading()))
    shares = [sentences[first::rounds] for first in range(rounds)]  # none is scored twice
    pairs = [(lambda s=s: model.score(s), lambda s=s: list(map(peer.score, s))) for s in shares]
    compare(f"Scoring {len(shares[0]):,} sentences", "`kenlm`, probing", pairs)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("train")
    parser.add_argument("held_out")
    parser.add_argument("--kenlm-bin", type=Path, required=True)
    parser.add_argument("--order", type=int, default=5)
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(
            given.train, given.held_out, given.kenlm_bin, given.order, given.rounds, Path(folder)
        )


if __name__ == "__main__":
    main()
