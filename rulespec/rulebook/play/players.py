"""Who the players of a game are, and which of its values stand for one."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import cast

from rulespec.ir import core as c
from rulespec.ir import traversal, types
from rulespec.ir.types import Scalar, Type
from rulespec.lower.rules import Rules
from rulespec.pictures.descriptions import colour_word
from rulespec.pictures.picture import Picture, colour_number
from rulespec.rulebook import terms
from rulespec.runtime import seating

_MOST = 200


class Players:
    """`type` is None for a game that has no players, or too many to list."""

    def __init__(self, rules: Rules) -> None:
        self._game = game = rules.game
        declared = (rules.meaning(name) for name in rules.names("type") if terms.means_players(name))
        found = next(declared, None)
        if game.moves or seating.winner_of(game):
            seats = seating.seat_type(game)
            is_declared = (
                isinstance(found, Scalar) and types.alike(seats, found) and types.within(seats, found)
            )
            found = found if is_declared else seats
        self.type = found if isinstance(found, Scalar) and 0 < (types.size(found) or 0) <= _MOST else None

    def are(self, type_: Type) -> bool:
        return self.type is not None and type_ == self.type and type_.title == self.type.title

    def mover(self) -> c.Expr | None:
        """Whose turn it is: a move's `by` or, with no moves, the one state that is a player and changes."""
        game = self._game
        if game.moves:
            return next(
                (m.by.body for m in game.moves if m.by and not traversal.free_locals(m.by.body)), None
            )
        written = traversal.effects(*(rule.procedure for rule in game.rules)).writes
        turns = [variable for variable in written if not variable.indexes and self.are(variable.type)]
        return c.Read(turns[0], (), False, turns[0].type) if len(turns) == 1 else None

    def colours(self, pictures: Sequence[Picture]) -> list[str]:
        """Each player's, if the pieces go by a type of colours that is numbered as the players are."""
        kinds = (kind for picture in pictures for kind in picture.colour_types.values())
        found = next((kind for kind in kinds if terms.means_colours(kind.title) and kind == self.type), None)
        values = cast(tuple[int, ...], types.values(found)) if found and found.low == 1 else ()
        return [colour_word(colour_number(value, cast(Scalar, found))) for value in values]

    def held_by(self, variable: c.Variable) -> bool:
        """Also state such as `holder: 0..players`, if the rules compare it with a player."""
        own, seats = variable.type, self.type
        is_wider = seats and seats.title and own == types.number(0, seats.high) and seats.low == 1
        return self.are(own) or bool(is_wider and variable in self._matched)

    @functools.cached_property
    def _matched(self) -> set[c.Variable]:
        found = set()
        for node in traversal.walk(*traversal.play_roots(self._game)):
            if isinstance(node, c.Op) and node.operator in ("==", "!="):
                for one, other in ((node.left, node.right), (node.right, node.left)):
                    found |= {one.variable} if isinstance(one, c.Read) and self.are(other.type) else set()
            elif isinstance(node, c.Store) and self.are(node.value.type):
                found.add(node.variable)
        return found
