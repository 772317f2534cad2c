"""The solver's side of a proof: answers one obligation, from the cache if it can."""

from __future__ import annotations

import functools
import json
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from rulespec.errors import RulesError
from rulespec.ir.core import State
from rulespec.smt import solver
from rulespec.smt.discharge import Discharge
from rulespec.smt.goals import Answer, Doubt, Goal, Lessons, Obligation, Subject
from rulespec.smt.refine import Doubted
from rulespec.smt.slicing import Subjects
from rulespec.smt.terms import TooLarge
from rulespec.smt.vcgen import CALM, Theatre
from rulespec.storage import Cache, code_stamp

if TYPE_CHECKING:
    from rulespec.smt.inference import Inference


_MOST_TERMS_KEPT = 1_000_000


def desk(subject: Subject) -> Desk:
    if _kept(subject).theatre.terms.count > _MOST_TERMS_KEPT:
        _kept.cache_clear()
    return _kept(subject)


@functools.lru_cache(maxsize=1)
def _kept(subject: Subject) -> Desk:
    return Desk(subject)


@dataclass(frozen=True)
class _Guesser:
    """Inference plays games before it can guess, so it is not set up until a guess is wanted."""

    desk: Desk
    lessons: Lessons

    def hopeless(self, goal: Goal) -> bool:
        return goal.kind != "helper" and self.desk.inference.hopeless(goal)

    def nearest(self, doubt: Doubt) -> State | None:
        return self.desk.inference.nearest(doubt)

    def helpers(self, doubt: Doubt) -> list[Goal]:
        return self.desk.inference.helpers(doubt, self.lessons)


class Desk:
    """What a process keeps between the obligations of one game. None of it changes an answer."""

    def __init__(self, subject: Subject) -> None:
        self.theatre = Theatre(subject)
        self.subjects = Subjects()
        self.cache = Cache("proofs", subject.cache)

    @cached_property
    def inference(self) -> Inference:
        from rulespec.smt.inference import Inference

        return Inference(self.theatre.rules, self.theatre.subject.start)

    def answer(self, obligation: Obligation) -> Answer:
        theatre = self.theatre
        theatre.renew()
        key = ""
        if theatre.subject.cache:
            parts = (theatre.digest(obligation.goal), theatre.digest(obligation.stage))
            key = " ".join((code_stamp("smt", "ir", "lower", "link"), solver.VERSION, *parts))
            if (uses := self._recall(key, obligation)) is not None:
                return Answer(uses, cached=True)
        discharge = self.discharge(obligation)
        try:
            discharge.run()
        except Doubted as doubted:
            return Answer(doubt=doubted.doubt, toil=discharge.toil)
        except (TooLarge, MemoryError, RecursionError):
            return Answer(toil=discharge.toil)
        uses = tuple(source for source in discharge.used if isinstance(source, Goal))
        if key:
            context = [source for source in discharge.used if isinstance(source, str) and source != CALM]
            goals = [
                [theatre.digest(goal), goal.name if goal.kind == "helper" else "", goal.shape]
                for goal in uses
            ]
            self.cache.put(key, json.dumps([context, goals]).encode())
        return Answer(uses, toil=discharge.toil)

    def discharge(self, obligation: Obligation) -> Discharge:
        guesser = _Guesser(self, obligation.lessons) if obligation.effort.infer else None
        return Discharge(self.theatre, self.subjects, obligation, guesser)

    def _recall(self, key: str, obligation: Obligation) -> tuple[Goal, ...] | None:
        """An earlier proof of the same obligation stands if all that it rested on is still on offer."""
        theatre = self.theatre
        if not (stored := self.cache.get(key)):
            return None
        context, goals = json.loads(stored)
        if not set(context) <= set(theatre.context(obligation.stage)):
            return None
        on_offer = {theatre.digest(goal): goal for goal in obligation.assumed}
        for digest, text, shape in goals:
            helper = Goal("helper", text, shape=shape)
            if digest not in on_offer and text and helper not in obligation.lessons.refuted:
                try:
                    on_offer[theatre.digest(helper)] = helper
                except RulesError:
                    return None
        found = [on_offer.get(digest) for digest, _, _ in goals]
        return tuple(filter(None, found)) if all(found) else None
