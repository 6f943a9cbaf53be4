"""Sharing a worker's time and memory between requests, under any WSGI server."""
