"""Start-up, slow clients, shutdown, metrics and logs."""

import contextlib
import json
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from ngramd.web.api.examples import EXAMPLES
from ngramd.web.server.main import _answering_probes
from tests.servers import HOST, connect, free_port, read_answer, run_ngramd, suspend, wait_until
from tests.web.corpora import ARPA, ask, metric, refusal

HEAD = b"POST /v1/perplexity?model=abc HTTP/1.1\r\nHost: x\r\nContent-Type: text/plain\r\n"


def records(server):
    return [json.loads(line) for line in server.log().splitlines()]


def test_slow_clients_starve_nobody(server):
    starts = [b"", HEAD[:20], HEAD + b"Content-Length: 3\r\n\r\na"] * 40
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(connect(server, start)) for start in starts]
        assert server.get("/healthz").status == 200
        assert ask(server, "score", sentences=["a"])["results"][0]["tokens"] == 2
        for client in clients[2::3]:
            client.sendall(b" b")
            assert read_answer(client)["tokens"] == 3


def test_connections_are_kept_and_may_be_pipelined(server):
    request = HEAD + b"Content-Length: 3\r\n\r\na b"
    with connect(server, request) as client:
        assert read_answer(client)["tokens"] == 3
        client.sendall(request * 2 + request.replace(b"Host: x", b"Host: x\r\nConnection: close"))
        assert client.makefile("rb").read().count(b'"tokens":3') == 3


def test_metrics_are_summed_over_workers(server):
    def counts():
        text = server.get("/metrics").body
        return [
            metric(text, "requests_total", route="/v1/score", status="200"),
            metric(text, "request_duration_seconds_count", route="/v1/score"),
            metric(text, "tokens_total", model="abc"),
            metric(text, "unknown_tokens_total", model="abc"),
        ]

    time.sleep(0.1)  # for the earlier tests' last request to be recorded
    before = counts()
    for worker in server.workers():
        suspend(worker)  # so that the other one answers
        try:
            ask(server, "score", sentences=["a z", "b"])
        finally:
            worker.resume()
    # A request is recorded just after its answer leaves.
    wait_until(lambda: counts()[1] >= before[1] + 2, timeout=10)
    gains = [after - earlier for after, earlier in zip(counts(), before, strict=True)]
    assert gains == [2, 2, 10, 2]
    assert metric(server.get("/metrics").body, "models", state="served") == 6


def test_logs_have_request_ids_and_no_text(server):
    given = server.post("/v1/score", {"sentences": ["zebrafish"]}, {"X-Request-ID": "order-66"})
    made = server.get("/v1/models/zebrafish?zebrafish", {"X-Request-ID": 'a "zebrafish"'})
    server.post("/v1/score", {"zebrafish": 1})
    server.request("ZEBRAFISH", "/zebrafish")
    with connect(server, b"zebrafish\r\n\r\n") as client:
        assert read_answer(client)["code"] == 400
    ids = [reply.headers["X-Request-ID"] for reply in (given, made)]
    wait_until(lambda: all(request_id in server.log() for request_id in ids), timeout=10)
    by_id = {record.get("request_id"): record for record in records(server)}
    assert given.headers["X-Request-ID"] == "order-66"
    assert (by_id["order-66"]["route"], by_id["order-66"]["status"]) == ("/v1/score", 200)
    assert by_id[made.headers["X-Request-ID"]]["status"] == 404
    assert "zebrafish" not in server.log().lower() + server.get("/metrics").body.decode().lower()


def is_a_task(process):
    """Suspending a child before it has started its own program would freeze its parent too."""
    with contextlib.suppress(psutil.Error):
        return "ngramd.web.models.tasks" in process.cmdline()


def test_probes_are_answered_while_the_models_are_prepared(new_cache, tmp_path):
    (tmp_path / "slow.arpa").write_text(ARPA)
    with run_ngramd(models=tmp_path, env=new_cache(), ready="/healthz") as starting:
        (preparation,) = wait_until(lambda: list(filter(is_a_task, starting.workers())))
        preparation.suspend()
        assert starting.answers("/healthz")
        refusal(starting.get("/readyz"), 503)
        assert starting.post("/v1/next", {}).headers["Retry-After"]
        starting.process.terminate()
        assert starting.process.wait(timeout=60) == 0
        assert not preparation.is_running()


def test_no_probe_is_being_answered_when_the_workers_are_forked():
    entered, left = threading.Event(), threading.Event()

    def slow_app(_, start_response):
        entered.set()
        time.sleep(0.2)
        left.set()
        start_response("200 OK", [])
        return []

    with (
        socket.create_server((HOST, 0)) as listener,
        socket.create_connection(listener.getsockname()) as client,
    ):
        with _answering_probes(listener, slow_app):
            client.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
            entered.wait()
        assert left.is_set()


def test_a_worker_from_start_to_stop(models, cache, server):
    """One server, as starting one is slow."""
    env = cache | {"NUMBA_DEBUG_CACHE": 1, "PYTHONUNBUFFERED": 1, "PORT": 1}
    options = ("--default-model", "owls", "--no-access-log")
    with run_ngramd(*options, models=models, env=env, ready="/healthz") as own:
        wait_until(lambda: own.answers("/readyz"))

        # Numba reports each kernel that it loads or compiles.
        at_ready = own.log().count("[cache]")
        mixture = [{"name": "abc", "weight": 0.5}, {"name": "stored", "weight": 0.5}]
        for endpoint, example in EXAMPLES.items():
            for model in ("owls", "chinese", "stored", mixture):
                ask(own, endpoint, model=model, **example)
                if endpoint in ("score", "perplexity", "next", "rank"):
                    ask(own, endpoint, model=model, history="Voles dig.", **example)
        ask(own, "next", prefix="hnu", fuzzy=True)
        for smoothing in own.get("/v1/models/owls").json()["smoothings"]:
            ask(own, "score", sentences=["å zz"], smoothing=smoothing, oov_penalty=1, detail=True)
            ask(own, "next", k=None, prefix="å", smoothing=smoothing)
        assert at_ready > 0
        assert own.log().split("[cache]")[at_ready + 1 :] == []
        assert "request_id" not in own.log()
        assert "entries._parse" in own.log()  # ready for a new ARPA file

        with ThreadPoolExecutor(1) as pool:
            long_job = pool.submit(ask, own, "correct", texts=["Teh owls hnut mice. " * 20_000])
            checks = 0
            while not long_job.done():
                checks += own.answers("/healthz")
            assert checks > 10
            assert long_job.result()["results"][0]["text"].count("mice") == 20_000

        with connect(own, HEAD + b"Content-Length: 3\r\n\r\na") as unfinished, connect(own):
            assert own.answers("/healthz")
            own.process.terminate()
            wait_until(lambda: refuses_connections(own))
            unfinished.sendall(b" b")
            assert read_answer(unfinished)["tokens"] == 3
            assert own.process.wait() == 0


def refuses_connections(server):
    try:
        connect(server).close()
    except ConnectionError:
        return True


@pytest.mark.parametrize(
    ("options", "env", "remedy"),
    [
        (["--redis-url", "hush@localhost"], {}, "redis://HOST"),
        (["--cors-origins", "editor.example"], {}, "https://example.org"),
        (["--api-keys", ","], {}, "lists nothing"),
        ([], {"NGRAMD_CACHE_DIR": __file__}, "NGRAMD_CACHE_DIR"),
    ],
)
def test_a_bad_setting_is_explained(options, env, remedy, monkeypatch):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    message = failed_start("--port", str(free_port()), *options)
    assert remedy in message
    assert "hush" not in message


def test_a_taken_port_is_explained(server):
    assert "--port" in failed_start("--port", str(server.port))


def failed_start(*options):
    command = [Path(sys.executable).with_name("ngramd"), "serve", *options]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    return result.stderr
