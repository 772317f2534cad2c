"""Saved plays: writing their steps as JSON, and replaying those one by one."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence

from rulespec.errors import did_you_mean
from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.ir.program import Program
from rulespec.ir.types import Value
from rulespec.runtime.chance import Misfit, Scripted
from rulespec.runtime.machine import Instance, Machine
from rulespec.runtime.steps import Step, take
from rulespec.text import narration

FORMAT = 1


def trace_json(rules: Program, steps: Sequence[Step]) -> dict[str, object]:
    game, *variants = (file.reference for file in rules.asked)
    options = {name: value for name, value in rules.options.items() if name in rules.settings}
    told = [step.to_json() for step in steps]
    return {"format": FORMAT, "game": game, "with": variants, "options": options, "steps": told}


class AtStep(Misfit):
    def __init__(self, number: int, why: Misfit) -> None:
        super().__init__(f"step {number}: {why}")
        self.number = number


def replay(machine: Machine, told: object) -> list[Step]:
    """Play steps as a trace has them. Raises `Misfit` at the first that is not legal."""
    if not isinstance(told, list) or not told:
        raise Misfit('"steps" must be a list that starts with setup')
    steps: list[Step] = []
    for number, data in enumerate(told):
        try:
            steps.append(_replay_step(machine, steps[-1] if steps else None, data))
        except Misfit as misfit:
            raise AtStep(number, misfit) from None
    return steps


def _replay_step(machine: Machine, last: Step | None, data: object) -> Step:
    if not isinstance(data, dict) or not isinstance(data.get("action"), str):
        raise Misfit('a step is an object with "action", "args" and "draws"')
    draws = data.get("draws", [])
    if not isinstance(draws, list):
        raise Misfit('"draws" must be a list')
    game = machine.game
    if last is None and data["action"] != "setup":
        raise Misfit("the first step must be `setup`")
    action, args = _option({"setup": game.setup} if last is None else game.actions, data)
    state = game.start
    if last is not None:
        if isinstance(last.after, c.Fault):
            raise Misfit("play stopped at the step before, which went wrong")
        state = last.after
        if reason := unavailable(machine, state, (action, args)):
            raise Misfit(f"`{narration.call((action, args))}` is not available: {reason}")
    script = _Script(draws)
    step = take(machine, state, action, args, script)
    if script.left and not isinstance(step.after, c.Fault):
        raise Misfit(f"`{action.name}` makes {len(step.draws)} draws here, not {len(draws)}")
    return step


def _option(actions: Mapping[str, c.Action], data: Mapping[str, object]) -> Instance:
    name, given = str(data["action"]), data.get("args", [])
    if name not in actions:
        hint = did_you_mean(name, actions)
        raise Misfit(f"there is no rule or move `{name[:200]}`" + (f"; {hint}" if hint else ""))
    parameters = actions[name].parameters
    if not isinstance(given, list) or len(given) != len(parameters):
        raise Misfit(f'`{name}` takes a list of {len(parameters)} in "args"')
    pairs = zip(given, parameters, strict=True)
    return actions[name], tuple(_value(arg, parameter) for arg, parameter in pairs)


def _value(data: object, local: c.Local) -> Value:
    value = types.from_json(data, local.type)
    if value is None:
        raise Misfit(
            f"`{local.name}` cannot be {json.dumps(data)[:80]}: it must be in {types.written(local.type)}"
        )
    return value


def unavailable(machine: Machine, state: c.State, option: Instance) -> str:
    """Why this action cannot be taken now, or nothing if it can."""
    try:
        situation = machine.situation(state)
    except c.Fault as fault:
        return f"play has stopped, because {narration.fault(fault)}"
    if situation.goes_on and option in situation.enabled:
        return ""
    names = [f"`{action.name}`" for action, _ in situation.enabled]
    return {
        "finished": "the game is over",
        "clash": f"play has stopped, because {' and '.join(names)} apply at once",
        "rule": f"it is time for rule {names[0] if names else ''}",
    }.get(situation.kind, "its `when` lines do not hold")


class _Script(Scripted):
    def __init__(self, draws: list[object]) -> None:
        self.left = draws[::-1]

    def next_value(self, draw: c.Draw, fitting: Sequence[Value]) -> Value:
        if not self.left:
            raise Misfit(f"the draw `{draw.local.name}` is missing")
        return _value(self.left.pop(), draw.local)
