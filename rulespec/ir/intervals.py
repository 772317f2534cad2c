"""Interval arithmetic on whole numbers. A bound of None is no bound."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Literal, assert_never

Operator = Literal["+", "-", "*", "//", "%", "min", "max", "<", "<=", "==", "!="]
Interval = tuple[int | None, int | None]

APPLY: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv, "%": operator.mod,
    "min": min, "max": max, "<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne,
}  # fmt: skip
COMPARING = ("<", "<=", "==", "!=")


def interval(op: Operator, a: Interval, b: Interval) -> Interval:
    """Bounds on `x op y` for every x in `a` and y in `b`, a divisor of zero aside. True counts as 1."""
    (a0, a1), (b0, b1) = a, b
    match op:
        case "+":
            return _both(operator.add, a0, b0), _both(operator.add, a1, b1)
        case "-":
            return _both(operator.sub, a0, b1), _both(operator.sub, a1, b0)
        case "*":
            return _product(a, b)
        case "//":
            return _quotient(a, b)
        case "%":
            return _remainder(a, b)
        case "min":
            return _both(min, a0, b0), _either(min, a1, b1)
        case "max":
            return _either(max, a0, b0), _both(max, a1, b1)
        case "<":
            return _truth(_below(a1, b0), _both(operator.le, b1, a0))
        case "<=":
            return _truth(_both(operator.le, a1, b0), _below(b1, a0))
        case "==" | "!=":
            same = a0 is not None and a0 == a1 == b0 == b1
            apart = _below(a1, b0) or _below(b1, a0)
            return _truth(same, apart) if op == "==" else _truth(apart, same)
    assert_never(op)


def _both(apply: Callable[[int, int], int], x: int | None, y: int | None) -> int | None:
    return None if x is None or y is None else apply(x, y)


def _either(apply: Callable[[int, int], int], x: int | None, y: int | None) -> int | None:
    return y if x is None else x if y is None else apply(x, y)


def _below(x: int | None, y: int | None) -> bool:
    return x is not None and y is not None and x < y


def _truth(always: int | None, never: int | None) -> Interval:
    return (1, 1) if always else (0, 0) if never else (0, 1)


def _product(a: Interval, b: Interval) -> Interval:
    corners: list[int] = []
    endless: set[int] = set()
    for x, x_side in zip(a, (-1, 1), strict=True):
        for y, y_side in zip(b, (-1, 1), strict=True):
            sign = (x_side if x is None else x) * (y_side if y is None else y)
            if sign == 0 or (x is not None and y is not None):
                corners.append(sign)
            else:
                endless.add(1 if sign > 0 else -1)
    return None if -1 in endless else min(corners), None if 1 in endless else max(corners)


def _quotient(a: Interval, b: Interval) -> Interval:
    (a0, a1), (b0, b1) = a, b
    if b0 is not None and b1 is not None and a0 is not None and a1 is not None:
        divisors = [y for y in (b0, b1, -1, 1) if y and b0 <= y <= b1]
        corners = [x // y for x in (a0, a1) for y in divisors] or [0]
        return min(corners), max(corners)
    if b0 is not None and b0 >= 0:
        return _both(min, a0, 0), _both(max, a1, 0)
    if a0 is None or a1 is None:
        return None, None
    largest = max(abs(a0), abs(a1))
    return -largest, largest


def _remainder(a: Interval, b: Interval) -> Interval:
    (a0, a1), (b0, b1) = a, b
    low = None if b0 is None else min(0, b0 + 1)
    high = None if b1 is None else max(0, b1 - 1)
    if a0 is not None and a0 >= 0:
        high = _either(min, high, a1)
    return low, high
