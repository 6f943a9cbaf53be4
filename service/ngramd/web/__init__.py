"""The HTTP service."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import flask


def create_app() -> "flask.Flask":
    """The service as a WSGI application, set up from the `NGRAMD_*` variables."""
    from ngramd.web.hosting import hosted_app  # It is slow to import, and commands import this.

    return hosted_app()
