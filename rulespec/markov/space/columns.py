"""Groups the equal columns of a matrix of whole numbers, by sorting."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from rulespec.markov.space.graph import Array

_ROOM = 2**62


def group(rows: Iterable[Array], size: int) -> tuple[Array, Array]:
    """One column from each group of equal ones, and each column's group. Groups are in sorted order."""
    if not size:
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    key, span = np.zeros(size, np.int64), 1
    for row in rows:
        low = int(row.min())
        width = int(row.max()) - low + 1
        if width == 1:
            continue
        if span * width > _ROOM:
            first, key = _ranks(key, span)
            span = len(first)
        if span * width > _ROOM:
            values, row = np.unique(row, return_inverse=True)
            low, width = 0, len(values)
        key *= width
        key += (row - low if low else row).astype(np.int64, copy=False)
        span *= width
    return _ranks(key, span)


def _ranks(key: Array, span: int) -> tuple[Array, Array]:
    size = len(key)
    if span <= 4 * size:
        holder = np.full(span, -1)
        holder[key] = np.arange(size)
        held = holder >= 0
        return holder[held], (np.cumsum(held) - 1)[key]
    if span << (shift := size.bit_length()) <= _ROOM:
        # A plain sort is several times faster than an argsort, so each key carries its place.
        both = np.sort(key << shift | np.arange(size))
        order, ordered = both & (1 << shift) - 1, both >> shift
    else:
        order = np.argsort(key, kind="stable")
        ordered = key[order]
    new = np.concatenate([[True], ordered[1:] != ordered[:-1]])
    ranks = np.empty(size, np.int64)
    ranks[order] = np.cumsum(new) - 1
    return order[new], ranks


def totals(amounts: Array, groups: Array, count: int) -> Array:
    """The sum of the amounts in each group, in their own type, so that whole numbers stay exact."""
    found = np.zeros(count, amounts.dtype)
    np.add.at(found, groups, amounts)
    return found
