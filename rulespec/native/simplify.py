"""Algebraic simplification of terms as they are made. The caller keeps results within `LARGEST`."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal

from rulespec.native.ranges import learn, span, span_of
from rulespec.native.term import FALSE, LARGEST, TRUE, ZERO, Op, Term, const, node

# Terms within this bound can be regrouped with no risk of overflow on the way.
_MODEST = 2**58
_LOOK_INSIDE = 3
# A long table builds each case on all those before it. Looking into that each time would take too long.
_WIDEST = 12


def _plain(op: Op, a: Term, b: Term) -> Term:
    return node(op, (a, b), *span_of(op, (a.low, a.high), (b.low, b.high)))


def modest(*terms: Term) -> bool:
    return all(term.low > -_MODEST and term.high < _MODEST for term in terms)


def _split(term: Term) -> tuple[Term, int]:
    """A term as something plus a constant. Constants float outward, so that equal parts are seen as equal."""
    if term.is_const:
        return ZERO, term.low
    return (term.args[0], term.args[1].low) if term.op == "+" and term.args[1].is_const else (term, 0)


def _shifted(term: Term, offset: int) -> Term:
    base, own = _split(term)
    return _plain("+", base, const(own + offset)) if own + offset else base


def add(a: Term, b: Term) -> Term:
    (x, m), (y, n) = _split(a), _split(b)
    if not modest(a, b, x, y):
        return _plain("+", a, b)
    return _shifted(x if y is ZERO else y if x is ZERO else _plain("+", x, y), m + n)


def subtract(a: Term, b: Term) -> Term:
    (x, m), (y, n) = _split(a), _split(b)
    if not modest(a, b, x, y):
        return _plain("-", a, b)
    return _shifted(x if y is ZERO else ZERO if x is y else _plain("-", x, y), m - n)


def multiply(a: Term, b: Term) -> Term:
    if a.is_const:
        a, b = b, a
    base, offset = _split(a)
    if b is TRUE:
        return a
    if b.is_const and offset and modest(_plain("*", base, b), _plain("*", a, b)):
        return _shifted(_plain("*", base, b), offset * b.low)
    return _plain("*", a, b)


def capped_product(a: Term, b: Term) -> Term:
    low, high = span_of("*", (a.low, a.high), (b.low, b.high))
    return node(
        "capped*", (a, b), min(LARGEST, max(low, -LARGEST - 1)), max(-LARGEST, min(high, LARGEST + 1))
    )


def divide(op: Literal["//", "%"], a: Term, b: Term) -> Term:
    """`b` is never zero."""
    if b.is_const and b.low > 0 and modest(a, b):
        laps = a.low // b.low
        if laps == a.high // b.low:
            return const(laps) if op == "//" else add(a, const(-laps * b.low))
        if b is TRUE:
            return a if op == "//" else ZERO
        if laps < 0:
            # The machine divides faster when nothing is negative.
            raised = _plain(op, add(a, const(-laps * b.low)), b)
            return add(raised, const(laps)) if op == "//" else raised
    if a.is_const and b.is_const and b.low:
        return const(a.low // b.low if op == "//" else a.low % b.low)
    return _plain(op, a, b)


def minimum(a: Term, b: Term) -> Term:
    return a if a.high <= b.low or a is b else b if b.high <= a.low else _plain("min", a, b)


def maximum(a: Term, b: Term) -> Term:
    return a if a.low >= b.high or a is b else b if b.low >= a.high else _plain("max", a, b)


def clamp(term: Term, low: int, high: int) -> Term:
    return minimum(maximum(term, const(low)), const(high))


def compare(op: Literal["<=", "=="], a: Term, b: Term) -> Term:
    (x, m), (y, n) = _split(a), _split(b)
    if x is y:
        return const(m <= n if op == "<=" else m == n)
    if modest(a, b, x, y):
        a, b = (const(m - n), y) if x is ZERO else (x, add(y, const(n - m)))
    if op == "==" and a.is_const:
        a, b = b, a
    found = _plain(op, a, b)
    if not found.is_const and b.is_const and (a.low, a.high) == (0, 1):
        return a if b is TRUE else negate(a)
    return b if not found.is_const and a.is_const and (b.low, b.high) == (0, 1) else found


def less(a: Term, b: Term) -> Term:
    return negate(compare("<=", b, a))


def negate(term: Term) -> Term:
    return term.args[0] if term.op == "not" else node("not", (term,), 1 - term.high, 1 - term.low)


def junction(op: Literal["and", "or"], operands: Iterable[Term]) -> Term:
    idle, stop = (TRUE, FALSE) if op == "and" else (FALSE, TRUE)
    dual: Op = "or" if op == "and" else "and"
    kept: list[Term] = []
    known: dict[Term, Term] = {}
    pending = list(operands)[::-1]
    while pending:
        operand = _knowing(pending.pop(), known)
        if operand is stop:
            return stop
        if operand.op == op and len(operand.args) <= _WIDEST:
            pending += operand.args[::-1]
        elif operand.op == "not" and 1 < len(operand.args[0].parts(dual)) <= _WIDEST:
            pending += map(negate, operand.args[0].args[::-1])
        elif operand is not idle:
            kept.append(operand)
            known.update({operand: idle, negate(operand): stop})
    return node(op, tuple(kept), 0, 1) if len(kept) > 1 else kept[0] if kept else idle


def both(*operands: Term) -> Term:
    return junction("and", operands)


def either(*operands: Term) -> Term:
    return junction("or", operands)


def _knowing(term: Term, known: Mapping[Term, Term], depth: int = _LOOK_INSIDE) -> Term:
    if term in known or not known or not depth or term.op not in ("not", "and", "or", "if", "=="):
        return known.get(term, term)
    if len(term.args) > _WIDEST:
        return term
    return rebuilt(term, [_knowing(arg, known, depth - (term.op != "not")) for arg in term.args])


def select(condition: Term, then: Term, otherwise: Term) -> Term:
    if condition.is_const:
        return then if condition.low else otherwise
    if condition.op == "not":
        return select(condition.args[0], otherwise, then)
    then = _knowing(then, dict.fromkeys((condition, *condition.parts("and")), TRUE))
    otherwise = _knowing(otherwise, dict.fromkeys((condition, *condition.parts("or")), FALSE))
    if then is otherwise:
        return then
    if min(then.low, otherwise.low) >= 0 and max(then.high, otherwise.high) <= 1:
        if otherwise.is_const:
            return either(negate(condition), then) if otherwise.low else both(condition, then)
        if then.is_const:
            return either(condition, otherwise) if then.low else both(negate(condition), otherwise)
    a, b = span(then, learn({}, condition, True), 2), span(otherwise, learn({}, condition, False), 2)
    return node("if", (condition, then, otherwise), min(a[0], b[0]), max(a[1], b[1]))


def lookup(table: Sequence[int], index: Term) -> Term:
    """The entry at `index`, which counts from 0 and is within the table."""
    if index.is_const:
        return const(table[index.low])
    low, high = min(table), max(table)
    step = table[-1] - table[-2] if len(table) > 1 else 0
    if max(-low, high) < _MODEST and all(b - a == step for a, b in itertools.pairwise(table)):
        return add(multiply(index, const(step)), const(table[0]))
    return node("lookup", (index,), int(low), int(high), tuple(map(int, table)))


def common_bits(a: Term, b: Term) -> Term:
    if a.is_const and b.is_const:
        return const(a.low & b.low)
    return node("&", (a, b), 0, min(a.high, b.high))


def total(terms: Iterable[Term]) -> Term:
    return functools.reduce(add, terms, ZERO)


BINARY: dict[str, Callable[[Term, Term], Term]] = {
    "+": add, "-": subtract, "*": multiply, "capped*": capped_product, "min": minimum, "max": maximum,
    "//": functools.partial(divide, "//"), "%": functools.partial(divide, "%"), "&": common_bits,
    "<=": functools.partial(compare, "<="), "==": functools.partial(compare, "=="),
}  # fmt: skip


def rebuilt(term: Term, args: Sequence[Term]) -> Term:
    """The term with other arguments, each of which takes only values that the one before it could."""
    if tuple(args) == term.args:
        return term
    match term.op:
        case "not":
            return negate(args[0])
        case "and" | "or":
            return junction(term.op, args)
        case "if":
            return select(*args)
        case "lookup":
            return lookup(term.data, args[0])
    if term.op in BINARY:
        return BINARY[term.op](*args)
    return node(term.op, tuple(args), term.low, term.high, term.data)
