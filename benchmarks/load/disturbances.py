"""What the soak does to a running service. Each `cycle` returns once the service has recovered."""

import math
import time
from collections import defaultdict
from dataclasses import dataclass

import psutil

from benchmarks.load.crowd import Crowd, post
from ngramd import Model
from tests.servers import suspend, wait_until

RECOVERY_SECONDS = 30
# How long after one worker has switched to a model the others may still serve the old one.
SPREAD_SECONDS = 2
OUTAGE_SECONDS = 2


class Disturbance:
    def __init__(self):
        self.recoveries = defaultdict(list)  # the seconds that each took, by event

    def recover(self, event, recovered):
        started = time.monotonic()
        try:
            wait_until(recovered, RECOVERY_SECONDS)
        except TimeoutError:
            raise TimeoutError(f"no recovery within {RECOVERY_SECONDS} s of: {event}") from None
        self.recoveries[event].append(time.monotonic() - started)


class RedisOutages(Disturbance):
    def __init__(self, redis):
        super().__init__()
        self._redis = redis

    def cycle(self):
        self._interrupt("Redis frozen", self._redis.freeze, self._redis.thaw)
        self._interrupt("Redis killed", self._redis.kill, self._redis.start)

    def _interrupt(self, event, stop, resume):
        time.sleep(OUTAGE_SECONDS)
        stop()
        time.sleep(OUTAGE_SECONDS)
        resume()
        self._redis.client.connection_pool.disconnect()
        self._redis.client.config_resetstat()
        self.recover(event, lambda: self._redis.client.info("stats")["keyspace_hits"] > 0)


class WorkerKills(Disturbance):
    """Kills the first worker and then each replacement. The others live on, to show any leak."""

    def __init__(self, server):
        super().__init__()
        self._server = server
        self._victim, *self.spared = sorted(server.workers(), key=lambda worker: worker.pid)
        self.cut_ports = set()  # of the clients whose connection a killed worker held

    def cycle(self):
        time.sleep(6)
        suspend(self._victim)  # so that it takes no connection after they are listed
        time.sleep(0.1)
        self.cut_ports.update(
            link.raddr.port for link in self._victim.net_connections() if link.raddr
        )
        self._victim.kill()
        self.recover("worker killed", self._replacement)
        self._victim = self._replacement()
        time.sleep(6)

    def _replacement(self):
        newcomers = set(self._server.workers()) - {self._victim, *self.spared}
        return newcomers.pop() if newcomers else None


class AbandonedJobs(Disturbance):
    """Callers ask for far more work than they wait for."""

    CALLERS = 4

    def __init__(self, server, text):
        super().__init__()
        self._server = server
        self._request = post("/v1/correct", {"model": "steady", "texts": [text]})

    def cycle(self):
        with Crowd(self._server.port, self.CALLERS, self._request):
            time.sleep(0.5)
        self.recover("long jobs abandoned", lambda: not self._half_closed())
        time.sleep(6)

    def _half_closed(self):
        """A worker closes its end of a connection once it has stopped the job."""
        try:
            links = [link for worker in self._server.workers() for link in worker.net_connections()]
        except psutil.NoSuchProcess:  # A worker has just been killed.
            return True
        own = [link for link in links if link.laddr.port == self._server.port]
        return any(link.status == psutil.CONN_CLOSE_WAIT for link in own)


@dataclass
class Tenure:
    """The time in which a model may answer under a name. No model means a 404."""

    model: Model | None
    start: float
    end: float = math.inf


class ModelFile(Disturbance):
    """One file of the models folder. `editions` yields models with the bytes of their files."""

    def __init__(self, path, editions):
        super().__init__()
        self.server = None  # set once it runs, as the file must be there first
        self._path = path
        self._editions = editions
        model, content = next(self._editions)
        path.write_bytes(content)
        self._tenures = [Tenure(model, -math.inf)]

    def allowed(self, sent, received):
        return [each.model for each in self._tenures if each.start <= received and sent <= each.end]

    def _change(self, event, write):
        model, content = next(self._editions) if write else (None, None)
        old = self._tenures[-1]
        self._tenures = [*self._tenures[-20:], Tenure(model, time.monotonic())]
        if write:
            write(content)
        else:
            self._path.unlink()
        self.recover(event, lambda: self._fingerprint() == (model and model.fingerprint))
        old.end = time.monotonic() + SPREAD_SECONDS
        time.sleep(SPREAD_SECONDS + 1)  # with a second in which only the new answer will do

    def _fingerprint(self):
        try:
            return self.server.get(f"/v1/models/{self._path.stem}").json().get("fingerprint")
        except ConnectionError:  # a worker was killed
            return ""


class Replacements(ModelFile):
    def cycle(self):
        self._change("model overwritten in place", self._overwrite_slowly)
        self._change("model replaced by renaming", self._rename_over)

    def _overwrite_slowly(self, content):
        with self._path.open("wb", buffering=0) as file:
            file.write(content[: len(content) // 2])
            time.sleep(1.5)  # long enough for the service to try the half
            file.write(content[len(content) // 2 :])

    def _rename_over(self, content):
        draft = self._path.with_suffix(".draft")
        draft.write_bytes(content)
        draft.replace(self._path)


class Visits(ModelFile):
    def cycle(self):
        self._change("model removed", None)
        self._change("model added", self._path.write_bytes)
