"""Bounds the error of cutting off counters that a result is tangled with, as when it compares two totals."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from rulespec.ir import build, traversal, types
from rulespec.ir import core as c
from rulespec.markov.counters import Counters
from rulespec.markov.space import graph as g


def watching_the_cut(game: c.Game, counters: Counters, cut_at: int) -> c.Game:
    """With one more result: whether a counter has got so far that a tangled result may be wrong."""
    cells = (
        c.Read(variable, tuple(map(build.const, at, variable.indexes)), False, variable.type)
        for variable in game.variables
        if variable in counters.cut
        for at in variable.positions()
    )
    past = build.disjunction(*(build.op("<=", build.whole(cut_at), cell) for cell in cells))
    return replace(game, results=(*game.results, c.Function("past the cut", (), past)))


class Polynomial(NamedTuple):
    """A size of at most `factor * (1 + x) ** degree`, where no counter is further from 0 than x."""

    factor: int
    degree: int


def size_of(result: c.Function, counters: Counters) -> Polynomial | None:
    """None if it reads a number without an end that is no counter."""
    if any(types.size(v.type) is None for v in traversal.effects(result).reads - counters.folds.keys()):
        return None
    return _size(result, ())


@functools.lru_cache(maxsize=1024)
def _size(function: c.Function, args: tuple[Polynomial, ...]) -> Polynomial:
    return _of(function.body, dict(zip(function.parameters, args, strict=False)))


def _of(expr: c.Expr, env: Mapping[c.Expr, Polynomial]) -> Polynomial:
    type_ = expr.type
    while isinstance(type_, types.ListType):
        type_ = type_.item
    if type_.low is not None and type_.high is not None:
        return Polynomial(max(-type_.low, type_.high), 0)
    if isinstance(expr, c.Read | c.Local):
        return env.get(expr, Polynomial(1, 1))
    if isinstance(expr, c.Call):
        return _size(expr.function, tuple(_of(arg, env) for arg in expr.args))
    if isinstance(expr, c.Let | c.Fold):
        inner, bound = dict(env), expr.bindings if isinstance(expr, c.Let) else expr.binders
        for local, value in bound:
            inner[local] = _of(value, inner)
        turns = math.prod(build.length(items) for _, items in bound) if isinstance(expr, c.Fold) else 1
        body = _of(expr.body, inner)
        return body._replace(factor=body.factor * turns)
    parts = [_of(part, env) for part in traversal.parts(expr) if isinstance(part, c.Expr)]
    if isinstance(expr, c.Op) and expr.operator == "*":
        return Polynomial(parts[0].factor * parts[1].factor, parts[0].degree + parts[1].degree)
    return Polynomial(sum(part.factor for part in parts), max((part.degree for part in parts), default=0))


def factor(size: Polynomial, graph: g.Graph, longest: Fraction) -> Fraction:
    """A mean is off by at most this times the chance of the cut. Above degree 0, play must always finish.

    Once past its fold, a counter rises by at most `stride` in each of T steps. Where no play is expected to
    last more than `longest` steps, the mean of T ** d is at most d! * longest ** d (Khasminskii's lemma).
    """
    folds, degree = graph.store.folding.folds.values(), size.degree
    reach = 1 + max(abs(start) + lap for start, lap in folds)
    reach += max(-min(0, v.type.low or 0) for v in graph.store.folding.folds)
    stride = max(max(laps, default=0) for laps in graph.laps) * max(lap for _, lap in folds)
    moment = 2**degree * (reach**degree + math.factorial(degree) * (stride * (1 + longest)) ** degree)
    return Fraction(2 * size.factor * moment)
