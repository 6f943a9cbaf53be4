"""Merging the vocabularies of several models."""

from collections.abc import Sequence

import numpy as np

from ngramd.jit import Ids
from ngramd.store.vocabulary import Vocabulary, vocabulary_arrays


def merge_vocabularies(parts: Sequence[Vocabulary]) -> tuple[Vocabulary, list[Ids]]:
    """The union, and its id for each word of each part. Earlier parts decide the spellings."""
    word_lists = [part.encoded_words() for part in parts]
    # Sorting runs that are already sorted merges them in linear time.
    words = list(dict.fromkeys(sorted(word for words in word_lists for word in words)))
    ids = {word: index for index, word in enumerate(words)}
    to_union = [np.fromiter(map(ids.__getitem__, own), np.int32, len(own)) for own in word_lists]
    entries = [b""] * len(words)
    for part, own_ids in reversed(list(zip(parts, to_union, strict=True))):
        for word, union_id in enumerate(own_ids.tolist()):
            entries[union_id] = part.spelling_entry(word)
    return Vocabulary(vocabulary_arrays(words, np.zeros(len(words)), entries)), to_union
