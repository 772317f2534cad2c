"""Runs an action in many lanes at once. A draw turns each lane into one for every way it can come out."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from rulespec.ir import core as c
from rulespec.ir import traversal, types
from rulespec.ir.faultless import cannot_fault
from rulespec.ir.staging import Loop, candidates, staged
from rulespec.markov.space import columns, draw_classes
from rulespec.markov.space.draw_log import NO_DRAW, DrawLog
from rulespec.markov.space.graph import Array, starts
from rulespec.markov.space.lane_statements import has_stopped, in_place
from rulespec.markov.space.lane_values import Values, fitting
from rulespec.markov.space.lanes import LARGEST, Lanes, Sheet, select, take

# Looking for lanes that have come to the same cells pays only once there are this many from each.
_WORTH_MERGING = 24
# A draw that would make more lanes than this is made a share at a time, up to so many lanes in all.
_AT_ONCE, _SHARE, _IN_ALL = 1_000_000, 50_000, 30_000_000
_WORTH_LUMPING = 4


class Actions:
    """With `sampler`, a draw comes out in just one way in each lane, and chances mean nothing.

    With `log`, each outcome has a trail of draws that lead to it. If `patient`, a step may have more
    outcomes than there is room for, provided that they lead to few states.
    """

    def __init__(
        self,
        game: c.Game,
        values: Values,
        sampler: np.random.Generator | None = None,
        log: DrawLog | None = None,
        patient: bool = False,
    ) -> None:
        self.game = game
        self.values = values
        self.sampler = sampler
        self.log = log
        self._effects = functools.cache(traversal.effects)
        self._slots = functools.cache(traversal.slots)
        self._classes = functools.cache(_class_table)
        self._lumps = functools.cache(_lumps)
        self._patience = _IN_ALL if patient else 0

    def run(self, action: c.Action, before: Array, origin: Array, args: Sequence[Any]) -> tuple[Array, Sheet]:
        """Act in these columns of `before`. Gives each outcome's place in `origin`, and its cells."""
        written = tuple(v for v in self.game.variables if v in self._effects(action.procedure).writes)
        self.values.room.claim(len(origin), len(before))
        sheet = Sheet.start(before, origin, written, self._slots(action.procedure))
        lanes = Lanes(replace(sheet, trail=np.full(len(origin), NO_DRAW)) if self.log else sheet)
        lanes.locals.update(zip(action.parameters, args, strict=True))
        done = self._block(action.procedure.body, action.procedure, lanes)
        return done.back_to(lanes), done.sheet

    def _block(self, block: c.Block, scope: c.Procedure, lanes: Lanes) -> Lanes:
        """Each lane has a column of its own, before and after."""
        # Lanes that came from one lane of `named` have the same locals, so their cells alone can differ.
        first = named = lanes
        for place, statement in enumerate(block):
            if not self._effects(statement).draws:
                in_place(self.values, (statement,), lanes)
                named = lanes if isinstance(statement, c.Bind | c.Get) else named
            elif isinstance(statement, c.Draw):
                if self._patience and lanes.size > 1:
                    count = self._count(statement, scope)
                    if _AT_ONCE < lanes.size * count <= self._patience:
                        return self._in_shares(block[place:], scope, lanes, count, first)
                named = lanes = self._draw(statement, scope, lanes)
                if self.log:
                    lanes.sheet = replace(lanes.sheet, trail=self.log.note(statement, lanes))
            else:
                lanes = self._join(named, self._branches(statement, scope, lanes))
        return lanes

    def _count(self, draw: c.Draw, scope: c.Procedure) -> int:
        """In how many ways it comes out in each lane, or 0 if that is not known beforehand."""
        if isinstance(draw, c.Pick):
            lumps = self._lumps(draw, scope)
            return len(lumps[0] if lumps else draw.values) if traversal.known(draw.where) else 0
        return len(self._classes(draw, scope)[1]) if isinstance(draw, c.Roll) else 0

    def _in_shares(self, rest: c.Block, scope: c.Procedure, lanes: Lanes, count: int, first: Lanes) -> Lanes:
        """Finishes a block for a few lanes at a time, and merges what comes of each few."""
        room, patience, turns = self.values.room, self._patience, self.values.turns
        shares = np.array_split(np.arange(lanes.size), -(-lanes.size // max(1, _SHARE // count)))
        self._patience, parts = patience // len(shares), []
        try:
            for share in shares:
                self.values.turns = turns
                parts.append(self._join(first, [self._block(rest, scope, lanes.fork(share))], merge=True))
                room.claim(sum(part.size for part in parts), len(lanes.sheet.before))
        finally:
            self._patience = patience
        room.peak = max(room.peak, lanes.size * count * len(lanes.sheet.before))
        return self._join(first, parts, merge=True)

    def _branches(self, statement: c.Statement, scope: c.Procedure, lanes: Lanes) -> list[Lanes]:
        """The lanes that come out of a statement with draws inside it."""
        if isinstance(statement, c.Run):
            self.values.bind(statement.procedure.parameters, statement.args, lanes)
            return [self._block(statement.procedure.body, statement.procedure, lanes)]
        if isinstance(statement, c.If):
            condition = lanes.each(self.values.of(statement.condition, lanes))
            pairs = ((statement.then, condition), (statement.otherwise, ~condition))
            return [
                self._block(b, scope, lanes.fork(np.flatnonzero(taken))) for b, taken in pairs if taken.any()
            ]
        loop, now = cast(c.For, statement), lanes
        for item in self.values.of(loop.items, lanes):
            if has_stopped(loop, now):
                break
            self.values.turn()
            now.locals[loop.local] = take(item, now.back_to(lanes))
            now = self._join(lanes, [self._block(loop.body, scope, now)])
        return [now]

    def _join(self, ancestor: Lanes, parts: list[Lanes], merge: bool = False) -> Lanes:
        """The parts as one, with the locals of `ancestor` only."""
        out_of = math.lcm(*(part.sheet.out_of for part in parts))
        sheets = [part.sheet.times(*[out_of // part.sheet.out_of] * 2) for part in parts]
        chosen = np.concatenate([part.back_to(ancestor) for part in parts])
        self.values.room.claim(len(chosen), len(sheets[0].before))
        joined = {
            name: np.concatenate([getattr(sheet, name) for sheet in sheets], axis=-1)
            for name in ("origin", "cells", "faulted", "ways", *(["trail"] if self.log else []))
        }
        sheet = replace(sheets[0], **cast(Any, joined))
        if merge or len(chosen) > _WORTH_MERGING * ancestor.size:
            first, groups = columns.group([chosen, sheet.faulted, *sheet.cells], len(chosen))
            sheet = replace(sheet.copy(first), ways=columns.totals(sheet.ways, groups, len(first)))
            chosen = chosen[first]
        return Lanes(sheet, None, (ancestor, chosen))

    def _draw(self, draw: c.Draw, scope: c.Procedure, lanes: Lanes) -> Lanes:
        if isinstance(draw, c.Pick):
            return self._pick(draw, None if self.sampler else self._lumps(draw, scope), lanes)
        if self.sampler:
            drawn = lanes.fork(np.arange(lanes.size))
            drawn.locals[draw.local] = tuple(_sample(draw, lanes.size, self.sampler))
            return drawn
        if isinstance(draw, c.Shuffle):
            self.values.room.claim(lanes.size * math.factorial(len(draw.values)), len(lanes.sheet.before))
        table, ways, out_of = self._classes(draw, scope)
        self.values.room.claim(lanes.size * len(ways), len(lanes.sheet.before) + len(table))
        drawn = lanes.fork(np.repeat(np.arange(lanes.size), len(ways)))
        drawn.sheet = drawn.sheet.times(np.tile(ways, lanes.size), out_of)
        drawn.locals[draw.local] = tuple(np.tile(table, lanes.size))
        return drawn

    def _pick(self, pick: c.Pick, lumps: tuple[Array, Array] | None, lanes: Lanes) -> Lanes:
        if lumps:
            fits = self.values.spread(Loop(pick.local, tuple(lumps[0].tolist()), tests=[pick.where]), lanes)
        elif isinstance(pick.where, c.Const) and pick.where.value:
            fits = self.values.spread(Loop(pick.local, candidates(pick)), lanes)
        else:
            fits = self.values.found(staged((pick.local,), pick.where, cannot_fault), lanes)
        chosen, place = fits.back_to(lanes), np.arange(fits.size)
        counts = np.bincount(chosen, minlength=lanes.size)
        weights = self._weights(pick, fits)
        if lumps and fits.size:
            ways = lumps[1][np.searchsorted(lumps[0], fits.local(pick.local))]
            weights = ways if weights is None else weights * ways
        if self.sampler:
            place = (starts(counts)[:-1] + self.sampler.integers(counts.clip(1)))[counts > 0]
            chosen, counts = chosen[place], counts.clip(0, 1)
        if len(empty := np.flatnonzero(counts == 0)):
            lanes.fault(counts == 0)
            chosen, place = np.concatenate([chosen, empty]), np.concatenate([place, np.zeros_like(empty)])
            counts[empty] = 1
        self.values.room.claim(len(chosen), len(lanes.sheet.before))
        if weights is not None:
            weights = np.concatenate([weights, np.ones_like(empty)])
            counts = np.zeros_like(counts)
            np.add.at(counts, chosen, weights)
        out_of = math.lcm(*np.unique(counts).tolist())
        drawn = lanes.fork(chosen)
        ways = out_of // (counts.astype(object) if out_of > LARGEST else counts)
        drawn.sheet = drawn.sheet.times(ways[chosen] if weights is None else ways[chosen] * weights, out_of)
        value = take(fits.local(pick.local), place) if fits.size else None
        drawn.locals[pick.local] = (
            select((fitting(types.first(pick.local.type)),), place) if value is None else value
        )
        return drawn

    def _weights(self, pick: c.Pick, fits: Lanes) -> Array | None:
        if not pick.weight or self.sampler or not fits.size:
            return None
        weights = fits.each(self.values.of(pick.weight, fits))
        fitting(int(weights.max()) * len(pick.values))
        return weights


def _lumps(pick: c.Pick, scope: c.Procedure) -> tuple[Array, Array] | None:
    """One number from each class, in rising order, and the size of each. None if that would save little."""
    if len(pick.values) < _WORTH_LUMPING or not types.alike(pick.local.type, types.NUMBER):
        return None
    found = sorted(draw_classes.classes(pick, scope))
    values, sizes = np.array(fitting(tuple(found)), np.int64).T
    return (values, sizes) if 2 * len(found) <= len(pick.values) else None


def _class_table(draw: c.Roll | c.Shuffle, scope: c.Procedure) -> tuple[Array, Array, int]:
    """A column for each way that the draw can come out, with its ways, and what they are out of."""
    if isinstance(draw, c.Shuffle):
        count, cards = math.factorial(len(draw.values)), len(draw.values)
        dealt = itertools.chain.from_iterable(itertools.permutations(fitting(draw.values)))
        return np.fromiter(dealt, np.int64).reshape(count, cards).T, np.ones(count, np.int64), count
    fitting(draw.dice.faces)
    found = draw_classes.classes(draw, scope)
    common = math.gcd(*(ways for _, ways in found))
    out_of = len(draw.dice.faces) ** draw.dice.count // common
    ways = np.array([ways // common for _, ways in found], dtype=object if out_of > LARGEST else np.int64)
    return np.array([rolled for rolled, _ in found], dtype=np.int64).T, ways, out_of


def _sample(draw: c.Roll | c.Shuffle, size: int, sampler: np.random.Generator) -> Array:
    if isinstance(draw, c.Roll):
        return sampler.choice(np.array(fitting(draw.dice.faces)), (draw.dice.count, size))
    return sampler.permuted(np.repeat(np.array(fitting(draw.values))[:, None], size, axis=1), axis=0)
