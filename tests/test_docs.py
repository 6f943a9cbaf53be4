"""The manual's examples run, in order, and its links lead somewhere."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.servers import run_ngramd

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "models/README.md", *sorted(ROOT.glob("docs/*.md"))]

_BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
_LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")
_HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)


def name(page):
    return str(page.relative_to(ROOT))


def examples(page):
    """`console` blocks, which install things or need a corpus, are not among them."""
    blocks = _BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(language, code) for language, code in blocks if language in ("sh", "python", "json")]


@pytest.fixture(scope="module")
def server():
    with run_ngramd() as running:
        yield running


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=name)
def test_examples(page, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    variables = {"__name__": "__main__"}
    for language, code in examples(page):
        code = re.sub(r"(localhost|127\.0\.0\.1):8000", f"127.0.0.1:{server.port}", code)
        if language == "python":
            exec(compile(code, name(page), "exec"), variables)
        elif language == "json":
            json.loads(code)
        else:
            script = f'curl() {{ command curl --fail-with-body "$@"; }}\n{code}'
            result = subprocess.run(["bash", "-eo", "pipefail", "-c", script], capture_output=True)
            assert result.returncode == 0, (code, result.stdout, result.stderr)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links(page):
    for path, anchor in _LINK.findall(page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = _HEADING.findall(target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    linked = {path for path, _ in _LINK.findall(PAGES[0].read_text(encoding="utf-8"))}
    assert linked >= set(map(name, PAGES[1:]))
