"""The numbers that adapting uses: their defaults, and the tables that the kernel reads."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ngramd.errors import UnreadableFile
from ngramd.query.adapting.mixing import DOUBLING, MOST_SURPRISAL, Tables
from ngramd.query.adapting.rows import CACHES, MAX_ROWS
from ngramd.store.trie import MAX_ORDER

Settings = Mapping[str, Sequence[float]]

# Each setting has a number for the unigram, bigram, trigram, 4-gram, skip and recent caches, in
# that order. benchmarks/fitting/fit_adapting.py prints this table.
DEFAULTS: Settings = {
    "log2_half_life": [12.041, 10.873, 12.086, 14.632, 10.441, 5.992],
    "learning_rate": [0.153, 0.188, 0.207, 0.568, 0.372, 0.244],
    "gate": [-7.54, -3.415, -2.046, -1.048, -6.139, -4.854],
    "gate_total": [0.846, 0.424, 0.7, 0.28, 0.774, -0.129],
    "gate_types": [-0.607, -1.241, -1.466, -1.725, -2.379, 0.274],
    "gate_tokens": [-0.014, 1.022, 0.728, 0.964, 1.616, -0.031],
    "gate_length": [-0.262, -0.373, -0.69, -0.228, -0.708, -0.375],
    "gate_surprisal": [-0.027, 0.094, 0.014, 0.063, 0.162, 0.02],
    "gate_repetition": [0.264, -0.16, -0.033, 0.055, -0.279, 0.147],
    "weight_surprisal": [0.588, -0.027, 0.017, 0.021, -0.068, 0.172],
    "weight_surprisal_squared": [-0.037, -0.002, -0.003, -0.005, -0.008, -0.009],
    "weight_old_word": [1.189, 0.959, 0.213, 0.303, 2.238, 1.253],
    "weight_old_bigram": [-1.448, 1.306, 1.031, 0.171, -1.537, -0.572],
    "weight_old_trigram": [-3.606, -2.117, 1.276, 1.365, -2.146, -0.393],
}

_LARGEST_SETTING = 1000
_LARGEST_LOG2_WEIGHT = 30
# Counts grow instead of fading, and much faster they would overflow before the rows are full.
_SHORTEST_LOG2_HALF_LIFE = 5.25
_USUAL_SURPRISAL = 8

_LOG2 = np.log2(np.arange(MAX_ROWS).clip(1))
_CACHE = np.dtype(
    [
        ("fading", "i8"),
        ("learning_rate", "f8"),
        ("gate_total", "f8"),
        ("gate_types", "f8"),
        ("gate_tokens", "f8"),
    ]
)


def make_tables(settings: Mapping[str, Any]) -> Tables:
    """Gates are log2 odds, and are sums of settings times features, as are the weights' logs."""
    by_name = _checked(settings)
    caches = np.empty(CACHES, _CACHE)
    caches["fading"] = DOUBLING / 2 ** by_name["log2_half_life"].clip(_SHORTEST_LOG2_HALF_LIFE)
    caches["gate_total"] = by_name["gate_total"] / DOUBLING
    for name in "learning_rate", "gate_types", "gate_tokens":
        caches[name] = by_name[name]

    bits, length, repetition, _ = np.ogrid[: MOST_SURPRISAL + 1, : MAX_ORDER + 1, :4, :1]
    surprisal = bits - _USUAL_SURPRISAL
    gates = (
        by_name["gate"]
        + by_name["gate_surprisal"] * surprisal
        + by_name["gate_length"] * length
        + by_name["gate_repetition"] * repetition
    )
    log_weights = (
        by_name["weight_surprisal"] * surprisal
        + by_name["weight_surprisal_squared"] * surprisal**2
        + by_name["weight_old_word"] * (repetition >= 1)
        + by_name["weight_old_bigram"] * (repetition >= 2)
        + by_name["weight_old_trigram"] * (repetition >= 3)
    )
    weights = 2 ** log_weights[:, 0].clip(-_LARGEST_LOG2_WEIGHT, _LARGEST_LOG2_WEIGHT)
    return Tables(caches, gates=gates, weights=weights, log2=_LOG2)


def _checked(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A model's header may hold anything, and what it leaves out has its default."""
    try:
        table = np.array([settings.get(name, usual) for name, usual in DEFAULTS.items()], float)
    except (TypeError, ValueError):
        table = np.empty(0)
    if table.shape != (len(DEFAULTS), CACHES) or not (np.abs(table) <= _LARGEST_SETTING).all():
        raise UnreadableFile("The model's settings for adapting are damaged: train it again.")
    return dict(zip(DEFAULTS, table, strict=True))


DEFAULT_TABLES = make_tables(DEFAULTS)
