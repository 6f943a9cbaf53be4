"""What the service says of itself: listings, OpenAPI, pages and the manual."""

import re
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock
from urllib.parse import urljoin

import flask
import pytest
from prometheus_client.parser import text_string_to_metric_families

from ngramd.cli.serve import serve
from ngramd.smoothing.methods import METHODS
from ngramd.web import routing
from tests.web.corpora import ask, refusal

DOCS = Path(__file__).parents[2] / "docs"


def test_models(server):
    listing = server.get("/v1/models").json()
    abc = server.get("/v1/models/abc").json()
    assert listing["models"][0] == abc
    assert (listing["default"], listing["failed"]) == ("abc", [])
    assert (abc["order"], abc["vocabulary_size"], abc["tokenizer"]) == (2, 5, "whitespace")
    refusal(server.get("/v1/models/absent"), 404)


def test_smoothings(server):
    listed = {each["name"]: each for each in server.get("/v1/smoothings").json()["smoothings"]}
    assert list(listed) == list(METHODS)
    assert listed["stupid_backoff"]["normalized"] is False
    assert [(each["name"], each["default"]) for each in listed["lidstone"]["parameters"]] == [
        ("k", 0.1)
    ]


@pytest.mark.parametrize("path", ["/", "/docs"])
def test_pages_load_only_local_files(server, path):
    page = server.get(path)
    assert "default-src 'none'; script-src 'self';" in page.headers["Content-Security-Policy"]
    links = re.findall(r'<(?:script|link)[^>]* (?:src|href)="(?!data:)([^"]+)"', page.body.decode())
    assert links
    for link in links:
        assert "//" not in link
        assert server.get(urljoin(path, link)).status == 200


@pytest.mark.parametrize("prefix", ["", "/lm"])
def test_docs_with_a_slash_leads_to_docs(server, prefix):
    reply = server.get("/docs/")
    assert reply.status == 308
    assert urljoin(f"{prefix}/docs/", reply.headers["Location"]) == f"{prefix}/docs"


def test_schemathesis_finds_no_fault(server, tmp_path):
    # The document cannot say which orders or model names exist, so valid data may be refused.
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    command += [
        "--exclude-checks",
        "positive_data_acceptance",
        "--phases",
        "examples,fuzzing",
        "--seed",
        "1",
        "-n",
        "15",
    ]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert result.returncode == 0, result.stdout


def test_every_route_is_documented(server):
    app = flask.Flask(__name__, static_folder=None)
    routing.register(app, Mock(settings=Mock(api_keys=(), cors_origins=())))
    routes = {rule.rule for rule in app.url_map.iter_rules()} - {
        "/static/<path:name>",
        "/docs/",
        "/docs/<name>",
    }
    manual = (DOCS / "api.md").read_text()
    assert [route for route in routes if f" {route}`" not in manual] == []
    described = {
        path.replace("{name}", "<name>") for path in server.get("/openapi.json").json()["paths"]
    }
    assert routes - described == {"/", "/docs", "/openapi.json", "/v2/check", "/v2/languages"}


def test_every_field_is_documented(server):
    manual = (DOCS / "api.md").read_text() + (DOCS / "smoothing.md").read_text()
    schemas = server.get("/openapi.json").json()["components"]["schemas"]
    names = {name for schema in schemas.values() for name in schema.get("properties", ())}
    assert [name for name in names if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("option", serve.params, ids=lambda option: option.name)
def test_every_setting_is_documented_with_its_default(option):
    (row,) = re.findall(rf"^\| `{option.opts[0]}`.*", (DOCS / "operations.md").read_text(), re.M)
    assert option.envvar == f"NGRAMD_{option.name.upper()}"
    if type(option.default) is int and option.name != "workers":  # That is the number of cores.
        assert f"| {option.default} |" in row.replace(",", "")


def test_every_metric_is_documented(server):
    ask(server, "next")
    ask(server, "score", sentences=["a"])
    families = list(text_string_to_metric_families(server.get("/metrics").body.decode()))
    manual = (DOCS / "operations.md").read_text()
    assert len(families) >= 6
    assert [family.name for family in families if f"`{family.name}" not in manual] == []
