"""Putting spelling errors into clean sentences, so that the corrector's weights can be fitted."""

import random
import re
import string
from collections import defaultdict
from collections.abc import Iterator

from benchmarks.accuracy.web_documents import Document, Error
from benchmarks.fitting.learn_edit_costs import Step, edits_in
from ngramd.spelling.error_model.edit_costs import LONGEST_PIECE, WORD_EDGE

# Each sentence gets one listed misspelling. The other rates are assumptions: of a new misspelling
# for each letter past a word's third, and of a slip and of a wrong space for each word.
NEW_MISSPELLINGS, SLIPS, SPACES = 0.003, 0.003, 0.001
# The shares of apostrophes left out, and of sentences typed without capitals.
APOSTROPHES, LOWER_CASE = 0.05, 0.15

_WORD = re.compile(r"(?<![^\s\"(])[A-Za-z][a-z]*(?:'[a-z]+)?(?=[.,;:!?\")]*(?:\s|$))")


class Writer:
    """Makes the misspellings in a list of (typed, meant) pairs, and others like them."""

    def __init__(self, pairs: list[Step], seed: int) -> None:
        self.pairs, self.random = pairs, random.Random(seed)
        self.edits = defaultdict(list)
        for typed, meant in pairs:
            for piece, written in edits_in(meant, typed):
                self.edits[piece].append(written)

    def write(self, sentences: list[str]) -> Iterator[Document]:
        """For each pair, one of the sentences that have its word."""
        places = defaultdict(list)
        for sentence in sentences:
            for word in _WORD.finditer(sentence):
                places[word[0].lower()].append((sentence, word.start()))
        for typed, meant in self.pairs:
            if meant in places:
                text, errors = self._type(*self.random.choice(places[meant]), typed)
                yield Document(text.lower() if self.random.random() < LOWER_CASE else text, errors)

    def retype(self, text: str) -> Document:
        """A whole document, by a writer who makes from a tenth to three times the usual errors."""
        return self._type(text, -1, "", 10 ** self.random.uniform(-1, 0.5))

    def _type(self, sentence: str, place: int, misspelling: str, rate: float = 1) -> Document:
        text, done, errors = "", 0, []
        for word in _WORD.finditer(sentence):
            meant = typed = word[0].lower()
            following = _WORD.match(sentence, word.end() + 1)
            if word.start() == place:
                typed = misspelling
            elif self.random.random() < rate * NEW_MISSPELLINGS * (len(meant) - 3):
                typed = self._misspell(meant)
            elif "'" in meant and self.random.random() < APOSTROPHES:
                typed = meant.replace("'", "")
            elif self.random.random() < rate * SLIPS:
                typed = self._slip(meant)
            elif self.random.random() < rate * SPACES and following:
                meant = sentence[word.start() : following.end()].lower()
                typed = meant.replace(" ", "")
            elif self.random.random() < rate * SPACES and len(meant) > 1:
                cut = self.random.randrange(1, len(meant))
                typed = f"{meant[:cut]} {meant[cut:]}"
            if typed not in ("", meant) and word.start() >= done:
                text += sentence[done : word.start()]
                errors.append(Error(len(text), len(text) + len(typed), meant))
                text += typed.capitalize() if word[0].istitle() else typed
                done = word.start() + len(meant)
        return Document(text + sentence[done:], errors)

    def _misspell(self, word: str) -> str:
        """The word with an edit that a listed misspelling has among the same letters."""
        edged = WORD_EDGE + word + WORD_EDGE
        options = [
            edged[:start] + written + edged[start + LONGEST_PIECE :]
            for start in range(len(edged) - LONGEST_PIECE + 1)
            for written in self.edits.get(edged[start : start + LONGEST_PIECE], ())
        ]
        return self.random.choice(options or [word]).replace(WORD_EDGE, "")

    def _slip(self, word: str) -> str:
        """The word with a letter left out, replaced, added or swapped with the next."""
        place = self.random.randrange(len(word))
        head, letter, tail = word[:place], word[place], word[place + 1 :]
        other = self.random.choice(string.ascii_lowercase)
        changes = [tail, other + tail, other + letter + tail, tail[:1] + letter + tail[1:]]
        return head + self.random.choice(changes)
