"""Lowers a strategy to a rank for each move: the number of the first line that fits it."""

from __future__ import annotations

from collections import defaultdict
from typing import cast

from rulespec import limits
from rulespec.errors import Problem, error
from rulespec.ir import build, types
from rulespec.ir import core as c
from rulespec.ir.builtins import PLAYERS
from rulespec.ir.types import BOOL
from rulespec.link.stack import Entry
from rulespec.lower import actions, domains, expressions
from rulespec.lower.scope import Scope
from rulespec.syntax import tree as t


def ranks(entry: Entry, game: c.Game, scope: Scope) -> dict[str, c.Function]:
    """A line for a move that a house rule has removed never fits."""
    node, stack = cast(t.Strategy, entry.node), scope.names.stack
    if entry.key in PLAYERS:
        message = f"every game has a player called `{entry.key}` already"
        raise error("duplicate-name", message, node.name.place, "choose another name")
    lines = [line for line in node.body if isinstance(line, t.Preference)]
    domains.at_most(lines, limits.CHAIN, "the number of lines in this strategy")
    fitting: dict[c.Action, list[tuple[int, c.Expr]]] = defaultdict(list)
    for number, line in enumerate(lines):
        name = line.move.name
        if stack.scopes.key(name) in stack.removed:
            continue
        with scope.names.reporting():
            if not isinstance((named := scope.names.entry(name, scope)).node, t.Move):
                hint = "nobody chooses a rule, so leave it out" * isinstance(named.node, t.Rule)
                raise expressions.wrong_kind(name, scope, "a move", hint)
            move = game.actions[named.key]
            fitting[move].append((number, _fits(line, move, scope.apart())))
    found = {}
    for move in game.moves:
        rank: c.Expr = build.whole(len(lines))
        for number, fits in reversed(fitting[move]):
            rank = build.choice(fits, build.whole(number), rank)
        found[move.name] = c.Function(entry.key, move.guard.parameters, rank)
        scope.names.budget.weigh_whole(found[move.name], node.name.place)
    return found


def _fits(line: t.Preference, move: c.Action, scope: Scope) -> c.Expr:
    """An argument that is a plain name stands for any value. Any other must be equal."""
    parameters, outer = move.guard.parameters, scope
    if line.move.args:
        expressions.count_arguments(line.move.name, line.move.args, [each.name for each in parameters])
    fixed, bound = [], set[str]()
    for arg, parameter in zip(line.move.args, parameters, strict=False):
        if isinstance(arg, t.Name) and arg.text not in bound and not _is_value(arg, parameter, outer):
            _warn_of_hiding(arg, parameter, outer)
            scope = scope.bind(arg.text, parameter)
            bound |= {arg.text} - {"_"}
        else:
            fixed.append((arg, parameter))
    tests = [
        build.equal(parameter, expressions.typed(arg, parameter.type, scope)) for arg, parameter in fixed
    ]
    if line.condition:
        tests.append(expressions.typed(line.condition, BOOL, scope))
    actions.forbid(scope, "a strategy", "old")
    return build.conjunction(*tests)


def _is_value(name: t.Name, parameter: c.Local, scope: Scope) -> bool:
    value = scope.names.enum_value(name)
    return value is not None and types.alike(value.type, parameter.type)


def _warn_of_hiding(name: t.Name, parameter: c.Local, scope: Scope) -> None:
    hidden = scope.names.stack.lookup(name)
    if hidden and name.text != parameter.name and isinstance(hidden.node, t.State | t.Def | t.Option):
        message = f"`{name.text}` here is only a name for whatever `{parameter.name}` is"
        hint = f"for that value, write `{parameter.name}` here, and `when {parameter.name} == {name.text}`"
        scope.names.warnings.append(Problem("hidden-name", message, name.place, hint))
