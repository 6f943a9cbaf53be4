"""Reading a Hunspell .aff and .dic from bytes, through spylls."""

import codecs
import functools
import io
import re
from collections.abc import Iterator
from typing import Any

from spylls.hunspell import readers
from spylls.hunspell.data.dic import Dic, Word
from spylls.hunspell.readers.file_reader import BaseReader

_SET = re.compile(rb"(?:^|[\r\n])(?:\xef\xbb\xbf)?SET[ \t]+(\S+)")
_PYTHON_NAMES = {"microsoft-cp1251": "cp1251", "tis620-2533": "tis-620"}
# An entry is a stem, then perhaps /flags, then perhaps fields that the speller has no use for.
_ENTRY = re.compile(
    r"^((?:\\/|[^/\t\n])+?)(/\S*)?(?:[ ]+\w\w:.*|\t.*|(?(2).*|[ ]*))$", re.MULTILINE
)
_PARSED_STEMS = 20_000


def declared_encoding(aff: bytes) -> str:
    """The encoding of both files."""
    match = _SET.search(aff)
    name = match[1].decode("ascii", "replace") if match else "ISO8859-1"
    return codecs.lookup(_PYTHON_NAMES.get(name.lower(), name)).name


def read_files(aff: bytes, dic: bytes) -> tuple[Any, "Stems"]:
    """The affix rules, as spylls's `Aff`, and the stems."""
    encoding = declared_encoding(aff)
    rules, context = readers.read_aff(_Lines(_decode(aff, encoding)))
    return rules, Stems(_decode(dic, encoding), rules, context)


def _decode(data: bytes, encoding: str) -> str:
    # Flags may be single bytes that are no character in the encoding of the words.
    text = data.removeprefix(codecs.BOM_UTF8).decode(encoding, "surrogateescape")
    return text.replace("\r\n", "\n").replace("\r", "\n")


class _Lines(BaseReader):  # type: ignore[misc]
    def __init__(self, text: str) -> None:
        super().__init__(io.StringIO(text))

    def reset_encoding(self, encoding: str) -> None:
        """The text is decoded already."""


class Stems(Dic):  # type: ignore[misc]
    """The entries of a .dic, each of which becomes an object only when it is wanted.

    spylls makes them all at once, which takes seconds and much memory in each worker.
    """

    def __init__(self, text: str, rules: Any, context: Any) -> None:
        self._rules, self._context = rules, context
        self._parsed = functools.lru_cache(_PARSED_STEMS)(self._parse)
        self._flags: dict[str, str] = {}  # those of each homonym, parted by line feeds
        shared: dict[str, str] = {}
        count, _, entries = text.partition("\n")
        for stem, flags in _ENTRY.findall(entries if count.strip()[:1].isdigit() else text):
            stem = stem.replace("\\/", "/")
            stem = stem.translate(context.ignore.tr) if context.ignore else stem
            flags = f"{self._flags[stem]}\n{flags[1:]}" if stem in self._flags else flags[1:]
            self._flags[stem] = shared.setdefault(flags, flags)

    def __iter__(self) -> Iterator[tuple[str, frozenset[str]]]:
        """Each entry's stem and flags."""
        parse = functools.cache(self._parse_flags)
        for stem, homonyms in self._flags.items():
            yield from ((stem, parse(flags)) for flags in homonyms.split("\n"))

    def __contains__(self, stem: str) -> bool:
        """Whether a lookup might find it, in this case or another."""
        return stem in self._flags or stem in self._by_lower_case or stem.lower() in self._flags

    def homonyms(self, stem: str, *, ignorecase: bool = False) -> list[Any]:
        stem = self._by_lower_case.get(stem, stem) if ignorecase else stem
        return self._parsed(stem) if stem in self._flags else []

    def _parse(self, stem: str) -> list[Any]:
        case = self._rules.casing.guess(stem)
        return [
            Word(stem, self._parse_flags(flags), data={}, alt_spellings=[], captype=case)
            for flags in self._flags[stem].split("\n")
        ]

    def _parse_flags(self, flags: str) -> frozenset[str]:
        return frozenset(self._context.parse_flags(flags))

    @functools.cached_property
    def _by_lower_case(self) -> dict[str, str]:
        """The stems, such as McDonald, that no simple change of case finds."""
        return {stem.lower(): stem for stem in self._flags if not stem[1:].islower()}
