"""One game, ready to play: what may happen in a state, and what an action does to it."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from rulespec.ir import core as c
from rulespec.ir.core import State
from rulespec.ir.types import Value
from rulespec.runtime.chance import Chance
from rulespec.runtime.pygen import Translator

# An action with its arguments.
Instance = tuple[c.Action, tuple[Value, ...]]


class Situation(NamedTuple):
    """What a state holds in store.

    `enabled` are the rule that applies, the legal moves, or the rules that clash. For moves,
    `players` has each one's `by`. At the finish, `results` go with `Game.outcomes`.
    """

    kind: Literal["rule", "moves", "finished", "stuck", "clash"]
    enabled: tuple[Instance, ...] = ()
    players: tuple[int, ...] = ()
    results: tuple[int, ...] = ()

    @property
    def goes_on(self) -> bool:
        return self.kind == "rule" or self.kind == "moves"


class Machine:
    """Its methods raise `Fault`. With `watch`, it tells a `Recorder` of each store."""

    def __init__(self, game: c.Game, watch: bool = False) -> None:
        self.game = game
        self.translator = translator = Translator(watch)
        self.marks = translator.marks
        self.compiled: Callable[[c.Expr], Callable[[State, State], Any]] = functools.cache(
            translator.expression
        )
        self.finished = self.compiled(game.finish)
        results = {result: translator.expression(result.body, result.parameters) for result in game.results}
        self._results = [(results[result], args) for _, result, args in game.outcomes]
        self._rules = [
            (self.compiled(rule.guard.body), Situation("rule", ((rule, ()),))) for rule in game.rules
        ]
        self._moves = [
            (move, translator.legal(move.guard), translator.expression(move.by.body, move.by.parameters))
            for move in game.moves
            if move.by
        ]
        self._bodies = {a: translator.procedure(a.procedure) for a in (game.setup, *game.rules, *game.moves)}

    def start(self, chance: Chance) -> State:
        """The state after setup."""
        return self.apply(self.game.start, self.game.setup, (), chance)

    def apply(self, state: State, action: c.Action, args: tuple[Value, ...], chance: Chance) -> State:
        """The state after an action, which the caller knows to be available."""
        cells = list(state)
        self._bodies[action](cells, state, chance, *args)
        return tuple(cells)

    def situation(self, state: State) -> Situation:
        if self.finished(state, state):
            return Situation(
                "finished", results=tuple([get(state, state, *args) for get, args in self._results])
            )
        holding = [situation for guard, situation in self._rules if guard(state, state)]
        if len(holding) == 1:
            return holding[0]
        if holding:
            rules = [situation.enabled[0][0] for situation in holding]
            names = {rule.name for rule in rules}
            applying = tuple((rule, ()) for rule in rules if names.isdisjoint(rule.overridden_by))
            return Situation("rule" if len(applying) == 1 else "clash", applying)
        legal = [(move, by, args) for move, listing, by in self._moves for args in listing(state, state)]
        if not legal:
            return Situation("stuck")
        options = tuple([(move, args) for move, _, args in legal])
        return Situation("moves", options, tuple([by(state, state, *args) for _, by, args in legal]))

    def claim_is_true(self, claim: c.Claim, state: State, old: State) -> bool:
        """A claim that faults is false."""
        try:
            return bool(self.compiled(claim.condition)(state, old))
        except c.Fault:
            return False
