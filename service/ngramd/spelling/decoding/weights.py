"""What each feature adds to the log10 odds of a reading."""

import functools
from typing import Any

import numpy as np

from ngramd.jit import Floats
from ngramd.spelling.candidates.readings import Records
from ngramd.spelling.decoding.arcs import weighted_sums
from ngramd.spelling.languages.profile import read_table


@functools.cache
def weights() -> dict[str, float]:
    return {name: float(weight) for name, weight in read_table("weights.tsv")}


def language_weight() -> float:
    """A model is too sure of its long n-grams, so its bigrams have a say as well."""
    return weights()["model"] + weights()["pairs"]


def as_matrix(features: Records) -> Records:
    return features.view(np.float32).reshape(len(features), features.itemsize // 4)


def weigh(features: Records) -> Floats:
    return weighted_sums(as_matrix(features), in_order(features.dtype))


@functools.cache
def in_order(features: np.dtype[Any]) -> Floats:
    return np.array([weights()[name] for name in features.names or ()])
