"""Bad input, limits, keys and origins."""

import json
import socket
from types import SimpleNamespace

import flask
import pytest

from ngramd.web import access
from ngramd.web.errors import Refusal
from tests.servers import HOST
from tests.web.corpora import JSON, KEY, ORIGIN, WITH_KEY, ask, refusal

A = {"sentences": ["a"]}
HALF = {"name": "abc", "weight": 0.5}


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b'{"sentences": ["a"',
        b'{"sentences": ["\\ud800"]}',
        b'{"sentences": ["\xff"]}',
        b'{"sentences": [], "oov_penalty": NaN}',
        b'{"sentences": [], "order": ' + b"9" * 5000 + b"}",
        '{"sentences": []}'.encode("utf-16"),
    ],
)
def test_malformed_json(server, body):
    assert "not JSON" in refusal(server.request("POST", "/v1/score", body, JSON), 400)["message"]


@pytest.mark.parametrize(
    ("endpoint", "payload", "field"),
    [
        ("score", [], "body"),
        ("score", dict.fromkeys(map(str, range(1000))), "body"),
        ("score", {}, "sentences"),
        ("score", {"sentences": "a b"}, "sentences"),
        ("score", {"sentences": ["a", None]}, "sentences"),
        ("score", {"sentences": [["a", 1]]}, "sentences"),
        ("score", A | {"sentence": 1}, "sentence"),
        ("score", A | {"order": 1.5}, "order"),
        ("score", A | {"order": True}, "order"),
        ("score", A | {"order": 3}, "order"),
        ("score", A | {"bos": "yes"}, "bos"),
        ("score", A | {"oov_penalty": -1}, "oov_penalty"),
        ("score", A | {"fields": ["__class__"]}, "fields"),
        ("score", A | {"smoothing": "kneser"}, "smoothing"),
        ("score", A | {"smoothing": {"name": ["mle"]}}, "smoothing"),
        ("score", A | {"smoothing": {"name": "lidstone", "k": 0}}, "smoothing"),
        ("score", A | {"smoothing": {"name": "lidstone", "k": {"k": 1}}}, "smoothing"),
        ("score", A | {"model": []}, "model"),
        ("score", A | {"model": [HALF]}, "model"),
        ("score", A | {"model": [HALF, {"name": "owls", "weight": 0.5}]}, "model"),
        ("probability", {"queries": [{"context": "a", "word": "b c"}]}, "queries"),
        ("probability", {"queries": [{"context": "a"}]}, "queries"),
        ("next", {"k": 0}, "k"),
        ("perplexity", {}, "sentences"),
        ("perplexity", A | {"documents": []}, "sentences"),
        ("perplexity", A | {"smoothing": "stupid_backoff"}, "smoothing"),
        ("rank", {"queries": [{"candidates": [{"text": "a", "prior": 1}]}]}, "queries"),
        ("correct", {"texts": ["ab"], "model": "letters"}, "model"),
        ("generate", {"seed": -1}, "seed"),
    ],
)
def test_an_invalid_value_is_named(server, endpoint, payload, field):
    assert list(refusal(server.post(f"/v1/{endpoint}", payload), 422)["errors"]) == [field]


@pytest.mark.parametrize("name", ["absent", "", "../models/abc", "abc.ngram", "/etc/passwd"])
def test_an_unknown_model_gets_the_names_that_exist(server, name):
    assert "abc, chinese" in refusal(server.post("/v1/score", A | {"model": name}), 404)["message"]


def test_several_models_need_a_name_or_a_default(guarded):
    assert "abc, chinese" in refusal(guarded.post("/v1/score", A, WITH_KEY), 422)["message"]


def test_wrong_type_path_method_or_place(server):
    refusal(server.request("POST", "/v1/score", b"{}", {"Content-Type": "text/plain"}), 415)
    refusal(server.request("POST", "/v1/score", b"{}"), 415)
    refusal(server.post("/v1/score", A, {"Content-Encoding": "gzip"}), 415)
    refusal(server.post("/v1/score?model=owls", A), 422)
    refusal(server.get("/v1/scores"), 404)
    refusal(server.get("/static/../app.py"), 404)
    refusal(server.get("/" + "a" * 5000), 414)
    refusal(server.get("/v1/score"), 405)
    assert "POST" in server.get("/v1/score").headers["Allow"]


@pytest.mark.parametrize(
    ("rest", "status"),
    [
        (b"Content-Length: many\r\n\r\n", 400),
        (b"Transfer-Encoding: chunked\r\n\r\nzz\r\na b", 400),
        (b"Content-Length: 9\r\n\r\na b", 400),
    ],
)
def test_broken_http_gets_json(server, rest, status):
    with socket.create_connection((HOST, server.port)) as client:
        client.sendall(b"POST /v1/perplexity HTTP/1.1\r\nHost: x\r\nContent-Type: text/plain\r\n")
        client.sendall(rest)
        client.shutdown(socket.SHUT_WR)
        _, body = client.makefile("rb").read().split(b"\r\n\r\n")
    assert json.loads(body)["code"] == status


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("payload", [A, {"text": "a"}, [A], ["a"], ["a", "b"], [["a", "b"]]])
def test_json_sent_as_text_is_not_scored(server, payload, indent):
    as_fetch_sends = {"Content-Type": "text/plain;charset=UTF-8"}
    body = json.dumps(payload, indent=indent).encode()
    reply = server.request("POST", "/v1/perplexity", body, as_fetch_sends)
    assert "Content-Type: application/json" in refusal(reply, 415)["message"]


@pytest.mark.parametrize("text", ["{a} b", '["a," b]', '["a"] b', "[1] a", '"a": b', 'a {"b": 1}'])
def test_text_with_brackets_is_scored(server, text):
    reply = server.request("POST", "/v1/perplexity", text, {"Content-Type": "text/plain"})
    assert reply.json() == ask(server, "perplexity", sentences=[text])


def test_the_default_limits_admit_large_requests(server):
    sentences = ["a b " * 5000] + ["a b c " * 135] * 10_000
    assert len(json.dumps(sentences)) > 8_000_000
    results = ask(server, "score", sentences=sentences, fields=["tokens"])["results"]
    assert results == [{"tokens": 10_001}] + [{"tokens": 406}] * 10_000


def candidates(*texts, queries=1):
    return {"queries": [{"candidates": texts}] * queries}


@pytest.mark.parametrize(
    ("endpoint", "at_limit", "over", "limit"),
    [
        ("score", {"sentences": ["a"] * 3}, {"sentences": ["a"] * 4}, "sentences"),
        ("correct", {"texts": ["a"] * 3}, {"texts": ["a"] * 4}, "sentences"),
        ("score", {"sentences": ["a b c a"]}, {"sentences": ["a b c a b"]}, "tokens"),
        ("perplexity", {"sentences": [["a"] * 4]}, {"sentences": [["a"] * 5]}, "tokens"),
        ("next", {"context": "a a a a", "k": 1}, {"context": "a a a a a", "k": 1}, "tokens"),
        (
            "score",
            {"sentences": ["a b c", "a b"], "detail": True},
            {"sentences": ["a b c", "a b c"], "detail": True},
            "rows",
        ),
        ("next", {"k": 3}, {"k": 4}, "k"),
        ("next", {"k": 3}, {"k": None}, "k"),
        ("rank", candidates("a", "b"), candidates("a", "b", "c"), "candidates"),
        ("rank", candidates("a", "b", queries=2), candidates("a", "b", queries=3), "rows"),
        ("score", A | {"model": [HALF] * 2}, A | {"model": [HALF] * 3}, "mixture-size"),
        ("generate", {"count": 2}, {"count": 3}, "generated-tokens"),
        ("generate", {"model": [HALF] * 2}, {"model": [HALF] * 2, "count": 2}, "generated-tokens"),
        ("score", {"sentences": ['[[[["[[[[']}, {"sentences": [[[[[["a"]]]]]]}, "nesting"),
    ],
)
def test_limits(guarded, endpoint, at_limit, over, limit):
    ask(guarded, endpoint, **{"model": "abc"} | at_limit)
    reply = guarded.post(f"/v1/{endpoint}", {"model": "abc"} | over, WITH_KEY)
    assert refusal(reply, 422)["message"].endswith(f"--max-{limit}.")


def test_more_lists_than_any_request_has_are_not_parsed(server):
    lists = b"[]," * 1_500_000
    reply = server.request("POST", "/v1/score", b'{"sentences": [%b[]]}' % lists, JSON)
    assert "lists and objects" in refusal(reply, 422)["message"]
    assert ask(server, "score", sentences=["[" * 1_500_000])["results"][0]["oov"] == 1


def test_nesting_beyond_any_parser(server):
    reply = server.request("POST", "/v1/score", b"[" * 100_000 + b"]" * 100_000, JSON)
    assert "--max-nesting" in refusal(reply, 422)["message"]


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(
    ("path", "content_type", "start", "limit"),
    [
        ("/v1/score", "application/json", b'{"model": "abc", "sentences": []}', 1000),
        ("/v1/perplexity?model=abc", "text/plain", b"a b", 2000),
    ],
)
def test_body_size(guarded, chunked, path, content_type, start, limit):
    def send(size):
        body = start.ljust(size, b"\n")
        headers = WITH_KEY | {"Content-Type": content_type}
        return guarded.request("POST", path, iter([body]) if chunked else body, headers)

    assert send(limit).status == 200
    refusal(send(limit + 1), 413)
    refusal(send(20_000_000), 413)  # the client is still sending when the answer leaves


def test_a_streamed_line_obeys_the_token_limit(guarded):
    headers = WITH_KEY | {"Content-Type": "text/plain"}
    reply = guarded.request("POST", "/v1/perplexity?model=abc", b"a\na b c a b\n", headers)
    assert "--max-tokens" in refusal(reply, 422)["message"]


def test_a_stalled_body_times_out(guarded):
    reply = guarded.request("POST", "/v1/score", b"{", JSON | WITH_KEY | {"Content-Length": "9"})
    refusal(reply, 408)


@pytest.mark.parametrize("authorization", ["", "Bearer", "Bearer open", f"Basic {KEY}", "Bearer é"])
@pytest.mark.parametrize("path", ["/v1/models", "//v1/models", "/%761/models", "/metrics"])
def test_a_wrong_key_is_refused(guarded, path, authorization):
    reply = guarded.get(path, {"Authorization": authorization})
    refusal(reply, 401)
    assert reply.headers["WWW-Authenticate"] == "Bearer"


def test_keys_open_the_api_and_probes_need_none(guarded):
    for key in ("another-key", KEY):
        assert guarded.get("/v1/models", {"Authorization": f"bearer {key}"}).status == 200
    for path in ("/healthz", "/readyz", "/openapi.json", "/docs", "/"):
        assert guarded.get(path).status == 200
    assert KEY not in guarded.log()


@pytest.mark.parametrize("method", ["GET", "POST", "OPTIONS"])
def test_a_new_route_needs_a_key(method):
    app = flask.Flask(__name__)
    app.add_url_rule("/new", view_func=lambda: "secret", methods=[method])
    access.register(app, SimpleNamespace(api_keys=(KEY,), cors_origins=[]))
    app.register_error_handler(Refusal, lambda refused: ("", refused.status))

    assert app.test_client().open("/new", method=method).status_code == 401
    assert app.test_client().open("/new", method=method, headers=WITH_KEY).text == "secret"


def test_only_listed_origins_may_call(guarded, server):
    def preflight(target, origin):
        headers = {
            "Origin": origin,
            "Access-Control-Request-Method": "POST",
            "Access-Control-Request-Headers": "authorization,content-type",
        }
        return target.request("OPTIONS", "/v1/score", headers=headers).headers

    allowed = "Access-Control-Allow-Origin"
    assert preflight(guarded, ORIGIN)[allowed] == ORIGIN
    assert "authorization" in preflight(guarded, ORIGIN)["Access-Control-Allow-Headers"]
    assert guarded.post("/v1/score", A, {"Origin": ORIGIN}).headers[allowed] == ORIGIN
    for origin in (f"{ORIGIN}.net", "https://editor-example", "null"):
        assert allowed not in preflight(guarded, origin)
    assert allowed not in preflight(server, ORIGIN)
