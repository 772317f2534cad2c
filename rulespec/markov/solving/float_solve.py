"""Solves a chain's equations in floating point, by preconditioned BiCGSTAB. Each answer is only a guess."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from rulespec.markov.solving.chain import Chain
from rulespec.markov.space.graph import Array

# Factors of up to this many nodes are cheap even if they fill in completely.
_DIRECT_NODES = 2_000
_ITERATIONS = 120
_FACTOR_ENTRIES = 120_000_000

Step = Callable[[Array, bool], Array]


class Guesser:
    """Solves (I - P) x = b, or with `forward` its transpose. Play should mostly go from low nodes to high.

    It starts with the cheapest method that may do, and `try_harder` moves on to the next.
    """

    def __init__(self, chain: Chain) -> None:
        self._matrix, self._leaving = _scaled(chain)
        self._methods = [self._factors] if chain.nodes <= _DIRECT_NODES else [self._sweeps, self._factors]
        self._step: Step = lambda b, _: b
        self._complete = False
        # Entries of the matrix gone through so far: a measure of time that is the same on any machine.
        self.work = 0
        self.try_harder()

    def try_harder(self) -> bool:
        while self._methods:
            with contextlib.suppress(RuntimeError, MemoryError):
                self._step = self._methods.pop(0)()
                return True
        return False

    def solve(self, b: Array, forward: bool, tolerance: float) -> Array:
        with np.errstate(all="ignore"):
            if forward:
                return cast(Array, self._solve(b, True, tolerance) / self._leaving)
            return self._solve(b / self._leaving, False, tolerance)

    def _solve(self, b: Array, forward: bool, tolerance: float) -> Array:
        matrix = self._matrix.T if forward else self._matrix

        def step(vector: Array) -> Array:
            self.work += 2 * matrix.nnz
            return self._step(vector, forward)

        x = step(b)
        if self._complete:
            return x
        for _ in range(2):
            # BiCGSTAB breaks down at once on a residual that is zero nearly everywhere, so blur the start.
            blur = np.random.default_rng(0).random(len(b)) * (1e-3 * np.abs(b).mean())
            helper = linalg.LinearOperator(matrix.shape, step, dtype=float)
            x, failed = linalg.bicgstab(matrix, b, x + blur, rtol=tolerance, maxiter=_ITERATIONS, M=helper)
            if not failed or not np.isfinite(x).all():
                break
        return x

    def _sweeps(self) -> Step:
        """Gauss-Seidel: one sweep carries chance along every edge that leads to a higher node."""
        upper = self._matrix.copy()
        rows = np.repeat(np.arange(upper.shape[0], dtype=np.int32), np.diff(upper.indptr))
        upper.data[upper.indices < rows] = 0
        upper.eliminate_zeros()
        self._complete = upper.nnz == self._matrix.nnz
        lower = upper.T

        def sweep(b: Array, forward: bool) -> Array:
            if forward:
                return cast(Array, linalg.spsolve_triangular(lower, b, True, True, unit_diagonal=True))
            return cast(Array, linalg.spsolve_triangular(upper, b, False, True, unit_diagonal=True))

        return sweep

    def _factors(self) -> Step:
        """LU factors, for play that wanders to and fro. Large ones drop entries to stay within memory."""
        matrix = self._matrix.tocsc()
        complete = matrix.shape[0] <= _DIRECT_NODES
        settings: dict[str, Any] = {"permc_spec": "MMD_AT_PLUS_A" if complete else "COLAMD"}
        with warnings.catch_warnings(action="ignore"):
            if complete:
                factors = linalg.splu(matrix, diag_pivot_thresh=0, **settings)
            else:
                fill = min(30, max(2, _FACTOR_ENTRIES / matrix.nnz))
                factors = linalg.spilu(
                    matrix, drop_tol=1e-12, fill_factor=fill, diag_pivot_thresh=0, **settings
                )
        self._complete = complete
        return lambda b, forward: cast(Array, factors.solve(b, "T" if forward else "N"))


def _scaled(chain: Chain) -> tuple[Any, Array]:
    """I - P with each row divided by its diagonal, and that diagonal: the chance of leaving each node."""
    source, size = chain.source(), chain.nodes
    chance = np.asarray(chain.ways / chain.out_of[source], dtype=float)
    # Adding up the ways out loses none of the digits that 1 less the way back would.
    chance[source == chain.target] = 0
    leaving = np.bincount(source, chance, size).astype(float)
    leaving[leaving == 0] = 1
    chance /= -leaving[source]
    moves = sparse.csr_array((chance, chain.target, chain.first.astype(np.int32)), shape=(size, size))
    matrix = moves + sparse.eye_array(size, format="csr")
    matrix.sort_indices()
    return matrix, leaving
