"""Who plays against whom in best play, and for what."""

from __future__ import annotations

from dataclasses import dataclass
from typing import cast

import numpy as np

from rulespec.errors import Place, RulesError, error
from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.ir.program import Program
from rulespec.markov.space import graph as g
from rulespec.markov.space.graph import Array

_INSTEAD = "`--play random` works for any game"


@dataclass(frozen=True)
class Sides:
    """One player or two, and where each one's `winner` stands among the game's outcomes."""

    players: tuple[int, ...]
    outcomes: tuple[int, ...]
    type: types.Type
    place: Place

    def of_nodes(self, graph: g.Graph) -> tuple[Array, Array]:
        """Each node's side and prize, as `best_choices` wants them. Raises `RulesError`."""
        if (graph.mover == g.SEVERAL).any():
            message = (
                "best play needs one player to move at a time, but here two can have legal moves at once"
            )
            raise _refusal(message, None, "`rulespec check` shows how, under `one_player_at_a_time`")
        signs = dict(zip(self.players, (1, -1), strict=False))
        for number in np.unique(graph.mover[graph.mover >= 0]).tolist():
            if graph.players[number] not in signs:
                name = types.show(graph.players[number], self.type)
                raise _refusal(
                    f"player {name} has moves, but `winner` says nothing of that player", self.place
                )
        # The last entry is for NOBODY.
        sides = np.array([*(signs.get(player, 0) for player in graph.players), 0], np.int64)
        prizes = [
            sum(sign * results[place] for sign, place in zip((1, -1), self.outcomes, strict=False))
            for results in graph.results
        ]
        return sides[graph.mover], np.array([0] * g.FINISHED + prizes, np.int64)[graph.ending]


def sides_of(rules: Program) -> Sides:
    """Raises `RulesError` unless the game has a `winner` among one player or two."""
    game = rules.game
    winner = next((result for result in game.results if result.name == "winner"), None)
    if winner is None:
        hint = "say who won, as in `result winner(p: Player) = ...`"
        raise _refusal(f"best play needs a result called `winner`, and {game.title} has none", None, hint)
    place = rules.symbols["winner"].name_place
    shaped = len(winner.parameters) == 1 and isinstance(winner.parameters[0].type, types.Scalar)
    if not shaped or not types.alike(winner.body.type, types.BOOL):
        raise _refusal("best play needs `winner` to be true or false of each player", place)
    type_ = winner.parameters[0].type
    players = cast(tuple[int, ...], types.values(type_))
    if len(players) not in (1, 2):
        raise _refusal(f"best play is for two players, and {game.title} has {len(players)}", place)
    for move in game.moves:
        if not types.alike(cast(c.Function, move.by).body.type, type_):
            message = f"move `{move.name}` is not by a player of the kind that `winner` speaks of"
            raise _refusal(message, move.place)
    outcomes = tuple(number for number, (_, result, _) in enumerate(game.outcomes) if result is winner)
    return Sides(tuple(map(int, players)), outcomes, type_, place)


def _refusal(message: str, place: Place | None, hint: str = _INSTEAD) -> RulesError:
    return error("no-best-play", message, place, hint)
