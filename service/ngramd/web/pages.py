"""The pages for people: the playground, and Swagger UI with local assets."""

from importlib.resources import files

import flask

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# Swagger UI sets styles on its elements.
_DOCS_POLICY = _POLICY.replace("style-src 'self'", "style-src 'self' 'unsafe-inline'")


def register(app: flask.Flask) -> None:
    swagger_assets = str(files("flask_swagger_ui") / "dist")

    @app.get("/")
    def playground() -> flask.Response:
        return _send("static", "index.html")

    @app.get("/static/<path:name>")
    def static_file(name: str) -> flask.Response:
        return _send("static", name)

    @app.get("/docs")
    def docs() -> flask.Response:
        return _send("static", "docs.html", _DOCS_POLICY)

    @app.get("/docs/")
    def docs_with_slash() -> flask.Response:
        # The address is relative, like the page's links, so that it holds behind a proxy's prefix.
        return flask.Response(status=308, headers={"Location": "../docs"})

    @app.get("/docs/<name>")
    def docs_asset(name: str) -> flask.Response:
        return _send(swagger_assets, name)


def _send(folder: str, name: str, policy: str = _POLICY) -> flask.Response:
    response = flask.send_from_directory(folder, name)
    response.headers["Content-Security-Policy"] = policy
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response
