"""Fills in the node of one state, with the interpreter: quicker for a few, and right for any number."""

from __future__ import annotations

import math

from rulespec.deadline import tick
from rulespec.ir import core as c
from rulespec.ir.cost import CostModel
from rulespec.ir.play import Instance
from rulespec.markov.space import graph as g
from rulespec.markov.space.lanes import Crowded
from rulespec.runtime.machine import Machine
from rulespec.runtime.outcomes import outcomes

_ENDINGS = {"stuck": g.STUCK, "clash": g.CLASH}
_OPERATION_WORK, _OUTCOME_WORK = 10, 3_000


class ScalarExpander:
    """Its methods raise `Crowded` past `most` outcomes, before they change the graph.

    `work` counts as `Room.work` does.
    """

    def __init__(self, machine: Machine, builder: g.Builder) -> None:
        self.machine = machine
        self.builder = builder
        self.tried = self.work = 0
        costs, game = CostModel(), machine.game
        guards = sum(costs.listing(action.guard) for action in game.actions.values())
        self._state_work = _OPERATION_WORK * (costs.weight(game.finish).work + guards)

    def set_up(self, most: int) -> None:
        game = self.machine.game
        self._fill(game.start, ((game.setup, ()),), g.NOBODY, most)

    def expand(self, state: c.State, most: int) -> None:
        builder = self.builder
        self.work += self._state_work
        try:
            situation = self.machine.situation(state)
        except c.Fault:
            builder.add_node(g.FAULT)
            return
        if situation.kind == "finished":
            builder.add_node(g.FINISHED + builder.results_number(tuple(map(int, situation.results))))
        elif situation.kind == "rule":
            self._fill(state, situation.enabled, g.NOBODY, most)
        elif situation.kind == "moves":
            players = {builder.player_number(int(player)) for player in situation.players}
            self._fill(state, situation.enabled, players.pop() if len(players) == 1 else g.SEVERAL, most)
        else:
            builder.add_node(_ENDINGS[situation.kind])

    def _fill(self, state: c.State, options: tuple[Instance, ...], mover: int, most: int) -> None:
        choices, tried, folding = [], 0, self.builder.store.folding
        faulted = None, (0,) * len(folding.earning)
        for action, args in options:
            ends: dict[tuple[c.State | None, tuple[int, ...]], tuple[int, int]] = {}
            for after, _, ways, out_of in outcomes(self.machine, state, action, args):
                tick()
                tried += 1
                if tried > most:
                    raise Crowded(most)
                end = faulted if isinstance(after, c.Fault) else folding.of_state(after)
                ends[end] = _plus(ends[end], ways, out_of) if end in ends else (ways, out_of)
            choices.append(ends)
        self.tried += tried
        self.work += _OUTCOME_WORK * tried
        builder = self.builder
        builder.add_node(g.GOES_ON, mover, len(choices))
        builder.taken.update(action.name for action, _ in options)
        for ends in choices:
            builder.edge_count.append(len(ends))
            for (state_after, laps), chance in ends.items():
                builder.target.append(
                    g.AFTER_FAULT if state_after is None else builder.store.number(state_after)
                )
                builder.chance.append(builder.chance_number(chance + laps))


def _plus(chance: tuple[int, int], ways: int, out_of: int) -> tuple[int, int]:
    common = math.lcm(chance[1], out_of)
    return chance[0] * (common // chance[1]) + ways * (common // out_of), common
