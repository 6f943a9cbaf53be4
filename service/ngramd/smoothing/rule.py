"""A smoothing method with all its numbers settled, in the form that kernels apply."""

from collections.abc import Callable
from typing import NamedTuple

from ngramd.jit import Floats, helper
from ngramd.machine import select
from ngramd.smoothing.formulas import Shares
from ngramd.smoothing.methods import EVERY_CONTEXT, LONGEST_CONTEXT, METHODS, SEEN_CONTEXTS
from ngramd.store.trie import (
    RAW,
    Statistics,
    Trie,
    is_listed,
    statistics_of,
    stored_backoff,
    value_of,
)

FORMULAS = list(dict.fromkeys(method.formula for method in METHODS.values() if method.formula))
STORED = -1


class Rule(NamedTuple):
    formula: int  # an index into FORMULAS, or STORED
    order: int
    size: int  # V
    reach: int
    lower_view: int
    normaliser: int
    has_every_suffix: int  # of the model: lookups may then skip what cannot be there
    irregular_counts: int  # past this count, a larger count never gives a smaller probability
    parameters: Floats  # row n is for n-grams


def _dispatch(index: int) -> Callable[..., Shares]:
    """Compile a switch over the formulas from `index` on."""
    formula = FORMULAS[index]
    rest = _dispatch(index + 1) if index + 1 < len(FORMULAS) else None

    def chosen(
        which: int, count: float, context: Statistics, numbers: Floats, size: int, normaliser: float
    ) -> Shares:
        if rest is None or which == index:
            return formula(count, context, numbers, size, normaliser)
        return rest(which, count, context, numbers, size, normaliser)

    return helper(chosen)


_apply_formula = _dispatch(0)


@helper
def view_at(rule: Rule, n: int) -> int:
    return RAW if n == rule.order else rule.lower_view


@helper
def applies(rule: Rule, n: int, history: int, context_found: bool) -> bool:
    """Whether order n has a say in a token that has `history` tokens before it."""
    longest = min(history + 1, rule.order)
    return (
        ((rule.reach == SEEN_CONTEXTS) & context_found)
        | ((rule.reach == EVERY_CONTEXT) & (n <= longest))
        | ((rule.reach == LONGEST_CONTEXT) & (n == longest))
    )


@helper
def ngram_value(trie: Trie, rule: Rule, n: int, payload: int) -> float:
    """The count that the rule uses for an n-gram, or its stored probability."""
    return value_of(trie, trie.levels[n], payload, view_at(rule, n))


@helper
def shares(trie: Trie, rule: Rule, n: int, value: float, context: int, normaliser: float) -> Shares:
    """(own, inherited) for an n-gram of this `value`, given the payload of its context."""
    if rule.formula == STORED:
        return value, select(value > 0, 0.0, stored_backoff(context))
    statistics = statistics_of(trie, trie.levels[n - 1], context, view_at(rule, n))
    if statistics.total == 0 and rule.reach == SEEN_CONTEXTS:
        return 0.0, 1.0
    return _apply_formula(
        rule.formula, value, statistics, rule.parameters[n], rule.size, normaliser
    )


@helper
def needs_normaliser(trie: Trie, rule: Rule, n: int, payload: int, context: int) -> bool:
    """Whether a rule that has a normaliser reads it for this n-gram."""
    statistics = statistics_of(trie, trie.levels[n - 1], context, RAW)
    return bool(
        (statistics.total > 0) & ((not is_listed(payload)) | (statistics.types == rule.size))
    )
