"""Listing the words that Hunspell's affix rules make of the stems."""

import functools
from collections.abc import Iterable, Iterator
from typing import Any

from spylls.hunspell.data.aff import Prefix

Flags = frozenset[str]


class Inflector:
    """A word is a stem with up to two suffixes and a prefix. An affix may allow further ones."""

    def __init__(self, rules: Any) -> None:
        self._rules = rules
        self._suffixes = functools.cache(functools.partial(_affixes, rules.SFX))
        self._prefixes = functools.cache(functools.partial(_affixes, rules.PFX))

    def forms(self, stem: str, flags: Flags) -> Iterator[str]:
        """Those that may stand alone, without the ones that have an elided word, as l'eau has."""
        rules = self._rules
        if rules.ONLYINCOMPOUND in flags or rules.FORBIDDENWORD in flags:
            return
        for word, suffixes in self._suffixed(stem, flags):
            if self._is_whole(flags, None, suffixes):
                yield word
            if not all(suffix.crossproduct for suffix in suffixes):
                continue
            for prefix in self._prefixes(flags.union(*(suffix.flags for suffix in suffixes))):
                fits = word.startswith(prefix.strip) and prefix.cond_regexp.search(word)
                if fits and self._is_whole(flags, prefix, suffixes):
                    yield prefix.add + word[len(prefix.strip) :]
        # A prefix may allow a suffix that the stem alone does not take.
        for prefix in self._prefixes(flags):
            if prefix.flags and stem.startswith(prefix.strip) and prefix.cond_regexp.search(stem):
                prefixed = prefix.add + stem[len(prefix.strip) :]
                for word, suffix in self._with_suffix(prefixed, prefix.flags - flags):
                    if suffix.crossproduct and self._is_whole(flags, prefix, (suffix,)):
                        yield word

    def _suffixed(self, stem: str, flags: Flags) -> Iterator[tuple[str, tuple[Any, ...]]]:
        yield stem, ()
        for word, first in self._with_suffix(stem, flags):
            yield word, (first,)
            for longer, second in self._with_suffix(word, first.flags):
                yield longer, (first, second)

    def _with_suffix(self, word: str, flags: Iterable[str]) -> Iterator[tuple[str, Any]]:
        for suffix in self._suffixes(frozenset(flags)):
            if word.endswith(suffix.strip) and suffix.cond_regexp.search(word):
                yield word[: len(word) - len(suffix.strip)] + suffix.add, suffix

    def _is_whole(self, flags: Flags, prefix: Any, suffixes: tuple[Any, ...]) -> bool:
        rules, affixes = self._rules, (prefix, *suffixes) if prefix else suffixes
        if not affixes:
            return rules.NEEDAFFIX not in flags
        if prefix and suffixes and not prefix.crossproduct:
            return False
        opened = bool(prefix) and rules.CIRCUMFIX in prefix.flags
        return (
            opened == any(rules.CIRCUMFIX in suffix.flags for suffix in suffixes)
            and not any(rules.ONLYINCOMPOUND in affix.flags for affix in affixes)
            and not all(rules.NEEDAFFIX in affix.flags for affix in affixes)
        )


def _affixes(table: dict[str, list[Any]], flags: Flags) -> list[Any]:
    found = [affix for flag in sorted(flags) for affix in table.get(flag, ())]
    return [affix for affix in found if not _elides(affix)]


def _elides(affix: Any) -> bool:
    return isinstance(affix, Prefix) and ("'" in affix.add or "’" in affix.add)
