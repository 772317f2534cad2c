"""A game's graph under one way of playing: a Markov chain whose chances are whole numbers."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from rulespec.markov.space import columns
from rulespec.markov.space import graph as g
from rulespec.markov.space.graph import Array

# Beyond this a node's denominator leaves too little of a machine word for the solution.
_SMALL_DENOMINATOR = 2**28
# Up to this, one denominator serves every choice, which is far quicker than finding the least for each.
_SHARED_DENOMINATOR = 2**16


@dataclass(frozen=True)
class Chain:
    """Node i goes to `target[e]` with `ways[e]` chances in `out_of[i]`, for e from `first[i]` on.

    A node may have several edges to one target. Large numbers are Python's, in arrays of objects.
    """

    first: Array
    target: Array
    ways: Array
    out_of: Array

    @property
    def nodes(self) -> int:
        return len(self.out_of)

    @cached_property
    def goes_on(self) -> Array:
        return np.diff(self.first) > 0

    def links(self) -> Any:
        return adjacency(self.first, self.target)

    def source(self) -> Array:
        """The node of each edge."""
        return np.repeat(np.arange(self.nodes, dtype=np.int32), np.diff(self.first))

    def stopping_at(self, stops: Array) -> Chain:
        """Without the edges that leave these nodes."""
        if not (stops & self.goes_on).any():
            return self
        counts = np.diff(self.first)
        kept = np.repeat(~stops, counts)
        first = g.starts(np.where(stops, 0, counts))
        return Chain(first, self.target[kept], self.ways[kept], np.where(stops, 1, self.out_of))

    def among(self, nodes: Array) -> Chain:
        """Just these nodes, renumbered in this order. No edge may lead from them to another."""
        numbers = np.zeros(self.nodes, np.int32)
        numbers[nodes] = np.arange(len(nodes))
        if self.ways.dtype == object:
            edges = runs(self.first, nodes)
            target, ways = self.target[edges], self.ways[edges]
        else:
            rows = self.matrix()[nodes]
            target, ways = rows.indices, rows.data
        return Chain(g.starts(np.diff(self.first)[nodes]), numbers[target], ways, self.out_of[nodes])

    def matrix(self) -> Any:
        """Of `ways`, which must be machine numbers."""
        return sparse.csr_array((self.ways, self.target, self.first.astype(np.int32)), (self.nodes,) * 2)


class Earnings(NamedTuple):
    """The edges on which something is earned. `ways` are out of the chain's `out_of[source]`."""

    source: Array
    target: Array
    chance: Array
    ways: Array


def earnings(graph: g.Graph, chain: Chain, chosen: Array | None = None) -> Earnings:
    """For the chain that `chain_of` made of these choices."""
    chance = graph.chance if chosen is None else graph.chance[np.repeat(chosen, np.diff(graph.first_edge))]
    edges = np.flatnonzero(np.array([any(laps) for laps in graph.laps])[chance])
    source = np.searchsorted(chain.first, edges, side="right") - 1
    return Earnings(source, chain.target[edges], chance[edges], chain.ways[edges].astype(object))


def chain_of(graph: g.Graph, chosen: Array | None = None) -> Chain:
    """Each node takes each of its `chosen` choices, by default all, equally often."""
    edges, target, chance, owner = np.diff(graph.first_edge), graph.target, graph.chance, graph.owner
    if chosen is not None:
        kept = np.repeat(chosen, edges)
        edges, target, chance, owner = edges[chosen], target[kept], chance[kept], owner[chosen]
    choices = np.bincount(owner, minlength=graph.nodes)
    first = g.starts(columns.totals(edges, owner, graph.nodes))
    counts = np.diff(first)
    going = counts > 0

    lowest = [Fraction(*pair).as_integer_ratio() for pair in graph.chances]
    shared = math.lcm(*(bottom for _, bottom in lowest))
    if shared <= _SHARED_DENOMINATOR and shared * int(choices.max()) <= _SMALL_DENOMINATOR:
        ways = np.array([top * shared // bottom for top, bottom in lowest], np.int32)[chance]
        return Chain(first, target, ways, np.where(going, shared * choices, 1))
    # If even the least common multiple of all denominators fits a word, no node's can overflow.
    tops, bottoms = np.array(lowest, np.int64 if shared * int(choices.max()) < 2**62 else object).T
    below = bottoms[chance]
    common = np.ones(graph.nodes, below.dtype)
    common[going] = np.lcm.reduceat(below, first[:-1][going])
    ways = np.repeat(common, counts)
    ways //= below
    ways *= tops[chance]
    out_of = common * choices.clip(1)
    if out_of.max() > _SMALL_DENOMINATOR:
        return Chain(first, target, ways.astype(object), out_of.astype(object))
    return Chain(first, target, ways.astype(np.int32), out_of.astype(np.int64))


def adjacency(first: Array, target: Array) -> Any:
    """For scipy's graph routines, which want 32-bit indexes and never look at the weights."""
    size, ones = len(first) - 1, np.broadcast_to(1.0, len(target))
    return sparse.csr_array((ones, target, first.astype(np.int32)), shape=(size, size))


def _pattern(links: Any) -> Any:
    """A copy with a byte for each weight."""
    return sparse.csr_array(
        (np.ones(links.nnz, bool), links.indices.copy(), links.indptr.copy()), links.shape
    )


def reached(links: Any, sources: Array) -> Array:
    """Whether each node lies on a path from one of the sources."""
    size = links.shape[0]
    first = np.append(links.indptr, links.nnz + len(sources))
    rooted = adjacency(first, np.concatenate([links.indices, sources.astype(np.int32)]))
    found = np.zeros(size + 1, bool)
    found[csgraph.breadth_first_order(rooted, size, return_predecessors=False)] = True
    return found[:size]


def leading_to(chain: Chain, ends: Array) -> Array:
    """Whether each node has a path to a node that `ends` marks."""
    return reached(_pattern(chain.links()).T.tocsr(), np.flatnonzero(ends))


def components(links: Any) -> Array:
    """Each node's strongly connected component.

    scipy numbers them so that edges lead only downwards. Speed relies on that, but no answer does.
    """
    once = _pattern(links)
    # Its search can loop for ever on a repeated edge.
    once.sum_duplicates()
    return cast(
        Array, csgraph.connected_components(adjacency(once.indptr, once.indices), connection="strong")[1]
    )


def has_a_trap(chain: Chain, component: Array) -> bool:
    """Whether play goes on for ever in some component, since no edge leaves it."""
    going, into = chain.goes_on, component[chain.target]
    own, first = component[going], chain.first[:-1][going]
    leaves = (np.minimum.reduceat(into, first) != own) | (np.maximum.reduceat(into, first) != own)
    has_exit = np.zeros(chain.nodes, bool)
    has_exit[own[leaves]] = True
    return not has_exit[own].all()


def runs(first: Array, chosen: Array) -> Array:
    """The places in each chosen run, one run after another."""
    counts = first[chosen + 1] - first[chosen]
    placed = g.starts(counts)
    return cast(Array, np.repeat(first[chosen] - placed[:-1], counts) + np.arange(placed[-1]))


def narrowed(numbers: Array) -> Array:
    """As machine words, if they leave the solver room."""
    return numbers.astype(np.int64) if np.abs(numbers).max() < 2**40 else numbers
