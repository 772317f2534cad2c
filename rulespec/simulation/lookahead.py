"""Learns a value function for the players who look ahead, by ridge regression.

A short game is simply played out after each move. In a long one a single move is lost in the luck
that follows, so the player first watches random games, and learns how each cell bears on winning.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Sequence
from typing import cast

import numpy as np
from numpy.typing import NDArray

from rulespec.errors import error
from rulespec.ir import build, traversal, types
from rulespec.ir import core as c
from rulespec.ir.types import NUMBER
from rulespec.reporting import Progress
from rulespec.runtime.autoplay import FINISHED, Lookahead, Plan, Sampling
from rulespec.runtime.seating import Seating, winner_of
from rulespec.simulation.batches import Batches
from rulespec.simulation.tally import Rows

WIN = 1 << 20

_SHORT_GAME = 150
_PLAYOUTS = 32
_TRIES_OF_A_ROLL = 16
_LONGEST_GAME = 20_000
_LESSON_STEPS = 6_000_000
_LESSON_GAMES = 4_000
_LESSON_NUMBERS = 8_000_000
_LESSON_CELLS = 400
# Lessons have a seed of their own, so that the player is the same in every run.
_LESSON_SEED = 0x1E5507
_LEVELS = 256
_KNOTS = 4


def lookahead_for(seating: Seating, jobs: int, progress: Progress) -> Lookahead | None:
    game = seating.game
    if "lookahead" not in seating.names or not game.moves:
        return None
    if not (winner := winner_of(game)):
        message = f"a player who looks ahead plays to win, but {game.title} does not say who wins"
        hint = "add `result winner(p: Player) = ...`, true or false of each player that a move can be `by`"
        raise error("usage", message, game.moves[0].place, hint)
    progress(f"{game.title}: learning from random games")
    return _taught(game, winner, seating.taken_by("lookahead"), jobs)


def _taught(game: c.Game, winner: c.Function, seats: tuple[int, ...], jobs: int) -> Lookahead:
    lengths = _watch(Plan(game), 200, jobs)[:, 1]
    length = int(lengths.mean()) + 1 if len(lengths) else _SHORT_GAME
    player = c.Local("player", winner.parameters[0].type)
    even = build.whole(WIN // max(2, len(list(winner.arguments()))))
    guess: c.Expr = even
    if length <= _SHORT_GAME:
        tries, depth = _PLAYOUTS, 4 * length
    else:
        rolls = any(traversal.effects(move.procedure).draws for move in game.moves)
        tries, depth = _TRIES_OF_A_ROLL if rolls else 1, 0
        for seat, learnt in _learnt(game, winner, seats, length, jobs).items():
            guess = build.choice(build.op("==", build.as_number(player), build.whole(seat)), learnt, guess)

    def wins(who: c.Expr) -> c.Expr:
        return c.Call(winner, (who,), types.BOOL)

    someone = build.disjunction(*(wins(build.const(args[0], player.type)) for args in winner.arguments()))
    # A learnt guess may stray past 0 or WIN, and the real end must outweigh it.
    lost, won = (0, WIN) if depth else (-4 * WIN, 4 * WIN)
    ending = build.choice(wins(player), build.whole(won), build.choice(someone, build.whole(lost), even))
    return Lookahead(
        seats, tries, depth, c.Function("worth", (player,), build.choice(game.finish, ending, guess))
    )


def _watch(plan: Plan, games: int, jobs: int) -> Rows:
    """The random games that finish. Both engines play the same ones, so the faster is always used."""
    with contextlib.closing(Batches(plan, "native", jobs).play(_LESSON_SEED, games, _LONGEST_GAME)) as played:
        rows = np.concatenate([np.clip(rows, -(2**40), 2**40).astype(np.int64) for rows in played])
    return cast(Rows, rows[rows[:, 0] == FINISHED])


def _learnt(
    game: c.Game, winner: c.Function, seats: Sequence[int], length: int, jobs: int
) -> dict[int, c.Expr]:
    """For each seat, its chance of winning just after its own move, as a sum with a term for each cell."""
    written = traversal.effects(*(action.procedure for action in game.actions.values())).writes
    reads = {
        variable.cell(at): c.Read(variable, tuple(map(build.whole, at)), False, variable.type)
        for variable in sorted(game.variables, key=lambda variable: len(variable.start))
        if variable in written
        for at in variable.positions()
    }
    cells = tuple(reads)[:_LESSON_CELLS]
    games = min(_LESSON_GAMES, _LESSON_STEPS // length)
    count = min(96, _LESSON_NUMBERS // (games * (2 + len(cells))))
    sampling = Sampling(cells, max(1, 3 * length // (2 * count)), count)
    rows = _watch(Plan(game, sampling=sampling), games, jobs)
    samples = rows[:, 2 + len(game.outcomes) :].reshape(len(rows), count, sampling.width)
    found = {}
    for column, (_, result, args) in enumerate(game.outcomes, 2):
        if result is winner and (seat := int(cast(int, args[0]))) in seats:
            numbers, turns = np.nonzero((samples[:, :, 0] == 1) & (samples[:, :, 1] == seat))
            if len(numbers):
                found[seat] = _fitted(
                    [reads[cell] for cell in cells], samples[numbers, turns, 2:], rows[numbers, column]
                )
    return found


def _fitted(reads: Sequence[c.Read], states: Rows, won: Rows) -> c.Expr:
    """Ridge regression. Each cell's term is a line with a few bends, which becomes a table."""
    curves = [(read, _Curve(values)) for read, values in zip(reads, states.T, strict=True) if np.ptp(values)]
    if not curves:
        return build.whole(int(WIN * won.mean()))
    features = np.hstack([curve.basis[curve.levels] for _, curve in curves])
    ridge = np.eye(features.shape[1]) * len(won) * 0.002
    weights = np.linalg.solve(features.T @ features + ridge, features.T @ (won - won.mean()))
    terms: list[c.Expr] = [build.whole(int(WIN * won.mean()))]
    for read, curve in curves:
        own, weights = np.split(weights, [curve.basis.shape[1]])
        terms.append(curve.term(read, np.rint(WIN * curve.basis @ own).astype(int).tolist()))
    while len(terms) > 1:
        terms = [
            functools.reduce(functools.partial(build.op, "+"), terms[n : n + 2])
            for n in range(0, len(terms), 2)
        ]
    return terms[0]


class _Curve:
    """One cell's values, cut into levels. `basis` has a row for each level and a column for each bend."""

    def __init__(self, values: Rows) -> None:
        self.low, self.high = int(values.min()), int(values.max())
        self.width = (self.high - self.low) // _LEVELS + 1
        self.levels = (values - self.low) // self.width
        steps = np.arange(self.levels.max() + 1)
        knots = np.linspace(0, steps[-1], min(_KNOTS, len(steps)))
        hats = np.column_stack([np.interp(steps, knots, peak) for peak in np.eye(len(knots))])
        self.basis: NDArray[np.float64] = hats - hats[self.levels].mean(axis=0)

    def term(self, read: c.Read, table: list[int]) -> c.Expr:
        value = build.op(
            "min", build.op("max", build.as_number(read), build.whole(self.low)), build.whole(self.high)
        )
        level = build.op("//", build.op("-", value, build.whole(self.low)), build.whole(self.width))
        items = build.const(tuple(table), types.ListType(NUMBER, len(table)))
        return build.item(items, build.op("+", level, build.whole(1)))
