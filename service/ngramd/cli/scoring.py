"""`ngramd score` and `perplexity`."""

import itertools
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click
import orjson

from ngramd.arguments import HISTORY, OOV_PENALTY
from ngramd.cli import options
from ngramd.cli.output import write_bytes, write_fields, write_json, write_lines, write_record

if TYPE_CHECKING:
    from ngramd.model import LanguageModel
    from ngramd.query.perplexity import Perplexity
    from ngramd.query.sentences import Scores
    from ngramd.text.sources import Reading

_COLUMNS = ("log10_probability", "perplexity", "tokens", "oov")
_ROW = "{:.6f}\t{:.6g}\t{}\t{}\t{}"
_TERM_ROW = "\t{:.6f}\t{}\t{}"

_scoring_options = options.together(
    click.option("--bos/--no-bos", default=None, help="Start each sentence with <s>."),
    click.option("--eos/--no-eos", default=None, help="Predict </s> after each sentence."),
    click.option(
        "--oov-penalty",
        default=OOV_PENALTY.default,
        metavar="LOG10",
        help=f"Cost of each character of an unknown word.  [default: {OOV_PENALTY.default:g}]",
    ),
    click.option(
        "--adapt", is_flag=True, help="Learn from each record, or all the text, as it goes."
    ),
    click.option("--history", metavar="TEXT", help=HISTORY.summary),
    click.option(
        "--id", "label", metavar="FIELD", help="With --field, name records by this field."
    ),
    options.as_json,
)


@click.command()
@options.with_model
@options.with_text
@click.option("--detail", is_flag=True, help="Also give each token's score.")
@_scoring_options
def score(
    model: "LanguageModel",
    paths: list[str],
    reading: "Reading",
    detail: bool,
    label: str | None,
    as_json: bool,
    adapt: bool,
    history: str | None,
    **settings: Any,
) -> None:
    """Score each sentence, or each record.

    The columns are log10 probability, perplexity, tokens, unknown words, and the sentence or the
    record's number.
    """
    from ngramd.query import sentences as query
    from ngramd.query.adapting.adapter import adapter_for
    from ngramd.text.sources import read_batches

    _check_label(label, reading)
    settings["adapter"] = adapter_for(model.scorer, adapt, history)
    if reading.text_field is None:
        for sentences in read_batches(paths, reading):
            scores = query.score(model.scorer, sentences, detail=detail, **settings)
            _write_scores(sentences, scores, as_json)
    elif detail:
        raise click.UsageError("--detail is for sentences: leave it out for records.")
    else:
        for _, documents in _score_records(model, paths, reading, label, settings):
            (write_json if as_json else _write_documents)(documents)


@click.command()
@options.with_model
@options.with_text
@_scoring_options
def perplexity(
    model: "LanguageModel",
    paths: list[str],
    reading: "Reading",
    label: str | None,
    as_json: bool,
    adapt: bool,
    history: str | None,
    **settings: Any,
) -> None:
    """Measure perplexity over all the text.

    With --field, each record's figures come first, as `ngramd score` gives them.
    """
    from ngramd.query import perplexity as query
    from ngramd.query.adapting.adapter import adapter_for
    from ngramd.text.sources import read_sentences

    _check_label(label, reading)
    settings["adapter"] = adapter_for(model.scorer, adapt, history)
    if reading.text_field is None:
        total = query.perplexity(model.scorer, read_sentences(paths, reading), **settings)
        write_record(vars(total), as_json)
        return
    total, separator = query.perplexity(model.scorer, [], **settings), b""
    if as_json:  # one object, as over HTTP, written piece by piece
        write_bytes(b'{"results":[')
    for so_far, documents in _score_records(model, paths, reading, label, settings):
        total = so_far
        if not as_json:
            _write_documents(documents)
        elif documents:
            write_bytes(separator + orjson.dumps(documents)[1:-1])
            separator = b","
    if as_json:
        write_bytes(b"]," + orjson.dumps(total)[1:] + b"\n")
    else:
        write_fields(vars(total))


def _check_label(label: str | None, reading: "Reading") -> None:
    if label is not None and reading.text_field is None:
        raise click.UsageError("--id names records: give --field NAME too.")


def _write_scores(sentences: list[str], scores: "Scores", as_json: bool) -> None:
    from ngramd.text.json_rows import json_groups, json_lines

    columns, terms = {name: getattr(scores, name) for name in _COLUMNS}, scores.terms
    if as_json:
        columns["text"] = sentences
        if terms is not None:
            columns["terms"] = json_groups(terms.columns, terms.ends)
        write_bytes(json_lines(columns, len(sentences)))
        return
    rows = map(_ROW.format, *(column.tolist() for column in columns.values()), sentences)
    if terms is None:
        write_lines(rows)
    else:
        figures = terms.log10_probability.tolist(), terms.ngram_length.tolist(), terms.token
        term_rows, lines = map(_TERM_ROW.format, *figures), []
        for row, count in zip(rows, scores.tokens.tolist(), strict=True):
            lines += [row, *itertools.islice(term_rows, count)]
        write_lines(lines)


def _score_records(
    model: "LanguageModel",
    paths: list[str],
    reading: "Reading",
    label: str | None,
    settings: dict[str, Any],
) -> Iterator[tuple["Perplexity", list[dict[str, Any]]]]:
    """For each batch of records, the figures so far, and each record's with its `id`."""
    from ngramd.query.perplexity import running_perplexities
    from ngramd.text.records import MISSING, field_value
    from ngramd.text.sources import read_records

    ids: deque[Any] = deque()

    def texts() -> Iterator[list[str]]:
        count = 0
        columns = [name for name in (reading.text_field, label) if name is not None]
        for records in read_records(paths, reading, columns):
            for record in records.objects:
                count += 1
                ids.append(count if label is None else field_value(record, label))
                if ids[-1] is MISSING:
                    raise click.ClickException(f"Record {count} has no field {label!r}.")
            yield records.texts

    for total, each in running_perplexities(model.scorer, texts(), reading.prose, **settings):
        yield total, [{"id": ids.popleft(), **vars(figures)} for figures in each]


def _write_documents(documents: list[dict[str, Any]]) -> None:
    write_lines(
        _ROW.format(*map(document.get, _COLUMNS), orjson.dumps(document["id"]).decode())
        for document in documents
    )
