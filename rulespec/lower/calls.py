"""Lowers the built-in functions and folds."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, cast

from rulespec import limits
from rulespec.errors import did_you_mean, error
from rulespec.ir import build, types
from rulespec.ir import core as c
from rulespec.ir.builtins import FOLDS, FUNCTIONS
from rulespec.ir.traversal import known
from rulespec.ir.types import BOOL, NUMBER, ListType
from rulespec.link.stack import Entry
from rulespec.lower import actions, domains, expressions
from rulespec.lower.scope import Scope
from rulespec.syntax import tree as t


def fold(node: t.Fold, scope: Scope) -> c.Expr:
    word = node.name.text
    if word not in FOLDS:
        hint = did_you_mean(word, FOLDS) or f"only {', '.join(FOLDS)} do"
        raise error("unknown-name", f"`{word}` does not take a `for`", node.name.place, hint)
    bound, among, scope = domains.binders(node.binders, scope)
    where = build.conjunction(among, expressions.typed(node.where, BOOL, scope) if node.where else build.TRUE)
    wanted = BOOL if word in ("all", "any", "count") else NUMBER
    body = expressions.typed(node.body, wanted, scope.unless(known(where) is False))
    return _fold(node, bound, where, body, scope)


def _fold(
    node: t.Fold | t.Call, bound: list[tuple[c.Local, c.Expr]], where: c.Expr, body: c.Expr, scope: Scope
) -> c.Expr:
    word = node.name.text
    empty = scope.site(node.place, f"`{word}` has nothing to choose from")
    if word == "count":
        word, body = "sum", build.as_number(body)
    found = build.fold(cast(Literal["all", "any", "sum", "min", "max"], word), bound, where, body, empty)
    scope.names.budget.weigh(found, node.place)
    return found


def call(node: t.Call, scope: Scope) -> c.Expr:
    word = node.name.text
    if word in ("min", "max") and len(node.args) > 1:
        domains.at_most(node.args, limits.CHAIN, "the number of values", "put them in a list")
        numbers = [expressions.typed(arg, NUMBER, scope) for arg in node.args]
        return functools.reduce(lambda a, b: build.op("min" if word == "min" else "max", a, b), numbers)
    if word in FOLDS and len(node.args) > 1:
        hint = f"write `{word}([a, b])`, or `{word}(... for x in D)`"
        raise error("wrong-arguments", f"`{word}` takes one list, not several values", node.name.place, hint)
    expressions.count_arguments(node.name, node.args, FUNCTIONS[word])
    match word:
        case "abs":
            return _absolute(expressions.typed(node.args[0], NUMBER, scope))
        case "next":
            return _next(node, scope)
        case "old":
            scope.note("old", node.place)
            return expressions.lower(node.args[0], replace(scope, old=True))
        case "can":
            return _can(node.args[0], scope)
    return _fold_of_list(node, scope)


def _fold_of_list(node: t.Call, scope: Scope) -> c.Expr:
    word, argument = node.name.text, node.args[0]
    if isinstance(argument, t.Name) and (state := expressions.stored(argument, scope)) and state.indexes:
        index = state.indexes[0].title or types.written(state.indexes[0])
        hint = f"write `{word}({argument.text}[i] for i in {index})`"
        raise error("wrong-indexes", f"`{argument.text}` is an array, not a list", argument.place, hint)
    items = domains.domain(argument, scope)
    item, items, among = domains.going_through("item", items)
    if word == "count" and among is not build.TRUE:
        return _fold(node, [(item, items)], among, build.TRUE, scope)
    if word == "count" and not types.alike(item.type, BOOL):
        hint = "say what to count, as in `count(x == 6 for x in D)`"
        raise error("wrong-type", "`count` counts how often something is true", argument.place, hint)
    expressions.fitted(item, BOOL if word in ("all", "any", "count") else NUMBER, argument)
    return _fold(node, [(item, items)], among, item, scope)


def _absolute(number: c.Expr) -> c.Expr:
    size = build.using(number, lambda n: build.op("max", n, build.op("-", build.whole(0), n)))
    return build.op("max", size, build.whole(0)) if (build.interval(size)[0] or -1) < 0 else size


def _next(node: t.Call, scope: Scope) -> c.Expr:
    type_ = domains.with_end(domains.type_of(node.args[0], scope), node.args[0])
    if isinstance(type_, ListType):
        raise error("wrong-type", "`next` goes through a range or an enum, not a roll", node.args[0].place)
    value = expressions.bounded(node.args[1], type_, "the value given to `next`", scope)
    if type_.kind == "bool":
        return build.negation(value)
    low, high = build.const(cast(int, type_.low), type_), build.const(cast(int, type_.high), type_)

    def following(v: c.Expr) -> c.Expr:
        if isinstance(v, c.Const):
            return low if v.value == high.value else build.const(cast(int, v.value) + 1, type_)
        return c.Choice(build.op("==", v, high), low, build.op("+", v, build.whole(1)), type_)

    return build.using(value, following)


def _can(node: t.Expr, scope: Scope) -> c.Expr:
    if not isinstance(node, t.Name | t.Call):
        hint = "write `can(name)` for any arguments, or `can(name(a, b))` for these"
        raise error("wrong-kind", "`can` takes a move", node.place, hint)
    name = node if isinstance(node, t.Name) else node.name
    if not isinstance((entry := scope.names.entry(name, scope)).node, t.Move):
        hint = "nobody chooses a rule; write the condition of its `when` line instead"
        raise expressions.wrong_kind(name, scope, "a move", hint * isinstance(entry.node, t.Rule))
    anyhow = _asked([entry], name, scope)
    if isinstance(node, t.Name) or not anyhow.guards:
        return anyhow
    [guard], bindings = anyhow.guards, build.Bindings()
    expressions.count_arguments(name, node.args, [parameter.name for parameter in guard.parameters])
    given = zip(node.args, guard.parameters, strict=True)
    pairs = [(bindings.name(expressions.typed(arg, p.type, scope)), p.type) for arg, p in given]
    # Arguments outside their types make no move, so the answer is no. These checks only narrow the types.
    inside = [
        domains.inside(arg, type_, node.place, scope)
        for arg, type_ in pairs
        if not types.within(arg.type, type_)
    ]
    args = tuple(build.checked(arg, type_, scope.site(node.place, "")) for arg, type_ in pairs)
    return bindings.around(build.conjunction(*inside, c.Call(guard, args, BOOL)))


def can_move(node: t.Name, scope: Scope) -> c.Expr:
    scope.names.budget.spend(len(scope.names.stack.entries), node.place)
    return _asked(
        [entry for entry in scope.names.stack.entries if isinstance(entry.node, t.Move)], node, scope
    )


def _asked(moves: Sequence[Entry], word: t.Name, scope: Scope) -> c.Can:
    scope.note("state", word.place)
    scope.note("can", word.place)
    return c.Can(() if scope.foreseeing else tuple(actions.guard(m, word.place, scope) for m in moves), BOOL)
