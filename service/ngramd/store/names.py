"""What a file's name says about the model in it."""

import os
from pathlib import Path

from ngramd.errors import InvalidInput
from ngramd.text.files import is_compressed

PathName = str | os.PathLike[str]


def model_name(path: PathName) -> str | None:
    """The name under which a file is served, or None if it is not named as a model."""
    file = _uncompressed_name(path)
    is_model = file.suffix.lower() in (".ngram", ".arpa") and not file.name.startswith(".")
    return file.stem if is_model else None


def is_arpa(path: PathName) -> bool:
    return _uncompressed_name(path).suffix.lower() in (".arpa", ".iarpa", ".lm")


def check_model_output(output: PathName) -> None:
    """Refuse a name under which the model would be read back as something else."""
    if is_arpa(output) or is_compressed(os.fspath(output)):
        raise InvalidInput(
            f"A model cannot be written as {Path(output).name}: name it NAME.ngram. "
            "You can then compress it, or make an ARPA file with `ngramd export`.",
            "output",
        )


def check_arpa_output(output: PathName) -> None:
    if model_name(output) and not is_arpa(output):
        raise InvalidInput(
            f"An ARPA file cannot be written as {Path(output).name}: name it NAME.arpa.", "output"
        )


def _uncompressed_name(path: PathName) -> Path:
    file = Path(path)
    return file.with_suffix("") if is_compressed(file.name) else file
