"""The record of a play: each step with its draws and the states around it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple, cast

from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.ir.types import Value
from rulespec.language import capital

# An action with its arguments.
Instance = tuple[c.Action, tuple[Value, ...]]
Drawn = tuple[c.Draw, Value]


class Told(NamedTuple):
    """A `tell` line, with a value in the place of each insertion."""

    line: c.Tell
    words: tuple[str | Value, ...]

    def __str__(self) -> str:
        pairs = zip(self.line.words, self.words, strict=True)
        told = "".join(
            part if isinstance(part, str) else types.spoken(cast(Value, value), part.type)
            for part, value in pairs
        )
        return capital(told)


class Step(NamedTuple):
    """A step that faults has no state after it. `writes` and `tells` are filled by a machine that watches.

    `given` are the cells that were set by hand after setup, as JSON has them.
    """

    action: c.Action
    args: tuple[Value, ...]
    draws: tuple[Drawn, ...]
    before: c.State
    after: c.State | c.Fault
    writes: Mapping[int, c.Store] = {}
    given: Mapping[str, object] = {}
    tells: tuple[Told, ...] = ()

    @property
    def state(self) -> c.State:
        """The position in which the step leaves the game."""
        return self.before if isinstance(self.after, c.Fault) else self.after

    def to_json(self) -> dict[str, object]:
        args = [types.to_json(arg, p.type) for arg, p in zip(self.args, self.action.parameters, strict=True)]
        draws = [types.to_json(value, draw.local.type) for draw, value in self.draws]
        given = {"given": dict(self.given)} if self.given else {}
        return {"action": self.action.name, "args": args, "draws": draws, **given}
