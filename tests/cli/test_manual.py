from pathlib import Path

import click
import pytest

from ngramd.cli.main import main

MANUAL = Path(__file__).parents[2] / "docs" / "cli.md"


@pytest.mark.parametrize("name", [name for name in main.commands if name != "serve"])
def test_the_manual_has_each_commands_help(name):
    command = main.commands[name]
    context = click.Context(
        command, info_name=f"ngramd {name}", terminal_width=100, help_option_names=[]
    )
    section = f"### {name}\n\n```text\n{command.get_help(context)}\n```\n"
    assert section in MANUAL.read_text(encoding="utf-8"), f"Put this in {MANUAL}:\n{section}"
