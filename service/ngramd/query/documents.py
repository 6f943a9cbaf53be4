"""The sentences of documents, found as they are needed, so that no list of them grows long."""

import re
from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from ngramd.errors import InvalidInput
from ngramd.jit import Integers
from ngramd.text.batches import BATCH_CHARACTERS, batches
from ngramd.text.prose import split_lines, unwrap
from ngramd.text.tokenizer import Tokenizer

_LINE_END = re.compile(r"[\r\n]")


def document_batches(
    tokenizer: Tokenizer, documents: Iterable[str], prose: bool
) -> Iterator[tuple[list[str], Integers]]:
    """Batches of sentences, with the number of each one's document."""
    owners: deque[int] = deque()

    def sentences() -> Iterator[str]:
        for number, document in enumerate(documents):
            if not isinstance(document, str):
                raise InvalidInput("A document must be a string.", "documents")
            for sentence in sentences_of(tokenizer, document, prose):
                owners.append(number)
                yield sentence

    for batch in batches(sentences(), len):
        yield batch, np.array([owners.popleft() for _ in batch], np.int64)


def sentences_of(tokenizer: Tokenizer, document: str, prose: bool) -> Iterable[str]:
    """What `tokenizer.sentences` lists."""
    if len(document) <= BATCH_CHARACTERS or _keeps_documents_whole(tokenizer):
        return tokenizer.sentences(document, prose)
    if prose:
        return (unwrap(document[start:end]) for start, end in tokenizer.splitter.spans(document))
    return _lines(document)


def _keeps_documents_whole(tokenizer: Tokenizer) -> bool:
    return len(tokenizer.sentences("One line.\nAnother.", prose=False)) == 1


def _lines(document: str) -> Iterator[str]:
    start = 0
    while start < len(document):
        line_end = _LINE_END.search(document, start + BATCH_CHARACTERS)
        end = line_end.start() if line_end else len(document)
        yield from split_lines(document[start:end])
        start = end
