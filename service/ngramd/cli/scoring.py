"""`ngramd score` and `perplexity`."""

from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click
import orjson

from ngramd.cli import options
from ngramd.cli.output import write_bytes, write_fields, write_json, write_lines, write_record

if TYPE_CHECKING:
    from ngramd.model import LanguageModel
    from ngramd.query.perplexity import Perplexity
    from ngramd.query.sentences import Scores
    from ngramd.text.sources import Reading

_COLUMNS = ("log10_probability", "perplexity", "tokens", "oov")
_ROW = "{:.6f}\t{:.6g}\t{}\t{}\t{}"

_scoring_options = options.together(
    click.option("--bos/--no-bos", default=None, help="Start each sentence with <s>."),
    click.option("--eos/--no-eos", default=None, help="Predict </s> after each sentence."),
    click.option(
        "--oov-penalty",
        default=0.0,
        metavar="LOG10",
        help="Cost of each character of an unknown word.  [default: 0]",
    ),
    click.option(
        "--id", "label", metavar="FIELD", help="With --jsonl, name records by this field."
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
    **settings: Any,
) -> None:
    """Score each sentence, or each JSON Lines record.

    The columns are log10 probability, perplexity, tokens, unknown words, and the sentence or the
    record's number.
    """
    from ngramd.text.sources import read_batches

    _check_label(label, reading)
    if reading.jsonl is None:
        for sentences in read_batches(paths, reading):
            _write_scores(sentences, model.score(sentences, detail=detail, **settings), as_json)
    elif detail:
        raise click.UsageError("--detail is for sentences: leave it or --jsonl out.")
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
    **settings: Any,
) -> None:
    """Measure perplexity over all the text.

    With --jsonl, each record's figures come first, as `ngramd score` gives them.
    """
    from ngramd.text.sources import read_sentences

    _check_label(label, reading)
    if reading.jsonl is None:
        total = model.perplexity(read_sentences(paths, reading), **settings)
        write_record(vars(total), as_json)
        return
    total, separator = model.perplexity([], **settings), b""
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
    if label is not None and reading.jsonl is None:
        raise click.UsageError("--id names JSON Lines records: give --jsonl FIELD too.")


def _write_scores(sentences: list[str], scores: "Scores", as_json: bool) -> None:
    columns = [getattr(scores, name).tolist() for name in _COLUMNS]
    if as_json:
        results = [
            {"log10_probability": log, "perplexity": each, "tokens": n, "oov": oov, "text": text}
            for log, each, n, oov, text in zip(*columns, sentences, strict=True)
        ]
        for result, terms in zip(results, scores.terms or (), strict=False):
            result["terms"] = terms
        write_json(results)
    elif scores.terms is None:
        write_lines(map(_ROW.format, *columns, sentences))
    else:
        term_row = "\t{log10_probability:.6f}\t{ngram_length}\t{token}".format_map
        rows = zip(map(_ROW.format, *columns, sentences), scores.terms, strict=True)
        write_lines(line for row, terms in rows for line in [row, *map(term_row, terms)])


def _score_records(
    model: "LanguageModel",
    paths: list[str],
    reading: "Reading",
    label: str | None,
    settings: dict[str, Any],
) -> Iterator[tuple["Perplexity", list[dict[str, Any]]]]:
    """For each batch of records, the figures so far, and each record's with its `id`."""
    from ngramd.query.perplexity import running_perplexities
    from ngramd.text.sources import read_records

    ids: deque[Any] = deque()

    def texts() -> Iterator[list[str]]:
        count = 0
        for path in paths:
            for records in read_records(path, reading.encoding, reading.jsonl or ""):
                for record, _ in records:
                    count += 1
                    if label is not None and label not in record:
                        raise click.ClickException(f"Record {count} has no field {label!r}.")
                    ids.append(count if label is None else record[label])
                yield [text for _, text in records]

    for total, each in running_perplexities(model.scorer, texts(), reading.prose, **settings):
        yield total, [{"id": ids.popleft(), **vars(figures)} for figures in each]


def _write_documents(documents: list[dict[str, Any]]) -> None:
    write_lines(
        _ROW.format(*map(document.get, _COLUMNS), orjson.dumps(document["id"]).decode())
        for document in documents
    )
