"""The pages for people: the playground, and Swagger UI with local assets."""

from importlib.resources import files

import flask

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# Swagger UI sets styles on its elements.
_DOCS_POLICY = _POLICY.replace("style-src 'self'", "style-src 'self' 'unsafe-inline'")

_DOCS_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>ngramd API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="docs/swagger-ui.css">
<div id="api"></div>
<script src="docs/swagger-ui-bundle.js"></script>
<script src="docs/start.js"></script>
</html>
"""
_DOCS_SCRIPT = 'SwaggerUIBundle({url: "openapi.json", dom_id: "#api", validatorUrl: null});\n'


def register(app: flask.Flask) -> None:
    swagger_assets = str(files("flask_swagger_ui") / "dist")

    @app.get("/")
    def playground() -> flask.Response:
        return static_file("index.html")

    @app.get("/static/<path:name>")
    def static_file(name: str) -> flask.Response:
        return _confined(flask.send_from_directory("static", name), _POLICY)

    @app.get("/docs")
    def docs() -> flask.Response:
        return _confined(flask.Response(_DOCS_PAGE), _DOCS_POLICY)

    @app.get("/docs/<name>")
    def docs_asset(name: str) -> flask.Response:
        if name == "start.js":
            return _confined(flask.Response(_DOCS_SCRIPT, mimetype="text/javascript"), _POLICY)
        return _confined(flask.send_from_directory(swagger_assets, name), _POLICY)


def _confined(response: flask.Response, policy: str) -> flask.Response:
    response.headers["Content-Security-Policy"] = policy
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response
