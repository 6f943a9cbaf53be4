"""The one rule that splits every set into a half to tune on and a half that is only reported."""

import argparse
import hashlib
from collections.abc import Callable, Iterable
from typing import TypeVar

HALVES = ("tuning", "held-out")

Item = TypeVar("Item")


def half_of(key: str) -> str:
    """Content decides, so duplicates stay together and the order of a file does not matter."""
    return HALVES[hashlib.sha256(key.encode()).digest()[0] % 2]


def take_half(items: Iterable[Item], half: str, key: Callable[[Item], str]) -> list[Item]:
    return [item for item in items if half in (half_of(key(item)), "both")]


def parse_arguments(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Add `--half` and `--show`, and refuse to show mistakes from the held-out half."""
    parser.add_argument("--half", choices=[*HALVES, "both"], default="tuning")
    parser.add_argument("--show", action="store_true", help="list the mistakes")
    arguments = parser.parse_args()
    if arguments.show and arguments.half != "tuning":
        parser.error("only the tuning half may be looked at: leave out --show or --half")
    return arguments
