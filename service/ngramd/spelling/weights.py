"""What each feature of a reading adds to its log10 odds. features.py says what they mean."""

from collections.abc import Mapping
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ngramd.jit import Floats

Features = Mapping[str, NDArray[Any]]


def read_table(name: str) -> list[list[str]]:
    """The rows of one of this package's tables."""
    table = resources.files("ngramd.spelling").joinpath(name).read_text("utf-8")
    return [line.split("\t") for line in table.splitlines() if not line.startswith("#")]


# Lists of misspellings do not show how often one familiar word is written for another. So these
# alone were chosen on the jfleg and holbrook sets, and the rest were fitted without them.
CHOSEN = {
    "familiar": 0.44,
    "familiar_and_short": 0.53,
    "very_common": -0.31,
    "familiar_letter_cost": 0.46,
    "familiar_sound": 0.14,
}
WEIGHTS = {name: float(weight) for name, weight in read_table("weights.tsv")} | CHOSEN

# A model is too sure of its long n-grams, so the probability given one word has a say as well.
MODEL, PAIRS = WEIGHTS["model"], WEIGHTS["pairs"]
LANGUAGE = MODEL + PAIRS


def weigh(features: Features) -> Floats:
    weights = [WEIGHTS[name] for name in features]
    total: Floats = np.einsum("f,fr->r", weights, np.array(list(features.values()), np.float64))
    return total
