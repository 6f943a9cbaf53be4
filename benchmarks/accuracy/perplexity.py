"""Every method's perplexity on WikiText-2, default and tuned, and agreement with KenLM.

    python -m benchmarks.accuracy.perplexity TRAIN VALID TEST [--lmplz PATH]

With --lmplz, which also needs the `kenlm` module, it fails if the two differ by too much.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import ngramd
from ngramd.text.listing import expand
from ngramd.text.sources import Reading, read_sentences

ORDERS = (3, 5)
PRUNE = (0, 0, 1)
TOLERANCES = {(): 0.0002, PRUNE: 0.001}


def read(path: str) -> list[str]:
    return list(read_sentences(expand([path]), Reading()))


def print_methods(train: list[str], valid: list[str], test: list[str]) -> None:
    model = ngramd.train(train, order=max(ORDERS), tokenizer="whitespace")
    rows: dict[str, list[str]] = {}
    for order in ORDERS:
        for fit in model.tune(valid, order=order):
            default, tuned = (
                model.perplexity(test, smoothing=choice, order=order).perplexity
                for choice in (fit.name, fit.smoothing)
            )
            cells = [f"{default:,.2f}", f"{tuned:,.2f}" if fit.parameters else "-"]
            rows.setdefault(fit.name, []).extend(cells)
    print("| Method |", " | ".join(f"Order {order} | Tuned" for order in ORDERS), "|")
    print("|---|" + "--:|" * 2 * len(ORDERS))
    for name, cells in rows.items():
        print(f"| `{name}` |", " | ".join(cells), "|")


def kenlm_perplexity(
    lmplz: Path, train: list[str], test: list[str], order: int, prune: tuple[int, ...]
) -> float:
    import kenlm

    # lmplz refuses a literal <unk>, so KenLM sees it as an ordinary word.
    train, test = ([line.replace("<unk>", "<rare>") for line in part] for part in (train, test))
    with tempfile.TemporaryDirectory() as folder:
        arpa = Path(folder, "model.arpa")
        command = [lmplz, "-o", order, "-S", "500M", "-T", folder, "--arpa", arpa]
        command += ["--prune", *prune] if prune else []
        text = "".join(f"{line}\n" for line in train).encode()
        subprocess.run(list(map(str, command)), input=text, capture_output=True, check=True)
        config = kenlm.Config()
        config.show_progress = False
        config.arpa_complain = kenlm.ARPALoadComplain.NONE
        model = kenlm.Model(str(arpa), config)
        logs = [log for line in test for log, _, _ in model.full_scores(line)]
    return 10 ** (-sum(logs) / len(logs))


def agrees_with_kenlm(lmplz: Path, train: list[str], test: list[str]) -> bool:
    print(
        "\n| Order | Pruning | ngramd | KenLM | Difference | Allowed |\n|---|---|--:|--:|--:|--:|"
    )
    agrees = True
    for prune, tolerance in TOLERANCES.items():
        for order in ORDERS:
            model = ngramd.train(train, order=order, tokenizer="whitespace", prune=prune)
            ours = model.perplexity(test, smoothing="modified_kneser_ney").perplexity
            theirs = kenlm_perplexity(lmplz, train, test, order, prune)
            difference = abs(ours / theirs - 1)
            agrees &= difference <= tolerance
            print(
                f"| {order} | {','.join(map(str, prune)) or 'none'} | {ours:.4f} | {theirs:.4f} "
                f"| {difference:.5%} | {tolerance:.2%} |"
            )
    return agrees


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure every method's perplexity.")
    for part in ("train", "valid", "test"):
        parser.add_argument(part, help=f"the corpus's {part} part, already tokenised")
    parser.add_argument("--lmplz", type=Path, help="KenLM's trainer, to compare with")
    arguments = parser.parse_args()
    train, valid, test = map(read, (arguments.train, arguments.valid, arguments.test))
    print_methods(train, valid, test)
    if arguments.lmplz and not agrees_with_kenlm(arguments.lmplz, train, test):
        sys.exit("Modified Kneser-Ney differs from KenLM's by more than is allowed.")


if __name__ == "__main__":
    main()
