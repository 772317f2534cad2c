"""Verification condition generation. An obligation is proved if no breach agrees with its facts."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, cast

from rulespec.ir import build, traversal, types
from rulespec.ir import core as c
from rulespec.ir.types import Scalar
from rulespec.smt.enabledness import MANY_RULES, Turn
from rulespec.smt.fingerprint import fingerprint
from rulespec.smt.goals import EACH_STATE, Goal, Subject
from rulespec.smt.sums import Writes, branches_joined
from rulespec.smt.symbolic import Cells, Env, Evaluation, Symbolic
from rulespec.smt.symexec import Effect, run, supposed
from rulespec.smt.terms import Term, Terms, within

_MOST_SPLIT_VALUES = 8
_MOST_CASES = 256
_ALLOWANCE = 6_000_000
_LARGE = 400
_BULKY = 4_000
_MOST_ADDED = 8
CALM = "calm"
_NO_CLASH = "no clash"

# What a fact rests on: a goal, the digest of another part of the rules, or nothing but the action itself.
Source = Goal | str | None


class Fact(NamedTuple):
    term: Term
    source: Source

    @property
    def is_calm(self) -> bool:
        """Whether it says that no fault came first, which is seldom needed and dear to state."""
        return isinstance(self.source, str) and self.source.startswith(CALM)


@dataclass(frozen=True, eq=False)
class Transition:
    """One case of an action. `facts` say that it is available, and that its draws are fair."""

    args: tuple[Symbolic, ...]
    facts: list[Fact]
    effect: Effect


class TransitionSystem:
    """One game in terms. Its transitions are kept, since every goal is tried in the same ones."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.rules = subject.rules
        self.game = game = self.rules.game
        self.terms = Terms()
        self.renew()
        guards = [action.guard for action in game.actions.values()]
        self.evaluation = evaluation = Evaluation(self.terms, supposed, subject.cases, guards)
        self.before: Cells = {
            variable: evaluation.row(
                [evaluation.any_value(name, variable.type) for name in variable.cell_names()]
            )
            for variable in game.variables
        }
        self.cell_of = {
            part: cell
            for variable, row in self.before.items()
            for cell, term in zip(variable.cells, row.cells, strict=True)
            for part in within(term)
            if part.kind == "unknown"
        }
        self.condition = functools.cache(lambda goal: Goal.condition(goal, subject.rules))
        self.facts = functools.cache(self._facts)
        self.transitions = functools.cache(self._transitions)
        self.digest = functools.cache(self._digest)
        self.context = functools.cache(self._context)
        self.looser = functools.cache(self._looser)
        self._fingerprint = functools.cache(fingerprint)
        self.is_bulky = functools.cache(
            lambda goal: len(within(*(fact.term for fact in self.facts(goal)), enough=_BULKY)) > _BULKY
        )
        self.is_huge = functools.cache(lambda term: len(within(term, enough=_BULKY)) > _BULKY)
        self._is_large = functools.cache(lambda term: len(within(term, enough=_LARGE)) > _LARGE)

    def renew(self) -> None:
        self.terms.allowance = _ALLOWANCE

    @cached_property
    def turn(self) -> Turn:
        return Turn(self.evaluation, self.game, self.before)

    def is_dear(self, fact: Fact) -> bool:
        """Such a fact is better left out until the solver finds a case that denies it."""
        return fact.is_calm or self._is_large(fact.term)

    def fixed(self, state: c.State) -> Cells:
        constant = self.evaluation.constant
        return {
            variable: self.evaluation.row([constant(state[cell], variable.type) for cell in variable.cells])
            for variable in self.game.variables
        }

    # Goals

    def is_note_on_states(self, goal: Goal) -> bool:
        note = self.game.notes.get(goal.name) if goal.kind == "always" else None
        return note is not None and not self.evaluation.effects(note.condition).old_reads

    def truth(self, goal: Goal, cells: Cells, old: Cells) -> Term:
        true = self.is_true(self.condition(goal), {}, cells, old)
        return self.terms.negation(true) if goal.kind == "never" else true

    def is_true(self, condition: c.Expr, env: Env, cells: Cells, old: Cells) -> Term:
        evaluation, terms = self.evaluation, self.terms
        value, events = evaluation.at(cells, old, lambda: evaluation.value(condition, env))
        return terms.both(value, terms.negation(evaluation.faults(events)))

    def _facts(self, goal: Goal) -> list[Fact]:
        """What a goal says of the state before a step. Of one that uses `old`, only the parts that do not."""
        reads = self.evaluation.effects(self.condition(goal)).old_reads
        earlier = {
            variable: self.evaluation.row(
                [self.evaluation.any_value("earlier", variable.type) for _ in variable.cells]
            )
            for variable in self.game.variables
            if variable in reads
        }
        if reads and not self._may_speak_of_states(self.condition(goal)):
            return []
        return [Fact(term, goal) for term in self.conjuncts(self.truth(goal, self.before, earlier))]

    def _may_speak_of_states(self, condition: c.Expr) -> bool:
        """Whether a claim about steps is small enough to assume whole, or has a part that is about states."""
        parts = condition.operands if isinstance(condition, c.Junction) and not condition.stops_at else ()
        reads = self.evaluation.effects(condition).old_reads
        return sum(len(variable.cells) for variable in reads) <= 4 or any(
            not self.evaluation.effects(part).old_reads for part in parts
        )

    def conjuncts(self, term: Term, premises: tuple[Term, ...] = ()) -> Iterator[Term]:
        """Parts that together say what `term` does. `a implies (b and c)` gives one for b and one for c."""
        terms = self.terms
        if term.kind == "and":
            for part in term.args:
                yield from self.conjuncts(part, premises)
            return
        if term.kind == "not" and term.args[0].kind == "and":
            parts = term.args[0].args
            widest = max(parts, key=lambda part: len(part.args[0].args) if _is_or(part) else 0)
            if _is_or(widest) and len(widest.args[0].args) > 2:
                rest = tuple(part for part in parts if part is not widest)
                yield from self.conjuncts(widest.args[0], premises + rest)
                return
        if (whole := terms.implies(terms.all(premises), term)) is not terms.true:
            yield whole

    def breaches(self, goal: Goal, stage: str, transition: Transition) -> list[Term]:
        assert goal.kind != "unused" or goal.name in self.subject.cases
        if goal.kind == "idle":
            action = self.game.actions[goal.name]
            possible = not action.by or action in self.turn.moves
            found = [self.turn.available(action, self.turn.any_arguments(action.guard))] if possible else []
        elif goal.kind in ("builtin", "unused"):
            in_state = stage == EACH_STATE
            found = list(
                self.turn.breaches(goal.name)
                if in_state
                else self.evaluation.first(goal.name, transition.effect.events)
            )
        else:
            after = transition.effect.after
            found = [self.terms.negation(self.truth(goal, after, after if stage == "setup" else self.before))]
        negation, writes = self.terms.negation, Writes(self.terms, transition.effect.targets)
        parts = (
            part
            for term in found
            for part in self.conjuncts(negation(writes.gathered(branches_joined(self.terms, term))))
        )
        return list(dict.fromkeys(map(negation, parts)))

    def given(self, goal: Goal, stage: str, transition: Transition) -> list[Fact]:
        """The transition's facts, and that no fault comes first where the goal is not about faults."""
        if goal.kind == "unused" or (goal.kind == "builtin" and goal.name in c.FAULT_KINDS):
            return transition.facts
        if goal.kind == "always" and stage == EACH_STATE:
            return []  # A claim is judged even in a state whose guards fault.
        events = self.turn.events if stage == EACH_STATE else transition.effect.events
        calm = self.terms.negation(self.evaluation.faults(events))
        return transition.facts + ([] if calm is self.terms.true else [Fact(calm, CALM)])

    # Transitions

    def _transitions(self, stage: str, split: bool) -> list[Transition]:
        if stage == EACH_STATE:
            return [Transition((), [], Effect(self.before, [], [], []))]
        if stage == "setup":
            if self.subject.start is not None:
                return [Transition((), [], Effect(self.fixed(self.subject.start), [], [], []))]
            effect = run(self.evaluation, self.game.setup, (), self.fixed(self.game.start))
            return [Transition((), [Fact(term, None) for term in effect.fair], effect)]
        action = self.game.actions[stage]
        found = (self._transition(action, args) for args in self._cases(action, split))
        return [transition for transition in found if transition]

    def writers(self, variables: Set[c.Variable]) -> Iterator[tuple[Transition, list[Term]]]:
        """Each transition that may write one of these, with those of its facts that are cheap to state."""
        for name, action in self.game.actions.items():
            if variables & traversal.effects(action.procedure).writes:
                for transition in self.transitions(name, False):
                    yield transition, [fact.term for fact in transition.facts if not self.is_dear(fact)]

    def _cases(self, action: c.Action, split: bool) -> Iterator[tuple[Symbolic, ...]]:
        choices: list[Sequence[Symbolic]] = []
        cases = 1
        for parameter in action.parameters:
            count = cast(int, types.size(parameter.type))
            small = count <= _MOST_SPLIT_VALUES and cases * count <= _MOST_CASES
            if not count or (split and small and isinstance(parameter.type, Scalar)):
                choices.append(
                    [self.evaluation.constant(v, parameter.type) for v in types.values(parameter.type)]
                )
                cases *= count
            else:
                choices.append([self.evaluation.any_value(parameter.name, parameter.type)])
        return itertools.product(*choices)

    def _transition(self, action: c.Action, args: tuple[Symbolic, ...]) -> Transition | None:
        terms, turn = self.terms, self.turn
        guard, events = turn.call(action.guard, args)
        if guard is terms.false:
            return None
        effect = run(self.evaluation, action, args, self.before)
        facts = [Fact(part, None) for term in (guard, *effect.fair) for part in _implied(terms, term)]
        for source, rule in self.context(action.name).items():
            if source.startswith(CALM):
                facts.append(Fact(terms.negation(self.evaluation.faults([*turn.events, *events])), source))
            elif source.startswith(_NO_CLASH):
                facts.append(Fact(terms.negation(turn.clash), source))
            else:
                ruled_out = (
                    turn.finished
                    if rule is None
                    else turn.holds(rule)
                    if source.startswith("off")
                    else turn.applies(rule)
                )
                facts += [Fact(part, source) for part in _operands(terms.negation(ruled_out))]
        return Transition(args, [fact for fact in facts if fact.term is not terms.true], effect)

    def _context(self, stage: str) -> dict[str, c.Action | None]:
        """The digest of each other part of the rules that must let this action happen, with its rule."""
        if stage in ("setup", EACH_STATE):
            return {}
        action = self.game.actions[stage]
        found: dict[str, c.Action | None] = {f"unfinished {self._fingerprint(self.game.finish)}": None}
        for rule in (
            self.game.rules if action.by else map(self.game.actions.__getitem__, action.overridden_by)
        ):
            found[f"off {self._fingerprint(rule.guard)}"] = rule
        if not action.by and len(self.game.rules) > MANY_RULES:
            found[f"{_NO_CLASH} {self.digest(EACH_STATE)}"] = None
        elif not action.by:
            for rule in self.game.rules:
                if rule is not action and rule.name not in action.overridden_by:
                    above = (self.game.actions[name].guard for name in rule.overridden_by)
                    found[f"alone {self._fingerprint(rule.guard, *above)}"] = rule
        return found | {f"{CALM} {self.digest(EACH_STATE)}": None}

    def _looser(self, stage: str) -> list[str]:
        """The digests of an action without its last condition, its last two, and so on.

        What an action keeps, it keeps with more conditions. So a variant keeps its parent's proofs.
        """
        if not (action := self.game.actions.get(stage)):
            return []
        body = action.guard.body
        parts = body.operands if isinstance(body, c.Junction) and not body.stops_at else (body,)
        guards = (build.conjunction(*parts[:count]) for count in range(len(parts))[::-1][:_MOST_ADDED])
        return [_action_digest(replace(action.guard, body=guard), action.procedure) for guard in guards]

    def _digest(self, what: Goal | str) -> str:
        """The content of a goal or a stage."""
        game = self.game
        if isinstance(what, Goal):
            if what.kind in ("builtin", "idle", "unused"):
                return f"{what.kind} {what.name}"
            if what.kind == "ending":
                # The argument is in the author's words, so here names count too.
                hints = [(hint.prose, fingerprint(*dict(hint.parts).values())) for hint in self.rules.hints()]
                return ascii(
                    ("ending", [*map(self.digest, game.actions)], hints, self.rules.names("def", "table"))
                )
            return f"{what.kind == 'never'} {fingerprint(self.condition(what))}"
        if what == "setup":
            layout = [(variable.name, variable.start) for variable in game.variables]
            return f"setup {fingerprint(game.setup.procedure)} {layout!a} {self.subject.start}"
        if what != EACH_STATE:
            return _action_digest(game.actions[what].guard, game.actions[what].procedure)
        parts: list[traversal.Node | None] = [game.finish, *game.results]
        parts += [part for action in game.actions.values() for part in (action.guard, action.by)]
        order = [(name, action.overridden_by) for name, action in game.actions.items()]
        return f"state {fingerprint(*parts)} {len(game.results)} {order!a}"


def _action_digest(guard: c.Function, procedure: c.Procedure) -> str:
    return f"action {fingerprint(guard, procedure)}"


def _is_or(term: Term) -> bool:
    return term.kind == "not" and term.args[0].kind == "and"


def _operands(term: Term) -> tuple[Term, ...]:
    return term.args if term.kind == "and" else (term,)


def _implied(terms: Terms, condition: Term) -> Iterator[Term]:
    """Its conjuncts, and what all the ways to meet one of them have in common."""
    for part in _operands(condition):
        yield part
        if _is_or(part):
            first, *others = (_operands(terms.negation(way)) for way in part.args[0].args)
            yield from (each for each in first if all(each in other for other in others))
