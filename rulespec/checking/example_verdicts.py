"""The verdict on a worked example."""

from __future__ import annotations

from dataclasses import replace

from rulespec.checking.report import Finding, blank
from rulespec.ir.program import Program
from rulespec.runtime.example_runs import example_failure
from rulespec.runtime.machine import Machine
from rulespec.text import narration


class Examiner:
    """Runs the examples of one game. Those that share their options share a machine."""

    def __init__(self, rules: Program, machine: Machine | None = None) -> None:
        self.rules = rules
        self._machines = {rules: machine} if machine else {}

    def finding(self, name: str) -> Finding:
        rules = self.rules
        passed = replace(blank(rules, name), verdict="holds", method="example")
        if not (failure := self._failure(rules, name)):
            return passed
        own = rules.home_of(name)
        if own is rules or self._failure(own, name):
            return replace(passed, verdict="fails", message=failure)
        base = rules.base()
        earlier = base.title if base and name in base.symbols and self._failure(base, name) else ""
        message = f"It is true of {own.title}, but not here. {failure}"
        return replace(passed, verdict="changed", message=message, changed_by=earlier)

    def _failure(self, rules: Program, name: str) -> str:
        place, why = example_failure(rules, name, self._machines)
        return (
            f"At {narration.where(place)}, {why}" if place else why and f"It does not fit these rules: {why}"
        )
