"""The table of smoothing methods. The API, its schema and the commands all learn of them here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ngramd.smoothing.estimates import (
    FALLBACK_DISCOUNT,
    FALLBACK_DISCOUNTS,
    CountsOfCounts,
    absolute_discount,
    good_turing_discounts,
    interpolation_weights,
    katz_discounts,
    modified_discounts,
)
from ngramd.smoothing.formulas import (
    KATZ_LIMIT,
    KATZ_SPREADS,
    Shares,
    additive,
    discounting,
    good_turing,
    interpolation,
    katz,
    mle,
    stupid_backoff,
    witten_bell,
)
from ngramd.smoothing.parameters import (
    DISCOUNT,
    DISCOUNTS,
    FACTOR,
    VOCABULARY_SIZE,
    WEIGHTS,
    K,
    Parameter,
)
from ngramd.store.trie import CONTINUATION, RAW

# Which of a token's contexts a formula is applied to, from the empty one up.
SEEN_CONTEXTS, EVERY_CONTEXT, LONGEST_CONTEXT = range(3)

# Which sum over a context's children a formula needs. The two index Trie.normalisers.
FREED_COUNT, UNSEEN_PROBABILITY, NO_NORMALISER = range(3)


@dataclass(frozen=True)
class Order:
    """What a method knows when it sets its numbers for the n-grams of one length."""

    n: int
    size: int  # V
    estimate: Any  # from this order's counts of counts, or else the fallback
    value: Any  # of the method's parameter
    format_version: int  # of the model's file


@dataclass(frozen=True)
class Method:
    name: str
    summary: str
    formula: Callable[..., Shares] | None
    parameters: tuple[Parameter, ...] = ()
    numbers: Callable[[Order], Sequence[float]] = lambda _: ()  # the formula's `parameters`
    estimate: Callable[[CountsOfCounts], Any] | None = None
    fallback: Any = None
    # The parameter's default, from V, and each order's estimate and counts of counts.
    default: Callable[[int, list[Any], list[CountsOfCounts]], Any] = lambda _, each, __: each
    reach: int = SEEN_CONTEXTS
    lower_view: int = RAW  # the counts used below the top order
    normaliser: int = NO_NORMALISER
    normalized: bool = True
    needs_rare_counts: bool = False
    exportable: bool = False  # as ARPA, which can express backoff and nothing else


def _one_discount(order: Order) -> list[float]:
    return [0, *[order.value[order.n - 1]] * 3]


def _katz_numbers(order: Order) -> list[float]:
    discounts = [0, *order.estimate, 0][:KATZ_SPREADS]
    return [*discounts, order.n == 1]


def _stupid_numbers(order: Order) -> list[float]:
    # A format 1 file scores as it always has: an uncounted word steps back to 1 / V.
    steps_back = order.n > 1 or order.format_version == 1
    return [order.value, 0] if steps_back else [0, order.value]


def _split_weight(order: Order) -> list[float]:
    own, *below = order.value[-order.n - 1 :]
    return [own / (own + sum(below)), sum(below) / (own + sum(below))]


_TABLE = (
    Method(
        "mle",
        "Relative frequency, with zero for whatever was not seen.",
        mle,
        reach=LONGEST_CONTEXT,
    ),
    Method(
        "laplace",
        "Adds one to every count.",
        additive,
        (VOCABULARY_SIZE,),
        numbers=lambda order: (1, order.value),
        default=lambda size, _, __: size,
        reach=LONGEST_CONTEXT,
    ),
    Method(
        "lidstone",
        "Adds k to every count.",
        additive,
        (K,),
        numbers=lambda order: (order.value, order.size),
        reach=LONGEST_CONTEXT,
    ),
    Method(
        "good_turing",
        "Simple Good-Turing counts; unseen words share the freed mass evenly.",
        good_turing,
        numbers=lambda order: order.estimate,
        estimate=good_turing_discounts,
        fallback=(0, FALLBACK_DISCOUNT),
        reach=LONGEST_CONTEXT,
        normaliser=FREED_COUNT,
        needs_rare_counts=True,
    ),
    Method(
        "katz",
        "Good-Turing discounts for counts up to 5, with normalised backoff.",
        katz,
        numbers=_katz_numbers,
        estimate=katz_discounts,
        fallback=(FALLBACK_DISCOUNT,) * (KATZ_LIMIT + 1),
        normaliser=UNSEEN_PROBABILITY,
        needs_rare_counts=True,
        exportable=True,
    ),
    Method(
        "witten_bell",
        "Trusts a shorter context as often as the longer one met a new word.",
        witten_bell,
        exportable=True,
    ),
    Method(
        "absolute_discounting",
        "Takes a fixed discount from every count, and interpolates.",
        discounting,
        (DISCOUNT,),
        numbers=_one_discount,
        estimate=absolute_discount,
        fallback=FALLBACK_DISCOUNT,
        exportable=True,
    ),
    Method(
        "kneser_ney",
        "Absolute discounting with continuation counts below the top order.",
        discounting,
        (DISCOUNT,),
        numbers=_one_discount,
        estimate=absolute_discount,
        fallback=FALLBACK_DISCOUNT,
        lower_view=CONTINUATION,
        needs_rare_counts=True,
        exportable=True,
    ),
    Method(
        "modified_kneser_ney",
        "Kneser-Ney with three discounts for each order, equal to KenLM's.",
        discounting,
        (DISCOUNTS,),
        numbers=lambda order: [0, *order.value[order.n - 1]],
        estimate=modified_discounts,
        fallback=FALLBACK_DISCOUNTS,
        lower_view=CONTINUATION,
        needs_rare_counts=True,
        exportable=True,
    ),
    Method(
        "interpolation",
        "Jelinek-Mercer: a weighted mean of every order's relative frequency.",
        interpolation,
        (WEIGHTS,),
        numbers=_split_weight,
        default=lambda _, __, counts: interpolation_weights(counts),
    ),
    Method(
        "stupid_backoff",
        "A relative frequency, times a factor for each step back. A score, not a probability.",
        stupid_backoff,
        (FACTOR,),
        numbers=_stupid_numbers,
        reach=EVERY_CONTEXT,
        normalized=False,
    ),
    Method("stored", "The probabilities of an ARPA file, as they are.", None, exportable=True),
)

METHODS = {method.name: method for method in _TABLE}
