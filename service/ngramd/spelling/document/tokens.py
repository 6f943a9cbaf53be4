"""Finding the words in a document as people write it, and saying which may be changed.

1. Markup and code are masked, character for character (`markup.py`, `blocks.py`).
2. What is left is cut into sentences (`sentences.py`), and those into chunks (`chunks.py`).
3. Each distinct chunk is cut into tokens, whose shape gives them a role (`shapes.py`).
4. Numbers, titles and full stops protect the words beside them (`neighbours.py`).
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ngramd.jit import Flags, Integers
from ngramd.pacing import checkpoint
from ngramd.spelling.document.chunks import cut_text
from ngramd.spelling.document.masks import BREAK, words_in_code
from ngramd.spelling.document.neighbours import protected_spans
from ngramd.spelling.document.roles import Role
from ngramd.spelling.document.sentences import Batch, sentence_batches
from ngramd.spelling.document.shapes import INLINE_CODE
from ngramd.text.prose import SentenceSplitter

BATCH_CHARACTERS = 200_000
_CODE = Role.CODE.value  # NumPy compares an enum's member as an object


class Tokens(NamedTuple):
    """The tokens of some sentences, in order, as columns.

    A form is a distinct token as it is read: without markup, invisible characters or line-end
    hyphens, and with `'` for any apostrophe. So it may differ from what stands in the text.
    """

    forms: list[str]
    form: Integers
    text: Integers  # the number of its text
    sentence: Integers  # rises through the batch; a heading, list item or cell is a sentence
    start: Integers  # in code points, from the start of its text
    end: Integers
    after_space: Flags  # whether one plain space, and nothing else, parts it from the token before
    role: Integers
    code_words: dict[int, set[str]]  # in lower case, for each text that has code

    @property
    def first(self) -> Flags:
        """Whether each token starts its sentence."""
        first = np.ones(len(self.sentence), np.bool_)
        np.not_equal(self.sentence[1:], self.sentence[:-1], out=first[1:])
        return first

    @property
    def editable(self) -> Flags:
        """Whether each token's role allows any edit."""
        return self.role <= Role.PART.value

    def only(self, chosen: Flags) -> "Tokens":
        after_space = self.after_space.copy()
        after_space[1:] &= chosen[:-1]
        return self._replace(
            form=self.form[chosen],
            text=self.text[chosen],
            sentence=self.sentence[chosen],
            start=self.start[chosen],
            end=self.end[chosen],
            after_space=after_space[chosen],
            role=self.role[chosen],
        )


def token_batches(
    texts: Sequence[str], splitter: SentenceSplitter, characters: int = BATCH_CHARACTERS
) -> Iterator[Tokens]:
    """No batch is empty. A text of over `characters` is cut, and any other is in one batch."""
    for batch in sentence_batches(texts, splitter, characters):
        tokens = _find_tokens(batch)
        if len(tokens.form):
            yield tokens


def _find_tokens(batch: Batch) -> Tokens:
    texts, sentence_starts, sentences = zip(*batch.sentences, strict=True)
    joined = BREAK.join(["", *sentences, ""])
    forms, form, start, end, role, after_space = cut_text(joined)
    for first, last, least in protected_spans(joined):
        checkpoint()
        for token in range(bisect_left(end.data, first), bisect_left(start.data, last)):
            role.data[token] = max(role.data[token], least)

    edges = list(accumulate([len(sentence) + 1 for sentence in sentences], initial=1))
    table = np.array([texts, sentence_starts, edges[:-1]])
    sentence = table[2, 1:].searchsorted(start, "right")
    text, shift = table[0][sentence], (table[1] - table[2])[sentence]

    for token in (role == _CODE).nonzero()[0].tolist():
        code = forms[form[token]]
        if code != INLINE_CODE and not code.isdigit() and (words := words_in_code(code)):
            batch.code_words.setdefault(int(text[token]), set()).update(words)
    return Tokens(
        forms=forms,
        form=form,
        text=text,
        sentence=sentence,
        start=start + shift,
        end=end + shift,
        after_space=after_space,
        role=role,
        code_words=batch.code_words,
    )
