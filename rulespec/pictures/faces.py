"""Draws a roll of dice as SVG."""

from __future__ import annotations

from collections.abc import Sequence

from rulespec.ir import core as c
from rulespec.ir.types import Scalar, spoken
from rulespec.pictures import ink
from rulespec.pictures.ink import INK, tag

SIDE = 30
_GAP = 4
_PAIRS = ((-1, 1), (1, 1), (1, 0))


def face_words(dice: c.Dice, roll: Sequence[int]) -> list[str]:
    return [spoken(face, dice.type.item) for face in roll]


def roll_svg(dice: c.Dice, roll: Sequence[int]) -> tuple[str, int]:
    """The drawing and its width. Faces have pips if they all can, and dice of two faces are round."""
    numbers = isinstance(dice.type.item, Scalar) and dice.type.item.kind == "number"
    pipped = numbers and all(0 <= face <= 6 for face in dice.faces)
    names = face_words(dice, roll)
    corner = SIDE / 2 if len(dice.faces) == 2 else 5
    parts, x = [], 1
    for face, name in zip(roll, names, strict=True):
        width = SIDE if pipped else max(SIDE, round(ink.ems(name) * 17) + 10)
        parts.append(
            tag(
                "rect",
                x=x,
                y=1,
                width=width,
                height=SIDE,
                rx=corner,
                fill="#fff",
                stroke=INK,
                stroke_width=1.5,
            )
        )
        if pipped:
            radius = 7 if len(dice.faces) == 2 and max(dice.faces) == 1 else 2.9
            middle = (x + SIDE / 2, 1 + SIDE / 2)
            parts += [
                tag("circle", cx=middle[0] + dx * 7.5, cy=middle[1] + dy * 7.5, r=radius, fill=INK)
                for dx, dy in _pips(face)
            ]
        else:
            parts.append(ink.fitted_text(name, (x, 1, width, SIDE), 17, fill=INK, font_weight="bold"))
        x += width + _GAP
    width = x - _GAP + 1
    return ink.document((0, 0, width, SIDE + 2), ", ".join(names), parts), width


def _pips(face: int) -> list[tuple[int, int]]:
    return [(0, 0)] * (face % 2) + [(way * x, way * y) for x, y in _PAIRS[: face // 2] for way in (1, -1)]
