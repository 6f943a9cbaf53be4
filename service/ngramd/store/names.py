"""What a file's name says about the model in it."""

import os
from pathlib import PurePath

from ngramd.errors import InvalidInput
from ngramd.text.locations import is_compressed, plain_name, public_name

PathName = str | os.PathLike[str]

MODEL_SUFFIX = ".ngram"

_ARPA_SUFFIXES = (".arpa", ".iarpa", ".lm")
_BINARY_SUFFIXES = (".bin", ".binary", ".klm")


def model_name(path: PathName) -> str | None:
    """The name under which a file is served, or None if it is not named as a model."""
    file = plain_name(os.fspath(path))
    suffix, stem = file.suffix.lower(), PurePath(file.stem)
    if suffix not in (MODEL_SUFFIX, ".arpa", *_BINARY_SUFFIXES) or file.name.startswith("."):
        return None
    # A binary is often named after the file that it was built from, as en.arpa.bin is.
    is_doubled = suffix in _BINARY_SUFFIXES and stem.suffix.lower() in _ARPA_SUFFIXES
    return stem.stem if is_doubled else stem.name


def is_named_as_imported(path: PathName) -> bool:
    """Whether a name is one that other programs give their models."""
    return plain_name(os.fspath(path)).suffix.lower() in (*_ARPA_SUFFIXES, *_BINARY_SUFFIXES)


def check_model_output(output: PathName) -> None:
    """Refuse a name that would pass the model off as something else."""
    name = os.fspath(output)
    if plain_name(name).suffix.lower() in _ARPA_SUFFIXES or is_compressed(name):
        raise InvalidInput(
            f"A model cannot be written as {public_name(name)}: name it NAME.ngram. "
            "You can then compress it, or make an ARPA file with `ngramd export`.",
            "output",
        )


def check_arpa_output(output: str) -> None:
    if plain_name(output).suffix.lower() == MODEL_SUFFIX:
        raise InvalidInput(
            f"An ARPA file cannot be written as {public_name(output)}: name it NAME.arpa.", "output"
        )
