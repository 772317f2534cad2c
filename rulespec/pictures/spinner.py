"""Draws a spinner as SVG: a disc whose sectors are in proportion to some chances."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping

from rulespec.pictures import ink
from rulespec.pictures.ink import INK, PALETTE, tag

SIZE = 420
_RADIUS = 205
_TEXT = 19


def svg(sectors: Mapping[str, int], title: str) -> str:
    """Large and small sectors take turns, so that no two narrow ones crowd each other's numbers."""
    rising = sorted(sectors, key=sectors.__getitem__)
    order = [rising.pop(-(turn % 2)) for turn in range(len(sectors))]
    ends = [0.0, *itertools.accumulate(2 * math.pi * sectors[name] / sum(sectors.values()) for name in order)]
    wedges, words = [], []
    for number, (name, (start, end)) in enumerate(zip(order, itertools.pairwise(ends), strict=True)):
        rim = (_at(start + (end - start) * step / 60, _RADIUS) for step in range(61))
        fill = PALETTE[number % 8 + 1][0]
        wedges.append(
            tag("polygon", points=ink.points([_at(0, 0), *rim]), fill=fill, stroke=INK, stroke_width=0.7)
        )
        x, y = _at((start + end) / 2, _RADIUS - 24)
        words.append(ink.fitted_text(name, (x - 40, y - 20, 80, 40), _TEXT, fill=INK, font_weight="bold"))
    centre = tag("circle", cx=SIZE / 2, cy=SIZE / 2, r=3, fill=INK)
    return ink.document((0, 0, SIZE, SIZE), title, [*wedges, *words, centre])


def _at(angle: float, radius: float) -> tuple[float, float]:
    return SIZE / 2 + radius * math.sin(angle), SIZE / 2 - radius * math.cos(angle)
