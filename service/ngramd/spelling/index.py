"""All that the speller derives from a vocabulary: built once, and mapped by every process."""

import functools
import typing
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash
from filelock import FileLock
from numpy.typing import NDArray

from ngramd.errors import InvalidInput
from ngramd.jit import Floats, Ids, Integers
from ngramd.query.mixture import MixtureScorer
from ngramd.query.scorer import Scorer
from ngramd.resources import cache_folder
from ngramd.spelling.candidates import (
    Candidates,
    Suggestible,
    Typed,
    make_suggestible,
    no_candidates,
    search,
)
from ngramd.spelling.error_model import error_model
from ngramd.spelling.letters import fold, script, spell
from ngramd.spelling.lexicon import Lexicon, make_lexicon
from ngramd.spelling.novelty import count_letters
from ngramd.spelling.pieces import is_word
from ngramd.spelling.sounds import sounds_of
from ngramd.store.file import FileWriter, map_file, view_array
from ngramd.store.output import replacing
from ngramd.text.tokenizer import MARKERS

# Context can make up for this much less promise than the typed word has, in log10.
KNOWN_WORD_MARGIN = 3.5

_SUGGESTIBLE_WORDS = 200_000
_COMMON_WORDS = 30_000
# A script is the model's own if it writes this share of the text.
_SCRIPT_SHARE = 0.02
_NOT_ALPHABETS = {"CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR"}
_RAREST = 1e-12


class Index(NamedTuple):
    lexicon: Lexicon
    suggestible: Suggestible
    common: Candidates  # for the first ranks, which are most of any text
    suspicion: Floats  # by rank: its best candidate's promise less its own, if that is positive
    letter_counts: Ids
    scripts: Ids  # a letter of each of the model's alphabets


def open_index(scorer: Scorer) -> Index:
    """The scorer's index, which is built if the cache folder lacks it."""
    if scorer.tokenizer.name == "characters":
        raise InvalidInput(
            "A model of characters has no words to offer. "
            "Use one trained with the `words` or `whitespace` tokenizer.",
            "model",
        )
    path = cache_folder("spelling") / f"{scorer.fingerprint}.{_recipe()}.index"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                _write(build_index(scorer.vocabulary.words(), _frequencies(scorer)), path)
    return _map(path)


def _frequencies(scorer: Scorer) -> Floats:
    """A mixture has one index whatever its weights, so its parts count equally."""
    if isinstance(scorer, MixtureScorer):
        scorer = MixtureScorer([(part.scorer, 1 / len(scorer.parts)) for part in scorer.parts])
    return scorer.frequencies()


def build_index(vocabulary: list[str], frequencies: Floats) -> Index:
    commonest: dict[str, int] = {}
    for word in np.argsort(-frequencies, kind="stable").tolist():
        if vocabulary[word] not in MARKERS and "\n" not in vocabulary[word]:
            commonest.setdefault(fold(vocabulary[word]), word)
    words, ids = list(commonest), np.array(list(commonest.values()), np.int32)
    lexicon = make_lexicon(words, ids, np.maximum(frequencies[ids], _RAREST))

    ranks = np.flatnonzero([is_word(word) for word in words])[:_SUGGESTIBLE_WORDS]
    spellings = spell([words[rank] for rank in ranks.tolist()])
    sounds = sounds_of(spellings)
    suggestible = make_suggestible(spellings, sounds, ranks)

    own = lexicon.log10_frequency[ranks]
    floors = own - KNOWN_WORD_MARGIN * (ranks < _COMMON_WORDS)
    typed = Typed(spellings, sounds, np.ones(len(ranks), np.bool_), floors)
    found = search(lexicon, suggestible, error_model(), typed)
    suspicion = np.zeros(len(words))
    promise = lexicon.standing[found.ranks[:, 0]] - found.costs[:, 0]
    suspicion[ranks] = np.maximum(promise - own, 0)
    return Index(
        lexicon,
        suggestible,
        _common_rows(found, ranks, min(len(words), _COMMON_WORDS)),
        suspicion,
        count_letters(spellings),
        _scripts(words[:_COMMON_WORDS], frequencies[ids]),
    )


def _common_rows(found: Candidates, ranks: Integers, count: int) -> Candidates:
    rows = no_candidates(count)
    for stored, column in zip(rows, found, strict=True):
        stored[ranks[ranks < count]] = column[ranks < count]
    return rows


def _scripts(words: list[str], frequencies: Floats) -> Ids:
    shares: Counter[str] = Counter()
    letters = {}
    for word, frequency in zip(words, frequencies.tolist(), strict=False):
        if word[:1].isalpha():
            shares[script(word[0])] += frequency
            letters[script(word[0])] = ord(word[0])
    own = {name for name, share in shares.items() if share >= _SCRIPT_SHARE * shares.total()}
    return np.array(sorted(letters[name] for name in own - _NOT_ALPHABETS), np.int32)


@functools.cache
def _recipe() -> str:
    """A hash of the code and costs that an index is made by, so that none outlives them."""
    files = sorted(Path(__file__).parent.glob("*.*"))
    files = [f for f in files if f.stem in "keys distance candidates edit_costs error_model index letters lexicon novelty sounds tables".split()]  # TUNING
    return xxhash.xxh3_64_hexdigest(b"".join(file.read_bytes() for file in files))


def _write(index: Index, path: Path) -> None:
    with replacing(path, force=True) as file:
        writer = FileWriter(file)
        layouts = []
        for number, array in enumerate(_arrays(index)):
            writer.add(str(number), array)
            layouts.append((array.dtype.str, array.shape))
        writer.finish({"layouts": layouts})


@functools.lru_cache(maxsize=8)
def _map(path: Path) -> Index:
    description, extents, memory = map_file(path)
    arrays = (
        view_array(memory, extents[str(number)], dtype).reshape(shape)
        for number, (dtype, shape) in enumerate(description["layouts"])
    )
    return typing.cast(Index, _assemble(Index, arrays))


def _arrays(value: Any) -> Iterator[NDArray[Any]]:
    """The arrays in nested named tuples, in order."""
    if isinstance(value, tuple):
        for field in value:
            yield from _arrays(field)
    else:
        yield value


def _assemble(kind: Any, arrays: Iterator[NDArray[Any]]) -> Any:
    """The inverse of _arrays."""
    if not hasattr(kind, "_fields"):
        return next(arrays)
    return kind(*(_assemble(field, arrays) for field in typing.get_type_hints(kind).values()))
