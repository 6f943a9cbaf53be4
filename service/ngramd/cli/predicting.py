"""`ngramd next` and `generate`."""

from typing import TYPE_CHECKING, Any

import click

from ngramd.cli import options
from ngramd.cli.output import write_json, write_lines

if TYPE_CHECKING:
    from ngramd.model import LanguageModel


@click.command("next")
@options.with_model
@click.argument("context", nargs=-1)
@click.option("-k", "--k", default=10, metavar="N", help="How many words.  [default: 10]")
@click.option("--all", "every_word", is_flag=True, help="List every word, and <unk>.")
@click.option("--prefix", default="", metavar="LETTERS", help="Only words that start so.")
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
@click.option("--count", default=1, metavar="N", help="How many sentences.  [default: 1]")
@click.option("--max-tokens", default=30, metavar="N", help="Longest sentence.  [default: 30]")
@click.option(
    "--temperature", default=1.0, metavar="T", help="0 always takes the best word.  [default: 1]"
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
