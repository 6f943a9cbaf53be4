"""Working on a stream's items in a process for each core, with only a few of them in memory."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from ngramd.errors import NgramdError
from ngramd.resources import available_cores

Item = TypeVar("Item")
Result = TypeVar("Result")

_work: Callable[[Any], Any]  # set in each worker


def map_forked(
    work: Callable[[Item], Result], items: Iterable[Item], is_waiting: Callable[[], bool]
) -> Iterator[Result]:
    """Each item's result, in order. None is held back while the stream `is_waiting` for more.

    The workers are forks, so they share the models and kernels that `work` has already loaded.
    Threads would take turns at the Python code, which is a quarter of such work.
    """
    cores, context = available_cores(), multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(cores, context, _start_worker, (work,))
    pending: deque[Future[Result]] = deque()
    try:
        pool.submit(int)  # This forks them before reading can start any threads.
        for item in items:
            pending.append(pool.submit(_do_work, item))
            while len(pending) > 2 * cores or (pending and is_waiting()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        raise NgramdError("A worker process was killed, perhaps for want of memory.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which stops us.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    parent = multiprocessing.parent_process()
    threading.Thread(target=_exit_after, args=[parent], daemon=True).start()


def _exit_after(parent: BaseProcess) -> None:
    """A parent that is killed cannot stop its workers."""
    parent.join()
    os._exit(1)


def _do_work(item: Any) -> Any:
    return _work(item)
