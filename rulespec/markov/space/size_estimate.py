"""Sees early that a game has too many states: by a pumping argument, or by the birthday paradox."""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection, Iterator
from typing import cast

import numpy as np

from rulespec.ir import core as c
from rulespec.ir import traversal
from rulespec.markov.space import columns
from rulespec.markov.space import graph as g
from rulespec.markov.space.expand_vector import Offer, situations
from rulespec.markov.space.folding import UNFOLDED, Folding
from rulespec.markov.space.graph import Array
from rulespec.markov.space.lane_actions import Actions
from rulespec.markov.space.lane_values import Values
from rulespec.markov.space.lanes import Crowded, Sheet
from rulespec.markov.space.store import TooLarge, matrix
from rulespec.runtime.chance import Chance, FirstChance
from rulespec.runtime.loop import play, uniformly
from rulespec.runtime.machine import Machine
from rulespec.runtime.seeded import SeededChance, first_word

_PLAYS, _SHORT_PLAY, _LONG_PLAY = 60, 100, 2_000

# If the game has just as many states as the limit, about this many scouts share a state with another.
_EXPECTED_MEETINGS = 64
_SCOUTED_STEPS = 400
_FALSE_ALARM = 1e-9 / _SCOUTED_STEPS


def endless_counter(
    machine: Machine, among: Collection[c.Variable] | None = None, folding: Folding = UNFOLDED
) -> c.Variable | None:
    """A variable that certainly grows without end, if a little random play shows one.

    Play that comes back to where it was, but for higher tallies, can go round that loop for ever.
    Only the variables `among` count, which must include all that steer play.
    """
    variables = [variable for variable in machine.game.variables if among is None or variable in among]
    tallies = [
        variable
        for variable in _tallies(machine.game)
        if variable in variables and variable not in folding.folds
    ]
    counted = [(cell, variable) for variable in tallies for cell in variable.cells]
    others = [cell for variable in variables if variable not in tallies for cell in variable.cells]
    for states in _plays(machine) if tallies else ():
        seen: dict[c.State, c.State] = {}
        for state, _ in map(folding.of_state, states):
            earlier = seen.setdefault(tuple([state[cell] for cell in others]), state)
            if earlier != state and all(state[cell] >= earlier[cell] for cell, _ in counted):
                return next(variable for cell, variable in counted if state[cell] > earlier[cell])
    return None


def _plays(machine: Machine) -> Iterator[Iterator[c.State]]:
    """A loop may need a run of rare throws, so in most of these the dice always fall the same way."""
    yield _play(machine, FirstChance(), _SHORT_PLAY)
    for seed in range(_PLAYS):
        yield _play(machine, SeededChance(seed), _SHORT_PLAY, first_word(seed, 0))
    fair = SeededChance(0)
    for _ in range(3):
        yield _play(machine, fair, _LONG_PLAY)


def _play(machine: Machine, chance: Chance, steps: int, rewind: int | None = None) -> Iterator[c.State]:
    for step, _ in itertools.islice(
        play(machine, chance, uniformly(SeededChance(0).below), record=False), steps
    ):
        yield step.state
        if rewind is not None:
            cast(SeededChance, chance).word = rewind


def _tallies(game: c.Game) -> list[c.Variable]:
    """The variables with no upper end that play only adds to, and never looks at before the finish."""
    roots: list[traversal.Node] = [a.procedure for a in game.actions.values()]
    roots += [part for a in game.actions.values() for part in a.deciding]
    nodes = list(traversal.walk(game.finish, *roots))
    additions = {node: _added_to(node) for node in nodes if isinstance(node, c.Store)}
    own = set(additions.values())
    used = {node.variable for node in nodes if isinstance(node, c.Read) and node not in own}
    used |= {store.variable for store, read in additions.items() if read is None}
    return [variable for variable in game.variables if variable.type.high is None and variable not in used]


def _added_to(store: c.Store) -> c.Read | None:
    """The read of the stored cell, if the store only adds something to it."""
    value = store.value
    if isinstance(value, c.Check) and value.allowed == store.variable.type:
        value = value.value
    if isinstance(value, c.Op) and value.operator == "+" and isinstance(read := value.left, c.Read):
        return (
            read
            if (read.variable, read.indexes, read.old) == (store.variable, store.indexes, False)
            else None
        )
    return None


class Scouts:
    """Independent random games, played in step. If too few of them meet, there must be many states.

    However play is spread over N states, scouts meet at least as often as if it were even.
    They meet if they agree on the `telling` cells, by default all.
    """

    def __init__(
        self, game: c.Game, limit: int, telling: list[int] | None = None, folding: Folding = UNFOLDED
    ) -> None:
        self._folding = folding
        self.game = game
        self.limit = limit
        self.work = 0
        self._telling = slice(None) if telling is None else telling
        self._steps = 0
        self._sampler = np.random.default_rng(0)
        self._values = Values()
        self.room = self._values.room
        self._actions = Actions(game, self._values, self._sampler)
        self._count = math.isqrt(2 * _EXPECTED_MEETINGS * limit)
        self._cells: Array | None = None

    @property
    def done(self) -> bool:
        """Too few scouts could not tell anything, even if none met."""
        return self._steps >= _SCOUTED_STEPS or not self._too_many(self._count, 0)

    def see_too_many(self) -> bool:
        """Take one more step. Over all steps, the chance of a wrong yes is under one in a billion."""
        self._steps += 1
        self.work += self._count
        try:
            self._values.start_batch()
            self._values.room.claim(self._count, len(self.game.start))
            self._cells = self._step(self._cells) if self._cells is not None else self._set_up()
        except (Crowded, TooLarge):
            self._count = 0
            return False
        self._count = self._cells.shape[1]
        self._folding.in_place(self._cells)
        apart = len(columns.group(self._cells[self._telling], self._count)[0])
        return self._too_many(self._count, self._count - apart)

    def _too_many(self, scouts: int, meetings: int) -> bool:
        """Chernoff's bound on so few meetings, were there no more states than the limit."""
        expected = (scouts - meetings) * (scouts - meetings - 1) / (2 * self.limit)
        if meetings >= expected:
            return False
        log_chance = meetings - expected + (meetings * math.log(expected / meetings) if meetings else 0)
        return log_chance < math.log(_FALSE_ALARM)

    def _set_up(self) -> Array:
        return self._take(
            matrix([self.game.start]), [Offer(self.game.setup, np.zeros(self._count, np.int64))]
        )

    def _step(self, cells: Array) -> Array:
        self._values.start_batch()
        try:
            offers = situations(self.game, self._values, cells).offers
        except Crowded:
            if cells.shape[1] == 1:
                raise
            return np.concatenate([self._step(half) for half in np.array_split(cells, 2, axis=1)], axis=1)
        origin = np.concatenate([np.zeros(0, np.int64), *(offer.origin for offer in offers)])
        order = self._sampler.permutation(len(origin))
        taken = np.zeros(len(origin), bool)
        taken[order[np.unique(origin[order], return_index=True)[1]]] = True
        shares = np.split(taken, g.starts(np.array([len(offer.origin) for offer in offers], np.int64))[1:])
        chosen = [offer.only(np.flatnonzero(share)) for offer, share in zip(offers, shares, strict=False)]
        return self._take(cells, [offer for offer in chosen if len(offer.origin)])

    def _take(self, cells: Array, offers: list[Offer]) -> Array:
        sheets = [self._actions.run(offer.action, cells, offer.origin, offer.args)[1] for offer in offers]
        return np.concatenate([cells[:, :0], *map(_sound, sheets)], axis=1)


def _sound(sheet: Sheet) -> Array:
    return np.array(sheet.after(), np.int64).reshape(len(sheet.before), len(sheet.origin))[:, ~sheet.faulted]
