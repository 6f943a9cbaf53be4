"""Checking a request's texts."""

from collections.abc import Iterable

from ngramd.arguments import check_batch
from ngramd.errors import InvalidInput
from ngramd.text.tokenizer import join_sentences


def check_texts(texts: Iterable[str], field: str) -> list[str]:
    check_batch(texts, field)
    texts = list(texts)
    try:
        joined = "".join(texts)
    except TypeError:
        raise InvalidInput(f"{field} must be a list of strings.", field) from None
    if not joined.isascii():
        join_sentences([joined], field)  # This refuses lone surrogates.
    return texts
