"""Topological value iteration: an unchecked worth for each node, for strategy iteration to start from."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import sparse

from rulespec.markov.solving.chain import adjacency, components, runs
from rulespec.markov.space import graph as g
from rulespec.markov.space.graph import Array

_BLOCK_NODES = 1_000
_MOST_SWEEPS = 2_000
_SETTLED = 1e-15


def chances_matrix(graph: g.Graph) -> Any:
    """The chance that each choice leads to each node."""
    # A chance too small for a float must still count as an edge.
    chances = np.array([ways / out_of for ways, out_of in graph.chances]).clip(1e-300)
    parts = chances[graph.chance], graph.target, graph.first_edge.astype(np.int32)
    return sparse.csr_array(parts, shape=(len(graph.owner), graph.nodes))


def rough_worth(graph: g.Graph, matrix: Any, side: Array, prize: Array, earned: Array) -> Array:
    """Value iteration, from the end of the game backwards, a few components at a time.

    Each choice has `earned` something. Where no side chooses, all choices are equally likely.
    """
    component = components(adjacency(graph.first_edge[graph.first_choice], graph.target))
    order = np.flatnonzero(np.diff(graph.first_choice))
    order = order[np.argsort(component[order], kind="stable")]
    cuts = np.unique(np.searchsorted(component[order], component[order][::_BLOCK_NODES]))
    worth = prize.astype(float)
    for nodes in np.split(order, cuts[1:]):
        choices = runs(graph.first_choice, nodes)
        sign = np.where(side[nodes] < 0, -1.0, 1.0)
        counts = graph.first_choice[nodes + 1] - graph.first_choice[nodes]
        rows, signs, first = matrix[choices], np.repeat(sign, counts), g.starts(counts)[:-1]
        own, by_chance = earned[choices], (side[nodes] == 0) & (counts > 1)
        for _ in range(_MOST_SWEEPS):
            of_choices = rows @ worth + own
            new = np.maximum.reduceat(of_choices * signs, first) * sign
            if by_chance.any():
                new = np.where(by_chance, np.add.reduceat(of_choices, first) / counts, new)
            change = np.abs(new - worth[nodes]).max()
            worth[nodes] = new
            if change <= _SETTLED * max(1, np.abs(new).max()):
                break
    return worth
