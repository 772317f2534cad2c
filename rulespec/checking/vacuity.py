"""Vacuity detection: finds the parts of a game that can never apply, and warns only once that is certain."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from rulespec.checking.evidence import Evidence
from rulespec.errors import Problem
from rulespec.ir import core as c
from rulespec.ir import traversal
from rulespec.ir.program import Program
from rulespec.smt.goals import PREMISE, Goal


@dataclass(frozen=True)
class Suspect:
    """If `goal` holds, the warning is due. A premise is watched for in play as `claim`."""

    goal: Goal
    warning: Problem
    claim: c.Claim | None = None

    def cleared(self, evidence: Evidence) -> bool:
        seen = {"idle": evidence.taken, "unused": evidence.machine.marks}.get(
            self.goal.kind, evidence.witnesses
        )
        return self.goal.name in seen


def suspects(rules: Program) -> list[Suspect]:
    return [*_actions(rules.game), *_cases(rules.game), *_premises(rules)]


def _actions(game: c.Game) -> Iterator[Suspect]:
    for name, action in game.actions.items():
        if not _switched_off(action.guard.body):
            what = f"move `{name}` can never be played" if action.by else f"rule `{name}` can never apply"
            hint = "its `when` lines never hold, or some rule always goes first"
            yield Suspect(Goal("idle", name), Problem("never-applies", what, action.place, hint))


def _cases(game: c.Game) -> Iterator[Suspect]:
    in_play = traversal.effects(*traversal.play_roots(game)).marks
    in_claims = traversal.effects(*(claim.condition for claim in game.claims)).marks
    for label, place in game.cases.items():
        table, _, case = label.partition(".")
        # A fallback that is never needed does no harm, and may be all that keeps the table complete.
        if label in in_play - in_claims and case != "otherwise":
            message = f"case `{case}` of `{table}` can never apply"
            hint = "its condition never holds where the table is used, or another case always overrides it"
            yield Suspect(Goal("unused", label), Problem("never-applies", message, place, hint))


def _premises(rules: Program) -> Iterator[Suspect]:
    for claim in rules.game.claims:
        premise = rules.premise(claim.name) if claim.kind == "invariant" else None
        if premise and not _switched_off(premise):
            name, place = PREMISE + claim.name, claim.place
            message = f"invariant `{claim.name}` promises nothing: its condition is never met"
            warning = Problem("premise-never-true", message, place, "check what it is meant to be about")
            yield Suspect(Goal("never", name), warning, c.Claim(name, "possible", premise, place))


def _switched_off(condition: c.Expr) -> bool:
    """Whether the options alone make it false, which is how an author turns a rule off."""
    parts = (
        condition.operands if isinstance(condition, c.Junction) and not condition.stops_at else (condition,)
    )
    return any(isinstance(part, c.Const) and not part.value for part in parts)
