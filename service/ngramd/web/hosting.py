"""Running under another WSGI server, which tells the application nothing of its workers."""

import atexit
import os
import sys
import threading
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import flask
import psutil

from ngramd.errors import NgramdError
from ngramd.web.app import build_app
from ngramd.web.logs import log, log_fault
from ngramd.web.models.manifest import ServiceFolder
from ngramd.web.options import settings_from_environment
from ngramd.web.service import Service

# Gunicorn kills a worker that takes 30 s to start, and a first start compiles for longer.
_BLOCKING_SECONDS = 15


def hosted_app() -> flask.Flask:
    settings = settings_from_environment()
    # The workers of one server have the same parent and command line, and so share a folder.
    parent = psutil.Process().parent() or psutil.Process()
    folder = ServiceFolder(parent.pid, parent.create_time(), sys.argv, settings.models.absolute())
    service = Service(settings, folder)
    app = build_app(service)
    app.wsgi_app = _Starting(app.wsgi_app, service)  # type: ignore[method-assign]
    return app


class _Starting:
    """Prepares the service at once, and starts its threads in each process that gets a request.

    With `--preload`, the process that creates the application is not the one that serves it.
    """

    def __init__(self, app: WSGIApplication, service: Service) -> None:
        self._app, self._service = app, service
        self._started_in: int | None = None
        self._lock = threading.Lock()
        self._failure: Exception | None = None
        self._preparation = threading.Thread(target=self._prepare, name="start", daemon=True)
        self._preparation.start()
        self._preparation.join(_BLOCKING_SECONDS)
        if self._failure:
            raise self._failure
        if self._preparation.is_alive():  # A fork would copy its locks, but not the thread.
            os.register_at_fork(before=self._preparation.join)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if self._started_in != os.getpid() and not (self._preparation.is_alive() or self._failure):
            with self._lock:
                if self._started_in != os.getpid():
                    self._service.start_worker()
                    atexit.register(self._service.stop_worker)
                    self._started_in = os.getpid()
        return self._app(environ, start_response)

    def _prepare(self) -> None:
        try:
            self._service.prepare()
        except NgramdError as error:
            self._failure = error
            log("start failed", "error", reason=str(error))
        except Exception as error:
            self._failure = error
            log_fault("start failed", error)
