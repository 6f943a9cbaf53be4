"""From a caller's training options to sources and a job for the pipeline."""

import contextlib
import itertools
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

from ngramd.arguments import WholeNumber, check_batch
from ngramd.errors import InvalidInput
from ngramd.store.contents import ARPA, COUNTS, TEXT, Attachments, Header
from ngramd.store.file import MAGIC
from ngramd.store.names import PathName, is_named_as_imported, model_name
from ngramd.store.opening import open_contents
from ngramd.store.trie import MAX_ORDER
from ngramd.text.counts import count_files
from ngramd.text.files import local_copy, read_chunks, read_whole
from ngramd.text.listing import expand
from ngramd.text.locations import display_name, is_web, public_name
from ngramd.text.sources import Part, Reading, split_parts
from ngramd.text.tokenizer import Sentence, Tokenizer
from ngramd.text.tokenizers.table import new_tokenizer, with_language
from ngramd.text.word_lists import read_word_list
from ngramd.training.destination import Destination
from ngramd.training.job import MEGABYTE, Budget, Job
from ngramd.training.pipeline import build_model
from ngramd.training.sources import (
    BaseModel,
    CountFiles,
    ExtraWords,
    GivenSentences,
    Source,
    TextFiles,
)
from ngramd.training.vocabulary import VocabularyLimit
from ngramd.training.workers import start_workers

DEFAULT_ORDER = 5

_ORDER = WholeNumber("order", DEFAULT_ORDER, "The longest n-gram.", least=1, most=MAX_ORDER)
_LEAST_TASK_BYTES, _MOST_TASK_BYTES = 2 * MEGABYTE, 256 * MEGABYTE
_NAMED_INPUTS = 20


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to train. `order` and `tokenizer` default to the base's, or else to 5 and "words"."""

    files: PathName | Sequence[PathName] = ()
    order: int | None = None
    tokenizer: str | None = None
    keep_case: bool = False
    language: str | None = None
    pieces: PathName | None = None
    normalize: str | None = None
    prose: bool = False
    field: str | None = None
    jsonl: str | None = None
    encoding: str = "utf-8"
    counts: bool = False
    base: PathName | None = None
    prune: Sequence[int] = ()
    min_count: int = 1
    vocabulary_size: int | None = None
    word_list: PathName | Iterable[str] | None = None
    extra_words: Mapping[str | tuple[str, str], int] | None = None
    memory: int | str | None = None
    scheduler: str | None = None
    temp_dir: PathName | None = None
    force: bool = False
    progress: bool = False

    @property
    def counts_anything(self) -> bool:
        """Whether there is text to count, or a base's counts are to be limited or checked."""
        limits = self.prune, self.min_count != 1, self.vocabulary_size, self.word_list
        cutting = self.tokenizer, self.keep_case, self.pieces, self.normalize
        return any((self.files, self.extra_words, self.counts, self.order, *limits, *cutting))


def train_model(
    sentences: Iterable[Sentence] | None,
    output: PathName,
    options: Options,
    attachments: Attachments,
) -> Header:
    destination = Destination(output, options.force, options.temp_dir)
    destination.check()
    if isinstance(sentences, str | os.PathLike):
        raise InvalidInput("sentences must be a list: to train on a file, pass it as `files`.")
    check_batch(() if sentences is None else sentences, "sentences")
    for_text = sentences is not None, options.prose, options.field, options.jsonl, options.base
    if options.counts and any(for_text):
        raise InvalidInput(
            "--counts reads only counts: leave out text, --prose, --field, --jsonl and --base."
        )
    files = [options.files] if isinstance(options.files, str | os.PathLike) else options.files
    paths = count_files(files) if options.counts else expand(files)
    if models := list(filter(model_name, paths)):
        raise InvalidInput(
            f"{display_name(models[0])} is a model, not text. Add text to a model with --base, or "
            "convert another program's with `ngramd import`.",
            "files",
        )
    with contextlib.ExitStack() as stack:
        base = None if options.base is None else stack.enter_context(_base_file(options.base))
        job, limit = _job(options, base), _limit(options)
        inputs = list(map(public_name, paths[:_NAMED_INPUTS]))
        provenance = {"inputs": inputs, "prune": list(job.prune)}
        starting = start_workers(options.scheduler, job.budget.threads, options.progress)
        workers = stack.enter_context(starting)
        sources = _file_sources(paths, options, job.tokenizer, workers.count)
        if sentences is not None:
            sources.append(GivenSentences(sentences, options.prose))
        if options.extra_words:
            sources.append(ExtraWords(options.extra_words))
        if base is not None:
            carried = open_contents(base, verify=False).attachments
            attachments = {**{name: bytes(data) for name, data in carried.items()}, **attachments}
            sources.insert(0, BaseModel(base.absolute()))
            # A cluster's workers cannot see a temporary copy.
            sources[0].portable = base == Path(options.base or "")
        return build_model(job, sources, destination, workers, limit, provenance, attachments)


def _base_file(base: PathName) -> contextlib.AbstractContextManager[Path]:
    path = os.fspath(base)
    if is_named_as_imported(path) and next(read_chunks(path, len(MAGIC)), b"") != MAGIC:
        raise _lost_counts(Path(public_name(path)), "it is an ARPA, KenLM or Sphinx file")
    return local_copy(path)


def _job(options: Options, base: Path | None) -> Job:
    order = MAX_ORDER if options.counts else DEFAULT_ORDER
    case = "keep" if options.keep_case else None
    name = options.tokenizer or "words"
    pieces = read_whole(options.pieces) if options.pieces else None
    tokenizer = new_tokenizer(name, case, options.language, pieces, options.normalize)
    if base is not None:
        order, tokenizer = _base_settings(base, options, tokenizer)
    order = _ORDER.check(order if options.order is None else options.order)
    prune = tuple(int(count) if isinstance(count, Integral) else -1 for count in options.prune)
    if len(prune) > order or any(a > b for a, b in itertools.pairwise((0, *prune))):
        raise InvalidInput(
            f"prune takes up to {order} counts, unigrams first, that start at 0 or more and never "
            "fall, such as 0,0,1.",
            "prune",
        )
    source = COUNTS if options.counts else TEXT
    return Job(source, tokenizer, order, Budget.within(options.memory), prune)


def _base_settings(path: Path, options: Options, asked: Tokenizer) -> tuple[int, Tokenizer]:
    base = open_contents(path)
    header = base.header
    losses = {
        "it came from an ARPA, KenLM or Sphinx file": header.source == ARPA,
        "it came from count files, whose orders need not add up": header.source == COUNTS,
        "it was pruned": header.pruned,
        "its vocabulary was limited": header.limited_vocabulary,
    }
    for reason, applies in losses.items():
        if applies:
            raise _lost_counts(path, reason)
    if (
        options.order not in (None, header.order)
        or options.tokenizer not in (None, header.tokenizer)
        or (options.keep_case and asked.case != header.case)
        or (options.pieces and asked.attachments != base.tokenizer.attachments)
    ):
        raise InvalidInput(
            f"{path.name} has order {header.order} and the {header.tokenizer} tokenizer (case: "
            f"{header.case}): leave out --order, --tokenizer and its options to use the same.",
            "base",
        )
    return header.order, with_language(base.tokenizer, options.language)


def _lost_counts(base: Path, reason: str) -> InvalidInput:
    return InvalidInput(
        f"{base.name} cannot be a base, as it has lost counts: {reason}. "
        "Train on all the text, or train a second model and mix the two.",
        "base",
    )


def _limit(options: Options) -> VocabularyLimit:
    if options.min_count < 1 or (
        options.vocabulary_size is not None and options.vocabulary_size < 1
    ):
        raise InvalidInput("min_count and vocabulary_size must be 1 or more.")
    words = options.word_list
    if isinstance(words, str | os.PathLike):
        words = read_word_list(words, options.encoding)
    listed = None if words is None else frozenset(words)
    return VocabularyLimit(options.min_count, options.vocabulary_size, listed)


def _file_sources(
    paths: list[str], options: Options, tokenizer: Tokenizer, workers: int
) -> list[Source]:
    """Tasks of about equal size: large plain files are split, and small files go together."""
    share = -(-sum(Part(path).size for path in paths) // workers)
    task_bytes = min(max(share, _LEAST_TASK_BYTES), _MOST_TASK_BYTES)
    reading = Reading(options.encoding, options.prose, options.jsonl, options.field, tokenizer)
    parts = list(map(Part, paths)) if options.counts else split_parts(paths, reading, task_bytes)
    groups: list[list[Part]] = []
    filled = task_bytes
    for part in parts:
        if filled >= task_bytes:
            groups.append([])
            filled = 0
        groups[-1].append(part)
        filled += task_bytes if is_web(part.path) else part.size  # A download's size is unknown.
    if options.counts:
        return [CountFiles([part.path for part in group], options.encoding) for group in groups]
    return [TextFiles(group, reading) for group in groups]
