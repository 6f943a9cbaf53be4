"""The files in a zip or tar archive, less the hidden ones, as in a folder."""

import tarfile
import zipfile
from collections.abc import Generator
from pathlib import PurePath
from stat import S_ISLNK
from typing import IO

from ngramd.text.listing import is_hidden
from ngramd.text.locations import display_name, plain_name

Members = Generator[tuple[str, IO[bytes]], None, None]

_TAR_SUFFIXES = (".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tzst")
_TAR_READ_BYTES = 1 << 16


def is_zip(path: str) -> bool:
    return display_name(path).lower().endswith(".zip")


def is_tar(path: str) -> bool:
    return plain_name(path).suffix.lower() in _TAR_SUFFIXES


def zip_members(stream: IO[bytes]) -> Members:
    """Each file's name and bytes, in the order of their names. The stream must be seekable."""
    with zipfile.ZipFile(stream) as archive:
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            is_file = not member.is_dir() and not S_ISLNK(member.external_attr >> 16)
            if is_file and not is_hidden(PurePath(member.filename)):
                if member.flag_bits & 1:
                    raise OSError(0, "it is encrypted, so unpack it with its password")
                with archive.open(member) as file:
                    yield member.filename, file


def tar_members(stream: IO[bytes]) -> Members:
    """Each file's name and bytes, in the archive's own order, so that one pass reads them all."""
    with tarfile.open(fileobj=stream, mode="r|", bufsize=_TAR_READ_BYTES) as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # Millions would pile up.
            is_wanted = member.isfile() and not is_hidden(PurePath(member.name))
            if is_wanted and (file := archive.extractfile(member)):
                yield member.name.removeprefix("./"), file
        # tarfile takes a damaged or missing header for the end, where only zeros should follow.
        tail = iter(lambda: archive.fileobj.read(_TAR_READ_BYTES), b"")
        if {any(chunk) for chunk in tail} != {False}:
            raise tarfile.ReadError("its list of files does not end properly")
