"""Incremental solving with Z3, under assumptions, with unsatisfiable cores."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Literal

import z3

from rulespec.smt.encoding import Script, width_of
from rulespec.smt.terms import Term

Reply = Literal["impossible", "possible", "unknown"]

VERSION: str = z3.get_full_version()

# Z3 does not count all its work, so a question also has a time limit, far above what its work takes.
_WORK_IN_A_MILLISECOND = 250
_BRIEF = 600_000
_SAT_WEIGHT = 5
_WORK_IN_A_LETTER = 10

z3.set_param("memory_max_size", 800)


class Workspace:
    """A Z3 context of its own, so that an answer never depends on what else a process was asked."""

    def __init__(self) -> None:
        self.work = 0
        self._counted = 0

    def count(self, solver: Any, weight: int, letters: int) -> None:
        """Adds to `work` what a question took. Z3 does not count the reading of its text."""
        counted = int(solver.statistics().get_key_value("rlimit count"))
        self.work += weight * (counted - self._counted) + _WORK_IN_A_LETTER * letters
        self._counted = counted

    @cached_property
    def context(self) -> Any:
        return z3.Context()


class Solver:
    """A growing script. A statement may have a switch, and counts only in the questions that switch it on."""

    def __init__(self, workspace: Workspace, script: Script) -> None:
        self.workspace = workspace
        self.script = script
        self.switches: dict[object, str] = {}
        self._unsent = self._sent = ""
        self._solver: Any = None
        self._finite = False
        self._constants: dict[object, Any] = {}

    def state(self, term: Term, switch: object = None) -> None:
        name = self.script.truth(term)
        if switch is not None:
            if switch not in self.switches:
                self.switches[switch] = f"s{len(self.switches)}"
                self.script.line(f"(declare-const {self.switches[switch]} Bool)")
            name = f"(=> {self.switches[switch]} {name})"
        self.script.line(f"(assert {name})")

    def text(self) -> str:
        self._unsent += self.script.take()
        return self._sent + self._unsent

    def ask(self, on: Iterable[object], work: int) -> Reply:
        context = self.workspace.context
        whole = self.text()
        try:
            if self._solver is None or (self._finite and self.script.uses_integers):
                # Without integers, the plain SAT solver is much the quicker.
                self._finite = not self.script.uses_integers
                self._solver = z3.SolverFor("QF_FD", context) if self._finite else z3.SimpleSolver(context)
                self._unsent = whole
            self._solver.from_string(self._unsent)
            letters, self._sent, self._unsent = len(self._unsent), whole, ""
            # The SAT solver counts fewer units for the same time.
            limit = min(work, _BRIEF + work // _SAT_WEIGHT) if self._finite else work
            self._solver.set("rlimit", limit, "timeout", 5000 + work // _WORK_IN_A_MILLISECOND)
            reply = self._check(on)
            self.workspace.count(self._solver, _SAT_WEIGHT if self._finite else 1, letters)
        except z3.Z3Exception as failure:
            if (
                "memory" not in str(failure)
                and "canceled" not in str(failure)
                and "limit" not in str(failure)
            ):
                raise
            self._solver = None
            return "unknown"
        return "impossible" if reply == z3.Z3_L_FALSE else "possible" if reply == z3.Z3_L_TRUE else "unknown"

    def _check(self, on: Iterable[object]) -> int:
        """Z3's own `check` spends longer on converting many switches than a small question takes."""
        context = self.workspace.context
        names = [self.switches[switch] for switch in on]
        for name in names:
            if name not in self._constants:
                self._constants[name] = z3.Bool(name, context)
        array = (z3.Ast * len(names))(*[self._constants[name].ast for name in names])
        return int(z3.Z3_solver_check_assumptions(context.ref(), self._solver.solver, len(names), array))

    def needed(self, on: Sequence[object]) -> list[int]:
        """After `impossible`: the positions of the switches that it took."""
        names = set(re.findall(r"\bs\d+\b", self._solver.unsat_core().sexpr()))
        return [position for position, switch in enumerate(on) if self.switches[switch] in names]

    def values(self) -> dict[Term, int]:
        """After `possible`: a value for each unknown."""
        model, found = self._solver.model(), {}
        for term, name in self.script.unknowns.items():
            if term not in self._constants:
                self._constants[term] = z3.Const(name, self._sort(term))
            value = model.eval(self._constants[term], model_completion=True)
            if term.is_truth:
                found[term] = z3.is_true(value)
            else:
                signed = self.script.is_vector(term) and term.low is not None and term.low < 0
                found[term] = value.as_signed_long() if signed else value.as_long()
        return found

    def _sort(self, term: Term) -> Any:
        context = self.workspace.context
        if self.script.is_vector(term):
            return z3.BitVecSort(width_of(term), context)
        return z3.BoolSort(context) if term.is_truth else z3.IntSort(context)
