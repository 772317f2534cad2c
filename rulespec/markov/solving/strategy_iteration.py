"""Best play for one player, or for two of whom one loses what the other gains.

A node's worth is what the first player can expect from there; play that never finishes is worth nothing to
either. Strategy iteration finds it: the second player answers the first as well as possible, the first then
improves, and so on until neither can. Where steps earn something, only ways of playing that finish count.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple, cast

import numpy as np

from rulespec.markov.solving.chain import Chain, chain_of, components, earnings, leading_to, narrowed, runs
from rulespec.markov.solving.iterative_refinement import Equations, Solution, Stalled, longest_play
from rulespec.markov.solving.rational import solve_exactly, too_large_for_fractions
from rulespec.markov.solving.value_iteration import chances_matrix, rough_worth
from rulespec.markov.space import columns
from rulespec.markov.space import graph as g
from rulespec.markov.space.graph import Array
from rulespec.reporting import Progress

# Without fractions, moves whose worth differs by less than this part of the largest are equally good.
TIE = 1e-13
_PRECISION = Fraction(1, 2**54)
_MOST_ROUNDS = 2_000


class _NoFractions(Exception):
    pass


class Unbounded(Exception):
    """A player gains by going round a loop for ever."""


class Stakes(NamedTuple):
    """`side` is 1 where the first player moves, -1 where the second does, and otherwise 0.

    `prize` is the worth of each node where play stops, less `floor`. An edge earns its `per_chance`,
    and each step after setup earns `per_step`.
    """

    side: Array
    prize: Array
    per_chance: Array
    per_step: int = 0
    floor: int = 0


class BestPlay(NamedTuple):
    """Whether each choice is among its node's best. If setup always leads to one position, and a player
    chooses there, `first_worth` has the worth of each of her moves.
    """

    chosen: Array
    is_exact: bool
    first_worth: list[float]


def best_play(graph: g.Graph, stakes: Stakes, progress: Progress, fractions: bool = True) -> BestPlay:
    """Raises `Stalled` or `Unbounded`."""
    contest = _Contest(graph, stakes, progress)
    chosen, tie = contest.first_guess()
    try:
        chosen, best = contest.settle(chosen, contest.nearly, tie)
        found = BestPlay(best, False, contest.first_worth)
    except Stalled:
        found = None
    with contextlib.suppress(_NoFractions):
        if fractions:
            return BestPlay(contest.settle(chosen, contest.exactly, 0)[1], True, contest.first_worth)
    if found is None:
        raise Stalled
    return found


class _Contest:
    def __init__(self, graph: g.Graph, stakes: Stakes, progress: Progress) -> None:
        self.graph, self.stakes, self.progress = graph, stakes, progress
        self.side, self.prize = stakes.side, stakes.prize
        self.matrix = chances_matrix(graph)
        self.going = np.diff(graph.first_choice) > 0
        self.chooser = self.side[graph.owner]
        self.earns = bool(stakes.per_step or stakes.per_chance.any())
        self.earned = np.zeros(len(graph.owner))
        if self.earns:
            self.earned = np.add.reduceat(
                self.matrix.data * stakes.per_chance[graph.chance], graph.first_edge[:-1]
            )
            self.earned[1:] += stakes.per_step
        self.first_worth: list[float] = []

    def first_guess(self) -> tuple[Array, float]:
        """Some good choices, and how near two worths must be to count as equal."""
        worth = rough_worth(self.graph, self.matrix, self.side, self.prize, self.earned)
        tie = TIE * max(1, np.abs(worth).max())
        chosen = self.best(self.matrix @ worth + self.earned, tie)
        if self.earns and not _stops(chain_of(self.graph, chosen)):
            chosen = np.ones_like(chosen)
            tie = TIE * max(1, np.abs(self.nearly(chosen)[0]).max())
        return chosen, tie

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
        if self.earns:
            return None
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

    def _equations(self, chosen: Array) -> tuple[Equations, Array, Array]:
        """With their right side, and the node that each is about."""
        chain, b = chain_of(self.graph, chosen), self.prize
        if not self.earns:
            chain = chain.stopping_at(~leading_to(chain, self.prize != 0))
        elif _stops(chain):
            edges, stepping = earnings(self.graph, chain, chosen), chain.out_of.astype(object) * chain.goes_on
            stepping[g.BEFORE_SETUP] = 0
            amounts = edges.ways * self.stakes.per_chance.astype(object)[edges.chance]
            b = narrowed(
                b + columns.totals(amounts, edges.source, chain.nodes) + stepping * self.stakes.per_step
            )
        else:
            raise Unbounded
        order = np.argsort(-components(chain.links()), kind="stable")
        return Equations(chain.among(order)), b[order], order

    def nearly(self, chosen: Array) -> tuple[Array, Array]:
        """The worth of each node and each choice, to the last digit of a float."""
        equations, b, order = self._equations(chosen)
        solution = Solution(equations, b, forward=False)
        solution.refine(_PRECISION / longest_play(equations))
        worth = np.empty(len(order))
        worth[order] = solution.top / (1 << solution.bits)
        of_choices = self.matrix @ worth + self.earned
        self._note_first(of_choices, 1)
        return worth, of_choices

    def exactly(self, chosen: Array) -> tuple[Array, Array]:
        """The same as whole numbers, on a scale that a node shares with its choices."""
        graph = self.graph
        if too_large_for_fractions(graph.nodes, len(graph.target)):
            raise _NoFractions
        equations, b, order = self._equations(chosen)
        if (found := solve_exactly(equations, b, forward=False)) is None:
            raise _NoFractions
        worth = np.empty(len(order), object)
        worth[order], bottom = found
        every, onward = chain_of(graph), worth[graph.target]
        if self.earns:
            onward += self.stakes.per_chance.astype(object)[graph.chance] * bottom
            onward[graph.first_edge[1] :] += self.stakes.per_step * bottom
        of_choices = np.add.reduceat(every.ways * onward, graph.first_edge[:-1])
        scale = every.out_of // np.diff(graph.first_choice).clip(1)
        self._note_first(
            of_choices, bottom * int(scale[-1 if graph.nodes <= g.FIRST_STATE else g.FIRST_STATE])
        )
        return worth * scale, of_choices

    def _note_first(self, of_choices: Array, bottom: int) -> None:
        graph = self.graph
        if graph.first_edge[1] == 1 and graph.target[0] == g.FIRST_STATE and self.side[g.FIRST_STATE]:
            own = of_choices[slice(*graph.first_choice[g.FIRST_STATE : g.FIRST_STATE + 2])].tolist()
            before = self.stakes.floor + int(self.stakes.per_chance[graph.chance[0]])
            self.first_worth = [(worth + before * bottom) / bottom for worth in own]


def _stops(chain: Chain) -> bool:
    return bool(leading_to(chain, ~chain.goes_on).all())
