"""What each lap of a folded counter adds to the results, at each finish of a graph."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rulespec.deadline import tick
from rulespec.ir import core as c
from rulespec.ir import traversal
from rulespec.ir.dependence import projection
from rulespec.markov.counters import Counters
from rulespec.markov.space import graph as g
from rulespec.markov.space.graph import Array
from rulespec.runtime.pygen import Translator


class Reward(NamedTuple):
    """Each lap that is `Graph.laps[_][column]` adds `worth` to an outcome.

    That is one number for every finish, or else an array with a number for each node.
    """

    outcome: int
    column: int
    worth: int | Array


def rewards(game: c.Game, graph: g.Graph, counters: Counters) -> list[Reward]:
    if not counters.growing:
        return []
    ends = np.flatnonzero(graph.ending >= g.FINISHED)
    key, kinds = projection(traversal.effects(*counters.growing).reads), g.Numbering[object]()
    kind = kinds.each(key(graph.store.state(node)) for node in ends.tolist())
    states = [graph.store.state(node) for node in ends[np.unique(kind, return_index=True)[1]].tolist()]
    found = []
    for outcome, column, slopes in _slopes(game, graph, counters, states):
        if len(met := set(slopes) - {None}) > 1:
            worth = np.zeros(graph.nodes, object)
            worth[ends] = np.array([slope or 0 for slope in slopes], object)[kind]
            found.append(Reward(outcome, column, worth))
        elif slope := next(iter(met), 0):
            found.append(Reward(outcome, column, slope))
    return found


def _slopes(
    game: c.Game, graph: g.Graph, counters: Counters, states: Sequence[c.State]
) -> Iterator[tuple[int, int, list[int | None]]]:
    """A cell that ends short of its fold has had no laps, so any slope will do for it."""
    folding, translator = graph.store.folding, Translator()
    compiled = {result: translator.expression(result.body, result.parameters) for result in counters.growing}
    for outcome, (_, result, args) in enumerate(game.outcomes):
        for cell in (cell for variable in counters.growing.get(result, ()) for cell in variable.cells):
            (start, lap), value, slopes = folding.of_cell[cell], compiled[result], list[int | None]()
            for state in states:
                tick()
                later = (*state[:cell], state[cell] + lap, *state[cell + 1 :])
                is_past = state[cell] >= start
                slopes.append(value(later, later, *args) - value(state, state, *args) if is_past else None)
            yield outcome, folding.earning.index(cell), slopes
