"""Adding each record's perplexity to it, and keeping the records that a model finds likely."""

import contextlib
import json
import math
import os
import select
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import BinaryIO

import numpy as np
import orjson

from ngramd.errors import InvalidInput, UnreadableFile
from ngramd.jit import Floats
from ngramd.model.forking import map_forked
from ngramd.model.language_model import LanguageModel
from ngramd.query.scorer import refuse_unnormalized
from ngramd.store.names import PathName
from ngramd.text.listing import expand
from ngramd.text.locations import STDIN
from ngramd.text.records import Block, Records
from ngramd.text.sources import Part, Reading, naming_file, read_blocks

_PERPLEXITY, _DIFFERENCE = "perplexity", "cross_entropy_difference"
_IDLE_SECONDS = 0.02  # A pipe that stays empty this long may have a writer that awaits an answer.


@dataclass(frozen=True)
class Filtered:
    """How many records were scored and kept, and how many could not be read."""

    scored: int = 0
    kept: int = 0
    skipped: int = 0
    first_problem: str | None = None

    def __add__(self, later: "Filtered") -> "Filtered":
        return Filtered(
            scored=self.scored + later.scored,
            kept=self.kept + later.kept,
            skipped=self.skipped + later.skipped,
            first_problem=self.first_problem or later.first_problem,
        )


def filter_records(
    model: LanguageModel,
    files: PathName | Iterable[PathName],
    output: BinaryIO,
    *,
    field: str | None = None,
    jsonl: str | None = None,
    prose: bool = False,
    encoding: str = "utf-8",
    max_perplexity: float | None = None,
    against: LanguageModel | None = None,
    max_difference: float | None = None,
    skip_bad: bool = False,
) -> Filtered:
    """Write the records that pass, in order, as JSON Lines. The default field is text."""
    if max_perplexity is not None and not max_perplexity >= 1:
        raise InvalidInput(
            "max_perplexity must be 1 or more, as perplexities are.", "max_perplexity"
        )
    if max_difference is not None and (against is None or math.isnan(max_difference)):
        raise InvalidInput("max_difference needs a number, and --against.", "max_difference")
    for each in filter(None, (model, against)):
        refuse_unnormalized(each.scorer)
        each.score(["a"])  # This loads the kernels, for the workers to share.
    paths = expand([files] if isinstance(files, str | os.PathLike) else files)
    reading = Reading(encoding, prose, jsonl, "text" if field is jsonl is None else field)

    def filter_block(block: Block) -> tuple[bytes, Filtered]:
        with naming_file(Part(block.name)):
            records = block.parse(skip_bad)
        bits = _cross_entropies(model, records.texts, prose)
        keep = np.ones(len(bits), np.bool_)
        with np.errstate(all="ignore"):
            figures = {_PERPLEXITY: np.exp2(bits)}
            if against is not None:
                figures[_DIFFERENCE] = bits - _cross_entropies(against, records.texts, prose)
        for name, most in (_PERPLEXITY, max_perplexity), (_DIFFERENCE, max_difference):
            if most is not None:
                keep &= figures[name] <= most
        kept = np.flatnonzero(keep).tolist()
        problems = (f"{block.name}, line {bad.line}: {bad.problem}" for bad in records.problems)
        counts = Filtered(len(bits), len(kept), len(records.problems), next(problems, None))
        return _with_figures(records, figures, kept), counts

    total = Filtered()
    is_waiting = _input_is_idle if paths == [STDIN] else lambda: False
    for lines, counts in map_forked(filter_block, read_blocks(paths, reading), is_waiting):
        output.write(lines)
        output.flush()
        total += counts
    if total.skipped and not total.scored:
        raise UnreadableFile(f"No record could be read. The first was {total.first_problem}")
    return total


def _input_is_idle() -> bool:
    with contextlib.suppress(OSError):  # A program may have put a buffer in its place.
        return not select.select([sys.stdin], [], [], _IDLE_SECONDS)[0]
    return False


def _cross_entropies(model: LanguageModel, texts: list[str], prose: bool) -> Floats:
    """Bits a token for each text: NaN for no tokens, and infinite after a zero probability."""
    split = model.tokenizer.sentences
    documents = [split(text, prose) for text in texts]
    owners = np.repeat(np.arange(len(texts)), list(map(len, documents)))
    scores = model.score(list(chain.from_iterable(documents)))
    logs = np.bincount(owners, scores.log10_probability, len(texts))
    with np.errstate(all="ignore"):
        return -logs * math.log2(10) / np.bincount(owners, scores.tokens, len(texts))


def _with_figures(records: Records, figures: dict[str, Floats], kept: list[int]) -> bytes:
    """The figures go before each record's closing brace, so that its own bytes do not change."""
    template = b"%b" + b"".join(b',"%b":%%b' % name.encode() for name in figures) + b"}\n"
    columns = [orjson.dumps(each, option=orjson.OPT_SERIALIZE_NUMPY) for each in figures.values()]
    numbers = list(zip(*(column[1:-1].split(b",") for column in columns), strict=True))
    lines = []
    for row in kept:
        line = records.lines[row]
        if not figures.keys().isdisjoint(records.objects[row].keys()):
            # An earlier run's figures make way. Unlike orjson, `json` keeps any integer exact.
            others = {key: value for key, value in json.loads(line).items() if key not in figures}
            line = json.dumps(others, ensure_ascii=False, separators=(",", ":")).encode()
        lines.append(template % (line[:-1], *numbers[row]))
    return b"".join(lines)
