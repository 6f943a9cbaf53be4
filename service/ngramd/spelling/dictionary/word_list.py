"""Lists of words with optional counts: as people save them, and as a model file stores them."""

import functools
from collections import Counter
from collections.abc import Collection, Mapping

import regex
import xxhash

from ngramd.spelling.dictionary.dictionary import standard_form

_NUMBER = r"\d{1,3}(?:,\d{3}){1,5}|\d{1,18}(?:\.\d+)?(?:[eE][-+]?\d\d?)?"
_ITEM = regex.compile(
    rf"""(?P<number>{_NUMBER})(?![\w'-]) | (?P<word>\w++(?:['.·-]\w++)*+)""", regex.VERBOSE
)
_FIELD_END = regex.compile(r"[\t,;]")
# Comments, and what LibreOffice, Aspell and Chrome put around the words that a user has added.
_NO_ENTRY = regex.compile(
    r"""\A OOoUserDict1 (?s:.*?) \n--- | \A personal_ws-.* | ^checksum_v1[ ]=.* | (?<!\S)\#.*""",
    regex.VERBOSE | regex.MULTILINE,
)
_LARGEST_COUNT = 1 << 50


class WordList:
    compounds = False

    def __init__(self, counts: Mapping[str, int], unsuggested: Collection[str] = ()) -> None:
        self._counts = counts
        self._unsuggested = unsuggested

    @functools.cached_property
    def fingerprint(self) -> str:
        unsuggested = "\n".join(sorted(self._unsuggested)).encode()
        return xxhash.xxh3_128_hexdigest(pack_words(self._counts) + unsuggested)

    def accepts(self, word: str) -> bool:
        if word.isupper():
            return word in self._in_capitals
        spellings = word, word[0].lower() + word[1:]
        return any(each in self._counts or each in self._unsuggested for each in spellings)

    def words(self) -> dict[str, int]:
        return {word: n for word, n in self._counts.items() if word not in self._unsuggested}

    def unsuggested(self) -> set[str]:
        return set(self._unsuggested)

    @functools.cached_property
    def _in_capitals(self) -> set[str]:
        return {word.upper() for word in (*self._counts, *self._unsuggested)}


class StoredWordList(WordList):
    """A list in the bytes of `pack_words`, which are read only once a word is wanted."""

    def __init__(self, data: bytes | memoryview) -> None:
        self._data = data
        self._unsuggested = ()

    @functools.cached_property
    def fingerprint(self) -> str:
        return xxhash.xxh3_128_hexdigest(self._data)

    @functools.cached_property
    def _counts(self) -> Mapping[str, int]:  # type: ignore[override]
        fields = str(self._data, "utf-8").split()
        return dict(zip(fields[::2], map(int, fields[1::2]), strict=True))


def pack_words(counts: Mapping[str, int]) -> bytes:
    return "".join(f"{word}\t{counts[word]}\n" for word in sorted(counts)).encode()


def parse_words(text: str) -> dict[str, int]:
    """The words of a list. Each word of a phrase is one, and a word without a count has 0."""
    text = _NO_ENTRY.sub("", standard_form(text))
    lines = (text.lower() if text.isupper() else text).split("\n")
    entries = [entry for entry in map(_parse_line, lines) if entry[0]]
    # A table's header is the one line without a count.
    if len(entries) > 1 and len(entries[0][0]) > 1 and entries[0][1] is None:
        entries = entries[all(count is not None for _, count in entries[1:]) :]
    counts: Counter[str] = Counter()
    for words, count in entries:
        counts.update(dict.fromkeys(words, count or 0))
    return dict(counts)


def _parse_line(line: str) -> tuple[list[str], int | None]:
    """The count is the first number after the word, or else the one before it, as uniq -c has."""
    if line.isalpha():
        return [line], None
    items = list(_ITEM.finditer(line))
    words = [item for item in items if item["word"] and not item["word"].isdigit()]
    numbers = [item for item in items if item["number"]]
    if not words or not numbers:
        return [word[0] for word in words], None
    number = next((n for n in numbers if n.start() > words[0].start()), numbers[-1])
    count = min(round(float(number[0].replace(",", ""))), _LARGEST_COUNT)
    # A table's other columns, such as a part of speech, hold no entries. One line of JSON does.
    field_end = None if line.startswith("{") else _FIELD_END.search(line, words[0].end())
    return [word[0] for word in words if not field_end or word.end() <= field_end.start()], count
