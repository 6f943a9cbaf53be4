"""The HTTP service. `server.serve` starts it, and `app.create_app` lays out its routes."""
