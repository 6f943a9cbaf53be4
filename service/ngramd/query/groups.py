"""Results with several rows for each item of a batch, kept as columns until rows are asked for."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar, overload

import numpy as np

from ngramd.jit import Integers

Row = TypeVar("Row")


@dataclass(frozen=True, eq=False)
class Groups(ABC, Generic[Row]):
    """A subclass's fields are columns, as arrays or lists, with every group's rows in turn.

    It reads like a list of groups, each a list of rows.
    """

    ends: Integers  # group i ends before row ends[i]

    @abstractmethod
    def _row(self, *values: Any) -> Row: ...

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The groups of parts that each have at least one."""
        starts = itertools.accumulate((part.ends[-1] for part in parts), initial=0)
        ends = [part.ends + start for part, start in zip(parts, starts, strict=False)]
        columns = zip(*(part.columns.values() for part in parts), strict=True)
        return cls(np.concatenate(ends), *map(_concatenate, columns))

    @property
    def columns(self) -> dict[str, Any]:
        return {name: column for name, column in vars(self).items() if name != "ends"}

    def __len__(self) -> int:
        return len(self.ends)

    @overload
    def __getitem__(self, group: int) -> list[Row]: ...

    @overload
    def __getitem__(self, group: slice) -> list[list[Row]]: ...

    def __getitem__(self, group: int | slice) -> list[Row] | list[list[Row]]:
        if isinstance(group, slice):
            return [self[each] for each in range(len(self))[group]]
        end = self.ends[group]
        return list(self._rows(slice(self.ends[group - 1] if group % len(self) else 0, end)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Groups | list) and list(self) == list(other)

    def __iter__(self) -> Iterator[list[Row]]:
        rows = self._rows(slice(None))
        for start, end in itertools.pairwise([0, *self.ends.tolist()]):
            yield list(itertools.islice(rows, end - start))

    def _rows(self, wanted: slice) -> Iterator[Row]:
        columns = [column[wanted] for column in self.columns.values()]
        return map(self._row, *(c if isinstance(c, list) else c.tolist() for c in columns))


def _concatenate(pieces: Sequence[Any]) -> Any:
    is_list = isinstance(pieces[0], list)
    return list(itertools.chain.from_iterable(pieces)) if is_list else np.concatenate(pieces)
