"""Automatic players: uniform random, and flat Monte Carlo. The native engine must play the same games."""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.ir.core import State
from rulespec.ir.play import Instance, Step
from rulespec.runtime.loop import play, take
from rulespec.runtime.machine import Machine, Situation
from rulespec.runtime.seeded import SeededChance, ticket

# How a game ended. A game is told as a row: its ending, its steps, its results, then its samples.
FINISHED, UNFINISHED, STOPPED = range(3)
Row = list[int]


@dataclass(frozen=True)
class Lookahead:
    """The players in `seats` try each of their moves `tries` times, and take the one that is worth most.

    A try plays on at random for up to `depth` steps, and then asks `worth(player)` of the state.
    A try in which play stops is worth 0.
    """

    seats: tuple[int, ...]
    tries: int
    depth: int
    worth: c.Function


@dataclass(frozen=True)
class Sampling:
    """Note up to `count` states, each just after a move, about `stride` steps apart.

    A sample is 1, the player who moved, and the values of `cells`. One that was not taken is all 0.
    """

    cells: tuple[int, ...]
    stride: int
    count: int

    @property
    def width(self) -> int:
        return 2 + len(self.cells)


@dataclass(frozen=True)
class Plan:
    """What is to be played, apart from the seed and the limit on steps."""

    game: c.Game
    lookahead: Lookahead | None = None
    sampling: Sampling | None = None

    @property
    def width(self) -> int:
        """The length of a row."""
        return (
            2 + len(self.game.outcomes) + (self.sampling.count * self.sampling.width if self.sampling else 0)
        )


def first_numbers(game: c.Game) -> list[int]:
    """All moves with all their arguments are numbered in order. This gives each move's first number."""
    counts = (math.prod(types.size(p.type) or 0 for p in move.parameters) for move in game.moves)
    return [0, *itertools.accumulate(counts)]


class Autoplay:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.machine = Machine(plan.game, marking=False)
        self._firsts = dict(zip(plan.game.moves, first_numbers(plan.game), strict=False))
        self._positions = functools.cache(lambda type_: {v: n for n, v in enumerate(types.values(type_))})
        self._number = functools.lru_cache(maxsize=100_000)(self._numbered)
        if plan.lookahead:
            worth = plan.lookahead.worth
            self._worth = self.machine.translator.expression(worth.body, worth.parameters)

    def row(self, seed: int, game: int, max_steps: int) -> Row:
        sampling, chance = self.plan.sampling, SeededChance(seed, game)
        due, earlier = game % sampling.stride if sampling else 0, Situation("rule")
        samples: list[int] = []
        played = play(self.machine, chance, functools.partial(self.choose, chance), record=False)
        for steps, (step, situation) in enumerate(played):
            if (
                sampling
                and earlier.players
                and due < steps
                and len(samples) < sampling.count * sampling.width
            ):
                mover = earlier.players[earlier.enabled.index((step.action, step.args))]
                samples += [1, mover, *(step.state[cell] for cell in sampling.cells)]
                due += sampling.stride
            earlier = situation
            if steps == max_steps:
                break
        row = [UNFINISHED if situation.goes_on else STOPPED, max(0, steps - isinstance(step.after, c.Fault))]
        if situation.kind == "finished":
            row = [FINISHED, steps, *situation.results, *samples]
        return [*map(int, row), *[0] * (self.plan.width - len(row))]

    def steps(self, seed: int, game: int) -> Iterator[Step]:
        """The same game step by step, for as long as it goes on."""
        chance = SeededChance(seed, game)
        return (step for step, _ in play(self.machine, chance, functools.partial(self.choose, chance)))

    def choose(
        self, chance: SeededChance, state: State, situation: Situation, ahead: bool = True
    ) -> Instance:
        """The rule, or a move drawn at random. If the player of that move looks ahead, she chooses."""
        if not situation.players:
            return situation.enabled[0]
        lot = chance.lot()
        if len(situation.enabled) == 1:
            return situation.enabled[0]
        tickets = [ticket(lot, number) for number in map(self._number, situation.enabled)]
        drawn = tickets.index(min(tickets))
        player, lookahead = situation.players[drawn], self.plan.lookahead if ahead else None
        if not lookahead or player not in lookahead.seats or situation.players.count(player) == 1:
            return situation.enabled[drawn]

        def rank(position: int) -> tuple[int, int]:
            # Every move meets the same luck, so that the luck cancels out.
            tries = (SeededChance(lot, attempt) for attempt in range(lookahead.tries))
            worth = sum(self._try(state, situation.enabled[position], player, luck) for luck in tries)
            return -worth, tickets[position]

        own = (position for position, by in enumerate(situation.players) if by == player)
        return situation.enabled[min(own, key=rank)]

    def _try(self, state: State, instance: Instance, player: int, chance: SeededChance) -> int:
        first = take(self.machine, state, *instance, chance, record=False)
        choose = functools.partial(self.choose, chance, ahead=False)
        for taken, (step, situation) in enumerate(play(self.machine, chance, choose, first, record=False)):
            at_the_end = taken == cast(Lookahead, self.plan.lookahead).depth or situation.kind == "finished"
            if at_the_end and not isinstance(step.after, c.Fault):
                with contextlib.suppress(c.Fault):
                    return int(self._worth(step.after, step.after, player))
                break
        return 0

    def _numbered(self, instance: Instance) -> int:
        move, args = instance
        number = 0
        for parameter, arg in zip(move.parameters, args, strict=True):
            positions = self._positions(parameter.type)
            number = number * len(positions) + positions[arg]
        return self._firsts[move] + number
