"""One worker with few open files and the default limits, under loads that once overwhelmed it."""

import contextlib
import http.client
import json
import resource
import select
import shutil
import socket
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import ngramd
from benchmarks.load.crowd import post
from benchmarks.load.soak import invented_sentences
from ngramd.web.server.connection import Connection
from ngramd.web.server.listening import listen
from tests.servers import HOST, connect, free_port, read_answer, run_server, suspend, wait_until
from tests.web.corpora import JSON, ask, metric, refusal

SENTENCES = invented_sentences(0, 3000)
TEXT = " ".join(SENTENCES).replace("a", "e")
LONG = {
    "correct": {"texts": [TEXT * (2_000_000 // len(TEXT))]},
    "segment": {"texts": [TEXT.replace(" ", "")[:10_000]] * 200},
    "generate": {"count": 10_000, "max_tokens": 1, "temperature": 5},
}
SCORE = post("/v1/score", {"sentences": ["a"]})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("overload")
    ngramd.train(SENTENCES, order=3, language="sv", output=folder / "main.ngram")
    shutil.copy(folder / "main.ngram", folder / "other.ngram")
    return folder


@pytest.fixture(scope="module")
def own_cache(new_cache):
    return new_cache()


@pytest.fixture(scope="module")
def strained(folder, own_cache):
    port = free_port()
    command = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh", sys.executable, "-m", "ngramd"]
    command += ["serve", "--port", port, "--models", folder, "--default-model", "main"]
    command += ["--workers", 1, "--request-timeout", 1]
    with run_server(command, port, ready="/readyz", env=own_cache) as running:
        [worker] = running.workers()
        wait_until(lambda: any(".index" in each.path for each in worker.memory_maps()))
        yield running


@pytest.fixture
def clients():
    with contextlib.ExitStack() as stack:
        yield lambda server, count, start=b"": [
            stack.enter_context(connect(server, start)) for _ in range(count)
        ]


@pytest.mark.parametrize("endpoint", LONG)
def test_long_jobs_starve_nobody_and_end_with_their_callers(strained, clients, endpoint):
    def abandoned():
        text = strained.get("/metrics").body
        return metric(text, "requests_total", route=f"/v1/{endpoint}", status="408")

    callers = clients(strained, 4, post(f"/v1/{endpoint}", LONG[endpoint]))
    for _ in range(3):
        assert ask(strained, "score", sentences=["a"])["results"]
    assert select.select(callers, [], [], 0)[0] == []
    for caller in callers:
        caller.close()
    wait_until(lambda: abandoned() == 4, timeout=20)


def test_a_crowd_displaces_idle_connections_and_no_request(strained, clients):
    """The request ends by its timeout, and not by losing its connection."""
    [caller] = clients(strained, 1, post("/v1/correct", LONG["correct"]))
    crowd = clients(strained, 200) + clients(strained, 200, SCORE[:20])
    assert strained.get("/healthz").status == 200
    assert crowd[0].recv(1) == b""
    response = http.client.HTTPResponse(caller)
    response.begin()
    assert (response.status, response.headers["Retry-After"]) == (503, None)
    assert "Split it" in json.loads(response.read())["message"]


def test_a_new_connection_goes_ahead_of_the_busy_ones(strained, clients):
    busy = clients(strained, 100, SCORE)
    assert all(read_answer(client)["results"] for client in busy)
    [worker] = strained.workers()
    suspend(worker)
    try:
        for client in busy:
            client.sendall(SCORE.replace(b"Host: x", b"X-Request-ID: busy"))
        clients(strained, 1, SCORE.replace(b"Host: x", b"X-Request-ID: newcomer"))
    finally:
        worker.resume()
    wait_until(lambda: strained.log().count('"busy"') == 100 and "newcomer" in strained.log())
    assert strained.log().partition("newcomer")[0].count('"busy"') < 10


def test_a_body_without_room_is_refused_before_it_is_sent(strained):
    def offer():
        head = post("/v1/score", b"", missing=16 << 20)
        client = connect(strained, head.replace(b"Host: x", b"Expect: 100-continue"))
        return uploads.enter_context(client).recv(1000)

    with contextlib.ExitStack() as uploads:
        assert all(offer().startswith(b"HTTP/1.1 100") for _ in range(2))
        assert (reply := offer()).startswith(b"HTTP/1.1 503") and b"Retry-After" in reply
        assert len(ask(strained, "score", sentences=SENTENCES)["results"]) == len(SENTENCES)
        uploads.close()
        wait_until(lambda: offer().startswith(b"HTTP/1.1 100"))


def test_connections_are_spread_over_the_workers(server, clients):
    def shares():
        links = [(w.pid, link) for w in server.workers() for link in w.net_connections()]
        return Counter(pid for pid, link in links if link.raddr and link.raddr.port in ports)

    def ask_all():
        for connection in pool:
            connection.request("GET", "/healthz")
            connection.getresponse().read()
        ports.update(connection.sock.getsockname()[1] for connection in pool if connection.sock)

    pool, ports = [http.client.HTTPConnection(HOST, server.port) for _ in range(16)], set()
    late = server.workers()[0]
    suspend(late)  # so that the other must take them all, and pass some on later
    try:
        ask_all()
    finally:
        late.resume()
    wait_until(lambda: ask_all() or 4 <= shares()[late.pid] <= 12, timeout=20)
    for connection in pool:
        connection.close()


def test_idle_and_stalled_connections_are_closed(guarded, clients):
    [idle], [stalled] = clients(guarded, 1, SCORE), clients(guarded, 1, SCORE[:20])
    assert read_answer(idle)["code"] == 401
    assert idle.recv(1) == stalled.recv(1) == b""


def test_a_connection_has_timeouts_of_its_own():
    with listen(HOST, 0) as listener, socket.create_connection(listener.getsockname()):
        accepted, _ = listener.accept()
        Connection(accepted, listener.getsockname(), timeout=7)
        for option in socket.SO_RCVTIMEO, socket.SO_SNDTIMEO:
            seconds = accepted.getsockopt(socket.SOL_SOCKET, option, 16)[:8]
            assert int.from_bytes(seconds, sys.byteorder) == 7
        accepted.close()


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="needs IPv6")
def test_every_address_means_both_families():
    with listen("::", 0) as listener, socket.create_connection((HOST, listener.getsockname()[1])):
        accepted, (address, *_) = listener.accept()
        accepted.close()
        assert address == f"::ffff:{HOST}"


@pytest.mark.skipif(sys.platform != "linux", reason="needs to set another process's limits")
def test_loaded_models_answer_on_when_the_cache_is_full_or_deleted(strained, own_cache):
    def all_is_well():
        assert ask(strained, "correct", texts=["bade"]) and ask(strained, "next", k=1)
        assert strained.answers("/readyz")
        return metric(strained.get("/metrics").body, "requests_total", route="/v1/next")

    [worker] = strained.workers()
    usual = worker.rlimit(resource.RLIMIT_FSIZE)
    worker.rlimit(resource.RLIMIT_FSIZE, (0, usual[1]))
    assert all_is_well() == 1
    derived = own_cache["NGRAMD_CACHE_DIR"] / "derived"
    suspend(worker)
    shutil.rmtree(derived)
    worker.rlimit(resource.RLIMIT_FSIZE, usual)
    worker.resume()
    assert all_is_well() == 2
    wait_until(lambda: list(derived.glob("*/main.ngram")))
    assert all_is_well() == 3
    assert strained.workers() == [worker]


def test_readiness_needs_the_default_model(strained, folder):
    (folder / "main.ngram").unlink()
    wait_until(lambda: not strained.answers("/readyz"))
    assert "default model" in refusal(strained.get("/readyz"), 503)["message"]


def test_sigterm_loses_no_request(strained):
    def keep_asking(_):
        with contextlib.closing(http.client.HTTPConnection(HOST, strained.port)) as client:
            client.timeout = 20
            with pytest.raises(ConnectionRefusedError):
                while True:
                    client.request("POST", "/v1/next", b'{"model": "other"}', JSON)
                    answers.append(json.loads(client.getresponse().read()))

    answers = []
    with ThreadPoolExecutor(32) as pool:
        asking = pool.map(keep_asking, range(32))
        wait_until(lambda: len(answers) > 200)
        strained.process.terminate()
        list(asking)
    assert all(answer["words"] for answer in answers)
    assert strained.process.wait() == 0
