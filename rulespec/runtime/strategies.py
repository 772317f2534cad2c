"""`plays`: a Hypothesis strategy of games.

Hypothesis draws one number for each step, whose mixed-radix digits choose the move and the dice. A 0 ends
the play. So it can cut a play short, drop any step, or bring one to the first move and the first faces.
"""

from __future__ import annotations

import functools

from hypothesis import strategies as st

from rulespec.errors import error
from rulespec.ir import core as c
from rulespec.ir.program import Program
from rulespec.runtime.seeded import SeededChance
from rulespec.runtime.session import Session, player_of

_LOTS = 2**16
_LOT = st.integers(0, _LOTS)
_CELLS_KEPT = 1_000_000
# Hypothesis has room for only so many numbers. A longer game goes on from a seed, and shrinks less well.
_MOST_DRAWN = 200


def plays(rules: Program, max_steps: int = _MOST_DRAWN) -> st.SearchStrategy[Session]:
    """Sessions of up to `max_steps` steps."""
    if not isinstance(max_steps, int) or max_steps < 0:
        raise error("usage", "`max_steps` must be a whole number of 0 or more")
    # Hypothesis times each draw, so the game is compiled first. Shrinking meets the same states many times.
    machine = player_of(rules.game).machine
    following = functools.lru_cache(_CELLS_KEPT // (100 + len(rules.game.start)))(machine.following)

    @st.composite
    def sessions(draw: st.DrawFn) -> Session:
        session = Session(rules, draw(_LOT))
        session.following = following
        session.make((rules.game.setup, ()), chance=_Digits(session.seed))
        while session.situation.goes_on and session.steps < max_steps:
            if session.steps >= _MOST_DRAWN:
                session.auto()
            elif lot := draw(_LOT):
                enabled, chance = session.situation.enabled, _Digits(lot - 1)
                session.make(enabled[chance.below(len(enabled))], chance=chance)
            else:
                break
        return session

    return sessions()


class _Digits(SeededChance):
    """Once the number has no digits left it serves as a seed, unless it is 0."""

    def __init__(self, lot: int) -> None:
        super().__init__(lot)
        self.rest, self.room, self.is_zero = lot, _LOTS, lot == 0

    def below(self, count: int) -> int:
        if count > self.room and not self.is_zero:
            return super().below(count)
        self.room //= count
        self.rest, digit = divmod(self.rest, count)
        return digit

    def roll(self, draw: c.Roll) -> tuple[int, ...]:
        """Rules turn on doubles and triples, so one roll in eight is all alike."""
        faces, count = draw.dice.faces, draw.dice.count
        if count > 1 and not self.below(8):
            return (faces[self.below(len(faces))],) * count
        return tuple(faces[self.below(len(faces))] for _ in range(count))

    def shuffle(self, draw: c.Shuffle) -> tuple[int, ...]:
        deck = list(draw.values)
        return tuple(deck.pop(self.below(len(deck))) for _ in draw.values)
