"""The corrector's accuracy, calibration and speed, beside symspellpy.

    python -m benchmarks.accuracy.spelling MODEL SET...

MODEL is a model file, or `starter`. A SET is a folder with wrong.txt and right.txt, which hold
the same sentences with and without their spelling errors, token for token.
"""

import argparse
import difflib
import random
import re
import string
import time
from collections.abc import Callable, Iterator
from importlib import resources
from pathlib import Path
from typing import NamedTuple

import numpy as np
from symspellpy import SymSpell, Verbosity

import ngramd
from ngramd.model import Model
from ngramd.starter import starter_path

Corrector = Callable[[list[str]], list[str]]

BINS = [0.0, 0.3, 0.5, 0.7, 0.9, 0.99, 1.0]


class Accuracy(NamedTuple):
    fixed: float  # the share of errors
    broken: float  # the share of correct tokens


def accuracy(wrong: list[str], right: list[str], corrected: list[str]) -> Accuracy:
    """Fold case, split at spaces, and count the right tokens that lie in a matching block."""
    outcomes: dict[bool, list[bool]] = {True: [], False: []}
    for lines in zip(wrong, right, corrected, strict=True):
        typed, meant, output = (line.lower().split() for line in lines)
        blocks = difflib.SequenceMatcher(None, meant, output, autojunk=False).get_matching_blocks()
        matched = {start + i for start, _, size in blocks for i in range(size)}
        for place, (one, other) in enumerate(zip(typed, meant, strict=True)):
            outcomes[one == other].append(place in matched)
    return Accuracy(float(np.mean(outcomes[False])), 1 - float(np.mean(outcomes[True])))


def judged_suggestions(
    model: Model, wrong: list[str], right: list[str]
) -> Iterator[tuple[float, bool]]:
    """The probability of each edit's first suggestion, and whether it is right."""
    for typed, meant, result in zip(
        wrong, right, model.correct(wrong, min_confidence=0), strict=True
    ):
        tokens = list(re.finditer(r"\S+", typed))
        for edit in result.edits:
            touched = [
                i for i, t in enumerate(tokens) if t.start() < edit.end and edit.start < t.end()
            ]
            before = typed[tokens[touched[0]].start() : edit.start]
            after = typed[edit.end : tokens[touched[-1]].end()]
            expected = " ".join(meant.split()[touched[0] : touched[-1] + 1])
            best = edit.suggestions[0]
            yield best.probability, (before + best.text + after).lower() == expected.lower()


def symspell() -> Corrector:
    """The best word within two edits, from symspellpy's own dictionary."""
    speller = SymSpell(max_dictionary_edit_distance=2)
    dictionary = resources.files("symspellpy") / "frequency_dictionary_en_82_765.txt"
    speller.load_dictionary(str(dictionary), 0, 1)

    def best(word: re.Match[str]) -> str:
        found = speller.lookup(word[0], Verbosity.TOP, include_unknown=True)
        return found[0].term

    return lambda lines: [re.sub(r"[a-z]+(?:'[a-z]+)*", best, line.lower()) for line in lines]


def seconds(corrector: Corrector, lines: list[str], runs: int = 5) -> float:
    """The best of some runs. Neither corrector remembers anything from one run to the next."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        corrector(lines)
        times.append(time.process_time() - start)
    return min(times)


def report_set(model: Model, correctors: dict[str, Corrector], folder: Path) -> None:
    wrong, right = (
        (folder / name).read_text(encoding="utf-8").splitlines()
        for name in ("wrong.txt", "right.txt")
    )
    words = sum(len(line.split()) for line in wrong)
    print(f"\n{folder.name}: {words:,} words\n{'':28}{'fixed':>8}{'broken':>8}{'words/s':>10}")
    runs = [(name, corrector, wrong) for name, corrector in correctors.items()]
    runs.append(("ngramd, input lower-cased", correctors["ngramd"], [s.lower() for s in wrong]))
    for name, corrector, lines in runs:
        fixed, broken = accuracy(wrong, right, corrector(lines))
        print(f"{name:28}{fixed:8.1%}{broken:8.2%}{words / seconds(corrector, lines):10,.0f}")

    print(f"{'probability':14}{'edits':>7}{'mean':>7}{'right':>7}")
    probabilities, outcomes = np.array(list(judged_suggestions(model, wrong, right))).T
    bins = np.digitize(probabilities, BINS[1:-1])
    for number in np.unique(bins):
        inside = bins == number
        means = f"{probabilities[inside].mean():7.2f}{outcomes[inside].mean():7.2f}"
        print(f"{BINS[number]:4.2f} to {BINS[number + 1]:4.2f}  {inside.sum():7}{means}")


def report_growth(corrector: Corrector, prose: str) -> None:
    """Time per character should not rise with the length of one text."""
    letters = "".join(random.Random(0).choices(string.ascii_lowercase, k=1_000_000))
    texts = {
        "prose, repeated": prose * (len(letters) // len(prose) + 1),
        "gibberish": re.sub("[a-d]", " ", letters),
        "one word": letters,
    }
    sizes = [10_000, 100_000, 1_000_000]
    print(f"\n{'µs a character':18}" + "".join(f"{size:>11,}" for size in sizes))
    for name, text in texts.items():
        costs = [1e6 * seconds(corrector, [text[:size]], runs=2) / size for size in sizes]
        print(f"{name:18}" + "".join(f"{cost:11.2f}" for cost in costs))


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the spelling corrector.")
    parser.add_argument("model")
    parser.add_argument("sets", nargs="+", type=Path)
    arguments = parser.parse_args()
    model = ngramd.load(starter_path() if arguments.model == "starter" else arguments.model)
    model.prepare_spelling()
    correctors: dict[str, Corrector] = {
        "ngramd": lambda lines: [result.text for result in model.correct(lines)],
        "symspellpy": symspell(),
    }
    for folder in arguments.sets:
        report_set(model, correctors, folder)
    report_growth(correctors["ngramd"], (arguments.sets[0] / "wrong.txt").read_text("utf-8"))


if __name__ == "__main__":
    main()
