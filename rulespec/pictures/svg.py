"""Draws a picture as SVG."""

from __future__ import annotations

import collections
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulespec.ir.core import COLOURS
from rulespec.pictures import ink
from rulespec.pictures.drawing import Box, Drawing, Shape
from rulespec.pictures.ink import INK, PALETTE, tag

UNIT = 40
_MARGIN = 4
_TEXT = 0.55 * UNIT
_HEAD = 11
# Each colour of piece has its own outline, since colour is never the only sign: the radii and their turn.
OUTLINES: tuple[tuple[tuple[float, ...], float], ...] = (
    ((0.95,) * 40, 0),
    ((1.18,) * 4, 0.5),
    ((1.12,) * 4, 0),
    ((1.02,) * 6, 0),
    ((1.05,) * 5, 0),
    ((1.08, 0.8) * 8, 0),
    ((1.05,) * 5, 0.5),
    ((1.12, 0.72) * 5, 0),
)
# Pieces of no colour, yellow and white are light, and carry black text.
LIGHT = {0: "#ffffff", COLOURS.index("yellow") + 1: "#f2c230", COLOURS.index("white") + 1: "#ffffff"}

Point = tuple[float, float]


def size(drawing: Drawing, part: Box | None = None) -> tuple[int, int]:
    _, _, width, height = part or drawing.bounds
    return width * UNIT + 2 * _MARGIN, height * UNIT + 2 * _MARGIN


def svg(
    drawing: Drawing, title: str, before: Drawing | None = None, part: Box | None = None, least: float = 0
) -> str:
    """With `before`, a dashed arrow shows where each piece that has moved came from. `part` crops it.

    Words are drawn at the `least` size or more, or else not at all.
    """
    left, top, _, _ = part or drawing.bounds
    piles, marked = drawing.piles(), {mark.box for mark in drawing.of("mark")}
    parts = [
        *map(_cell, drawing.of("cell")),
        *(_mark(mark, is_covered=mark.box in piles) for mark in drawing.of("mark")),
        *(_arrow(path, colour) for path, colour in _paths(drawing.of("arrow"))),
        *(_words(shape, least) for shape in drawing.of("cell", "label")),
        *(_arrow(path, 0, dashed=True) for path in (moves(before, drawing) if before else ())),
        *(piece for box, pile in piles.items() for piece in _pile(pile, box in marked, least)),
    ]
    return ink.document(
        (left * UNIT - _MARGIN, top * UNIT - _MARGIN, *size(drawing, part)), title, filter(None, parts)
    )


def swatch(shape: Shape) -> str:
    """A shape by itself, for the key."""
    alone = replace(shape, x=0, y=0, width=1, height=1, to_x=1, to_y=0, size=1, align="centre")
    if shape.kind == "arrow":
        arrow = _arrow([(-6, UNIT / 2), (UNIT + 6, UNIT / 2)], shape.colour)
        return ink.document((-_MARGIN, -_MARGIN, *size(Drawing())), shape.key, [arrow])
    # Words that fill a large shape could not be read in a small one.
    return svg(Drawing([alone if len(shape.text) <= 2 else replace(alone, text="")]), shape.key)


def moves(before: Drawing, after: Drawing) -> list[list[Point]]:
    """From where to where each piece has gone, of those that their colour and text tell apart."""

    def places(drawing: Drawing) -> dict[tuple[int, str], Point]:
        pieces = [((piece.colour, piece.text), piece) for piece in drawing.of("piece")]
        counts = collections.Counter(name for name, _ in pieces)
        return {name: _centre(piece) for name, piece in pieces if counts[name] == 1}

    was = places(before)
    steps = [(was[name], now) for name, now in places(after).items() if was.get(name, now) != now]
    return [list(step) for step in dict.fromkeys(steps)]


def _centre(shape: Shape) -> Point:
    return (shape.x + shape.width / 2) * UNIT, (shape.y + shape.height / 2) * UNIT


def _cell(cell: Shape) -> str:
    x, y, width, height = (UNIT * value for value in cell.box)
    return tag("rect", x=x, y=y, width=width, height=height, fill=PALETTE[cell.colour][0], stroke=INK)


def _words(shape: Shape, least: float) -> str:
    if not shape.text:
        return ""
    x, y, width, height = (UNIT * value for value in shape.box)
    pad = 2 if shape.align == "centre" else 8
    colour = PALETTE[shape.colour][1] if shape.kind == "label" else INK
    weight = "bold" if shape.size > 1 else "normal"
    box = (x + pad, y, width - 2 * pad, height)
    return ink.fitted_text(
        shape.text, box, _TEXT * shape.size, shape.align, least, fill=colour, font_weight=weight
    )


def _mark(mark: Shape, is_covered: bool) -> str:
    """Under a piece, a cross or a ring reaches out around it, and any other sign moves to the corner."""
    (x, y), side = _centre(mark), min(mark.width, mark.height) * UNIT
    reach = side * (0.46 if is_covered else 0.34)
    if is_covered and mark.sign in ("star", "dot"):
        x, y, reach = x + side * 0.32, y - side * 0.32, side * 0.16
    colour = PALETTE[mark.colour][1]
    if mark.sign == "star":
        return tag("polygon", points=ink.polygon(x, y, (reach * 1.15, reach / 2) * 5), fill=colour)
    if mark.sign == "dot":
        return tag("circle", cx=x, cy=y, r=reach / 2, fill=colour)
    if mark.sign == "ring":
        return tag("circle", cx=x, cy=y, r=reach, fill="none", stroke=colour, stroke_width=reach / 6)
    strokes = (ink.points([(x - reach, y - way), (x + reach, y + way)]) for way in (reach, -reach))
    return tag(
        "path", d="M" + "M".join(strokes), stroke=colour, stroke_width=reach / 6, stroke_linecap="round"
    )


def _paths(arrows: Sequence[Shape]) -> Iterator[tuple[list[Point], int]]:
    """An arrow that goes straight on from the one before it makes that one longer."""
    joined: list[Shape] = []
    for arrow in arrows:
        if joined and _continues(joined[-1], arrow):
            joined[-1] = replace(joined[-1], to_x=arrow.to_x, to_y=arrow.to_y)
        elif (arrow.x, arrow.y) != (arrow.to_x, arrow.to_y):
            joined.append(arrow)
    steps = {(arrow.x, arrow.y, arrow.to_x, arrow.to_y) for arrow in arrows}
    steps |= {(arrow.x, arrow.y, arrow.to_x, arrow.to_y) for arrow in joined}
    for arrow in joined:
        start, end = _centre(arrow), _centre(replace(arrow, x=arrow.to_x, y=arrow.to_y))
        dx, dy = _direction(start, end)
        # Two arrows that run opposite ways along one line each keep to their own side.
        aside = UNIT / 5 if (arrow.to_x, arrow.to_y, arrow.x, arrow.y) in steps else 0
        yield [(x + dy * aside, y - dx * aside) for x, y in (start, end)], arrow.colour


def _continues(first: Shape, second: Shape) -> bool:
    ax, ay, bx, by = (
        first.to_x - first.x,
        first.to_y - first.y,
        second.to_x - second.x,
        second.to_y - second.y,
    )
    touching = (first.to_x, first.to_y, first.colour) == (second.x, second.y, second.colour)
    return touching and ax * by == ay * bx and ax * bx + ay * by > 0 and max(abs(bx), abs(by)) == 1


def _direction(start: Point, end: Point) -> Point:
    length = math.dist(start, end)
    return (end[0] - start[0]) / length, (end[1] - start[1]) / length


def _arrow(path: Sequence[Point], colour: int, dashed: bool = False) -> str:
    (x, y), (to_x, to_y) = path
    dx, dy = _direction(*path)
    short = UNIT * 0.42 if dashed else 4
    tip = (to_x - dx * short, to_y - dy * short)
    neck = (tip[0] - dx * _HEAD, tip[1] - dy * _HEAD)
    wings = [(neck[0] + dy * side, neck[1] - dx * side) for side in (_HEAD / 2, -_HEAD / 2)]
    shade = PALETTE[colour][1]
    start = (x, y) if dashed else (x + dx * short, y + dy * short)
    dashes = "6 4" if dashed else "none"
    return (
        (tag("circle", cx=x, cy=y, r=4, fill=shade) if dashed else "")
        + tag(
            "polyline",
            points=ink.points([start, neck]),
            stroke=shade,
            stroke_width=3,
            stroke_dasharray=dashes,
        )
        + tag("polygon", points=ink.points([tip, *wings]), fill=shade)
    )


def _pile(pile: Sequence[Shape], is_on_a_mark: bool, least: float) -> Iterator[str]:
    """Pieces in one place share it, in rows."""
    x, y, width, height = (UNIT * value for value in pile[0].box)

    def room(columns: int) -> float:
        return min(width / columns, height / math.ceil(len(pile) / columns))

    columns = max(range(len(pile), 0, -1), key=room)
    rows, pitch = math.ceil(len(pile) / columns), room(columns)
    for number, piece in enumerate(pile):
        row, column = divmod(number, columns)
        centre = (
            x + width / 2 + (column - (columns - 1) / 2) * pitch,
            y + height / 2 + (row - (rows - 1) / 2) * pitch,
        )
        if len(pile) == 2 and width == height:
            # Corner to corner, each is larger than side by side.
            shift = (number - 0.5) * width * 0.42
            centre, pitch = (x + width / 2 + shift, y + height / 2 + shift), width * 0.68
        yield _piece(piece, *centre, pitch * (0.34 if is_on_a_mark else 0.43), least)


def _piece(piece: Shape, x: float, y: float, radius: float, least: float) -> str:
    radii, turn = OUTLINES[max(0, piece.colour - 1) % len(OUTLINES)]
    fill = LIGHT.get(piece.colour, PALETTE[piece.colour][1])
    outline = ink.polygon(x, y, (radius * share for share in radii), turn)
    body = tag(
        "polygon", points=outline, fill=fill, stroke=INK, stroke_width=radius / 16, stroke_linejoin="round"
    )
    box = (x - radius * 0.8, y - radius * 1.1, radius * 1.6, radius * 2.2)
    colour = INK if piece.colour in LIGHT else "#ffffff"
    return body + ink.fitted_text(
        piece.text, box, radius * 1.25, least=least, fill=colour, font_weight="bold"
    )
