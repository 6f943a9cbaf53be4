"""All that the speller knows of a language."""

import functools
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import resources
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from ngramd.jit import Floats
from ngramd.spelling.error_model.edit_costs import ErrorModel, make_error_model
from ngramd.spelling.error_model.sounds import SoundRules

Features = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Profile:
    code: str
    pronunciation: SoundRules
    clitics: re.Pattern[str]  # what may be attached to any word
    edit_costs: str  # the name of a table in this folder
    # For those of some folded words that have one, the spelling in another region.
    regional_twins: Callable[[list[str]], dict[str, str]] = lambda _: {}
    is_explicit: Callable[[str], bool] = lambda _: (
        False
    )  # right when typed, though a model lacks it

    @functools.cached_property
    def fingerprint(self) -> str:
        return xxhash.xxh3_64_hexdigest(repr([_read_table(self.edit_costs), self.weights]).encode())

    @functools.cached_property
    def weights(self) -> dict[str, float]:
        """What each feature of a reading adds to its log10 odds."""
        return {name: float(weight) for name, weight in _read_table("weights.tsv")}

    @functools.cached_property
    def errors(self) -> ErrorModel:
        costs = {(meant, typed): float(cost) for meant, typed, cost in _read_table(self.edit_costs)}
        return make_error_model(costs, self.weights)

    @property
    def language_weight(self) -> float:
        """A model is too sure of its long n-grams, so its bigrams have a say as well."""
        return self.weights["model"] + self.weights["pairs"]

    def weigh(self, features: Features) -> Floats:
        values = np.array(list(features.values()), np.float64)
        total: Floats = np.einsum("f,fr->r", [self.weights[name] for name in features], values)
        return total


def _read_table(name: str) -> list[list[str]]:
    table = resources.files("ngramd.spelling.languages").joinpath(name).read_text("utf-8")
    return [line.split("\t") for line in table.splitlines() if not line.startswith("#")]
