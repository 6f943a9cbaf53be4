"""`ngramd tune`."""

from collections.abc import Iterable
from typing import Any

import click

from ngramd.cli import options
from ngramd.cli.output import readable, write_json, write_lines, write_record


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
    save: bool,
    output: str | None,
    force: bool,
    as_json: bool,
    **reading: Any,
) -> None:
    """Fit smoothing parameters or mixture weights to held-out text."""
    from ngramd.text.listing import expand
    from ngramd.text.sources import Reading, read_sentences
    from ngramd.tuning.methods import best_default

    opened = options.open_model(model)
    sentences = read_sentences(expand(held_out), Reading(**reading, tokenizer=opened.tokenizer))
    if mix:
        if methods or save or output:
            raise click.UsageError("--mix fits only weights: leave out --method, --save, --output.")
        _tune_mixture([model, *mix], order, sentences, as_json)
        return
    if save and output is None:
        output, force = options.model_path(model), True
        if not output.endswith(".ngram") or model == options.STARTER:
            raise click.UsageError(f"--save cannot change {model}: name a copy with --output.")
    fits = opened.tune(sentences, methods=methods or None, order=order, output=output, force=force)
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


def _tune_mixture(
    names: list[str], order: int | None, sentences: Iterable[str], as_json: bool
) -> None:
    from ngramd.model import mix

    parts = [(options.open_model(name).using(order=order), 1 / len(names)) for name in names]
    write_record({"models": names, **vars(mix(parts).tune(sentences))}, as_json)
