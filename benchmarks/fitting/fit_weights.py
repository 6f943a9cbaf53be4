"""Fit the corrector's weights to errors put into clean text.

    python -m benchmarks.fitting.fit_weights --lists toefl-spell.tsv wikipedia-common.tsv \
        --on MODEL TEXT --on MODEL TEXT ...

MODEL is a model file, or `starter`, and TEXT has sentences that it was not trained on, one a line.
A third of the listed misspellings go into the text, and edit costs are learnt from the others.
The weights are those under which the right readings are likeliest, each among its right
neighbours. The search for candidates uses the old weights, so run it again after a large change.
"""

import argparse
import dataclasses
import math
import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

import ngramd
from benchmarks.fitting.learn_edit_costs import learn, read_pairs
from benchmarks.fitting.made_up_errors import Errors, Writer
from ngramd.jit import Flags, Floats, Integers
from ngramd.query.lattice import log10_unknown, nonzero_probabilities
from ngramd.query.scorer import Scorer
from ngramd.spelling.decoding import features
from ngramd.spelling.decoding.alternatives import find_candidates, list_alternatives
from ngramd.spelling.decoding.forms import identify_forms
from ngramd.spelling.decoding.screening import find_joins
from ngramd.spelling.document.pieces import cut_pieces, find_sentences
from ngramd.spelling.error_model.edit_costs import make_error_model
from ngramd.spelling.index.building import Index, build_index
from ngramd.spelling.languages import english
from ngramd.spelling.languages.profile import Features, Profile
from ngramd.spelling.lexicon.new_words import log10_new_word_rate
from ngramd.starter import starter_path
from ngramd.store.word_table import ABSENT

HEADER = """\
# A feature, and its weight in log10. Made by benchmarks/fitting/fit_weights.py, from clean text
# and the lists of misspellings that english_edit_costs.tsv credits."""

NAMES = list(english.ENGLISH.weights)
NEIGHBOURS = 3
LN10 = math.log(10)


class Choices(NamedTuple):
    """A row for each reading. The readings of one choice are together, and one is right."""

    features: Floats
    right: Flags
    sizes: Integers


def matrix(named: Features) -> Floats:
    rows = np.zeros((len(next(iter(named.values()))), len(NAMES)), np.float32)
    for name, values in named.items():
        rows[:, NAMES.index(name)] = values
    return rows


def choices_in(
    scorer: Scorer, index: Index, profile: Profile, written: list[tuple[str, Errors]]
) -> Choices:
    """What the corrector has to decide in some texts whose errors are known."""
    texts = [text for text, _ in written]
    sentences = list(find_sentences(texts, scorer.tokenizer.splitter))
    pieces = cut_pieces(texts, sentences)
    forms = identify_forms(scorer, profile, index, pieces.forms, ())
    pieces = pieces.only(forms.ids[pieces.form] != ABSENT)
    found = find_candidates(profile, index, forms)
    alternatives = list_alternatives(scorer, index, forms, found)
    seconds, joined = find_joins(index, pieces, forms)

    keeping = matrix(features.of_keeping(index, forms, found))
    new = forms.open & (forms.ranks == ABSENT)
    novel = new * (log10_new_word_rate(index.lexicon) - log10_unknown(scorer))
    keeping += matrix({"model": novel, "pairs": novel})
    telling = features.case_is_telling(pieces, forms)[:, None]
    keeping = keeping[pieces.form] + telling * matrix(features.of_case(index, forms))[pieces.form]
    changing = matrix(features.of_changing(index, forms, alternatives))
    joining = matrix(features.of_joining(index, joined))

    words, changes = scorer.vocabulary.words(), defaultdict(list)
    tokens = np.split(alternatives.tokens, alternatives.lengths.cumsum())
    for form, row, ids in zip(alternatives.forms.tolist(), changing, tokens, strict=False):
        changes[form].append((row, ids.tolist(), " ".join(words[word] for word in ids)))
    errors = [
        written[sentences[sentence].text][1].get(start, ("", ""))
        for sentence, start in zip(pieces.sentence.tolist(), pieces.start.tolist(), strict=True)
    ]
    typed = forms.ids[pieces.form].tolist()
    meant = [
        next((ids for _, ids, text in changes[form] if text == right), [word])
        for form, word, (_, right) in zip(pieces.form.tolist(), typed, errors, strict=True)
    ]

    def decisions() -> Iterator[tuple[int, int, list[tuple[Floats, list[int], bool]]]]:
        """The first and last piece of each, and its readings' features, tokens and rightness."""
        for piece, form in enumerate(pieces.form.tolist()):
            right = errors[piece][1]
            if " " not in errors[piece][0] + errors[piece - 1][0]:
                others = [(row, ids, text == right) for row, ids, text in changes[form]]
                yield piece, piece, [(keeping[piece], [typed[piece]], not right), *others]
        for row, piece, word in zip(joining, seconds, index.lexicon.ids[joined], strict=True):
            clean = not errors[piece - 1][1] + errors[piece][1]
            apart = keeping[piece - 1] + keeping[piece], typed[piece - 1 : piece + 1], clean
            yield piece - 1, piece, [apart, (row, [word], errors[piece - 1][1] == words[word])]

    bounds = np.searchsorted(pieces.sentence, [pieces.sentence, pieces.sentence + 1]).tolist()
    rows, rights, sizes, windows = [], [], [], []
    for start, last, readings in decisions():
        if len(readings) > 1 and sum(right for _, _, right in readings) == 1:
            before = [[scorer.vocabulary.bos], *meant[bounds[0][start] : start]][-NEIGHBOURS:]
            after = meant[last + 1 : bounds[1][last]][:NEIGHBOURS]
            sizes.append(len(readings))
            for row, ids, right in readings:
                rows.append(row)
                rights.append(right)
                windows.append([word for part in (*before, ids, *after) for word in part])
    return Choices(np.array(rows) + language(scorer, windows), np.array(rights), np.array(sizes))


def language(scorer: Scorer, windows: list[list[int]]) -> Floats:
    """The language model's features of each run of tokens."""
    ids = np.array([word for window in windows for word in window], np.int32)
    history = np.array([place for window in windows for place in range(len(window))], np.uint8)
    starts, totals = np.flatnonzero(history == 0), {}
    for name, known in ("model", history), ("pairs", np.minimum(history, 1)):
        probabilities, _ = nonzero_probabilities(scorer, ids, known)
        totals[name] = np.add.reduceat(np.log10(probabilities), starts)
    return matrix(totals)


def fit(choices: Choices) -> Floats:
    """Conditional logistic regression by Newton's method, from zero, with a weak ridge."""
    starts = choices.sizes.cumsum() - choices.sizes
    rows = choices.features - choices.features[starts].repeat(choices.sizes, axis=0)

    def probabilities(values: Floats) -> Floats:
        scores = rows @ values
        odds = 10 ** (scores - np.maximum.reduceat(scores, starts).repeat(choices.sizes))
        return odds / np.add.reduceat(odds, starts).repeat(choices.sizes)

    def loss(values: Floats) -> float:
        return values @ values / 2 - np.log(probabilities(values)[choices.right] + 1e-300).sum()

    values, step = np.zeros(rows.shape[1]), np.ones(rows.shape[1])
    while np.abs(step).max() > 1e-3:
        chances = probabilities(values)
        weighted = rows * chances[:, None]
        means = np.add.reduceat(weighted, starts)
        curvature = LN10**2 * (weighted.T @ rows - means.T @ means) + np.eye(len(values))
        step = np.linalg.solve(curvature, LN10 * (choices.right - chances) @ rows - values)
        while loss(values + step) > loss(values):
            step /= 2
        values += step
    return values


def all_choices(lists: list[Path], trials: list[tuple[str, str]]) -> Choices:
    pairs = [pair for path in lists for pair in read_pairs(path)]
    distinct = sorted(set(pairs))
    held_out = set(random.Random(0).sample(distinct, len(distinct) // 3))
    profile = dataclasses.replace(english.ENGLISH)
    vars(profile)["errors"] = make_error_model(learn(set(pairs) - held_out), profile.weights)
    parts, indexes = [], {}
    for seed, (model, text) in enumerate(trials):
        scorer = ngramd.load(starter_path() if model == "starter" else model).scorer
        lines = Path(text).read_text(encoding="utf-8").replace("’", "'").splitlines()
        written = list(Writer([pair for pair in pairs if pair in held_out], seed).write(lines))
        if model not in indexes:
            indexes[model] = build_index(scorer, profile)
        parts.append(choices_in(scorer, indexes[model], profile, written))
    return Choices(*map(np.concatenate, zip(*parts, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the corrector's weights.")
    parser.add_argument("--lists", nargs="+", type=Path, required=True)
    parser.add_argument("--on", nargs=2, action="append", metavar=("MODEL", "TEXT"), required=True)
    arguments = parser.parse_args()
    # The chosen weights are fitted too, so that they do not sway the others, and then dropped.
    fitted = zip(NAMES, fit(all_choices(arguments.lists, arguments.on)), strict=True)
    table = Path(english.__file__).with_name("weights.tsv")
    chosen = "".join(table.read_text().partition("# Lists of misspellings")[1:])
    rows = [f"{name}\t{value:.2f}" for name, value in fitted if f"\n{name}\t" not in chosen]
    table.write_text("\n".join([HEADER, *rows, chosen]))


if __name__ == "__main__":
    main()
