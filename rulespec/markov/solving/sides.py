"""Who plays against whom in best play, and for what."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from rulespec.errors import Place, RulesError, did_you_mean, error
from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.markov.rewards import Reward
from rulespec.markov.solving.chain import adjacency, reached
from rulespec.markov.solving.iterative_refinement import Stalled
from rulespec.markov.solving.strategy_iteration import Stakes
from rulespec.markov.space import graph as g
from rulespec.runtime.seating import Seating, seat_type, seats, winner_of

_INSTEAD = "`--play random` works for any game"
# Floating point holds whole numbers up to this exactly, with room to spare.
_LARGEST_STAKE = 2**40


class Aim(NamedTuple):
    """A result, or `steps`, that is to be as high as it can be or, with a `sign` of -1, as low."""

    name: str
    sign: int


@dataclass(frozen=True)
class Sides:
    """The first of the `players` wants a high sum of some outcomes, each with its sign in `weights`, and of
    the steps times `per_step`. A second wants it low. The `others` play in some fixed way.
    """

    players: tuple[int, ...]
    others: tuple[int, ...]
    weights: dict[int, int]
    per_step: int
    aim: Aim | None
    type: types.Type
    place: Place | None

    def stakes(self, graph: g.Graph, rewards: Sequence[Reward]) -> Stakes:
        """Raises `RulesError` or `Stalled`."""
        prizes = [sum(sign * results[n] for n, sign in self.weights.items()) for results in graph.results]
        own = [
            (self.weights[n] * cast(int, worth), column) for n, column, worth in rewards if n in self.weights
        ]
        per_chance = [sum(worth * laps[column] for worth, column in own) for laps in graph.laps]
        if max(map(abs, (0, *prizes, *per_chance))) > _LARGEST_STAKE:
            raise Stalled
        earns, floor = bool(self.per_step) or any(per_chance), 0
        if earns and not _can_always_finish(graph):
            message = f"best play for `{cast(Aim, self.aim).name}` needs a game that can always finish"
            raise refusal(message, None, "`rulespec check` shows how this one may not")
        if self.aim and len(self.players) == 1 and not earns:
            # She has to finish to have a result at all, so every finish must beat not finishing.
            floor = min(prizes, default=0) - 1
        prize = np.array([0] * g.FINISHED + [prize - floor for prize in prizes], np.int64)[graph.ending]
        return Stakes(self._sides(graph), prize, np.array(per_chance, np.int64), self.per_step, floor)

    def _sides(self, graph: g.Graph) -> g.Array:
        if (graph.mover == g.SEVERAL).any():
            message = (
                "best play needs one player to move at a time, but here two can have legal moves at once"
            )
            raise refusal(message, None, "`rulespec check` shows how, under `one_player_at_a_time`")
        signs = dict.fromkeys(self.others, 0) | dict(zip(self.players, (1, -1), strict=False))
        for number in np.unique(graph.mover[graph.mover >= 0]).tolist():
            if graph.players[number] not in signs:
                name = types.show(graph.players[number], self.type)
                raise refusal(
                    f"player {name} has moves, but `winner` says nothing of that player", self.place
                )
        # The last entry is for NOBODY.
        return np.array([*(signs.get(player, 0) for player in graph.players), 0], np.int64)[graph.mover]


def _can_always_finish(graph: g.Graph) -> bool:
    links = adjacency(graph.first_edge[graph.first_choice], graph.target)
    found = reached(links.T.tocsr(), np.flatnonzero(graph.ending >= g.FINISHED))
    found[g.AFTER_FAULT] = g.AFTER_FAULT not in graph.target
    return bool(found.all())


def sides_of(seating: Seating, aim: Aim | None, place: Place | None) -> Sides:
    """Raises `RulesError` unless one player or two play best, for some aim. `place` is that of `winner`."""
    game, winner = seating.game, None if aim else _winner(seating.game, place)
    players = seating.taken_by("best")
    if len(players) not in (1, 2):
        hint = "let the others play in a fixed way, as in `--play best" + ",random" * (len(players) - 1) + "`"
        message = f"best play is for two players, and {game.title} has {len(players)}"
        raise refusal(message, place, hint if 2 < len(players) <= 6 else _INSTEAD)
    others = tuple(seat for seat in seats(game) if seat not in players)
    weights, per_step = {}, 0
    if aim is None:
        own = {args[0]: n for n, (_, result, args) in enumerate(game.outcomes) if result is winner}
        rival = players[1:] or (others if len(others) == 1 else ())
        weights = {own[seat]: sign for seat, sign in zip((players[0], *rival), (1, -1), strict=False)}
    elif (outcome := _outcome(game, aim.name, players[0])) is None:
        per_step = aim.sign
    else:
        weights, aim = {outcome: aim.sign}, aim._replace(name=game.outcomes[outcome][0])
    return Sides(players, others, weights, per_step, aim, seat_type(game), place)


def _outcome(game: c.Game, wanted: str, player: int) -> int | None:
    """None for the steps. The bare name of a result about each player means that of the one who aims."""
    names, seat = [name for name, _, _ in game.outcomes], seat_type(game)
    for number, (name, result, args) in enumerate(game.outcomes):
        is_hers = args == (player,) and result.name == wanted and types.alike(result.parameters[0].type, seat)
        if is_hers or name.replace(" ", "") == wanted.replace(" ", "").replace("(", "[").replace(")", "]"):
            return number
    if wanted == "steps":
        return None
    hint = did_you_mean(wanted, names) or f"choose from {', '.join(['steps', *names][:12])}"
    raise error("unknown-name", f"{game.title} has no result `{wanted}`", hint=hint)


def _winner(game: c.Game, place: Place | None) -> c.Function:
    if found := winner_of(game):
        return found
    winner = next((result for result in game.results if result.name == "winner"), None)
    if winner is None:
        hint = "say who won, as in `result winner(p: Player) = ...`, or give an aim with `--maximise RESULT`"
        raise refusal(f"best play needs a result called `winner`, and {game.title} has none", None, hint)
    shaped = len(winner.parameters) == 1 and isinstance(winner.parameters[0].type, types.Scalar)
    for move in game.moves if shaped and types.alike(winner.body.type, types.BOOL) else ():
        if not types.alike(cast(c.Function, move.by).body.type, winner.parameters[0].type):
            message = f"move `{move.name}` is not by a player of the kind that `winner` speaks of"
            raise refusal(message, move.place)
    raise refusal("best play needs `winner` to be true or false of each player", place)


def refusal(message: str, place: Place | None, hint: str = _INSTEAD) -> RulesError:
    return error("no-best-play", message, place, hint)
