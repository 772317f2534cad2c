"""A sequential portfolio: settles a game's checks by testing, search and proof, the cheapest first."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Sequence, Set

from rulespec.checking import lifting, notes, random_testing, vacuity
from rulespec.checking.ending import Ending
from rulespec.checking.evidence import Evidence
from rulespec.checking.exhaustive import CHEAP, LARGE_EXPLORATION, Exhaustive
from rulespec.checking.explore import Exploration
from rulespec.checking.falsify import Falsifier
from rulespec.checking.landmarks import landmarks
from rulespec.checking.request import Request
from rulespec.deadline import OutOfTime
from rulespec.ir.builtins import SAFETY, STOPPING
from rulespec.ir.program import Program
from rulespec.reporting import Progress, silent
from rulespec.smt import jobs
from rulespec.smt.goals import NEVER_FINISHES, Effort, Goal, Subject, claim_goal
from rulespec.smt.houdini import Induction
from rulespec.workers import Pool

# Allowances, in steps of play.
_SAMPLED = 4_000
_NATIVE = 4_000_000
_BRIEF_SEARCH = 12_000
_LONG_SEARCH = 150_000
# In the solver's units.
_GLANCE = 400_000
_BRIEF_PROOF = 3_000_000
# Helpers are guessed for so many suspected warnings at most.
_MOST_HELPED = 8


class Portfolio:
    """After `run`, a check is settled if it is in `evidence.witnesses` or `never`, or by `ending`.

    `never` has the checks that no play can show, each with the method and the helpers that it used.
    `on_settled` is told of each wanted check as soon as it is settled, once.
    """

    def __init__(
        self,
        rules: Program,
        request: Request,
        pool: Pool,
        progress: Progress = silent,
        on_settled: Callable[[str], None] = silent,
    ) -> None:
        self.rules = rules
        self._on_settled = on_settled
        self._announced: set[str] = set()
        self.game = game = rules.game
        self.request = request
        self.pool = pool
        self.suspects = vacuity.suspects(rules)
        watched = [suspect.claim for suspect in self.suspects if suspect.claim]
        self.evidence = Evidence(game, [*game.claims, *watched], progress)
        self.goals = {name: Goal("builtin", name) for name in SAFETY}
        self.goals |= {claim.name: claim_goal(claim) for claim in game.claims}
        self.goals["can_finish"] = NEVER_FINISHES
        cases = frozenset(suspect.goal.name for suspect in self.suspects if suspect.goal.kind == "unused")
        self.subject = Subject(rules, cases=cases)
        self.induction = Induction(
            self.subject, pool, progress, functools.partial(landmarks, self.evidence, request.seed)
        )
        self.induction.on_progress = self._take_in_proofs
        self.induction.suggest(promise.text for promise in rules.withdrawn())
        sought = self.goals | {suspect.goal.name: suspect.goal for suspect in self.suspects if suspect.claim}
        self.falsifier = Falsifier(self.evidence, sought, self.induction, request.seed)
        self.inherited_notes = notes.inherited(rules)
        self.falsifier.unshortened = self.inherited_notes
        self._notes = game.notes.keys()
        self._set_aside: set[str] = set()
        self.never = {name: ("induction", helpers) for name, helpers in (request.proved or {}).items()}
        self.evidence.monitor.forget(self.never)
        self.exhaustive = Exhaustive(self.evidence, self.never, request.quick)
        self.ending = Ending(request, self.falsifier, self.exhaustive, self.never)
        self.idle: list[vacuity.Suspect] = []
        self.learned: lifting.Learned | None = None
        self.out_of_time = False

    def run(self) -> None:
        try:
            self._settle_claims()
            if "no_dead_end" in self.request.names:
                self.ending.settle(briefly=bool(self.stopped_by) and not self.request.quick)
                self._announce()
            self._settle_notes()
            self._show_the_shortest()
            self._settle_suspects()
        except OutOfTime:
            self.out_of_time = True
        self._collect_proofs()

    @property
    def stopped_by(self) -> list[str]:
        """The wanted checks that have shown play to stop short. The rest then get only what is cheap."""
        return [name for name in STOPPING if name in self.evidence.witnesses and name in self.request.names]

    def unsettled(self, *kinds: str) -> list[str]:
        """Whether play can stop early bears on every check that may hold, so those checks are wanted too."""
        names, shown = self.request.names, self.evidence.witnesses
        may_hold = any(name not in shown for name in names if name in self.goals or name == "no_dead_end")
        wanted = {*names, *(STOPPING if may_hold else ()), *["can_finish"] * ("no_dead_end" in names)}
        return [
            name
            for name, goal in self.goals.items()
            if name in wanted
            and name not in shown
            and name not in self.never
            and name not in self._set_aside
            and (not kinds or goal.kind in kinds)
        ]

    def _settle_claims(self) -> None:
        exhaustive = self.exhaustive
        if self._take_in(exhaustive.explore(exhaustive.variables(), exhaustive.first_allowance())):
            return
        if not self.request.quick and self.unsettled("builtin", "always"):
            self.pool.warm(jobs.WORKER)
        self._test()
        self._search(self.unsettled("never"), _BRIEF_SEARCH)
        if self.request.quick:
            self._search(self.unsettled("never"), 3 * _BRIEF_SEARCH)
            return
        self._prove_or_refute(but=self._notes)

    def _settle_notes(self) -> None:
        """Notes come last, and no other proof rests on one, so that prose never holds up a promise."""
        if not self.request.quick and self._notes & set(self.unsettled()):
            self._prove_or_refute(but=self.goals.keys() - self._notes)

    def _prove_or_refute(self, but: Set[str]) -> None:
        self._set_aside = set(but)
        try:
            self._take_turns()
        finally:
            self._set_aside = set()

    def _take_turns(self) -> None:
        self._prove(self.unsettled(), Effort(work=_GLANCE if self.stopped_by else _BRIEF_PROOF, infer=False))
        for stage in self._stages():
            if self.stopped_by or not self.unsettled():
                return
            stage()
            self._announce()

    def _stages(self) -> list[Callable[[], object]]:
        """Proof and search take turns, each with more work than before, so that neither starves the other."""
        exhaustive, waiting, variables = self.exhaustive, self.unsettled, self.exhaustive.variables()
        return [
            lambda: self._search(waiting(), _BRIEF_SEARCH // 2),
            lambda: self._prove(waiting(), Effort(work=_BRIEF_PROOF), patience=2),
            lambda: self._take_in(exhaustive.search(variables, CHEAP // 5)),
            # An inherited note is not the author's own promise, so it gets only what is cheap.
            lambda: self._set_aside.update(self.inherited_notes),
            lambda: self._search_each_alone(CHEAP),
            lambda: self._search(waiting(), _BRIEF_SEARCH),
            self._lift,
            lambda: self.falsifier.last_steps(waiting(), self.pool, work=500_000),
            lambda: self._prove(waiting("builtin", "always"), Effort(), patience=6),
            lambda: self._search(waiting(), _LONG_SEARCH // 3 // len(waiting())),
            lambda: self._prove(waiting(), Effort()),
            lambda: self._take_in(exhaustive.search(variables)),
            lambda: self._search_each_alone(6 * CHEAP),
            lambda: random_testing.play_natively(self.evidence, self.request.seed + 1, 15 * _NATIVE),
            lambda: (
                exhaustive.seems_small(variables)
                and self._take_in(exhaustive.explore(variables, LARGE_EXPLORATION))
            ),
            lambda: self._search(waiting(), _LONG_SEARCH // len(waiting())),
            lambda: self.falsifier.last_steps(waiting(), self.pool, work=5_000_000),
        ]

    def _lift(self) -> None:
        if goals := [self.goals[name] for name in self.unsettled("builtin", "always")]:
            self.learned = lifting.learn(self.induction, goals)
        if self.learned and self.learned.lemmas:
            self.induction.suggest(self.learned.lemmas)
            self._prove(self.unsettled("builtin", "always"), Effort(work=_BRIEF_PROOF), patience=2)

    def _test(self) -> None:
        evidence, request = self.evidence, self.request
        all_proved = request.proved is not None and not self.unsettled("builtin", "always")
        random_testing.interpret(evidence, request.seed, _SAMPLED // 2 if all_proved else _SAMPLED)
        if not all_proved or self.unsettled():
            random_testing.random_test(evidence, request.seed, _NATIVE, planned=not all_proved)

    def _search(self, names: Sequence[str], steps: int) -> None:
        self._announce()
        for name in names:
            self.falsifier.search(name, steps)
            self._announce()

    def _announce(self) -> None:
        """Failures come first, each with a short play."""
        self.falsifier.shorten_new()
        shown, never = self.evidence.witnesses, self.never
        wishes = {name for name, goal in self.goals.items() if goal.kind == "never"}
        fails = {*(shown.keys() - wishes), *(never.keys() & wishes)}
        holds = {*shown, *never} - fails
        if self.ending.dead_end or self.ending.proof:
            (fails if self.ending.dead_end else holds).add("no_dead_end")
        for name in (name for names in (fails, holds) for name in self.request.names if name in names):
            if name not in self._announced:
                self._announced.add(name)
                self._on_settled(name)

    # Proof

    def _prove(self, names: Sequence[str], effort: Effort, patience: int = 20) -> None:
        self._announce()
        self.induction.withdraw([self.goals[name] for name in self.evidence.witnesses if name in self.goals])
        self.induction.prove([self.goals[name] for name in names], effort, patience)
        self._take_in_proofs()

    def _take_in_proofs(self) -> None:
        self._collect_proofs()
        self._announce()

    def _collect_proofs(self) -> None:
        for name, goal in self.goals.items():
            if name not in self.never and name not in self.evidence.witnesses and self.induction.proved(goal):
                self.never[name] = "induction", tuple(helper.name for helper in self.induction.helpers(goal))
        self.evidence.monitor.forget(self.never)

    # Exhaustive search

    def _take_in(self, found: Exploration) -> bool:
        """Says whether it has settled every check."""
        self.ending.take_in(found)
        if found.complete:
            aside = {*self.evidence.witnesses, *self.never, *found.unsure}
            self.never |= {name: ("exhaustive", ()) for name in self.goals if name not in aside}
            self._judge_suspects(found)
        self._announce()
        return found.complete and not self.unsettled()

    def _search_each_alone(self, work: int) -> None:
        """Without what only the other checks read, the states may be few enough."""
        exhaustive, claims, tried = self.exhaustive, self.evidence.claims, [self.exhaustive.variables()]
        for name in self.unsettled():
            variables = exhaustive.variables_of_play(*([claims[name].condition] if name in claims else []))
            if variables not in tried and name in self.unsettled():
                tried.append(variables)
                self._take_in(exhaustive.search(variables, work))

    def _show_the_shortest(self) -> None:
        """A cheap search puts a shortest play in the place of one that was found by other means."""
        exhaustive, witnesses = self.exhaustive, self.evidence.witnesses
        flaws = [
            name for name in self.request.names if name in witnesses and self.goals[name].kind != "never"
        ]
        with contextlib.suppress(OutOfTime):
            if any(witnesses[name].method != "exhaustive" for name in set(flaws) - self.inherited_notes):
                self._take_in(exhaustive.search(exhaustive.variables(), CHEAP))
            dead_end = self.ending.dead_end
            if dead_end and "no_dead_end" in self.request.names and not exhaustive.completed:
                found = exhaustive.search(exhaustive.variables_of_play(), CHEAP)
                if found.dead_end and len(found.dead_end) < len(dead_end.steps):
                    self.ending.take_in(found)

    # Warnings

    def _judge_suspects(self, found: Exploration) -> None:
        if found.complete:
            certain = [suspect for suspect in self.suspects if suspect.goal.name not in found.unsure]
            self.idle += [suspect for suspect in certain if suspect.worth_settling(self.evidence)]
            self.suspects = [suspect for suspect in self.suspects if suspect not in certain]

    def _settle_suspects(self) -> None:
        if self.request.quick or self.request.proved is not None or self.stopped_by:
            return
        with contextlib.suppress(OutOfTime):
            self.induction.prove(self._suspected(results=False), Effort(work=1_000_000, infer=False))
            if self._suspected(results=False):
                list(self.falsifier.unusual_plays(_BRIEF_SEARCH, limit=0))
            for goal in (results := self._suspected(results=True)):
                self.falsifier.search(goal.name, _BRIEF_SEARCH // len(results))
            # A result is tied to the finish, which makes for a larger formula than any guard.
            self.induction.prove(self._suspected(results=True), Effort(work=6_000_000, infer=False))
            if results := self._suspected(results=True):
                conditions = (self.evidence.claims[goal.name].condition for goal in results)
                variables = self.evidence.dependence.mattering(*conditions)
                self._judge_suspects(self.exhaustive.search(variables, CHEAP))
            self.induction.prove(
                self._suspected(results=False)[:_MOST_HELPED], Effort(work=1_000_000), patience=3
            )
            self.induction.prove(self._suspected(results=True), Effort(work=1_000_000), patience=1)
        proved = [suspect for suspect in self.suspects if self.induction.proved(suspect.goal)]
        self.idle += [suspect for suspect in proved if suspect.worth_settling(self.evidence)]

    def _suspected(self, results: bool) -> list[Goal]:
        waiting = (s for s in self.suspects if s.of_result == results and s.worth_settling(self.evidence))
        return [suspect.goal for suspect in waiting if not self.induction.proved(suspect.goal)]
