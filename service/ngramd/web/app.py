"""The Flask application."""

import flask
from werkzeug.routing import MapAdapter

from ngramd.web import routing
from ngramd.web.observer import Observer
from ngramd.web.service import Service
from ngramd.web.sharing.middleware import Paced


class _App(flask.Flask):
    """Routes by method and path alone. Flask would also check the host of every request."""

    def __init__(self) -> None:
        super().__init__(__name__, static_folder=None)
        self.url_map.merge_slashes = False

    def create_url_adapter(self, request: flask.Request | None) -> MapAdapter | None:
        if request is None:
            return None
        return MapAdapter(self.url_map, "", "/", "", "http", request.path, request.method)


def build_app(service: Service) -> flask.Flask:
    app = _App()
    routing.register(app, service)
    paced = Paced(app.wsgi_app, service.settings, service.scheduler)
    app.wsgi_app = Observer(paced, service.metrics, service.settings.access_log)  # type: ignore[method-assign]
    return app
