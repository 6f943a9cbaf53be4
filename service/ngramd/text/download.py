"""Streaming a file over HTTP."""

import contextlib
import io
from collections.abc import Iterator
from http import HTTPStatus
from typing import BinaryIO

import requests
import urllib3

STALL_SECONDS = 60  # A download may take any time, as long as it keeps coming.


@contextlib.contextmanager
def download(url: str) -> Iterator[BinaryIO]:
    """The body, from one request. Failures are OSErrors that do not quote the URL."""
    with _as_os_error():
        response = requests.get(url, stream=True, timeout=STALL_SECONDS)
    with response:
        if response.status_code != HTTPStatus.OK:
            kind = FileNotFoundError if response.status_code == HTTPStatus.NOT_FOUND else OSError
            raise kind(0, f"the server answered {response.status_code} {response.reason}")
        yield io.BufferedReader(_Body(response))


class _Body(io.RawIOBase):
    def __init__(self, response: requests.Response) -> None:
        self._response = response

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        with _as_os_error():
            data = self._response.raw.read(len(buffer), decode_content=True)
        buffer[: len(data)] = data
        return len(data)


@contextlib.contextmanager
def _as_os_error() -> Iterator[None]:
    """The libraries' own messages hold the URL's query, which is often a secret."""
    try:
        yield
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        by_proxy = isinstance(error, requests.exceptions.ProxyError)
        raise OSError(0, "the proxy failed: " * by_proxy + _root_cause(error)) from None


def _root_cause(error: BaseException) -> str:
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, TimeoutError):
            return f"the server sent nothing for {STALL_SECONDS} seconds"
        if isinstance(cause, OSError) and isinstance(cause.strerror, str):
            return cause.strerror
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, urllib3.exceptions.ProtocolError | requests.ConnectionError):
        return "the connection closed before the end of the file"
    return f"the request failed ({type(error).__name__})"
