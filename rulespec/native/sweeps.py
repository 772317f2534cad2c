"""Compiled Gauss-Seidel sweeps over a Markov chain in compressed sparse rows."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulespec.native.jit import Compiled
from rulespec.native.llvm_writer import Array, Code

Vector = NDArray[np.float64]


class Sweeps:
    """Node i has the edges from `first[i]` on. Each has the chance `ways * share[i]`; one to i itself counts
    for nothing. Raises `Unavailable`.
    """

    def __init__(self, first: NDArray[Any], target: NDArray[Any], ways: NDArray[Any], share: Vector) -> None:
        kinds = (np.int64, np.int32, np.int32, np.float64)
        self._arrays = list(map(np.ascontiguousarray, (first, target, ways, share), kinds))
        self._pull, self._push = _compiled(pulls=True), _compiled(pulls=False)

    def pull(self, values: Vector, added: Vector) -> Vector:
        """From the last node to the first, each takes the mean value of the next, and what is `added`."""
        return self._run(self._pull, np.array(values, float), np.ascontiguousarray(added, float))[0]

    def push(self, mass: Vector) -> tuple[Vector, Vector]:
        """From the first node to the last, each passes on its mass. Gives what is left, and passed."""
        return self._run(self._push, np.array(mass, float), np.empty(len(mass)))

    def _run(self, code: Compiled, own: Vector, other: Vector) -> tuple[Vector, Vector]:
        code(np.array([len(own), *(array.ctypes.data for array in (*self._arrays, own, other))], np.int64))
        return own, other


@functools.cache
def _compiled(pulls: bool) -> Compiled:
    return Compiled(lambda: _Writer().pull() if pulls else _Writer().push())


class _Writer:
    def __init__(self) -> None:
        self.code = code = Code()
        self.nodes = code.load(code.io)
        self.first, self.target, self.ways, self.share, self.own, self.other = (
            Array(code.op(f"inttoptr i64 {code.load(code.io, word)} to ptr"), bits, 0)
            for word, bits in enumerate((64, 32, 32, 64, 64, 64), 1)
        )

    def pull(self) -> Code:
        code, total = self.code, self.code.slot()
        with code.counting(self.nodes) as turn:
            node = code.op(f"sub i64 {code.op(f'sub i64 {self.nodes}, 1')}, {turn}")
            self._put(self.own, node, "0.0")
            self._put(total, "0", "0.0")
            with self._edges(node) as (target, ways):
                self._add(total, "0", code.op(f"fmul double {ways}, {self._get(self.own, target)}"))
            self._put(self.own, node, self._get(self.other, node))
            mean = code.op(f"fmul double {self._get(total, '0')}, {self._get(self.share, node)}")
            self._add(self.own, node, mean)
        return code

    def push(self) -> Code:
        code = self.code
        with code.counting(self.nodes) as node:
            self._put(self.other, node, mass := self._get(self.own, node))
            each = code.op(f"fmul double {mass}, {self._get(self.share, node)}")
            with self._edges(node) as (target, ways):
                self._add(self.own, target, code.op(f"fmul double {ways}, {each}"))
            self._put(self.own, node, "0.0")
        return code

    @contextlib.contextmanager
    def _edges(self, node: str) -> Iterator[tuple[str, str]]:
        code = self.code
        end = code.load(self.first, code.op(f"add i64 {node}, 1"))
        with code.counting(end, code.load(self.first, node)) as edge:
            yield code.load(self.target, edge), code.op(f"sitofp i64 {code.load(self.ways, edge)} to double")

    def _get(self, array: Array, index: str) -> str:
        return self.code.op(f"load double, ptr {self.code.address(array, index)}")

    def _put(self, array: Array, index: str, value: str) -> None:
        self.code.do(f"store double {value}, ptr {self.code.address(array, index)}")

    def _add(self, array: Array, index: str, amount: str) -> None:
        self._put(array, index, self.code.op(f"fadd double {self._get(array, index)}, {amount}"))
