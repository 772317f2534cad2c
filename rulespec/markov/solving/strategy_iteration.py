"""Best play for two players, each of whom prefers a win to a draw, and a draw to a loss.

A node's worth is the first player's chance of winning less the second's; play that never finishes is worth
nothing to either. Strategy iteration finds it: the second player answers the first as well as possible, the
first then improves, and so on until neither can.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import cast

import numpy as np

from rulespec.markov.solving.chain import chain_of, components, leading_to, runs
from rulespec.markov.solving.iterative_refinement import Equations, Solution, Stalled, longest_play
from rulespec.markov.solving.rational import solve_exactly, too_large_for_fractions
from rulespec.markov.solving.value_iteration import chances_matrix, rough_worth
from rulespec.markov.space import graph as g
from rulespec.markov.space.graph import Array
from rulespec.reporting import Progress

# Without fractions, moves whose worth differs by less than this are equally good.
TIE = 1e-13
_PRECISION = Fraction(1, 2**54)
_MOST_ROUNDS = 2_000


class _NoFractions(Exception):
    pass


def best_choices(
    graph: g.Graph, side: Array, prize: Array, progress: Progress, fractions: bool = True
) -> tuple[Array, bool]:
    """Whether each choice is among its node's best, and whether that was decided exactly.

    `side` is 1 where the first player moves, -1 where the second does, and otherwise 0. `prize` is the
    worth of each node where play stops. Raises `Stalled`.
    """
    contest = _Contest(graph, side, prize, progress)
    chosen = contest.best(contest.matrix @ rough_worth(graph, contest.matrix, side, prize), TIE)
    try:
        chosen, best = contest.settle(chosen, contest.nearly, TIE)
    except Stalled:
        best = None
    try:
        if fractions:
            return contest.settle(chosen, contest.exactly, 0)[1], True
    except _NoFractions:
        pass
    if best is None:
        raise Stalled
    return best, False


class _Contest:
    def __init__(self, graph: g.Graph, side: Array, prize: Array, progress: Progress) -> None:
        self.graph = graph
        self.side = side
        self.prize = prize
        self.progress = progress
        self.matrix = chances_matrix(graph)
        self.going = np.diff(graph.first_choice) > 0
        self.chooser = side[graph.owner]

    def settle(
        self, chosen: Array, evaluate: Callable[[Array], tuple[Array, Array]], tie: float
    ) -> tuple[Array, Array]:
        """Choices that neither player can better, and all the choices that are as good."""
        for number in range(1, _MOST_ROUNDS):
            self.progress(f"looking for the best moves, round {number}")
            of_nodes, of_choices = evaluate(chosen)
            best = self.best(of_choices, tie)
            for player in (-1, 1):
                if (better := self._improved(player, chosen, best, of_nodes, of_choices, tie)) is not None:
                    chosen = better
                    break
            else:
                return chosen, best
        raise Stalled

    def best(self, of_choices: Array, tie: float) -> Array:
        gain = of_choices * self.chooser
        return cast(Array, gain >= self._most(gain)[self.graph.owner] - tie)

    def _most(self, of_choices: Array) -> Array:
        most = np.zeros(self.graph.nodes, of_choices.dtype)
        most[self.going] = np.maximum.reduceat(of_choices, self.graph.first_choice[:-1][self.going])
        return most

    def _improved(
        self, player: int, chosen: Array, best: Array, of_nodes: Array, of_choices: Array, tie: float
    ) -> Array | None:
        owner = self.graph.owner
        gain = of_choices * self.chooser
        most = self._most(gain)
        switching = (self.side == player) & (most > of_nodes * player + (2 * tie if tie else 0))
        if switching.any():
            return np.where(switching[owner], gain == most[owner], chosen)
        # A player who is behind does better to keep play going for ever, though no single move shows it.
        open_to = best if player == 1 else np.where(self.chooser == -1, best, chosen)
        stalling = self._stalling(player, self.going & (of_nodes * player < -tie), open_to)
        if not stalling.any():
            return None
        holding = self._most(stalling) & (self.side == player)
        return np.where(holding[owner], stalling, chosen)

    def _stalling(self, player: int, inside: Array, open_to: Array) -> Array:
        """The choices by which the player keeps play among these nodes, whatever else is chosen or rolled."""
        owner = self.graph.owner
        staying = open_to & inside[owner]
        left = np.where(self.side == player, np.bincount(owner[staying], minlength=len(inside)), 1)
        inside = inside & (left > 0)
        leaving = np.flatnonzero(staying & (self.matrix @ ~inside > 0))
        into = None
        while len(leaving):
            staying[leaving] = False
            np.subtract.at(left, owner[leaving], 1)
            nodes = np.unique(owner[leaving])
            nodes = nodes[inside[nodes] & (left[nodes] <= 0)]
            inside[nodes] = False
            into = self.matrix.tocsc() if into is None else into
            leaving = into.indices[runs(into.indptr, nodes)]
            leaving = np.unique(leaving[staying[leaving]])
        return cast(Array, staying & inside[owner])

    def _equations(self, chosen: Array) -> tuple[Equations, Array]:
        """And the node that each equation is about."""
        chain = chain_of(self.graph, chosen)
        chain = chain.stopping_at(~leading_to(chain, self.prize != 0))
        order = np.argsort(-components(chain.links()), kind="stable")
        return Equations(chain.among(order)), order

    def nearly(self, chosen: Array) -> tuple[Array, Array]:
        """The worth of each node and each choice, to the last digit of a float."""
        equations, order = self._equations(chosen)
        solution = Solution(equations, self.prize[order], forward=False)
        solution.refine(_PRECISION / longest_play(equations))
        worth = np.empty(len(order))
        worth[order] = solution.top / (1 << solution.bits)
        return worth, self.matrix @ worth

    def exactly(self, chosen: Array) -> tuple[Array, Array]:
        """The same as whole numbers, on a scale that a node shares with its choices."""
        graph = self.graph
        if too_large_for_fractions(graph.nodes, len(graph.target)):
            raise _NoFractions
        equations, order = self._equations(chosen)
        if (found := solve_exactly(equations, self.prize[order], forward=False)) is None:
            raise _NoFractions
        worth = np.empty(len(order), object)
        worth[order] = found[0]
        every = chain_of(graph)
        of_choices = np.add.reduceat(every.ways * worth[graph.target], graph.first_edge[:-1])
        return worth * (every.out_of // np.diff(graph.first_choice).clip(1)), of_choices
