"""`ngramd next` and `generate`."""

from typing import TYPE_CHECKING, Any

import click

from ngramd.arguments import COUNT, FUZZY, MAX_TOKENS, TEMPERATURE, K
from ngramd.cli import options
from ngramd.cli.output import write_json, write_lines

if TYPE_CHECKING:
    from ngramd.model import LanguageModel


@click.command("next")
@options.with_model
@click.argument("context", nargs=-1)
@click.option("-k", "--k", default=K.default, show_default=True, metavar="N", help=K.summary)
@click.option("--all", "every_word", is_flag=True, help="List every word, and <unk>.")
@click.option("--prefix", default="", metavar="LETTERS", help="Only words that start so.")
@click.option("--fuzzy", is_flag=True, help=FUZZY.summary)
@click.option("--history", metavar="TEXT", help="Adapt to what this writer wrote earlier.")
@click.option("--words-only", is_flag=True, help="No punctuation or markers.")
@click.option("--prose", is_flag=True, help="Use only the context's last sentence.")
@click.option("--bos/--no-bos", default=None, help="Start the context with <s>.")
@options.as_json
def next_(
    model: "LanguageModel",
    context: tuple[str, ...],
    k: int,
    every_word: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """List the likeliest next words, with their probabilities."""
    found = model.next(" ".join(context), None if every_word else k, **settings)
    if as_json:
        write_json([{**vars(found), "words": [word._asdict() for word in found.words]}])
    else:
        write_lines(f"{word.display}\t{word.probability:.6g}" for word in found.words)


@click.command()
@options.with_model
@click.argument("context", nargs=-1)
@click.option(
    "--count", default=COUNT.default, show_default=True, metavar="N", help="How many sentences."
)
@click.option(
    "--max-tokens",
    default=MAX_TOKENS.default,
    show_default=True,
    metavar="N",
    help="Longest sentence.",
)
@click.option(
    "--temperature",
    default=TEMPERATURE.default,
    metavar="T",
    help=f"0 always takes the best word.  [default: {TEMPERATURE.default:g}]",
)
@click.option("--seed", type=int, metavar="N", help="The same seed gives the same sentences.")
@options.as_json
def generate(
    model: "LanguageModel", context: tuple[str, ...], as_json: bool, **settings: Any
) -> None:
    """Sample sentences, or what follows a context."""
    sentences = model.generate(" ".join(context), **settings)
    if as_json:
        write_json(sentences)
    else:
        write_lines(sentence.text for sentence in sentences)
