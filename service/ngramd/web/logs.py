"""JSON log lines on standard error. They hold no caller's text and no secret."""

import contextlib
import logging
import os
import traceback
from datetime import UTC, datetime
from typing import Any

import orjson

_STANDARD_ERROR = 2
_FORMAT = orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z


def log(event: str, level: str = "info", **facts: Any) -> None:
    """Write one line in one call, so that the lines of several workers do not mix."""
    record = {"time": datetime.now(UTC), "level": level, "event": event, **facts}
    with contextlib.suppress(OSError):  # a full disk or a closed pipe must not fail a request
        os.write(_STANDARD_ERROR, orjson.dumps(record, option=_FORMAT))


def log_fault(event: str, error: BaseException, **facts: Any) -> None:
    """Log where a bug struck. The exception's message is left out, as it may quote a caller."""
    frames = traceback.extract_tb(error.__traceback__)
    stack = [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
    log(event, "error", error=type(error).__name__, stack=stack, **facts)


class JsonHandler(logging.Handler):
    """Gives the records of gunicorn and other libraries the same form."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and record.exc_info[1]:
            log_fault(record.getMessage(), record.exc_info[1], logger=record.name)
        else:
            log(record.getMessage(), record.levelname.lower(), logger=record.name)


LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {},
    "handlers": {"json": {"()": JsonHandler}},
    "root": {"level": "WARNING", "handlers": ["json"]},
    "loggers": {
        "gunicorn.error": {"level": "WARNING", "handlers": ["json"]},
        "werkzeug": {"level": "CRITICAL"},  # its lines quote the request
    },
}
