"""Signs and numbers, which a model of speech lacks.

Where a speaker can stop, a writer can put a full stop or a comma, and what can start an utterance
can follow a comma. So the signs take their contexts from the sentence markers.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ngramd.starter.tables import Table
from ngramd.text.tokenizer import BOS, EOS

# How many of each stand for one end of an utterance. Notes and messages often have no final sign.
_ENDINGS = {".": 0.55, "?": 0.06, "!": 0.04, EOS: 0.15, ",": 0.5}
# Utterances are about 13 words long.
_ENDS_PER_WORD = 0.075
# What follows a final sign in its sentence, such as a closing bracket, is left to the unigrams.
_AFTER_FINAL_SIGN = {EOS: 1.0, BOS: 0.05}
_LARGEST_NUMBER = 2100


def sign_frequencies() -> dict[str, float]:
    """Round figures for written English. A number's frequency falls as it grows."""
    return (
        {str(number): 1.5e-3 / (number + 2) for number in range(_LARGEST_NUMBER + 1)}
        | dict.fromkeys("'/$%&;*#@+=_<>[]’‘“”–—…£€", 2e-4)
        | dict.fromkeys('"-():', 2e-3)
        # Most endings are already counted in their contexts.
        | {ending: _ENDS_PER_WORD * share / 2 for ending, share in _ENDINGS.items()}
    )


def punctuate(tables: Sequence[Table], ids: Mapping[str, int]) -> Iterator[Table]:
    ends = 0.0
    for table in tables:
        is_end = table.ngrams[:, -1] == ids[EOS]
        is_start = table.ngrams[:, 0] == ids[BOS]
        is_empty = table.ngrams[:, -2] == ids[BOS]
        yield table.only(~is_end)
        yield _replaced(table.only(is_start & ~is_end), 0, ids[","], _ENDINGS[","])
        for ending, share in _ENDINGS.items():
            yield _replaced(table.only(is_end & ~is_empty), -1, ids[ending], share)
        if table.ngrams.shape[1] == 2:
            ends += table.counts[is_end].sum()
    for sign in ".?!":
        ngrams = np.array([[ids[sign], ids[after]] for after in _AFTER_FINAL_SIGN], np.int32)
        yield Table(ngrams, ends * _ENDINGS[sign] * np.array(list(_AFTER_FINAL_SIGN.values())))


def _replaced(table: Table, column: int, word: int, share: float) -> Table:
    ngrams = table.ngrams.copy()
    ngrams[:, column] = word
    return Table(ngrams, table.counts * share)
