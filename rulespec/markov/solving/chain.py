"""A game's graph under one way of playing: a Markov chain whose chances are whole numbers."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, cast

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from rulespec.markov.space import columns
from rulespec.markov.space import graph as g
from rulespec.markov.space.graph import Array

# Beyond this a node's denominator leaves too little of a machine word for the solution.
_SMALL_DENOMINATOR = 2**28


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
        edges = runs(self.first, nodes)
        first = g.starts(np.diff(self.first)[nodes])
        return Chain(first, numbers[self.target[edges]], self.ways[edges], self.out_of[nodes])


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
    # If even the least common multiple of all denominators fits a word, no node's can overflow.
    fits = math.lcm(*(bottom for _, bottom in lowest)) * int(choices.max()) < 2**62
    tops, bottoms = np.array(lowest, np.int64 if fits else object).T
    below = bottoms[chance]
    common = np.ones(graph.nodes, below.dtype)
    common[going] = np.lcm.reduceat(below, first[:-1][going])
    ways = np.repeat(common, counts)
    ways //= below
    ways *= tops[chance]
    out_of = common * choices.clip(1)
    kind = np.int64 if out_of.max() <= _SMALL_DENOMINATOR else object
    return Chain(first, target, ways.astype(kind, copy=False), out_of.astype(kind, copy=False))


def adjacency(first: Array, target: Array) -> Any:
    """For scipy's graph routines, which want 32-bit indexes and never look at the weights."""
    size = len(first) - 1
    return sparse.csr_array((np.ones(len(target)), target, first.astype(np.int32)), shape=(size, size))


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
    return reached(chain.links().T.tocsr(), np.flatnonzero(ends))


def components(links: Any) -> Array:
    """Each node's strongly connected component.

    scipy numbers them so that edges lead only downwards. Speed relies on that, but no answer does.
    """
    links = links.copy()
    # Its search can loop for ever on a repeated edge.
    links.sum_duplicates()
    return cast(Array, csgraph.connected_components(links, connection="strong")[1])


def runs(first: Array, chosen: Array) -> Array:
    """The places in each chosen run, one run after another."""
    counts = first[chosen + 1] - first[chosen]
    placed = g.starts(counts)
    return cast(Array, np.repeat(first[chosen] - placed[:-1], counts) + np.arange(placed[-1]))
