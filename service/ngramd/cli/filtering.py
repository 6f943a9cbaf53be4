"""`ngramd filter`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from ngramd.cli import options

if TYPE_CHECKING:
    from ngramd.model import LanguageModel


@click.command("filter")
@options.with_model
@click.argument("files", nargs=-1)
@options.reading
@click.option("--max-perplexity", type=float, metavar="X", help="Keep records up to this.")
@click.option("--against", metavar="MODEL", help="Also give the cross-entropy less this model's.")
@click.option("--max-difference", type=float, metavar="X", help="Keep records up to this, in bits.")
@click.option("--skip-bad", is_flag=True, help="Pass over records that cannot be read.")
def filter_(
    model: "LanguageModel", files: tuple[str, ...], against: str | None, **settings: Any
) -> None:
    """Add each record's perplexity, and keep the likely ones.

    Records come out whole and in order, as JSON Lines. The field is `text` unless one is named.
    """
    from ngramd.model import filter_records

    if against is not None:
        given = click.get_current_context().params
        settings["against"] = options.open_model(against).using(given["smoothing"], given["order"])
    counts = filter_records(model, files or ["-"], sys.stdout.buffer, **settings)
    click.echo(f"Kept {counts.kept:,} of {counts.scored:,} records.", err=True)
    if counts.skipped:
        skipped = f"Skipped {counts.skipped:,} that could not be read."
        click.echo(f"{skipped} The first was {counts.first_problem}", err=True)
