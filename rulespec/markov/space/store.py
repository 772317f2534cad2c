"""Numbers each state as it is first met, and keeps it in few bytes."""

from __future__ import annotations

import struct
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulespec.ir import core as c
from rulespec.ir.types import Scalar
from rulespec.markov.space.folding import Folding
from rulespec.markov.space.row_table import Rows, RowTable


class TooLarge(Exception):
    """A number does not fit the machine's, so these states are the interpreter's to work out."""


class StateStore:
    """A state with a number too large for its cell's bytes stays a tuple.

    Many states at once are a matrix, with a row for each cell and a column for each state.

    States that agree on the `telling` cells, those of `variables`, get one number. The first is kept.
    Callers apply the `folding` before they ask for a number.
    """

    def __init__(self, game: c.Game, first: int, variables: Collection[c.Variable], folding: Folding) -> None:
        self.folding = folding
        self._count = len(game.cell_types)
        self.telling = sorted(cell for variable in variables for cell in variable.cells)
        self._merging = len(self.telling) < self._count
        self._code = max(map(_code, game.cell_types), key="bhiq".index, default="b")
        self._layout, self._name_layout = (_layout(n, self._code) for n in (self._count, len(self.telling)))
        self._table: RowTable | None = RowTable(names := Rows(self._name_layout.size // 8, first))
        self._states = Rows(self._layout.size // 8, first) if self._merging else names
        self._large: dict[int, c.State] = {}
        self._large_names: dict[c.State, int] = {}

    def __len__(self) -> int:
        return self._states.size

    @property
    def state_bytes(self) -> int:
        return self._layout.size

    def number(self, state: c.State) -> int:
        assert self._table
        new, name = len(self), self._name(state) if self._merging else state
        if row := _packed(self._name_layout, name):
            found = self._table.number(row)
        elif (found := self._large_names.setdefault(name, new)) == new:
            self._table.rows.append(bytes(self._name_layout.size))
        if found == new:
            if self._merging:
                self._states.append((row := _packed(self._layout, state)) or bytes(self._layout.size))
            if not row:
                self._large[new] = state
        return found

    def numbers(self, cells: NDArray[Any]) -> NDArray[Any]:
        """The number of each column. They must all differ in the telling cells."""
        assert self._table
        held = np.iinfo(self._code)
        if not cells.size or cells.min() < held.min or cells.max() > held.max:
            return np.array([self.number(tuple(state)) for state in cells.T.tolist()], dtype=np.int64)
        known = len(self)
        found = self._table.numbers(self._rows(cells[self.telling] if self._merging else cells))
        if self._merging:
            self._states.extend(self._rows(cells[:, found >= known]))
        return found

    def state(self, number: int) -> c.State:
        """A truth value comes back as 0 or 1, which plays the same."""
        return self._large.get(number) or self._layout.unpack(self._states[number])

    def stands_for(self, number: int, state: c.State) -> bool:
        return self._name(self.state(number)) == self._name(self.folding.of_state(state)[0])

    def cells(self, numbers: Sequence[int]) -> NDArray[Any]:
        """Raises `TooLarge`."""
        if self._large and not self._large.keys().isdisjoint(numbers):
            return matrix([self.state(number) for number in numbers])
        chosen = slice(numbers.start, numbers.stop) if isinstance(numbers, range) else list(numbers)
        return self._states.array[chosen].view(self._code)[:, : self._count].T.astype(np.int64, order="C")

    def close(self) -> None:
        """No more states will come, so free the memory that finds their numbers."""
        self._table, self._large_names = None, {}

    def _name(self, state: c.State) -> c.State:
        return tuple([state[cell] for cell in self.telling])

    def _rows(self, cells: NDArray[Any]) -> NDArray[np.uint64]:
        rows = np.zeros((cells.shape[1], _layout(len(cells), self._code).size // 8), np.uint64)
        rows.view(self._code)[:, : len(cells)] = cells.T
        return rows


def _layout(cells: int, code: str) -> struct.Struct:
    """Padded to whole words, and at least one."""
    size = struct.calcsize(f"={cells}{code}")
    return struct.Struct(f"={cells}{code}{-size % 8 if size else 8}x")


def _packed(layout: struct.Struct, cells: c.State) -> bytes:
    try:
        return layout.pack(*cells)
    except struct.error:
        return b""


def matrix(states: list[c.State]) -> NDArray[Any]:
    """Raises `TooLarge`."""
    try:
        return np.array(states, dtype=np.int64).reshape(len(states), -1).T.copy()
    except OverflowError:
        raise TooLarge from None


def _code(type_: Scalar) -> str:
    """The narrowest C type for a cell. One with no end gets two bytes, which most counters never fill."""
    low = (type_.high or 0) - 1000 if type_.low is None else type_.low
    high = low + 1000 if type_.high is None else type_.high
    return next((code for code in "bhi" if np.iinfo(code).min <= low and high <= np.iinfo(code).max), "q")
