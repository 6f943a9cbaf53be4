"""From a batch's scores to the tokens that the caches read, and back. The caches never see <s>."""

import numpy as np

from ngramd.jit import Bytes, Flags, Floats, Ids, Integers, kernel
from ngramd.machine import u
from ngramd.query.adapting.mixing import Tokens
from ngramd.query.token_scores import LEARNT, Scored
from ngramd.store.vocabulary import Vocabulary


def cache_tokens(vocabulary: Vocabulary, scored: Scored, keys: Integers) -> Tokens:
    """`keys` are the batch's `unknown_keys`. None of the tokens opens a document."""
    ids, markers = scored.framed.ids, (vocabulary.bos, vocabulary.unk)
    return _gather(ids, scored.probabilities, scored.lengths, keys, *markers)


def with_adapted(vocabulary: Vocabulary, scored: Scored, adapted: Floats, learnt: Flags) -> Scored:
    """The scores, with what the caches said of their tokens."""
    framed, markers = scored.framed, (vocabulary.bos, vocabulary.unk)
    ids, probabilities, unknown = _scatter(framed.ids, framed.unknown, adapted, learnt, *markers)
    changed = framed._replace(ids=ids, unknown=unknown)
    return scored._replace(framed=changed, probabilities=probabilities, unadapted=framed)


@kernel
def _gather(
    ids: Ids, probabilities: Floats, matched: Bytes, keys: Integers, bos: int, unk: int
) -> Tokens:
    words, static = np.empty(len(ids), np.int64), np.empty(len(ids))
    lengths, size, unknowns = np.empty(len(ids), np.uint8), u(0), u(0)
    for at in range(u(len(ids))):
        words[size], static[size], lengths[size] = ids[at], probabilities[at], matched[at]
        if ids[at] == unk:
            words[size], unknowns = keys[unknowns], unknowns + u(1)
        size += u(ids[at] != bos)
    return Tokens(words[:size], static[:size], lengths[:size], np.zeros(size, np.bool_))


@kernel
def _scatter(
    ids: Ids, unknown: Ids, adapted: Floats, learnt: Flags, bos: int, unk: int
) -> tuple[Ids, Floats, Ids]:
    ids, still_unknown, probabilities = ids.copy(), unknown.copy(), np.ones(len(ids))
    token = unknowns = kept = 0
    for at in range(u(len(ids))):
        if ids[at] == bos:
            continue
        probabilities[at] = adapted[u(token)]
        if ids[at] == unk:
            still_unknown[kept], unknowns = unknown[unknowns], unknowns + 1
            kept += not learnt[token]
            ids[at] = LEARNT if learnt[token] else unk
        token += 1
    return ids, probabilities, still_unknown[:kept]
