"""The record of a play: each step with its draws and the states around it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.ir.core import State
from rulespec.ir.types import Value
from rulespec.runtime.chance import Chance, Drawn, Recorder
from rulespec.runtime.machine import Machine


@dataclass(frozen=True)
class Step:
    """A step that faults has no state after it. `writes` is filled by a machine that watches."""

    action: c.Action
    args: tuple[Value, ...]
    draws: tuple[Drawn, ...]
    before: State
    after: State | c.Fault
    writes: Mapping[int, c.Store] = field(default_factory=dict)

    def to_json(self) -> dict[str, object]:
        args = [types.to_json(arg, p.type) for arg, p in zip(self.args, self.action.parameters, strict=True)]
        draws = [types.to_json(value, draw.local.type) for draw, value in self.draws]
        return {"action": self.action.name, "args": args, "draws": draws}


def take(machine: Machine, state: State, action: c.Action, args: tuple[Value, ...], chance: Chance) -> Step:
    recorder = Recorder(chance)
    after: State | c.Fault
    try:
        after = machine.apply(state, action, args, recorder)
    except c.Fault as fault:
        after = fault
    return Step(action, args, tuple(recorder.draws), state, after, recorder.writes)


def set_up(machine: Machine, chance: Chance) -> Step:
    return take(machine, machine.game.start, machine.game.setup, (), chance)
