"""What a file's name says about the model in it."""

import os

from ngramd.errors import InvalidInput
from ngramd.text.locations import is_compressed, plain_name, public_name

PathName = str | os.PathLike[str]

MODEL_SUFFIX = ".ngram"

_SERVED_SUFFIXES = (MODEL_SUFFIX, ".arpa")


def model_name(path: PathName) -> str | None:
    """The name under which a file is served, or None if it is not named as a model."""
    file = plain_name(os.fspath(path))
    is_model = file.suffix.lower() in _SERVED_SUFFIXES and not file.name.startswith(".")
    return file.stem if is_model else None


def is_arpa(path: PathName) -> bool:
    return plain_name(os.fspath(path)).suffix.lower() in (".arpa", ".iarpa", ".lm")


def check_model_output(output: PathName) -> None:
    """Refuse a name that would pass the model off as something else."""
    if is_arpa(output) or is_compressed(os.fspath(output)):
        raise InvalidInput(
            f"A model cannot be written as {public_name(os.fspath(output))}: name it NAME.ngram. "
            "You can then compress it, or make an ARPA file with `ngramd export`.",
            "output",
        )


def check_arpa_output(output: str) -> None:
    if plain_name(output).suffix.lower() == MODEL_SUFFIX:
        raise InvalidInput(
            f"An ARPA file cannot be written as {public_name(output)}: name it NAME.arpa.", "output"
        )
