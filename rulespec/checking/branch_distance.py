"""Branch distance, from search-based testing: how far a state is from making a condition true."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, cast

from rulespec.ir import build, traversal
from rulespec.ir import core as c
from rulespec.ir.play import Step
from rulespec.ir.types import NUMBER, Scalar
from rulespec.runtime.machine import Machine

Distance = Callable[[Step], int]

FAR = 10**9
_ZERO, _ONE = build.whole(0), build.whole(1)


def to_condition(machine: Machine, condition: c.Expr, wanted: bool) -> Distance:
    measure = machine.compiled(_Rewriter().distance(condition, wanted))

    def distance(step: Step) -> int:
        if isinstance(step.after, c.Fault):
            return FAR
        try:
            return int(measure(step.after, step.after if step.action is machine.game.setup else step.before))
        except c.Fault:
            return FAR

    return distance


def to_state(game: c.Game, target: c.State, cells: Sequence[int]) -> Distance:
    """Numbers count by how much they differ; anything else by whether it does."""
    numeric = [(cell, game.cell_types[cell].kind == "number") for cell in cells]

    def distance(step: Step) -> int:
        if isinstance(state := step.after, c.Fault):
            return FAR
        return sum(abs(state[i] - target[i]) if number else state[i] != target[i] for i, number in numeric)

    return distance


class _Rewriter:
    """Turns a condition into a number, which is 0 just where the condition has the wanted value."""

    def __init__(self) -> None:
        self._function = functools.cache(self._rewrite_function)

    def _rewrite_function(self, function: c.Function, wanted: bool) -> c.Function:
        return replace(function, body=self.distance(function.body, wanted))

    def distance(self, expr: c.Expr, wanted: bool) -> c.Expr:
        match expr:
            case c.Const():
                return _ZERO if expr.value == wanted else build.whole(FAR // 1000)
            case c.Not():
                return self.distance(expr.operand, not wanted)
            case c.Junction():
                return self._junction(expr.stops_at, expr.operands, wanted)
            case c.Choice():
                return c.Choice(
                    expr.condition,
                    self.distance(expr.then, wanted),
                    self.distance(expr.otherwise, wanted),
                    NUMBER,
                )
            case c.Let():
                return c.Let(expr.bindings, self.distance(expr.body, wanted), NUMBER)
            case c.Call():
                return c.Call(self._function(expr.function, wanted), expr.args, NUMBER)
            case c.Fold() if all(build.length(items) for _, items in expr.binders):
                some = expr.kind == "any"
                turn = build.junction(
                    not some, [expr.where if some else build.negation(expr.where), expr.body]
                )
                kind: Literal["min", "sum"] = "min" if some == wanted else "sum"
                return replace(
                    expr, kind=kind, where=build.TRUE, body=self.distance(turn, wanted), type=NUMBER
                )
            case c.Op() if cast(Scalar, expr.left.type).kind == "number":
                if (gap := _gap(expr, wanted)) is not None:
                    return gap
        return c.Choice(expr, _ZERO if wanted else _ONE, _ONE if wanted else _ZERO, NUMBER)

    def _junction(self, stops_at: bool, operands: Sequence[c.Expr], wanted: bool) -> c.Expr:
        first = self.distance(operands[0], wanted)
        if len(operands) == 1:
            return first
        rest = self._junction(stops_at, operands[1:], wanted)
        if traversal.effects(*operands[1:]).faults:
            # The first operand may be what keeps the others from going wrong.
            skipped = build.whole(10)
            rest = c.Choice(operands[0], skipped if stops_at else rest, rest if stops_at else skipped, NUMBER)
        return c.Op("min" if stops_at == wanted else "+", first, rest, NUMBER)


def _gap(comparison: c.Op, wanted: bool) -> c.Expr | None:
    def excess(left: c.Expr, right: c.Expr, more: bool) -> c.Expr:
        difference = c.Op("+", c.Op("-", left, right, NUMBER), build.whole(more), NUMBER)
        return c.Op("max", difference, _ZERO, NUMBER)

    left, right, strict = comparison.left, comparison.right, comparison.operator == "<"
    if comparison.operator in ("<", "<="):
        return excess(left, right, strict) if wanted else excess(right, left, not strict)
    if (comparison.operator == "==") == wanted:
        return c.Op("+", excess(left, right, False), excess(right, left, False), NUMBER)
    return None
