"""Growing tables of numbers, and sums over their rows."""

from collections.abc import Hashable, Mapping
from inspect import get_annotations
from itertools import compress
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_Name = TypeVar("_Name", bound=Hashable)
_TYPES = {Ints: np.int64, Floats: np.float64, Flags: np.bool_}
_SAVED_AS = {"i": "<i4", "f": "<f4", "b": "?"}


class Table:
    """Columns of one length. A subclass declares them by annotating their names."""

    def __init__(self) -> None:
        columns = get_annotations(type(self))
        self._room: dict[str, NDArray[Any]] = {
            name: np.zeros(0, _TYPES[kind]) for name, kind in columns.items()
        }
        self._resize(0)

    def __len__(self) -> int:
        return self._length

    def add(self, count: int, **columns: ArrayLike) -> None:
        """Append rows. A column that is not given is zero in them."""
        start, end = self._length, self._length + count
        for name, room in self._room.items():
            if end > len(room):
                room = self._room[name] = np.concatenate([room, np.zeros(end, room.dtype)])
            if name in columns:
                room[start:end] = columns[name]
        self._resize(end)

    def keep(self, kept: Flags) -> Ints:
        """Drop all other rows. Return each old row's new number, which is -1 if it is gone."""
        numbers = np.where(kept, np.cumsum(kept) - 1, -1)
        self._room = {name: getattr(self, name)[kept] for name in self._room}
        self._resize(int(np.count_nonzero(numbers >= 0)))
        return numbers

    def dump(self) -> dict[str, bytes]:
        return {
            name: room[: self._length].astype(_SAVED_AS[room.dtype.kind]).tobytes()
            for name, room in self._room.items()
        }

    def load(self, dumped: Mapping[str, bytes]) -> None:
        self._room = {
            name: np.frombuffer(dumped[name], _SAVED_AS[room.dtype.kind]).astype(room.dtype)
            for name, room in self._room.items()
        }
        (length,) = set(map(len, self._room.values()))
        self._resize(length)

    def _resize(self, length: int) -> None:
        self._length = length
        vars(self).update((name, room[:length]) for name, room in self._room.items())


class Numbering(dict[_Name, int]):
    """Gives each name that is looked up the next row number."""

    def __missing__(self, name: _Name) -> int:
        self[name] = number = len(self)
        return number

    def keep(self, kept: Flags) -> None:
        names = list(compress(self, kept.tolist()))
        self.clear()
        self.update(zip(names, range(len(names)), strict=True))


class Groups:
    """Rows that each belong to one of `count` groups. A group with no rows comes to zero."""

    def __init__(self, of_row: Ints, count: int = 0) -> None:
        self._of_row = of_row
        self._count = count

    def sum(self, values: NDArray[Any] | None = None) -> Floats:
        return np.bincount(self._of_row, values, self._count).astype(np.float64, copy=False)

    def max(self, values: Floats) -> Floats:
        greatest = np.zeros(self._count)
        np.maximum.at(greatest, self._of_row, values)
        return greatest

    def mean(self, values: Floats, weights: Floats, doubt: float) -> Floats:
        """Return weighted means, drawn towards zero as if a zero weighed in with `doubt`."""
        return self.sum(values * weights) / (self.sum(weights) + doubt)


def logistic(log_odds: Floats) -> Floats:
    chances: Floats = (1 + np.tanh(log_odds / 2)) / 2
    return chances


def unit(vector: Floats) -> Floats:
    return vector / (float(np.sqrt(vector @ vector)) or 1.0)
