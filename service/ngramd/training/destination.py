"""Where a model or an export goes, locally or on shared storage, once it is whole."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, cast

from ngramd.errors import InvalidInput
from ngramd.store.output import refuse_existing, reporting_full_disk
from ngramd.text.locations import display_name, is_url, locate, reporting_unreadable
from ngramd.training.scratch import scratch_folder


@dataclass(frozen=True)
class Destination:
    """Temporary files go beside the output, unless `temp_dir` says where."""

    output: str | os.PathLike[str]
    force: bool = False
    temp_dir: str | os.PathLike[str] | None = None

    def check(self) -> None:
        output = os.fspath(self.output)
        with reporting_unreadable(output):
            file_system, path = locate(output)
            if file_system.isdir(path):
                name = display_name(output)
                raise InvalidInput(f"{name} is a folder: name a file in it.", "output")
            refuse_existing(display_name(output), file_system.exists(path), self.force)

    @property
    def folder(self) -> str:
        output = os.fspath(self.output)
        return output.rpartition("/")[0] if is_url(output) else str(Path(output).parent)

    @contextlib.contextmanager
    def staging(self) -> Iterator[str]:
        """A temporary folder beside the output, in which to write it."""
        self.check()
        name = display_name(os.fspath(self.output))
        with (
            reporting_full_disk(f"{name} and its temporary files"),
            scratch_folder(self.folder) as folder,
        ):
            yield folder

    def publish(self, draft: str) -> None:
        """Make a finished file in the staging folder the output."""
        self.check()
        file_system, finished = locate(draft)
        file_system.mv(finished, locate(os.fspath(self.output))[1])


@contextlib.contextmanager
def writing_model(path: str) -> Iterator[BinaryIO]:
    """A local file for a new model. Object storage allows no writing out of order, nor reading."""
    if is_url(path):
        with tempfile.NamedTemporaryFile() as local:
            yield cast(BinaryIO, local)
            file_system, inner_path = locate(path)
            file_system.put_file(local.name, inner_path)
    else:
        with Path(path).open("xb+") as file:
            yield file
            os.fsync(file.fileno())
