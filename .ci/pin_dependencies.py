"""Write constraints.txt from the versions installed here, which are those that the tests ran on.

Run it on Linux with the Dockerfile's Python version, after `pip install .`.
"""

import tomllib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

HERE = Path(__file__).parent
HEADER = "# Every package in the image. Written by .ci/pin_dependencies.py.\n"


def installed_versions(requirements, extras=frozenset()):
    """The version of each requirement that applies here, and of all that it requires."""
    versions = {}
    for wanted in map(Requirement, requirements):
        marker = wanted.marker
        if not marker or any(marker.evaluate({"extra": extra}) for extra in {"", *extras}):
            package = metadata.distribution(wanted.name)
            versions[canonicalize_name(wanted.name)] = package.version
            versions |= installed_versions(package.requires or (), wanted.extras)
    return versions


if __name__ == "__main__":
    project = tomllib.loads((HERE.parent / "pyproject.toml").read_text())["project"]
    versions = installed_versions(project["dependencies"])
    pins = "".join(f"{name}=={version}\n" for name, version in sorted(versions.items()))
    (HERE / "constraints.txt").write_text(HEADER + pins)
