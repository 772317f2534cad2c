"""Fills in the nodes of many states at once, with numpy."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rulespec.ir import core as c
from rulespec.markov.space import columns
from rulespec.markov.space import graph as g
from rulespec.markov.space.graph import Array
from rulespec.markov.space.lane_actions import Actions
from rulespec.markov.space.lane_values import Values, fitting
from rulespec.markov.space.lanes import LARGEST, Lanes, Sheet, take

# Copying, sorting and numbering outcomes costs about as much as handling each cell this many times.
_SORTING = 12


@dataclass(frozen=True)
class Offer:
    """An action that can be taken in the states at `origin`, with its arguments and player in each."""

    action: c.Action
    origin: Array
    args: tuple[Any, ...] = ()
    by: Array | None = None
    rank: Array | None = None

    def only(self, kept: Array) -> Offer:
        return Offer(self.action, self.origin[kept], *take((self.args, self.by, self.rank), kept))


@dataclass(frozen=True)
class Situations:
    """What a batch of states holds in store. `results` has a column for each state that is `FINISHED`."""

    ending: Array
    offers: list[Offer]
    results: Array


def situations(game: c.Game, values: Values, cells: Array) -> Situations:
    """As `Machine.situation`, for each column."""
    size = cells.shape[1]
    lanes = Lanes(Sheet.start(cells, np.arange(size)))
    finished = lanes.each(values.of(game.finish, lanes))
    over, going = lanes.some(np.flatnonzero(finished)), lanes.some(np.flatnonzero(~finished))
    values.room.claim(over.size, len(game.outcomes))
    results = np.zeros((len(game.outcomes), over.size), np.int64)
    for row, (_, result, args) in enumerate(game.outcomes if over.size else ()):
        over.locals.update(zip(result.parameters, fitting(args), strict=True))
        results[row] = values.of(result.body, over)

    holding = {rule.name: np.zeros(size, bool) for rule in game.rules}
    for rule in game.rules:
        holding[rule.name][values.where(rule.guard.body, going).back_to(lanes)] = True
    offers, applying = [], np.zeros(size, np.int64)
    for rule in game.rules:
        applies = holding[rule.name].copy()
        for name in rule.overridden_by:
            applies &= ~holding[name] if name in holding else True
        applying += applies
        offers.append(Offer(rule, np.flatnonzero(applies)))

    ending = np.select([finished, applying == 1, applying > 1], [g.FINISHED, g.GOES_ON, g.CLASH], g.STUCK)
    for offer in _moves(game, values, lanes.some(np.flatnonzero(ending == g.STUCK)), lanes):
        ending[offer.origin] = g.GOES_ON
        offers.append(offer)
    ending[lanes.sheet.faulted] = g.FAULT
    offers = [offer.only(np.flatnonzero(ending[offer.origin] == g.GOES_ON)) for offer in offers]
    offers = _preferred(offers, size) if game.moves and game.moves[0].rank else offers
    results = results[:, ending[finished] == g.FINISHED]
    return Situations(ending, [offer for offer in offers if len(offer.origin)], results)


def _moves(game: c.Game, values: Values, moving: Lanes, whole: Lanes) -> Iterator[Offer]:
    for move in game.moves if moving.size else ():
        legal = values.legal(move.guard, moving)
        if legal.size and move.by:
            args = tuple(legal.local(parameter) for parameter in move.guard.parameters)
            legal.locals.update(zip(move.by.parameters, args, strict=True))
            by = legal.each(values.of(move.by.body, legal)).astype(np.int64)
            rank = legal.each(values.of(move.rank.body, legal)) if move.rank else None
            yield Offer(move, legal.back_to(whole), args, by, rank)


def _preferred(offers: list[Offer], size: int) -> list[Offer]:
    lowest = np.full(size, LARGEST)
    for offer in offers:
        if offer.rank is not None:
            np.minimum.at(lowest, offer.origin, offer.rank)
    return [o if o.rank is None else o.only(np.flatnonzero(o.rank == lowest[o.origin])) for o in offers]


class VectorExpander:
    """Its methods raise `Crowded` or `TooLarge` before they change the graph."""

    def __init__(self, game: c.Game, builder: g.Builder, patient: bool = False) -> None:
        self.game = game
        self.builder = builder
        self.values = Values()
        self._actions = Actions(game, self.values, patient=patient)

    def set_up(self, cells: Array) -> None:
        self.values.start_batch()
        offer = Offer(self.game.setup, np.zeros(1, np.int64))
        self._fill(cells, Situations(np.array([g.GOES_ON]), [offer], np.zeros((0, 0), np.int64)))

    def expand(self, cells: Array) -> None:
        self.values.start_batch()
        self._fill(cells, situations(self.game, self.values, cells))

    def _fill(self, cells: Array, found: Situations) -> None:
        runs, lanes = [], 0
        for offer in found.offers:
            runs.append(self._actions.run(offer.action, cells, offer.origin, offer.args))
            lanes += len(runs[-1][0])
            self.values.room.claim(lanes, len(cells))
        builder, size = self.builder, cells.shape[1]
        origin = np.concatenate([np.zeros(0, np.int64), *(offer.origin for offer in found.offers)])
        if runs:
            # Choices are numbered by state, and within a state in the order of the offers.
            numbers = np.empty_like(origin)
            numbers[np.argsort(origin, kind="stable")] = np.arange(len(origin))
            firsts = g.starts(np.array([len(offer.origin) for offer in found.offers]))
            choices = [numbers[first + lane] for first, (lane, _) in zip(firsts, runs, strict=False)]
            self._edges(np.concatenate(choices), [sheet for _, sheet in runs])
        builder.taken.update(offer.action.name for offer in found.offers)
        ending = found.ending.copy()
        first, groups = columns.group(found.results, found.results.shape[1])
        distinct = map(tuple, found.results[:, first].T.tolist())
        ending[ending == g.FINISHED] += builder.results_number.each(distinct)[groups]
        builder.add_nodes(ending, self._movers(found.offers, size), np.bincount(origin, minlength=size))

    def _edges(self, choice: Array, sheets: list[Sheet]) -> None:
        builder = self.builder
        out_of = math.lcm(*(sheet.out_of for sheet in sheets))
        ways = np.concatenate([sheet.times(*[out_of // sheet.out_of] * 2).ways for sheet in sheets])
        faulted = np.concatenate([sheet.faulted for sheet in sheets])
        rows = [np.concatenate(parts) for parts in zip(*(sheet.after() for sheet in sheets), strict=True)]

        self.values.room.work += _SORTING * len(choice) * (len(rows) + _SORTING)
        laps = [np.where(faulted, 0, row) for row in builder.store.folding.in_place(rows)]
        telling = [rows[cell] for cell in builder.store.telling]
        first, groups = columns.group([faulted, *telling], len(choice))
        sound = ~faulted[first]
        states = np.array([row[first[sound]] for row in rows], np.int64).reshape(len(rows), int(sound.sum()))
        nodes = np.full(len(first), g.AFTER_FAULT)
        nodes[sound] = builder.store.numbers(states)
        target = nodes[groups]

        first, groups = columns.group([choice, target, *laps], len(choice))
        ways = columns.totals(ways, groups, len(first))
        told = [ways, *(row[first] for row in laps)]
        kinds, kind = columns.group(told, len(ways))
        distinct = zip(*(row[kinds].tolist() for row in told), strict=True)
        chance = builder.chance_number.each((share, out_of, *rest) for share, *rest in distinct)[kind]
        builder.add_choices(np.bincount(choice[first]), target[first], chance)

    def _movers(self, offers: list[Offer], size: int) -> Array:
        mover = np.full(size, g.NOBODY)
        if moves := [(offer.origin, offer.by) for offer in offers if offer.by is not None]:
            origin, by = map(np.concatenate, zip(*moves, strict=True))
            first, groups = columns.group([by], len(by))
            player = self.builder.player_number.each(by[first].tolist())[groups]
            mover[origin] = player
            mover[origin[mover[origin] != player]] = g.SEVERAL
        return mover
