"""Reachable states from which to guess helper invariants."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Iterator

from rulespec.errors import RulesError
from rulespec.ir import core as c
from rulespec.ir.play import Step
from rulespec.runtime.loop import play
from rulespec.runtime.machine import Machine
from rulespec.runtime.skewed import Skew, SkewedChance, any_skew

_STEPS = 7_000
_LONGEST_GAME = 1_500
_QUIET_STEPS = 150
_MOST_KEPT = 700


class Batch:
    """Some skewed games. `states` has those that were the first of their kind or led to one, and a share of
    the rest, each with the action and the state that followed it at different times.

    The batch is `saturated` if new states had stopped coming. `broken` are the built-in checks seen to fail.
    """

    def __init__(self, machine: Machine, start: c.State | None, seed: int) -> None:
        self.broken: set[str] = set()
        self._machine = machine
        source = random.Random(seed)
        variables = [variable for variable in machine.game.variables for _ in variable.cells]
        kinds: set[object] = set()
        first: list[c.State] = []
        seen: dict[c.State, set[tuple[str, c.State]]] = {}
        steps = last_new = 0
        while steps < _STEPS and steps - last_new < _QUIET_STEPS + 2 * len(seen):
            steps += 1
            before = None
            for action, state in self._play(start, SkewedChance(source, any_skew(source))):
                steps += 1
                if before is not None:
                    seen[before].add((action, state))
                if state not in seen:
                    seen[state], last_new = set(), steps
                    changes = {
                        (action, variables[i], new)
                        for i, new in enumerate(state)
                        if not before or before[i] != new
                    }
                    if not changes <= kinds:
                        kinds |= changes
                        first += [before, state] if before else [state]
                elif steps - last_new > _QUIET_STEPS + 2 * len(seen):
                    break
                before = state
        kept = [source.sample(states, min(len(states), _MOST_KEPT)) for states in (first, list(seen))]
        self.states = {state: seen[state] for state in kept[0] + kept[1]}
        self.saturated = len(seen) <= _MOST_KEPT and steps - last_new > _QUIET_STEPS

    def _play(self, start: c.State | None, chance: SkewedChance) -> Iterator[tuple[str, c.State]]:
        first = None if start is None else Step(self._machine.game.setup, (), (), start, start)
        played = play(self._machine, chance, chance.any_action, first, record=False)
        with contextlib.suppress(RulesError):
            for length, (step, situation) in enumerate(played):
                self.broken.add(situation.broken)
                if length == _LONGEST_GAME or isinstance(step.after, c.Fault):
                    return
                yield step.action.name, step.after
                if length == _LONGEST_GAME // 2:
                    chance.skew = Skew()
