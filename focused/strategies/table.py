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
Bytes = NDArray[np.int8]
"""A row of numbers from -1 to 1 for each row of a table, in steps of 1/127."""

_Name = TypeVar("_Name", bound=Hashable)
_TYPES = {Ints: np.int64, Floats: np.float64, Flags: np.bool_, Bytes: np.int8}
_SAVED_AS = {"int64": "<i4", "float64": "<f4", "bool": "?", "int8": "i1"}


class Table:
    """Columns of one length. A subclass declares them by annotating their names."""

    def __init__(self, **widths: int) -> None:
        """`widths` gives the length of a row in each column of `Bytes`."""
        self._room: dict[str, NDArray[Any]] = {
            name: np.zeros((0, widths[name]) if name in widths else 0, _TYPES[kind])
            for name, kind in get_annotations(type(self)).items()
        }
        self._show(0)

    def __len__(self) -> int:
        return self._length

    def add(self, count: int, **columns: ArrayLike) -> None:
        """Append rows. A column that is not given is zero in them."""
        start, end = self._length, self._length + count
        if end > len(next(iter(self._room.values()))):
            for name, room in self._room.items():
                self._room[name] = np.zeros((2 * end, *room.shape[1:]), room.dtype)
                self._room[name][:start] = room[:start]
        for name, values in columns.items():
            self._room[name][start:end] = values
        self._show(end)

    def truncate(self, length: int) -> None:
        """Keep only the first rows."""
        for room in self._room.values():
            room[length : self._length] = 0
        self._show(length)

    def _show(self, length: int) -> None:
        self._length = length
        vars(self).update({name: room[:length] for name, room in self._room.items()})

    def keep(self, kept: Flags) -> Ints:
        """Drop all other rows. Return each old row's new number, which is -1 if it is gone."""
        numbers = np.where(kept, np.cumsum(kept) - 1, -1)
        self._room = {name: getattr(self, name)[kept] for name in self._room}
        self._show(int(np.count_nonzero(numbers >= 0)))
        return numbers

    def dump(self) -> dict[str, bytes]:
        return {
            name: room[: self._length].astype(_SAVED_AS[room.dtype.name]).tobytes()
            for name, room in self._room.items()
        }

    def load(self, dumped: Mapping[str, bytes]) -> None:
        """Replace all rows. A column that an earlier release did not have is zero."""
        columns = {
            name: np.frombuffer(dumped[name], _SAVED_AS[room.dtype.name]).reshape(
                -1, *room.shape[1:]
            )
            for name, room in self._room.items()
            if name in dumped
        }
        (length,) = set(map(len, columns.values()))
        self.truncate(0)
        self.add(length, **columns)


class Numbering(dict[_Name, int]):
    """Gives each name that is looked up the next row number."""

    def __missing__(self, name: _Name) -> int:
        self[name] = number = len(self)
        return number

    def truncate(self, length: int) -> None:
        while len(self) > length:
            self.popitem()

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

    def mean(self, values: NDArray[Any], weights: NDArray[Any], prior: float) -> Floats:
        """Return weighted means, drawn towards zero as if a zero had the weight `prior`."""
        return self.sum(values * weights) / (self.sum(weights) + prior)


class Peers:
    """For each of some labels, the rows that have the same one."""

    def __init__(self, wanted: Ints, of_row: Ints) -> None:
        labels = np.sort(of_row)
        self._groups = Groups(labels.searchsorted(of_row), len(labels) + 1)
        self._places = labels.searchsorted(wanted)
        self._places[self._places == labels.searchsorted(wanted, "right")] = len(labels)

    def sum(self, values: NDArray[Any] | None = None) -> Floats:
        return self._groups.sum(values)[self._places]


def to_bytes(rows: NDArray[Any]) -> Bytes:
    return np.asarray(np.rint(rows.clip(-1, 1) * 127), np.int8)


def from_bytes(rows: Bytes) -> NDArray[np.float32]:
    return np.multiply(rows, np.float32(1 / 127), dtype=np.float32)


def logistic(log_odds: Floats) -> Floats:
    chances: Floats = (1 + np.tanh(log_odds / 2)) / 2
    return chances


def unit(vector: Floats) -> Floats:
    return vector / (float(np.sqrt(vector @ vector)) or 1.0)
