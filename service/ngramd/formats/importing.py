"""Making a model from a file in another format, as one more source for the trainer's stages."""

import dataclasses
import logging
import os
import tempfile
from collections.abc import Iterator

import numpy as np

from ngramd.formats.backoff import LOG_ROUNDING, LOG_ZERO, BackoffReader, payload_of_logs
from ngramd.formats.table import open_reader
from ngramd.formats.words import SPACE_TOKEN, check_space_token, likeliest_case, model_word
from ngramd.jit import kernel
from ngramd.store.contents import ARPA, Attachments, Header
from ngramd.store.names import PathName
from ngramd.store.trie import stored_probability
from ngramd.store.word_table import ABSENT, look_up
from ngramd.text.decoding import find_encoding
from ngramd.text.files import read_whole
from ngramd.text.locations import is_url, public_name
from ngramd.text.tokenizer import AS_GIVEN, BOS, EOS, UNK, Tokenizer
from ngramd.text.tokenizers.table import new_tokenizer
from ngramd.training.destination import Destination
from ngramd.training.from_backoff import StoredNgrams
from ngramd.training.job import Budget, Job
from ngramd.training.pipeline import build_model
from ngramd.training.sources import Source
from ngramd.training.symbols import SymbolTable
from ngramd.training.workers import Threads

UNKNOWN_LOG10 = -100  # for a file without <unk>, as in KenLM

_log = logging.getLogger(__name__)


def import_model(
    source: PathName,
    output: PathName,
    *,
    tokenizer: str = "whitespace",
    case: str | None = None,
    language: str | None = None,
    pieces: PathName | None = None,
    normalize: str | None = None,
    attachments: Attachments | None = None,
    word_list: PathName | None = None,
    space_token: str = SPACE_TOKEN,
    encoding: str = "utf-8",
    memory: int | str | None = None,
    temp_dir: PathName | None = None,
    force: bool = False,
    progress: bool = False,
) -> Header:
    """Convert a backoff model. `tokenizer` and `case` say how queries will be cut and folded.

    `case` defaults to "keep" for `whitespace`, and otherwise to the case of the file's words.
    `word_list` names the words of a KenLM binary that holds only their hashes.
    """
    path, budget = os.fspath(source), Budget.within(memory)
    destination = Destination(output, force, temp_dir)
    destination.check()
    chosen = new_tokenizer(
        tokenizer, case, language, read_whole(pieces) if pieces else None, normalize
    )
    check_space_token(space_token)
    find_encoding(encoding)
    folder = os.fspath(temp_dir or destination.folder)
    with open_reader(
        path,
        encoding=encoding,
        word_list=word_list and os.fspath(word_list),
        budget=budget,
        temp_dir=tempfile.gettempdir() if is_url(folder) else folder,
        progress=progress,
    ) as reader:
        case = case or likeliest_case(reader.words, chosen, space_token)
        job = Job(ARPA, dataclasses.replace(chosen, case=case), reader.order, budget)
        sources, warnings = [_Imported(reader, space_token)], reader.file.warnings
        del reader
        provenance = {"inputs": [public_name(path)], "warnings": warnings}
        threads = Threads(budget.threads, progress)
        header = build_model(
            job, sources, destination, threads, provenance=provenance, attachments=attachments
        )
    for warning in warnings:
        _log.warning("%s: %s", public_name(path), warning)
    return header


class _Imported(Source):
    """A reader's n-grams, with their words folded and with the markers that a model needs."""

    portable = False

    def __init__(self, reader: BackoffReader, space_token: str) -> None:
        self._reader, self._space_token, self._warnings = reader, space_token, reader.file.warnings

    def read(self, symbols: SymbolTable, tokenizer: Tokenizer) -> Iterator[StoredNgrams]:
        self._fold_words(symbols, tokenizer)
        listed = symbols.size
        bos, eos, unk = symbols.intern_words([marker.encode() for marker in (BOS, EOS, UNK)])
        for marker, word, side in (BOS, bos, "start"), (EOS, eos, "end"):
            if word >= listed:
                self._warnings.append(
                    f"It has no {marker}, so sentences are scored without their {side}. "
                    f"If that matters, build the model again with {marker} in its text."
                )
        if unk >= listed:
            self._warnings.append(
                f"It has no {UNK}, so an unknown word has log10 probability {UNKNOWN_LOG10}."
            )
            yield StoredNgrams(ids=np.array([[unk]]), payloads=np.array([_unknown_payload()]))
        for block in self._reader.ngrams():
            yield _without_impossible(eos, block) if block.ids.shape[1] == 1 else block
        self._reader.file.cleanup.close()
        del self._reader  # Later stages need the memory and the disk.

    def _fold_words(self, symbols: SymbolTable, tokenizer: Tokenizer) -> None:
        """Probabilities cannot be merged, so nor can words. Each therefore keeps its id."""
        clashes, unfolded = 0, self._reader.words
        for spellings in unfolded.batches():
            words = [model_word(s.decode(), tokenizer, self._space_token) for s in spellings]
            cuts = AS_GIVEN.cut([words])
            taken = (look_up(unfolded.table, cuts)[0] != ABSENT) | (
                look_up(symbols.table, cuts)[0] != ABSENT
            )
            chosen: dict[bytes, None] = {}
            for spelling, word, is_taken in zip(
                spellings, map(str.encode, words), taken.tolist(), strict=True
            ):
                clash = word != spelling and (is_taken or word in chosen)
                chosen[spelling if clash else word] = None
                clashes += clash
            symbols.intern_words(list(chosen))
        if clashes:
            self._warnings.append(
                f"{clashes:,} of its words fold to another, so text will never match them. "
                "Use --tokenizer whitespace --case keep to tell them apart."
            )


def _without_impossible(eos: int, unigrams: StoredNgrams) -> StoredNgrams:
    """An end marker that can never be predicted is how a file says that there is none."""
    kept = unigrams.ids[:, 0] != eos
    kept[~kept] = list(map(_is_possible, unigrams.payloads[~kept]))
    return StoredNgrams(ids=unigrams.ids[kept], payloads=unigrams.payloads[kept])


@kernel
def _is_possible(payload: int) -> bool:
    return bool(stored_probability(payload) > 10 ** (LOG_ZERO + LOG_ROUNDING))


@kernel
def _unknown_payload() -> int:
    return payload_of_logs(float(UNKNOWN_LOG10), 0.0)
