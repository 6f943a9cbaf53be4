"""`ngramd serve`."""

import dataclasses
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ngramd.resources import available_cores
from ngramd.web.settings import MEGABYTE, Limits, Settings, option_name

Command = Callable[..., None]


class _NeverEmpty(click.Option):
    """Refuses an empty value, which is what a missing secret or a mistyped variable expands to.

    Click takes an empty variable for an unset one, and the default would then be unsafe.
    """

    def resolve_envvar_value(self, ctx: click.Context) -> str | None:
        return os.environ.get(str(self.envvar))

    def type_cast_value(self, ctx: click.Context, value: Any) -> Any:
        if isinstance(value, str) and not value.strip():
            raise click.BadParameter("it is empty. Give a value, or leave it unset.", ctx, self)
        return super().type_cast_value(ctx, value)


def _setting(
    name: str, summary: str, flag: bool = False, **details: Any
) -> Callable[[Command], Command]:
    option = option_name(name)
    return click.option(
        f"{option}/{option_name('no_' + name)}" if flag else option,
        envvar=f"NGRAMD_{name.upper()}",
        show_envvar=True,
        help=summary,
        **{"show_default": True, **details},
    )


def _limits(command: Command) -> Command:
    for limit in reversed(dataclasses.fields(Limits)):
        allowed = click.IntRange(min=limit.metadata["minimum"])
        summary = limit.metadata["summary"]
        command = _setting(limit.name, summary, type=allowed, default=limit.default)(command)
    return command


def _comma_separated(_: click.Context, __: click.Parameter, text: str | None) -> tuple[str, ...]:
    items = tuple((text or "").replace(",", " ").split())
    if text is not None and not items:
        raise click.BadParameter("it lists nothing. Give at least one, or leave it unset.")
    return items


def _origins(context: click.Context, option: click.Parameter, text: str | None) -> tuple[str, ...]:
    origins = tuple(item.rstrip("/") for item in _comma_separated(context, option, text))
    for origin in origins:
        if not re.fullmatch(r"\*|[a-z][a-z+.-]*://[\w.-]+(:\d+)?", origin):
            raise click.BadParameter(f"{origin} is no origin. Write it as https://example.org.")
    return origins


@click.command()
@_setting(
    "models",
    "Folder of .ngram and ARPA files, watched for changes.",
    type=click.Path(file_okay=False, path_type=Path),
    default="models",
    cls=_NeverEmpty,  # The starter would answer in place of the operator's models.
)
@_setting("default_model", "Model for requests that name none.", metavar="NAME")
@_setting("host", "Address to listen on.", default="127.0.0.1", cls=_NeverEmpty)
@_setting("port", "Port to listen on.", type=click.IntRange(0, 65535), default=8000)
@_setting(
    "workers",
    "Worker processes.",
    type=click.IntRange(min=1),
    default=available_cores,
    show_default="one for each core",
)
@_setting("redis_url", "Redis that the workers share as a cache.", metavar="URL")
@_setting(
    "cache_bytes",
    "Size of each worker's own cache.",
    type=click.IntRange(min=0),
    default=16 * MEGABYTE,
)
@_setting(
    "api_keys", "Bearer keys, separated by commas.", callback=_comma_separated, cls=_NeverEmpty
)
@_setting("cors_origins", "Origins that may call, separated by commas, or *.", callback=_origins)
@_setting(
    "client_timeout",
    "Seconds that a client may stall within a request.",
    type=click.IntRange(min=1),
    default=30,
)
@_setting(
    "shutdown_timeout",
    "Seconds that requests get to finish after SIGTERM.",
    type=click.IntRange(min=1),
    default=25,
)
@_setting("access_log", "Log each request.", flag=True, default=True)
@_limits
def serve(**options: Any) -> None:
    """Serve models over HTTP."""
    from ngramd.web import server  # slow to import, and no other command needs it

    limits = Limits(**{limit.name: options.pop(limit.name) for limit in dataclasses.fields(Limits)})
    server.serve(Settings(**options, limits=limits))
