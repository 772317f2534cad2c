"""Streaming statistics, with Student's and Wilson's intervals, that do not depend on the batching."""

from __future__ import annotations

import itertools
import math
import sys
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulespec.runtime.autoplay import FINISHED, UNFINISHED

# A row for each game. The numbers are Python's own where one does not fit a machine word.
Rows = NDArray[Any]

PERCENTILES = (5, 25, 50, 75, 95)
GROUPS = 512
# With fewer games than this the error is itself too uncertain to call anything real.
FEWEST_GAMES = 30
RISK = 0.05
_DISTINCT = 20_000
_BARS = 16
_Z = 1.959964


@dataclass(frozen=True)
class Estimate:
    """A result, or the number of steps, over the games that finished.

    `low` and `high` bound the true mean with 95% confidence. They and `stderr` are None for a single game,
    and so is `mean` for none. Each bar of `histogram` is its least value, its greatest, and its games.
    """

    mean: float | None
    stderr: float | None = None
    low: float | None = None
    high: float | None = None
    is_chance: bool = False
    percentiles: dict[int, int] = field(default_factory=dict)
    histogram: tuple[tuple[int, int, int], ...] = ()

    def to_json(self) -> dict[str, object]:
        found: dict[str, object] = {
            "mean": self.mean,
            "stderr": self.stderr,
            "low": self.low,
            "high": self.high,
        }
        if not self.is_chance:
            found["percentiles"] = {str(rank): value for rank, value in self.percentiles.items()}
            found["histogram"] = [{"from": a, "to": b, "games": games} for a, b, games in self.histogram]
        return found


def as_float(number: Fraction | float) -> float:
    return float(max(-sys.float_info.max, min(number, sys.float_info.max)))


def critical_value(tail: float, samples: int) -> float:
    """How many standard errors a mean of `samples` values exceeds with chance `tail`, by Student's t."""
    from scipy.special import stdtrit

    return -float(stdtrit(samples - 1, tail))


def _counted(column: Rows) -> tuple[Rows, Rows]:
    """Each value that came up, and how often. Most results have few, which need no sorting."""
    if (
        column.dtype == object
        or not len(column)
        or int(column.max()) - int(low := column.min()) > len(column)
    ):
        return np.unique(column, return_counts=True)
    counts = np.bincount(column - low)
    return np.flatnonzero(counts) + low, counts[counts > 0]


class Spread:
    """How often each value came up. Past `_DISTINCT` values, neighbours are counted together."""

    def __init__(self) -> None:
        self.count = self.total = self.squares = self.shift = 0
        self.counts: Counter[int] = Counter()

    def add(self, column: Rows) -> None:
        values, counts = _counted(column)
        for value, count in zip(values.tolist(), counts.tolist(), strict=True):
            self.total += value * count
            self.squares += value * value * count
            self.counts[value >> self.shift] += count
        self.count += len(column)
        while len(self.counts) > _DISTINCT:
            finer, self.counts = self.counts, Counter()
            self.shift += 1
            for value, count in finer.items():
                self.counts[value >> 1] += count

    def figure(self, is_chance: bool) -> Estimate:
        count = self.count
        if not count:
            return Estimate(None, is_chance=is_chance)
        mean = as_float(Fraction(self.total, count))
        shape = ({}, ()) if is_chance else (self._percentiles(), self._histogram())
        if count == 1:
            return Estimate(mean, None, None, None, is_chance, *shape)
        stderr = math.sqrt(as_float(Fraction(self.squares * count - self.total**2, count**2 * (count - 1))))
        if is_chance:
            # Wilson's interval stays honest for a thing that happened seldom or never.
            centre = (self.total + _Z**2 / 2) / (count + _Z**2)
            reach = _Z * math.sqrt(count * mean * (1 - mean) + _Z**2 / 4) / (count + _Z**2)
            return Estimate(
                mean, stderr, max(0.0, min(mean, centre - reach)), min(1.0, max(mean, centre + reach)), True
            )
        reach = stderr * (_Z if count >= 1000 else critical_value(0.025, count))
        return Estimate(mean, stderr, as_float(mean - reach), as_float(mean + reach), False, *shape)

    def _percentiles(self) -> dict[int, int]:
        values = sorted(self.counts)
        reached = list(zip(values, itertools.accumulate(self.counts[v] for v in values), strict=True))
        return {
            rank: next(value for value, games in reached if games * 100 >= rank * self.count) << self.shift
            for rank in PERCENTILES
        }

    def _histogram(self) -> tuple[tuple[int, int, int], ...]:
        least, most = min(self.counts) << self.shift, max(self.counts) << self.shift
        widths = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
        width = next(width for width in widths if most // width - least // width < _BARS)
        bars: Counter[int] = Counter()
        for value, count in self.counts.items():
            bars[(value << self.shift) // width] += count
        return tuple((n * width, (n + 1) * width - 1, bars[n]) for n in range(min(bars), max(bars) + 1))


class Tally:
    """A spread for the steps and for each result. Games must be added in order.

    With `grouped`, game n also goes to row n % GROUPS of `groups`, which holds the number of finished
    games and then the sum of each figure. That is enough to pair two runs that met the same luck.
    """

    def __init__(self, results: int, grouped: bool = False) -> None:
        self.games = self.unfinished = 0
        self.spreads = [Spread() for _ in range(1 + results)]
        self.groups = np.zeros((GROUPS if grouped else 0, 2 + results))

    def add(self, rows: Rows) -> None:
        finished = np.flatnonzero(rows[:, 0] == FINISHED)
        columns = np.ascontiguousarray((rows if len(finished) == len(rows) else rows[finished]).T)
        for spread, column in zip(self.spreads, columns[1:], strict=True):
            spread.add(column)
        if len(self.groups):
            # The squares of these sums must still fit a float.
            sums = np.clip(columns.T, -1e100, 1e100).astype(float)
            sums[:, 0] = 1
            np.add.at(self.groups, (finished + self.games) % GROUPS, sums)
        self.games += len(rows)
        self.unfinished += int(np.count_nonzero(rows[:, 0] == UNFINISHED))
