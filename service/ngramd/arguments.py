"""Each query argument's default and range, which the library, the commands and the API share.

Nothing heavy is imported here, so that `ngramd --help` stays quick.
"""

import math
import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Generic, TypeVar

from ngramd.errors import InvalidInput

Default = TypeVar("Default")

_LARGEST_WEIGHT = 1_000_000


@dataclass(frozen=True)
class Argument(Generic[Default]):
    """As it stands, an argument with no range to check, such as a flag or a text."""

    name: str
    default: Default
    summary: str


@dataclass(frozen=True)
class Number(Argument[float]):
    least: float
    most: float

    def check(self, value: Any, field: str | None = None) -> float:
        """The value as a float. `field` is the argument that holds it, if it is nested in one."""
        # The abstract class covers NumPy's scalars, but the built-in ones are told much sooner.
        if isinstance(value, float | int | Real):
            number = value if isinstance(value, int) else float(value)
            if self.least <= number <= self.most:
                return float(number)
        wanted = f"a number from {self.least:,} to {self.most:,}"
        raise InvalidInput(f"{self.name} must be {wanted}, not {value!r:.40}.", field or self.name)


@dataclass(frozen=True)
class WholeNumber(Argument[Default]):
    """Where `most` is None, the library has no bound and the service applies one of its limits."""

    least: int
    most: int | None = None

    def check(self, value: Any) -> int:
        is_whole = isinstance(value, int | Integral) and not isinstance(value, bool)
        if is_whole and self.least <= value <= (self.most or math.inf):
            return operator.index(value)
        wanted = f"a whole number from {self.least} " + (f"to {self.most}" if self.most else "up")
        raise InvalidInput(f"{self.name} must be {wanted}, not {value!r:.40}.", self.name)


@dataclass(frozen=True)
class Choice(Argument[Default]):
    choices: tuple[str, ...]

    def check(self, value: object) -> str:
        if isinstance(value, str) and value in self.choices:
            return value
        wanted = " or ".join(self.choices)
        raise InvalidInput(f"{self.name} must be {wanted}, not {value!r:.40}.", self.name)


def check_batch(items: object, field: str) -> None:
    """Refuse what can be iterated, but would give letters, keys or column names as the items."""
    if isinstance(items, list | tuple):
        return
    if hasattr(items, "columns") or isinstance(items, Mapping):
        raise InvalidInput(
            f"{field} must be a list, not a {type(items).__name__}: "
            'pass one column, such as data["text"].',
            field,
        )
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise InvalidInput(f"{field} must be a list: put a single one in brackets.", field)


# Scoring
BOS = Argument("bos", None, "Start each sentence with <s>. By default, if the model has it.")
EOS = Argument("eos", None, "End each sentence with </s>. By default, if the model has it.")
OOV_PENALTY = Number(
    "oov_penalty", 0.0, "A log10 cost for each character of an unknown word.", least=0, most=1000
)
DETAIL = Argument("detail", False, "Also give each token's score.")
WEIGHT = Number("weight", 1.0, "A model's share of a mixture.", least=0, most=1)

# Adapting
ADAPT = Argument("adapt", False, "Predict each word with the help of the document's earlier ones.")
HISTORY = Argument("history", None, "What this writer wrote earlier, as prose. It implies adapt.")

# Next words
K = WholeNumber("k", 10, "How many words.", least=1)
PREFIX = Argument("prefix", "", "List only words that start with this.")
FUZZY = Argument("fuzzy", False, "Allow for a slip in the prefix.")
WORDS_ONLY = Argument("words_only", False, "Leave out punctuation and markers.")

# Generating
COUNT = WholeNumber("count", 1, "How many continuations.", least=1)
MAX_TOKENS = WholeNumber("max_tokens", 30, "The most tokens in each continuation.", least=1)
TEMPERATURE = Number("temperature", 1.0, "0 always takes the likeliest word.", least=0, most=1000)
SEED = WholeNumber("seed", None, "The same seed gives the same text.", least=0, most=2**63 - 1)

# Ranking
LM_WEIGHT = Number(
    "lm_weight", 1.0, "Multiplies the model's log10 probability.", least=0, most=_LARGEST_WEIGHT
)
WORD_BONUS = Number(
    "word_bonus", 0.0, "Added for each word.", least=-_LARGEST_WEIGHT, most=_LARGEST_WEIGHT
)
LOG10_PRIOR = Number(
    "log10_prior", 0.0, "Added to the score.", least=-_LARGEST_WEIGHT, most=_LARGEST_WEIGHT
)
# This is about what it costs to spell out a letter, so no word is likely just for being unknown.
RANK_OOV_PENALTY = Number(
    "oov_penalty", 1.5, OOV_PENALTY.summary, least=OOV_PENALTY.least, most=OOV_PENALTY.most
)

# Correcting
SUGGESTIONS = WholeNumber("suggestions", 3, "The most suggestions for an edit.", least=1)
MIN_CONFIDENCE = Number(
    "min_confidence", 0.3, "The least probability for which an edit is made.", least=0, most=1
)
IGNORE = Argument("ignore", (), "Words to leave alone.")
GLOSSARY = Argument("glossary", (), "Words and phrases that are right, and may be suggested.")
TYPING = Argument("typing", False, "The last word may be unfinished.")
REGION = Choice(
    "region", None, "For English, whose spellings alone are right.", choices=("US", "GB")
)
OFFSETS = Choice(
    "offsets", "codepoints", "What `start` and `end` count.", choices=("codepoints", "utf16")
)
