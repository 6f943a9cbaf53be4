"""KenLM looks words up by their MurmurHash64A, so a file may leave the words themselves out."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ngramd.errors import InvalidInput
from ngramd.formats.backoff import ModelFile
from ngramd.formats.binary import BinaryFile
from ngramd.jit import Bytes, Integers, helper, kernel
from ngramd.machine import load_int64
from ngramd.text.decoding import decode, find_encoding, whole_lines
from ngramd.text.files import open_files
from ngramd.text.locations import display_name
from ngramd.text.plain_text import checked_bytes
from ngramd.text.sources import Part, naming_file
from ngramd.text.tokenizer import BOS, EOS, UNK

Hashes = NDArray[np.uint64]

_MULTIPLIER = np.uint64(0xC6A4A7935BD1E995)
_SHIFT = np.uint64(47)
_FIELD = re.compile(rb'[^\s,;"]+')  # of CSV or JSON


def take_words(binary: BinaryFile, hashes: Hashes) -> list[bytes]:
    """The words that end a file. `hashes` are those of ids 1 and up, as <unk> has none."""
    words = binary.take_words(len(hashes) + 1, binary.size - binary.position)
    are_right = words[0] == UNK.encode() and np.array_equal(hash_words(words[1:]), hashes)
    binary.check(are_right, "its words are not those that its vocabulary holds")
    return words


def find_words(file: ModelFile, hashes: Hashes) -> list[bytes]:
    """Name the words from a list or a table, or from any text that has them all."""
    name = display_name(file.path)
    if file.word_list is None:
        raise InvalidInput(
            f"{name} holds only hashes of its words. Convert it with `ngramd import --word-list "
            "FILE`, where FILE is its vocabulary or the text that it was trained on.",
            "word_list",
        )
    unnamed = dict(zip(hashes.tolist(), range(1, len(hashes) + 1), strict=True))
    words = [UNK.encode()] * (len(hashes) + 1)
    for listed in _possible_words(file.word_list, file.encoding):
        for word, hash_ in zip(listed, hash_words(listed).tolist(), strict=True):
            if hash_ in unnamed:
                words[unnamed.pop(hash_)] = word
    if unnamed:
        raise InvalidInput(
            f"{display_name(file.word_list)} lacks {len(unnamed):,} of the {len(hashes):,} words "
            f"of {name}. Give the list that the model was built with, or the text that it was "
            "trained on, with the same capitals and encoding.",
            "word_list",
        )
    return words


def _possible_words(path: str, encoding: str) -> Iterator[list[bytes]]:
    """What is no word of the model matches no hash, so a line may be split in two ways at once."""
    codec = find_encoding(encoding).codec_info.name
    for file in open_files(path):
        with naming_file(Part(file.name)):
            for text in whole_lines(decode(checked_bytes(file.chunks(), encoding), encoding)):
                spaced = {*f"{text} {BOS} {EOS}".encode(codec, "replace").split()}
                yield list(spaced.union(_FIELD.findall(b" ".join(spaced))))


def hash_words(words: list[bytes]) -> Hashes:
    text = np.frombuffer(b"".join([*words, bytes(8)]), np.uint8)
    return _murmur_hashes(text, np.fromiter(map(len, words), np.int64, len(words)))


@helper
def _mix(number: np.uint64) -> np.uint64:
    return (number ^ number >> _SHIFT) * _MULTIPLIER


@kernel
def _murmur_hashes(text: Bytes, lengths: Integers) -> Hashes:
    hashes, start = np.empty(len(lengths), np.uint64), 0
    for word, length in enumerate(lengths):
        state, rest = np.uint64(length) * _MULTIPLIER, length % 8
        for at in range(start, start + length - rest, 8):
            state = (state ^ _mix(np.uint64(load_int64(text, at)) * _MULTIPLIER)) * _MULTIPLIER
        start += length
        if rest:
            tail = load_int64(text, start - rest) & (1 << 8 * rest) - 1
            state = (state ^ np.uint64(tail)) * _MULTIPLIER
        state = _mix(state)
        hashes[word] = state ^ state >> _SHIFT
    return hashes
