"""The Flask application."""

import functools

import flask
from flask.sessions import NullSession, SessionInterface
from werkzeug.routing import MapAdapter

from ngramd.web import routing
from ngramd.web.observer import Observer
from ngramd.web.service import Service
from ngramd.web.sharing.middleware import Paced


class _NoSessions(SessionInterface):
    _session = NullSession()

    def open_session(self, *_: object, **__: object) -> NullSession:
        return self._session


class _App(flask.Flask):
    """Flask, less what it would do for each request at a tenth of the cost of a short one."""

    session_interface = _NoSessions()

    def __init__(self) -> None:
        super().__init__(__name__, static_folder=None)
        self.url_map.merge_slashes = False
        self._adapter = functools.lru_cache(128)(self._new_adapter)

    def create_url_adapter(self, request: flask.Request | None) -> MapAdapter | None:
        return self._adapter(request.method, request.path) if request else None

    def _new_adapter(self, method: str, path: str) -> MapAdapter:
        """The method and path alone choose the route, so it is looked up once."""
        adapter = MapAdapter(self.url_map, "", "/", "", "http", path, method)
        adapter.match = functools.cache(adapter.match)  # type: ignore[method-assign]
        return adapter


def build_app(service: Service) -> flask.Flask:
    app = _App()
    routing.register(app, service)
    paced = Paced(app.wsgi_app, service.settings, service.scheduler)
    app.wsgi_app = Observer(paced, service.metrics, service.settings.access_log)  # type: ignore[method-assign]
    return app
