"""The files of the models folder, and their private copies in the cache folder.

Kernels trust what they map, and operators write over files that are in use. So the service never
maps the models folder. A copy is made from one state of one file, is verified, and never changes.
"""

import contextlib
import functools
from pathlib import Path

from ngramd.disk_cache import derived_path, file_state, open_derived
from ngramd.errors import UnreadableFile
from ngramd.model import Model, converted_path, load, model_name, needs_conversion
from ngramd.store.names import MODEL_SUFFIX
from ngramd.store.output import reporting_full_disk
from ngramd.text.files import read_chunks
from ngramd.web.models.jobs import Job

_CHUNK_BYTES = 1 << 22


def list_sources(folder: Path) -> dict[str, list[Job]]:
    """The files that claim each model name, a .ngram file first, each with its copy's path."""
    sources: dict[str, list[Job]] = {}
    for path in folder.iterdir() if folder.exists() else ():
        with contextlib.suppress(UnreadableFile, FileNotFoundError):  # It has just been removed.
            if (name := model_name(path)) and path.is_file():
                sources.setdefault(printable(name), []).append(_job(path, file_state(path)))
    for jobs in sources.values():
        jobs.sort(key=lambda job: (MODEL_SUFFIX not in job.source.suffixes, job.source))
    return sources


def make_copy(source: Path) -> Model:
    def copy(draft: Path) -> None:
        with reporting_full_disk("its copy in the cache folder"), draft.open("wb") as file:
            file.writelines(read_chunks(str(source), _CHUNK_BYTES))
        load(draft)

    if needs_conversion(source):
        return load(source)
    return open_derived(_copy_path(source), copy, lambda path: load(path, verify=False))


def printable(name: str) -> str:
    """A file's name need not be UTF-8, but JSON must be."""
    return name.encode(errors="replace").decode()


@functools.lru_cache(10_000)
def _job(source: Path, _state: object) -> Job:
    """Telling a file's format means reading it, so that is done once for each of its states."""
    return Job("copy", source, _copy_path(source), source.stat().st_size)


def _copy_path(source: Path) -> Path:
    if needs_conversion(source):
        return converted_path(source)
    # With the operator's name for the file, errors about the copy make sense to the operator.
    return derived_path(f"{model_name(source)}.ngram", file_state(source))
