"""The state graph in compressed sparse rows. A node has choices, and a choice has edges with chances."""

from __future__ import annotations

from array import array
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from rulespec.markov.space.store import StateStore

Array = NDArray[Any]
T = TypeVar("T", bound=Hashable)

# Two nodes are no states: the one before setup, and the one that every faulting action leads to.
BEFORE_SETUP, AFTER_FAULT = 0, 1
FIRST_STATE = 2

# A node's ending. Each different set of results has an ending of its own, from FINISHED up.
GOES_ON, STUCK, CLASH, FAULT, FINISHED = range(5)

# A node's mover, where it is not a place in `Graph.players`.
NOBODY, SEVERAL = -1, -2


@dataclass(frozen=True)
class Graph:
    """Node i has the choices from `first_choice[i]` up to the next node's; `first_edge` is alike.

    A choice is setup, the rule that applies, or a legal move. An edge's `chance` is a place in `chances`,
    which holds (ways, out of), and in `laps`, which holds what was folded off each earning cell on the way.
    Unless the store merges or folds states, no choice has two edges to one node.
    `taken` names the actions that are a choice anywhere.
    """

    store: StateStore
    ending: Array
    mover: Array
    first_choice: Array
    first_edge: Array
    target: Array
    chance: Array
    chances: tuple[tuple[int, int], ...]
    laps: tuple[tuple[int, ...], ...]
    results: tuple[tuple[int, ...], ...]
    players: tuple[int, ...]
    taken: frozenset[str]

    @property
    def nodes(self) -> int:
        return len(self.ending)

    @property
    def states(self) -> int:
        return self.nodes - FIRST_STATE

    @cached_property
    def owner(self) -> Array:
        """The node of each choice."""
        return np.repeat(np.arange(self.nodes, dtype=np.int32), np.diff(self.first_choice))


class Numbering(Generic[T]):
    """Numbers things from 0, as they are first met."""

    def __init__(self) -> None:
        self.numbers: dict[T, int] = {}

    def __call__(self, thing: T) -> int:
        return self.numbers.setdefault(thing, len(self.numbers))

    def each(self, things: Iterable[T]) -> Array:
        return np.array([self(thing) for thing in things], dtype=np.intc)


class Builder:
    """A graph in the making. Nodes are filled in in order of number, so each list only grows at its end."""

    def __init__(self, store: StateStore) -> None:
        self.store = store
        self.chance_number: Numbering[tuple[int, ...]] = Numbering()
        self.results_number: Numbering[tuple[int, ...]] = Numbering()
        self.player_number: Numbering[int] = Numbering()
        self.taken: set[str] = set()
        self.ending, self.mover, self.choice_count = array("i"), array("i"), array("i")
        self.edge_count, self.target, self.chance = array("i"), array("i"), array("i")

    @property
    def filled(self) -> int:
        return len(self.ending)

    def add_node(self, ending: int, mover: int = NOBODY, choices: int = 0) -> None:
        self.ending.append(ending)
        self.mover.append(mover)
        self.choice_count.append(choices)

    def add_nodes(self, ending: Array, mover: Array, choices: Array) -> None:
        for kept, new in ((self.ending, ending), (self.mover, mover), (self.choice_count, choices)):
            kept.frombytes(new.astype(np.intc).tobytes())

    def add_choices(self, edges: Array, target: Array, chance: Array) -> None:
        for kept, new in ((self.edge_count, edges), (self.target, target), (self.chance, chance)):
            kept.frombytes(new.astype(np.intc).tobytes())

    def finish(self) -> Graph:
        self.store.close()
        kinds = self.chance_number.numbers
        return Graph(
            self.store,
            np.asarray(self.ending),
            np.asarray(self.mover),
            starts(np.asarray(self.choice_count)),
            starts(np.asarray(self.edge_count)),
            np.asarray(self.target),
            np.asarray(self.chance).astype(np.min_scalar_type(len(kinds))),
            tuple((kind[0], kind[1]) for kind in kinds),
            tuple(kind[2:] for kind in kinds),
            tuple(self.results_number.numbers),
            tuple(self.player_number.numbers),
            frozenset(self.taken),
        )


def starts(counts: Array) -> Array:
    """Where each run of these lengths starts, and then where the last one ends."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])
