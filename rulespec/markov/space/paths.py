"""Turns a path through the graph back into a play, so that a flaw can be shown."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np
from scipy.sparse import csgraph

from rulespec.ir import core as c
from rulespec.ir.play import Instance, Step
from rulespec.markov.space import graph as g
from rulespec.markov.space.graph import Array
from rulespec.runtime.machine import Machine
from rulespec.runtime.outcomes import outcomes

_MOST_OUTCOMES = 500_000


def shortest_play(
    machine: Machine, graph: g.Graph, links: Any, chosen: Array | None, ends: Array
) -> tuple[Step, ...]:
    """A shortest play to one of `ends` by the `chosen` choices; nothing if its draws are too hard to find."""
    order, before = csgraph.breadth_first_order(links, g.BEFORE_SETUP)
    path = [int(order[np.isin(order, ends).argmax()])]
    while path[-1] != g.BEFORE_SETUP:
        path.append(int(before[path[-1]]))
    steps: list[Step] = []
    state, allowance = machine.game.start, _MOST_OUTCOMES + len(path)
    for node, following in itertools.pairwise(reversed(path)):
        options: tuple[Instance, ...] = (
            machine.situation(state).enabled if steps else ((machine.game.setup, ()),)
        )
        action, args = options[_choice(graph, chosen, node, following)]
        wanted = None if following == g.AFTER_FAULT else graph.store.state(following)
        for after, draws, _, _ in outcomes(machine, state, action, args):
            if (allowance := allowance - 1) < 0:
                return ()
            if (None if isinstance(after, c.Fault) else after) == wanted:
                steps.append(Step(action, args, draws, state, after))
                state = state if isinstance(after, c.Fault) else after
                break
        else:
            raise AssertionError(f"the interpreter has no step from node {node} to node {following}")
    return tuple(steps)


def _choice(graph: g.Graph, chosen: Array | None, node: int, following: int) -> int:
    """Which of a node's choices leads on. They are in the interpreter's order."""
    choices = range(graph.first_choice[node], graph.first_choice[node + 1])
    return next(
        place
        for place, choice in enumerate(choices)
        if (chosen is None or chosen[choice])
        and following in graph.target[graph.first_edge[choice] : graph.first_edge[choice + 1]]
    )
