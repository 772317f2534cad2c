"""Says what flaws one play shows."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from rulespec.ir import core as c
from rulespec.ir.play import Step
from rulespec.ir.program import Program
from rulespec.reporting import Record
from rulespec.runtime.machine import Machine, Situation
from rulespec.runtime.monitor import Monitor
from rulespec.runtime.outcomes import outcomes
from rulespec.text import narration

# How far to look for a way out of the last state. These bound the wait, never the truth of a verdict.
_TRAP_STATES = 300
_TRAP_OUTCOMES = 20_000


@dataclass(frozen=True)
class Flaw(Record):
    """A check that the play breaks, and the step after which it first does."""

    check: str
    step: int
    message: str


def review(rules: Program, machine: Machine, steps: Iterable[Step]) -> tuple[list[Flaw], dict[str, int]]:
    """The flaws, and the step at which each `possible` first comes true."""
    monitor = Monitor(machine)
    flaws: dict[str, Flaw] = {}
    witnessed: dict[str, int] = {}
    for number, step in enumerate(steps):
        shown = (
            []
            if isinstance(step.after, c.Fault)
            else monitor.claims_shown(step.action, step.before, step.after)
        )
        for name in shown:
            if rules.symbols[name].kind == "possible":
                witnessed[name] = number
            else:
                promise = [f"this breaks the promise at {narration.where(rules.symbols[name].name_place)}"]
                flaws[name] = Flaw(
                    name, number, ": ".join(filter(None, [*promise, " ".join(rules.prose(name))]))
                )
            monitor.forget([name])
        situation = machine.following(step.after)
        if check := situation.broken:
            flaws.setdefault(check, Flaw(check, number, what_is_wrong(situation)))
    if situation.goes_on and _trapped(machine, step.state):
        message = "play can go on from here, but can never reach the finish"
        flaws["no_dead_end"] = Flaw("no_dead_end", number, message)
    return list(flaws.values()), witnessed


def what_is_wrong(situation: Situation) -> str:
    """Of a situation that has `broken` a check."""
    if situation.fault:
        return narration.fault(situation.fault)
    if situation.kind == "stuck":
        return "the game is not over, but no rule applies and no move is legal"
    if situation.kind == "clash":
        rules = [f"`{rule.name}` ({narration.where(rule.place)})" for rule, _ in situation.enabled]
        return f"the rules {' and '.join(rules)} apply at once"
    return f"players {' and '.join(dict.fromkeys(situation.movers))} may move at the same time"


def _trapped(machine: Machine, start: c.State) -> bool:
    """Whether the few states that can follow show that none of them is the finish."""
    seen, pending, tried = {start}, [start], 0
    while pending:
        situation = machine.following(state := pending.pop())
        if situation.kind == "finished":
            return False
        for action, args in situation.enabled if situation.goes_on else ():
            for outcome in outcomes(machine, state, action, args):
                tried += 1
                if tried > _TRAP_OUTCOMES or len(seen) > _TRAP_STATES:
                    return False
                if not isinstance(outcome.after, c.Fault) and outcome.after not in seen:
                    seen.add(outcome.after)
                    pending.append(outcome.after)
    return True
