"""What playing the game has shown so far."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rulespec.ir import core as c
from rulespec.ir.dependence import Dependence
from rulespec.ir.play import Step
from rulespec.reporting import Progress, silent
from rulespec.runtime.machine import Machine
from rulespec.runtime.monitor import Monitor
from rulespec.workers import OutOfTime


class Witness(NamedTuple):
    """A play that shows a check, and the method that found it."""

    steps: Sequence[Step]
    method: str


@dataclass(frozen=True)
class Clock:
    """Work is measured in steps, so that a run can be repeated. The clock only enforces `--timeout`."""

    deadline: float | None = None
    progress: Progress = silent

    @staticmethod
    def after(seconds: float, progress: Progress = silent) -> Clock:
        return Clock(time.monotonic() + seconds, progress)

    def tick(self) -> None:
        if self.deadline is not None and time.monotonic() > self.deadline:
            raise OutOfTime


class Spent(Exception):
    """A search has used up its `Allowance`."""


@dataclass
class Allowance:
    clock: Clock
    left: int

    def spend(self, work: int) -> None:
        self.clock.tick()
        self.left -= work
        if self.left < 0:
            raise Spent


class Evidence:
    """`samples` are reachable states, a list for each game; `taken` the actions seen; `unfinished` the plays
    that would not end; and `longest` the length of the longest one that did.
    """

    def __init__(self, game: c.Game, claims: Sequence[c.Claim], clock: Clock) -> None:
        self.game = game
        self.clock = clock
        self.machine = Machine(game)
        self.claims = {claim.name: claim for claim in claims}
        self.monitor = Monitor(self.machine, claims)
        self.witnesses: dict[str, Witness] = {}
        self.samples: list[list[c.State]] = []
        self.taken: set[str] = set()
        self.unfinished: list[Sequence[Step]] = []
        self.games = self.steered = self.steps = self.longest = 0
        self.dependence = Dependence(game)

    def saw(self, names: Iterable[str], steps: Callable[[], Sequence[Step]], method: str) -> None:
        new = [name for name in names if name not in self.witnesses]
        for name in new:
            self.witnesses[name] = Witness(steps(), method)
        if new:
            self.monitor.forget(new)

    def review(self, steps: Sequence[Step], method: str) -> None:
        """Take in a play that was made elsewhere."""
        for length, shown in self.monitor.through(steps):
            self.saw(shown, lambda: steps[:length], method)  # noqa: B023

    def monitor_for(self, name: str) -> Monitor:
        return Monitor(self.machine, [self.claims[name]] if name in self.claims else [])
