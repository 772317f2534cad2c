"""Automatic players: uniform random, and flat Monte Carlo. The native engine must play the same games."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.ir.core import State
from rulespec.runtime.machine import Instance, Machine, Situation
from rulespec.runtime.seeded import SeededChance, ticket
from rulespec.runtime.steps import Step, set_up, take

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
        self.machine = Machine(plan.game)
        self._firsts = dict(zip(plan.game.moves, first_numbers(plan.game), strict=False))
        self._positions = functools.cache(lambda type_: {v: n for n, v in enumerate(types.values(type_))})
        self._number = functools.lru_cache(maxsize=100_000)(self._numbered)
        if plan.lookahead:
            worth = plan.lookahead.worth
            self._worth = self.machine.translator.expression(worth.body, worth.parameters)

    def row(self, seed: int, game: int, max_steps: int) -> Row:
        machine, sampling, chance = self.machine, self.plan.sampling, SeededChance(seed, game)
        steps, due = 0, game % sampling.stride if sampling else 0
        samples: list[int] = []
        try:
            state = machine.start(chance)
            while (situation := machine.situation(state)).goes_on and steps < max_steps:
                chosen = self.choose(state, situation, chance) if situation.players else 0
                state = machine.apply(state, *situation.enabled[chosen], chance)
                steps += 1
                if (
                    sampling
                    and situation.players
                    and due < steps
                    and len(samples) < sampling.count * sampling.width
                ):
                    samples += [1, situation.players[chosen], *(state[cell] for cell in sampling.cells)]
                    due += sampling.stride
        except c.Fault:
            row = [STOPPED, steps]
        else:
            ending = UNFINISHED if situation.goes_on else STOPPED
            row = (
                [FINISHED, steps, *situation.results, *samples]
                if situation.kind == "finished"
                else [ending, steps]
            )
        return [*map(int, row), *[0] * (self.plan.width - len(row))]

    def steps(self, seed: int, game: int) -> Iterator[Step]:
        """The same game step by step, for as long as it goes on."""
        chance = SeededChance(seed, game)
        step = set_up(self.machine, chance)
        yield step
        while not isinstance(step.after, c.Fault):
            try:
                situation = self.machine.situation(step.after)
            except c.Fault:
                return
            if not situation.goes_on:
                return
            chosen = self.choose(step.after, situation, chance) if situation.players else 0
            step = take(self.machine, step.after, *situation.enabled[chosen], chance)
            yield step

    def choose(self, state: State, situation: Situation, chance: SeededChance) -> int:
        """Which of the legal moves to make. If the player of the one drawn looks ahead, she chooses."""
        lot = chance.lot()
        tickets = self._tickets(situation, lot)
        drawn = tickets.index(min(tickets))
        player, lookahead = situation.players[drawn], self.plan.lookahead
        if not lookahead or player not in lookahead.seats or situation.players.count(player) == 1:
            return drawn

        def rank(position: int) -> tuple[int, int]:
            # Every move meets the same luck, so that the luck cancels out.
            tries = (SeededChance(lot, attempt) for attempt in range(lookahead.tries))
            worth = sum(self._try(state, situation.enabled[position], player, luck) for luck in tries)
            return -worth, tickets[position]

        return min((position for position, by in enumerate(situation.players) if by == player), key=rank)

    def _try(self, state: State, option: Instance, player: int, chance: SeededChance) -> int:
        machine = self.machine
        try:
            state = machine.apply(state, *option, chance)
            for _ in range(cast(Lookahead, self.plan.lookahead).depth):
                situation = machine.situation(state)
                if situation.kind == "finished":
                    break
                if not situation.goes_on:
                    return 0
                tickets = self._tickets(situation, chance.lot()) if situation.players else [0]
                state = machine.apply(state, *situation.enabled[tickets.index(min(tickets))], chance)
            return int(self._worth(state, state, player))
        except c.Fault:
            return 0

    def _tickets(self, situation: Situation, lot: int) -> list[int]:
        return [ticket(lot, self._number(option)) for option in situation.enabled]

    def _numbered(self, option: Instance) -> int:
        move, args = option
        number = 0
        for parameter, arg in zip(move.parameters, args, strict=True):
            positions = self._positions(parameter.type)
            number = number * len(positions) + positions[arg]
        return self._firsts[move] + number
