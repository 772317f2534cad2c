"""Fuzzing: plays millions of steps in search of flaws and witnesses. The interpreter confirms each one."""

from __future__ import annotations

import bisect
import contextlib
import itertools
import math
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from rulespec.errors import RulesError
from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.ir.play import Instance, Step
from rulespec.native import Unavailable
from rulespec.native import emit_monitor as words
from rulespec.native.emit_monitor import MonitoredLoop
from rulespec.native.jit import Compiled
from rulespec.native.llvm_writer import Code
from rulespec.runtime import loop, seeded
from rulespec.runtime.autoplay import first_numbers
from rulespec.runtime.machine import Machine, Situation
from rulespec.runtime.monitor import Monitor

_NEVER = 2**62
# The limit on one game's steps grows with the campaign, between these two.
_LIMITS = 15_000, 60_000
_SUSPECT_STEPS = 2_000
# Ctrl-C is heard between calls of the compiled code.
_STEPS_AT_A_TIME = 200_000


@dataclass(frozen=True)
class Campaign:
    """`plays` has the shortest play seen for each check that was shown. `steps` counts setups too.

    `unfinished` has the start of up to two plays that had not ended after 10,000 steps of fair play, or
    more. They are only suspects of a dead end. `taken` names the rules and moves that were played.
    """

    plays: dict[str, list[Step]]
    games: int
    steps: int
    unfinished: list[list[Step]] = field(default_factory=list)
    taken: set[str] = field(default_factory=set)


def fuzz(
    game: c.Game,
    claims: Sequence[c.Claim],
    seed: int,
    steps: int,
    deadline: float | None = None,
    cache: bool = True,
) -> Campaign | None:
    """Play about `steps` steps, some games fair and some skewed. None if the game cannot be compiled in time.

    At `deadline`, on the clock of `time.monotonic`, it gives what it has confirmed so far.
    """
    try:
        fuzzer = _Fuzzer(game, claims, seed, math.inf if deadline is None else deadline, cache)
    except Unavailable:
        return None
    return fuzzer.search(steps)


class _Fuzzer:
    def __init__(
        self, game: c.Game, claims: Sequence[c.Claim], seed: int, deadline: float, cache: bool
    ) -> None:
        def write() -> Code:
            writer = MonitoredLoop(game, claims, deadline)
            code = writer.write()
            self._sights = writer.sights
            return code

        self._game, self._claims, self._seed, self._deadline = game, claims, seed, deadline
        self._firsts = first_numbers(game)
        self._compiled = Compiled(write, quick=True, cache=cache)

    def search(self, steps: int) -> Campaign:
        limit = max(1, min(steps, max(_LIMITS[0], steps // 20), _LIMITS[1]))
        self._skewed_for = max(limit // 3, _LIMITS[0] // 3)
        spare = np.zeros(1, dtype=np.int64)
        io = self._words(0, limit, spare)
        with self._until_the_deadline(io):
            while io[words.SPENT] < steps and time.monotonic() < self._deadline:
                io[words.BUDGET] = min(steps, io[words.SPENT] + _STEPS_AT_A_TIME)
                self._compiled(io)
        fair, skewed, *sights = map(tuple, io[self._sights].reshape(-1, 2).tolist())
        plays: dict[str, list[Step]] = {}
        monitor = Monitor(Machine(self._game), self._claims)
        for length, game in sorted({sight for sight in sights if sight[0] < _NEVER}):
            if play := self._rebuilt(monitor.machine, game, length):
                # What the code took for a fault may have been only a large number, and shows nothing.
                plays = dict.fromkeys(monitor.judge(play[-1])[1], play) | plays
        suspects = [
            self._rebuilt(monitor.machine, game, turned_fair + _SUSPECT_STEPS)
            for (length, game), turned_fair in ((fair, 0), (skewed, self._skewed_for))
            if length == limit >= _LIMITS[0]
        ]
        taken = {name for word, name in enumerate(self._game.actions, words.TAKEN + 1) if io[word]}
        return Campaign(plays, int(io[words.GAME]), int(io[words.SPENT]), [*filter(None, suspects)], taken)

    def _words(self, game: int, limit: int, log: NDArray[np.int64]) -> NDArray[np.int64]:
        io = np.zeros(self._sights.stop, dtype=np.int64)
        io[self._sights] = _NEVER
        io[words.SEED] = np.uint64(seeded.mix(self._seed & seeded.MASK)).astype(np.int64)
        io[[words.GAME, words.LIMIT, words.SKEWED_FOR]] = game, limit, self._skewed_for
        io[[words.LOG_AT, words.LOG_ROOM]] = log.ctypes.data, len(log) - 1
        return io

    @contextlib.contextmanager
    def _until_the_deadline(self, io: NDArray[np.int64]) -> Iterator[None]:
        wait = min(self._deadline - time.monotonic(), threading.TIMEOUT_MAX)
        timer = threading.Timer(wait, io.__setitem__, (words.LIMIT, 0))
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def _logged(self, game: int, length: int, room: int) -> list[int]:
        log = np.zeros(room + 1, dtype=np.int64)
        io = self._words(game, length, log)
        self._compiled(io)
        needed = int(io[words.LOGGED])
        return list(log[:needed].tolist()) if needed <= room else self._logged(game, length, needed)

    def _rebuilt(self, machine: Machine, game: int, length: int) -> list[Step] | None:
        """The first steps of a game, if the interpreter finds each of them legal."""
        if time.monotonic() > self._deadline:
            return None
        chance = _Logged(self._logged(game, length, 4 * length + 100))

        def logged(_: c.State, situation: Situation) -> Instance:
            if (
                not situation.allows(instance := self._instance(chance.next()))
                or time.monotonic() > self._deadline
            ):
                raise _Astray
            return instance

        try:
            play = [step for step, _ in itertools.islice(loop.play(machine, chance, logged), length + 1)]
        except (RulesError, _Astray):
            return None
        return play if len(play) > length else None

    def _instance(self, number: int) -> Instance:
        if number < 0:
            return self._game.rules[-number - 1], ()
        which = bisect.bisect_right(self._firsts, number) - 1
        move, rest, args = self._game.moves[which], number - self._firsts[which], []
        for parameter in reversed(move.parameters):
            values = types.values(parameter.type)
            rest, place = divmod(rest, len(values))
            args.append(values[place])
        return move, tuple(reversed(args))


class _Astray(Exception):
    """The interpreter went on where the compiled code had stopped."""


class _Logged(seeded.SeededChance):
    def __init__(self, log: list[int]) -> None:
        self._left = log[::-1]

    def next(self) -> int:
        if not self._left:
            raise _Astray
        return self._left.pop()

    def below(self, count: int) -> int:
        if not 0 <= (drawn := self.next()) < count:
            raise _Astray
        return drawn
