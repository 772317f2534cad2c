"""Solves a chain's equations in floating point, by preconditioned BiCGSTAB. Each answer is only a guess."""

from __future__ import annotations

import contextlib
import functools
import warnings
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from rulespec.markov.solving.chain import Chain
from rulespec.markov.space import columns
from rulespec.markov.space.graph import Array
from rulespec.native import Unavailable

# Factors of up to this many nodes are cheap even if they fill in completely.
_DIRECT_NODES = 2_000
# Past this many edges, compiled sweeps repay the time to load a compiler.
COMPILED_EDGES = 1_000_000
_ITERATIONS = 120
_FACTOR_ENTRIES = 120_000_000

Step = Callable[[Array, bool], Array]
Method = Callable[[Array, bool, float], Array]


class Guesser:
    """Solves (I - P) x = b, or with `forward` its transpose. Play should mostly go from low nodes to high.

    It starts with the cheapest method that may do, and `try_harder` moves on to the next.
    Each works with the rows divided by their diagonals, which are the chances of leaving each node.
    """

    def __init__(self, chain: Chain) -> None:
        self._chain = chain
        # Subtracting in whole numbers loses none of the digits that 1 less the chance of staying would.
        loops = np.flatnonzero((source := chain.source()) == chain.target)
        ways_out = chain.out_of - columns.totals(chain.ways[loops], source[loops], chain.nodes)
        self._ways_out = np.where(ways_out > 0, ways_out, chain.out_of)
        self._leaving = np.asarray(self._ways_out / chain.out_of, float).clip(1e-300)
        self._methods = [self._factors] if chain.nodes <= _DIRECT_NODES else [self._sweeps, self._factors]
        self._solve: Method = lambda b, _, __: b
        # Entries of the matrix gone through so far: a measure of time that is the same on any machine.
        self.work = 0
        self.try_harder()

    def try_harder(self) -> bool:
        while self._methods:
            with contextlib.suppress(RuntimeError, MemoryError):
                self._solve = self._methods.pop(0)()
                return True
        return False

    def solve(self, b: Array, forward: bool, tolerance: float) -> Array:
        with np.errstate(all="ignore"):
            if forward:
                return cast(Array, self._solve(b, True, tolerance) / self._leaving)
            return self._solve(b / self._leaving, False, tolerance)

    @functools.cached_property
    def _matrix(self) -> Any:
        chain, source = self._chain, self._chain.source()
        chance = np.asarray(np.where(source == chain.target, 0, chain.ways) / self._ways_out[source], float)
        moves = sparse.csr_array((-chance, chain.target, chain.first.astype(np.int32)), (chain.nodes,) * 2)
        matrix = moves + sparse.eye_array(chain.nodes, format="csr")
        matrix.sort_indices()
        return matrix

    def _helped_by(self, helper: Step, is_complete: bool) -> Method:
        def solve(b: Array, forward: bool, tolerance: float) -> Array:
            matrix = self._matrix.T if forward else self._matrix

            def step(vector: Array) -> Array:
                self.work += 2 * matrix.nnz
                return helper(vector, forward)

            return (
                step(b) if is_complete else _iterated(matrix, b, step(b), tolerance, _operator(step, len(b)))
            )

        return solve

    def _compiled(self) -> Method:
        """The sweeps are folded into the matrix (Eisenstat's trick), so each goes over the edges once."""
        from rulespec.native.sweeps import Sweeps

        chain, nothing = self._chain, np.zeros(self._chain.nodes)
        sweeps = Sweeps(chain.first, chain.target, chain.ways, 1 / self._ways_out)

        def solve(b: Array, forward: bool, tolerance: float) -> Array:
            def times(x: Array) -> Array:
                return x - (sweeps.push(x)[0] if forward else sweeps.pull(x, nothing))

            b = b if forward else sweeps.pull(nothing, b)
            x = _iterated(_operator(times, len(b)), b, b, tolerance)
            return sweeps.push(x)[1] if forward else x

        return solve

    def _sweeps(self) -> Method:
        """Gauss-Seidel: one sweep carries chance along every edge that leads to a higher node."""
        if len(self._chain.target) > COMPILED_EDGES and self._chain.ways.dtype != object:
            with contextlib.suppress(Unavailable):
                return self._compiled()
        upper = self._matrix.copy()
        rows = np.repeat(np.arange(upper.shape[0], dtype=np.int32), np.diff(upper.indptr))
        upper.data[upper.indices < rows] = 0
        upper.eliminate_zeros()
        lower = upper.T

        def sweep(b: Array, forward: bool) -> Array:
            if forward:
                return cast(Array, linalg.spsolve_triangular(lower, b, True, True, unit_diagonal=True))
            return cast(Array, linalg.spsolve_triangular(upper, b, False, True, unit_diagonal=True))

        return self._helped_by(sweep, upper.nnz == self._matrix.nnz)

    def _factors(self) -> Method:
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
        return self._helped_by(lambda b, forward: factors.solve(b, "T" if forward else "N"), complete)


def _operator(times: Callable[[Array], Array], size: int) -> Any:
    return linalg.LinearOperator((size, size), times, dtype=float)


def _iterated(matrix: Any, b: Array, x: Array, tolerance: float, helper: Any = None) -> Array:
    for _ in range(2):
        # BiCGSTAB breaks down at once on a residual that is zero nearly everywhere, so blur the start.
        blur = np.random.default_rng(0).random(len(b)) * (1e-3 * np.abs(b).mean())
        x, failed = linalg.bicgstab(matrix, b, x + blur, rtol=tolerance, maxiter=_ITERATIONS, M=helper)
        if not failed or not np.isfinite(x).all():
            break
    return x
