"""A game's proof obligations, for another solver."""

from __future__ import annotations

import re

from rulespec.cache import caching
from rulespec.checking.portfolio import Portfolio
from rulespec.checking.request import Request
from rulespec.checking.single import patiently
from rulespec.deadline import OutOfTime
from rulespec.ir.builtins import STOPPING
from rulespec.ir.program import Program
from rulespec.reporting import Progress, silent
from rulespec.smt import jobs
from rulespec.smt.goals import CAN_END, Effort
from rulespec.workers import Pool, cores


def smtlib_files(rules: Program, progress: Progress = silent) -> dict[str, str]:
    """A script for each safety check and helper, in each action that could break it, by file name.

    If the game is proved always to be able to end, each case of that proof has one too.
    """
    with caching(False), Pool(cores()) as pool:
        portfolio = Portfolio(rules, Request(()), pool, progress)
        induction = portfolio.induction
        notes = rules.game.notes
        goals = [goal for goal in portfolio.goals.values() if goal.kind != "never" and goal.name not in notes]
        try:
            with patiently():
                induction.prove(goals, Effort(), patience=12)
                if all(induction.proved(goal) for goal in goals if goal.name in STOPPING):
                    induction.prove([CAN_END], Effort(), patience=4)
        except OutOfTime:
            progress("time ran out, so some obligations are written without their helpers")
        helpers = [
            h
            for goal in (*goals, CAN_END)
            if induction.proved(goal)
            for h in induction.helpers(goal)
            if h.kind == "helper"
        ]
        names = {goal: goal.name for goal in goals}
        names |= {helper: f"helper-{number}" for number, helper in enumerate(dict.fromkeys(helpers), 1)}
        every = [each for goal in names for each in induction.obligations(goal, Effort(infer=False))]
        found: dict[str, str] = {}
        for each, text in zip(every, pool.map(jobs.script, portfolio.subject, every), strict=True):
            progress(f"writing: {each.goal.name}")
            # The number keeps apart names that differ only in case, as some file systems would not.
            stem = re.sub(r"[^\w.-]", "-", f"{names[each.goal][:60]}.{each.stage[:60]}")
            found |= {f"{len(found) + 1:03}.{stem}.smt2": text} if text else {}
        ranked = induction.obligations(CAN_END, Effort()) if induction.proved(CAN_END) else []
        for texts in pool.map(jobs.ranking_scripts, portfolio.subject, ranked):
            for number, text in enumerate(texts, 1):
                found[f"{len(found) + 1:03}.{CAN_END.name}.part-{number}.smt2"] = text
        return found
