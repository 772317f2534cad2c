"""Saved plays: writing their steps as JSON, and replaying those one by one."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from rulespec.errors import did_you_mean
from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.ir.play import Instance, Step
from rulespec.ir.program import Program
from rulespec.ir.types import Value
from rulespec.runtime.chance import InOrder, Misfit
from rulespec.runtime.loop import take
from rulespec.runtime.machine import Machine
from rulespec.text import narration

FORMAT = 1
# The latest in library/corrections.toml. A trace that names no edition is of the first.
LIBRARY_EDITION = 2


def trace_json(rules: Program, steps: Sequence[Step]) -> dict[str, object]:
    game, *variants = (file.reference for file in rules.asked)
    options = {name: value for name, value in rules.options.items() if name in rules.settings}
    listed = [step.to_json() for step in steps]
    versions = {"format": FORMAT, "library_edition": LIBRARY_EDITION}
    return {**versions, "game": game, "with": variants, "options": options, "steps": listed}


class AtStep(Misfit):
    def __init__(self, number: int, why: Misfit) -> None:
        super().__init__(f"step {number}: {why}")
        self.number = number


def replay(machine: Machine, told: object) -> list[Step]:
    return list(replaying(machine, told))


def replaying(machine: Machine, told: object) -> Iterator[Step]:
    """Play steps as a trace has them. Raises `Misfit` at the first that is not legal."""
    if not isinstance(told, list) or not told:
        raise Misfit('"steps" must be a list that starts with setup')
    step = None
    for number, data in enumerate(told):
        try:
            step = _replay_step(machine, step, data)
        except Misfit as misfit:
            raise AtStep(number, misfit) from None
        yield step


def _replay_step(machine: Machine, last: Step | None, data: object) -> Step:
    if not isinstance(data, dict) or not isinstance(data.get("action"), str):
        raise Misfit('a step is an object with "action", "args" and "draws"')
    draws, args, game = data.get("draws", []), data.get("args", []), machine.game
    if not isinstance(draws, list) or not isinstance(args, list):
        raise Misfit('"args" and "draws" must be lists')
    if last is None and data["action"] != "setup":
        raise Misfit("the first step must be `setup`")
    chosen = instance(game.actions if last else {"setup": game.setup}, data["action"], args)
    if last and not (situation := machine.following(last.after)).allows(chosen):
        raise Misfit(f"`{narration.call(chosen)}` is not available: {situation.obstacle}")
    script = InOrder(draws, decoded)
    step = take(machine, last.state if last else game.start, *chosen, script)
    if script.left and not isinstance(step.after, c.Fault):
        raise Misfit(f"`{data['action']}` makes {len(step.draws)} draws here, not {len(draws)}")
    return placed(game, step, data["given"]) if not last and isinstance(data.get("given"), dict) else step


def placed(game: c.Game, setup: Step, given: Mapping[str, object]) -> Step:
    """Setup, with these cells then set by hand."""
    cells, numbers = list(setup.state), {name: cell for cell, name in enumerate(game.cell_names)}
    for name, data in given.items():
        if name not in numbers:
            raise Misfit(f"there is no cell `{name[:200]}`")
        cells[numbers[name]] = cast(int, decoded(data, c.Local(name, game.cell_types[numbers[name]])))
    return setup if isinstance(setup.after, c.Fault) else setup._replace(after=tuple(cells), given=given)


def instance(actions: Mapping[str, c.Action], name: str, given: Sequence[object]) -> Instance:
    if name not in actions:
        hint = did_you_mean(str(name), actions)
        raise Misfit(f"there is no rule or move `{str(name)[:200]}`" + (f"; {hint}" if hint else ""))
    parameters = actions[name].parameters
    if len(given) != len(parameters):
        raise Misfit(f"`{name}` takes {', '.join(p.name for p in parameters) or 'no arguments'}")
    return actions[name], tuple(map(decoded, given, parameters))


def decoded(data: object, local: c.Local) -> Value:
    if (value := types.from_json(data, local.type)) is None:
        shown = json.dumps(data, default=repr)[:80]
        raise Misfit(f"`{local.name}` cannot be {shown}: it must be in {types.written(local.type)}")
    return value


def tells(watcher: Machine, step: Step) -> list[str]:
    """The words of a step's `tell` lines. The machine must watch."""
    script = InOrder([value for _, value in step.draws], lambda value, _: cast(Value, value))
    return list(map(str, take(watcher, step.before, step.action, step.args, script).tells))
