"""The HTTP server of `ngramd serve`: gunicorn, with a worker of our own."""
