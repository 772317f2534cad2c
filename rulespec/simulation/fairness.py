"""Tests whether a result differs between players or seats: each against the average, by Bonferroni's rule."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from rulespec.ir import core as c
from rulespec.reporting import Record
from rulespec.runtime.autoplay import FINISHED
from rulespec.simulation.tally import FEWEST_GAMES, RISK, Rows, as_float, critical_value


@dataclass(frozen=True)
class Fairness(Record):
    """Which `figures` of a result with parameters are really `above` their average, and which `below`."""

    result: str
    real: bool
    above: tuple[str, ...]
    below: tuple[str, ...]
    figures: tuple[str, ...]


class _Family:
    """A lead is a figure less the average in that game, times the number of figures, to keep it whole."""

    def __init__(self, result: str, first: int, names: tuple[str, ...]) -> None:
        self.result, self.names, self._columns = result, names, slice(first, first + len(names))
        self.leads, self.squares = np.zeros(len(names), object), np.zeros(len(names), object)

    def add(self, rows: Rows) -> None:
        own, count = rows[:, self._columns], len(self.names)
        if (2 * count * max(int(own.max()), -int(own.min()))) ** 2 * len(own) >= 2**63:
            own = own.astype(object)
        leads = count * own - own.sum(axis=1, keepdims=True)
        self.leads += leads.sum(axis=0).astype(object)
        self.squares += (leads * leads).sum(axis=0).astype(object)

    def judged(self, games: int, errors: float) -> Fairness:
        """A figure that by luck never came up has too small a spread of its own, so it gets the mean."""
        spreads = [
            Fraction(games * square - lead**2, games - 1)
            for lead, square in zip(self.leads, self.squares, strict=True)
        ]
        least = sum(spreads) / len(spreads)
        real = {
            name: lead
            for name, lead, spread in zip(self.names, self.leads, spreads, strict=True)
            if abs(lead) > errors * math.sqrt(as_float(max(spread, least)))
        }
        above, below = (tuple(name for name, lead in real.items() if lead * sign > 0) for sign in (1, -1))
        return Fairness(self.result, bool(real), above, below, self.names)


class Families:
    """Sums are whole numbers, so no verdict depends on how the games were batched."""

    def __init__(self, game: c.Game) -> None:
        self._games, self._all = 0, list(_families(game))

    def add(self, rows: Rows) -> None:
        finished = rows[rows[:, 0] == FINISHED]
        self._games += len(finished)
        for family in self._all if len(finished) else ():
            family.add(finished)

    def judged(self) -> tuple[Fairness, ...]:
        """All the verdicts hold together with 95% confidence. Too few games give none."""
        if self._games < FEWEST_GAMES or not self._all:
            return ()
        errors = critical_value(RISK / 2 / sum(len(family.names) for family in self._all), self._games)
        return tuple(family.judged(self._games, errors) for family in self._all)


def _families(game: c.Game) -> Iterator[_Family]:
    column = 2
    for result, outcomes in itertools.groupby(game.outcomes, lambda outcome: outcome[1]):
        names = tuple(name for name, _, _ in outcomes)
        if len(names) > 1:
            yield _Family(result.name, column, names)
        column += len(names)
