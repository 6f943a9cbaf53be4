"""Users' dictionary files as a model file's attachments, and a dictionary from those again.

An attachment is named after its content, so those of a base model and new ones can be merged.
"""

import os
import re
from collections.abc import Iterable, Mapping

from ngramd.errors import InvalidInput, UnreadableFile
from ngramd.spelling.dictionary.dictionary import Dictionary, Part
from ngramd.spelling.dictionary.hunspell import Hunspell
from ngramd.spelling.dictionary.hunspell_files import declared_encoding
from ngramd.spelling.dictionary.word_list import StoredWordList, pack_words, parse_words
from ngramd.text.decoding import BadFile, BadLine, decode
from ngramd.text.files import read_whole
from ngramd.text.locations import display_name
from ngramd.text.plain_text import checked_bytes

_FOLDER = "dictionary/"
_HUNSPELL_SUFFIX = re.compile(r"\.(?:dic|aff)(?=(?:\.\w{2,3})?(?:\?.*)?$)")
_HUNSPELL_START = re.compile(rb"(?:\xef\xbb\xbf)?\d+[^\n]*\n[^/]*/")  # a count, and later a flag
_UNDECODED = re.compile("[\udc80-\udcff]")


def read_dictionaries(
    paths: Iterable[str | os.PathLike[str]], encoding: str = "utf-8"
) -> dict[str, bytes]:
    """`encoding` is that of word lists without a byte order mark. Hunspell's files name theirs."""
    attachments: dict[str, bytes] = {}
    for path in [os.fspath(path) for path in paths]:
        dic_path = _HUNSPELL_SUFFIX.sub(".dic", path)
        data, name = read_whole(dic_path), display_name(dic_path)
        if (aff := _read_aff(path, data)) is not None:
            attachments |= _attach_hunspell(aff, data, name)
        else:
            attachments |= _attach_word_list(data, name, encoding)
    return attachments


def open_dictionary(attachments: Mapping[str, bytes | memoryview]) -> Dictionary | None:
    parts: list[Part] = []
    for name in sorted(name for name in attachments if name.startswith(_FOLDER)):
        stem, _, kind = name.rpartition(".")
        if kind == "words":
            parts.append(StoredWordList(attachments[name]))
        elif kind == "dic":
            compounds = f"{stem}.compounds" in attachments
            parts.append(Hunspell(attachments[f"{stem}.aff"], attachments[name], compounds))
    return Dictionary(parts) if parts else None


def _read_aff(path: str, dic: bytes) -> bytes | None:
    """None for a word list, which word processors also call .dic."""
    if not _HUNSPELL_SUFFIX.search(path):
        return None
    try:
        return read_whole(_HUNSPELL_SUFFIX.sub(".aff", path))
    except UnreadableFile as error:
        if _HUNSPELL_START.match(dic):
            raise UnreadableFile(
                f"{display_name(path)} is a Hunspell dictionary, which needs its .aff file beside "
                f"it. {error}"
            ) from error
        return None


def _attach_hunspell(aff: bytes, dic: bytes, name: str) -> dict[str, bytes]:
    hunspell = Hunspell(aff, dic)
    try:
        encoding = declared_encoding(aff)
        stems = "\n".join(stem for stem, _ in hunspell.parsed[1])
        compounds = hunspell.has_unlisted_words()
    except (LookupError, ValueError, TypeError, re.error) as error:  # spylls checks nothing
        raise _refusal(
            f"{name} and its .aff file are not a Hunspell dictionary that can be read ({error}): "
            "get both files again."
        ) from error
    is_utf8 = not dic.isascii() and not _UNDECODED.search(dic.decode(errors="surrogateescape"))
    if "\0" in stems or _UNDECODED.search(stems) or (is_utf8 and encoding != "utf-8"):
        raise _refusal(
            f"{name} is not in {encoding}, as its .aff file says: save both files as UTF-8, with "
            "the line SET UTF-8 in the .aff file."
        )
    if not stems:
        raise _refusal(f"{name} has no words: get the file again.")
    stem = _FOLDER + hunspell.fingerprint
    marker = {f"{stem}.compounds": b"1"} if compounds else {}
    return {f"{stem}.aff": aff, f"{stem}.dic": dic, **marker}


def _attach_word_list(data: bytes, name: str, encoding: str) -> dict[str, bytes]:
    try:
        text = "".join(decode(checked_bytes(iter([data]), encoding), encoding))
    except BadLine as error:
        raise _refusal(f"{name}, line {error.line}: {error.problem}") from error
    except BadFile as error:
        raise _refusal(f"{name}: {error}") from error
    if not (words := parse_words(text)):
        raise _refusal(f"{name} has no words: put one on each line, with a count if you have one.")
    packed = pack_words(words)
    return {f"{_FOLDER}{StoredWordList(packed).fingerprint}.words": packed}


def _refusal(message: str) -> InvalidInput:
    return InvalidInput(message, "dictionary")
