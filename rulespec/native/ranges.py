"""Value range propagation from conditions. After `n <= 84`, say, `n + 1` is at most 85."""

from __future__ import annotations

from collections.abc import Mapping
from typing import cast

from rulespec.ir import intervals
from rulespec.native.term import ARITHMETIC, Term

Span = tuple[int, int]
Ranges = Mapping[Term, Span]

_DEPTH = 5


def span_of(op: str, left: Span, right: Span) -> Span:
    return cast(Span, intervals.interval(cast(intervals.Operator, op), left, right))


def span(term: Term, facts: Ranges, depth: int = _DEPTH) -> Span:
    """Bounds on a term wherever the facts are true."""
    known = facts.get(term, (term.low, term.high))
    if not depth or known[0] == known[1]:
        return known
    if term.op in ARITHMETIC:
        return _meet(known, span_of(term.op, *(span(arg, facts, depth - 1) for arg in term.args)))
    if term.op == "not":
        low, high = span(term.args[0], facts, depth)
        return 1 - high, 1 - low
    if term.op == "if":
        maybe, then, otherwise = (span(arg, facts, depth // 2) for arg in term.args)
        either = min(then[0], otherwise[0]), max(then[1], otherwise[1])
        return _meet(known, then if maybe[0] else either if maybe[1] else otherwise)
    return known


def learn(facts: Ranges, condition: Term, truth: bool) -> dict[Term, Span]:
    """The facts, and what follows from the condition's being true or false."""
    found = dict(facts)
    _note(found, condition, truth)
    return found


def _note(facts: dict[Term, Span], condition: Term, truth: bool, depth: int = _DEPTH) -> None:
    if condition.op == "not":
        _note(facts, condition.args[0], not truth, depth)
    elif condition.op == ("and" if truth else "or") and depth:
        for operand in condition.args:
            _note(facts, operand, truth, depth // 2)
    elif condition.op in ("<=", "=="):
        left, right = condition.args
        a, b = span(left, facts, 2), span(right, facts, 2)
        if condition.op == "<=" and truth:
            _narrow(facts, left, (a[0], b[1]))
            _narrow(facts, right, (a[0], b[1]))
        elif condition.op == "<=":
            _narrow(facts, left, (b[0] + 1, a[1]))
            _narrow(facts, right, (b[0], a[1] - 1))
        elif truth:
            _narrow(facts, left, b)
            _narrow(facts, right, a)
        elif b[0] == b[1]:
            _narrow(facts, left, (a[0] + (a[0] == b[0]), a[1] - (a[1] == b[0])))
    facts[condition] = (int(truth), int(truth))


def _narrow(facts: dict[Term, Span], term: Term, within: Span) -> None:
    facts[term] = low, high = _meet(facts.get(term, (term.low, term.high)), within)
    if term.op == "+" and term.args[1].is_const:
        _narrow(facts, term.args[0], (low - term.args[1].low, high - term.args[1].low))


def _meet(a: Span, b: Span) -> Span:
    """Where the two have nothing in common the facts cannot all be true, and any answer is right."""
    low, high = max(a[0], b[0]), min(a[1], b[1])
    return (low, high) if low <= high else a
