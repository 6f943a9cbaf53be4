"""The OpenAPI document is true, and a client can be generated from it."""

import importlib
import random
import subprocess
import sys
from pathlib import Path
from urllib.parse import urljoin

import jsonschema_rs
import pytest
from marshmallow import ValidationError, fields

from ngramd.smoothing.methods import METHODS
from ngramd.web.api.examples import EXAMPLES
from ngramd.web.api.fields import current_limits
from ngramd.web.api.requests import ProbabilityRequest, RankRequest, ScoreRequest
from ngramd.web.settings import Limits
from tests.web.corpora import KEY, WITH_KEY, ask

MIXTURE = [{"name": "owls", "weight": 0.5}, {"name": "swedish", "weight": 0.5, "smoothing": "katz"}]


@pytest.fixture(scope="module")
def document(server):
    return server.get("/openapi.json").json()


def closed(node):
    """The document with no room for a field that it does not describe."""
    if isinstance(node, list):
        return list(map(closed, node))
    if not isinstance(node, dict):
        return node
    copy = {key: closed(value) for key, value in node.items()}
    return copy | {"additionalProperties": False} if "properties" in node else copy


def check(document, path, answer):
    (operation,) = document["paths"][path].values()
    schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
    jsonschema_rs.validate(schema | {"components": closed(document["components"])}, answer)


@pytest.mark.parametrize("name", EXAMPLES)
def test_answers_to_queries_are_described_whole(server, document, name):
    for choice in ({"model": "owls"}, {"model": "owls", "smoothing": "mle"}, {"model": MIXTURE}):
        check(document, f"/v1/{name}", ask(server, name, **EXAMPLES[name], **choice))


def test_every_other_answer_is_described_whole(server, document):
    for path in ("/v1/models", "/v1/smoothings", "/healthz", "/readyz"):
        check(document, path, server.get(path).json())
    check(document, "/v1/models/{name}", server.get("/v1/models/stored").json())
    check(document, "/v1/correct", ask(server, "correct", model="owls", texts=["Mornig, xqzvtk"]))
    for name in METHODS.keys() - {"stored"}:
        check(document, "/v1/score", ask(server, "score", sentences=[""], smoothing=name))
    with pytest.raises(jsonschema_rs.ValidationError):
        check(document, "/healthz", {"status": "ok", "undescribed": 1})


def test_the_server_is_relative_to_the_document(document):
    (server,) = document["servers"]
    assert (
        urljoin("https://example.org/lm/openapi.json", server["url"]) == "https://example.org/lm/"
    )


def test_the_document_has_the_running_limits(guarded):
    schemas = guarded.get("/openapi.json").json()["components"]["schemas"]
    assert schemas["ScoreRequest"]["properties"]["sentences"]["maxItems"] == 3
    assert schemas["NextRequest"]["properties"]["k"]["maximum"] == 3


def test_a_generated_client_calls_every_route(guarded, tmp_path, monkeypatch):
    reply = guarded.get("/openapi.json")
    (tmp_path / "openapi.json").write_bytes(reply.body)
    (tmp_path / "config.yml").write_text("post_hooks: []")
    command = [Path(sys.executable).with_name("openapi-python-client"), "generate", "--meta=none"]
    command += ["--path=openapi.json", "--config=config.yml", "--output-path=generated"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    monkeypatch.syspath_prepend(tmp_path)
    generated = importlib.import_module("generated")
    models = importlib.import_module("generated.models")
    client = generated.AuthenticatedClient(guarded.url, KEY, httpx_args={"trust_env": False})
    # These fit the server's tiny limits, and between them take every branch of the unions.
    mixture = [{"name": "abc", "weight": 1, "smoothing": {"name": "lidstone", "k": 0.5}}]
    bodies = {
        "score": {"sentences": ["a b", ["a"]], "detail": True, "model": mixture},
        "probability": {"queries": [{"context": ["a"], "word": "b"}]},
        "next": {"context": "a", "k": 2, "smoothing": "katz"},
        "perplexity": {"documents": ["a b"]},
        "rank": {"queries": [{"candidates": ["a", {"text": "b", "log10_prior": -1}]}]},
        "correct": {"texts": ["Good mornig"], "model": "owls"},
        "segment": {"texts": ["ab"]},
        "generate": {"seed": 1},
    }

    with client:
        for path, methods in reply.json()["paths"].items():
            ((method, operation),) = methods.items()
            name = operation["operationId"]
            module = "next_" if name == "next" else name
            call = importlib.import_module(f"generated.api.default.{module}").sync
            if method == "post":
                body = {"model": "abc"} | bodies[name]
                request = getattr(models, f"{name.title()}Request").from_dict(body)
                assert call(client=client, body=request).to_dict() == ask(guarded, name, **body)
            elif name == "metrics":
                assert "ngramd_requests" in call(client=client)
            else:
                answer = call(*["abc"] * path.count("{"), client=client).to_dict()
                assert answer == guarded.get(path.format(name="abc"), WITH_KEY).json()


@pytest.mark.parametrize(
    ("schema", "name", "item"),
    [
        (ScoreRequest, "sentences", ["a", "b"]),
        (ProbabilityRequest, "queries", {"context": ["a"], "word": "b"}),
        (RankRequest, "queries", {"left": "", "candidates": ["", {"text": "", "log10_prior": 1}]}),
    ],
)
def test_a_batch_accepts_what_marshmallows_own_list_does(schema, name, item):
    rng = random.Random(1)
    strays = [None, True, 1, 1e7, "a", [], {}, ["a"] * 3, {"text": "a"}]

    def mutate(value):
        if rng.random() < 0.1:
            return rng.choice(strays)
        if isinstance(value, dict):
            kept = {key: mutate(each) for key, each in value.items() if rng.random() < 0.9}
            return kept | ({"stray": 1} if rng.random() < 0.05 else {})
        return list(map(mutate, value)) if isinstance(value, list) else value

    def accepts(field, items):
        try:
            field.deserialize(items)
        except ValidationError:
            return False
        return True

    current_limits.set(Limits(max_tokens=2, max_candidates=2))
    batch = schema().fields[name]
    samples = [[mutate(item), mutate(item)] for _ in range(300)]
    verdicts = [accepts(fields.List(batch.inner), items) for items in samples]
    assert [accepts(batch, items) for items in samples] == verdicts
    assert 20 < sum(verdicts) < 280


def test_only_a_key_shows_a_models_name_in_the_examples(guarded):
    assert b'"abc"' not in guarded.get("/openapi.json").body
    assert b'"model":"abc"' in guarded.get("/openapi.json", WITH_KEY).body
