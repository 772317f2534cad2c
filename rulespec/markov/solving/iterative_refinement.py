"""Iterative refinement: from floating-point guesses to any precision, with an error known exactly.

The equations have whole numbers only. A solution is kept as whole numbers over a power of two, and what it
leaves over is worked out without rounding. The guesser then solves for that, which gives the next digits.
(Z. Wan's numeric-symbolic lifting.)
"""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cached_property
from typing import Any, cast

import numpy as np

from rulespec.markov.solving.chain import Chain
from rulespec.markov.solving.float_solve import Guesser
from rulespec.markov.space.graph import Array

_EDGES_AT_ONCE = 1_000_000
_MOST_SETBACKS = 3


class Stalled(Exception):
    """Floating point finds no more digits: play is too long, or some chance too small."""


class Equations:
    """For a chain in which play stops sooner or later from every node.

    Backward, `x[i]` is the sum of `b[j] / out_of[j]` over the nodes that play from i is expected to visit.
    Forward, `x[j] * out_of[j]` is how often play is expected to visit j, if `b[i]` plays start from each i.
    """

    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self.guesser = Guesser(chain)
        self.small = chain.out_of.dtype != object

    @cached_property
    def _ways(self) -> Any:
        return self.chain.matrix()

    def left_side(self, x: Array, forward: bool) -> Array:
        chain = self.chain
        if x.dtype != object:
            return cast(Array, chain.out_of * x - (self._ways.T if forward else self._ways) @ x)
        found: Array = chain.out_of * x
        ends = chain.source(), chain.target
        read, written = ends if forward else ends[::-1]
        for start in range(0, len(read), _EDGES_AT_ONCE):
            part = slice(start, start + _EDGES_AT_ONCE)
            np.subtract.at(found, written[part], x[read[part]] * chain.ways[part].astype(object, copy=False))
        return found

    def fits_a_word(self, size: Array, forward: bool) -> float:
        """By how much numbers of this size can be multiplied before `left_side` might overflow."""
        out_of = self.chain.out_of
        flow = (out_of * size).sum() if forward else out_of.max() * size.max()
        return float(2.0**60 / max(flow, 1e-200))


class Solution:
    """`top / 2**bits` solves the equations for the right side `b - left / 2**bits`, exactly."""

    def __init__(self, equations: Equations, b: Array, forward: bool) -> None:
        self.equations = equations
        self.forward = forward
        self.bits = 0
        self._top: Array = np.zeros(len(b), np.int64)
        self.left = b
        self.gap = self._gap(b, 0)

    @property
    def top(self) -> Array:
        self._top = self._top.astype(object, copy=False)
        return self._top

    def largest(self) -> Fraction:
        return Fraction(int(self._top.max()), 1 << self.bits)

    def _gap(self, left: Array, bits: int) -> Fraction:
        """Forward, the chance that is unaccounted for. Backward, the largest error in one step."""
        size = np.abs(left)
        if self.forward:
            return Fraction(_sum(size), 1 << bits)
        out_of = self.equations.chain.out_of
        if object not in (size.dtype, out_of.dtype):
            # The margin is more than floating point can have rounded away.
            return Fraction(float((size / out_of).max()) * (1 + 2**-40)) / (1 << bits)
        # 32 more bits make the rounding up harmless.
        return Fraction(int((-(-(size.astype(object) << 32) // out_of)).max()), 1 << bits + 32)

    def refine(self, gap: Fraction) -> None:
        """Until the gap is at most this. Raises `Stalled`."""
        setbacks = 0
        while self.gap > gap:
            if not self._improve(min(1e-3, max(1e-11, float(gap / self.gap) / 30))):
                setbacks += 1
                if not self.equations.guesser.try_harder() and setbacks >= _MOST_SETBACKS:
                    raise Stalled

    def _improve(self, tolerance: float) -> bool:
        equations, out_of = self.equations, self.equations.chain.out_of
        dropped = max(0, int(np.abs(self.left).max()).bit_length() - 900)
        b = np.asarray(self.left >> dropped if self.forward else (self.left >> dropped) / out_of, dtype=float)
        if not (scale := np.abs(b).max()):
            return False
        with np.errstate(all="ignore"):
            guess = equations.guesser.solve(b / scale, self.forward, tolerance) * scale
        if not np.isfinite(guess).all() or not guess.any():
            return False
        shift, digits = self._in_words(guess) or self._in_objects(guess, dropped)
        left = self.left.astype(digits.dtype) * (1 << shift) - equations.left_side(digits, self.forward)
        if left.dtype == object and equations.small and np.abs(left).max() < 2**62:
            left = left.astype(np.int64)
        gap = self._gap(left, self.bits + shift)
        if gap >= self.gap:
            return False
        halved = 2 * gap < self.gap
        self._top = (self.top << shift) + digits if self._top.any() else digits
        self.left, self.bits, self.gap = left, self.bits + shift, gap
        return halved

    def _in_words(self, guess: Array) -> tuple[int, Array] | None:
        """The guess times a power of two, as machine words, if these leave room for enough digits."""
        equations = self.equations
        if not equations.small or self.left.dtype == object:
            return None
        x = guess / equations.chain.out_of if self.forward else guess
        size = np.abs(x)
        room = min(equations.fits_a_word(size, self.forward), 2.0**61 / int(np.abs(self.left).max()))
        # Rounding adds up to a half to each entry, which `_SMALL_DENOMINATOR` leaves room for.
        if room < 2**10:
            return None
        shift = math.floor(math.log2(room))
        return shift, np.rint(np.ldexp(x, shift)).astype(np.int64)

    def _in_objects(self, guess: Array, dropped: int) -> tuple[int, Array]:
        out_of = self.equations.chain.out_of
        exponent = math.frexp(np.abs(guess).max())[1] - 62
        digits = np.ldexp(guess, -exponent).astype(np.int64).astype(object)
        spare = int(out_of.max()).bit_length() if self.forward else 0
        shift = max(0, spare - exponent - dropped)
        digits <<= shift + exponent + dropped
        return shift, digits // out_of if self.forward else digits


def _sum(sizes: Array) -> int:
    if sizes.dtype == object:
        return int(sizes.sum())
    return (int((sizes >> 32).sum()) << 32) + int((sizes & 2**32 - 1).sum())


def longest_play(equations: Equations) -> Fraction:
    """A bound on the number of nodes that play is expected to visit, wherever it starts. Raises `Stalled`."""
    visits = Solution(equations, equations.chain.out_of, forward=False)
    visits.refine(Fraction(1, 2))
    return visits.largest() / (1 - visits.gap)
