"""A hash table from runs of letters to sorted lists of numbers, held in two flat arrays."""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Ids, Integers, helper

VALUE_BITS = 28
VALUE = (1 << VALUE_BITS) - 1
KEY_BITS = 63 - VALUE_BITS
EMPTY_HASH = 1 << 62

_KEY = (1 << KEY_BITS) - 1
_MULTIPLIER = np.uint64(0x2545F4914F6CDD1D)


class Table(NamedTuple):
    """An entry is a key above a value. Two runs of letters may share a key, though rarely."""

    entries: Integers  # sorted
    buckets: Ids  # where each of equal ranges of keys begins in `entries`


def make_table(hashes: Integers, values: Integers) -> Table:
    """A table with each value under its hash, once."""
    entries = (hashes >> (64 - KEY_BITS) & _KEY) << VALUE_BITS | values
    entries.sort()
    entries = entries[np.diff(entries, prepend=-1) != 0]
    count = len(entries) // 2 + 1
    buckets = np.zeros(count + 1, np.int32)
    np.cumsum(
        np.bincount((entries >> VALUE_BITS) * count >> KEY_BITS, minlength=count), out=buckets[1:]
    )
    entries.flags.writeable = buckets.flags.writeable = False
    return Table(entries, buckets)


@helper
def extend_hash(hashed: int, letter: int) -> int:
    """The hash of a run of letters after one more. The empty run's is EMPTY_HASH."""
    # Unsigned, as the compiler assumes that signed arithmetic never overflows.
    return int(np.int64(np.uint64(hashed ^ (hashed >> 32) ^ letter) * _MULTIPLIER))


@helper
def key_of(hashed: int) -> int:
    return hashed >> (64 - KEY_BITS) & _KEY


@helper
def places_of(table: Table, hashed: int) -> range:
    """Where the entries under a hash are, in order of value."""
    key = key_of(hashed)
    bucket = key * (len(table.buckets) - 1) >> KEY_BITS
    start, end = table.buckets[bucket], table.buckets[bucket + 1]
    while start < end and table.entries[start] >> VALUE_BITS != key:
        start += 1
    while start < end and table.entries[end - 1] >> VALUE_BITS != key:
        end -= 1
    return range(start, end)
