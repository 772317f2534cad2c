"""Bounded model checking: asks the solver for a few steps from one state that break a goal.

What it finds is only a plan. The interpreter must play it before anything is reported.
"""

from __future__ import annotations

import contextlib
from typing import NamedTuple

from rulespec.ir import core as c
from rulespec.smt.enabledness import Turn
from rulespec.smt.encoding import Script
from rulespec.smt.goals import Goal, Planned, Reach
from rulespec.smt.solver import Solver, Workspace
from rulespec.smt.symbolic import Cells, Symbolic
from rulespec.smt.symexec import Effect, merged, run
from rulespec.smt.terms import Term, TooLarge
from rulespec.smt.valuation import Valuation
from rulespec.smt.vcgen import TransitionSystem

_ALLOWANCE = 400_000
_MOST_LEMMAS = 30
# For all the steps together, in multiples of the work that one question may take.
_MOST_WORK = 6


class _Branch(NamedTuple):
    action: c.Action
    args: tuple[Symbolic, ...]
    taken: Term
    effect: Effect


def plan(system: TransitionSystem, reach: Reach) -> list[Planned] | None:
    system.terms.allowance = _ALLOWANCE
    with contextlib.suppress(TooLarge, MemoryError, RecursionError):
        return _Unrolling(system, reach).search()
    return None


class _Unrolling:
    def __init__(self, system: TransitionSystem, reach: Reach) -> None:
        self.system = system
        self.reach = reach
        self.solver = Solver(Workspace(), Script(True))
        self.steps: list[list[_Branch]] = []

    def search(self) -> list[Planned] | None:
        system, terms, evaluation = self.system, self.system.terms, self.system.evaluation
        cells = system.fixed(system.game.start if self.reach.start is None else self.reach.start)
        for _ in range(self.reach.steps):
            opening = self.reach.start is None and not self.steps
            branches = [self._setup(cells)] if opening else self._branches(cells)
            self.steps.append(branches)
            before = cells
            for branch in branches:
                cells = merged(evaluation, branch.taken, branch.effect.after, cells)
            calm = terms.all(
                terms.implies(b.taken, terms.negation(evaluation.faults(b.effect.events))) for b in branches
            )
            broken = terms.both(calm, self._broken(self.reach.goal, cells, cells if opening else before))
            faults = [
                terms.both(branch.taken, fault)
                for branch in (branches if self.reach.goal.kind == "builtin" else ())
                for fault in evaluation.first(self.reach.goal.name, branch.effect.events)
            ]
            if valuation := self._find(terms.any([broken, *faults])):
                return [self._read(branches, valuation) for branches in self.steps]
            self.solver.state(calm)
        return None

    def _setup(self, cells: Cells) -> _Branch:
        effect = run(self.system.evaluation, self.system.game.setup, (), cells)
        self.solver.state(self.system.terms.all(effect.fair))
        return _Branch(self.system.game.setup, (), self.system.terms.true, effect)

    def _branches(self, cells: Cells) -> list[_Branch]:
        system, terms = self.system, self.system.terms
        turn = Turn(system.evaluation, system.game, cells)
        choice = terms.unknown("move", (0, len(turn.moves)))
        branches = []
        for action in (*system.game.rules, *turn.moves):
            args = turn.any_arguments(action.guard)
            chosen = terms.equal(choice, terms.number(turn.moves.index(action))) if action.by else terms.true
            if (taken := terms.both(chosen, turn.available(action, args))) is not terms.false:
                branches.append(_Branch(action, args, taken, run(system.evaluation, action, args, cells)))
                self.solver.state(terms.all(branches[-1].effect.fair))
        self.solver.state(terms.any(branch.taken for branch in branches))
        return branches

    def _broken(self, goal: Goal, cells: Cells, old: Cells) -> Term:
        system = self.system
        if goal.kind == "builtin":
            return system.terms.any(Turn(system.evaluation, system.game, cells).breaches(goal.name))
        return system.terms.negation(system.truth(goal, cells, old))

    def _find(self, wanted: Term) -> Valuation | None:
        if wanted is self.system.terms.false:
            return None
        self.solver.state(wanted, wanted)
        for _ in range(_MOST_LEMMAS):
            if self.solver.workspace.work > _MOST_WORK * self.reach.work:
                break
            reply = self.solver.ask([wanted], self.reach.work)
            if reply == "impossible":
                return None
            if reply == "unknown":
                break
            valuation = Valuation(self.system.evaluation, self.solver.values())
            if not (lemmas := valuation.lemmas()):
                return valuation
            self.solver.state(self.system.terms.all(lemmas))
        raise TooLarge

    def _read(self, branches: list[_Branch], valuation: Valuation) -> Planned:
        branch = next((branch for branch in branches if valuation.of(branch.taken)), None)
        if branch is None:
            raise TooLarge
        draws = tuple(valuation.of(value) for _, when, value in branch.effect.draws if valuation.of(when))
        return Planned(branch.action.name, valuation.of(branch.args), draws)
