"""Finds every reachable state, breadth first, and stops as soon as there are seen to be too many."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import Literal, cast

import numpy as np

from rulespec.deadline import tick
from rulespec.errors import RulesError, error
from rulespec.ir import core as c
from rulespec.markov.space import graph as g
from rulespec.markov.space.expand_scalar import ScalarExpander
from rulespec.markov.space.expand_vector import VectorExpander
from rulespec.markov.space.folding import UNFOLDED, Folding
from rulespec.markov.space.lanes import Crowded
from rulespec.markov.space.size_estimate import Scouts, endless_counter
from rulespec.markov.space.store import StateStore, TooLarge, matrix
from rulespec.reporting import Progress, silent
from rulespec.runtime.machine import Machine

MAX_STATES = 3_000_000

# These grow with the limit on states, where that is raised.
_EDGES = 60_000_000
_STATE_BYTES = 1_500_000_000
_OPEN_DEPTH = 200_000

# scipy's graph routines count edges in 32 bits.
_INDEXABLE = 2_000_000_000

# The most outcomes of one state that the interpreter works through, where numpy cannot.
_SLOW_OUTCOMES = 1_000_000

# A batch costs about as much as this many outcomes in the interpreter, however small it is.
_BATCH_OUTCOMES = 150
_BATCH_WORDS = 3_000_000

# The numbers of states at which to start looking ahead.
_LOOK_FOR_COUNTERS = 2_000
_SEND_SCOUTS = 20_000
_SCOUT_STEPS_PER_STATE = 8

Engine = Literal["either", "batches", "interpreter"]


class TooMany(Exception):
    """The game is past a limit. The message completes "The game has ..."."""

    def __init__(self, what: str, hint: str = "or make the game smaller, or raise `--max-states`") -> None:
        super().__init__(what)
        self.hint = hint

    def refusal(self, game: c.Game, advice: str) -> RulesError:
        return error("too-many-states", f"{game.title} has {self}; {advice}", hint=self.hint)


def explore(
    game: c.Game,
    limit: int = MAX_STATES,
    progress: Progress | None = None,
    engine: Engine = "either",
    folding: Folding = UNFOLDED,
) -> g.Graph:
    """Raises `TooMany`. Every engine gives the same graph, but for the numbering."""
    return cast(
        g.Graph, Search(game, game.variables, limit, engine, folding, patient=True).run(progress or silent)
    )


class Search:
    """States that agree on `variables` count as one, so these must include all that play depends on.

    If `patient`, it takes on a step with more outcomes than fit in memory at once, which may take a while.
    """

    def __init__(
        self,
        game: c.Game,
        variables: Collection[c.Variable],
        limit: int = MAX_STATES,
        engine: Engine = "either",
        folding: Folding = UNFOLDED,
        patient: bool = False,
    ) -> None:
        self.game = game
        self.variables = variables
        self.limit = limit
        self.engine = engine
        self.store = StateStore(game, g.FIRST_STATE, variables, folding)
        self.builder = g.Builder(self.store)
        self.scalar = ScalarExpander(Machine(game), self.builder)
        self.vector = VectorExpander(game, self.builder, patient)
        self.scouts = Scouts(game, limit, self.store.telling, folding)
        self.batch_size = 16
        self.outcomes_per_state = 1.0
        self.counters_tried = False
        self.open_ended = any(v.type.high is None and v.start and v not in folding.folds for v in variables)
        # The steps from setup to the node being filled in, and the first node that lies further.
        self.depth, self.next_depth = -1, g.FIRST_STATE

    @property
    def states(self) -> int:
        return len(self.store) - g.FIRST_STATE

    @property
    def work(self) -> int:
        """So far, in the words that lanes would handle in the same time."""
        return self.vector.values.room.work + self.scouts.room.work + self.scalar.work

    def run(self, progress: Progress, most_work: float = math.inf) -> g.Graph | None:
        """Past `most_work` in all, it gives nothing, and can be run again to go on. Raises `TooMany`."""
        with np.errstate(divide="ignore"):
            try:
                return self._run(progress, most_work)
            except Crowded as crowded:
                what = f"a step that can come out in more than {crowded.most:,} ways"
                raise TooMany(what, "or spread its draws over several steps") from None

    def _run(self, progress: Progress, most_work: float) -> g.Graph | None:
        if not self.builder.filled:
            self._set_up()
            self.builder.add_node(g.FAULT)
        while waiting := len(self.store) - self.builder.filled:
            tick()
            self._keep_limits()
            if self.work > most_work:
                return None
            progress(f"{self.states:,} states found, {waiting:,} still to follow")
            if self._few(waiting):
                self._follow_few(most_work)
            else:
                self._follow_batch(min(waiting, self.batch_size))
        self._keep_limits()
        return self.builder.finish()

    def _set_up(self) -> None:
        if self.engine != "interpreter":
            try:
                return self.vector.set_up(matrix([self.game.start]))
            except Crowded:
                self._scout()
                raise
            except TooLarge:
                pass
        self.scalar.set_up(_SLOW_OUTCOMES)

    def _few(self, waiting: int) -> bool:
        return self.engine == "either" and waiting * self.outcomes_per_state < _BATCH_OUTCOMES

    def _follow_few(self, most_work: float) -> None:
        """Go on state by state for a while, as long as few are waiting."""
        builder, start, tried = self.builder, self.builder.filled, self.scalar.tried
        try:
            while (waiting := len(self.store) - builder.filled) and self._few(waiting):
                self._note_depth()
                self.scalar.expand(self.store.state(builder.filled), _BATCH_OUTCOMES)
                self.outcomes_per_state = 1 + (self.scalar.tried - tried) / (builder.filled - start)
                if builder.filled - start == _LOOK_FOR_COUNTERS or self.work > most_work:
                    break
        except Crowded:
            self.outcomes_per_state = _BATCH_OUTCOMES

    def _follow_batch(self, size: int) -> None:
        start = self.builder.filled
        self._note_depth()
        if self.engine != "interpreter":
            try:
                self.vector.expand(self.store.cells(range(start, start + size)))
            except Crowded:
                if size == 1:
                    raise
                self.batch_size = max(1, size // 8)
                return
            except TooLarge:
                pass
            else:
                fitting = (
                    size * _BATCH_WORDS // max(self.vector.values.room.peak, size * self.store.state_bytes)
                )
                self.batch_size = max(1, min(4 * self.batch_size, fitting))
                return
        for node in range(start, start + size):
            self.scalar.expand(self.store.state(node), _SLOW_OUTCOMES)
            self._keep_sizes()

    def _note_depth(self) -> None:
        """A batch that spans two depths counts as one, so this never says too much."""
        if self.builder.filled >= self.next_depth:
            self.depth, self.next_depth = self.depth + 1, len(self.store)

    def _keep_limits(self) -> None:
        states = self.states
        if not self.counters_tried and states > min(self.limit, _LOOK_FOR_COUNTERS):
            self.counters_tried = True
            if counter := endless_counter(self.scalar.machine, self.variables, self.store.folding):
                hint = f"or, if the game is otherwise small, do without `{counter.name}`"
                raise TooMany(f"no end of states, because `{counter.name}` can keep growing", hint)
        self._keep_sizes()
        while states > _SEND_SCOUTS and not self.scouts.done:
            if self.scouts.work > _SCOUT_STEPS_PER_STATE * states:
                break
            self._scout()

    def _keep_sizes(self) -> None:
        states, scale = self.states, max(self.limit, MAX_STATES)
        if states > self.limit:
            raise self._past_limit()
        if len(self.builder.target) > (most := min(_EDGES * scale // MAX_STATES, _INDEXABLE)):
            raise TooMany(f"more than {most:,} ways to step from one state to another")
        if states > (most := _STATE_BYTES * scale // MAX_STATES // self.store.state_bytes):
            raise TooMany(f"more than {most:,} states, which is the limit for states so large")
        if self.open_ended and self.depth > (most := _OPEN_DEPTH * scale // MAX_STATES):
            raise TooMany(f"a number with no upper end, and is still in new states after {most:,} steps")

    def _scout(self) -> None:
        tick()
        if not self.scouts.done and self.scouts.see_too_many():
            raise self._past_limit() from None

    def _past_limit(self) -> TooMany:
        return TooMany(f"more than {self.limit:,} states")
