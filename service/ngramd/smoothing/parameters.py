"""The parameters that smoothing methods take, and the checks on their values."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from ngramd.errors import InvalidInput
from ngramd.store.trie import MAX_COUNT, MAX_ORDER

# Twelve weights this small, multiplied together, are still above zero in a float64.
SMALLEST = 1e-12

_WEIGHT_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Parameter:
    name: str
    summary: str
    default: float | None  # None when it depends on the model
    schema: dict[str, Any]  # in JSON Schema
    check: Callable[[Any, int], Any]  # takes the value and the order; returns its canonical form
    largest: float | tuple[float, ...] = 1  # how far tuning may raise it


def invalid_smoothing(message: str) -> InvalidInput:
    return InvalidInput(message, "smoothing")


def _number(value: Any, name: str, most: float = 1e300, zero: bool = False) -> float:
    if isinstance(value, bool) or not isinstance(value, float | Real):
        raise invalid_smoothing(f"{name} must be a number, not {type(value).__name__}.")
    value = value if isinstance(value, int) else float(value)
    if not (SMALLEST <= value <= most or (zero and 0 <= value <= most)):
        least = "at least 0" if zero else f"above 0 (at least {SMALLEST:g})"
        raise invalid_smoothing(f"{name} must be {least} and at most {most:g}, not {value!s:.30}.")
    return float(value)


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple)


def _each_order(settings: Any, name: str, order: int) -> Any:
    if len(settings) != order:
        raise invalid_smoothing(
            f"{name} has {len(settings)} settings: give one, or {order}, "
            "one for each order with unigrams first."
        )
    return settings


def _discount(value: Any, order: int) -> list[float]:
    settings = _each_order(value, "discount", order) if _is_list(value) else [value] * order
    return [_number(setting, "discount", most=1) for setting in settings]


def _discounts(value: Any, order: int) -> list[list[float]]:
    nested = _is_list(value) and any(map(_is_list, value))
    settings = _each_order(value, "discounts", order) if nested else [value] * order
    if not all(_is_list(setting) and len(setting) == 3 for setting in settings):
        raise invalid_smoothing(
            "discounts must be three numbers, for counts of 1, 2, and 3 or more."
        )
    return [
        [_number(d, f"The discount for a count of {r}", most=r) for r, d in enumerate(setting, 1)]
        for setting in settings
    ]


def _weights(value: Any, order: int) -> list[float]:
    if not _is_list(value) or len(value) != order + 1:
        raise invalid_smoothing(
            f"weights must be {order + 1} numbers at order {order}: "
            "the highest order first and the uniform distribution last."
        )
    weights = [_number(weight, "Each of weights", most=1, zero=True) for weight in value]
    _number(weights[-1], "The last of weights", most=1)
    if abs(math.fsum(weights) - 1) > _WEIGHT_TOLERANCE:
        raise invalid_smoothing(f"weights must sum to 1, not {math.fsum(weights):g}.")
    return weights


def _vocabulary_size(value: Any, order: int) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not 1 <= int(value) <= MAX_COUNT
    ):
        raise invalid_smoothing(f"vocabulary_size must be a whole number from 1 to {MAX_COUNT}.")
    return int(value)


def _positive(most: float) -> dict[str, Any]:
    return {"type": "number", "minimum": SMALLEST, "maximum": most}


def _list_of(items: dict[str, Any], least: int = 1, most: int = MAX_ORDER) -> dict[str, Any]:
    return {"type": "array", "items": items, "minItems": least, "maxItems": most}


def _one_or_each_order(setting: dict[str, Any]) -> dict[str, Any]:
    return {"anyOf": [setting, _list_of(setting)]}


VOCABULARY_SIZE = Parameter(
    "vocabulary_size",
    "V in the denominator, for textbook exercises; by default the model's.",
    None,
    {"type": "integer", "minimum": 1, "maximum": MAX_COUNT},
    _vocabulary_size,
)
K = Parameter(
    "k",
    "Added to every count.",
    0.1,
    _positive(1e300),
    lambda value, _: _number(value, "k"),
    largest=1e300,
)
DISCOUNT = Parameter(
    "discount",
    "Taken from every count: one value, or one for each order. By default n1 / (n1 + 2 n2).",
    None,
    _one_or_each_order(_positive(1)),
    _discount,
)
DISCOUNTS = Parameter(
    "discounts",
    "Taken from counts of 1, 2, and 3 or more: three values, or three for each order.",
    None,
    _one_or_each_order(_list_of(_positive(3), 3, 3)),
    _discounts,
    largest=(1, 2, 3),
)
WEIGHTS = Parameter(
    "weights",
    "Order + 1 weights that sum to 1: the highest order first, the uniform distribution last.",
    None,
    _list_of({"type": "number", "minimum": 0, "maximum": 1}, 2, MAX_ORDER + 1),
    _weights,
)
FACTOR = Parameter(
    "factor",
    "Multiplies the score at each step back.",
    0.4,
    _positive(1),
    lambda value, _: _number(value, "factor", most=1),
)
