"""Sorts the ways that a roll or pick can come out into classes that the rules cannot tell apart.

Two dice that are only ever added up have 11 classes, not 36, and ten dice have 51, not 60 million.
"""

from __future__ import annotations

import bisect
import functools
import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, cast

from rulespec.deadline import tick
from rulespec.ir import core as c
from rulespec.ir import traversal, types
from rulespec.ir.intervals import APPLY, COMPARING
from rulespec.ir.types import Value
from rulespec.markov.space.lanes import Crowded
from rulespec.runtime.pygen import Translator

MOST_ROLLS = 2_000_000
_SUMMARY_WORK = 10_000

Rolled = tuple[int, ...]
Cells = dict[int, Value]


def classes(draw: c.Roll | c.Pick, scope: c.Procedure) -> list[tuple[Any, int]]:
    """One value from each class, and the ways to draw that class. Raises `Crowded`."""
    every: list[tuple[Any, int]]
    if isinstance(draw, c.Roll):
        every = list(rolls(draw.dice, order_matters(draw.local, scope.body)))
    else:
        every = [(value, 1) for value in draw.values]
    seen = _Uses(draw.local, scope.body, most_states=max(1, _SUMMARY_WORK // len(every)))
    if seen.in_order:
        return every
    translator = Translator()
    summaries = [(translator.expression(expr, [local]), states) for expr, local, states in seen.summaries]
    found: dict[object, list[Any]] = {}
    for value, ways in every:
        tick()
        told = [_outcome(get, state, value) for get, states in summaries for state in states]
        told += [side(value) for side in seen.sides]
        found.setdefault((tuple(sorted(value)) if seen.in_any_order else (), *told), [value, 0])[1] += ways
    return [(value, ways) for value, ways in found.values()]


def order_matters(roll: c.Local, code: Sequence[traversal.Node]) -> bool:
    return _Uses(roll, code, most_states=0).in_order


def _outcome(summary: Callable[..., Any], state: Cells, rolled: Rolled) -> object:
    try:
        return summary(state, state, rolled)
    except c.Fault:
        return None


def roll_count(dice: c.Dice, in_order: bool) -> int:
    faces = len(set(dice.faces))
    return int(faces**dice.count) if in_order else math.comb(faces + dice.count - 1, dice.count)


def rolls(dice: c.Dice, in_order: bool) -> Iterator[tuple[Rolled, int]]:
    """Each roll and its ways. Unless `in_order`, one order of its dice stands for all. Raises `Crowded`."""
    faces = Counter(dice.faces)
    if roll_count(dice, in_order) > MOST_ROLLS:
        raise Crowded(MOST_ROLLS)
    if in_order:
        for rolled in itertools.product(faces, repeat=dice.count):
            tick()
            yield rolled, math.prod(map(faces.__getitem__, rolled))
        return
    for rolled in itertools.combinations_with_replacement(faces, dice.count):
        tick()
        orders = math.factorial(dice.count) // math.prod(map(math.factorial, Counter(rolled).values()))
        yield rolled, orders * math.prod(map(faces.__getitem__, rolled))


class _Uses:
    """How a draw is used, through every call that it is passed to.

    A summary is an expression of the draw alone, or of it and cells that have at most `most_states` values
    between them. It is noted with those states, and not looked into. Where the draw is compared with
    something else, each of `sides` says how it lies among the values which that can have.
    """

    def __init__(self, local: c.Local, code: Sequence[traversal.Node], most_states: int) -> None:
        self.in_order = self.in_any_order = False
        self.sides: list[Callable[[int], object]] = []
        self.summaries: list[tuple[c.Expr, c.Local, list[Cells]]] = []
        self._most_states = most_states
        self._seen: set[tuple[traversal.Node, c.Local]] = set()
        self._visit(code, local)

    def _visit(self, nodes: Sequence[traversal.Node], local: c.Local) -> None:
        for node in nodes:
            if (node, local) in self._seen:
                continue
            self._seen.add((node, local))
            if node is local:
                self.in_order = True
            elif isinstance(node, c.Expr) and local not in (free := traversal.free_locals(node)):
                continue
            elif isinstance(node, c.Expr) and len(free) == 1 and (states := _states(node, self._most_states)):
                self.summaries.append((node, local, states))
            else:
                self._look_inside(node, local)

    def _look_inside(self, node: traversal.Node, local: c.Local) -> None:
        inner = [part for part in traversal.parts(node) if not isinstance(part, c.Function | c.Procedure)]
        if isinstance(node, c.Call | c.Run):
            callee = node.function if isinstance(node, c.Call) else node.procedure
            for parameter, arg in zip(callee.parameters, node.args, strict=True):
                if arg is local:
                    self._visit(traversal.parts(callee), parameter)
            inner = [arg for arg in node.args if arg is not local]
        elif isinstance(node, c.Check | c.Fail):
            # Their details only word a message.
            inner = [node.value] if isinstance(node, c.Check) else []
        elif isinstance(node, c.Op) and (side := _side(node, local)):
            self.sides.append(side)
            inner = [node.right if node.left is local else node.left]
        elif isinstance(node, c.Fold) and _orderless(node):
            self.in_any_order |= any(items is local for _, items in node.binders)
            inner = [*(items for _, items in node.binders if items is not local), node.where, node.body]
        self._visit(inner, local)


def _side(op: c.Op, local: c.Local) -> Callable[[int], object] | None:
    if op.operator not in COMPARING or local not in (op.left, op.right):
        return None
    if (values := _possible(op.right if op.left is local else op.left)) is None:
        return None
    if op.operator in ("==", "!="):
        return lambda value: value if value in values else None
    ties_go_low = (op.operator == "<=") == (op.left is local)
    return functools.partial(bisect.bisect_left if ties_go_low else bisect.bisect_right, sorted(values))


@functools.lru_cache(maxsize=1024)
def _possible(expr: c.Expr) -> frozenset[int] | None:
    """All the values that a number may have, and perhaps more, unless they are too many."""
    match expr:
        case c.Fail():
            return frozenset()
        case c.Item(items=c.Const(value=tuple(items))):
            return frozenset(cast(tuple[int, ...], items))
        case c.Call(function=c.Function(body=inner)) | c.Let(body=inner) | c.Mark(value=inner):
            return _possible(inner)
        case c.Choice() if (a := _possible(expr.then)) is not None and (
            b := _possible(expr.otherwise)
        ) is not None:
            return a | b
        case c.Op(operator="+" | "-" | "*") if (a := _possible(expr.left)) and (b := _possible(expr.right)):
            if len(a) * len(b) <= _SUMMARY_WORK:
                return frozenset(itertools.starmap(APPLY[expr.operator], itertools.product(a, b)))
    size = types.size(expr.type)
    return (
        None
        if size is None or size > _SUMMARY_WORK
        else frozenset(cast(Sequence[int], types.values(expr.type)))
    )


def _states(expr: c.Expr, most: int) -> list[Cells]:
    """Every way to fill the cells that an expression reads, unless there are too many."""
    effects = traversal.effects(expr)
    cells = {cell: variable.type for variable in effects.reads for cell in variable.cells}
    if effects.old_reads or math.prod(types.size(type_) or most + 1 for type_ in cells.values()) > most:
        return []
    return [
        dict(zip(cells, row, strict=True)) for row in itertools.product(*map(types.values, cells.values()))
    ]


def _orderless(fold: c.Fold) -> bool:
    """A fold that stops early meets a fault in some orders and not in others."""
    return fold.kind not in ("all", "any") or not traversal.effects(fold).faults
