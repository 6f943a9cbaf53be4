"""Check the Dockerfile and docker-compose.yml where no Docker engine runs.

The Dockerfile's steps run as written in a scratch root. Its command and health check then run
there as its user, with the root read-only and the Redis that docker-compose.yml describes.
Needs Linux, root (for chroot and mounts), redis-server and docker-compose.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from scratch_image import ReplayError, build

PROJECT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(PROJECT))

from tests.servers import HOST, free_port, run_redis, run_server, wait_until  # noqa: E402
from tests.web.corpora import ARPA  # noqa: E402

KERNELS, INDEXES = "kernels/**/*", "derived/*/*.index"

_started = time.monotonic()


def check(holds, claim):
    if not holds:
        raise ReplayError(f"not true: {claim}")
    print(f"{time.monotonic() - _started:5.1f} s  ok: {claim}", flush=True)


def read_compose():
    """The two services, as Compose itself reads them with no variable set."""
    command = ["docker-compose", "--env-file", os.devnull, "config", "--format", "json"]
    output = subprocess.check_output(command, cwd=PROJECT, env={"PATH": os.environ["PATH"]})
    services = json.loads(output)["services"]
    return services["ngramd"], services["redis"]


def check_compose(service, redis, image):
    [port] = service["ports"]
    check(port["host_ip"] == HOST, "the API is published on loopback")
    check(port["target"] == int(image.env["NGRAMD_PORT"]), "the published port is the image's")
    check(service["environment"]["NGRAMD_API_KEYS"] is None, "unset keys are not passed as empty")
    check("ports" not in redis, "Redis is not published")
    check(service["read_only"], "the root is read-only")
    mounts = {mount["target"]: mount for mount in service["volumes"]}
    check(mounts[image.env["NGRAMD_MODELS"]]["read_only"], "the models are mounted read-only")
    check(mounts[image.env["NGRAMD_CACHE_DIR"]]["type"] == "volume", "the cache is a volume")


def check_redis(redis):
    settings = redis.client.config_get()
    check(int(settings["maxmemory"]) > 0, "Redis has a memory limit")
    check(settings["maxmemory-policy"] == "allkeys-lru", "Redis evicts by LRU")
    check((settings["save"], settings["appendonly"]) == ("", "no"), "Redis saves nothing")


class Container:
    """The image with a cache volume and a models folder, on a free loopback port."""

    def __init__(self, image, service, redis, scratch):
        self.image, self.port = image, free_port()
        self.cache, self.models = scratch / "volume", scratch / "models"
        self.models.mkdir()
        self.cache.mkdir()
        self.cache.chmod(0o777)  # as Kubernetes makes an emptyDir
        # Compose passes on an empty variable, and leaves out one that has no value.
        given = service["environment"].items()
        self.env = {name: value for name, value in given if value is not None}
        self.env |= {"NGRAMD_HOST": HOST, "NGRAMD_PORT": self.port, "NGRAMD_REDIS_URL": redis.url}

    def command(self, words):
        mounts = [(self.cache, self.image.env["NGRAMD_CACHE_DIR"], "rw")]
        mounts += [(self.models, self.image.env["NGRAMD_MODELS"], "ro")]
        return self.image.command(words, self.env, mounts, root_mode="ro")

    def succeeds(self, words):
        return subprocess.run(self.command(words), capture_output=True).returncode == 0

    @contextlib.contextmanager
    def serving(self):
        command = self.command(self.image.entrypoint + self.image.cmd)
        with run_server(command, self.port, ready="/readyz") as server:
            yield server
        check(server.process.returncode == 0, "SIGTERM stops the service cleanly")

    def own_files(self, pattern):
        """The files that the container made, as opposed to its links into the image."""
        folder = self.cache / self.image.user.partition(":")[0]
        if not any(path.is_symlink() for path in folder.glob("kernels/**/*")):
            raise ReplayError(f"the image's kernels are not linked into {folder}")
        return [path for path in folder.glob(pattern) if path.is_file() and not path.is_symlink()]


def check_start(container, server, occasion, processor):
    chosen = psutil.Process(server.process.pid).environ()["NUMBA_CPU_NAME"]
    check(chosen == processor, f"{occasion}: the kernels are {processor}")
    check(container.succeeds(container.image.health_check), f"{occasion}: healthy")
    answer = server.post("/v1/correct", {"texts": ["We shuold act."], "model": "starter"}).json()
    check(answer["results"][0]["text"] == "We should act.", f"{occasion}: the starter corrects")
    patterns = KERNELS, "derived/*/starter.ngram", INDEXES
    made = [path.name for pattern in patterns for path in container.own_files(pattern)]
    check(not made, f"{occasion}: nothing is compiled, trained or indexed {made or ''}")

    (container.models / "speech.arpa").write_text(ARPA)
    wait_until(lambda: server.answers("/v1/models/speech"))
    wait_until(lambda: container.own_files(INDEXES))
    check(not container.own_files(KERNELS), f"{occasion}: ARPA needs no compilation")
    (container.models / "speech.arpa").unlink()
    wait_until(lambda: not container.own_files(INDEXES))


def check_first_start(container, redis):
    check(not container.succeeds(container.image.health_check), "unhealthy before the start")
    check(not container.succeeds(["sh", "-c", 'touch "$HOME/file"']), "the home is read-only")
    with container.serving() as server:
        check(0 not in psutil.Process(server.process.pid).uids(), "the service is not root")
        has_avx2 = "avx2" in Path("/proc/cpuinfo").read_text().split()
        check_start(container, server, "empty volume", "x86-64-v3" if has_avx2 else "generic")
        check(b"static/main.js" in server.get("/").body, "the playground is in the image")
        wait_until(lambda: server.post("/v1/next", {"context": "of the"}) and redis.client.dbsize())
        check(redis.client.dbsize(), "next words are cached in Redis")


def check_upgrade(container):
    """An older image leaves files of the same name and links to files that are gone."""
    links = [path for path in container.cache.rglob("*") if path.is_symlink()]
    for link in links:
        link.unlink()
        link.write_bytes(b"from an older image")
    links[0].with_name("older").symlink_to("/opt/ngramd/cache/gone")
    container.env["GLIBC_TUNABLES"] = "glibc.cpu.hwcaps=-AVX2"  # hides AVX2 from the entry point
    with container.serving() as server:
        check_start(container, server, "older volume and processor", "generic")

        (container.models / "owls.txt").write_text("owls hunt mice\n")
        train = ["train", "/models/owls.txt", "--output", "/var/cache/ngramd/owls.ngram"]
        check(container.succeeds(container.image.entrypoint + train), "other commands run too")
        shutil.copy(container.cache / "owls.ngram", container.models)
        check(wait_until(lambda: server.answers("/v1/models/owls")), "an added model is served")
        check(not container.own_files(KERNELS), "neither needed compilation")


def check_other_user(container):
    container.image.user = "10002:10002"
    with container.serving() as server:
        check(server.answers("/v1/models/owls"), "another user starts on the same volume")


def main():
    if os.geteuid() != 0:
        raise ReplayError("run this as root, as it needs chroot and mounts.")
    os.umask(0o022)
    service, redis_service = read_compose()
    with tempfile.TemporaryDirectory() as folder, run_redis(*redis_service["command"][1:]) as redis:
        image = build(PROJECT, Path(folder))
        check_compose(service, redis_service, image)
        check_redis(redis)
        container = Container(image, service, redis, Path(folder))
        check_first_start(container, redis)
        check_upgrade(container)
        check_other_user(container)


if __name__ == "__main__":
    try:
        main()
    except ReplayError as error:
        sys.exit(f"Replay failed: {error}")
