"""Checks a game under one set of options."""

from __future__ import annotations

from rulespec.checking.evidence import Clock
from rulespec.checking.example_verdicts import Examiner
from rulespec.checking.findings import finding
from rulespec.checking.portfolio import Portfolio, Request
from rulespec.checking.report import Report
from rulespec.ir.program import Program
from rulespec.pictures.lints import picture_problems
from rulespec.workers import Pool

# Seconds for one set of options, where no time limit is given.
PATIENCE = 600


def check_once(rules: Program, request: Request, clock: Clock, pool: Pool) -> Report:
    examiner = Examiner(rules)
    examples = rules.names("example")
    found = {name: examiner.finding(name) for name in request.names if name in examples}
    warnings = [*rules.warnings, *rules.lints(), *picture_problems(rules)]
    if claims := [name for name in request.names if name not in found]:
        portfolio = Portfolio(
            rules, request, clock if clock.deadline else Clock.after(PATIENCE, clock.progress), pool
        )
        portfolio.run()
        found |= {name: finding(portfolio, name) for name in claims}
        warnings += [suspect.warning for suspect in portfolio.idle]
    return Report(rules.title, rules.options, tuple(found[name] for name in request.names), tuple(warnings))
