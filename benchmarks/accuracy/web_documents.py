"""The corrector on whole e-mails, reviews and posts, beside hunspell.

    python -m benchmarks.accuracy.web_documents MODEL web-documents.jsonl --hunspell en_US --top-3

MODEL is a model file, or `starter`. Each line of the file has a `text` and its `errors`, each with
`start`, `end` and the `right` word, which is null for a fault of spacing or signs.

An error with a right word is *fixed* if an edit that overlaps it suggests that word first, in any
case, and *marked* if an edit or an unknown word overlaps it. An edit or a mark is *wrong* if it
overlaps no error. Words are counted at white space.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from benchmarks.accuracy.checkers import Mark, hunspell_marks, load_model, ngramd_marks
from benchmarks.accuracy.halves import parse_arguments, take_half
from ngramd.model import Model

_WORD = re.compile(r"(?<![\w'’])[^\W\d_]+(?:['’][^\W\d_]+)*(?!\w)")
_CONTEXT_CHARACTERS = 300


class Error(NamedTuple):
    start: int
    end: int
    right: str | None


class Document(NamedTuple):
    text: str
    errors: list[Error]


def read_documents(path: Path, half: str) -> list[Document]:
    with path.open(encoding="utf-8") as file:
        documents = [
            Document(row["text"], [Error(**error) for error in row["errors"]])
            for row in map(json.loads, file)
        ]
    return take_half(documents, half, lambda document: document.text)


def judge(documents: list[Document], marks: list[list[Mark]], show: bool = False) -> Counter[str]:
    counts: Counter[str] = Counter()
    for (text, errors), found in zip(documents, marks, strict=True):
        counts["words"] += len(text.split())
        for start, end, right in errors:
            if right is None:
                continue
            near = [mark for mark in found if mark.overlaps(start, end)]
            fixed = any(_plain(mark.replacement or "") == _plain(right) for mark in near)
            counts.update(errors=1, fixed=int(fixed), marked=int(bool(near)))
            if show and not fixed:
                mark = near[0] if near else Mark(start, end, None)
                print(f"{'unfixed' if near else 'missed'} ({right}): {mark.in_context(text)}")
        for mark in found:
            if not any(mark.overlaps(start, end) for start, end, _ in errors):
                counts.update(wrong_marks=1, wrong_edits=int(mark.replacement is not None))
                if show:
                    print(f"wrong: {mark.in_context(text)}")
    return counts


def top_3(model: Model, texts: list[str]) -> tuple[float, float]:
    """How often the next word is among the three offered: directly after a word, and anywhere."""
    after_word, anywhere = [], []
    for text in texts:
        for word in _WORD.finditer(text):
            context = text[max(word.start() - _CONTEXT_CHARACTERS, 0) : word.start()]
            offered = model.next(context, 3, words_only=True, prose=True).words
            anywhere.append(_plain(word[0]) in [_plain(offer.word) for offer in offered])
            if re.fullmatch(r"\w ", context[-2:]):
                after_word.append(anywhere[-1])
    return sum(after_word) / len(after_word), sum(anywhere) / len(anywhere)


def _plain(word: str) -> str:
    return word.lower().replace("’", "'")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the corrector on whole documents.")
    parser.add_argument("model")
    parser.add_argument("documents", type=Path)
    parser.add_argument("--hunspell", metavar="DICTIONARY", help="also measure hunspell")
    parser.add_argument("--top-3", action="store_true", help="also measure next words")
    arguments = parse_arguments(parser)
    model = load_model(arguments.model)
    documents = read_documents(arguments.documents, arguments.half)
    texts = [document.text for document in documents]

    ours = judge(documents, ngramd_marks(model, texts), arguments.show)
    results = {"ngramd": ours}
    if arguments.hunspell:
        results["hunspell"] = judge(documents, hunspell_marks(arguments.hunspell, texts))
    print(f"{arguments.half}: {len(texts)} texts, {ours['words']:,} words, {ours['errors']} errors")
    print(f"{'':10}{'fixed':>8}{'marked':>8}{'wrong edits':>13}{'wrong marks':>13} in 1,000 words")
    for name, counts in results.items():
        shares = [f"{counts[key] / counts['errors']:8.1%}" for key in ("fixed", "marked")]
        rates = [
            f"{1e3 * counts[k] / counts['words']:13.2f}" for k in ("wrong_edits", "wrong_marks")
        ]
        print(f"{name:10}", *shares, *rates, sep="")
    if arguments.top_3:
        after_word, anywhere = top_3(model, texts)
        print(f"next word in the top 3: {after_word:.1%} after a word, {anywhere:.1%} anywhere")


if __name__ == "__main__":
    main()
