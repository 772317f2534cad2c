"""A result called `minutes` is a game's length by the clock. Its prose and options give the pace assumed."""

from __future__ import annotations

from dataclasses import dataclass

from rulespec.ir import types
from rulespec.ir.program import Program
from rulespec.reporting import Record

MINUTES = "minutes"


@dataclass(frozen=True)
class Pace(Record):
    """`options` are those that `minutes` depends on, as JSON has them."""

    words: str
    options: dict[str, object]


def pace_of(rules: Program) -> Pace | None:
    result = next((result for result in rules.game.results if result.name == MINUTES), None)
    if not result or result.parameters or not types.alike(result.body.type, types.NUMBER):
        return None
    options = {name: rules.options[name] for name in rules.options_behind(MINUTES)}
    found = rules.game.options
    listed = ", ".join(f"{name} = {types.show(found[name].value, found[name].type)}" for name in options)
    return Pace(" ".join(rules.prose(MINUTES)) or f"That is with {listed}." * bool(options), options)
