"""`ngramd serve`."""

from typing import Any

import click

from ngramd.web.options import options, settings_from


@click.command(params=options())
def serve(**values: Any) -> None:
    """Serve models over HTTP."""
    from ngramd.web.server import main  # slow to import, and no other command needs it

    main.serve(settings_from(values))
