"""`ngramd serve`."""

from typing import Any

import click

from ngramd.web.options import options, settings_from


@click.command(params=options())
def serve(**values: Any) -> None:
    """Serve models over HTTP."""
    from ngramd.web import server  # slow to import, and no other command needs it

    server.serve(settings_from(values))
