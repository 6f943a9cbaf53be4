"""`ngramd correct` and `segment`."""

from typing import TYPE_CHECKING, Any

import click

from ngramd.arguments import MIN_CONFIDENCE, OFFSETS, REGION, SUGGESTIONS, TYPING
from ngramd.cli import options
from ngramd.cli.output import write_bytes, write_json, write_lines

if TYPE_CHECKING:
    from ngramd.model import LanguageModel
    from ngramd.text.sources import Reading


@click.command()
@options.with_model
@options.with_text
@click.option(
    "--min-confidence",
    default=MIN_CONFIDENCE.default,
    show_default=True,
    metavar="P",
    help="Least probability for which to edit.",
)
@click.option("--ignore", multiple=True, metavar="WORD", help="Leave it alone. May be repeated.")
@click.option(
    "--glossary",
    multiple=True,
    metavar="PHRASE",
    help="It is right, and may be suggested. May be repeated.",
)
@click.option("--history", metavar="TEXT", help="What this writer wrote earlier.")
@click.option("--typing", is_flag=True, help=TYPING.summary)
@click.option("--region", metavar="|".join(REGION.choices), help=REGION.summary)
@click.option(
    "--suggestions",
    default=SUGGESTIONS.default,
    show_default=True,
    metavar="N",
    help="With --json, how many for each edit.",
)
@click.option(
    "--offsets",
    default=OFFSETS.default,
    metavar="|".join(OFFSETS.choices),
    help="With --json, the unit of offsets.",
)
@options.as_json
def correct(
    model: "LanguageModel", paths: list[str], reading: "Reading", as_json: bool, **settings: Any
) -> None:
    """Correct spelling, and leave every other byte as it is.

    A text is a line, a paragraph (--prose), a record's field (--field), or a whole Markdown or
    HTML file. With --json, give the edits and unknown words of each.
    """
    from ngramd.text.rewriting import rewrite_file

    def corrected(texts: list[str]) -> list[str]:
        corrections = model.correct(texts, **settings)
        if as_json:
            write_json(corrections)
        return [correction.text for correction in corrections]

    for path in paths:
        for block in rewrite_file(path, reading, corrected):
            if not as_json:
                write_bytes(block)


@click.command()
@options.with_model
@options.with_text
@options.as_json
def segment(model: "LanguageModel", paths: list[str], reading: "Reading", as_json: bool) -> None:
    """Split unspaced text into words."""
    from ngramd.text.sources import read_batches

    for texts in read_batches(paths, reading):
        results = model.segment(texts)
        if as_json:
            write_json(results)
        else:
            write_lines(" ".join(result.words) for result in results)
