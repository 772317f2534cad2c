"""Terms are simplified without a change of value, and only impossible faults are ruled out."""

import itertools
import random
from pathlib import Path

import pytest

import rulespec
from rulespec.ir.intervals import APPLY
from rulespec.native import loops, simplify
from rulespec.native.emit_moves import Moves
from rulespec.native.emit_values import Values
from rulespec.native.lookup_tables import Tables
from rulespec.native.term import FALSE, const, given

RULES = Path(__file__).parent.parent / "rules"
X, Y = given("x", -4, 5), given("y", 0, 3)
POINTS = list(itertools.product(range(-4, 6), range(4)))


def number(source, depth):
    """A term, and the values that it must have at `POINTS`."""
    kind = source.choice(["x", "y", "const"] if not depth else ["+", "-", "*", "min", "max", "//", "%", "if"])
    if kind in ("x", "y"):
        return (X, [x for x, _ in POINTS]) if kind == "x" else (Y, [y for _, y in POINTS])
    if kind == "const":
        value = source.randint(-5, 6)
        return const(value), [value] * len(POINTS)
    (a, left), (b, right) = (number(source, source.randrange(depth)) for _ in "ab")
    if kind == "if":
        test, truths = truth(source, depth - 1)
        return simplify.select(test, a, b), [
            p if t else q for t, p, q in zip(truths, left, right, strict=True)
        ]
    if kind in ("//", "%"):
        b, right = simplify.select(simplify.compare("==", b, const(0)), const(2), b), [n or 2 for n in right]
    return simplify.BINARY[kind](a, b), list(map(APPLY[kind], left, right))


def truth(source, depth):
    kind = source.choice(["<=", "=="] + (["not", "and", "or"] * 2 if depth else []))
    part = number if kind in ("<=", "==") else truth
    (a, left), (b, right) = (part(source, max(0, depth - 1)) for _ in "ab")
    if kind == "not":
        return simplify.negate(a), [not value for value in left]
    if kind in ("and", "or"):
        return simplify.junction(kind, [a, b]), list(map(min if kind == "and" else max, left, right))
    return simplify.compare(kind, a, b), list(map(APPLY[kind], left, right))


def values_of(term):
    def value(part, x, y):
        args = [value(arg, x, y) for arg in part.args]
        ways = {"not": lambda a: not a, "and": min, "or": max, "if": lambda t, a, b: a if t else b, **APPLY}
        found = ways[part.op](*args) if args else {X: x, Y: y}.get(part, part.low)
        assert part.low <= found <= part.high
        return found

    return [value(term, x, y) for x, y in POINTS]


def test_simplifying_keeps_values_and_bounds():
    source = random.Random(0)
    for _ in range(600):
        term, wanted = number(source, 4)
        assert values_of(term) == wanted


def test_pruning_keeps_every_fault():
    class NoTables(Tables):
        def never(self, condition):
            return False

    source, shortened = random.Random(1), 0
    for _ in range(600):
        term, wanted = truth(source, 3)
        pruned = loops.pruned(term, NoTables())
        assert values_of(pruned) == wanted
        shortened += pruned is not term
    assert shortened


@pytest.mark.parametrize(
    ("name", "safe"),
    [("pachisi", True), (RULES / "pachisi.rules", True), (RULES / "flawed/overshoot.rules", False)],
)
def test_guards_are_left_untried_only_where_they_cannot_fault(name, safe):
    assert (Moves(Values(rulespec.load(name).game)).fault is FALSE) == safe
