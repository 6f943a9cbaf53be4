"""Every ARPA file in a folder against `kenlm` and the backoff formula, and through an export.

    python -m benchmarks.accuracy.arpa_agreement FOLDER

Sentences are strung together from a file's own n-grams, with unknown words among them. The table
gives the largest difference in a sentence's log10 probability. `kenlm`'s scores for the tokens are
summed here, as its own sum is in single precision. Fails if any difference is above 1e-4.
"""

import argparse
import random
import sys
import tempfile
from pathlib import Path

import kenlm
import numpy as np

import ngramd
from ngramd.text.sources import Part, Reading, read_text
from tests.formats.backoff import BackoffModel

TOLERANCE = 1e-4
SENTENCES = 2000


def make_sentences(formula):
    choose, pieces = random.Random(0), list(formula.logs)
    pieces += [("never-seen",)] * (len(pieces) // 20 + 1)
    strung = (sum(choose.choices(pieces, k=choose.randrange(6)), ()) for _ in range(SENTENCES))
    return [[word for word in words if word not in ("<s>", "</s>")] for words in strung]


def kenlm_scores(path, sentences):
    config = kenlm.Config()
    config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    try:
        peer = kenlm.Model(str(path), config)
    except OSError:
        return None
    return [sum(term[0] for term in peer.full_scores(" ".join(words))) for words in sentences]


def differences(path, folder):
    """From `kenlm` (None where it refuses the file), the formula, and an export read back."""
    model = ngramd.import_arpa(path, folder / "model.ngram", force=True)
    text = "".join(read_text(Part(str(path)), Reading()))
    formula = BackoffModel(text)
    sentences = make_sentences(formula)
    model.export(folder / "again.arpa", force=True)
    again = ngramd.import_arpa(folder / "again.arpa", folder / "again.ngram", force=True)
    ours = model.score(sentences).log10_probability
    others = (
        kenlm_scores(path, sentences),
        list(map(formula.score, sentences)),
        again.score(sentences).log10_probability,
    )
    return [None if other is None else np.abs(ours - other).max() for other in others]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    agreed = True
    print("| File | `kenlm` | Backoff formula | Exported and imported |\n|---|---|---|---|")
    for path in sorted(parser.parse_args().folder.iterdir()):
        try:
            with tempfile.TemporaryDirectory() as folder:
                found = differences(path, Path(folder))
        except ngramd.UnreadableFile as error:
            print(f"| {path.name} | ngramd refuses it: {error} | | |")
            continue
        cells = ["refuses it" if value is None else f"{value:.0e}" for value in found]
        print(f"| {path.name} | {' | '.join(cells)} |")
        agreed &= all(value is None or value <= TOLERANCE for value in found)
    sys.exit(not agreed)


if __name__ == "__main__":
    main()
