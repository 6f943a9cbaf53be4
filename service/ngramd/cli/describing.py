"""`ngramd info` and `ngrams`, and what is said of a new model."""

from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from ngramd.cli import options
from ngramd.cli.output import write_json, write_lines, write_record

if TYPE_CHECKING:
    from ngramd.model import Model

_ROWS_AT_ONCE = 10_000


@click.command()
@click.argument("model")
@options.as_json
def info(model: str, as_json: bool) -> None:
    """Verify a model and describe it."""
    write_record(_describe(options.open_model(model), model), as_json)


@click.command()
@click.argument("model")
@click.option("--order", type=int, metavar="N", help="Only n-grams of this length.")
@click.option("--top", type=int, metavar="K", help="Only the K commonest.")
@click.option(
    "--counts-of-counts", is_flag=True, help="List order, count, and how many n-grams have it."
)
@options.as_json
def ngrams(
    model: str, order: int | None, top: int | None, counts_of_counts: bool, as_json: bool
) -> None:
    """List n-grams with their counts, commonest first."""
    opened = options.open_model(model)
    rows = (opened.counts_of_counts if counts_of_counts else opened.ngrams)(order, top)
    names = ("order", "count", "ngrams") if counts_of_counts else ("ngram", "count")
    template = "\t".join(["%s"] * len(names))
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        if as_json:
            write_json(dict(zip(names, row, strict=True)) for row in batch)
        else:
            write_lines(map(template.__mod__, batch))


def announce(model: "Model", path: str, as_json: bool) -> None:
    from ngramd.text.locations import display_name

    description = _describe(model, path)
    if as_json:
        write_json([description])
        return
    summary = "order {order}, {vocabulary_size:,} words, {total:,} n-grams, {bytes:,} bytes"
    total = sum(description["ngrams"])
    click.echo(
        f"Wrote {display_name(path)}: {summary.format(total=total, **description)}.", err=True
    )
    method = model.smoothing["name"]
    if orders := description["fallback_discounts"].get(method):
        listed = ", ".join(map(str, orders))
        click.echo(
            f"The counts give no {method} discounts at order {listed}, so fixed ones are used.",
            err=True,
        )
    if description["source"] == "counts":
        if derived := ", ".join(map(str, description["provenance"]["derived_orders"])):
            click.echo(f"No file lists order {derived}: derived from longer n-grams.", err=True)
        click.echo(f"The model offers {', '.join(description['smoothings'])}.", err=True)


def _describe(model: "Model", path: str) -> dict[str, Any]:
    from ngramd.store.names import model_name
    from ngramd.text.locations import public_name

    return {"name": model_name(path) or public_name(path), **model.info()}
