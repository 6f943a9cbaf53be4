"""Turning chunks of bytes into text made of whole lines."""

import io
from collections.abc import Iterable, Iterator

import webencodings

from ngramd.errors import InvalidInput

MAX_LINE_CHARACTERS = 1 << 24


class BadLine(InvalidInput):
    """A line cannot be read. Whoever knows the file's name adds it."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"Line {line}: {problem}")
        self.line = line
        self.problem = problem

    def __reduce__(self) -> tuple[type, tuple[int, str]]:
        return BadLine, (self.line, self.problem)


class BadFile(InvalidInput):
    """A file cannot be read as it was asked to be. Whoever knows its name adds it."""


def find_encoding(label: str) -> webencodings.Encoding:
    # The web's labels are "latin1" and "utf-8", where Python users write "latin-1" and "utf_8".
    spellings = (label, label.replace("_", "-"), label.replace("-", ""), label.removesuffix("-sig"))
    for encoding in filter(None, map(webencodings.lookup, spellings)):
        return encoding
    raise InvalidInput(
        f"Unknown encoding {label!r}. Use a name such as utf-8, utf-16, cp1252 or gb18030.",
        "encoding",
    )


def actual_encoding(start: bytes, label: str) -> webencodings.Encoding:
    """That of the byte order mark which a file starts with, or else the one that was named."""
    return webencodings.decode(start[:3], find_encoding(label))[1]


def decode(chunks: Iterable[bytes], encoding: str, to_lf: bool = True) -> Iterator[str]:
    """Decode a stream, with every line ending as LF. A byte order mark overrides `encoding`."""
    newlines = io.IncrementalNewlineDecoder(None, translate=to_lf)
    line = 1
    try:
        pieces, _ = webencodings.iter_decode(chunks, find_encoding(encoding), errors="strict")
        for piece in pieces:
            text = newlines.decode(piece)
            line += text.count("\n")
            yield text
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, "ignore")
        raise BadLine(
            line + newlines.decode(before, final=True).count("\n"),
            f"byte 0x{error.object[error.start]:02X} is not valid {encoding}. If this is text, "
            "name its encoding, as in --encoding cp1252.",
        ) from error
    yield newlines.decode("", final=True)


def line_blocks(pieces: Iterable[str]) -> Iterator[str]:
    """Regroup decoded text into blocks that end where a line does, or where the text does."""
    unfinished: list[str] = []
    length = 0
    for piece in pieces:
        end = piece.rfind("\n") + 1 or piece.rfind("\r") + 1
        length += piece.find("\n") if end else len(piece)
        if length > MAX_LINE_CHARACTERS:
            raise LongLine
        if end:
            yield "".join([*unfinished, piece[:end]])
            unfinished, length = [], len(piece) - end
        unfinished.append(piece[end:])
    if length:
        yield "".join(unfinished)


def whole_lines(pieces: Iterable[str]) -> Iterator[str]:
    """Blocks that end with LF, less the byte order marks that joining files leaves in them."""
    for block in line_blocks(pieces):
        lines = block.removeprefix("\ufeff").replace("\n\ufeff", "\n")
        yield lines if lines.endswith("\n") else lines + "\n"


class LongLine(BadFile):
    def __init__(self) -> None:
        super().__init__(
            f"A sentence is longer than {MAX_LINE_CHARACTERS:,} characters. Put one on each line: "
            "--prose cuts punctuated text, and `fold -s -w 10000` cuts any other."
        )
