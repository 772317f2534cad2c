"""Instruction selection for each term: by lookup table, in a vector, unrolled, or in a loop."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from rulespec.native import loops, simplify
from rulespec.native.lookup_tables import Tables
from rulespec.native.term import ARITHMETIC, LOOPS, MOST_BITS, ZERO, Term, const, node, work

_WRITTEN_OUT = 120
_FEWEST_LANES = 4
_WIDEST_SPREAD = 64
_LANE_WORK = 150
_LANE_LIMIT = 2**31


class Planner:
    def __init__(self) -> None:
        self.tables = Tables()
        self._planned: dict[Term, Term] = {}
        self._lanes: dict[tuple[Term, Term], Term | None] = {}

    def plan(self, term: Term) -> Term:
        """A term with the same value, ready for the code."""
        if term not in self._planned:
            if tabled := self.tables.tabled(term):
                found = self._over_planned(tabled)
            else:
                found = self._loop(term) if term.op in LOOPS else self._over_planned(term)
            self._planned[term] = self._planned[found] = found
        return self._planned[term]

    def _over_planned(self, term: Term) -> Term:
        return simplify.rebuilt(term, [self.plan(arg) for arg in term.args])

    def sieve(self, turn: Term, conditions: Sequence[Term]) -> tuple[list[Term], list[Term]]:
        """Masks for those conditions that can be tried for all turns at once, and the other conditions."""
        masks, in_lanes, rest = [], [], []
        for condition in conditions:
            if turn.size > MOST_BITS or not condition.uses(turn):
                rest.append(condition)
            elif (tabled := self.tables.tabled(loops.fold("mask", turn, condition))) and _small(tabled):
                masks.append(self._over_planned(tabled))
            elif turn.size >= _FEWEST_LANES and (vector := self._in_lanes(condition, turn)):
                in_lanes.append(vector)
            elif mask := self._written_out_mask(turn, condition):
                masks.append(mask)
            else:
                rest.append(condition)
        if in_lanes:
            masks.append(node("lanes", (turn, simplify.both(*in_lanes)), 0, 2**turn.size - 1))
        self._planned.update({mask: mask for mask in masks})
        return masks, rest

    def meet(self, masks: Sequence[Term]) -> Term:
        found = functools.reduce(simplify.common_bits, masks)
        self._planned[found] = found
        return found

    def _written_out_mask(self, turn: Term, condition: Term) -> Term | None:
        if not self._short(turn, condition):
            return None
        steady = simplify.either(*(part for part in condition.parts("or") if not part.uses(turn)))
        varying = simplify.either(*(part for part in condition.parts("or") if part.uses(turn)))
        mask = self.plan(loops.unrolled(loops.fold("mask", turn, varying)))
        return simplify.select(self.plan(steady), const(2**turn.size - 1), mask)

    def _short(self, turn: Term, *bodies: Term) -> bool:
        limit = _WRITTEN_OUT // turn.size
        return sum(1 + work(self.plan(body), limit) for body in bodies) <= limit

    def _loop(self, loop: Term) -> Term:
        turn, body = loop.args[:2]
        counts = loop.op == "sum" and (body.low, body.high) == (0, 1)
        if loop.op == "any" or counts:
            masks, rest = self.sieve(turn, body.parts("and"))
            in_vector = any(mask.op == "lanes" for mask in masks)
            if masks and not rest and counts:
                return node("ones", (self.meet(masks),), 0, turn.size)
            if masks and not rest and (in_vector or not self._short(turn, body)):
                return simplify.less(ZERO, self.meet(masks))
            if masks and rest and not counts:
                return node("among", (turn, self.plan(simplify.both(*rest)), self.meet(masks)), 0, 1)
        if self._short(turn, *loop.args[1:]):
            return self.plan(loops.unrolled(loop))
        return node(loop.op, (turn, *map(self.plan, loop.args[1:])), loop.low, loop.high)

    def _in_lanes(self, condition: Term, turn: Term) -> Term | None:
        found = self._vector(condition, turn)
        return found if found and work(found, _LANE_WORK) <= _LANE_WORK else None

    def _vector(self, term: Term, turn: Term) -> Term | None:
        """The term in a form that a vector can work out for all turns at once, if it has one."""
        if (term, turn) not in self._lanes:
            fits = term.low >= -_LANE_LIMIT and term.high < _LANE_LIMIT
            self._lanes[term, turn] = self._vector_of(term, turn) if fits else None
        return self._lanes[term, turn]

    def _vector_of(self, term: Term, turn: Term) -> Term | None:
        if not term.uses(turn):
            return self.plan(term)
        if (column := self._column(term, turn)) is not None:
            return simplify.lookup(column, turn)
        if term.op == "read":
            return self._spread(term, turn)
        if term.op in LOOPS and term.args[0].size <= _FEWEST_LANES:
            return self._vector(loops.unrolled(term), turn)
        if term.op in ("//", "%") and not (term.args[1].is_const and min(arg.low for arg in term.args) >= 0):
            return None
        if term.op not in ARITHMETIC and term.op not in ("not", "and", "or", "if"):
            return None
        args = [found for arg in term.args if (found := self._vector(arg, turn))]
        return node(term.op, tuple(args), term.low, term.high) if len(args) == len(term.args) else None

    def _column(self, term: Term, turn: Term) -> list[int] | None:
        """The value at each turn, if nothing else bears on it."""
        if term is turn:
            return list(range(turn.size))
        return self.tables.entries(term) if self.tables.inputs(term) == (turn,) else None

    def _spread(self, read: Term, turn: Term) -> Term | None:
        """Cells at fixed distances from each other come in one load."""
        steady, varying, pending = [], [], [read.args[0]]
        while pending:
            part = pending.pop()
            if not part.uses(turn):
                steady.append(part)
            elif part.op == "+":
                pending += part.args
            elif part.op == "*" and part.args[0].op == "+" and part.args[1].is_const:
                pending += (simplify.multiply(inner, part.args[1]) for inner in part.args[0].args)
            else:
                varying.append(part)
        column = self._column(simplify.total(varying), turn)
        if column is None or max(column) - min(column) >= _WIDEST_SPREAD:
            return None
        start = self.plan(simplify.add(simplify.total(steady), const(min(column))))
        offsets = tuple(offset - min(column) for offset in column)
        return node("spread", (start, turn), read.low, read.high, (read.data, offsets))


def _small(tabled: Term) -> bool:
    """A mask takes a whole word, so a table of them must be short to beat a vector."""
    return tabled.op != "lookup" or len(tabled.data) <= 512
