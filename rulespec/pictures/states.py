"""The states in which pictures and tables are shown."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from rulespec.ir import core as c
from rulespec.ir.core import State
from rulespec.runtime.chance import FirstChance
from rulespec.runtime.machine import Machine
from rulespec.runtime.seeded import SeededChance


def opening(machine: Machine) -> State:
    """The state in which an example starts, or the one before setup if setup goes wrong."""
    try:
        return machine.start(FirstChance())
    except c.Fault:
        return machine.game.start


def sample(machine: Machine, steps: int) -> Iterator[tuple[State, State]]:
    """Each state of a few random games, with the one before it. They are always the same games."""
    for game in range(min(steps, 20)):
        chance = SeededChance(0, game)
        with contextlib.suppress(c.Fault):
            state = old = machine.start(chance)
            while steps > 0:
                yield state, old
                steps -= 1
                situation = machine.situation(state)
                if not situation.goes_on:
                    break
                action, args = situation.enabled[chance.below(len(situation.enabled))]
                state, old = machine.apply(state, action, args, chance), state
