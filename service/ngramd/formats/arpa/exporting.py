"""Writing a model, under one smoothing, as an ARPA file."""

import contextlib
import math
import os
import sys
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

import numpy as np
from tqdm import tqdm

from ngramd.errors import InvalidInput
from ngramd.formats.arpa.backoff_form import BackoffForm
from ngramd.formats.arpa.numbers import MAX_NUMBER_BYTES, write_number
from ngramd.formats.backoff import LOG_ZERO
from ngramd.formats.ordered import STREAM_THREADS, map_in_order
from ngramd.formats.words import SPACE_TOKEN, check_space_token, written_words
from ngramd.jit import Bytes, Floats, Ids, Integers, kernel
from ngramd.machine import load_int64, store_int64, u
from ngramd.query.scorer import ModelScorer
from ngramd.smoothing.methods import METHODS
from ngramd.store.names import PathName, check_arpa_output
from ngramd.text.cutting import PADDING
from ngramd.text.files import compressed_as_named
from ngramd.text.locations import STDIN
from ngramd.training.destination import Destination
from ngramd.training.job import Budget
from ngramd.training.scratch import new_path, open_scratch

_SPACE, _TAB, _LINE_FEED = b" \t\n"


def export_arpa(
    scorer: ModelScorer,
    output: PathName,
    *,
    space_token: str = SPACE_TOKEN,
    memory: int | str | None = None,
    force: bool = False,
    progress: bool = False,
) -> None:
    """Write to a path or URL, compressed if so named, or to standard output for "-"."""
    _check_method(scorer)
    budget = Budget.within(memory)
    words = _written_vocabulary(scorer, space_token)
    form = BackoffForm(scorer, budget)
    sizes = form.sizes

    def lines(n: int, nodes: range) -> Bytes:
        return _format(*form.entries(n, np.arange(nodes.start, nodes.stop)), *words)

    with (
        _writing(os.fspath(output), force) as file,
        tqdm(
            desc="Writing", total=sum(sizes), unit=" n-grams", unit_scale=True, disable=not progress
        ) as bar,
    ):
        counts = "".join(f"ngram {n}={size}\n" for n, size in enumerate(sizes, 1))
        file.write(f"\\data\\\n{counts}".encode())
        for n, size in enumerate(sizes, 1):
            file.write(f"\n\\{n}-grams:\n".encode())
            blocks = [
                range(size)[first : first + form.block] for first in range(0, size, form.block)
            ]
            texts = map_in_order(partial(lines, n), blocks, min(budget.threads, STREAM_THREADS))
            for block, text in zip(blocks, texts, strict=True):
                file.write(text.data)
                bar.update(len(block))
        file.write(b"\n\\end\\\n")


def _check_method(scorer: ModelScorer) -> None:
    method = scorer.smoothing.method
    if not method.exportable:
        names = [name for name, other in METHODS.items() if other.exportable and other.formula]
        raise InvalidInput(
            f"{method.name} cannot be exported as ARPA. Choose one of {', '.join(names)}.",
            "smoothing",
        )


def _written_vocabulary(scorer: ModelScorer, space_token: str) -> tuple[Bytes, Integers]:
    """Every word with a space after it, and where each starts."""
    check_space_token(space_token)
    words = map(scorer.vocabulary.word, range(len(scorer.vocabulary)))
    written = bytearray()
    for word in written_words(words, scorer.tokenizer, space_token):
        written += f"{word} ".encode()
    written += PADDING
    text = np.frombuffer(written, np.uint8)
    return text, np.append(0, np.flatnonzero(text == _SPACE) + 1)


@contextlib.contextmanager
def _writing(output: str, force: bool) -> Iterator[BinaryIO]:
    if output == STDIN:
        yield sys.stdout.buffer
        return
    check_arpa_output(output)
    destination = Destination(output, force)
    with destination.staging() as staging:
        draft = new_path(staging)
        with open_scratch(draft, "wb") as raw, compressed_as_named(raw, output) as file:
            yield file
        destination.publish(draft)


@kernel
def _format(
    ngrams: Ids, probabilities: Floats, backoffs: Floats, words: Bytes, offsets: Integers
) -> Bytes:
    size = len(ngrams) * (2 * MAX_NUMBER_BYTES + 2) + len(PADDING)
    for token in ngrams.reshape(-1):
        size += offsets[u(token + 1)] - offsets[u(token)]
    text, at = np.empty(size, np.uint8), 0
    for row, probability in enumerate(probabilities):
        at = write_number(text, at, min(math.log10(probability), 0.0) if probability else LOG_ZERO)
        text[at] = _TAB
        at += 1
        for column in range(ngrams.shape[1]):
            word = u(ngrams[row, column])
            start, length = offsets[word], offsets[word + u(1)] - offsets[word]
            for step in range(0, length, 8):
                store_int64(text, at + step, load_int64(words, start + step))
            at += length
        if backoffs[row] != 1:
            text[at - 1] = _TAB
            at = write_number(text, at, math.log10(backoffs[row])) + 1
        text[at - 1] = _LINE_FEED
    return text[:at]
