"""Importing KenLM's binary files, beside the `build_binary` runs that made them.

    python -m benchmarks.speed.binaries TRAIN.txt HELD_OUT.txt --kenlm-bin FOLDER --work FOLDER

The model is an unpruned 5-gram of TRAIN's words or, as CCNet's are, of its `--pieces`. Its text and
ARPA file are kept in the work folder. Commands are timed whole, start-up included. Each import must
have the ARPA file's numbers of n-grams, and score the held-out text as `kenlm` does. Its scoring
time is relative to the imported ARPA file's. Run it on a small text first, to compile the kernels.
"""

import argparse
import dataclasses
import itertools
import statistics
import tempfile
import time
from pathlib import Path

import kenlm
import numpy as np
import sentencepiece

import ngramd
from benchmarks.speed.workbench import Workbench, read_lines, tokenize
from tests.processes import NGRAMD, run_measured

LAYOUTS = {"probing": ["probing"], "trie": ["trie"], "quantised": ["-q", "8", "-a", "22", "trie"]}
ROUNDS = 5


def piece_cutter(bench, size):
    def train(path):
        with path.open("wb") as file:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=map(str.lower, read_lines(bench.corpus)[:150_000]),
                model_writer=file,
                model_type="bpe",
                vocab_size=size,
                minloglevel=2,
            )

    model = sentencepiece.SentencePieceProcessor(model_file=str(bench.file(f"{size}.model", train)))

    def cut(line):
        return " ".join(model.encode(line.lower(), out_type=str))

    cut.__name__ = f"pieces{size}"
    return cut


def scoring_ratio(model, other, sentences):
    """How long `model` takes for each second of `other`. They take turns on unseen sentences."""
    ratios = []
    for first in range(ROUNDS + 1):
        times = [time.process_time()]
        for each in model, other:
            each.score(sentences[first :: ROUNDS + 1])
            times.append(time.process_time())
        ratios.append(np.divide(*np.diff(times)))
    return statistics.median(ratios[1:])


def measure(bench, rewrite, sentences, layouts, folder):
    arpa, binary, imported = bench.arpa(rewrite), folder / "model.bin", folder / "model.ngram"
    from_arpa = ngramd.load(
        bench.file(f"{rewrite.__name__}.imported.ngram", lambda to: ngramd.import_arpa(arpa, to))
    )
    ngrams = from_arpa.info()["ngrams"]
    print(f"{sum(ngrams):,} n-grams over {ngrams[0]:,} tokens\n")
    print("| Layout | File, MB | `build_binary`, s | Import, s | Peak MB | Scoring time | Error |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for layout in layouts:
        binary.unlink(missing_ok=True)
        built = run_measured(
            bench.kenlm_bin / "build_binary", "-S", "6G", *LAYOUTS[layout], arpa, binary
        )
        ours = run_measured(*NGRAMD, "import", binary, "-o", imported, "--force")
        model, peer, some = ngramd.load(imported), kenlm.Model(str(binary)), sentences[:5000]
        if model.info()["ngrams"] != ngrams:
            print(f"The import has {model.info()['ngrams']} n-grams, in place of {ngrams}.")
        expected = [sum(log for log, _, _ in peer.full_scores(each)) for each in some]
        error = np.abs(model.score(some).log10_probability - expected).max()
        print(
            f"| {layout} | {binary.stat().st_size / 1e6:,.0f} | {built.seconds:.1f} "
            f"| {ours.seconds:.1f} | {ours.peak_bytes / 1e6:,.0f} "
            f"| {scoring_ratio(model, from_arpa, sentences):.2f} | {error:.0e} |",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("train", type=Path)
    parser.add_argument("held_out", type=Path)
    parser.add_argument("--kenlm-bin", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--pieces", type=int, help="the number of different pieces")
    parser.add_argument("--lines", type=int, help="use only the start of TRAIN")
    parser.add_argument("--layouts", nargs="+", choices=LAYOUTS, default=list(LAYOUTS))
    given = parser.parse_args()
    bench = Workbench(given.train, given.kenlm_bin, given.work)
    if given.lines:
        with given.train.open("rb") as file:
            start = b"".join(itertools.islice(file, given.lines))
        corpus = bench.file(f"{given.lines}.txt", lambda path: path.write_bytes(start))
        bench = dataclasses.replace(bench, corpus=corpus)
    rewrite = piece_cutter(bench, given.pieces) if given.pieces else tokenize
    sentences = list(map(rewrite, read_lines(given.held_out)))
    with tempfile.TemporaryDirectory(dir=given.work) as folder:
        measure(bench, rewrite, sentences, given.layouts, Path(folder))


if __name__ == "__main__":
    main()
