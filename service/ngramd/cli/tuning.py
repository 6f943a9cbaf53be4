"""`ngramd tune`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from ngramd.cli import options
from ngramd.cli.output import readable, write_json, write_lines, write_record

if TYPE_CHECKING:
    from ngramd.model import Model
    from ngramd.text.sources import Reading
    from ngramd.tuning.methods import MethodFit


@click.command()
@click.argument("model")
@click.argument("held_out", nargs=-1, required=True)
@click.option(
    "--method", "methods", multiple=True, metavar="NAME", help="Fit only this. May be repeated."
)
@options.order
@click.option(
    "--mix",
    multiple=True,
    metavar="MODEL",
    help="Fit the weights of a mixture with this model instead. May be repeated.",
)
@click.option(
    "--adapt",
    is_flag=True,
    help="Fit the settings for adapting instead. Each file or record is a document.",
)
@options.reading
@click.option("--save", is_flag=True, help="Store the results in MODEL as its defaults.")
@options.output("NAME.ngram", "Store them in a copy of MODEL instead.", required=False)
@options.force
@options.as_json
def tune(
    model: str,
    held_out: tuple[str, ...],
    methods: tuple[str, ...],
    order: int | None,
    mix: tuple[str, ...],
    adapt: bool,
    save: bool,
    output: str | None,
    force: bool,
    as_json: bool,
    **reading: Any,
) -> None:
    """Fit smoothing parameters, mixture weights or adapting to held-out text."""
    from ngramd.text.listing import expand
    from ngramd.text.sources import Reading, read_sentences

    if mix and (methods or adapt or save or output):
        raise click.UsageError(
            "--mix fits only weights: leave out --method, --adapt, --save, --output."
        )
    if adapt and methods:
        raise click.UsageError("--adapt keeps the model's smoothing: tune --method on its own.")
    opened = options.open_model(model)
    paths, how = expand(held_out), Reading(**reading, tokenizer=opened.tokenizer)
    if save and output is None:
        output, force = options.model_path(model), True
        if not output.endswith(".ngram") or model == options.STARTER:
            raise click.UsageError(f"--save cannot change {model}: name a copy with --output.")
    if mix:
        _tune_mixture([model, *mix], order, read_sentences(paths, how), as_json)
    elif adapt:
        _tune_adapting(opened.using(order=order), paths, how, output, force, as_json)
    else:
        sentences = read_sentences(paths, how)
        fits = opened.tune(
            sentences, methods=methods or None, order=order, output=output, force=force
        )
        _write_fits(fits, output, as_json)


def _write_fits(fits: list["MethodFit"], output: str | None, as_json: bool) -> None:
    from ngramd.tuning.methods import best_default

    if as_json:
        write_json([{"methods": fits}])
    else:
        write_lines([f"{'method':22}{'before':>12}{'after':>12}{'known words':>14}  parameters"])
        write_lines(
            f"{fit.name:22}{fit.perplexity_before:12.2f}{fit.perplexity_after:12.2f}"
            f"{fit.perplexity_excluding_oov:14.2f}  {readable(fit.parameters)}".rstrip()
            for fit in fits
        )
    if output is not None:
        best = best_default(fits)
        default = f", with {best} as its default" if best else ""
        click.echo(f"Wrote {output}{default}.", err=True)


def _tune_adapting(
    model: "Model",
    paths: list[str],
    reading: "Reading",
    output: str | None,
    force: bool,
    as_json: bool,
) -> None:
    from ngramd.text.sources import read_records, read_sentences

    documents: Iterable[str | Iterable[str]]
    if reading.text_field is None:
        documents = (read_sentences([path], reading) for path in paths)
    else:
        batches = read_records(paths, reading, [reading.text_field])
        documents = (text for records in batches for text in records.texts)
    fit = model.tune_adapting(documents, prose=reading.prose, output=output, force=force)
    fields = {name: value for name, value in vars(fit).items() if as_json or name != "settings"}
    write_record(fields, as_json)
    if output is not None:
        click.echo(f"Wrote {output}.", err=True)


def _tune_mixture(
    names: list[str], order: int | None, sentences: Iterable[str], as_json: bool
) -> None:
    from ngramd.model import mix

    parts = [(options.open_model(name).using(order=order), 1 / len(names)) for name in names]
    write_record({"models": names, **vars(mix(parts).tune(sentences))}, as_json)
