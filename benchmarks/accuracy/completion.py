"""What three offers save a typist, and how often they survive a slip in the prefix.

    python -m benchmarks.accuracy.completion MODEL web-documents.jsonl --half held-out

A word costs its letters and a space. The typist takes it, with one keystroke, as soon as it is
offered. The history is the document so far. Slips are drawn evenly over places and letters, so they
owe nothing to the error model. To be quick, both measure only every fifth word.
"""

import argparse
import random
import re
import string
from pathlib import Path

from benchmarks.accuracy.checkers import load_model
from benchmarks.accuracy.halves import parse_arguments
from benchmarks.accuracy.web_documents import read_documents

EVERY, PREFIX_LETTERS = 5, 5

_WORD = re.compile(r"(?<![\w'’])[^\W\d_]+(?:['’][^\W\d_]+)*(?!\w)")


def is_offered(model, before, word, prefix, **options):
    offers = model.next(before, 3, prefix=prefix, words_only=True, prose=True, **options).words
    return model.tokenizer.fold(word) in [offer.word for offer in offers]


def keystrokes_saved(model, cases, **options):
    def keystrokes(before, word):
        for typed in range(len(word)):
            if is_offered(model, before, word, word[:typed], **options):
                return typed + 1
        return len(word) + 1

    return 1 - sum(keystrokes(*case) for case in cases) / sum(len(word) + 1 for _, word in cases)


def slips(prefix, generator):
    at, pair = generator.randrange(len(prefix)), generator.randrange(len(prefix) - 1)
    letter = generator.choice(string.ascii_lowercase.replace(prefix[at].lower(), ""))
    return {
        "none": prefix,
        "swapped": prefix[:pair] + prefix[pair + 1] + prefix[pair] + prefix[pair + 2 :],
        "left out": prefix[:at] + prefix[at + 1 :],
        "added": prefix[:at] + letter + prefix[at:],
        "replaced": prefix[:at] + letter + prefix[at + 1 :],
    }


def print_slips(model, cases):
    generator = random.Random(0)
    cases = [(before, word) for before, word in cases if len(word) > PREFIX_LETTERS]
    prefixes = [slips(word[:PREFIX_LETTERS], generator) for _, word in cases]
    print(f"In the top 3, of {len(cases):,} words of over {PREFIX_LETTERS} letters:")
    for slip in prefixes[0]:
        for fuzzy in False, True:
            pairs = zip(cases, prefixes, strict=True)
            hits = sum(is_offered(model, *case, typed[slip], fuzzy=fuzzy) for case, typed in pairs)
            print(f"  slip {slip}, fuzzy {fuzzy}: {hits / len(cases):.1%}")


def main():
    parser = argparse.ArgumentParser(description="Measure word completion.")
    parser.add_argument("model")
    parser.add_argument("documents", type=Path)
    arguments = parse_arguments(parser)
    model = load_model(arguments.model)
    texts = [document.text for document in read_documents(arguments.documents, arguments.half)]
    words = [(text, word) for text in texts for word in _WORD.finditer(text)]
    cases = [(text[: word.start()], word[0]) for text, word in words[::EVERY]]
    print(f"Keystrokes saved on {len(cases):,} words: {keystrokes_saved(model, cases):.1%}")
    print(f"With history: {keystrokes_saved(model, cases, history=''):.1%}")
    print_slips(model, cases)


if __name__ == "__main__":
    main()
