"""Parsing entries: lines of a log10 probability, n words and perhaps a log10 backoff weight."""

from typing import NamedTuple

import numpy as np

from ngramd.formats.arpa.numbers import parse_number
from ngramd.formats.arpa.sections import Run
from ngramd.formats.backoff import LARGEST_LOG_BACKOFF, LOG_ROUNDING, payload_of_logs
from ngramd.jit import Bytes, Ids, Integers, helper, in_place_kernel
from ngramd.machine import u
from ngramd.text.cutting import PADDING, Cuts
from ngramd.text.decoding import BadLine

_SPACE, _TAB, _LINE_FEED = b" \t\n"

_FINE, _BAD_PROBABILITY, _BAD_LENGTH, _BAD_BACKOFF = range(4)
_PROBLEMS = {
    _BAD_PROBABILITY: "does not start with a log10 probability, a number of 0 or less",
    _BAD_LENGTH: "does not have the {n} word(s) of its section, and at most a weight after them",
    _BAD_BACKOFF: "has something other than a log10 backoff weight after its {n} word(s)",
}


class Entries(NamedTuple):
    run: Run
    n: int
    words: Cuts  # a sentence for each entry
    payloads: Integers
    has_backoffs: bool


def parse_entries(run: Run, n: int) -> Entries:
    text = np.frombuffer(bytearray().join([run.text, PADDING]), np.uint8)
    room = len(run.text) // (2 * n + 2) + 1  # every field takes a byte, and one after it
    (starts, ends), payloads = np.empty((2, room, n), np.int32), np.empty(room, np.int64)
    count, has_backoffs, problem, at = _parse(text, n, starts, ends, payloads)
    if problem != _FINE:
        raise bad_entry(run, at, _PROBLEMS[problem].format(n=n))
    line_ends = np.arange(n, n * count + 1, n, dtype=np.int32)
    words = Cuts(text, starts[:count].ravel(), ends[:count].ravel(), line_ends)
    return Entries(run, n, words, payloads[:count].copy(), has_backoffs)


def bad_entry(run: Run, at: int, problem: str) -> BadLine:
    """The error for the line that holds byte `at`."""
    line = run.text[run.text.rfind(b"\n", 0, at) + 1 : run.text.index(b"\n", at)].decode()
    return BadLine(
        run.line + run.text.count(b"\n", 0, at),
        f"{line[:80]!r} {problem}. Mend the line, or get the file again.",
    )


@helper
def _field(text: Bytes, at: int) -> tuple[int, int]:
    """Where the line's next field starts and ends. It is empty at the end of the line."""
    while text[u(at)] == _SPACE or text[u(at)] == _TAB:
        at += 1
    end = at
    while text[u(end)] > _SPACE or text[u(end)] not in (_SPACE, _TAB, _LINE_FEED):
        end += 1
    return at, end


@helper
def _read_entry(
    text: Bytes, start: int, end: int, starts: Ids, ends: Ids
) -> tuple[int, int, float, float]:
    """Read on from a line's first field. Gives a problem, the line's end and its two numbers."""
    probability, backoff = parse_number(text, start, end), 0.0
    problem = _FINE if probability <= LOG_ROUNDING else _BAD_PROBABILITY
    for word in range(len(starts)):
        start, end = _field(text, end)
        starts[word], ends[word] = start, end
    if start == end:
        return problem or _BAD_LENGTH, end, probability, backoff
    start, end = _field(text, end)
    if start < end:
        backoff = parse_number(text, start, end)
        start, end = _field(text, end)
        if start < end:
            problem = problem or _BAD_LENGTH
        elif not backoff <= LARGEST_LOG_BACKOFF:
            problem = problem or _BAD_BACKOFF
    return problem, end, probability, backoff


@in_place_kernel
def _parse(
    text: Bytes, n: int, starts: Ids, ends: Ids, payloads: Integers
) -> tuple[int, bool, int, int]:
    """How many entries there are, whether any has a backoff, and any problem with its place."""
    at = count = 0
    has_backoffs = False
    while at < len(text) - len(PADDING):
        start, end = _field(text, at)
        if start < end:
            problem, end, log, backoff = _read_entry(text, start, end, starts[count], ends[count])
            if problem != _FINE:
                return count, has_backoffs, problem, at
            payloads[count] = payload_of_logs(log, backoff)
            has_backoffs |= backoff != 0
            count += 1
        at = end + 1
    return count, has_backoffs, _FINE, at
