"""Opening local files, URLs and standard input, with what compresses or archives them undone."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any, BinaryIO

from xopen import xopen

from ngramd.errors import InvalidInput, UnreadableFile
from ngramd.text.archives import is_tar, is_zip, tar_members, zip_members
from ngramd.text.locations import (
    COMPRESSIONS,
    STDIN,
    display_name,
    is_compressed,
    is_url,
    is_web,
    locate,
    plain_name,
    reporting_unreadable,
)

BLOCK_BYTES = 1 << 20

_DEEPEST_ARCHIVE = 8
_UNWRITABLE = (".zip", ".7z", ".lz4", ".lzma", ".br")


@dataclass(frozen=True)
class InputFile:
    """An open file, or a member of an archive. Reading it gives its bytes decompressed."""

    name: str  # as messages give it
    stream: IO[bytes]
    is_packed: bool  # whether it is compressed or in an archive
    can_seek: bool

    @property
    def suffix(self) -> str:
        return plain_name(self.name).suffix.lower()

    def chunks(
        self, size: int = BLOCK_BYTES, start: int = 0, end: int | None = None
    ) -> Iterator[bytes]:
        """The bytes of the lines that begin at `start` or later, and before `end`."""
        stream: Any = self.stream
        with reporting_unreadable(self.name, self.is_packed):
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

    @contextlib.contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """For formats whose index comes last. A stream goes through a temporary file."""
        if self.can_seek:
            yield self.stream
            return
        with tempfile.TemporaryFile() as copy:
            copy.writelines(self.chunks())
            yield copy


def open_files(path: str) -> Iterator[InputFile]:
    """The file, or each file in an archive. Each is open until the next is asked for."""
    with reporting_unreadable(path), _open_raw(path) as raw:
        can_seek = path != STDIN and raw.seekable()
        yield from _unpack(InputFile(display_name(path), raw, is_packed=False, can_seek=can_seek))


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
    if suffix in _UNWRITABLE or is_tar(name):
        endings = ", ".join(COMPRESSIONS)
        raise InvalidInput(f"Cannot write {display_name(name)}: use one of {endings}.", "output")
    if suffix not in COMPRESSIONS:
        return file
    level = 6 if suffix == ".gz" else None  # xopen's own level makes files a fifth larger.
    return xopen(file, "wb", level, threads=0, format=suffix[1:])


def _open_raw(path: str) -> contextlib.AbstractContextManager[BinaryIO]:
    if path == STDIN:
        return contextlib.nullcontext(sys.stdin.buffer)
    if is_web(path):
        from ngramd.text.download import download  # Importing it would slow every command.

        return download(path)
    if is_url(path):
        file_system, inner_path = locate(path)
        return file_system.open(inner_path)  # type: ignore[no-any-return]
    return Path(path).open("rb")


def _unpack(raw: InputFile, depth: int = 0) -> Iterator[InputFile]:
    with reporting_unreadable(raw.name, packed=True), contextlib.ExitStack() as stack:
        file, stream = raw, xopen(raw.stream, "rb", threads=0)
        if stream is not raw.stream:
            file = InputFile(raw.name, stack.enter_context(stream), is_packed=True, can_seek=False)
        if is_zip(file.name):
            members = zip_members(stack.enter_context(file.seekable()))
        elif is_tar(file.name):
            members = tar_members(file.stream)
        else:
            yield file
            return
        if depth == _DEEPEST_ARCHIVE:
            raise UnreadableFile(f"{file.name} is inside {depth} archives: unpack them first.")
        name = None
        for name, inner in stack.enter_context(contextlib.closing(members)):
            member = InputFile(f"{file.name}/{name}", inner, is_packed=True, can_seek=False)
            yield from _unpack(member, depth + 1)
        if name is None:
            raise UnreadableFile(f"There are no files in {file.name}.")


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
