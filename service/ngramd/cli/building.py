"""`ngramd train`, `import` and `export`."""

from typing import Any

import click

from ngramd.cli import options
from ngramd.cli.describing import announce
from ngramd.cli.options import open_model

_TOKENIZERS = "words, whitespace, characters or sentencepiece"

_pieces = options.together(
    click.option("--pieces", metavar="FILE.model", help="The SentencePiece model, to be stored."),
    click.option(
        "--normalize",
        metavar="ccnet|datatrove",
        help="With --pieces, clean text as that tool does.",
    ),
)
_dictionary = click.option(
    "--dictionary",
    multiple=True,
    metavar="FILE",
    help="Store the words that are right: a Hunspell .dic, or a list. May be repeated.",
)
_language = click.option(
    "--language",
    metavar="CODE",
    help="Such as en, de-DE or tr. Chooses case folding, abbreviations and spelling rules.",
)
_space_token = click.option(
    "--space-token",
    default="<space>",
    show_default=True,
    metavar="WORD",
    help="How the ARPA file of a character model spells the space.",
)


def _thresholds(_: click.Context, __: click.Parameter, text: str | None) -> list[int]:
    try:
        return [int(count) for count in (text or "").replace(",", " ").split()]
    except ValueError:
        raise click.BadParameter("give a count for each order, such as 0,0,1.") from None


@click.command()
@click.argument("files", nargs=-1)
@options.output("NAME.ngram", "The model to write.")
@click.option("--order", type=int, metavar="N", help="Longest n-gram, from 1 to 12.  [default: 5]")
@click.option("--tokenizer", metavar="NAME", help=f"{_TOKENIZERS}.  [default: words]")
@click.option("--keep-case", is_flag=True, help="Do not fold case.")
@_pieces
@_language
@_dictionary
@options.reading
@click.option("--counts", is_flag=True, help="Read n-grams with their counts, not text.")
@click.option("--base", metavar="MODEL", help="Add the text to this model's counts.")
@click.option(
    "--prune",
    metavar="0,0,1",
    callback=_thresholds,
    help="Drop n-grams seen at most this often, by order; the last number holds for the rest.",
)
@click.option("--min-count", default=1, metavar="N", help="Make rarer words <unk>.")
@click.option("--vocabulary-size", type=int, metavar="N", help="Keep the N commonest words.")
@click.option("--word-list", metavar="FILE", help="Keep only these words, one on each line.")
@options.memory
@click.option("--scheduler", metavar="ADDRESS", help="Train on this Dask cluster.")
@options.temp_dir
@options.force
@options.progress
@options.as_json
def train(output: str, base: str | None, as_json: bool, **settings: Any) -> None:
    """Train a model on text or counts."""
    import ngramd

    if not settings["files"] and not base:
        raise click.UsageError("Name the FILES to train on, or - for standard input.")
    model = ngramd.train(output=output, base=base and options.model_path(base), **settings)
    announce(model, output, as_json)


@click.command("import")
@click.argument("source", metavar="FILE")
@options.output("NAME.ngram", "The model to write.")
@click.option(
    "--tokenizer",
    default="whitespace",
    show_default=True,
    metavar="NAME",
    help=f"How queries are cut: {_TOKENIZERS}.",
)
@click.option(
    "--case",
    metavar="keep|lower|upper",
    help="How words are folded.  [default: keep for whitespace, else the file's case]",
)
@_pieces
@_language
@_dictionary
@click.option(
    "--word-list", metavar="FILE", help="The words of a KenLM file that holds only their hashes."
)
@_space_token
@options.encoding
@options.memory
@options.temp_dir
@options.force
@options.progress
@options.as_json
def import_(source: str, output: str, as_json: bool, **settings: Any) -> None:
    """Convert an ARPA, KenLM or Sphinx file into a model."""
    import ngramd

    announce(ngramd.import_model(source, output, **settings), output, as_json)


@click.command()
@click.argument("model")
@options.output("FILE.arpa", "The file to write, compressed if so named; - for standard output.")
@options.smoothing
@options.order
@_space_token
@options.memory
@options.force
@options.progress
def export(model: str, output: str, **settings: Any) -> None:
    """Write a model as an ARPA file."""
    open_model(model).export(output, **settings)
