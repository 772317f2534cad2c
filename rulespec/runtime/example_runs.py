"""Runs a worked example."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import cast

from rulespec.errors import Place, RulesError, did_you_mean, error
from rulespec.ir import core as c
from rulespec.ir import traversal, types
from rulespec.ir.core import State
from rulespec.ir.evaluator import Spy
from rulespec.ir.play import Step
from rulespec.ir.program import Example, ExampleLine, Expect, Given, Program
from rulespec.ir.settings import option_value
from rulespec.ir.types import Value
from rulespec.runtime.chance import FirstChance, Misfit, Recorder, Scripted
from rulespec.runtime.loop import opening, take
from rulespec.runtime.machine import Machine
from rulespec.runtime.traces import placed
from rulespec.runtime.why_not import why_not
from rulespec.text import narration


@dataclass(frozen=True)
class Moment:
    """A line that has run, and the state after it. A `do` has its `step`; a `do` or `forbid` its `args`."""

    line: ExampleLine
    state: State
    step: Step | None = None
    args: tuple[Value, ...] = ()


@dataclass
class ExampleRun:
    """`failure` is empty if the example passed; if not, `place` is the line that did not."""

    start: State
    moments: list[Moment] = field(default_factory=list)
    failure: str = ""
    place: Place | None = None


def run_example(example: Example[Program], machine: Machine | None = None) -> ExampleRun:
    machine = machine or Machine(example.rules.game)
    run = ExampleRun(machine.game.start, place=machine.game.setup.place)
    try:
        if isinstance(state := opening(machine.game).after, c.Fault):
            raise state
        old = run.start = state
        for line in example.lines:
            run.place = line.place
            run.moments.append(moment := _run_line(example.rules, machine, line, state, old))
            old = state if moment.step else old if any(m.step for m in run.moments) else moment.state
            state = moment.state
        run.place = None
    except Misfit as misfit:
        run.failure = str(misfit)
        if isinstance(line, Expect) and (step := next((m.step for m in run.moments[::-1] if m.step), None)):
            changes = narration.changes(machine.game, step.before, step.state) or "nothing"
            run.failure += f".\n`{narration.call((step.action, step.args))}` had changed {changes}."
    except c.Fault as fault:
        run.failure = narration.fault(fault)
    return run


def example_position(rules: Program, name: str) -> tuple[Program, Step]:
    """The example's rules, and a setup that ends where its first `given` lines leave the game."""
    if name not in (examples := rules.names("example")):
        hint = did_you_mean(str(name), examples) or f"its examples are: {', '.join(examples) or 'none'}"
        raise error("unknown-name", f"{rules.title} has no example `{name}`", rules.asked[0].place, hint)
    example = rules.example(name)
    given = itertools.takewhile(lambda line: isinstance(line, Given), example.lines)
    run, game = run_example(Example(example.rules, tuple(given))), example.rules.game
    if run.place:
        raise error("no-example", f"example `{name}` has no position to start from: {run.failure}", run.place)
    cells = zip(
        game.cell_names,
        game.cell_types,
        run.start,
        run.moments[-1].state if run.moments else (),
        strict=False,
    )
    changed = {cell: types.to_json(new, type_) for cell, type_, old, new in cells if new != old}
    return example.rules, placed(game, opening(game), changed)


def given_position(rules: Program, example: str | None, given: Sequence[str]) -> tuple[Program, Step]:
    """`example_position`, or else the start, with some cells then set. Each is written `CELL=VALUE`."""
    rules, step = (rules, opening(rules.game)) if example is None else example_position(rules, example)
    game, cells = rules.game, dict(step.given)
    for text in given:
        written, equals, value = text.partition("=")
        name = ", ".join("".join(written.split()).split(","))
        if name not in game.cell_names or not equals:
            hint = (
                did_you_mean(name, game.cell_names) or f"write it as `{''.join(game.cell_names[:1])}=VALUE`"
            )
            raise error("usage", f"`{text}` gives no value to a cell of {rules.title}", hint=hint)
        type_ = game.cell_types[game.cell_names.index(name)]
        cells[name] = types.to_json(option_value(name, value.strip(), type_, game.setup.place), type_)
    return rules, placed(game, opening(game), cells)


def _run_line(rules: Program, machine: Machine, line: ExampleLine, state: State, old: State) -> Moment:
    def value(expr: c.Expr) -> Value:
        return cast(Value, machine.compiled(expr)(state, old))

    if isinstance(line, Given):
        cells = list(state)
        machine.translator.procedure(line.procedure)(cells, old, Recorder(FirstChance()))
        return Moment(line, tuple(cells))
    if isinstance(line, Expect):
        if not value(line.condition):
            raise Misfit("this `expect` is false" + _values_read(machine, line.condition, state, old))
        return Moment(line, state)
    args = tuple(map(value, line.args))
    situation = machine.situation(state)
    call = narration.call((line.action, args))
    if not line.allowed:
        if situation.allows((line.action, args)):
            raise Misfit(f"`{call}` is available, but the example forbids it")
        return Moment(line, state, args=args)
    if reason := why_not(rules, state, situation, (line.action, args)):
        raise Misfit(reason)
    chance = _ByName([(name, value(drawn), drawn.type) for name, drawn in line.draws])
    step = take(machine, state, line.action, args, chance)
    if isinstance(step.after, c.Fault):
        raise step.after
    if chance.left:
        raise Misfit(f"`{call}` does not draw `{chance.left[0][0]}` here")
    return Moment(line, step.after, step, args)


def _values_read(machine: Machine, condition: c.Expr, state: State, old: State) -> str:
    game, spy = machine.game, Spy(state)
    machine.compiled(condition)(cast(State, spy), old)
    direct = {node.variable for node in traversal.walk(condition, calls=False) if isinstance(node, c.Read)}
    cells = [cell for cell in spy.read if not direct or any(cell in variable.cells for variable in direct)]
    shown = [
        f"{game.cell_names[cell]} = {types.show(state[cell], game.cell_types[cell])}" for cell in cells[:6]
    ]
    return f", with {', '.join(shown)}" if shown else ""


class _ByName(Scripted):
    """A name given several times serves its draws in order, and the last value serves any further ones."""

    def __init__(self, draws: list[tuple[str, Value, types.Type]]) -> None:
        self.left = draws
        self.last: dict[str, tuple[str, Value, types.Type]] = {}

    def next_value(self, draw: c.Draw, fitting: Sequence[Value]) -> Value:
        name = draw.local.name
        if position := next((i for i, given in enumerate(self.left, 1) if given[0] == name), 0):
            self.last[name] = self.left.pop(position - 1)
        if name in self.last and types.alike(self.last[name][2], draw.local.type):
            return self.last[name][1]
        if name not in self.last and len(fitting) == 1:
            return fitting[0]
        raise Misfit(f"this draws `{name}`, so it needs `with {name} = ...`")


def example_failure(rules: Program, name: str, machines: dict[Program, Machine]) -> tuple[Place | None, str]:
    """Where and why it fails, if it does; no place if it no longer fits. Equal rules share a machine."""
    try:
        example = rules.example(name)
    except RulesError as failure:
        return None, f"{failure.problems[0].message}."
    if example.rules not in machines:
        machines[example.rules] = Machine(example.rules.game)
    run = run_example(example, machines[example.rules])
    return run.place, narration.sentence(run.failure, capital=False) if run.place else ""
