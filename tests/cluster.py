"""A real `dask scheduler` with separate `dask worker` processes, on loopback."""

import contextlib
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from distributed import Client

from tests.servers import HOST, free_port, wait_until

DASK = Path(sys.executable).with_name("dask")


@dataclass
class Cluster:
    address: str
    client: Client
    workers: dict[str, subprocess.Popen]  # by name

    def kill_a_worker_running(self, stage):
        """SIGKILL the first worker seen inside the function named `stage`."""

        def busy_workers():
            stacks = self.client.call_stack().items()
            return [worker for worker, tasks in stacks if f"in {stage}" in str(tasks)]

        address = wait_until(busy_workers, timeout=120)[0]
        self.workers[self.client.scheduler_info()["workers"][address]["name"]].kill()


@contextlib.contextmanager
def run_dask(folder, workers=2):
    port = free_port()
    address = f"tcp://{HOST}:{port}"
    with contextlib.ExitStack() as stack:

        def start(*arguments):
            local = ["--host", HOST, "--no-dashboard", "--dashboard-address", f"{HOST}:0"]
            process = subprocess.Popen([DASK, *arguments, *local], cwd=folder, stderr=log)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        log = stack.enter_context((Path(folder) / "dask.log").open("wb"))
        start("scheduler", "--port", str(port))
        names = [f"worker-{number}" for number in range(workers)]
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", str(folder)]
        processes = {name: start("worker", address, "--name", name, *options) for name in names}
        client = stack.enter_context(Client(address, timeout=120, set_as_default=False))
        client.wait_for_workers(workers, timeout=120)
        yield Cluster(address, client, processes)
