"""Builds and solves a game's graph, with its counters folded if they can be, and cut off if they must be."""

from __future__ import annotations

import contextlib
import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from rulespec.ir import core as c
from rulespec.markov import truncation
from rulespec.markov.counters import Counters, counters
from rulespec.markov.rewards import rewards
from rulespec.markov.solving.expectations import TARGET, Figure, Figures, figures
from rulespec.markov.solving.sides import Sides
from rulespec.markov.solving.strategy_iteration import BestPlay, best_play
from rulespec.markov.space import graph as g
from rulespec.markov.space.search import Engine, TooMany, explore
from rulespec.reporting import Progress

_FIRST_CUT = 16
_MOST_CUTS = 12


class Solved(NamedTuple):
    """`cut_at` is the value at which some counters were cut off, or 0."""

    graph: g.Graph
    figures: Figures
    best: BestPlay | None
    cut_at: int = 0


class _Uneven(Exception):
    """A lap of these counters is worth more at some finishes than at others, so best play depends on them."""

    def __init__(self, variables: frozenset[c.Variable]) -> None:
        super().__init__()
        self.variables = variables


@dataclass(frozen=True)
class Analysis:
    """Its methods raise `TooMany`, `Stalled`, `TooRare` or `RulesError`."""

    game: c.Game
    sides: Sides | None
    max_states: int
    progress: Progress
    engine: Engine
    fractions: bool

    def run(self) -> Solved:
        kept: frozenset[c.Variable] = frozenset()
        while True:
            try:
                return self._keeping(kept)
            except _Uneven as uneven:
                kept |= uneven.variables

    def _keeping(self, kept: frozenset[c.Variable]) -> Solved:
        """Tangled counters are first left whole: they may have few values, which gives exact figures."""
        whole = tangled = counters(self.game, kept)
        while whole.cut:
            whole = counters(self.game, kept := kept | whole.cut)
        aimed_at = {self.game.outcomes[n][1] for n in self.sides.weights} if self.sides else set()
        try:
            return self._solve(self.game, whole)
        except TooMany as many:
            if not tangled.cut or aimed_at & tangled.tangled.keys():
                raise
            refusal = many.with_traceback(None)
        with contextlib.suppress(TooMany):
            if found := self._truncated(tangled):
                return found
        raise refusal

    def _solve(self, game: c.Game, plan: Counters, cut_at: int = 0, target: Fraction = TARGET) -> Solved:
        graph = explore(game, self.max_states, self.progress, self.engine, plan.folding(cut_at))
        self.progress(f"solving {graph.states:,} states")
        earned, best, fractions = rewards(game, graph, plan), None, self.fractions and not cut_at
        if sides := self.sides:
            for outcome, _, worth in earned:
                if outcome in sides.weights and not isinstance(worth, int):
                    raise _Uneven(plan.growing[game.outcomes[outcome][1]])
            best = best_play(graph, sides.stakes(graph, earned), self.progress, fractions)
            fractions = best.is_exact
        return Solved(
            graph, figures(graph, best.chosen if best else None, earned, fractions, target), best, cut_at
        )

    def _truncated(self, plan: Counters) -> Solved | None:
        """Cuts later and later, until the chance of getting so far is too small to matter."""
        sizes = {result: size for result in plan.tangled if (size := truncation.size_of(result, plan))}
        if len(sizes) < len(plan.tangled):
            return None
        cut_at, target = _FIRST_CUT + max(plan.folds[variable].start for variable in plan.cut), TARGET / 4
        for _ in range(_MOST_CUTS):
            solved = self._solve(truncation.watching_the_cut(self.game, plan, cut_at), plan, cut_at, target)
            found = solved.figures
            if not found.results or (found.stops and any(size.degree for size in sizes.values())):
                return None
            *results, past = found.results
            longest = found.longest()
            factors = {
                result: truncation.factor(size, solved.graph, longest) for result, size in sizes.items()
            }
            allowed = TARGET / max([Fraction(1), *factors.values()])
            if (chance := Fraction(past.mean) + Fraction(past.error)) <= allowed:
                pairs = zip(results, self.game.outcomes, strict=True)
                widened = (
                    _widened(figure, chance * factors.get(result, 0)) for figure, (_, result, _) in pairs
                )
                return solved._replace(figures=replace(found, results=tuple(widened)))
            # The chance falls about geometrically.
            needed = math.log(allowed / 8) / math.log(min(max(past.mean, past.error), 0.9))
            cut_at, target = math.ceil(cut_at * min(4, max(1.1, needed))), allowed / 2**10
        return None


def _widened(figure: Figure, error: Fraction) -> Figure:
    return (
        replace(figure, error=math.nextafter(float(Fraction(figure.error) + error), math.inf))
        if error
        else figure
    )
