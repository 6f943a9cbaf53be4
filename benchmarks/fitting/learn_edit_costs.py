"""Learn the corrector's table of edit costs from lists of `misspelling<TAB>word` pairs.

    python -m benchmarks.fitting.learn_edit_costs toefl-spell.tsv wikipedia-common.tsv \
        > service/ngramd/spelling/languages/english_edit_costs.tsv

The method is Brill and Moore's (2000): align each pair, count every piece of up to three
letters that holds an edit, and divide by how often the intended piece occurs.
"""

import argparse
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from ngramd.spelling.error_model.edit_costs import LONGEST_PIECE, WORD_EDGE

HEADER = f"""\
# Intended letters, typed letters, and -log10 of how often a misspelt word has that edit.
# "{WORD_EDGE}" is the edge of a word. Made by benchmarks/fitting/learn_edit_costs.py from:
# - TOEFL-Spell, by Michael Flor, Michael Fried and Alla Rozovskaya (CC BY-SA);
# - the list of common misspellings by Wikipedia's editors, from GNU Aspell's tests (CC BY-SA).
# This table is shared under the same licence."""

# An edit must occur in this many different words, so that the table memorises no misspelling.
FEWEST_WORDS = 3
# These shrink the rates of rare pieces, whose counts are mostly luck.
DISCOUNT = 1.0
EXTRA_OCCURRENCES = 20

Step = tuple[str, str]


def align(intended: str, typed: str) -> list[Step]:
    """The fewest insertions, deletions, substitutions and swaps, as (intended, typed) steps."""
    best: dict[tuple[int, int], tuple[int, list[Step]]] = {(0, 0): (0, [])}
    for i in range(len(intended) + 1):
        for j in range(len(typed) + 1):
            options = []
            for back_i, back_j in (1, 0), (0, 1), (1, 1), (2, 2):
                meant, written = intended[i - back_i : i], typed[j - back_j : j]
                if back_i <= i and back_j <= j and (back_i < 2 or meant == written[::-1]):
                    edits, steps = best[i - back_i, j - back_j]
                    if back_i < 2 or meant != written:
                        options.append((edits + (meant != written), [*steps, (meant, written)]))
            if options:
                best[i, j] = min(options, key=lambda option: option[0])
    return best[len(intended), len(typed)][1]


def edits_in(intended: str, typed: str) -> Iterator[Step]:
    """Each run of aligned steps that is short enough and changes something."""
    steps = [(WORD_EDGE, WORD_EDGE), *align(intended, typed), (WORD_EDGE, WORD_EDGE)]
    for start in range(len(steps)):
        meant = written = ""
        for step in steps[start:]:
            meant, written = meant + step[0], written + step[1]
            if max(len(meant), len(written)) > LONGEST_PIECE:
                break
            if meant != written:
                yield meant, written


def learn(pairs: Iterable[Step]) -> dict[Step, float]:
    """The cost of each edit, from (typed, intended) pairs."""
    edits: Counter[Step] = Counter()
    pieces: Counter[str] = Counter()
    words: dict[Step, set[str]] = {}
    for typed, intended in sorted(set(pairs)):
        for edit in set(edits_in(intended, typed)):
            edits[edit] += 1
            words.setdefault(edit, set()).add(intended)
        edged = WORD_EDGE + intended + WORD_EDGE
        for length in range(LONGEST_PIECE + 1):
            pieces.update(edged[i : i + length] for i in range(len(edged) - length + 1))
    return {
        edit: -math.log10((count - DISCOUNT) / (pieces[edit[0]] + EXTRA_OCCURRENCES))
        for edit, count in edits.items()
        if len(words[edit]) >= FEWEST_WORDS
    }


def read_pairs(path: Path) -> list[Step]:
    """The pairs of single words in a list."""
    text = path.read_text(encoding="utf-8-sig").lower()
    return re.findall(r"^([a-z']+)\t([a-z']+)$", text, re.MULTILINE)


def main() -> None:
    parser = argparse.ArgumentParser(description="Learn edit costs from lists of misspellings.")
    parser.add_argument("lists", nargs="+", type=Path)
    costs = learn(pair for path in parser.parse_args().lists for pair in read_pairs(path))
    print(HEADER)
    for (intended, typed), cost in sorted(costs.items()):
        print(f"{intended}\t{typed}\t{cost:.1f}")


if __name__ == "__main__":
    main()
