"""Everything that the service answers, added to a Flask application."""

import flask

from ngramd.web import access, error_handlers, pages
from ngramd.web.api import openapi, routes
from ngramd.web.languagetool import routes as languagetool
from ngramd.web.service import Service


def register(app: flask.Flask, service: Service) -> None:
    routes.register(app, service)
    openapi.register(app, service)
    languagetool.register(app, service)
    pages.register(app)
    access.register(app, service.settings)
    error_handlers.register(app)
