"""Writes the code that finds legal moves. A move with its arguments goes by its number among them all."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rulespec.ir import core as c
from rulespec.native import loops, simplify
from rulespec.native.emit_draws import Draws
from rulespec.native.emit_values import Values
from rulespec.native.llvm_writer import Array
from rulespec.native.term import FALSE, MOST_BITS, TRUE, ZERO, Term, const, given, work
from rulespec.native.translation import Guard
from rulespec.runtime.autoplay import first_numbers

_WORTH_PUTTING_OFF = 12
_WORTH_LISTING = 40


@dataclass(frozen=True)
class Level:
    """One parameter's loop: its masks, and the conditions to test once the parameter has its value.

    An inner loop too long for a mask goes through a list of the turns that meet its `own` conditions.
    """

    turn: Term
    masks: list[Term]
    tests: list[Term]
    own: list[Term]


@dataclass(frozen=True)
class Move:
    """`opening` needs no argument. `costly` is the part of the guard that is put off to the last."""

    action: c.Action
    guard: Guard
    numbers: range
    by: Term
    rank: Term
    opening: list[Term]
    levels: list[Level]
    costly: Term

    @property
    def number(self) -> Term:
        found = ZERO
        for turn in self.guard.turns:
            found = simplify.add(simplify.multiply(found, const(turn.size)), turn)
        return simplify.add(found, const(self.numbers.start))


class Moves:
    """`fault` is whether any guard faults for any arguments, or the `by` or rank of any legal move.

    It is tested apart from the draw, and is plain false wherever the guards are shown not to fault.
    Only so can the draw leave most guards untried.
    """

    def __init__(self, values: Values) -> None:
        self._values, self._code = values, values.code
        self.all: list[Move] = []
        firsts, faults = first_numbers(values.game), []
        for action, (first, end) in zip(values.game.moves, itertools.pairwise(firsts), strict=True):
            if first < end and action.by:
                guard = values.symbolic.guard(action.guard)
                by, by_fault = values.symbolic.call(action.by, guard.args)
                rank, rank_fault = (
                    values.symbolic.call(action.rank, guard.args) if action.rank else (ZERO, FALSE)
                )
                fault = simplify.either(
                    guard.fault, simplify.both(guard.legal, simplify.either(by_fault, rank_fault))
                )
                faults.append(guard.somewhere(values.pruned(fault)))
                if guard.legal is not FALSE:
                    self.all.append(Move(action, guard, range(first, end), by, rank, *self._arranged(guard)))
        self.fault = simplify.either(*faults)
        self.count = firsts[-1]
        self._ranked = any(move.rank is not ZERO for move in self.all)

    def _arranged(self, guard: Guard) -> tuple[list[Term], list[Level], Term]:
        """Each condition goes to the outermost loop that it can."""
        planner, turns = self._values.planner, [turn for turn in guard.turns if not turn.is_const]

        def depth(term: Term) -> int:
            return max((n for n, turn in enumerate(turns, 1) if term.uses(turn)), default=0)

        conditions: list[list[Term]] = [[] for _ in range(len(turns) + 1)]
        for condition in guard.legal.parts("and"):
            conditions[depth(condition)].append(condition)
        costly = (
            [t for t in conditions[-1] if work(planner.plan(t), _WORTH_PUTTING_OFF) > _WORTH_PUTTING_OFF]
            if turns
            else []
        )
        conditions[-1] = [t for t in conditions[-1] if t not in costly]
        tests, levels = [conditions[0]], []
        for level, turn in enumerate(turns):
            masks, rest = planner.sieve(turn, conditions[level + 1])
            for mask in masks:
                # A mask that is empty saves the loops between, too.
                if depth(mask) < level:
                    tests[depth(mask)].append(simplify.less(ZERO, mask))
            own = [
                test
                for test in (rest if level and turn.size > MOST_BITS else ())
                if test.free == turn.free and work(planner.plan(test), _WORTH_LISTING) <= _WORTH_LISTING
            ]
            if not all(end.is_const for end in loops.ends(turn, rest)):
                own = []
            tests.append(rest := [test for test in rest if test not in own])
            levels.append(Level(turn, masks, rest, own))
        return tests[0], levels, simplify.both(*costly)

    def candidates(self) -> Iterator[Move]:
        """For each move, opens loops over the arguments that pass all but the costly part of its guard."""
        for move in self.all:
            with contextlib.ExitStack() as loops_:
                loops_.enter_context(self._values.when(simplify.both(*move.opening)))
                lists = [
                    self._values.listed(level.turn, level.own) if level.own else None for level in move.levels
                ]
                for level, listed in zip(move.levels, lists, strict=True):
                    loops_.enter_context(self._values.each(level.turn, level.masks, level.tests, listed))
                yield move

    def numbered(self, number: str, among: Sequence[Move] | None = None) -> Iterator[Move]:
        """For each move, opens the branch for a number that is one of its own, and binds its arguments."""
        values, end = self._values, self._code.label()
        whole = given(number, -1, self.count)
        for move in self.all if among is None else among:
            first, stop = const(move.numbers.start), const(move.numbers.stop)
            with values.when(simplify.both(simplify.compare("<=", first, whole), simplify.less(whole, stop))):
                rest = given(values.word(simplify.subtract(whole, first)), 0, len(move.numbers) - 1)
                for turn in reversed(move.guard.turns):
                    values.bind(turn, values.word(simplify.divide("%", rest, const(turn.size))))
                    rest = values.fixed(simplify.divide("//", rest, const(turn.size)))
                yield move
                self._code.jump(end)
        self._code.place(end)

    def draw(self, draws: Draws, lot: str) -> str:
        """The number of the legal move with the lowest rank and then the lowest ticket, or -1.

        The lowest of the candidates is most often legal, so at first only that one meets the costly tests.
        """
        code, values = self._code, self._values
        chosen, again, end = code.slot(), code.label(), code.label()
        for term in _shared([move.guard.legal for move in self.all]):
            values.word(term)
        self._lowest(draws, lot, chosen, careful=False)
        if doubtful := [move for move in self.all if move.costly is not TRUE]:
            for move in self.numbered(code.load(chosen), doubtful):
                values.require(move.costly, again)
            code.jump(end)
            code.place(again)
            self._lowest(draws, lot, chosen, careful=True)
        code.place(end)
        return code.load(chosen)

    def _lowest(self, draws: Draws, lot: str, chosen: Array, careful: bool) -> None:
        code, values = self._code, self._values
        lowest = code.slot(-1)
        least = code.slot(max(move.rank.high for move in self.all)) if self._ranked else None
        code.store(chosen, -1)
        for move in self.candidates():
            number = values.word(move.number)
            ticket, before = draws.ticket(lot, number), code.load(lowest)
            lower = code.op(f"icmp ule i64 {ticket}, {before}")
            kept = [(lowest, ticket), (chosen, number)]
            if least:
                rank = values.word(move.rank)
                below, level = (
                    code.op(f"icmp {test} i64 {rank}, {code.load(least)}") for test in ("slt", "eq")
                )
                lower = code.op(f"select i1 {level}, i1 {lower}, i1 {below}")
                kept.append((least, rank))
            if careful:
                with code.only_if(lower), values.when(move.costly):
                    for slot, value in kept:
                        code.store(slot, value)
            else:
                for slot, value in kept:
                    code.store(slot, code.op(f"select i1 {lower}, i64 {value}, i64 {code.load(slot)}"))

    def player(self, number: str) -> Term:
        """Who makes the move of this number."""
        players = {move.by for move in self.all}
        if len(players) == 1 and not self.all[0].by.free:
            return self.all[0].by
        found = self._code.slot(0)
        for move in self.numbered(number):
            self._code.store(found, self._values.word(move.by))
        return given(self._code.load(found), min(by.low for by in players), max(by.high for by in players))


def _shared(roots: Sequence[Term]) -> list[Term]:
    """The "shared" terms under these, each after those inside it."""
    seen: dict[Term, None] = {}

    def visit(term: Term) -> None:
        if term not in seen:
            for arg in term.args:
                visit(arg)
            seen[term] = None

    for root in roots:
        visit(root)
    return [term for term in seen if term.op == "shared"]
