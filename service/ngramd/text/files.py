"""Opening a file for reading, with what compresses or archives it undone."""

import contextlib
import os
import stat
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any, BinaryIO

from xopen import xopen

from ngramd.errors import InvalidInput, UnreadableFile
from ngramd.text.listing import is_hidden
from ngramd.text.locations import (
    COMPRESSIONS,
    STDIN,
    display_name,
    is_compressed,
    is_url,
    open_raw,
    plain_name,
    reporting_unreadable,
)

BLOCK_BYTES = 1 << 20

_TARS = (".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tzst")
_UNWRITABLE = (*_TARS, ".zip", ".7z", ".lz4", ".lzma", ".br")


@dataclass(frozen=True)
class InputFile:
    """An open file, or a member of an archive. Reading it gives its bytes decompressed."""

    name: str  # as messages give it
    stream: IO[bytes]
    can_seek: bool = False

    @property
    def suffix(self) -> str:
        return plain_name(self.name).suffix.lower()

    def chunks(
        self, size: int = BLOCK_BYTES, start: int = 0, end: int | None = None
    ) -> Iterator[bytes]:
        """The bytes of the lines that begin at `start` or later, and before `end`."""
        stream: Any = self.stream
        with reporting_unreadable(self.name, is_open=True):
            if not start and end is None:
                # A pipe's lines are passed on as they come.
                read = stream.read1 if self.name == display_name(STDIN) else stream.read
                yield from iter(lambda: read(size), b"")
                return
            stop = sys.maxsize if end is None else _next_line_start(stream, end)
            position = stream.seek(_next_line_start(stream, start))
            while chunk := stream.read(min(size, stop - position)):
                position += len(chunk)
                yield chunk

    def seekable(self) -> IO[bytes]:
        """For formats whose index comes last. A stream is copied, so close the result."""
        if self.can_seek:
            return self.stream
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        copy.writelines(self.chunks())
        return copy


def open_files(path: str) -> Iterator[InputFile]:
    """The file, or each file in an archive. Each is open until the next is asked for."""
    with reporting_unreadable(path), open_raw(path) as raw:
        files = _unpack(InputFile(display_name(path), raw, path != STDIN and raw.seekable()))
        if (first := next(files, None)) is None:
            raise UnreadableFile(f"There are no files in {display_name(path)}.")
        yield first
        yield from files


def read_chunks(path: str, size: int = BLOCK_BYTES) -> Iterator[bytes]:
    """The bytes of one file, such as a model. An archive must hold nothing else."""
    for index, file in enumerate(open_files(path)):
        if index:
            raise UnreadableFile(f"{display_name(path)} holds several files: unpack one of them.")
        yield from file.chunks(size)


def read_whole(path: str | os.PathLike[str]) -> bytes:
    return b"".join(read_chunks(os.fspath(path)))


@contextlib.contextmanager
def local_copy(path: str) -> Iterator[Path]:
    """A file that can be mapped: the file itself, or else a temporary copy of its bytes."""
    if not is_url(path) and not is_compressed(path):
        yield Path(path)
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, plain_name(path).name or "model")
        with copy.open("wb") as file:
            file.writelines(read_chunks(path))
        yield copy


def compressed_as_named(file: BinaryIO, name: str) -> BinaryIO:
    """Wrap a file that is being written in the compression that its name's suffix stands for."""
    suffix = PurePath(display_name(name)).suffix.lower()
    if suffix in _UNWRITABLE or plain_name(name).suffix == ".tar":
        endings = ", ".join(COMPRESSIONS)
        raise InvalidInput(f"Cannot write {display_name(name)}: use one of {endings}.", "output")
    level = 6 if suffix == ".gz" else None  # xopen's own level makes files a fifth larger.
    return xopen(file, "wb", level, 0, format=suffix[1:]) if suffix in COMPRESSIONS else file


def _unpack(raw: InputFile) -> Iterator[InputFile]:
    with reporting_unreadable(raw.name, is_open=True):
        stream = xopen(raw.stream, "rb", threads=0)
        file = InputFile(raw.name, stream, raw.can_seek and stream is raw.stream)
        is_zip = file.name.lower().endswith(".zip")
        if not is_zip and file.suffix not in _TARS:
            yield file
            return
        with contextlib.closing(_zip_members(file) if is_zip else _tar_members(file)) as members:
            for name, member in members:
                if not is_hidden(PurePath(name)):
                    yield from _unpack(InputFile(f"{file.name}/{PurePath(name)}", member))


def _zip_members(file: InputFile) -> Generator[tuple[str, IO[bytes]], None, None]:
    with file.seekable() as stream, zipfile.ZipFile(stream) as archive:
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            if not member.is_dir() and not stat.S_ISLNK(member.external_attr >> 16):
                yield member.filename, archive.open(member)


def _tar_members(file: InputFile) -> Generator[tuple[str, IO[bytes]], None, None]:
    """In the archive's own order, so that one pass reads them all."""
    archive: Any
    with tarfile.open(fileobj=file.stream, mode="r|", bufsize=1 << 16) as archive:
        while member := archive.next():
            archive.members.clear()  # Millions would pile up.
            if member.isfile():
                yield member.name, archive.extractfile(member)
        # tarfile takes a damaged or missing header for the end, where only zeros should follow.
        if set(map(any, iter(lambda: archive.fileobj.read(1 << 16), b""))) != {False}:
            raise tarfile.ReadError("its list of files does not end properly")


def _next_line_start(file: IO[bytes], offset: int) -> int:
    if offset == 0:
        return 0
    position = file.seek(offset - 1)
    while chunk := file.read(1 << 16):
        line = chunk.splitlines(keepends=True)[0]
        position += len(line)
        if line.endswith((b"\n", b"\r")):
            break
    return position
