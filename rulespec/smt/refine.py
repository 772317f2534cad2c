"""Puts a breach to the solver with all the facts of its scene, guessing helpers while it stays possible."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from rulespec.ir import types
from rulespec.ir.core import State
from rulespec.smt.case_split import split
from rulespec.smt.encoding import Script
from rulespec.smt.goals import EACH_STATE, Doubt, Goal, Obligation
from rulespec.smt.permutations import with_differences
from rulespec.smt.slicing import is_lookup
from rulespec.smt.solver import Session, Workspace
from rulespec.smt.terms import Term, TooLarge, within
from rulespec.smt.valuation import Valuation
from rulespec.smt.vcgen import Fact, Scene, Source, Theatre

_MOST_LEMMAS = 300
_MOST_GUESSES = 14
_GUESS_WORK = 1_000_000
_DEEPEST_SPLIT = 3
_MOST_CASES = 600
# These two are in multiples of the work that one question may take.
_MOST_TOIL = 6
_MOST_WORK = 20
_MOST_UNPINNINGS = 12


class Guesser(Protocol):
    def hopeless(self, goal: Goal) -> bool: ...

    def nearest(self, doubt: Doubt) -> State | None: ...

    def helpers(self, doubt: Doubt) -> list[Goal]: ...


class Form(NamedTuple):
    """How the whole of a scene is put to the solver. With `lookups` off, each lookup is an unknown."""

    bits: bool
    lookups: bool


@dataclass
class Doubted(Exception):
    doubt: Doubt


class Attempt:
    """What the scenes of one obligation share. `used` is what the proof so far rests on.

    `toil` is the work that went into guesses, and into questions that got no answer.
    """

    def __init__(self, theatre: Theatre, obligation: Obligation, guess: Guesser | None) -> None:
        self.theatre = theatre
        self.obligation = obligation
        self.guess = guess
        self.workspace = Workspace()
        self.used: dict[Source, None] = {}
        self.lemmas: list[Term] = []
        self.assumed = [] if obligation.stage == "setup" else list(obligation.assumed)
        self.forms = [Form(True, False), Form(True, True), Form(False, True)]
        self.guesses = self.cases = self.toil = 0

    def facts(self, goal: Goal) -> list[Fact]:
        return with_differences(self.theatre.terms, self.theatre.facts(goal))

    def use(self, switches: Sequence[object]) -> None:
        self.used.update(dict.fromkeys(source for source in switches if isinstance(source, Goal | str)))


class Whole:
    """All the facts of a scene, in each form that has been tried. Guessed helpers are added to `facts`."""

    def __init__(self, attempt: Attempt, scene: Scene, facts: list[Fact]) -> None:
        self.attempt = attempt
        self.theatre = attempt.theatre
        self.scene = scene
        self.facts = facts
        self.calm: list[Term] = []
        self.sessions: dict[Form, tuple[Session, set[object]]] = {}

    def refute(self, breach: Term, forms: Sequence[Form], depth: int = 0) -> None:
        """No one form always wins, so each gets a brief try before any gets a long one.

        A breach that resists is split into cases before it gets the longest.
        """
        attempt = self.attempt
        most = attempt.obligation.effort.work
        waiting = sorted(forms, key=attempt.forms.index)
        for work in (most // 40, most // 6, most):
            if (
                attempt.toil > _MOST_TOIL * most + _MOST_GUESSES * _GUESS_WORK
                or attempt.workspace.work > _MOST_WORK * most
            ):
                break
            may_split = attempt.obligation.effort.slicing is not False and depth < _DEEPEST_SPLIT
            if work == most and may_split and (parts := split(self.theatre.terms, breach)):
                attempt.cases += len(parts)
                if attempt.cases <= _MOST_CASES:
                    for part in parts:
                        # What the solver was told of the harder breach would only slow it down.
                        self.sessions.clear()
                        self.refute(part, waiting, depth + 1)
                    return
            for form in list(waiting):
                refuted = self._try(breach, form, work)
                if refuted:
                    attempt.forms.sort(key=lambda other: other != form)
                    self._forget_idle_guesses()
                    attempt.guesses //= 2
                    return
                if refuted is False:
                    waiting.remove(form)
        raise TooLarge

    def _forget_idle_guesses(self) -> None:
        attempt = self.attempt
        idle = {goal for goal in attempt.assumed if goal not in (*attempt.obligation.assumed, *attempt.used)}
        if idle:
            attempt.assumed = [goal for goal in attempt.assumed if goal not in idle]
            self.facts[:] = [fact for fact in self.facts if fact.source not in idle]

    def _session(self, form: Form, breach: Term) -> tuple[Session, list[object]]:
        """The session for a form with all that is known so far, and the switches of the facts in it.

        That no fault came first is left out until the solver finds a case that denies it.
        """
        if form not in self.sessions:
            script = Script(form.bits, None if form.lookups else is_lookup)
            self.sessions[form] = Session(self.attempt.workspace, script), set()
        session, stated = self.sessions[form]
        wanted = [fact for fact in self.facts if not fact.is_calm or fact.term in self.calm]
        for term, switch in [(breach, breach), *wanted, *((lemma, None) for lemma in self.attempt.lemmas)]:
            if (term, switch) not in stated:
                stated.add((term, switch))
                session.state(term, switch)
        return session, [source for source in dict.fromkeys(fact.source for fact in wanted) if source]

    def _try(self, breach: Term, form: Form, work: int) -> bool | None:
        """True if the breach is impossible, False if this form cannot tell, and None if the work ran out."""
        attempt = self.attempt
        while True:
            session, on = self._session(form, breach)
            reply = session.ask([breach, *on], work)
            if reply == "unknown":
                attempt.toil += work
                return None
            if reply == "impossible":
                attempt.use(self._fewest(session, breach, on, work))
                return True
            if not form.lookups and any(map(is_lookup, session.script.unknowns)):
                return False
            valuation = Valuation(self.theatre.evaluation, session.values())
            obligation = attempt.obligation
            if attempt.guess and (obligation.stage == "setup" or attempt.guess.hopeless(obligation.goal)):
                attempt.guess = None
            if attempt.guess and not valuation.lemmas():
                sample = attempt.guess.nearest(self._doubt(breach, valuation))
                valuation = self._nearer(session, [breach, *on], sample, work) or valuation
            if lemmas := [lemma for lemma in valuation.lemmas() if lemma not in attempt.lemmas]:
                attempt.lemmas += lemmas
                if len(attempt.lemmas) > _MOST_LEMMAS:
                    raise TooLarge
            elif calm := [
                fact.term
                for fact in self.facts
                if fact.is_calm and fact.term not in self.calm and not valuation.of(fact.term)
            ]:
                self.calm += calm
            else:
                self._guess(self._doubt(breach, valuation))

    def _nearer(
        self, session: Session, on: list[object], sample: State | None, work: int
    ) -> Valuation | None:
        """The same breach from a state that differs little from a reachable one.

        The solver's own choice is odd in many ways, and a helper that rules out any of them is no help.
        """
        theatre = self.theatre
        if sample is None:
            return None
        pins: list[object] = []
        for variable, row in theatre.fixed(sample).items():
            for cell, value in zip(theatre.before[variable].cells, row.cells, strict=True):
                pins.append(pin := (cell, value))
                if pin not in session.switches:
                    session.state(theatre.terms.equal(cell, value), pin)
        for _ in range(_MOST_UNPINNINGS):
            reply = session.ask([*on, *pins], work)
            if reply != "impossible":
                return Valuation(theatre.evaluation, session.values()) if reply == "possible" else None
            at_odds = set(session.needed(pins))
            pins = [pin for position, pin in enumerate(pins) if position not in at_odds]
        return None

    def _fewest(self, session: Session, breach: Term, on: list[object], work: int) -> list[object]:
        """Each new helper must be proved in its turn, so those that can go do, the latest first."""
        needed = [on[position] for position in session.needed(on)]
        old = self.attempt.obligation.assumed
        for source in needed[::-1]:
            if isinstance(source, Goal) and source not in old and source not in self.attempt.used:
                rest = [other for other in needed if other != source]
                if source in needed and session.ask([breach, *rest], work // 4) == "impossible":
                    needed = [rest[position] for position in session.needed(rest)]
        return needed

    def _guess(self, doubt: Doubt) -> None:
        attempt = self.attempt
        attempt.guesses += 1
        attempt.toil += _GUESS_WORK * bool(attempt.guess)
        if not attempt.guess or attempt.guesses > _MOST_GUESSES:
            raise Doubted(doubt)
        helpers = [helper for helper in attempt.guess.helpers(doubt) if helper not in attempt.assumed]
        if not helpers:
            raise Doubted(replace(doubt, stubborn=True))
        attempt.assumed += helpers
        self.facts += [fact for helper in helpers for fact in attempt.facts(helper)]

    def _doubt(self, breach: Term, valuation: Valuation) -> Doubt:
        theatre, effect, stage = self.theatre, self.scene.effect, self.attempt.obligation.stage
        parts = within(breach)
        parts += within(*(term.data.witness for term in parts if term.kind == "exists"))
        return Doubt(
            stage,
            theatre.game.start if stage == "setup" else valuation.state(theatre.game, theatre.before),
            valuation.state(theatre.game, theatre.before if stage == EACH_STATE else effect.after),
            valuation.of(self.scene.args),
            tuple(
                (draw.local.name, types.show(valuation.of(value), draw.local.type))
                for draw, when, value in effect.draws
                if valuation.of(when)
            ),
            tuple(sorted({theatre.cell_of[term] for term in parts if term in theatre.cell_of})),
        )
