"""Starting the service: listen, answer probes while the models are prepared, then run gunicorn."""

import contextlib
import ctypes
import gc
import logging.config
import os
import signal
import socket
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from typing import Any
from wsgiref.types import WSGIApplication

from gunicorn.app.base import BaseApplication
from werkzeug.serving import make_server

from ngramd.resources import return_free_memory
from ngramd.web.app import build_app
from ngramd.web.logs import LOGGING, log
from ngramd.web.models.manifest import ServiceFolder
from ngramd.web.server.acceptor import MAX_CONNECTIONS
from ngramd.web.server.listening import BACKLOG, Loads, allow_open_files, listen
from ngramd.web.server.worker import RelayWorker
from ngramd.web.service import Service
from ngramd.web.settings import MEGABYTE, Settings

_HANDOVER_SECONDS = 1
_SHARED_MEMORY = "/dev/shm"
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def serve(settings: Settings) -> None:
    logging.config.dictConfig(LOGGING)
    logging.captureWarnings(True)
    # As a container's first process, we would ignore a signal that has no handler.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    _tune_allocator()
    allow_open_files(2 * MAX_CONNECTIONS)
    listener = listen(settings.host, settings.port)
    host, port = listener.getsockname()[:2]
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    folder = ServiceFolder(uuid.uuid4())
    tempfile.tempdir = str(folder.path)  # /tmp may be read-only
    master = os.getpid()
    try:
        service = Service(settings, folder)
        app = build_app(service)
        log("starting", url=url)
        with _answering_probes(listener, app):
            service.prepare()
        # A collection in a worker would touch, and so copy, every page that it inherits.
        gc.collect()
        gc.freeze()
        return_free_memory()
        log("ready", url=url, workers=settings.workers)
        _Gunicorn(app, _gunicorn_options(service, listener)).run()
    finally:
        if os.getpid() == master:  # a forked worker exits through here too
            folder.remove()


def _tune_allocator() -> None:
    """By default glibc gives each thread a heap, and a heap keeps freed blocks of up to 32 MB."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, 4 * MEGABYTE)
        mallopt(_M_TRIM_THRESHOLD, 16 * MEGABYTE)  # A batch reuses the last one's pages.


@contextlib.contextmanager
def _answering_probes(listener: socket.socket, app: WSGIApplication) -> Iterator[None]:
    """A first start takes a while, and a health check that hangs meanwhile would end it."""
    host, port = listener.getsockname()[:2]
    server = make_server(host, port, app, threaded=True, fd=listener.fileno())
    others = set(threading.enumerate())
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield
    finally:
        server.shutdown()
        # A worker forked in the middle of an answer would inherit its locks, held for ever.
        deadline = time.monotonic() + _HANDOVER_SECONDS
        for thread in set(threading.enumerate()) - others:
            thread.join(deadline - time.monotonic())


def _gunicorn_options(service: Service, listener: socket.socket) -> dict[str, Any]:
    loads = Loads(service.settings.workers)

    def equip(_: object, worker: RelayWorker) -> None:
        worker.service, worker.loads = service, loads
        loads.assign(worker)

    return {
        "bind": f"fd://{listener.detach()}",
        "backlog": BACKLOG,
        "workers": service.settings.workers,
        "worker_class": RelayWorker,
        # A worker's heartbeat is a file, and the cache folder may be full or deleted.
        "worker_tmp_dir": _SHARED_MEMORY if os.access(_SHARED_MEMORY, os.W_OK) else None,
        "graceful_timeout": service.settings.shutdown_timeout,
        "control_socket_disable": True,
        "logconfig_dict": LOGGING,
        "pre_fork": equip,
        "post_worker_init": lambda _: service.start_worker(),
        "worker_exit": lambda _, __: service.stop_worker(),
        "child_exit": lambda _, worker: loads.release(worker),
    }


class _Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: WSGIApplication, options: dict[str, Any]) -> None:
        self._app = app
        self._options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> WSGIApplication:
        return self._app
