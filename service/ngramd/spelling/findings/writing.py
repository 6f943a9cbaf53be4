"""Writing a reading out as the writer would: with their capitals, apostrophe and region."""

import functools
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from ngramd.spelling.candidates.readings import HYPHENATE
from ngramd.spelling.decoding.decoder import Choices
from ngramd.spelling.decoding.evidence import Evidence
from ngramd.spelling.decoding.records import ALL_CAPITALS, CAPITAL
from ngramd.spelling.document.apostrophes import APOSTROPHES, restyle, split_clitics
from ngramd.spelling.index.sources import Sources

_GREEK_ACCENT = re.compile("(?<=[Α-Ω])\u0301")
_APOSTROPHE_IN_WORD = re.compile(r"(?<=\w)['’](?=\w)")
_NEARBY_CHARACTERS = 2000


class Scribe:
    """A batch's texts, evidence and choices, from which it writes the text of suggestions."""

    def __init__(
        self,
        sources: Sources,
        texts: Sequence[str],
        evidence: Evidence,
        choices: Choices,
        region: int,
        history_lean: float,
    ) -> None:
        self.sources, self.texts, self.evidence, self.choices = sources, texts, evidence, choices
        self.region, self._history_lean = region, history_lean
        tokens, words = evidence.tokens, choices.readings.words
        # Memory views give Python numbers several times faster than arrays do.
        self.form, self.text, self.start, self.end = (
            column.data for column in (tokens.form, tokens.text, tokens.start, tokens.end)
        )
        self._source, self._rank, self._region, self._in_glossary = (
            words[field].copy().data for field in ("source", "rank", "region", "in_glossary")
        )
        self._case = evidence.forms.facts["case"].data

    def span(self, first: int, last: int) -> tuple[int, int, str]:
        """The start, end and text of some tokens."""
        start, end = self.start[first], self.end[last]
        return start, end, self.texts[self.text[first]][start:end]

    def write(self, token: int, reading: int, action: int, original: str) -> str:
        """A reading that starts at a token."""
        starts = self.choices.starts.data
        rows = range(starts[reading], starts[reading + 1])
        text = ("-" if action == HYPHENATE else " ").join(
            [self._spelling(token, row) for row in rows]
        )
        if sides := self.evidence.forms.clitics.get(self.form[token]):
            # The token's own clitics are put back, and take the place of the reading's.
            before, stem, after = split_clitics(text)
            text = ("" if sides[0] else before) + stem + ("" if sides[1] else after)
        if not self._in_glossary[rows[0]] or text.islower():
            text = self.in_case_of(token, text)
        return self.with_apostrophes(token, text, original)

    def in_case_of(self, token: int, text: str) -> str:
        case = self._case[self.form[token]]
        if case == ALL_CAPITALS:
            return self._upper(text)
        return self._upper(text[0], title=True) + text[1:] if case == CAPITAL else text

    def with_apostrophes(self, token: int, text: str, original: str) -> str:
        """The text with its token's clitics, and the apostrophe that the writer uses there."""
        if sides := self.evidence.forms.clitics.get(self.form[token]):
            text = text.join(sides)
        if "'" not in text and "’" not in text:
            return text
        if not any(sign in original for sign in APOSTROPHES + "&"):
            whole, start = self.texts[self.text[token]], self.start[token]
            nearby = _APOSTROPHE_IN_WORD.search(
                whole, max(start - _NEARBY_CHARACTERS, 0), start + _NEARBY_CHARACTERS
            )
            original = nearby[0] if nearby else original
        return restyle(original, text)

    def _spelling(self, token: int, row: int) -> str:
        spelling = self.choices.indexes[self._source[row]].spelling(self._rank[row])
        if (
            self._region[row]
            and self._region[row] == -self._habits[self.text[token] - self.text[0]]
        ):
            for twin, _ in self.sources.profile.regional_twins([spelling.lower()]).values():
                return twin if spelling.islower() else twin.capitalize()
        return spelling

    @functools.cached_property
    def _habits(self) -> list[int]:
        """The region whose spellings each text gets, or 0. A model's own dictionary has its own."""
        leans = np.sign(self.evidence.regional_leans() + self._history_lean)
        if self.region or self.sources.main.dictionaries.own:
            leans[:] = self.region
        return leans.astype(int).tolist()  # type: ignore[no-any-return]

    def _upper(self, text: str, title: bool = False) -> str:
        for capital, small in reversed(self.sources.language.case_pairs):
            text = text.replace(small, capital)
        if title or text.isascii():
            return text.title() if title else text.upper()
        # Greek drops its accents in a word of capitals.
        bare = _GREEK_ACCENT.sub("", unicodedata.normalize("NFD", text.upper()))
        return unicodedata.normalize("NFC", bare)
