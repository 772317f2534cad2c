"""Keeps counters without an upper end finite: between steps, whole laps are taken off each."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from rulespec.ir import core as c


class Fold(NamedTuple):
    """From `start` on, values that lie a multiple of `lap` apart play alike."""

    start: int
    lap: int


class Folding:
    """The laps of the `earning` variables are rewards, so they are told, cell by cell. Others are dropped."""

    def __init__(self, folds: Mapping[c.Variable, Fold], earning: Collection[c.Variable] = ()) -> None:
        self.folds = folds
        self.of_cell = {cell: fold for variable, fold in folds.items() for cell in variable.cells}
        self.earning = sorted(cell for variable in earning for cell in variable.cells)

    def of_state(self, state: c.State) -> tuple[c.State, tuple[int, ...]]:
        if not self.folds:
            return state, ()
        cells, laps = list(state), {}
        for cell, (start, lap) in self.of_cell.items():
            laps[cell] = max(0, cells[cell] - start) // lap
            cells[cell] -= laps[cell] * lap
        return tuple(cells), tuple([laps[cell] for cell in self.earning])

    def in_place(self, rows: Any) -> list[Any]:
        """The same for many states, with an array for each cell."""
        laps = {}
        for cell, (start, lap) in self.of_cell.items():
            laps[cell] = (rows[cell].clip(start) - start) // lap
            rows[cell] = rows[cell] - laps[cell] * lap
        return [laps[cell] for cell in self.earning]


UNFOLDED = Folding({})
