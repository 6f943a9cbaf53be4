"""Word F1 of segmentation, beside greedy longest match over the same vocabulary.

    python -m benchmarks.accuracy.segmentation MODEL TEST [--segmented] [--sentences N]

TEST has a sentence a line. Its words are its runs of letters in lower case, or with --segmented
whatever its spaces part. They are joined with nothing between them and split again.
"""

import argparse
import itertools
import re
import time
from pathlib import Path

import ngramd

LONGEST_MATCH = 32


def spans(words: list[str]) -> set[tuple[int, int]]:
    return set(itertools.pairwise(itertools.accumulate(map(len, words), initial=0)))


def f1(expected: list[list[str]], found: list[list[str]]) -> float:
    """A word is right if both of its ends are."""
    right = sum(len(spans(one) & spans(other)) for one, other in zip(expected, found, strict=True))
    return 2 * right / (sum(map(len, expected)) + sum(map(len, found)))


def longest_match(text: str, vocabulary: set[str]) -> list[str]:
    words, start = [], 0
    while start < len(text):
        prefixes = (text[start : start + length] for length in range(LONGEST_MATCH, 1, -1))
        words.append(next((word for word in prefixes if word in vocabulary), text[start]))
        start += len(words[-1])
    return words


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure word segmentation.")
    parser.add_argument("model", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--segmented", action="store_true")
    parser.add_argument("--sentences", type=int, help="use this many, evenly spaced")
    arguments = parser.parse_args()

    lines = arguments.test.read_text(encoding="utf-8").splitlines()
    if arguments.sentences:
        lines = lines[:: max(len(lines) // arguments.sentences, 1)][: arguments.sentences]
    expected = [
        line.split()
        if arguments.segmented
        else re.findall(r"[^\W\d_]+(?:'[^\W\d_]+)*", line.lower())
        for line in lines
    ]
    texts = ["".join(words) for words in expected]
    model = ngramd.load(arguments.model)
    model.segment(texts[:1])
    vocabulary = set(model.scorer.vocabulary.words())

    print(f"{len(texts):,} sentences\n{'':16}{'F1':>8}{'characters/s':>14}")
    for name, split in {
        "ngramd": lambda: [result.words for result in model.segment(texts)],
        "longest match": lambda: [longest_match(text, vocabulary) for text in texts],
    }.items():
        start = time.process_time()
        found = split()
        speed = sum(map(len, texts)) / (time.process_time() - start)
        print(f"{name:16}{f1(expected, found):8.2%}{speed:14,.0f}")


if __name__ == "__main__":
    main()
