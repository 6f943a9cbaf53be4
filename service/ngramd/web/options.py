"""Reading the settings from options and `NGRAMD_*` variables."""

import dataclasses
import os
import re
from pathlib import Path
from typing import Any

import click

from ngramd.errors import InvalidInput
from ngramd.web.settings import Limits, Settings, option_name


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


# What differs from a plain option with the setting's type and default.
_DETAILS: dict[str, dict[str, Any]] = {
    "models": {"cls": _NeverEmpty, "type": click.Path(file_okay=False, path_type=Path)},
    "default_model": {"metavar": "NAME"},
    "host": {"cls": _NeverEmpty},
    "port": {"type": click.IntRange(0, 65535)},
    "workers": {"show_default": "one for each core"},
    "redis_url": {"metavar": "URL"},
    "api_keys": {"cls": _NeverEmpty, "callback": _comma_separated, "default": None},
    "cors_origins": {"callback": _origins, "default": None},
}


def options() -> list[click.Parameter]:
    settings = (*dataclasses.fields(Settings), *dataclasses.fields(Limits))
    return [_option(setting) for setting in settings if setting.name != "limits"]


def settings_from(values: dict[str, Any]) -> Settings:
    """The settings for the values that click gives for `options`."""
    limits = Limits(**{limit.name: values.pop(limit.name) for limit in dataclasses.fields(Limits)})
    return Settings(**values, limits=limits)


def settings_from_environment() -> Settings:
    try:
        context = click.Command("serve", params=options()).make_context("serve", [])
    except click.UsageError as error:
        raise InvalidInput(error.format_message()) from None
    return settings_from(context.params)


def _option(setting: dataclasses.Field[Any]) -> click.Option:
    name = option_name(setting.name)
    details = {
        "type": click.IntRange(min=setting.metadata["minimum"]) if setting.type is int else None,
        "default": setting.default,
        "show_default": True,
        "envvar": f"NGRAMD_{setting.name.upper()}",
        "show_envvar": True,
        "help": setting.metadata["summary"],
        **_DETAILS.get(setting.name, {}),
    }
    kind: type[click.Option] = details.pop("cls", click.Option)
    return kind([f"{name}/--no{name[1:]}" if setting.type is bool else name], **details)
