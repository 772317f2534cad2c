"""Smart constructors: constant folding, interval propagation, and removal of checks that cannot fail."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Literal, cast

from rulespec.ir import core as c
from rulespec.ir import intervals, types
from rulespec.ir.traversal import known
from rulespec.ir.types import BOOL, NUMBER, ListType, Scalar, Type, Value


def const(value: Value, like: Type) -> c.Const:
    if isinstance(like, ListType):
        items = cast(tuple[Value, ...], value)
        if isinstance(like.item, Scalar) and items:
            return c.Const(value, ListType(types.of_values(like.item, cast(tuple[int], items)), like.length))
        return c.Const(value, like)
    number = int(cast(int, value))
    return c.Const(bool(number) if like.kind == "bool" else number, types.narrowed(like, number, number))


def whole(value: int) -> c.Const:
    return const(value, NUMBER)


TRUE = const(True, BOOL)
FALSE = const(False, BOOL)


def interval(expr: c.Expr) -> intervals.Interval:
    type_ = cast(Scalar, expr.type)
    return type_.low, type_.high


def item_type(expr: c.Expr) -> Type:
    return cast(ListType, expr.type).item


def length(expr: c.Expr) -> int:
    return cast(ListType, expr.type).length


def op(operator: intervals.Operator, left: c.Expr, right: c.Expr) -> c.Expr:
    like = BOOL if operator in intervals.COMPARING else NUMBER
    if isinstance(left, c.Const) and isinstance(right, c.Const):
        return const(intervals.APPLY[operator](cast(int, left.value), cast(int, right.value)), like)
    low, high = intervals.interval(operator, interval(left), interval(right))
    return c.Op(operator, left, right, types.narrowed(like, low, high))


def negation(operand: c.Expr) -> c.Expr:
    if isinstance(operand, c.Const):
        return const(not operand.value, BOOL)
    if isinstance(operand, c.Not):
        return operand.operand
    value = known(operand)
    return c.Not(operand, BOOL if value is None else const(not value, BOOL).type)


def junction(stops_at: bool, operands: Sequence[c.Expr]) -> c.Expr:
    kept: list[c.Expr] = []
    for operand in operands:
        if isinstance(operand, c.Junction) and operand.stops_at == stops_at:
            kept += operand.operands
        elif not isinstance(operand, c.Const) or operand.value == stops_at:
            kept.append(operand)
        if known(operand) == stops_at:
            break
    if len(kept) < 2:
        return kept[0] if kept else const(not stops_at, BOOL)
    outcomes = {known(operand) for operand in kept}
    value = stops_at if stops_at in outcomes else None if None in outcomes else not stops_at
    return c.Junction(stops_at, tuple(kept), BOOL if value is None else const(value, BOOL).type)


def conjunction(*operands: c.Expr) -> c.Expr:
    return junction(False, operands)


def disjunction(*operands: c.Expr) -> c.Expr:
    return junction(True, operands)


def choice(condition: c.Expr, then: c.Expr, otherwise: c.Expr) -> c.Expr:
    if isinstance(condition, c.Const):
        return then if condition.value else otherwise
    return c.Choice(condition, then, otherwise, types.hull(then.type, otherwise.type))


def as_number(expr: c.Expr) -> c.Expr:
    """1 for true and 0 for false; any other value as it is."""
    return choice(expr, whole(1), whole(0)) if cast(Scalar, expr.type).kind == "bool" else expr


class Bindings:
    """Names values in the order of their evaluation, so that each may be used many times."""

    def __init__(self) -> None:
        self.pairs: list[tuple[c.Local, c.Expr]] = []

    def name(self, value: c.Expr, name: str = "value") -> c.Expr:
        if isinstance(value, c.Const | c.Local):
            return value
        local = c.Local(name, value.type)
        self.pairs.append((local, value))
        return local

    def around(self, body: c.Expr) -> c.Expr:
        return c.Let(tuple(self.pairs), body, body.type) if self.pairs else body

    def statements(self) -> list[c.Statement]:
        return [c.Bind(local, value) for local, value in self.pairs]


def using(value: c.Expr, body: Callable[[c.Expr], c.Expr]) -> c.Expr:
    bindings = Bindings()
    return bindings.around(body(bindings.name(value)))


def list_of(items: Sequence[c.Expr]) -> c.Expr:
    type_ = ListType(functools.reduce(types.hull, (item.type for item in items)), len(items))
    if all(isinstance(item, c.Const) for item in items):
        return const(tuple(cast(c.Const, item).value for item in items), type_)
    return c.ListOf(tuple(items), type_)


def item(items: c.Expr, index: c.Expr) -> c.Expr:
    if isinstance(items, c.Const) and isinstance(index, c.Const):
        return const(cast(tuple[Value, ...], items.value)[cast(int, index.value) - 1], item_type(items))
    return c.Item(items, index, item_type(items))


def spread(items: c.Expr) -> list[c.Expr]:
    """The items of a list that is a `Const` or a `Local`."""
    return [item(items, whole(position + 1)) for position in range(length(items))]


def equal(left: c.Expr, right: c.Expr) -> c.Expr:
    if isinstance(left.type, Scalar):
        return op("==", left, right)
    bindings = Bindings()
    pairs = zip(spread(bindings.name(left)), spread(bindings.name(right)), strict=True)
    return bindings.around(conjunction(*(equal(a, b) for a, b in pairs)))


def checked(value: c.Expr, allowed: Type, site: c.Site, details: Sequence[c.Expr] = ()) -> c.Expr:
    """`value`, or a fault if it is outside `allowed`."""
    if types.within(value.type, allowed) and types.size(allowed) != 0:
        return value
    if isinstance(allowed, ListType):
        return using(value, lambda v: list_of([checked(i, allowed.item, site, details) for i in spread(v)]))
    low = intervals.interval("max", interval(value), (allowed.low, None))[0]
    high = intervals.interval("min", interval(value), (None, allowed.high))[1]
    hopeless = low is not None and high is not None and low > high
    type_ = allowed if hopeless or allowed.only else types.narrowed(allowed, low, high)
    return c.Check(value, allowed, site, tuple(details), type_)


def divided(operator: Literal["//", "%"], left: c.Expr, right: c.Expr, site: c.Site) -> c.Expr:
    if not types.contains(right.type, 0):
        return op(operator, left, right)
    bindings = Bindings()
    left, right = bindings.name(left), bindings.name(right)
    if isinstance(right, c.Const):
        return bindings.around(c.Fail(site, (), types.number(0, 0)))
    result = op(operator, left, right)
    return bindings.around(choice(op("==", right, whole(0)), c.Fail(site, (), result.type), result))


def fold(
    kind: Literal["all", "any", "sum", "min", "max"],
    binders: Sequence[tuple[c.Local, c.Expr]],
    where: c.Expr,
    body: c.Expr,
    empty: c.Site,
) -> c.Expr:
    turns = math.prod(length(items) for _, items in binders)
    every_turn = known(where) is True
    type_ = body.type
    if kind in ("all", "any"):
        type_ = BOOL
    elif kind == "sum":
        type_ = types.number(*intervals.interval("*", interval(body), (turns if every_turn else 0, turns)))
    may_be_empty = kind in ("min", "max") and not (turns and every_turn)
    return c.Fold(kind, tuple(binders), where, body, empty if may_be_empty else None, type_)
