"""Telling the typos in a list of English word frequencies from the words that a dictionary lacks.

Frequencies are on the Zipf scale: the log10 of a word's count in a billion.
"""

import re
from collections.abc import Iterator, Mapping, Set

# Among rarer words, typos are too many and too varied to be told apart.
LEAST_ZIPF = 2.0
# No slip of one letter is as common as this.
_SURE_ZIPF = 3.7
# From here on, a word with no vowel is an abbreviation, such as `thx`.
_ABBREVIATION_ZIPF = 3.0
# Only words as common as `fact` are often run together with a grammar word.
_PART_ZIPF = 5.0
_LEADING = ("a", "after", "all", "as", "at", "each", "even", "every", "in", "no", "of", "the", "to")
_TRAILING = ("of", "so", "the", "to", "with", "you")
# Shorter words share their consonants by chance.
_SHORTEST_SPELT_BY_EAR = 7

_STRETCHED = re.compile(r"(.)\1\1")
_VOWELS = re.compile(r"(?<=.)[aeiouy]+")
_DOUBLED = re.compile(r"(.)\1")


class SlipFinder:
    def __init__(self, right_words: Set[str], zipf: Mapping[str, float]) -> None:
        self._zipf = zipf
        self._right = {word: zipf[word] for word in zipf if word in right_words}
        # By each pattern that it fits, the frequency of the commonest right word.
        self._commonest: dict[str, float] = {}
        for word, frequency in reversed(self._right.items()):
            if frequency > _most_rival_zipf(LEAST_ZIPF):
                self._commonest.update(dict.fromkeys(_patterns(word), frequency))

    def is_slip(self, word: str) -> bool:
        frequency = self._zipf[word]
        if _STRETCHED.search(word) or self._is_run_together(word) or self._is_clipped(word):
            return True
        is_abbreviation = frequency >= _ABBREVIATION_ZIPF and not re.search("[aeiouy]", word)
        if len(word) > 2 and (frequency >= _SURE_ZIPF or is_abbreviation):
            return False
        return max(self._rivals(word)) > _most_rival_zipf(frequency)

    def _rivals(self, word: str) -> Iterator[float]:
        """The frequencies of the right words that are one edit away, or that sound the same."""
        for pattern in _patterns(word):
            yield self._commonest.get(pattern, 0)
        for at in range(len(word) + 1):
            head, tail = word[:at], word[at:]
            yield self._commonest.get(f"{head}?{tail}", 0)
            yield self._right.get(head + tail[1:], 0)
            yield self._right.get(head + tail[1::-1] + tail[2:], 0)

    def _is_run_together(self, word: str) -> bool:
        """Whether it is a common word with a grammar word, as `alot` and `thankyou` are."""
        rests = [word.removeprefix(first) for first in _LEADING if word.startswith(first)]
        rests += [word.removesuffix(last) for last in _TRAILING if word.endswith(last)]
        return any(len(rest) > 1 and self._right.get(rest, 0) >= _PART_ZIPF for rest in rests)

    def _is_clipped(self, word: str) -> bool:
        """Whether it is commoner with an apostrophe, as `dont` is, or a last g, as `goin` is."""
        whole = [f"{word[:at]}'{word[at:]}" for at in (-1, -2)] + [word + "g"] * word.endswith("in")
        return any(self._right.get(each, 0) > self._zipf[word] for each in whole)


def _most_rival_zipf(frequency: float) -> float:
    """How common a like word may be without explaining this one away.

    That is 5 times as common for the rarest words, and 50 times for those of one in a million.
    """
    return 2 * frequency - 1.3


def _patterns(word: str) -> list[str]:
    """The word with `?` for each letter in turn and, if it is long, its bare consonants."""
    patterns = [f"{word[:at]}?{word[at + 1 :]}" for at in range(len(word))]
    if len(word) >= _SHORTEST_SPELT_BY_EAR:
        patterns.append(_VOWELS.sub("", _DOUBLED.sub(r"\1", word)))
    return patterns
