"""Absorption probabilities and expected values of a chain: how play ends, its length, and its results."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from rulespec.markov.solving.chain import Chain, components, leading_to, reached
from rulespec.markov.solving.iterative_refinement import Equations, Solution, longest_play
from rulespec.markov.solving.rational import MOST_BITS, solve_exactly
from rulespec.markov.space import columns
from rulespec.markov.space import graph as g
from rulespec.markov.space.graph import Array

TARGET = Fraction(1, 10**10)

# Each way of not finishing, by its ending. Play that stops nowhere is cut off at a node that goes on.
STOPS = {"endless": g.GOES_ON, "stuck": g.STUCK, "clash": g.CLASH, "fault": g.FAULT}

_SMALLEST_GAP = Fraction(1, 2**4000)


class TooRare(Exception):
    """The chance of finishing is too small to divide by."""


@dataclass(frozen=True)
class Figure:
    """The true value is within `error` of `mean`. It is `exact`, if that is known; `error` is then 0."""

    mean: float
    exact: Fraction | None
    error: float

    def to_json(self) -> dict[str, object]:
        exact = None if self.exact is None else str(self.exact)
        return {"mean": self.mean if math.isfinite(self.mean) else None, "exact": exact, "error": self.error}


@dataclass(frozen=True)
class _Near:
    """A true value lies within `error` of `value`."""

    value: Fraction
    error: Fraction

    def over(self, other: _Near) -> _Near:
        value = self.value / other.value
        return _Near(value, (self.error + abs(value) * other.error) / (other.value - other.error))

    def figure(self, fractions: bool) -> Figure:
        try:
            mean = float(self.value)
        except OverflowError:
            mean = math.inf if self.value > 0 else -math.inf
        size = max(self.value.denominator, abs(self.value.numerator)).bit_length()
        if fractions and not self.error and size <= MOST_BITS:
            return Figure(mean, self.value, 0.0)
        if not math.isfinite(mean):
            raise TooRare
        error = self.error + abs(Fraction(mean) - self.value)
        return Figure(mean, None, math.nextafter(float(error), math.inf) if error else 0.0)


@dataclass(frozen=True)
class Figures:
    """`steps` and `results` are means over the plays that finish, so there are none if no play does.

    `stops` has only the ways of not finishing that can happen, and `stopped_at` the nodes where they do.
    """

    steps: Figure | None
    results: tuple[Figure, ...]
    unfinished: Figure
    stops: dict[str, Figure]
    stopped_at: Array


def figures(graph: g.Graph, chain: Chain, fractions: bool = True) -> Figures:
    """Raises `Stalled` or `TooRare` rather than give a figure that may be off by more than `TARGET`."""
    endless = ~leading_to(chain, ~chain.goes_on)
    endless[g.BEFORE_SETUP] = False
    chain = chain.stopping_at(endless)
    links = chain.links()
    nodes = np.flatnonzero(reached(links, np.array([g.BEFORE_SETUP])))
    # In this order play goes from low nodes to high, but for loops; and it starts at the first.
    nodes = nodes[np.argsort(-components(links)[nodes], kind="stable")]
    del links
    chain = chain.among(nodes)
    sums = _Sums(graph, chain, graph.ending[nodes], (nodes == g.BEFORE_SETUP).astype(np.int64))
    exact = sums.exactly() if fractions else None
    steps, results, stops = exact or sums.nearly()
    unfinished = stops.pop("unfinished")
    ends = nodes[~chain.goes_on]
    return Figures(
        steps.figure(bool(exact)) if steps else None,
        tuple(result.figure(bool(exact)) for result in results),
        unfinished.figure(fractions),
        {name: chance.figure(bool(exact)) for name, chance in stops.items()},
        ends[graph.ending[ends] < g.FINISHED],
    )


_Found = tuple[_Near | None, list[_Near], dict[str, _Near]]


class _Sums:
    """One forward solution says how often each node is visited, and so gives every result at once."""

    def __init__(self, graph: g.Graph, chain: Chain, ending: Array, start: Array) -> None:
        self.equations = Equations(chain)
        self.start = start
        self.going = chain.goes_on & (start == 0)
        self.finished = (ending >= g.FINISHED).astype(np.int64)
        self.ends = np.flatnonzero(~chain.goes_on)
        endings, self.groups = np.unique(ending[self.ends], return_inverse=True)
        self.endings: list[int] = endings.tolist()
        self.stops = {name: self.endings.index(kind) for name, kind in STOPS.items() if kind in self.endings}
        self.results = [graph.results[kind - g.FINISHED] for kind in self.endings[len(self.stops) :]]
        # Where play may or may not finish, a step counts only as often as play goes on to finish from it.
        self.partly = bool(self.stops and self.results)

    def exactly(self) -> _Found | None:
        visits = solve_exactly(self.equations, self.start, forward=True)
        if visits is None:
            return None
        finishing = solve_exactly(self.equations, self.finished, forward=False) if self.partly else (1, 1)
        if finishing is None:
            return None
        steps = Fraction(self._steps(visits[0], finishing[0]), visits[1] * finishing[1])
        return self._found(*visits, Fraction(0), _Near(steps, Fraction(0)))

    def nearly(self) -> _Found:
        """Chance that is unaccounted for could end up anywhere, after at most `longest` more steps."""
        visits = Solution(self.equations, self.start, forward=True)
        finishing = Solution(self.equations, self.finished, forward=False) if self.partly else None
        longest = longest_play(self.equations)
        gap = TARGET / (4 * longest * (2 * longest if finishing else 1))
        while gap > _SMALLEST_GAP:
            visits.refine(gap)
            if finishing:
                finishing.refine(gap)
                total = Fraction(self._steps(visits.top, finishing.top), 1 << visits.bits + finishing.bits)
                off = finishing.gap * longest
                steps = _Near(total, visits.gap * longest * (1 + off) + longest * off)
            else:
                steps = _Near(Fraction(self._steps(visits.top, 1), 1 << visits.bits), visits.gap * longest)
            found = self._found(visits.top, 1 << visits.bits, visits.gap, steps)
            if found is None:
                gap *= min(gap, TARGET)
                continue
            worst = max(near.error for near in [found[0], *found[1], *found[2].values()] if near)
            if worst <= TARGET:
                return found
            gap = Fraction(1, 1 << math.ceil(4 * worst / TARGET / max(visits.gap, gap / 2**40)).bit_length())
        raise TooRare

    def _steps(self, visits: Array, finishing: Array | int) -> int:
        return int((visits * self.equations.chain.out_of * finishing)[self.going].sum())

    def _found(self, visits: Array, bottom: int, gap: Fraction, steps: _Near) -> _Found | None:
        """None if the chance of finishing cannot yet be told from nothing."""
        tops = columns.totals(visits[self.ends], self.groups, len(self.endings)).tolist()

        def chance(groups: list[int]) -> _Near:
            if len(groups) in (0, len(tops)):
                return _Near(Fraction(bool(groups)), Fraction(0))
            return _Near(
                min(Fraction(1), Fraction(max(0, sum(tops[group] for group in groups)), bottom)), gap
            )

        stops = {name: chance([group]) for name, group in self.stops.items()}
        stops["unfinished"] = chance([*self.stops.values()])
        if not self.results:
            return None, [], stops
        finish = chance([*range(len(self.stops), len(tops))])
        if finish.value <= 2 * finish.error:
            return None
        results = []
        for values in zip(*self.results, strict=True):
            # Measured from the least value, a result that never varies has no error at all.
            low, high = min(values), max(values)
            above = sum(
                top * (value - low) for top, value in zip(tops[len(self.stops) :], values, strict=True)
            )
            mean = _Near(Fraction(above, bottom), gap * (high - low)).over(finish)
            results.append(_Near(min(Fraction(high), low + max(mean.value, Fraction(0))), mean.error))
        return steps.over(finish), results, stops
