"""Turns a shortest path through the graph back into a play, so that a flaw can be shown."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any, cast

import numpy as np
from scipy.sparse import csgraph

from rulespec.deadline import tick
from rulespec.ir import core as c
from rulespec.ir.play import Instance, Step
from rulespec.markov.space import graph as g
from rulespec.markov.space.draw_log import DrawLog
from rulespec.markov.space.graph import Array
from rulespec.markov.space.lane_actions import Actions
from rulespec.markov.space.lane_values import Values
from rulespec.markov.space.lanes import Crowded
from rulespec.markov.space.store import TooLarge, matrix
from rulespec.runtime.chance import InOrder
from rulespec.runtime.loop import take
from rulespec.runtime.machine import Machine
from rulespec.runtime.outcomes import outcomes

# The outcomes of one step that the interpreter tries, before lanes look for the draws.
_FEW_OUTCOMES = 10_000


class Paths:
    """By the `chosen` choices, by default all, whose edges are `links`. `order` has the nodes, nearest first.

    Every step is the interpreter's, taken from the state that the steps before it led to.
    """

    def __init__(self, machine: Machine, graph: g.Graph, links: Any, chosen: Array | None = None) -> None:
        self.machine = machine
        self.graph = graph
        self.chosen = chosen
        self.order, self.parent = csgraph.breadth_first_order(links, g.BEFORE_SETUP)

    def nearest(self, nodes: Array) -> int:
        return int(self.order[np.isin(self.order, nodes).argmax()])

    def play(self, node: int, *onward: int) -> list[Step]:
        """A shortest play to a node, and then a step to each of the nodes `onward`."""
        path = [node]
        while path[-1] != g.BEFORE_SETUP:
            path.append(int(self.parent[path[-1]]))
        steps: list[Step] = []
        for here, following in itertools.pairwise([*reversed(path), *onward]):
            state = steps[-1].state if steps else self.machine.game.start
            instance = self.instances(here, state)[self.choices(here, following)[0]]
            steps.append(self._step(state, instance, following))
        return steps

    def instances(self, node: int, state: c.State) -> tuple[Instance, ...]:
        """What each choice of a node is, in a state that it stands for."""
        setup = self.machine.game.setup
        return ((setup, ()),) if node == g.BEFORE_SETUP else self.machine.situation(state).enabled

    def choices(self, node: int, following: int) -> list[int]:
        """Which of a node's choices may lead to another node. They are in the interpreter's order."""
        graph = self.graph
        return [
            place
            for place, choice in enumerate(range(graph.first_choice[node], graph.first_choice[node + 1]))
            if (self.chosen is None or self.chosen[choice])
            and following in graph.target[graph.first_edge[choice] : graph.first_edge[choice + 1]]
        ]

    def _step(self, state: c.State, instance: Instance, node: int) -> Step:
        every = (Step(*instance, o.draws, state, o.after) for o in outcomes(self.machine, state, *instance))
        few = itertools.islice(every, _FEW_OUTCOMES)
        for step in itertools.chain(few, self._by_lanes(state, instance, node), every):
            tick()
            if isinstance(step.after, c.Fault):
                if node == g.AFTER_FAULT:
                    return step
            elif node != g.AFTER_FAULT and self.graph.store.stands_for(node, step.after):
                return step
        raise AssertionError(f"the interpreter has no step from {state} to node {node}")

    def _by_lanes(self, state: c.State, instance: Instance, node: int) -> Iterator[Step]:
        """Where lanes cannot find the draws, they did not build this edge either: the interpreter did."""
        (action, args), store, log = instance, self.graph.store, DrawLog()
        actions = Actions(self.machine.game, Values(), log=log, patient=True)
        try:
            with np.errstate(divide="ignore"):
                _, sheet = actions.run(action, matrix([state]), np.zeros(1, np.int64), args)
        except (TooLarge, Crowded):
            return
        there = sheet.faulted
        if node != g.AFTER_FAULT:
            after, wanted = sheet.after(), store.state(node)
            store.folding.in_place(after)
            there = np.all([~there, *(after[cell] == wanted[cell] for cell in store.telling)], axis=0)
        draws = log.draws(int(cast(Array, sheet.trail)[there.argmax()]))
        yield take(self.machine, state, action, args, InOrder(draws, lambda value, _: value))
