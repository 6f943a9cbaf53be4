"""HTTP as real clients speak it, sent over a bare socket."""

import contextlib
import http.client
import json
import select
import socket

import pytest

import ngramd
from tests.servers import HOST, run_ngramd

BODY = b'{"sentences": ["a b"], "fields": ["tokens"]}'
POST = b"POST /v1/score HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\n"
LENGTH = b"Content-Length: %d\r\n" % len(BODY)
CHUNKED = b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n" % (len(BODY), BODY)
HEALTH = b"GET /healthz HTTP/1.1\r\nHost: x\r\n"
UPGRADE = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    folder = tmp_path_factory.mktemp("protocol")
    ngramd.train(["a b"], output=folder / "tiny.ngram")
    with run_ngramd(models=folder) as server:
        yield server.port


@pytest.fixture
def client(port):
    with socket.create_connection((HOST, port), timeout=20) as connected:
        connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield connected


def reply(client):
    response = http.client.HTTPResponse(client)
    response.begin()
    return response.status, json.loads(response.read())


@pytest.mark.parametrize("byte_by_byte", [False, True])
@pytest.mark.parametrize(
    "request_",
    [
        POST + LENGTH + b"\r\n" + BODY,
        POST + CHUNKED + b"\r\n",
        POST + CHUNKED + b"Content-Type: text/html\r\n\r\n",
        POST + UPGRADE + LENGTH + b"\r\n" + BODY,
        POST + UPGRADE + CHUNKED + b"\r\n",
        POST + b"Content_Length: 3\r\n" + LENGTH + b"\r\n" + BODY,
        POST.replace(b"/v1", b"http://x/v1") + LENGTH + b"\r\n" + BODY,
    ],
    ids=["plain", "chunked", "trailer", "upgrade", "chunked upgrade", "underscore", "proxy form"],
)
def test_a_request_is_understood_and_the_next_one_too(client, request_, byte_by_byte):
    for _ in range(2):
        for piece in [bytes([byte]) for byte in request_] if byte_by_byte else [request_]:
            client.sendall(piece)
        status, answer = reply(client)
        assert (status, answer["results"]) == (200, [{"tokens": 3}])


def test_a_client_that_expects_100_continue_gets_it(client):
    client.sendall(POST + LENGTH + b"Expect: 100-continue\r\n\r\n")
    assert client.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    client.sendall(BODY)
    assert reply(client)[0] == 200


def test_a_body_that_is_too_large_is_refused_before_it_is_sent(client):
    client.sendall(POST + b"Content-Length: 999999999\r\nExpect: 100-continue\r\n\r\n")
    assert client.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize(
    "request_", [b"GET /healthz HTTP/1.0\r\n", HEALTH + b"Connection: close\r\n"]
)
def test_the_connection_closes_when_the_client_expects_it(client, request_):
    client.sendall(request_ + b"\r\n")
    assert reply(client)[0] == 200
    assert client.recv(1) == b""


def test_an_unread_body_is_never_taken_for_a_request(client):
    client.sendall(HEALTH + b"Content-Length: %d\r\n\r\n" % (len(HEALTH) + 2))
    assert reply(client)[0] == 200
    client.sendall(HEALTH + b"\r\n")
    assert client.recv(1) == b""


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        (b"hello\r\n\r\n", 400),
        (POST + LENGTH + CHUNKED + b"\r\n", 400),
        (POST + LENGTH + b"Content-Length: 1\r\n\r\n" + BODY, 400),
        (POST + b"Transfer-Encoding: chunked\r\n\r\nzz\r\n", 400),
        (HEALTH + b"A: b\r\n" * 200 + b"\r\n", 431),
        (HEALTH + b"A: " + b"b" * 400_000 + b"\r\n\r\n", 431),
    ],
    ids=["not HTTP", "two framings", "two lengths", "bad chunk", "many headers", "long header"],
)
def test_broken_http_gets_the_usual_error_and_a_closed_connection(client, request_, status):
    client.sendall(request_)
    code, answer = reply(client)
    assert code == answer["code"] == status
    assert client.recv(1) == b""


def test_requests_are_answered_as_far_as_they_may_be_pipelined(client):
    client.sendall((HEALTH + b"\r\n") * 200)
    answers = client.makefile("rb").read()
    assert (answers.count(b"HTTP/1.1 200"), answers.count(b"HTTP/1.1 429")) == (128, 1)


def test_only_so_many_large_heads_may_be_unfinished(port, client):
    start = HEALTH + b"A: " + b"b" * 10_000
    client.sendall(start)
    with contextlib.ExitStack() as stack:
        others = [stack.enter_context(socket.create_connection((HOST, port))) for _ in range(128)]
        for other in others:
            other.sendall(start)
        assert len(select.select([client, *others], [], [], 20)[0]) == 1


def test_broken_http_is_explained_in_the_protocol_of_its_path(client):
    client.sendall(b"GET /v2/check?text=" + b"a" * 5000 + b" HTTP/1.1\r\n\r\n")
    assert b"\r\n\r\nError: The URL is over" in client.makefile("rb").read()


def test_a_file_has_one_date(client):
    client.sendall(b"GET / HTTP/1.1\r\nHost: x\r\n\r\n")
    response = http.client.HTTPResponse(client)
    response.begin()
    assert len(response.headers.get_all("Date")) == 1
