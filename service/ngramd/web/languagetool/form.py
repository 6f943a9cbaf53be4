"""The parameters of a request, which come as a form in the body or in the query string."""

import re
from urllib.parse import unquote_to_bytes

import flask

from ngramd.errors import InvalidInput
from ngramd.pacing import checkpoint
from ngramd.web.api.bodies import read_body
from ngramd.web.settings import Limits

Form = dict[str, str]

_MOST_FIELDS = 100
_MOST_ITEMS = 10_000  # Millions of short ones would take twenty times the memory of their text.
_WHOLE_ESCAPES = re.compile(rb".{1,10000}[^%]*", re.DOTALL)


def read_form(request: flask.Request, limits: Limits) -> Form:
    """The body is a form whatever its content type says, and the query string overrides it."""
    if "form" not in flask.g:
        body = read_body(request, limits) if request.method == "POST" else b""
        flask.g.form = _parse(body) | _parse(request.query_string)
    return flask.g.form  # type: ignore[no-any-return]


def listed(form: Form, name: str) -> list[str]:
    """The items of a parameter that has commas between them."""
    items = form.get(name, "").replace(",", " ").split(maxsplit=_MOST_ITEMS)
    if len(items) > _MOST_ITEMS:
        raise InvalidInput(f"List at most {_MOST_ITEMS:,} items in `{name}`.")
    return items


def _parse(encoded: bytes) -> Form:
    if encoded.count(b"&") >= _MOST_FIELDS:
        raise InvalidInput(f"Send a URL-encoded form of at most {_MOST_FIELDS} parameters.")
    pairs = (field.partition(b"=") for field in encoded.split(b"&"))
    try:
        return {_unquote(name): _unquote(value) for name, _, value in pairs}
    except UnicodeDecodeError:
        raise InvalidInput("Send a URL-encoded form in UTF-8.") from None


def _unquote(encoded: bytes) -> str:
    """This goes a slice at a time, because urllib takes 40 times the size of a run of escapes."""
    decoded = bytearray()
    for found in _WHOLE_ESCAPES.finditer(encoded):
        checkpoint()
        decoded += unquote_to_bytes(found[0].replace(b"+", b" "))
    return decoded.decode()
