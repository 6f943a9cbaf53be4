"""Everything that the service answers, added to a Flask application."""

import flask

from ngramd.web import access, error_handlers, pages
from ngramd.web.api import routes
from ngramd.web.api.openapi import openapi_document
from ngramd.web.api.responses import answer
from ngramd.web.service import Service


def register(app: flask.Flask, service: Service) -> None:
    routes.register(app, service)
    app.get("/openapi.json", endpoint="openapi")(lambda: answer(openapi_document(service.settings)))
    pages.register(app)
    access.register(app, service.settings)
    error_handlers.register(app)
