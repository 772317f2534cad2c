"""Writes the loop of play: test for the finish, find the rule or draw a move, take it, and go round."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal

from rulespec.ir import core as c
from rulespec.native import loops, simplify
from rulespec.native.emit_actions import Actions
from rulespec.native.emit_draws import Draws
from rulespec.native.emit_moves import Moves
from rulespec.native.emit_values import Values
from rulespec.native.operations import Terms, among
from rulespec.native.term import FALSE, TRUE, ZERO, Term, const, given, var

Ending = Literal["fault", "stuck", "clash", "too long"]


class PlayLoop(ABC):
    """A subclass says where each ending leads, and may add code around each action."""

    def __init__(self, values: Values, draws: Draws, moves: Moves) -> None:
        self.values, self.code, self.game = values, values.code, values.game
        self.draws, self.moves = draws, moves
        self.actions = Actions(values, draws, lambda: self.ending("fault"))
        self.steps = self.code.slot()

    @abstractmethod
    def ending(self, how: Ending) -> str:
        """The label to jump to."""

    @abstractmethod
    def limit(self) -> str:
        """The most steps to take."""

    @abstractmethod
    def finish(self) -> None:
        """Write what follows the finish, ending in a jump."""

    def result(self, column: Term, value: Term) -> None:  # noqa: B027
        """Write what to do with the value of `Game.outcomes[column]`."""

    def before_move(self, drawn: str) -> None:  # noqa: B027
        """Write what to do when it is time to move, even at the limit on steps."""

    def choose(self, number: str, lot: str) -> str:
        """The move to make, given the one that chance drew."""
        return number

    def take(self, action: c.Action, args: Sequence[Terms], number: Term, by: Term | None) -> None:
        """`number` tells the action from all others: the rules count down from -1, and moves up from 0."""
        self.code.increase(self.steps)
        self.actions.take(action, args)

    def play(self) -> None:
        """Play on from the present state. Every path ends in a jump."""
        code, values = self.code, self.values
        self._maybe_over, self._not_over = code.label(), code.label()
        over, rules = code.label(), {rule: code.label() for rule in self.game.rules}
        with values.scope():
            values.afresh(self._maybe_over)
            values.require(simplify.negate(self.actions.value(self.game.finish, {})), over)
            values.afresh(self._not_over)
            self._decide(rules)
            for number, (rule, label) in enumerate(rules.items(), 1):
                values.afresh(label)
                self._within_limit()
                self.take(rule, (), const(-number), None)
                self.go_round(rule)
            values.afresh(over)
            self._results()
            self.finish()

    def _decide(self, rules: dict[c.Action, str]) -> None:
        """Drawing a move also answers `can_move`, so a rule that asks waits for the draw."""
        values = self.values
        guards = [self.actions.value(rule.guard.body, {}) for rule in rules]
        can_move = values.symbolic.can_move

        def applying(answer: Term) -> list[Term]:
            answered = (loops.replaced(guard, {can_move: answer}) if can_move else guard for guard in guards)
            holds = dict(zip((rule.name for rule in rules), map(values.fixed, answered), strict=True))
            return [
                simplify.both(holds[r.name], *(simplify.negate(holds[top]) for top in r.overridden_by))
                for r in rules
            ]

        def dispatch(applies: Sequence[Term], contenders: Sequence[Term]) -> None:
            with values.when(simplify.compare("<=", simplify.total(contenders), TRUE)):
                for test, label in zip(applies, rules.values(), strict=True):
                    values.require(simplify.negate(test), label)

        pairs = list(zip(applying(TRUE), applying(FALSE), strict=True))
        dispatch([simplify.both(*pair) for pair in pairs], [simplify.either(*pair) for pair in pairs])
        lot = self.draws.peek()
        number = self.moves.draw(self.draws, lot)
        found = simplify.compare("<=", ZERO, given(number, -1, self.moves.count))
        applies = [simplify.select(found, *pair) for pair in pairs]
        if any(with_moves is not without for with_moves, without in pairs):
            dispatch(applies, applies)
        values.require(simplify.negate(simplify.either(*applies)), self.ending("clash"))
        self.actions.refuse(self.moves.fault)
        values.require(found, self.ending("stuck"))
        if self.moves.all:
            self.before_move(number)
            self._within_limit()
            self.draws.spend()
            for move in self.moves.numbered(self.choose(number, lot)):
                self.take(move.action, move.guard.args, move.number, move.by)
                self.go_round(move.action)
        self.code.jump(self.ending("stuck"))

    def _within_limit(self) -> None:
        code = self.code
        code.leave(code.op(f"icmp sge i64 {code.load(self.steps)}, {self.limit()}"), self.ending("too long"))

    def go_round(self, action: c.Action) -> None:
        effects = self.actions.effects
        matters = effects(action.procedure).writes & effects(self.game.finish).reads
        self.code.jump(self._maybe_over if matters else self._not_over)

    def _results(self) -> None:
        values, column = self.values, 0
        for result in self.game.results:
            if cases := list(result.arguments()):
                turn = var(len(cases))
                with values.each(turn):
                    args = [among(taken, turn) for taken in zip(*cases, strict=True)]
                    value, fault = values.symbolic.call(result, args)
                    self.actions.refuse(fault)
                    self.result(simplify.add(turn, const(column)), value)
            column += len(cases)
