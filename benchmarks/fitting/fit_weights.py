"""Fit the corrector's weights, and write them to its weights.tsv.

    python -m benchmarks.fitting.fit_weights SPELLING_FOLDER --markdown PATH... \\
        --on MODEL TEXT ... --english MODEL... --german MODEL

Each reading is judged among its right neighbours. There are three rounds, and only the tuning half
of any set is read.

1. Most are fitted to errors put into clean text: each TEXT, which has sentences that its MODEL was
   not trained on, and the Markdown. A third of the listed misspellings go into the text, and edit
   costs are learnt from the others.
2. Made-up errors do not show how often people write one real word for another. The
   weights that bear on that are chosen to fix the most real errors and break the fewest words.
3. Those for a model with a dictionary of its own are fitted to the German errors.

Far-fetched readings are dropped by the old weights, so run it again after a large change.
"""

import argparse
import itertools
import random
import re
from importlib import resources
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.accuracy.checkers import load_model
from benchmarks.accuracy.edited_markdown import read_markdown
from benchmarks.accuracy.spelling import read_set
from benchmarks.accuracy.web_documents import Document, Error, read_documents
from benchmarks.fitting.decisions import NAMES, Decisions, decisions_in, together
from benchmarks.fitting.learn_edit_costs import learn, read_pairs
from benchmarks.fitting.made_up_errors import Writer
from benchmarks.fitting.optimisers import most_likely, most_useful
from ngramd.jit import Floats
from ngramd.spelling.decoding.weights import in_order, weights
from ngramd.spelling.error_model.edit_costs import make_error_model
from ngramd.spelling.languages.english import ENGLISH
from ngramd.spelling.languages.profiles import ANY_LANGUAGE

SET = {"to_glossary": 1.5, "to_right_variant": 3.0, "recurs": 3.0}
SET |= {
    "to_term_ending": -3.0,
    "numeral": 1.3,
    "loses_apostrophe": -3.0,
    "split_refused": 1.5,
    "loses_prefix": -1.5,
}
# The weights of the second round, and where it starts.
CHOSEN = {
    "model": 0.45,
    "pairs": 0.2,
    "familiar": 0.0,
    "familiar_and_short": 0.5,
    "very_common": -0.3,
    "familiar_letter_cost": 0.2,
    "same_consonants": 0.4,
    "rarity": -0.4,
    "homophone": 0.5,
    "contraction": 1.4,
    "joins_words": -0.5,
    "cache": 0.2,
    "nonword": -0.5,
    "care_word": 1.0,
    "care_nonword": 3.0,
}
OWN_DICTIONARY = [name for name in NAMES if re.search("(^|_)(own|noun)_", name)]
MADE_UP = [name for name in NAMES if name not in [*SET, *CHOSEN, *OWN_DICTIONARY]]
SECTIONS = {
    "Fitted to clean text, and the misspellings that english_edit_costs.tsv credits.": MADE_UP,
    "Chosen on the tuning halves of jfleg, holbrook, web documents and Markdown.": CHOSEN,
    "Chosen on the tuning half of Falko-MERLIN's German errors (CC BY-SA 4.0).": OWN_DICTIONARY,
    "Round numbers.": SET,
}
HEADER = "# A feature, and its weight in log10. Made by benchmarks/fitting/fit_weights.py."

# A word that is rightly kept by this much, in log10, teaches nothing.
FOREGONE = 3.0
# For each set, what it gains to fix an error, and what it loses to change a right word.
STAKES = {
    "jfleg": (6, 2),
    "holbrook": (1, 1.8),
    "web": (2.5, 0.4),
    "markdown": (0, 1),
    "paragraphs": (0, 0.8),
    "german": (2, 0.3),
}


def open_decisions(model: str, documents: list[Document]) -> Decisions:
    """All but the foregone ones."""
    values, parts = current(), []
    for part in decisions_in(load_model(model).scorer, documents):
        if len(part.sizes):
            scores, starts = part.features @ values, part.sizes.cumsum() - part.sizes
            kept, scores[starts] = scores[starts], -np.inf
            foregone = part.right[starts] & (kept - np.maximum.reduceat(scores, starts) > FOREGONE)
            parts.append(part.only(~foregone))
    return together(parts)


def made_up(
    folder: Path, trials: list[list[str]], models: list[str], markdown: list[str]
) -> Decisions:
    pairs = [pair for path in sorted(folder.glob("*.tsv")) for pair in read_pairs(path)]
    distinct = sorted(set(pairs))
    held_out = set(random.Random(0).sample(distinct, len(distinct) // 3))
    used = [pair for pair in pairs if pair in held_out]
    for model in {*models, *(model for model, _ in trials)}:
        load_model(model)  # Its index is shared, so it must be built with the real edit costs.
    errors, parts = {"errors": make_error_model(learn(set(pairs) - held_out))}, []
    with mock.patch.dict(vars(ENGLISH), errors), mock.patch.dict(vars(ANY_LANGUAGE), errors):
        for seed, (model, text) in enumerate(trials):
            lines = Path(text).read_text("utf-8").replace("’", "'").splitlines()
            parts.append(open_decisions(model, list(Writer(used, seed).write(lines))))
            # Each sentence has an error, so its others say nothing of its writer's care.
            parts[-1].features[:, [NAMES.index("care_word"), NAMES.index("care_nonword")]] = 0
        for seed, model in enumerate(models):
            parts.append(open_decisions(model, list(map(Writer(used, seed).retype, markdown))))
    return together(parts)


def aligned_documents(folder: Path) -> list[Document]:
    documents = []
    for wrong, right in zip(*read_set(folder, "tuning"), strict=True):
        pairs = zip(re.finditer(r"\S+", wrong), right.split(), strict=True)
        errors = [
            Error(*typed.span(), meant)
            for typed, meant in pairs
            if typed[0].lower() != meant.lower()
        ]
        documents.append(Document(wrong, errors))
    return documents


def real(folder: Path, markdown: list[str]) -> dict[str, list[Document]]:
    prose = (re.sub(r"(?s)```.*?```", "", text) for text in markdown)
    paragraphs = [
        each for text in prose for each in re.split(r"\n\s*\n", text) if each[:1].isupper()
    ]
    return {
        "jfleg": aligned_documents(folder / "jfleg"),
        "holbrook": aligned_documents(folder / "holbrook"),
        "web": read_documents(folder / "web-documents.jsonl", "tuning"),
        "markdown": [Document(text, []) for text in markdown],
        "paragraphs": [Document(text, []) for text in paragraphs],
    }


def choose(models: list[str], sets: dict[str, list[Document]], names: list[str]) -> None:
    parts, gains = [], []
    for model, (name, documents) in itertools.product(models, sets.items()):
        parts.append(part := open_decisions(model, documents))
        fixing, breaking = STAKES[name]
        was_right = part.right[part.sizes.cumsum() - part.sizes].repeat(part.sizes)
        gains.append(np.where(was_right, -breaking * ~part.right, fixing * part.right))
    use(most_useful(together(parts), np.concatenate(gains), current(), columns(names)))


def current() -> Floats:
    return np.array([weights()[name] for name in NAMES])


def columns(names: list[str]) -> list[int]:
    return [NAMES.index(name) for name in names]


def use(values: Floats, **changes: float) -> None:
    weights().update(zip(NAMES, values.round(2).tolist(), strict=True), **changes)
    in_order.cache_clear()


def write_table(values: dict[str, float]) -> None:
    lines = [HEADER]
    for title, names in SECTIONS.items():
        lines += [f"# {title}", *(f"{name}\t{values[name]:.2f}" for name in names)]
    table = resources.files("ngramd.spelling.languages") / "weights.tsv"
    Path(str(table)).write_text("\n".join([*lines, ""]))


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the corrector's weights.")
    parser.add_argument("folder", type=Path, help="with the lists and sets of misspellings")
    parser.add_argument("--markdown", nargs="+", type=Path, required=True)
    parser.add_argument("--on", nargs=2, action="append", metavar=("MODEL", "TEXT"), required=True)
    parser.add_argument("--english", nargs="+", metavar="MODEL", required=True)
    parser.add_argument("--german", metavar="MODEL", required=True)
    given = parser.parse_args()
    markdown = read_markdown(given.markdown, "tuning")
    english = made_up(given.folder, given.on, given.english, markdown)
    # The chosen weights are free in the first round too, so that they do not sway the others.
    use(most_likely(english, current(), columns([*MADE_UP, *CHOSEN])), **SET, **CHOSEN)
    choose(given.english, real(given.folder, markdown), list(CHOSEN))
    german = aligned_documents(given.folder / "german")
    use(current(), **dict.fromkeys(OWN_DICTIONARY, 0))
    for _ in range(2):
        choose([given.german], {"german": german}, OWN_DICTIONARY)
    write_table(weights())


if __name__ == "__main__":
    main()
