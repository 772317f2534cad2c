"""Tells steps and situations in the author's own names."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import PurePath

from rulespec.errors import Place
from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.ir.core import State
from rulespec.ir.play import Instance, Step
from rulespec.ir.types import ListType, Type, Value
from rulespec.text.cells import ljust, widest

_CELLS_NAMED = 3


def where(place: Place) -> str:
    return f"{PurePath(place.file).name}:{place.line}"


def sentence(words: str, capital: bool = True) -> str:
    """Words of several lines have their own stops."""
    return (words[:1].upper() + words[1:] if capital else words) + "." * ("\n" not in words)


def call(instance: Instance) -> str:
    """An action as an example writes it: `advance(1, 2, 4)`."""
    action, args = instance
    shown = [types.show(arg, p.type) for arg, p in zip(args, action.parameters, strict=True)]
    return action.name + (f"({', '.join(shown)})" if shown else "")


def _plain(value: Value, type_: Type) -> str:
    if isinstance(value, tuple) and isinstance(type_, ListType):
        return " ".join(types.show(item, type_.item) for item in value)
    return types.show(value, type_)


def given(step: Step) -> str:
    """A step's arguments and draws: `t = 1, d = 1 1 1`."""
    named = [
        *zip(step.action.parameters, step.args, strict=True),
        *((d.local, value) for d, value in step.draws),
    ]
    return ", ".join(f"{local.name} = {_plain(value, local.type)}" for local, value in named)


def changes(game: c.Game, before: State, after: State) -> str:
    """What differs between two states: `points[1] 0 -> 21, seat changes`."""
    single, many = [], []
    for variable in game.variables:
        cells = [cell for cell in variable.cells if before[cell] != after[cell]]
        if len(cells) > _CELLS_NAMED:
            many.append(f"{variable.name} changes")
            continue
        for cell in cells:
            old, new = (types.show(state[cell], variable.type) for state in (before, after))
            single.append(f"{game.cell_names[cell]} {old} -> {new}")
    return ", ".join(single + many)


def position(game: c.Game, state: State, variables: Sequence[c.Variable] | None = None) -> list[str]:
    """A line for each variable; the rows of a two-way array are parted by `|`."""
    lines = []
    for variable in game.variables if variables is None else variables:
        shown = [types.show(state[cell], variable.type) for cell in variable.cells]
        width = len(variable.spans[-1]) if variable.spans and shown else 1
        rows = [" ".join(shown[start : start + width]) for start in range(0, len(shown), width)]
        lines.append(f"{variable.name} = {' | '.join(rows)}")
    return lines


def fault(found: c.Fault) -> str:
    return f"{found} ({found.site.owner}, {where(found.site.place)})"


def row(game: c.Game, step: Step) -> tuple[str, str, str]:
    """The action, what it was given, and what it did."""
    did = "goes wrong" if isinstance(step.after, c.Fault) else changes(game, step.before, step.after)
    return step.action.name, given(step), did


def story(game: c.Game, steps: Sequence[Step], with_tells: bool = False) -> list[str]:
    """A numbered line for each step after setup, and one for setup if it draws or goes wrong."""
    numbered = [(str(number), *row(game, step)) for number, step in enumerate(steps)]
    shows_setup = steps[0].draws or isinstance(steps[0].after, c.Fault)
    head = [("", *numbered[0][1:3], numbered[0][3] if not steps[0].draws else "")] if shows_setup else []
    rows = head + numbered[1:]
    widths = [widest(line[column] for line in numbered[1:] or head) for column in range(3)]
    lines = []
    for (number, name, told, did), step in zip(rows, steps[len(steps) - len(rows) :], strict=True):
        start = f"{number:>{widths[0]}}  {ljust(name, widths[1])}  "
        lines += [f"{start}{ljust(told, widths[2])}  {did}".rstrip()]
        lines += [" " * widest([start]) + str(words) for words in step.tells if with_tells]
    return lines
