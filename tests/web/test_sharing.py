"""Turns, deadlines and the byte budget, around an application that does as it is told."""

import io
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from werkzeug.test import create_environ

from ngramd import pacing
from ngramd.web.errors import Refusal
from ngramd.web.settings import MEGABYTE, Settings
from ngramd.web.sharing.budget import ByteBudget
from ngramd.web.sharing.middleware import Paced
from ngramd.web.sharing.scheduler import SHORT_SECONDS, Scheduler


class Worker:
    """Each request runs a function of its body's stream, which returns the answer's size."""

    def __init__(self, **settings):
        self.scheduler = Scheduler()
        self._paced = Paced(self._app, Settings(**settings), self.scheduler)

    def post(self, work, body=b"", **environ):
        """The status, and the answer, which counts as unsent until it is closed."""
        statuses = []
        environ = create_environ("/v1/perplexity", method="POST", data=body) | {
            "work": work,
            **environ,
        }
        answer = self._paced(environ, lambda status, *_: statuses.append(int(status[:3])))
        return statuses[0], answer

    def _app(self, environ, start_response):
        start_response(
            "200 OK", [("Content-Length", str(environ["work"](environ["wsgi.input"]) or 0))]
        )
        return []


def become_long():
    until = time.thread_time() + SHORT_SECONDS
    while time.thread_time() < until:
        pass


def endless(_):
    while True:
        time.sleep(0.001)
        pacing.checkpoint()


def test_a_request_takes_at_most_half_of_the_room_that_is_left():
    budget = ByteBudget(320)
    assert [budget.resize(0, 80) for _ in range(4)] == [True, True, True, False]
    assert [budget.resize(0, 41), budget.resize(0, 40), budget.resize(80, 0)] == [False, True, True]
    assert budget.resize(40, 80)


def test_a_request_larger_than_the_budget_runs_alone_and_leaves_room_for_small_ones():
    budget = ByteBudget(320)
    assert [budget.resize(0, size) for size in (500, 500, 10)] == [True, False, True]


def test_one_of_the_rivals_that_all_need_more_gets_it():
    budget = ByteBudget(320)
    assert all(budget.resize(0, 80) for _ in range(3))
    assert [budget.resize(80, 300) for _ in range(3)] == [False, False, True]


def test_long_jobs_work_one_at_a_time_and_in_turn():
    worker, working, slices = Worker(), threading.Lock(), []

    def work(_):
        become_long()
        while len(slices) < 150:
            pacing.checkpoint()
            assert working.acquire(blocking=False)
            slices.append(threading.get_ident())
            time.sleep(0.001)
            working.release()

    with ThreadPoolExecutor(3) as pool:
        assert [status for status, _ in pool.map(worker.post, [work] * 3)] == [200] * 3
    assert len(set(slices)) == 3


def test_a_job_that_waits_holds_no_turn_and_spends_no_time():
    worker, other_done = Worker(request_timeout=0.2), threading.Event()

    def wait(_):
        pacing.wait_for(other_done.is_set)

    def other(_):
        become_long()
        pacing.checkpoint()
        with pacing.waiting():
            time.sleep(0.3)
        pacing.checkpoint()
        other_done.set()

    with ThreadPoolExecutor(2) as pool:
        done = pool.map(worker.post, [wait, other])
        assert [status for status, _ in done] == [200, 200]


def test_the_timeout_counts_each_piece_of_a_stream_anew():
    def slowly(stream):
        while stream.read(1):
            time.sleep(0.04)
            pacing.checkpoint()

    worker = Worker(request_timeout=0.3)
    assert worker.post(slowly, bytes(10), CONTENT_TYPE="text/plain")[0] == 200
    with pytest.raises(Refusal, match="Split it"):
        worker.post(endless)


def test_work_ends_when_its_caller_leaves_or_the_worker_must_stop():
    worker, (ours, theirs) = Worker(), socket.socketpair()
    with ours:
        theirs.close()
        with pytest.raises(Refusal, match="closed the connection"):
            worker.post(endless, **{"gunicorn.socket": ours})
    worker.scheduler.closes_at = 0
    with pytest.raises(Refusal, match="shutting down"):
        worker.post(endless)


def test_answers_hold_their_room_until_they_are_sent():
    worker = Worker()
    unsent = [worker.post(lambda _: 64 * MEGABYTE) for _ in range(4)]
    assert [status for status, _ in unsent] == [200, 200, 200, 503]
    assert worker.post(lambda _: 1000)[0] == 200
    unsent[0][1].close()
    assert worker.post(lambda _: 64 * MEGABYTE)[0] == 200


def test_a_body_of_unknown_length_takes_room_as_it_arrives():
    worker = Worker()
    assert worker.post(lambda _: 240 * MEGABYTE)[0] == 200
    stream = io.BytesIO(bytes(16 * MEGABYTE))
    chunked = {"wsgi.input": stream, "wsgi.input_terminated": True, "CONTENT_LENGTH": ""}
    with pytest.raises(Refusal, match="no room"):
        worker.post(lambda body: list(iter(lambda: body.read(MEGABYTE), b"")), **chunked)
    assert stream.tell() == 8 * MEGABYTE  # 5 times that is over half of the 72 MB that were left


class Trickle:
    def read(self, _):
        time.sleep(0.01)
        return b" "


def test_a_body_that_trickles_loses_its_room_but_a_stream_only_if_others_need_it():
    def trickle(content_type):
        slow = {"wsgi.input": Trickle(), "CONTENT_TYPE": content_type}
        return worker.post(lambda body: body.read(10) and None, bytes(MEGABYTE), **slow)[0]

    worker = Worker(client_timeout=0.05)
    with pytest.raises(Refusal, match="bytes a second"):
        trickle("application/json")
    assert trickle("text/plain") == 200
    assert [worker.post(lambda _: 200 * MEGABYTE)[0] for _ in range(2)] == [200, 503]
    with pytest.raises(Refusal, match="bytes a second"):
        trickle("text/plain")


def test_a_short_request_that_loses_its_core_waits_for_no_turn():
    def interrupted(_):
        time.sleep(2 * SHORT_SECONDS)
        pacing.checkpoint()

    worker = Worker()
    worker.scheduler.enqueue()
    worker.scheduler.closes_at = time.monotonic() + 5  # which would end its wait with a refusal
    assert worker.post(interrupted)[0] == 200
