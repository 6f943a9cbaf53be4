"""The one JSON shape of every error."""

from collections.abc import Mapping
from http import HTTPStatus

import orjson

from ngramd.errors import InvalidInput, NgramdError
from ngramd.web.settings import Limits, option_name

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


def over_limit(found: str, limit: str, limits: Limits) -> str:
    return (
        f"{found} is over the limit of {getattr(limits, limit):,}. "
        f"Ask for less at a time, or raise {option_name(limit)}."
    )


def enforce(amount: int, unit: str, limit: str, limits: Limits, field: str) -> None:
    if amount > getattr(limits, limit):
        raise InvalidInput(over_limit(f"{amount:,} {unit}", limit, limits), field)
