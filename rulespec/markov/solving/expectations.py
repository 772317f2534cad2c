"""Absorption probabilities and expected values of a chain: how play ends, its length, and its results."""

from __future__ import annotations

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from rulespec.markov.rewards import Reward
from rulespec.markov.solving.chain import (
    Chain,
    Earnings,
    chain_of,
    components,
    earnings,
    has_a_trap,
    leading_to,
    narrowed,
    reached,
)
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

    def plus(self, other: _Near) -> _Near:
        return _Near(self.value + other.value, self.error + other.error)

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
    `longest` gives a bound on the steps that play is expected to take from any node.
    """

    steps: Figure | None
    results: tuple[Figure, ...]
    unfinished: Figure
    stops: dict[str, Figure]
    stopped_at: Array
    longest: Callable[[], Fraction]


def figures(
    graph: g.Graph,
    chosen: Array | None = None,
    rewards: Sequence[Reward] = (),
    fractions: bool = True,
    target: Fraction = TARGET,
) -> Figures:
    """Raises `Stalled` or `TooRare` rather than give a figure that may be off by more than `target`."""
    chain = chain_of(graph, chosen)
    earned = earnings(graph, chain, chosen) if rewards else None
    component = components(chain.links())
    if has_a_trap(chain, component):
        endless = ~leading_to(chain, ~chain.goes_on)
        endless[g.BEFORE_SETUP] = False
        chain = chain.stopping_at(endless)
    nodes = np.flatnonzero(reached(chain.links(), np.array([g.BEFORE_SETUP])))
    # In this order play goes from low nodes to high, but for loops; and it starts at the first.
    nodes = nodes[np.argsort(-component[nodes], kind="stable")]
    chain = chain.among(nodes)
    sums = _Sums(graph, chain, nodes)
    if earned:
        sums.add(rewards, earned)
    exact = sums.exactly() if fractions else None
    steps, results, stops = exact or sums.nearly(target)
    unfinished = stops.pop("unfinished")
    ends = nodes[~chain.goes_on]
    return Figures(
        steps.figure(bool(exact)) if steps else None,
        tuple(result.figure(bool(exact)) for result in results),
        unfinished.figure(fractions),
        {name: chance.figure(bool(exact)) for name, chance in stops.items()},
        ends[graph.ending[ends] < g.FINISHED],
        functools.partial(longest_play, sums.equations),
    )


_Found = tuple[_Near | None, list[_Near], dict[str, _Near]]


class _Solved(NamedTuple):
    """A solution, as `top / bottom`, and the `Solution.gap` that it leaves."""

    top: Any
    bottom: int
    gap: Fraction = Fraction(0)


class _Total(NamedTuple):
    """Play earns `amounts`, out of a node's `out_of`, as it goes from `source` to `target`.

    Each counts `factor` times the `weight` of the finish that follows. No step earns more than `most`.
    """

    source: Array
    target: Array
    amounts: Array
    most: int
    weight: int
    factor: int = 1


class _Sums:
    """One forward solution says how often each node is visited, and so gives every result at once.

    Each of the `weights`, a number for each finish, takes a backward solution as well. The first is all 1.
    """

    def __init__(self, graph: g.Graph, chain: Chain, nodes: Array) -> None:
        self.graph, self.nodes, self.equations = graph, nodes, Equations(chain)
        self.start, ending = (nodes == g.BEFORE_SETUP).astype(np.int64), graph.ending[nodes]
        self.ends = np.flatnonzero(~chain.goes_on)
        endings, self.groups = np.unique(ending[self.ends], return_inverse=True)
        self.endings: list[int] = endings.tolist()
        self.stops = {name: self.endings.index(kind) for name, kind in STOPS.items() if kind in self.endings}
        self.results = [graph.results[kind - g.FINISHED] for kind in self.endings[len(self.stops) :]]
        # Where play may or may not finish, a step counts only as often as play goes on to finish from it.
        self.weights = [(ending >= g.FINISHED).astype(np.int64) if self.stops and self.results else None]
        going = np.flatnonzero(chain.goes_on & (self.start == 0))
        self.steps = _Total(going, going, chain.out_of[going], 1, 0)
        self.totals: dict[int, list[_Total]] = defaultdict(list)

    def add(self, rewards: Sequence[Reward], earned: Earnings) -> None:
        place = np.full(self.graph.nodes, -1)
        place[self.nodes] = np.arange(len(self.nodes))
        source, target = place[earned.source], place[earned.target]
        taken = (source >= 0) & self.equations.chain.goes_on[source]
        for outcome, column, worth in rewards:
            laps = np.array([each[column] for each in self.graph.laps], object)
            kept = np.flatnonzero(taken & (laps > 0)[earned.chance])
            amounts = earned.ways[kept] * laps[earned.chance[kept]]
            total = _Total(source[kept], target[kept], amounts, laps.max(), 0)
            if isinstance(worth, int):
                self.totals[outcome].append(total._replace(factor=worth))
            else:
                self.totals[outcome].append(total._replace(weight=len(self.weights)))
                self.weights.append(narrowed(worth[self.nodes]))

    def exactly(self) -> _Found | None:
        solved = []
        for b, forward in self._right_sides():
            if (found := (1, 1) if b is None else solve_exactly(self.equations, b, forward)) is None:
                return None
            solved.append(_Solved(*found))
        return self._found(solved, Fraction(0))

    def nearly(self, target: Fraction) -> _Found:
        """Chance that is unaccounted for could end up anywhere, after at most `longest` more steps."""
        solutions = [
            None if b is None else Solution(self.equations, b, way) for b, way in self._right_sides()
        ]
        longest = longest_play(self.equations)
        gap = target / (4 * longest * (2 * longest if any(solutions[1:]) else 1))
        while gap > _SMALLEST_GAP:
            for solution in filter(None, solutions):
                solution.refine(gap)
            solved = [_Solved(s.top, 1 << s.bits, s.gap) if s else _Solved(1, 1) for s in solutions]
            if (found := self._found(solved, longest)) is None:
                gap *= min(gap, target)
                continue
            worst = max(near.error for near in [found[0], *found[1], *found[2].values()] if near)
            if worst <= target:
                return found
            reached_so_far = max(gap / 2**40, *(each.gap for each in solved))
            gap = Fraction(1, 1 << math.ceil(4 * worst / target / reached_so_far).bit_length())
        raise TooRare

    def _right_sides(self) -> list[tuple[Array | None, bool]]:
        return [(self.start, True), *((weights, False) for weights in self.weights)]

    def _sum(self, total: _Total, solved: Sequence[_Solved], longest: Fraction) -> _Near:
        visits, onward, weights = solved[0], solved[1 + total.weight], self.weights[total.weight]
        earned = visits.top[total.source] * total.amounts
        top = int((earned if weights is None else earned * onward.top[total.target]).sum())
        largest, off = 1 if weights is None else int(np.abs(weights).max()), onward.gap * longest
        error = total.most * longest * (visits.gap * (largest + off) + off)
        return _Near(total.factor * Fraction(top, visits.bottom * onward.bottom), abs(total.factor) * error)

    def _found(self, solved: Sequence[_Solved], longest: Fraction) -> _Found | None:
        """None if the chance of finishing cannot yet be told from nothing."""
        visits, bottom, gap = solved[0]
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
        for outcome, values in enumerate(zip(*self.results, strict=True)):
            # Measured from the least value, a result that never varies has no error at all.
            low, high = min(values), max(values)
            above = sum(
                top * (value - low) for top, value in zip(tops[len(self.stops) :], values, strict=True)
            )
            mean = _Near(Fraction(above, bottom), gap * (high - low)).over(finish)
            parts = [_Near(min(Fraction(high), low + max(mean.value, Fraction(0))), mean.error)]
            parts += [self._sum(total, solved, longest).over(finish) for total in self.totals[outcome]]
            results.append(functools.reduce(_Near.plus, parts))
        return self._sum(self.steps, solved, longest).over(finish), results, stops
