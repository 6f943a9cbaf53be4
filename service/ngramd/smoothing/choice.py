"""From a caller's choice of smoothing and order to a rule for one model."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson

from ngramd.errors import InvalidInput
from ngramd.jit import Floats
from ngramd.smoothing.estimates import CountsOfCounts
from ngramd.smoothing.methods import METHODS, UNSEEN_PROBABILITY, Method, Order
from ngramd.smoothing.parameters import invalid_smoothing
from ngramd.smoothing.rule import FORMULAS, STORED, Rule
from ngramd.store.contents import ARPA, Contents
from ngramd.store.file import format_version
from ngramd.store.trie import CONTINUATION, RAW

SmoothingChoice = str | Mapping[str, Any] | None

_PREFERRED_DEFAULTS = ("modified_kneser_ney", "witten_bell", "stored")


@dataclass(frozen=True, eq=False)
class Smoothing:
    method: Method
    description: dict[str, Any]  # the name and every parameter, as a request could give them
    rule: Rule

    @functools.cached_property
    def key(self) -> str:
        """Text that differs between smoothings of one model that give different answers."""
        return orjson.dumps([self.rule.order, self.description]).decode()


class Smoothings:
    """The methods that one model offers."""

    def __init__(self, contents: Contents) -> None:
        self._header = contents.header
        self._format_version = format_version(contents.memory)
        self._size = len(contents.vocabulary) - 1  # <s> is never predicted
        self._counts_of_counts = {
            (n, view): CountsOfCounts(*contents.counts_of_counts(n, view))
            for n in range(1, self._header.order + 1)
            for view in (RAW, CONTINUATION)
        }
        self._estimates: dict[tuple[str, int], list[Any]] = {}
        self._named: dict[tuple[str | None, int], Smoothing] = {}
        self.names = [name for name, method in METHODS.items() if not self._obstacle(method)]
        self.default = self._header.default_smoothing or next(
            name for name in _PREFERRED_DEFAULTS if name in self.names
        )

    def choose(self, choice: SmoothingChoice = None, order: int | None = None) -> Smoothing:
        order = self._checked_order(order)
        if not isinstance(choice, str | None):
            return self._settle(choice, order)
        # Only choices by name are remembered, so callers cannot make this grow.
        if (choice, order) not in self._named:
            self._named[choice, order] = self._settle(choice, order)
        return self._named[choice, order]

    def _settle(self, choice: SmoothingChoice, order: int) -> Smoothing:
        method, given = self._parse(choice)
        each_order = [estimate or method.fallback for estimate in self._estimate(method, order)]
        description: dict[str, Any] = {"name": method.name}
        value = None
        for parameter in method.parameters:
            tuned = self._header.tuned.get(method.name, {}) if order == self._header.order else {}
            for value in (given.get(parameter.name), tuned.get(parameter.name), parameter.default):
                if value is not None:
                    break
            else:
                value = method.default(self._size, each_order, self._counts(method, order))
            value = description[parameter.name] = parameter.check(value, order)
        rows = [
            method.numbers(Order(n, self._size, estimate, value, self._format_version))
            for n, estimate in enumerate(each_order, 1)
        ]
        return Smoothing(method, description, self._rule(method, order, _table(rows)))

    def fallbacks(self) -> dict[str, list[int]]:
        """For each method that has any, the orders whose discounts could not be estimated."""
        methods = [METHODS[name] for name in self.names if METHODS[name].estimate]
        estimates = {method.name: self._estimate(method, self._header.order) for method in methods}
        return {
            name: [n for n, estimate in enumerate(each, 1) if estimate is None]
            for name, each in estimates.items()
            if None in each
        }

    def _rule(self, method: Method, order: int, parameters: Floats) -> Rule:
        return Rule(
            formula=FORMULAS.index(method.formula) if method.formula else STORED,
            order=order,
            size=self._size,
            reach=method.reach,
            lower_view=method.lower_view,
            normaliser=method.normaliser,
            has_every_suffix=int(self._header.has_every_suffix),
            irregular_counts=_last_irregular_count(parameters) if method.estimate else 0,
            parameters=parameters,
        )

    def _checked_order(self, order: int | None) -> int:
        highest = self._header.order
        if order is None:
            return highest
        is_whole = isinstance(order, int | np.integer) and not isinstance(order, bool)
        if not is_whole or not 1 <= order <= highest:
            raise InvalidInput(f"order must be from 1 to {highest} for this model.", "order")
        return int(order)

    def _parse(self, choice: SmoothingChoice) -> tuple[Method, dict[str, Any]]:
        if choice is None or isinstance(choice, str):
            choice = {"name": self.default if choice is None else choice}
        if not isinstance(choice, Mapping) or not isinstance(choice.get("name"), str):
            raise invalid_smoothing(
                'smoothing must be a name, or an object such as {"name": "lidstone"}.'
            )
        given = dict(choice)
        method = METHODS.get(given.pop("name"))
        if method is None:
            raise invalid_smoothing(f"Unknown smoothing {choice['name']!r:.60}. {self._offer()}")
        if obstacle := self._obstacle(method):
            raise invalid_smoothing(f"{method.name} is not offered: {obstacle}. {self._offer()}")
        known = [parameter.name for parameter in method.parameters]
        for name in given:
            if name not in known:
                takes = ", ".join(known) or "none"
                raise invalid_smoothing(
                    f"{method.name} has no parameter {name!r:.60}: it takes {takes}."
                )
        return method, given

    def _offer(self) -> str:
        return f"This model offers {', '.join(self.names)}."

    def _obstacle(self, method: Method) -> str | None:
        header = self._header
        if header.source == ARPA:
            return "an ARPA file holds probabilities and no counts" if method.formula else None
        if not method.formula:
            return "only a model from an ARPA file has stored probabilities"
        if header.cut_off and method.needs_rare_counts:
            return "it needs the rare n-grams, which this model's count files left out"
        if method.normaliser == UNSEEN_PROBABILITY and not header.has_every_suffix:
            return "pruning count files may have removed the n-grams that it backs off to"
        return None

    def _estimate(self, method: Method, order: int) -> list[Any]:
        key = method.name, order
        if key not in self._estimates:
            estimate = method.estimate or (lambda _: None)
            self._estimates[key] = [estimate(n) for n in self._counts(method, order)]
        return self._estimates[key]

    def _counts(self, method: Method, order: int) -> list[CountsOfCounts]:
        views = [method.lower_view] * (order - 1) + [RAW]
        return [self._counts_of_counts[n, view] for n, view in enumerate(views, 1)]


def _table(rows: list[Any]) -> Floats:
    """Row n for order n. Good-Turing's rows differ in length, and each goes on by its own law."""
    width = max(map(len, rows))
    table = np.zeros((len(rows) + 1, width))
    for n, row in enumerate(rows, 1):
        table[n, : len(row)] = row
        if len(row) < width:
            r = np.arange(len(row), width)
            table[n, len(row) :] = r - r * (1 + 1 / r) ** row[0] if row[0] else row[-1]
    return table


def _last_irregular_count(discounts: Floats) -> int:
    """The last count that keeps more, after its discount, than the next count does."""
    steep = np.flatnonzero((np.diff(discounts[:, 1:]) > 1).any(axis=0))
    return int(steep[-1]) + 1 if len(steep) else 0
