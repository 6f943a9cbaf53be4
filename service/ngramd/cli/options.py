"""Options that several commands share."""

import functools
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import orjson

if TYPE_CHECKING:
    from ngramd.model import LanguageModel, Model

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

_MODELS = Path("models")
STARTER = "starter"


def together(*decorators: Decorator) -> Decorator:
    """One decorator for several, whose options keep this order in the help."""
    return lambda command: functools.reduce(lambda done, add: add(done), decorators[::-1], command)


def _smoothing(_: click.Context, __: click.Parameter, text: str | None) -> Any:
    if text is None or not text.lstrip().startswith("{"):
        return text
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        example = """'{"name": "lidstone", "k": 0.01}'"""
        raise click.BadParameter(f"this is not JSON ({error.msg}). Write {example}.") from None


as_json = click.option("--json", "as_json", is_flag=True, help="Write JSON, an object a line.")
encoding = click.option(
    "--encoding",
    default="utf-8",
    metavar="NAME",
    help="Encoding of files that have no byte order mark.  [default: utf-8]",
)
force = click.option("--force", is_flag=True, help="Replace the output if it exists.")
memory = click.option(
    "--memory", metavar="SIZE", help="Memory cap, such as 512M or 4G.  [default: half of all]"
)
mixing = click.option(
    "--mix",
    type=(str, float),
    multiple=True,
    metavar="MODEL WEIGHT",
    help="Mix in another model; the first gets the weight that is left. May be repeated.",
)
order = click.option("--order", type=int, metavar="N", help="Use n-grams up to this length.")
progress = click.option(
    "--progress/--no-progress",
    default=lambda: sys.stderr.isatty(),
    help="Show progress bars.  [default: on a terminal]",
)
reading = together(
    click.option("--prose", is_flag=True, help="Read running text, not a sentence a line."),
    click.option(
        "--field", metavar="NAME", help="The text's field in JSON Lines, CSV, TSV or Parquet."
    ),
    click.option("--jsonl", metavar="FIELD", help="As --field, for JSON Lines of any name."),
    encoding,
)
smoothing = click.option(
    "--smoothing",
    metavar="NAME|JSON",
    callback=_smoothing,
    help="A method that `ngramd info` lists, or an object with its name and parameters.",
)
temp_dir = click.option(
    "--temp-dir", metavar="DIR", help="Folder for temporary files.  [default: beside the output]"
)


def output(metavar: str, summary: str, required: bool = True) -> Decorator:
    return click.option("--output", "-o", required=required, metavar=metavar, help=summary)


def with_model(command: Command) -> Command:
    """Add MODEL and the options that set it up. The command gets the result as `model`."""

    @functools.wraps(command)
    def run(model: str, smoothing: Any, order: int | None, mix: Any, **options: Any) -> None:
        command(open_mixture(model, mix).using(smoothing, order), **options)

    return together(click.argument("model"), smoothing, order, mixing)(run)


def with_text(command: Command) -> Command:
    """Add FILES and how to read them, under `with_model`. It gets `paths` and `reading`."""

    @functools.wraps(command)
    def run(model: "LanguageModel", files: Any, **options: Any) -> None:
        from ngramd.text.listing import expand
        from ngramd.text.sources import Reading

        how = {name: options.pop(name) for name in ("encoding", "prose", "jsonl", "field")}
        reading = Reading(**how, tokenizer=model.tokenizer)
        command(model, paths=expand(files or ["-"]), reading=reading, **options)

    return together(click.argument("files", nargs=-1), reading)(run)


def model_path(name: str) -> str:
    """The file that MODEL stands for."""
    from ngramd.model import model_name, needs_conversion
    from ngramd.starter import starter_path

    if os.path.isfile(name):  # noqa: PTH113 (Path.is_file fails on a long URL.)
        return name
    if named := sorted(path for path in _MODELS.glob("*") if model_name(path) == name):
        return str(min(named, key=needs_conversion))  # This is the one that would be served.
    return str(starter_path()) if name == STARTER else name


def open_model(name: str) -> "Model":
    from ngramd.model import load

    return load(model_path(name))


def open_mixture(first: str, others: tuple[tuple[str, float], ...]) -> "LanguageModel":
    from ngramd.model import mix

    if not others:
        return open_model(first)
    rest = 1 - sum(weight for _, weight in others)
    if not rest > 0:
        raise click.BadParameter("the weights must add up to less than 1.", param_hint="--mix")
    return mix([(open_model(name), weight) for name, weight in [(first, rest), *others]])
