"""All that the speller knows of a language."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from importlib import resources

from ngramd.spelling.dictionary.dictionary import Dictionary
from ngramd.spelling.dictionary.regions import Twin
from ngramd.spelling.error_model.edit_costs import ErrorModel, make_error_model
from ngramd.spelling.error_model.sounds import SoundRules


@dataclass(frozen=True, kw_only=True, eq=False)
class Profile:
    """A language needs only sounds and edit costs. Each function takes folded words."""

    code: str | None
    pronunciation: SoundRules
    edit_costs: tuple[str, ...]  # tables in this folder, of which later ones prevail
    capitalises_nouns: bool = False
    commonest_words: tuple[str, ...] = ()  # by which a model of no stated language is recognised
    dictionary: Callable[[], Dictionary] | None = None  # for a model that has none of its own
    regional_twins: Callable[[list[str]], dict[str, Twin]] = lambda _: {}
    is_explicit: Callable[[str], bool] = lambda _: False  # right when typed, but never suggested
    numerals: frozenset[str] = frozenset()
    doubled: frozenset[str] = frozenset()  # the words that grammar or emphasis may repeat
    # Words whose form depends on the next word's sound, and the form that a next word asks for.
    articles: tuple[str, ...] = ()
    article_before: Callable[[str], str | None] = lambda _: None

    @functools.cached_property
    def learnt_costs(self) -> dict[tuple[str, str], float]:
        rows = (row for name in self.edit_costs for row in read_table(name))
        return {(meant, typed): float(cost) for meant, typed, cost in rows}

    @functools.cached_property
    def errors(self) -> ErrorModel:
        return make_error_model(self.learnt_costs)


def read_table(name: str) -> list[list[str]]:
    table = resources.files("ngramd.spelling.languages").joinpath(name).read_text("utf-8")
    return [line.split("\t") for line in table.splitlines() if not line.startswith("#")]
