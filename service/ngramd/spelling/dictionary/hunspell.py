"""A Hunspell dictionary: stems, and rules for their affixes and compounds."""

import functools
import itertools
from collections.abc import Iterator
from typing import Any

import xxhash

from ngramd.spelling.dictionary.dictionary import standard_form
from ngramd.spelling.dictionary.hunspell_files import Stems, read_files
from ngramd.spelling.dictionary.inflection import Inflector
from ngramd.spelling.dictionary.lookup import WordChecker

# The rules of Hungarian or Turkish make far more words than could be listed.
MOST_FORMS = 2_000_000


class Hunspell:
    """The files are parsed only once a word is wanted, so `compounds` has to be given."""

    def __init__(
        self, aff: bytes | memoryview, dic: bytes | memoryview, compounds: bool = False
    ) -> None:
        self._aff, self._dic = aff, dic
        self.compounds = compounds

    @functools.cached_property
    def fingerprint(self) -> str:
        return xxhash.xxh3_64_hexdigest(self._aff) + xxhash.xxh3_64_hexdigest(self._dic)

    def accepts(self, word: str) -> bool:
        return any(map(self._checker.accepts, {word, word.replace("'", "’")}))

    def words(self) -> dict[str, int]:
        return dict.fromkeys(self._listed(suggested=True), 0)

    def unsuggested(self) -> set[str]:
        return set(self._listed(suggested=False))

    def has_unlisted_words(self) -> bool:
        """Work out what `compounds` should be."""
        rules, stems = self.parsed
        if rules.COMPOUNDFLAG or rules.COMPOUNDBEGIN or rules.COMPLEXPREFIXES:
            return True
        # English has such rules only for numbers, such as 21st.
        joining = set().union(*(rule.flags for rule in rules.COMPOUNDRULE))
        if any(stem.isalpha() and joining & flags for stem, flags in stems):
            return True
        return any(itertools.islice(self._forms(suggested=True), MOST_FORMS, None))

    @functools.cached_property
    def parsed(self) -> tuple[Any, Stems]:
        return read_files(bytes(self._aff), bytes(self._dic))

    @functools.cached_property
    def _checker(self) -> WordChecker:
        return WordChecker(*self.parsed)

    def _listed(self, suggested: bool) -> Iterator[str]:
        rules, stems = self.parsed
        forbidden = {stem for stem, flags in stems if rules.FORBIDDENWORD in flags}
        for form in itertools.islice(self._forms(suggested), MOST_FORMS):
            if form and form not in forbidden:
                yield standard_form(form)

    def _forms(self, suggested: bool) -> Iterator[str]:
        """One form of every stem comes first, so that a list that is cut short has them all."""
        rules, stems = self.parsed
        inflector = Inflector(rules)
        for first, stop in (0, 1), (1, None):
            for stem, flags in stems:
                if suggested == flags.isdisjoint((rules.NOSUGGEST, rules.SUBSTANDARD)):
                    yield from itertools.islice(inflector.forms(stem, flags), first, stop)
