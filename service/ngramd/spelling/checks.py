"""Checking a request's texts."""

from collections.abc import Collection, Sequence

from ngramd.errors import InvalidInput
from ngramd.text.tokenizer import join_sentences


def check_texts(texts: Sequence[str], field: str) -> None:
    is_list = isinstance(texts, Collection) and not isinstance(texts, str)
    if not is_list or not all(isinstance(text, str) for text in texts):
        raise InvalidInput(f"{field} must be a list of strings.", field)
    join_sentences(texts, field)  # refuses lone surrogates
