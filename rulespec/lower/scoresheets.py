"""Lowers a `scoresheet`: what a host enters in place of every roll, and what she is then shown."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, assert_never, cast

from rulespec.errors import RulesError, error
from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.ir.cost import ways
from rulespec.ir.types import BOOL
from rulespec.link.stack import Entry
from rulespec.lower import actions, expressions, prose, statements
from rulespec.lower.scope import AlreadyReported, Scope
from rulespec.syntax import tree as t

MOST_VALUES = 2_000


class Column(NamedTuple):
    """An `enter`, `show`, `rank` or `ignore` line. `value` reads it; only a state has a `variable`."""

    kind: str
    name: str
    label: str
    per: int
    value: c.Function
    variable: c.Variable | None


class Expectation(NamedTuple):
    line: t.Expect
    condition: c.Expr


@dataclass
class Scoresheet:
    """It stands for some `actions`. The `body` runs after the entries, and play must then come to `until`."""

    name: str
    title: tuple[str | c.Expr, ...]
    actions: list[c.Action]
    until: c.Action | None
    columns: list[Column] = field(default_factory=list)
    body: list[c.Statement] = field(default_factory=list)
    expectations: list[Expectation] = field(default_factory=list)


def scoresheet(entry: Entry, scope: Scope) -> Scoresheet:
    node, stack = cast(t.Scoresheet, entry.node), scope.names.stack
    parts = prose.parts(node.title) if node.title else ()
    title = tuple(part if isinstance(part, str) else expressions.lower(part, scope) for part in parts)
    kept = [name for name in node.actions if stack.scopes.key(name) not in stack.removed] or node.actions
    stood_for = [_action(name, scope, "a rule or a move", t.Rule, t.Move) for name in kept]
    until = _action(node.until, scope, "a rule", t.Rule) if node.until else None
    if node.until and until in stood_for:
        message = f"this scoresheet stands for `{node.until.text}`, so play cannot go on until it"
        raise error("bad-scoresheet", message, node.until.place, "name the rule that comes next")
    found = Scoresheet(entry.key, title, stood_for, until)
    for part in (node, *(cast(t.Scoresheet, extension.node) for extension in entry.extensions)):
        for line in part.body:
            with scope.names.reporting(), _dropping_out(line, scope):
                _line(line, found, scope.apart())
    return found


@contextmanager
def _dropping_out(line: t.SheetLine, scope: Scope) -> Iterator[None]:
    """The library's sheet does without a line that only shows or asks what an author has taken away."""
    names, known = scope.names, len(scope.names.problems)
    try:
        yield
    except (RulesError, AlreadyReported):
        is_needed = isinstance(line, t.Given) or (isinstance(line, t.Column) and line.kind == "enter")
        is_ours = names.stack.texts[line.place.file].in_library
        if is_needed or not is_ours or all(file.in_library for file in names.stack.files):
            raise
        del names.problems[known:]


def _action(name: t.Name, scope: Scope, wanted: str, *kinds: type) -> c.Action:
    if not isinstance(scope.names.entry(name, scope).node, kinds):
        raise expressions.wrong_kind(name, scope, wanted)
    return cast(c.Action, scope.names.meaning(name, scope.apart()))


def _line(line: t.SheetLine, sheet: Scoresheet, scope: Scope) -> None:
    match line:
        case t.Column():
            sheet.columns.append(_column(line, scope))
        case t.Given():
            sheet.body += statements.assign(line.assign, scope)
        case t.Run():
            run = statements.block([line], scope)[0]
            if place := scope.notes.effects.get("chance"):
                hint = "leave that to a rule, which the page runs after the entries"
                raise error("bad-scoresheet", "a scoresheet cannot roll, pick or shuffle", place, hint)
            actions.forbid(scope, "a scoresheet", "shape")
            sheet.body += run
        case t.Expect():
            condition = expressions.typed(line.condition, BOOL, scope)
            scope.names.budget.weigh_whole(condition, line.place)
            sheet.expectations.append(Expectation(line, condition))
        case t.Remark():
            pass
        case _:
            assert_never(line)


def _column(line: t.Column, scope: Scope) -> Column:
    entry, variable = scope.names.entry(line.name, scope), None
    if isinstance(entry.node, t.State):
        variable = cast(c.Stored, scope.names.meaning(line.name, scope)).variable
        value = reading(variable)
    elif line.kind in ("enter", "ignore"):
        raise expressions.wrong_kind(line.name, scope, "state", "to display it, write `show`")
    elif isinstance(entry.node, t.Def | t.Table | t.Result):
        value = cast(c.Function, scope.names.meaning(line.name, scope))
    else:
        raise expressions.wrong_kind(line.name, scope, "state, a def or a result")
    is_endless = any(types.size(parameter.type) is None for parameter in value.parameters)
    if line.kind != "ignore" and (is_endless or ways(value.parameters) > MOST_VALUES):
        message = f"`{line.name.text}` has more than {MOST_VALUES:,} values, too many for a scoresheet"
        raise error("bad-scoresheet", message, line.name.place)
    is_number = types.alike(value.body.type, types.NUMBER)
    if line.kind == "rank" and not (is_number and len(value.parameters) == 1):
        message = f"`rank` needs a number for each player, which `{line.name.text}` is not"
        raise error("bad-scoresheet", message, line.name.place, "write `def place(p: Player) = ...`")
    if line.per and not (line.kind == "show" and is_number and line.per.value in (10, 100, 1000)):
        raise error("bad-scoresheet", "`per` is 10, 100 or 1000, after a number to `show`", line.per.place)
    label = prose.plain(line.label, scope) if line.label else ""
    return Column(line.kind, entry.key, label, line.per.value if line.per else 1, value, variable)


def reading(variable: c.Variable) -> c.Function:
    """A state as a function of its indexes."""
    indexes = tuple(c.Local("", index) for index in variable.indexes)
    return c.Function(variable.name, indexes, c.Read(variable, indexes, False, variable.type))
