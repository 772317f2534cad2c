"""Reads `--play`: which automatic player has each seat, and the game as the strategies among them play it."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

from rulespec import limits
from rulespec.errors import did_you_mean, error
from rulespec.ir import build, types
from rulespec.ir import core as c
from rulespec.ir.program import Program
from rulespec.ir.types import Scalar
from rulespec.runtime.machine import Machine
from rulespec.text import narration

Play = str | Sequence[str]


@dataclass(frozen=True)
class Seating:
    """`names` has a player for each seat, or one for all. Their strategies rank the moves of `game`."""

    game: c.Game
    names: tuple[str, ...]

    def __str__(self) -> str:
        return ",".join(self.names)

    def taken_by(self, name: str) -> tuple[int, ...]:
        names = self.names
        return tuple(seat for n, seat in enumerate(seats(self.game)) if names[n % len(names)] == name)


def seated(rules: Program, play: Play, built_in: str) -> Seating:
    """`built_in` is the player that the caller offers beside `random`. Raises `RulesError`."""
    names = tuple(name.strip() for name in play.split(",")) if isinstance(play, str) else tuple(play)
    game, strategies = rules.game, rules.names("strategy")
    known = ["random", built_in, *strategies]
    for name in names or [""]:
        if name not in known:
            hint = did_you_mean(str(name), known) or "the players are " + ", ".join(f"`{k}`" for k in known)
            raise error("usage", f"there is no player `{name}` in {rules.title}", hint=hint)
    if game.moves and len(names) > 1 and len(names) != len(seats(game)):
        message = f"{game.title} has {len(seats(game))} seats, but {len(names)} players are named"
        raise error(
            "usage", message, hint=f"name one for all, or one for each, as in `--play {known[-1]},random`"
        )
    ranks = {name: rules.strategy(name) for name in names if name in strategies}
    if not ranks:
        return Seating(game, names)
    moves = tuple(replace(move, rank=_rank(game, move, names, ranks)) for move in game.moves)
    return Seating(replace(game, moves=moves), names)


def winner_of(game: c.Game) -> c.Function | None:
    """The result that says of each player, of the kind that moves are `by`, whether she has won."""
    for result in game.results:
        if result.name == "winner" and len(result.parameters) == 1:
            seat = result.parameters[0].type
            fits = all(types.alike(cast(c.Function, move.by).body.type, seat) for move in game.moves)
            if fits and isinstance(seat, Scalar) and types.alike(result.body.type, types.BOOL):
                return result
    return None


def seat_type(game: c.Game) -> Scalar:
    if winner := winner_of(game):
        return cast(Scalar, winner.parameters[0].type)
    movers = [move.by.body.type for move in game.moves if move.by]
    return cast(Scalar, functools.reduce(types.hull, movers)) if movers else types.number(1, 1)


def seats(game: c.Game) -> tuple[int, ...]:
    """Raises `RulesError` if they cannot be told."""
    count = types.size(type_ := seat_type(game))
    if count is None or count > limits.VALUES:
        hint = "add `result winner(p: Player) = ...`, or give the player whose turn it is a narrow type"
        raise error("usage", f"{game.title} does not say how many players it has", game.moves[0].place, hint)
    return tuple(map(int, cast(tuple[int, ...], types.values(type_))))


def _rank(
    game: c.Game, move: c.Action, names: Sequence[str], ranks: Mapping[str, Mapping[str, c.Function]]
) -> c.Function:
    if len(set(names)) == 1:
        return ranks[names[0]][move.name]
    by, args = cast(c.Function, move.by), move.guard.parameters
    player = build.as_number(c.Call(by, args, by.body.type))
    rank: c.Expr = build.whole(0)
    for seat, name in zip(seats(game), names, strict=True):
        if name in ranks:
            rank = build.choice(build.op("==", player, build.whole(seat)), ranks[name][move.name].body, rank)
    return c.Function(move.name, args, rank)


def blame_strategy(plain: c.Game, ranked: c.Game, state: c.State | c.Fault) -> None:
    """Raises `RulesError` if play has stopped here only because a strategy goes wrong."""
    is_suspect = any(move.rank for move in ranked.moves) and Machine(plain).following(state).goes_on
    if is_suspect and (fault := Machine(ranked).following(state).fault):
        hint = "the rules are not at fault; make the strategy's `when` safe to ask of every legal move"
        raise error(
            "bad-strategy", f"a strategy goes wrong: {narration.fault(fault)}", fault.site.place, hint
        )
