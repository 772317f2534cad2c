"""Gives each kind of declaration its meaning."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import assert_never, cast

from rulespec import limits
from rulespec.errors import error
from rulespec.ir import build, types
from rulespec.ir import core as c
from rulespec.ir.core import Stored
from rulespec.ir.cost import ways
from rulespec.ir.program import Meaning
from rulespec.ir.settings import option_value
from rulespec.ir.types import BOOL, NUMBER, ListType, Scalar, Type
from rulespec.link.stack import Entry
from rulespec.lower import actions, constants, domains, expressions, tables, wrappers
from rulespec.lower.scope import Scope
from rulespec.syntax import tree as t


def declare(entry: Entry, scope: Scope) -> Meaning:
    found = _declare(entry, scope)
    code = found.procedure if isinstance(found, c.Action) else found
    if isinstance(code, c.Function | c.Procedure | c.Claim):
        place = cast(t.Named, entry.node).name.place
        scope.names.budget.weigh_whole(code.condition if isinstance(code, c.Claim) else code, place)
    return found


def _declare(entry: Entry, scope: Scope) -> Meaning:
    node, name = cast(t.Declaration, entry.node), entry.key
    match node:
        case t.Option():
            return _option(name, node, scope)
        case t.TypeDeclaration():
            return replace(domains.type_of(node.type, scope), title=node.name.text)
        case t.Dice():
            return _dice(name, node, scope)
        case t.State():
            return _state(name, node, scope)
        case t.Def() | t.Result() | t.Table():
            found = layers(entry, scope).function(len(entry.wrappers), scope)
            return _result(found, entry, scope) if isinstance(node, t.Result) else found
        case t.Restriction():
            condition = c.Function(name, (), expressions.typed(node.condition, BOOL, scope))
            actions.forbid(scope, f"a `{node.kind}`", "can")
            return condition
        case t.Note():
            return _note(name, node, scope)
        case t.StepDeclaration():
            return actions.procedure(entry, scope)
        case t.Picture():
            return actions.picture(entry, scope)
        case t.Setup() | t.Rule() | t.Move():
            return actions.action(entry, scope)
        case t.Finish():
            finish = c.Function(name, (), expressions.typed(node.condition, BOOL, scope))
            actions.forbid(scope, "`finish`", "old")
            return finish
        case t.Claim():
            claim = c.Claim(name, node.kind, expressions.typed(node.condition, BOOL, scope), node.name.place)
            if node.kind == "possible":
                actions.forbid(scope, "`possible`", "old")
            return claim
        case t.Progress() | t.Strategy() | t.Scoresheet() | t.Example():
            raise AssertionError("an aid or an example is lowered when it is asked for")
    assert_never(node)


def _fixed(node: t.Expr, allowed: Type, what: str, scope: Scope) -> c.Const:
    found = constants.constant(node, scope, allowed)
    if not types.contains(allowed, found.value):
        message = f"{what} {types.show(found.value, allowed)}: it must be in {types.written(allowed)}"
        raise error("out-of-range", message, node.place, "choose another value, or widen the type")
    return found


def _option(name: str, node: t.Option, scope: Scope) -> c.Const | Stored:
    names = scope.names
    type_ = domains.type_of(node.type, scope)
    if name in names.free:
        assert isinstance(type_, Scalar)
        return Stored(names.allocate(name, (), type_, [cast(int, types.first(type_))]), (), type_)
    setting = names.stack.settings.get(name)
    if name in names.settings or setting:
        expressions.typed(node.default, type_, scope.apart().unless(True))
    if name in names.settings:
        return build.const(option_value(name, names.settings[name], type_, node.name.place), type_)
    return _fixed(setting.value if setting else node.default, type_, f"`{name}` cannot be", scope)


def _dice(name: str, node: t.Dice, scope: Scope) -> c.Dice:
    count = cast(int, _fixed(node.count, types.number(1, None), "the number of dice cannot be", scope).value)
    if count > limits.DICE:
        raise limits.past("the number of dice", limits.DICE, node.count.place)
    if domains.as_type(node.faces, scope):
        faces = cast(c.Const, domains.domain(node.faces, scope))
    else:
        faces = constants.constant(node.faces, scope)
    if not isinstance(faces.type, ListType) or not isinstance(faces.type.item, Scalar) or not faces.value:
        hint = "write `1..6`, or a list such as `[0, 1]`"
        raise error("wrong-type", "a die needs a range or a list of faces", node.faces.place, hint)
    values = cast(tuple[int, ...], faces.value)
    return c.Dice(
        name, count, values, ListType(types.of_values(faces.type.item, values), count, node.name.text, name)
    )


def _state(name: str, node: t.State, scope: Scope) -> Stored:
    domains.at_most(node.indexes, limits.LOOP_VARIABLES, "the number of indexes")
    indexes = [domains.with_end(domains.type_of(index, scope), index) for index in node.indexes]
    type_ = domains.type_of(node.type, scope)
    if types.size(type_) == 0:
        message = f"`{name}` can hold nothing: {types.written(type_)} is empty"
        raise error("empty-type", message, node.type.place, "a range goes from its low end to its high end")
    if indexes and isinstance(node.start, t.ListOf) and isinstance(type_, Scalar) and not type_.member:
        hint = "give the cells their own values under `setup:`"
        raise error("wrong-type", "every cell of an array starts at the same value", node.start.place, hint)
    start = (
        _fixed(node.start, type_, f"`{name}` cannot start at", scope).value
        if node.start
        else types.first(type_)
    )
    flat: list[Scalar] = []
    for index in indexes:
        flat += [cast(Scalar, index.item)] * index.length if isinstance(index, ListType) else [index]
    if len(flat) > limits.CHAIN:
        raise limits.past("the number of dice that index this array", limits.CHAIN, node.name.place)
    spans = [max(0, cast(int, index.high) - cast(int, index.low) + 1) for index in flat]
    cells = math.prod(min(span, limits.CELLS + 1) for span in spans)
    each = cast(tuple[int, ...], start if isinstance(start, tuple) else (start,))
    if max([cells * len(each) + scope.names.cells, *spans]) > limits.CELLS:
        raise limits.past("the number of state cells", limits.CELLS, node.name.place)
    if isinstance(type_, ListType):
        flat.append(types.number(1, type_.length))
    cell_type = cast(Scalar, type_.item) if isinstance(type_, ListType) else type_
    return Stored(scope.names.allocate(name, flat, cell_type, each * cells), tuple(indexes), type_)


def layers(entry: Entry, scope: Scope) -> wrappers.Layers:
    def first(inner: Scope) -> c.Function:
        if isinstance(entry.node, t.Table):
            return tables.table(entry, inner)
        node = cast(t.Def | t.Result, entry.node)
        locals_, inner = actions.parameters(node.parameters, inner, finite=isinstance(node, t.Result))
        return c.Function(entry.key, locals_, expressions.lower(node.value, inner))

    return wrappers.Layers(entry, scope, first)


def _result(found: c.Function, entry: Entry, scope: Scope) -> c.Function:
    node, value = cast(t.Result, entry.node), found.body
    if not types.alike(value.type, BOOL) and not types.alike(value.type, NUMBER):
        message = f"a result is a number, or true or false, but this is {types.described(value.type)}"
        raise error("wrong-type", message, node.value.place, "compare it with one of its values")
    actions.forbid(scope, "a result", "old")
    scope.names.budget.weigh(value, node.name.place, ways(found.parameters))
    return found


def _note(name: str, node: t.Note, scope: Scope) -> c.Claim | c.Function:
    """A note that states nothing, or is not shown, means only whether it is shown."""
    hint = "it may use options, but not state; to state something about play, write `note name: ...`"
    shown = constants.constant(node.when, scope, BOOL, hint) if node.when else build.TRUE
    stated = node.condition and expressions.typed(node.condition, BOOL, scope.unless(not shown.value))
    if stated and shown.value:
        scope.names.budget.weigh(stated, node.name.place)
        return c.Claim(name, "invariant", stated, node.name.place, is_note=True)
    return c.Function(name, (), shown)
