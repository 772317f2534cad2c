"""Tabulates a long def or table that reads no state, so that it need not be compiled at all."""

from __future__ import annotations

import math

from rulespec.ir import build, traversal, types
from rulespec.ir import core as c
from rulespec.ir.types import Scalar, Value
from rulespec.native.term import LARGEST
from rulespec.runtime.pygen import Translator

_LONG = 150
_ENTRIES = 20_000
_MOST_WORK = 10_000_000


def listing(function: c.Function) -> tuple[list[Value], list[bool]] | None:
    """For each argument list in order, the value and whether there is a fault. None if that would not pay."""
    entries = math.prod(_range_size(parameter.type) for parameter in function.parameters)
    nodes = list(traversal.walk(function)) if 0 < entries <= _ENTRIES else []
    if len(nodes) < _LONG or not traversal.effects(function).state_free:
        return None
    if entries * _work(function, {}) > _MOST_WORK or not _range_size(function.body.type, gaps=True):
        return None
    evaluate = Translator().expression(function.body, function.parameters)
    values, faults = [], []
    for args in function.arguments():
        try:
            values.append(evaluate((), (), *args))
            faults.append(False)
        except c.Fault:
            values.append(types.first(function.body.type))
            faults.append(True)
    return values, faults


def _range_size(type_: types.Type, gaps: bool = False) -> int:
    """0 for anything but a range of machine words."""
    if not isinstance(type_, Scalar) or type_.low is None or type_.high is None or (type_.only and not gaps):
        return 0
    return (types.size(type_) or 0) if max(-type_.low, type_.high) <= LARGEST else 0


def _work(node: traversal.Node, known: dict[traversal.Node, int]) -> int:
    """At most how many nodes one evaluation visits."""
    if node not in known:
        turns = math.prod(build.length(items) for _, items in node.binders) if isinstance(node, c.Fold) else 1
        known[node] = 1 + turns * sum(_work(part, known) for part in traversal.parts(node))
    return known[node]
