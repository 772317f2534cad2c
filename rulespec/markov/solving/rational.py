"""Solves a small chain as fractions: by rational reconstruction, or else Gaussian elimination."""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from fractions import Fraction

import numpy as np

from rulespec.markov.solving.chain import Chain
from rulespec.markov.solving.iterative_refinement import Equations, Solution, Stalled
from rulespec.markov.space.graph import Array

MOST_NODES = 100_000
MOST_EDGES = 1_000_000

# Python will not print a number of more than 4,300 digits.
MOST_BITS = 13_000

# Each of these is a few seconds.
_GUESSING_WORK = 250_000_000
_LIFTING_WORK = 6_000_000
_ELIMINATION_WORK = 600_000

# Whole numbers, and the one denominator that they share.
Exact = tuple[Array, int]


def too_large_for_fractions(nodes: int, edges: int) -> bool:
    return nodes > MOST_NODES or edges > MOST_EDGES


def solve_exactly(equations: Equations, b: Array, forward: bool) -> Exact | None:
    chain = equations.chain
    if too_large_for_fractions(chain.nodes, len(chain.target)):
        return None
    try:
        return _lift(equations, b, forward)
    except Stalled:
        return _eliminate(chain, b, forward)


def _lift(equations: Equations, b: Array, forward: bool) -> Exact | None:
    """Find more and more digits, until they give away fractions that satisfy the equations."""
    solution = Solution(equations, b, forward)
    size = equations.chain.nodes + len(equations.chain.target) * (0.05 if equations.small else 1)
    limit = equations.guesser.work + _GUESSING_WORK
    bits, next_try, work = 0, 100, 0.0
    while bits <= 2 * MOST_BITS and work < _LIFTING_WORK and equations.guesser.work < limit:
        bits += 200
        solution.refine(Fraction(1, 1 << bits))
        work += 5 * size * (1 + bits / 8_000)
        if bits >= next_try:
            next_try = min(bits * 3 // 2, 2 * MOST_BITS)
            top, bottom = _reconstruct(solution, bits)
            if bottom and (equations.left_side(top, forward) == b.astype(object) * bottom).all():
                return top, bottom
    return None


def _reconstruct(solution: Solution, bits: int) -> Exact:
    """The simplest fractions near the solution. The denominator is 0 if there are none."""
    whole, largest = 1 << solution.bits, 1 << bits // 2 - 30
    # A random mix of all the entries has nearly all of their common denominator.
    mix = np.random.default_rng(0).integers(1, 2**10, len(solution.top)).astype(object)
    bottom = 1
    for entry in [solution.top.dot(mix), *solution.top.tolist()]:
        scaled = entry * bottom & whole - 1
        if min(scaled, whole - scaled) * largest > whole:
            factor = Fraction(scaled, whole).limit_denominator(largest // bottom).denominator
            scaled = scaled * factor & whole - 1
            bottom *= factor
            if min(scaled, whole - scaled) * largest > whole:
                return solution.top, 0
    return (solution.top * bottom + whole // 2) >> solution.bits, bottom


def _eliminate(chain: Chain, b: Array, forward: bool) -> Exact | None:
    """Gaussian elimination: slow, but unlike floating point not put off by play that lasts for ages."""
    rows = [
        defaultdict(Fraction, {node: Fraction(out_of)}) for node, out_of in enumerate(chain.out_of.tolist())
    ]
    users: list[set[int]] = [set() for _ in rows]
    ends = chain.source().tolist(), chain.target.tolist()
    for row, column, ways in zip(*(ends[::-1] if forward else ends), chain.ways.tolist(), strict=True):
        rows[row][column] -= ways
        users[column].add(row)
    right = [Fraction(entry) for entry in b.tolist()]

    def cost(node: int) -> int:
        return len(users[node]) * (len(rows[node]) - 1)

    waiting = sorted((cost(node), node) for node in range(len(rows)))
    order, work = [], 0
    while waiting:
        noted, node = heapq.heappop(waiting)
        if cost(node) > noted:
            heapq.heappush(waiting, (cost(node), node))
            continue
        order.append(node)
        pivot = rows[node].pop(node)
        own = rows[node] = defaultdict(
            Fraction, {column: entry / pivot for column, entry in rows[node].items()}
        )
        right[node] /= pivot
        for column in (node, *own):
            users[column].discard(node)
        for row in users[node]:
            factor = rows[row].pop(node)
            right[row] -= factor * right[node]
            for column, entry in own.items():
                rows[row][column] -= factor * entry
                users[column].add(row)
            work += (1 + len(own)) * (1 + factor.denominator.bit_length() // 500) ** 2
        if work > _ELIMINATION_WORK:
            return None
    for node in reversed(order):
        right[node] -= sum(entry * right[column] for column, entry in rows[node].items())
    bottom = math.lcm(*(entry.denominator for entry in right))
    return np.array(
        [entry.numerator * (bottom // entry.denominator) for entry in right], dtype=object
    ), bottom
