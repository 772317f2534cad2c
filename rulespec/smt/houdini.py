"""Houdini: proves goals together by induction, dropping those that do not survive.

Each obligation may assume any goal that is still standing. When one falls, every proof that used it is
done again. So at the end, whatever a proof rests on is itself proved.
"""

from __future__ import annotations

import functools
import json
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from rulespec.ir import core as c
from rulespec.ir import traversal
from rulespec.ir.builtins import STOPPING
from rulespec.reporting import Progress, silent
from rulespec.smt import jobs
from rulespec.smt.goals import (
    CTI,
    EACH_STATE,
    POTENTIAL,
    Answer,
    Effort,
    Goal,
    Lessons,
    Obligation,
    Subject,
    safety_goals,
)
from rulespec.workers import Pool, WorkerDied

_TOIL_IN_A_HELPER = 6_000_000


@dataclass(frozen=True)
class Setback:
    """Where a goal's proof broke down. With no `cti`, the solver ran out of work, or its worker died.

    `work` is what the try had. If it was `futile`, so is any other with no more. `wanting` are the claims
    that it could not assume.
    """

    stage: str
    cti: CTI | None
    work: int = 0
    futile: bool = False
    wanting: tuple[Goal, ...] = ()


class Induction:
    """`on_offer` are the invariants that a proof from setup may use, which are then proved too.

    `on_progress` is called whenever some goal may have become proved. `landmarks` gives reachable states to
    guess helpers from, beside those that the prover finds by itself.
    """

    def __init__(
        self,
        subject: Subject,
        pool: Pool,
        progress: Progress = silent,
        landmarks: Callable[[], Sequence[c.State]] = tuple,
    ) -> None:
        self.subject = subject
        self.pool = pool
        self.progress = progress
        goals = safety_goals(subject.rules.game) if subject.start is None else ()
        notes = subject.rules.game.notes
        self.on_offer = [goal for goal in goals if goal.kind == "always" and goal.name not in notes]
        self.setbacks: dict[Goal, Setback] = {}
        self.proofs: dict[tuple[Goal, str], tuple[Goal, ...]] = {}
        self.arguments: dict[Goal, str] = {}
        self.lessons = Lessons()
        self.solved = self.recalled = 0
        self.on_progress: Callable[[], None] = lambda: None
        self._landmarks = functools.cache(lambda: json.dumps(landmarks()))
        self.stages = functools.cache(self._stages)
        self._effects = functools.cache(traversal.effects)

    def prove(self, goals: Sequence[Goal], effort: Effort, patience: int = 20) -> None:
        """Try each goal afresh, keeping the proofs so far. Raises `OutOfTime`, and then these still stand.

        Guessing for a goal stops once `patience` of its helpers have failed, or it has cost too much work.
        So a false goal cannot starve a true one.
        """
        if effort.infer:
            self._pardon(effort)
        again = [*goals, *(self.on_offer if goals and effort.infer else ())]
        self.setbacks = {
            g: setback
            for g, setback in self.setbacks.items()
            if g not in again or (setback.futile and setback.work >= effort.work)
        }
        failures, toil = Counter[Goal](), Counter[Goal]()
        while True:
            needs = {goal: self._needed([goal]) for goal in goals}
            needed = self._needed(goals)
            pending = [
                (goal, stage)
                for goal in needed
                for stage in self.stages(goal)
                if (goal, stage) not in self.proofs
            ]
            if not pending:
                return
            hopeful = (
                g for g in goals if failures[g] <= patience and toil[g] <= patience * _TOIL_IN_A_HELPER
            )
            helped = {each for goal in hopeful for each in needs[goal]}
            spent = self._round(pending, needed, effort, helped)
            for goal, support in needs.items():
                failures[goal] += sum(each in self.lessons.refuted for each in support)
                toil[goal] += sum(spent[each] for each in support)

    def proved(self, goal: Goal) -> bool:
        support = self._needed([goal])
        return bool(support) and all(
            (each, stage) in self.proofs and set(self.proofs[each, stage]) <= set(support)
            for each in support
            for stage in self.stages(each)
        )

    def obligations(self, goal: Goal, effort: Effort) -> list[Obligation]:
        """A goal's obligations, each assuming what its proof used, or else all that is proved."""
        standing = tuple(
            each for each in (*self.on_offer, goal) if each.kind != "builtin" and self.proved(each)
        )
        return [
            Obligation(goal, stage, self.proofs[goal, stage] if self.proved(goal) else standing, effort)
            for stage in self.stages(goal)
        ]

    def helpers(self, goal: Goal) -> list[Goal]:
        """The other goals that a goal's proof rests on."""
        return self._needed([goal])[1:]

    def withdraw(self, goals: Collection[Goal]) -> None:
        """These are known to be false, so no proof need waste time on them."""
        self.on_offer = [goal for goal in self.on_offer if goal not in goals]
        self._forget_uses(goals)

    def suggest(self, texts: Iterable[str]) -> None:
        """Statements that may serve as helpers. They need not be true, or even fit the game."""
        suggested = tuple(dict.fromkeys((*self.lessons.suggested, *texts)))
        self.lessons = replace(self.lessons, suggested=suggested)

    def _forget_uses(self, goals: Collection[Goal]) -> None:
        self.proofs = {
            key: uses for key, uses in self.proofs.items() if all(u == key[0] or u not in goals for u in uses)
        }

    def _pardon(self, effort: Effort) -> None:
        """A helper may have failed only for want of work, or of a claim that has since been proved."""
        for helper, setback in [pair for pair in self.setbacks.items() if pair[0].kind == "helper"]:
            cti = setback.cti
            if any(map(self.proved, setback.wanting)) or (not cti and setback.work < effort.work):
                del self.setbacks[helper]
                beyond = tuple(state for state in self.lessons.beyond if not cti or state != cti.after)
                self.lessons = replace(self.lessons, refuted=self.lessons.refuted - {helper}, beyond=beyond)

    def _drop(self, goal: Goal, setback: Setback) -> None:
        self.setbacks[goal] = setback
        self._forget_uses([goal])
        if goal.kind == "helper":
            cti, beyond = setback.cti, self.lessons.beyond
            beyond += (cti.after,) if cti and (cti.stubborn or cti.stage == "setup") else ()
            slips = self.lessons.slips
            slips += ((cti.before, cti.after),) if cti and goal.shape == POTENTIAL else ()
            self.lessons = replace(
                self.lessons, refuted=self.lessons.refuted | {goal}, beyond=beyond, slips=slips
            )

    def _needed(self, goals: Sequence[Goal]) -> list[Goal]:
        found = [goal for goal in goals if goal not in self.setbacks]
        for goal in found:
            for stage in self.stages(goal):
                for used in self.proofs.get((goal, stage), ()):
                    if used not in found and used not in self.setbacks:
                        found.append(used)
        return found

    def _round(
        self, pending: list[tuple[Goal, str]], needed: list[Goal], effort: Effort, helped: Collection[Goal]
    ) -> Counter[Goal]:
        """Gives the toil of each goal. Only those in `helped` get new guesses.

        A goal that has failed is asked about no further, and any answer already on its way is ignored.
        """
        standing = [goal for goal in self.on_offer if goal not in self.setbacks]
        standing += [goal for goal in needed if goal.kind == "helper" and goal not in standing]
        wanting = tuple(goal for goal in self.on_offer if goal not in standing)
        failed: dict[Goal, Setback] = {}
        asked: deque[tuple[Goal, str]] = deque()
        toil, last = Counter[Goal](), dict(pending)

        def obligations() -> Iterator[Obligation]:
            for goal, stage in pending:
                if goal not in failed:
                    own = [goal] if goal.kind in ("always", "never") and goal not in standing else []
                    own += self._for_ranking(standing) if goal.kind == "ending" else []
                    asked.append((goal, stage))
                    allowed = effort if goal in helped else replace(effort, infer=False)
                    landmarks = self._landmarks() if allowed.infer and goal.kind != "ending" else "[]"
                    yield Obligation(goal, stage, (*standing, *own), allowed, self.lessons, landmarks)

        try:
            for found in self._answers(obligations()):
                goal, stage = asked.popleft()
                if goal in failed:
                    continue
                self.progress(f"proving: {goal.name} in {stage}")
                toil[goal] += found.toil
                self.recalled += found.cached
                self.solved += not found.cached
                if found.uses is None:
                    failed[goal] = Setback(stage, found.cti, effort.work, found.futile, wanting)
                    continue
                self.proofs[goal, stage], self.arguments[goal] = found.uses, found.argument
                if stage == last[goal]:
                    self.on_progress()
        finally:
            for goal, setback in failed.items():
                self._drop(goal, setback)
        return toil

    def _for_ranking(self, standing: Sequence[Goal]) -> list[Goal]:
        """A ranking rests on play never stopping short. It may use the helpers of other proofs."""
        known = dict.fromkeys(
            goal for goal, _ in self.proofs if goal.kind == "helper" and goal not in standing
        )
        return [*(Goal("builtin", name) for name in STOPPING), *filter(self.proved, known)]

    def _answers(self, obligations: Iterable[Obligation]) -> Iterable[Answer]:
        """A worker that dies, as it may for lack of memory, costs its own obligation and no more."""
        for found in self.pool.attempts(jobs.answer, self.subject, obligations):
            yield Answer() if isinstance(found, WorkerDied) else found

    def _stages(self, goal: Goal) -> list[str]:
        """Where a goal could be broken. Most are safe from most actions, whose writes they do not read."""
        game = self.subject.rules.game
        actions = {"setup": game.setup, **game.actions}
        does = {name: self._effects(action.procedure) for name, action in actions.items()}
        if goal.kind == "ending":
            return [EACH_STATE]
        if goal.kind == "unused":
            return [EACH_STATE, *(name for name in actions if goal.name in does[name].marks)]
        if goal.kind in ("builtin", "idle"):
            in_actions = goal.kind == "builtin" and goal.name in c.FAULT_KINDS
            return [EACH_STATE, *(name for name in actions if in_actions and goal.name in does[name].faults)]
        says = traversal.effects(goal.condition(self.subject.rules))
        return ["setup", *(name for name in game.actions if says.old_reads or says.reads & does[name].writes)]
