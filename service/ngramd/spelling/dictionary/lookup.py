"""spylls's search for a word, made quicker and given a bound."""

from collections.abc import Iterator
from typing import Any

from spylls.hunspell.algo.lookup import AffixForm, Lookup

from ngramd.spelling.dictionary.hunspell_files import Stems

# The ways to cut a word into a compound's parts grow exponentially, so a search stops after this
# many parts, and the word is refused.
_MOST_PARTS_TRIED = 2000
_MOST_SHARPS = 5  # spylls tries every SS both as ss and as ß


class _TooManyParts(Exception):
    pass


class WordChecker:
    def __init__(self, rules: Any, stems: Stems) -> None:
        self.rules, self.stems = rules, stems
        suffixes = [suffix for group in rules.SFX.values() for suffix in group]
        # The suffixes by what they add, and then by what they strip.
        self.suffixes: dict[str, dict[str, list[Any]]] = {}
        for suffix in suffixes:
            self.suffixes.setdefault(suffix.add, {}).setdefault(suffix.strip, []).append(suffix)
        self.longest_suffix = max(map(len, self.suffixes), default=0)
        self.second_flags = {flag for suffix in suffixes for flag in suffix.flags}

    def accepts(self, word: str) -> bool:
        # spylls also fails on a German word that starts with İ.
        if self.rules.CHECKSHARPS and (word.count("SS") > _MOST_SHARPS or "İ" in word):
            return False
        try:
            return bool(_Search(self)(word))
        except _TooManyParts:
            return False


class _Search(Lookup):  # type: ignore[misc]
    """Each word gets its own, so threads share no count."""

    def __init__(self, checker: WordChecker) -> None:
        super().__init__(checker.rules, checker.stems)
        self._checker = checker
        self._tried = 0

    def affix_forms(self, word: str, **options: Any) -> Any:
        self._tried += 1
        if self._tried > _MOST_PARTS_TRIED:
            raise _TooManyParts
        # spylls would accept a forbidden word that is written with a capital.
        is_forbidden = self.dic.has_flag(word, self.aff.FORBIDDENWORD, for_all=True)
        if is_forbidden and not options.get("with_forbidden"):
            return ()
        return super().affix_forms(word, **options)

    def produce_affix_forms(self, *arguments: Any, **options: Any) -> Iterator[Any]:
        """spylls gives up at a forbidden stem, even one that does not take the affixes."""
        forbidden = self.aff.FORBIDDENWORD
        for form in super().produce_affix_forms(*arguments, **options):
            homonyms = self.dic.homonyms(form.stem) if forbidden else ()
            if not homonyms or any(
                forbidden not in entry.flags or _takes(entry, form) for entry in homonyms
            ):
                yield form

    def desuffix(
        self,
        word: str,
        required_flags: list[str],
        forbidden_flags: list[str],
        nested: bool = False,
        crossproduct: bool = False,
    ) -> Iterator[Any]:
        """Unlike spylls, ask whether a stem exists before testing the rules that lead to it."""
        checker = self._checker
        for cut in range(len(word), max(len(word) - checker.longest_suffix, 0) - 1, -1):
            for strip, suffixes in checker.suffixes.get(word[cut:], {}).items():
                stem = word[:cut] + strip
                exists = stem in checker.stems
                for suffix in suffixes if exists or not nested else ():
                    may_be_second = not nested and suffix.flag in checker.second_flags
                    if not (
                        (exists or may_be_second)
                        and (suffix.crossproduct or not crossproduct)
                        and suffix.flags.issuperset(required_flags)
                        and suffix.flags.isdisjoint(forbidden_flags)
                        and suffix.cond_regexp.search(stem)
                    ):
                        continue
                    if exists:
                        yield AffixForm(word, stem, suffix=suffix)
                    if may_be_second:
                        flags = [suffix.flag, *required_flags]
                        for form in self.desuffix(stem, flags, forbidden_flags, True, crossproduct):
                            yield form.replace(suffix2=suffix, text=word)


def _takes(entry: Any, form: Any) -> bool:
    return all(affix.flag in entry.flags for affix in (form.prefix, form.suffix) if affix)
