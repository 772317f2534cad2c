"""Follows one play step by step, and says how it stands and what flaws it has shown."""

from __future__ import annotations

from dataclasses import dataclass

from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.ir.program import Program
from rulespec.runtime.machine import Machine, Situation
from rulespec.runtime.outcomes import outcomes
from rulespec.runtime.steps import Step
from rulespec.text import narration

# How far to look for a way out of the last state. These bound the wait, never the truth of a verdict.
_TRAP_STATES = 300
_TRAP_OUTCOMES = 20_000


@dataclass(frozen=True)
class Flaw:
    """A check that the play breaks, and the step after which it first does."""

    check: str
    step: int
    message: str

    def to_json(self) -> dict[str, object]:
        return {"check": self.check, "step": self.step, "message": self.message}


class Review:
    """`situation` is None once a fault has stopped play. `witnessed` are the `possible` claims met."""

    def __init__(self, rules: Program, machine: Machine) -> None:
        self.rules = rules
        self.machine = machine
        self.steps = -1
        self.state = rules.game.start
        self.situation: Situation | None = None
        self.flaws: dict[str, Flaw] = {}
        self.witnessed: dict[str, int] = {}

    @property
    def ending(self) -> str:
        """`finished`, `unfinished`, or what stopped play: `fault`, `stuck` or `clash`."""
        if self.situation is None:
            return "fault"
        return "unfinished" if self.situation.goes_on else self.situation.kind

    @property
    def results(self) -> dict[str, object]:
        """Each result by name, once the game is finished."""
        values = self.situation.results if self.situation else ()
        named = zip(self.rules.game.outcomes, values, strict=False)
        return {name: types.to_json(value, result.body.type) for (name, result, _), value in named}

    def follow(self, step: Step) -> None:
        self.steps += 1
        self.situation = None
        if isinstance(step.after, c.Fault):
            self._note(step.after.site.kind, narration.fault(step.after))
            return
        self.state = step.after
        self._judge_claims(step.before if self.steps else step.after)
        try:
            self.situation = self.machine.situation(self.state)
        except c.Fault as fault:
            self._note(fault.site.kind, narration.fault(fault))
        else:
            self._judge_situation(self.situation)

    def look_for_trap(self) -> None:
        """Note a dead end, if the few states that can follow show that none of them is the finish."""
        if self.ending == "unfinished" and _trapped(Machine(self.rules.game), self.state):
            self._note("no_dead_end", "play can go on from here, but can never reach the finish")

    def _judge_claims(self, old: c.State) -> None:
        for claim in self.rules.game.claims:
            if claim.name in self.flaws or claim.name in self.witnessed:
                continue
            true = self.machine.claim_is_true(claim, self.state, old)
            if claim.kind == "possible" and true:
                self.witnessed[claim.name] = self.steps
            elif claim.kind == "invariant" and not true:
                words = " ".join(self.rules.prose(claim.name))
                promise = f": {words}" if words else ""
                self._note(claim.name, f"this breaks the promise at {narration.where(claim.place)}{promise}")

    def _judge_situation(self, situation: Situation) -> None:
        if situation.kind == "stuck":
            self._note("never_stuck", "the game is not over, but no rule applies and no move is legal")
        elif situation.kind == "clash":
            rules = [f"`{rule.name}` ({narration.where(rule.place)})" for rule, _ in situation.enabled]
            self._note("one_rule_at_a_time", f"the rules {' and '.join(rules)} apply at once")
        elif len(set(situation.players)) > 1:
            players = " and ".join(dict.fromkeys(movers(situation)))
            self._note("one_player_at_a_time", f"players {players} may move at the same time")

    def _note(self, check: str, message: str) -> None:
        self.flaws.setdefault(check, Flaw(check, self.steps, message))


def movers(situation: Situation) -> list[str]:
    """The player of each legal move, as an author writes it."""
    pairs = zip(situation.enabled, situation.players, strict=True)
    return [types.show(player, move.by.body.type) for (move, _), player in pairs if move.by]


def _trapped(machine: Machine, start: c.State) -> bool:
    seen, pending, tried = {start}, [start], 0
    while pending:
        state = pending.pop()
        try:
            situation = machine.situation(state)
        except c.Fault:
            continue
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
