"""Numbers rows of bytes as they are first met: a hash table with linear probing, for one row or a million."""

from __future__ import annotations

import operator
import random
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MASK = 2**64 - 1
_MIXER = 0x9E3779B97F4A7C15
_FIRST_BITS = 6


class Rows:
    """A list of rows of whole 64-bit words."""

    def __init__(self, words: int, blanks: int) -> None:
        self.size, self.width = blanks, 8 * words
        self._keep(np.zeros((blanks + 1, words), np.uint64))

    def _keep(self, array: NDArray[np.uint64]) -> None:
        self.array, self._bytes = array, array.reshape(-1).view(np.uint8).data

    def __getitem__(self, number: int) -> bytes:
        return self._bytes[number * self.width : (number + 1) * self.width].tobytes()

    def append(self, row: bytes) -> None:
        start = self._room_for(1) * self.width
        self._bytes[start : start + self.width] = row

    def extend(self, rows: NDArray[np.uint64]) -> None:
        start = self._room_for(len(rows))
        self.array[start : self.size] = rows

    def _room_for(self, count: int) -> int:
        start, self.size = self.size, self.size + count
        if self.size > len(self.array):
            larger = np.zeros((2 * self.size, self.array.shape[1]), np.uint64)
            larger[:start] = self.array[:start]
            self._keep(larger)
        return start


class RowTable:
    """A row's number is its place in `rows`, which may hold blanks too. The first must be one."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        # Multilinear hashing, of half a word at a time.
        self._halves = struct.Struct(f"={rows.width // 4}I").unpack
        source = random.Random(0)
        self._factors = [source.getrandbits(64) for _ in range(rows.width // 4)]
        self._clear(_FIRST_BITS)

    def number(self, row: bytes) -> int:
        self._make_room(1)
        mixed = sum(map(operator.mul, self._halves(row), self._factors)) & _MASK
        place = ((mixed ^ mixed >> 32) * _MIXER & _MASK) >> 64 - self._bits
        while number := self._slot[place]:
            if self.rows[number] == row:
                return number
            place = place + 1 & len(self._slot) - 1
        number = self._slot[place] = self.rows.size
        self.rows.append(row)
        return number

    def numbers(self, rows: NDArray[np.uint64]) -> NDArray[Any]:
        """The rows must all differ. New ones are numbered in their order."""
        self._make_room(len(rows))
        places = self._places(rows)
        found = self._slots[places]
        waiting = np.flatnonzero(found)
        while len(waiting := waiting[(self.rows.array[found[waiting]] != rows[waiting]).any(axis=1)]):
            places[waiting] = places[waiting] + 1 & len(self._slots) - 1
            found[waiting] = self._slots[places[waiting]]
            waiting = waiting[found[waiting] > 0]
        new = np.flatnonzero(found == 0)
        found[new] = np.arange(self.rows.size, self.rows.size + len(new))
        self.rows.extend(rows[new])
        self._enter(found[new], places[new])
        return found

    def _places(self, rows: NDArray[np.uint64]) -> NDArray[np.int64]:
        mixed = np.zeros(len(rows), np.uint64)
        for halves, factor in zip(rows.view(np.uint32).T, self._factors, strict=True):
            mixed += halves * np.uint64(factor)
        mixed ^= mixed >> np.uint64(32)
        mixed *= np.uint64(_MIXER)
        return (mixed >> np.uint64(64 - self._bits)).view(np.int64)

    def _enter(self, numbers: NDArray[Any], places: NDArray[Any]) -> None:
        """Of those that want one free slot, one gets it. The rest try the next."""
        while len(numbers):
            free = self._slots[places] == 0
            self._slots[places[free]] = numbers[free]
            lost = self._slots[places] != numbers
            numbers, places = numbers[lost], places[lost] + 1 & len(self._slots) - 1

    def _make_room(self, count: int) -> None:
        if 2 * (self.rows.size + count) > len(self._slots):
            numbers = self._slots[self._slots > 0]
            self._clear((3 * (self.rows.size + count)).bit_length())
            self._enter(numbers, self._places(self.rows.array[numbers]))

    def _clear(self, bits: int) -> None:
        self._bits = bits
        self._slots: NDArray[np.intc] = np.zeros(1 << bits, np.intc)
        self._slot = self._slots.data
