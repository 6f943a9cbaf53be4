"""The shape of errors: one JSON object, or the plain text that LanguageTool's clients expect."""

from collections.abc import Mapping
from http import HTTPStatus

import orjson

from ngramd.errors import InvalidInput, NgramdError
from ngramd.web.settings import Limits, option_name

LANGUAGETOOL_PREFIX = "/v2/"
RETRY_AFTER = ("Retry-After", "2")


class Refusal(NgramdError):
    """A request that gets another status than the 422 of InvalidInput.

    A 503 invites the client to try again, unless `retry` says that the same request would fail.
    """

    def __init__(
        self, status: HTTPStatus, message: str, field: str | None = None, retry: bool = True
    ) -> None:
        super().__init__(message)
        self.status = status
        self.field = field
        self.retry = retry


def error_body(code: int, message: str, errors: Mapping[str, list[str]] | None = None) -> bytes:
    status = HTTPStatus(code).phrase
    return orjson.dumps(
        {"code": code, "status": status, "message": message, "errors": errors or {}}
    )


def error_answer(
    path: str, code: int, message: str, errors: Mapping[str, list[str]] | None = None
) -> tuple[int, str, bytes]:
    """The status, content type and body of an error, in the protocol that the path belongs to."""
    if not path.startswith(LANGUAGETOOL_PREFIX):
        return code, "application/json", error_body(code, message, errors)
    code = HTTPStatus.BAD_REQUEST if code == HTTPStatus.UNPROCESSABLE_ENTITY else code
    return code, "text/plain; charset=utf-8", f"Error: {message}".encode()


def over_limit(found: str, limit: str, limits: Limits) -> str:
    return (
        f"{found} is over the limit of {getattr(limits, limit):,}. "
        f"Ask for less at a time, or raise {option_name(limit)}."
    )


def enforce(amount: int, unit: str, limit: str, limits: Limits, field: str) -> None:
    if amount > getattr(limits, limit):
        raise InvalidInput(over_limit(f"{amount:,} {unit}", limit, limits), field)
