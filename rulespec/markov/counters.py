"""Finds the counters that can be folded, by abstract interpretation over ultimately periodic values.

A counter is a number with no upper end that play only adds to, or sets afresh. Its true value is its folded
one plus some laps, and it has laps only while it is at or past the fold's start. Each expression is either
*steady*, the same whatever the laps; or *grows* by a fixed amount for each lap; or is *tangled*.
Play must be steady. A result that grows is a sum of rewards.
"""

from __future__ import annotations

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import assert_never, cast

from rulespec.deadline import tick
from rulespec.ir import build, intervals, traversal
from rulespec.ir import core as c
from rulespec.ir.types import Scalar
from rulespec.markov.space.folding import Fold, Folding

_Variables = frozenset[c.Variable]
# A fold that starts later, or has longer laps, makes no game small enough.
_FURTHEST = 10**7


@dataclass(frozen=True)
class Counters:
    """`growing` has the counters that each result grows with, and `tangled` those that it is tangled with."""

    folds: Mapping[c.Variable, Fold]
    growing: Mapping[c.Function, _Variables]
    tangled: Mapping[c.Function, _Variables]

    @property
    def cut(self) -> _Variables:
        return frozenset().union(*self.tangled.values())

    def folding(self, cut_at: int = 0) -> Folding:
        """A tangled result is right wherever its counters are below `cut_at`."""
        late = {v: self.folds[v]._replace(start=max(cut_at, self.folds[v].start)) for v in self.cut}
        return Folding({**self.folds, **late}, self.cut.union(*self.growing.values()))


def counters(game: c.Game, kept: Iterable[c.Variable] = ()) -> Counters:
    """The variables in `kept` stay as they are."""
    endless = {v for v in game.variables if v.type.high is None and v.type.low is not None} - set(kept)
    while endless:
        try:
            return _Analysis(game, frozenset(endless)).run()
        except _Tangled as tangle:
            endless -= tangle.counters
    return Counters({}, {}, {})


class _Tangled(Exception):
    def __init__(self, counters: _Variables) -> None:
        super().__init__()
        self.counters = counters


@dataclass(frozen=True, eq=False)
class _Growth:
    """Adding 1 to a counter adds a multiple of `unit`, on average over a lap.

    If it never falls, `past(n)` is how high a cell that it grows with must be for the value to be above n.
    """

    counters: _Variables
    unit: Fraction
    past: Callable[[int], int] | None

    def above(self, needed: Callable[[int], int] | None) -> _Growth:
        """For a value that is above n whenever this one is above `needed(n)`."""
        past = self.past
        return replace(self, past=(lambda n: past(needed(n))) if past and needed else None)

    def plus(self, least: int | None) -> _Growth:
        return self.above(None if least is None else lambda n: n - least)


_Value = _Growth | None
_Locals = Mapping[c.Local, _Value]


def _joined(values: Iterable[_Value]) -> _Value:
    if not (found := [value for value in values if value]):
        return None
    pasts = [value.past for value in found if value.past]
    unit = Fraction(
        math.gcd(*(v.unit.numerator for v in found)), math.lcm(*(v.unit.denominator for v in found))
    )
    past = functools.cache(lambda n: max(each(n) for each in pasts)) if len(pasts) == len(found) else None
    return _Growth(frozenset().union(*(value.counters for value in found)), unit, past)


class _Analysis:
    def __init__(self, game: c.Game, endless: _Variables) -> None:
        self.game, self.endless = game, endless
        self.starts = {variable: cast(int, variable.type.low) for variable in endless}
        self.laps: dict[c.Variable, int] = defaultdict(lambda: 1)
        self.reset: set[c.Variable] = set()
        # Those that must never be set afresh, since their laps count.
        self.summed: set[c.Variable] = set()
        self._call = functools.cache(self._called)
        self._run = functools.cache(lambda procedure: self._block(procedure.body))

    def run(self) -> Counters:
        game = self.game
        self._steady(game.finish, {})
        for action in game.actions.values():
            for function in action.deciding:
                self._steady(function.body, {})
            self._run(action.procedure)
        growing, tangled = {}, {}
        for result in game.results:
            try:
                if growth := self._of(result.body, {}):
                    growing[result] = growth.counters
            except _Tangled:
                effects = traversal.effects(result)
                if effects.faults:
                    raise
                tangled[result] = effects.reads & self.endless
        if lost := self.reset & self.summed.union(*growing.values(), *tangled.values()):
            raise _Tangled(frozenset(lost))
        return Counters({v: Fold(start, self.laps[v]) for v, start in self.starts.items()}, growing, tangled)

    # Statements. Every local that one binds is steady.

    def _block(self, block: c.Block) -> None:
        just_bound: dict[c.Expr, c.Expr] = {}
        for line in block:
            if isinstance(line, c.Store) and line.variable in self.endless:
                self._stored(line, line.value, just_bound)
            elif isinstance(line, c.If):
                self._steady(line.condition, {})
                self._block(line.then)
                self._block(line.otherwise)
            else:
                for part in traversal.parts(line):
                    if isinstance(part, c.Expr):
                        self._steady(part, {})
                if isinstance(line, c.For):
                    self._block(line.body)
                elif isinstance(line, c.Run):
                    self._run(line.procedure)
            just_bound = {**just_bound, line.local: line.value} if isinstance(line, c.Bind) else {}

    def _stored(self, store: c.Store, value: c.Expr, bound: Mapping[c.Expr, c.Expr]) -> None:
        if isinstance(value, c.Choice):
            self._steady(value.condition, {})
            for branch in (value.then, value.otherwise):
                self._stored(store, branch, bound)
            return
        terms = _terms(value)
        own = next((term for term in terms if _is_cell(term, store, bound)), None)
        if own is None:
            self.reset.add(store.variable)
        else:
            terms.remove(own)
            if any((low := build.interval(term)[0]) is None or low < 0 for term in terms):
                raise _Tangled(frozenset([store.variable]))
        for term in terms if own else [value]:
            self._steady(term, {})

    # Expressions

    def _steady(self, expr: c.Expr, env: _Locals) -> None:
        if growth := self._of(expr, env):
            raise _Tangled(growth.counters)

    def _called(self, function: c.Function, args: tuple[_Value, ...]) -> _Value:
        return self._of(function.body, dict(zip(function.parameters, args, strict=True)))

    def _of(self, expr: c.Expr, env: _Locals) -> _Value:
        tick()
        match expr:
            case c.Const() | c.Fail():
                return None
            case c.Local():
                return env.get(expr)
            case c.Read():
                self._all_steady(expr.indexes, env)
                is_counter = expr.variable in self.endless
                return (
                    _Growth(frozenset([expr.variable]), Fraction(1), lambda n: n + 1) if is_counter else None
                )
            case c.Op():
                return self._operated(expr, self._of(expr.left, env), self._of(expr.right, env))
            case c.Not() | c.Junction():
                return self._all_steady(cast(Sequence[c.Expr], traversal.parts(expr)), env)
            case c.Choice():
                self._steady(expr.condition, env)
                return _joined([self._of(expr.then, env), self._of(expr.otherwise, env)])
            case c.Let():
                inner = dict(env)
                for local, value in expr.bindings:
                    inner[local] = self._of(value, inner)
                return self._of(expr.body, inner)
            case c.ListOf():
                return _joined([self._of(item, env) for item in expr.items])
            case c.Item():
                self._steady(expr.index, env)
                return self._of(expr.items, env)
            case c.Fold():
                return self._folded(expr, env)
            case c.Call():
                return self._call(expr.function, tuple(self._of(arg, env) for arg in expr.args))
            case c.Can():
                return self._all_steady([guard.body for guard in expr.guards], {})
            case c.After():
                self._all_steady(expr.args, env)
                self._run(expr.procedure)
                return self._all_steady([expr.value.body], {})
            case c.Check():
                return self._checked(self._of(expr.value, env), expr.allowed)
            case c.Mark():
                return self._of(expr.value, env)
        assert_never(expr)

    def _all_steady(self, exprs: Iterable[c.Expr], env: _Locals) -> _Value:
        for expr in exprs:
            self._steady(expr, env)
        return None

    def _checked(self, value: _Value, allowed: Scalar) -> _Value:
        if value:
            self._past(value, allowed.low if allowed.high is None else allowed.high)
        return value if allowed.high is None else None

    def _folded(self, fold: c.Fold, env: _Locals) -> _Value:
        inner = dict(env)
        for local, items in fold.binders:
            inner[local] = self._of(items, inner)
        self._steady(fold.where, inner)
        if fold.kind != "sum":
            return self._all_steady([fold.body], inner)
        body, low = self._of(fold.body, inner), build.interval(fold.body)[0]
        return body and body.plus(0 if low is not None and low >= 0 else None)

    def _operated(self, op: c.Op, left: _Value, right: _Value) -> _Value:
        if not (both := _joined([left, right])):
            return None
        if op.operator == "+":
            lows = build.interval(op.right)[0], build.interval(op.left)[0]
            return _joined(side and side.plus(low) for side, low in zip((left, right), lows, strict=True))
        other = op.right if left else op.left
        low, high = build.interval(other)
        if left and right and _one_cell(op.left, op.right) and op.operator in (*intervals.COMPARING, "-"):
            self.summed |= both.counters
            return None
        if op.operator == "-":
            return both.plus(None if right or high is None else -high)
        if left and right:
            raise _Tangled(both.counters)
        if op.operator == "*":
            scaled = replace(both, unit=both.unit * abs(low)) if low is not None and low == high else both
            return scaled.above((lambda n: max(n, 0)) if low is not None and low >= 0 else None)
        if op.operator in ("//", "%"):
            if right or low is None or low != high or low <= 0:
                raise _Tangled(both.counters)
            return self._divided(both, low, op.operator == "//")
        self._past(both, high)
        return both if op.operator == "max" else None

    def _divided(self, value: _Growth, divisor: int, keeps_growing: bool) -> _Value:
        unit = value.unit / divisor
        for variable in value.counters:
            self.laps[variable] = math.lcm(self.laps[variable], unit.denominator)
            if self.laps[variable] > _FURTHEST:
                raise _Tangled(value.counters)
        return replace(value, unit=unit).above(lambda n: (n + 1) * divisor) if keeps_growing else None

    def _past(self, value: _Growth, limit: int | None) -> None:
        """Start the folds so late that any lap puts the value above a limit."""
        if limit is None or not value.past or (start := value.past(limit)) > _FURTHEST:
            raise _Tangled(value.counters)
        for variable in value.counters:
            self.starts[variable] = max(self.starts[variable], start)


def _terms(value: c.Expr) -> list[c.Expr]:
    is_sum = isinstance(value, c.Op) and value.operator == "+"
    return (
        [term for part in traversal.parts(value) for term in _terms(cast(c.Expr, part))]
        if is_sum
        else [value]
    )


def _is_cell(expr: c.Expr, store: c.Store, bound: Mapping[c.Expr, c.Expr]) -> bool:
    """`bound` has the locals that were bound since the state last changed."""
    if not isinstance(expr, c.Read) or expr.old or expr.variable is not store.variable:
        return False
    return all(
        _same(a, b) or _same(a, bound.get(b, b)) for a, b in zip(expr.indexes, store.indexes, strict=True)
    )


def _one_cell(a: c.Expr, b: c.Expr) -> bool:
    """Whether both read one cell, now or before the step. Their laps are then the same."""
    reads = isinstance(a, c.Read) and isinstance(b, c.Read) and a.variable is b.variable
    return reads and all(map(_same, cast(c.Read, a).indexes, cast(c.Read, b).indexes))


def _same(a: c.Expr, b: c.Expr) -> bool:
    match a, b:
        case c.Const(), c.Const():
            return a.value == b.value
        case c.Read(), c.Read():
            return a.old == b.old and _one_cell(a, b)
        case c.Check(), c.Check():
            return _same(a.value, b.value)
        case c.Call(), c.Call():
            return a.function is b.function and all(map(_same, a.args, b.args))
    return a is b
