"""The image installs .ci/constraints.txt and nothing else, so that file must be complete."""

import re
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PROJECT = Path(__file__).parents[2]
LINES = re.findall(r"(?m)^[^#\n].*", (PROJECT / ".ci/constraints.txt").read_text())
IMAGE = {"python_version": "3.11", "sys_platform": "linux", "platform_machine": "x86_64"}


def test_every_line_is_a_name_and_one_version():
    assert [line for line in LINES if not re.fullmatch(r"[a-z0-9-]+==[\w.]+", line)] == []


def test_every_dependency_is_pinned_to_a_version_that_it_allows():
    pins = dict(line.split("==") for line in LINES)
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    for wanted in map(Requirement, project["dependencies"]):
        if wanted.marker and not wanted.marker.evaluate(IMAGE):
            continue
        pinned = pins.get(canonicalize_name(wanted.name))
        assert pinned and pinned in wanted.specifier, f"{wanted}: run .ci/pin_dependencies.py"
