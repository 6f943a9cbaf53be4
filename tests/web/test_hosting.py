"""`create_app()` under other servers, and inside another application."""

import os
import sys

import flask
import pytest
from werkzeug.middleware.dispatcher import DispatcherMiddleware

import ngramd
from benchmarks.load.crowd import post
from ngramd.web import create_app
from tests.servers import HOST, connect, free_port, run_server, wait_until
from tests.web.corpora import KEY, WITH_KEY, ask, metric, refusal


@pytest.fixture
def variables(models, cache, server):
    """After `server`, the cache folder holds all that a start needs."""
    return cache | {"NGRAMD_MODELS": models, "NGRAMD_API_KEYS": KEY, "NGRAMD_DEFAULT_MODEL": "abc"}


@pytest.mark.parametrize("options", [["--workers=2", "--preload"], ["--worker-class=gthread"]])
def test_gunicorns_own_workers(variables, server, options):
    port = free_port()
    command = [sys.executable, "-m", "gunicorn", f"--bind={HOST}:{port}", "--no-control-socket"]
    command += [*options, "ngramd.web:create_app()"]
    with run_server(command, port, ready="/readyz", env=variables) as stock:

        def counted(status):
            text = stock.get("/metrics", WITH_KEY).body
            return metric(text, "requests_total", status=status)

        for endpoint, fields in ("score", {"sentences": ["a b"]}), ("correct", {"texts": ["owsl"]}):
            assert ask(stock, endpoint, **fields) == ask(server, endpoint, **fields)
        refusal(stock.post("/v1/next", {}), 401)
        text = WITH_KEY | {"Content-Type": "text/plain"}
        chunked = stock.request("POST", "/v1/perplexity", iter([b"a b\na", b" c\n"]), text)
        assert chunked.json()["tokens"] == 6
        wait_until(lambda: counted("401") == 1)

        long = post("/v1/correct", {"model": "owls", "texts": ["Teh owls hnut. " * 500_000]})
        connect(stock, long.replace(b"Host: x", f"Authorization: Bearer {KEY}".encode())).close()
        wait_until(lambda: counted("408") == 1)
    assert stock.process.returncode == 0


def test_mounted_in_another_application(variables, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    stops, environment = [], dict(os.environ)
    monkeypatch.setattr("atexit.register", stops.append)
    host = flask.Flask("host")
    host.get("/")(lambda: "the host's own page")
    host.wsgi_app = DispatcherMiddleware(host.wsgi_app, {"/lm": create_app()})
    client = host.test_client()
    try:
        answer = client.post("/lm/v1/score", json={"sentences": ["a b"]}, headers=WITH_KEY)
        assert answer.json["results"][0]["tokens"] == 3
        assert client.post("/lm/v1/score", json={"sentences": ["a b"]}).status_code == 401
        assert client.get("/").text == "the host's own page"
        assert client.get("/lm/docs").status_code == client.get("/lm/readyz").status_code == 200
        assert dict(os.environ) == environment
    finally:
        for stop in stops:
            stop()


def test_a_bad_variable_is_explained(monkeypatch):
    monkeypatch.setenv("NGRAMD_API_KEYS", "")
    with pytest.raises(ngramd.InvalidInput, match=r"NGRAMD_API_KEYS.*empty"):
        create_app()
