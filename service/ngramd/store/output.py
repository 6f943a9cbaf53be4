"""Replacing an output only once its successor is whole."""

import contextlib
import errno
import os
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from ngramd.errors import InvalidInput, OutOfRoom


def refuse_existing(name: object, exists: bool, force: bool) -> None:
    if exists and not force:
        raise InvalidInput(f"{name} exists: pass --force to replace it.", "output")


@contextlib.contextmanager
def reporting_unwritable(folder: object) -> Iterator[None]:
    """For the first write in a folder, whose failure would name only a hidden temporary file."""
    try:
        with reporting_full_disk(folder):
            yield
    except OSError as error:
        reason = error.strerror or error
        raise InvalidInput(f"Cannot write in {folder}: {reason}. Choose another folder.") from None


@contextlib.contextmanager
def reporting_full_disk(place: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise OutOfRoom(
            f"No room is left for {place} ({error.strerror}). "
            "Free some space, write elsewhere, or prune the model."
        ) from None


@contextlib.contextmanager
def replacing(output: Path, force: bool) -> Iterator[BinaryIO]:
    """A file that becomes `output` if the block ends well, and otherwise vanishes."""
    refuse_existing(output, output.exists(), force)
    draft = output.parent / f".{uuid.uuid4().hex}.partial"
    with reporting_unwritable(output.parent):
        output.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(exist_ok=False)
    try:
        with reporting_full_disk(output), draft.open("rb+") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        refuse_existing(output, output.exists(), force)
        draft.replace(output)
    finally:
        draft.unlink(missing_ok=True)
