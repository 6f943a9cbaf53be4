"""The corrector's accuracy, calibration and speed on sentences, beside symspellpy or hunspell.

    python -m benchmarks.accuracy.spelling MODEL SET... [--hunspell de_DE] [--speed]

MODEL is a model file, or `starter`. A SET is a folder with wrong.txt and right.txt, which hold
the same sentences with and without their spelling errors, token for token. Such sets leave
repeated words and a/an as they were typed, so those edits are not counted.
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

from benchmarks.accuracy.checkers import (
    Mark,
    apply_marks,
    hunspell_marks,
    load_model,
    ngramd_marks,
)
from benchmarks.accuracy.halves import parse_arguments, take_half
from ngramd.model import Model

Corrector = Callable[[list[str]], list[str]]

BINS = [0.0, 0.3, 0.5, 0.7, 0.9, 0.99, 1.0]


class Accuracy(NamedTuple):
    fixed: float  # the share of errors
    broken: float  # the share of correct tokens


def read_set(folder: Path, half: str) -> tuple[list[str], list[str]]:
    """The sentences as they were typed, and as they were meant."""
    files = [(folder / name).read_text("utf-8") for name in ("wrong.txt", "right.txt")]
    pairs = take_half(zip(*map(str.splitlines, files), strict=True), half, lambda pair: pair[1])
    return [wrong for wrong, _ in pairs], [right for _, right in pairs]


def is_counted(line: str, mark: Mark) -> bool:
    """Whether an edit does something other than swap a and an, or drop a repeated word."""
    typed, written = line[mark.start : mark.end].lower(), (mark.replacement or "").lower()
    return {typed, written} != {"a", "an"} and set(typed.split()) != {written}


def counted_output(model: Model, lines: list[str]) -> list[str]:
    return [
        apply_marks(line, [mark for mark in marks if is_counted(line, mark)])
        for line, marks in zip(lines, ngramd_marks(model, lines), strict=True)
    ]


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
            best = edit.suggestions[0]
            if not is_counted(typed, Mark(edit.start, edit.end, best.text)):
                continue
            touched = [
                i for i, t in enumerate(tokens) if t.start() < edit.end and edit.start < t.end()
            ]
            before = typed[tokens[touched[0]].start() : edit.start]
            after = typed[edit.end : tokens[touched[-1]].end()]
            expected = " ".join(meant.split()[touched[0] : touched[-1] + 1])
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


def hunspell(dictionary: str) -> Corrector:
    return lambda lines: list(map(apply_marks, lines, hunspell_marks(dictionary, lines)))


def report_accuracy(outputs: dict[str, list[str]], wrong: list[str], right: list[str]) -> None:
    print(f"{'':28}{'fixed':>8}{'broken':>8}")
    for name, output in outputs.items():
        fixed, broken = accuracy(wrong, right, output)
        print(f"{name:28}{fixed:8.1%}{broken:8.2%}")


def report_mistakes(wrong: list[str], right: list[str], output: list[str]) -> None:
    for typed, meant, written in zip(wrong, right, output, strict=True):
        if written.lower() != meant.lower():
            print(f"typed   {typed}\nmeant   {meant}\nwritten {written}\n")


def report_calibration(model: Model, wrong: list[str], right: list[str]) -> None:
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
        "unclosed markup": "*a _b `c [d](<e f='<code> {{ $g " * (len(letters) // 30),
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
    parser.add_argument("--hunspell", metavar="DICTIONARY", help="the peer, instead of symspellpy")
    parser.add_argument("--speed", action="store_true", help="also measure time")
    arguments = parse_arguments(parser)
    model = load_model(arguments.model)
    peer_name = "hunspell" if arguments.hunspell else "symspellpy"
    peer = hunspell(arguments.hunspell) if arguments.hunspell else symspell()

    def ours(lines: list[str]) -> list[str]:
        return [result.text for result in model.correct(lines)]

    for folder in arguments.sets:
        wrong, right = read_set(folder, arguments.half)
        words = sum(len(line.split()) for line in wrong)
        outputs = {
            "ngramd": counted_output(model, wrong),
            "ngramd, input lower-cased": counted_output(model, [line.lower() for line in wrong]),
            peer_name: peer(wrong),
        }
        if arguments.show:
            report_mistakes(wrong, right, outputs["ngramd"])
        print(f"\n{folder.name}, {arguments.half}: {words:,} words")
        report_accuracy(outputs, wrong, right)
        report_calibration(model, wrong, right)
        if arguments.speed:
            print(f"ngramd: {words / seconds(ours, wrong):,.0f} words a second")
            if not arguments.hunspell:  # its time is spent in another process
                print(f"{peer_name}: {words / seconds(peer, wrong):,.0f} words a second")
    if arguments.speed:
        report_growth(ours, "\n".join(wrong))


if __name__ == "__main__":
    main()
