"""One game, ready to play: what may happen in a state, and what an action does to it."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Callable
from itertools import compress
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from rulespec.ir import core as c
from rulespec.ir import dispatch, types
from rulespec.ir.core import State
from rulespec.ir.play import Instance
from rulespec.ir.types import Value
from rulespec.runtime.chance import Chance
from rulespec.runtime.pygen import Translator
from rulespec.text import narration

T = TypeVar("T")

_BREAKS = {"stuck": "never_stuck", "clash": "one_rule_at_a_time"}


class Situation(NamedTuple):
    """What a state holds in store.

    `enabled` are the rule that applies, the legal moves, or the rules that clash. For moves,
    `players` has each one's `by`. At the finish, `results` go with `Game.outcomes`.
    """

    kind: Literal["rule", "moves", "finished", "stuck", "clash", "fault"]
    enabled: tuple[Instance, ...] = ()
    players: tuple[int, ...] = ()
    results: tuple[int, ...] = ()
    fault: c.Fault | None = None

    @property
    def goes_on(self) -> bool:
        return self.kind == "rule" or self.kind == "moves"

    @property
    def broken(self) -> str:
        """The built-in safety check that this breaks, or nothing."""
        if self.fault:
            return self.fault.site.kind
        return "one_player_at_a_time" if len(set(self.players)) > 1 else _BREAKS.get(self.kind, "")

    @property
    def movers(self) -> list[str]:
        """The player of each legal move, as an author writes it."""
        pairs = zip(self.enabled, self.players, strict=True)
        return [types.show(player, move.by.body.type) for (move, _), player in pairs if move.by]

    @property
    def obstacle(self) -> str:
        """In brief, why an action that is not `enabled` cannot be taken."""
        if self.fault:
            return f"play has stopped, because {narration.fault(self.fault)}"
        names = " and ".join(f"`{action.name}`" for action, _ in self.enabled[:10])
        return {
            "finished": "the game is over",
            "clash": f"play has stopped, because {names} apply at once",
            "rule": f"it is time for rule {names}",
        }.get(self.kind, "its `when` lines do not hold")

    def allows(self, instance: Instance) -> bool:
        return self.goes_on and instance in self.enabled


class _Indexed(Generic[T]):
    """Something for each action, in their order."""

    def __init__(self, entries: dict[c.Action, T]) -> None:
        self._index = index = dispatch.index(list(entries))
        self._entries = list(entries.values())
        self._places: defaultdict[int | None, list[int]] = defaultdict(list)
        for place, action in enumerate(entries):
            self._places[index.needs.get(action) if index else None].append(place)
        self._known: dict[int | None, list[T]] = {}

    def at(self, state: State) -> list[T]:
        """For the actions whose guards may hold in a state."""
        if not self._index:
            return self._entries
        value = state[self._index.cell] if state[self._index.cell] in self._places else None
        if value not in self._known:
            places = sorted({*self._places[value], *self._places[None]})
            self._known[value] = [self._entries[place] for place in places]
        return self._known[value]


class Machine:
    """`start`, `apply` and `situation` raise `Fault`. With `watch`, it tells a `Recorder` of each store."""

    def __init__(
        self, game: c.Game, watch: bool = False, marking: bool = True, translator: Translator | None = None
    ) -> None:
        self.game = game
        self.translator = translator = translator or Translator(watch, marking)
        self.marks = translator.marks
        self.compiled: Callable[[c.Expr], Callable[[State, State], Any]] = functools.cache(
            translator.expression
        )
        self.finished = self.compiled(game.finish)
        results = {result: translator.expression(result.body, result.parameters) for result in game.results}
        self._results = [(results[result], args) for _, result, args in game.outcomes]
        self._rules = _Indexed(
            {rule: (self.compiled(rule.guard.body), Situation("rule", ((rule, ()),))) for rule in game.rules}
        )
        self._moves = _Indexed(
            {
                move: (
                    move,
                    translator.legal(move.guard),
                    translator.expression(move.by.body, move.by.parameters),
                )
                for move in game.moves
                if move.by
            }
        )
        self._ranks = {
            move: translator.expression(move.rank.body, move.rank.parameters)
            for move in game.moves
            if move.rank
        }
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
        holding = []
        for guard, situation in self._rules.at(state):
            if guard(state, state):
                holding.append(situation)
        if len(holding) == 1:
            return holding[0]
        if holding:
            rules = [situation.enabled[0][0] for situation in holding]
            names = {rule.name for rule in rules}
            applying = tuple((rule, ()) for rule in rules if names.isdisjoint(rule.overridden_by))
            return Situation("rule" if len(applying) == 1 else "clash", applying)
        moves = self._moves.at(state)
        legal = [(move, by, args) for move, listing, by in moves for args in listing(state, state)]
        if not legal:
            return Situation("stuck")
        options = tuple([(move, args) for move, _, args in legal])
        found = Situation("moves", options, tuple([by(state, state, *args) for _, by, args in legal]))
        return self._preferred(found, state) if self._ranks else found

    def _preferred(self, legal: Situation, state: State) -> Situation:
        ranks = [self._ranks[move](state, state, *args) for move, args in legal.enabled]
        lowest = min(ranks)
        kept = [rank == lowest for rank in ranks]
        return Situation("moves", tuple(compress(legal.enabled, kept)), tuple(compress(legal.players, kept)))

    def following(self, after: State | c.Fault) -> Situation:
        """The situation after a step, in which a fault is one more way for play to stop."""
        try:
            return Situation("fault", fault=after) if isinstance(after, c.Fault) else self.situation(after)
        except c.Fault as fault:
            return Situation("fault", fault=fault)

    def claim_is_true(self, claim: c.Claim, state: State, old: State) -> bool:
        """A claim that faults is false."""
        try:
            return bool(self.compiled(claim.condition)(state, old))
        except c.Fault:
            return False
