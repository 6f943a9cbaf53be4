"""A smoothing method with all its numbers settled, in the form that kernels apply."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ngramd.jit import Floats, helper
from ngramd.machine import select, u
from ngramd.smoothing.formulas import Shares
from ngramd.smoothing.methods import LONGEST_CONTEXT, METHODS, SEEN_CONTEXTS
from ngramd.store.trie import (
    RAW,
    Trie,
    is_listed,
    level_at,
    statistics_of,
    stored_backoff,
    stored_probability,
)

FORMULAS = list(dict.fromkeys(method.formula for method in METHODS.values() if method.formula))
STORED = -1

_ANY_POSITION = 255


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


def for_each_formula(body: Callable[..., Any], formula: int = STORED) -> Callable[..., Any]:
    """Compile `body(rule, *arguments)` once for each formula, to be called as (rule, arguments).

    Inside each copy the rule's formula is a constant, so a loop there never tests it.
    """
    others = for_each_formula(body, formula + 1) if formula + 1 < len(FORMULAS) else None

    def chosen(rule: Rule, arguments: tuple[Any, ...]) -> Any:
        if others is None or rule.formula == formula:
            return body(Rule(formula + 0, *rule[1:]), *arguments)
        return others(rule, arguments)

    return helper(chosen)


def _switch(index: int) -> Callable[..., Shares]:
    """Compile a call of the formula numbered `which`, from among those from `index` on."""
    formula, rest = FORMULAS[index], _switch(index + 1) if index + 1 < len(FORMULAS) else None

    def chosen(which: int, arguments: tuple[Any, ...]) -> Shares:
        if rest is None or which == index:
            return formula(*arguments)
        return rest(which, arguments)

    return helper(chosen)


_apply_formula = _switch(0)


@helper
def view_at(rule: Rule, n: int) -> int:
    return RAW if n == rule.order else rule.lower_view


@helper
def reaches_unseen(rule: Rule, n: int, position: int) -> bool:
    """Whether order n has a say at this position of a sentence, even in an unseen context."""
    most = n - 1 if rule.reach == LONGEST_CONTEXT and n < rule.order else _ANY_POSITION
    return bool((rule.reach != SEEN_CONTEXTS) & (u(position - n + 1) <= u(most - n + 1)))


@helper
def ngram_value(trie: Trie, rule: Rule, n: int, payload: int) -> float:
    """The count that the rule uses for an n-gram, or its stored probability."""
    if rule.formula == STORED:
        return stored_probability(payload)
    return float(statistics_of(trie, level_at(trie, n), payload, view_at(rule, n)).count)


@helper
def shares(trie: Trie, rule: Rule, n: int, value: float, context: int, normaliser: float) -> Shares:
    """(own, inherited) for an n-gram of this `value`, given the payload of its context."""
    if rule.formula == STORED:
        return value, select(value > 0, 0.0, stored_backoff(context))
    statistics = statistics_of(trie, level_at(trie, n - 1), context, view_at(rule, n))
    if statistics.total == 0 and rule.reach == SEEN_CONTEXTS:
        return 0.0, 1.0
    arguments = value, statistics, rule.parameters[u(n)], rule.size, normaliser
    return _apply_formula(rule.formula, arguments)


@helper
def needs_normaliser(trie: Trie, rule: Rule, n: int, payload: int, context: int) -> bool:
    """Whether a rule that has a normaliser reads it for this n-gram."""
    statistics = statistics_of(trie, level_at(trie, n - 1), context, RAW)
    return bool(
        (statistics.total > 0) & ((not is_listed(payload)) | (statistics.types == rule.size))
    )
