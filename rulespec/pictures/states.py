"""The states in which pictures and tables are shown."""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.ir import core as c
from rulespec.ir.core import State
from rulespec.runtime.loop import play, uniformly
from rulespec.runtime.machine import Machine
from rulespec.runtime.seeded import SeededChance


def sample(machine: Machine, steps: int) -> Iterator[tuple[State, State]]:
    """Each state of a few random games, with the one before it. They are always the same games."""
    for game in range(min(steps, 20)):
        chance = SeededChance(0, game)
        for step, _ in play(machine, chance, uniformly(chance.below), record=False):
            if isinstance(step.after, c.Fault):
                break
            yield step.after, step.after if step.action is machine.game.setup else step.before
            if not (steps := steps - 1):
                return
