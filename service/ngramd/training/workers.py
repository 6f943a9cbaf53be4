"""Running a stage's tasks on threads or on a Dask cluster, behind one progress bar."""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from typing import Any, TypeVar

from tqdm import tqdm

from ngramd.errors import InvalidInput, NgramdError
from ngramd.resources import return_free_memory
from ngramd.training.job import Report

Result = TypeVar("Result")
Task = Callable[[Report], Result]

_CONNECT_SECONDS = 10
_WORKER_WAIT_SECONDS = 120


class Threads:
    def __init__(self, count: int, progress: bool = False) -> None:
        self.count = count
        self.progress = progress

    def run(
        self, stage: str, tasks: Sequence[Task[Result]], unit: str, total: int | None = None
    ) -> list[Result]:
        """Each task's result, in order. The first failure stops the others."""
        if not self.progress:  # even a disabled bar starts a helper process, on Python 3.14
            return self.run_quietly(tasks)
        with tqdm(desc=stage, total=total, unit=f" {unit}", unit_scale=True) as bar:
            return self._run(tasks, bar.update)

    def run_quietly(self, tasks: Sequence[Task[Result]]) -> list[Result]:
        return self._run(tasks, lambda _: None)

    def _run(self, tasks: Sequence[Task[Result]], advance: Callable[[int], Any]) -> list[Result]:
        stopped = threading.Event()

        def report(done: int) -> None:
            if stopped.is_set():
                raise CancelledError
            advance(done)

        if len(tasks) == 1:  # in this thread, Ctrl-C interrupts even a wait for input
            return [_run_and_free_memory(tasks[0], report)]
        with ThreadPoolExecutor(self.count) as pool:
            try:
                futures = [pool.submit(_run_and_free_memory, task, report) for task in tasks]
                for future in as_completed(futures):
                    future.result()
                return [future.result() for future in futures]
            finally:
                stopped.set()
                pool.shutdown(cancel_futures=True)


class Cluster(Threads):
    """Dask runs a task again if its worker dies. Tasks pass paths to each other, never text."""

    def __init__(self, client: Any, progress: bool) -> None:
        super().__init__(sum(client.nthreads().values()), progress)
        self._client = client

    def _run(self, tasks: Sequence[Task[Result]], advance: Callable[[int], Any]) -> list[Result]:
        from distributed import KilledWorker, as_completed

        futures = [
            self._client.submit(functools.partial(_tallied, task), pure=False) for task in tasks
        ]
        results = {}
        try:
            for future in as_completed(futures, loop=self._client.loop):
                results[future.key], done = future.result()
                advance(done)
                future.release()
        except KilledWorker:
            raise NgramdError(
                "Dask workers keep dying on one task: lower --memory to fit their limit."
            ) from None
        finally:
            self._client.cancel(futures)
        return [results[future.key] for future in futures]


def _run_and_free_memory(task: Task[Result], report: Report) -> Result:
    result = task(report)
    return_free_memory()
    return result


def _tallied(task: Task[Result]) -> tuple[Result, int]:
    amounts: list[int] = []
    return _run_and_free_memory(task, amounts.append), sum(amounts)


@contextlib.contextmanager
def start_workers(scheduler: str | None, threads: int, progress: bool) -> Iterator[Threads]:
    if scheduler is None:
        yield Threads(threads, progress)
        return
    try:
        from distributed import Client
    except ImportError:
        raise NgramdError('--scheduler needs Dask: install ngramd with its "dask" extra.') from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        message = f"Cannot reach a Dask scheduler at {scheduler}: {error}. Check its address."
        raise InvalidInput(message, "scheduler") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_WAIT_SECONDS)
        except TimeoutError:
            raise NgramdError(f"{scheduler} has no workers: start `dask worker`.") from None
        yield Cluster(client, progress)
