"""The pictures of a game as figures and print-outs of its book."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulespec.errors import RulesError
from rulespec.ir import core as c
from rulespec.ir import traversal
from rulespec.ir.core import State
from rulespec.language import capital, say
from rulespec.lower.rules import Rules
from rulespec.pictures import faces, svg
from rulespec.pictures.descriptions import colour_word, described, shape_name
from rulespec.pictures.drawing import Box, Drawing, Shape
from rulespec.pictures.picture import Picture, pictures
from rulespec.rulebook import screens, terms
from rulespec.rulebook.document import Figure, Icon, Line, Pair, Printout, Sheet
from rulespec.runtime import loop
from rulespec.runtime.machine import Machine

# A board with more squares than this each way is cropped to where an example plays, and those around.
_LARGE = 12
_AROUND = 2
# The millimetres, across and down, that a part of a large sheet may take on A4 and on Letter paper.
_TILE = 180, 225


class Gallery:
    """A picture that cannot be drawn is left out; `picture_problems` tells its author why."""

    def __init__(self, rules: Rules) -> None:
        self.machine, self.watcher = Machine(rules.game), Machine(rules.game, watch=True)
        self.opening = loop.opening(rules.game).state
        self.pictures = {picture.name: picture for picture in pictures(rules)}
        kinds = (title for picture in self.pictures.values() for title in picture.colour_types)
        self._names_colours = any(map(terms.means_colours, kinds))
        # State that says who or what is where: an array of named things, or one that is dealt.
        dealt = (node for node in traversal.walk(rules.game.setup.procedure) if isinstance(node, c.Shuffle))
        seats = [v for v in rules.game.variables if v.indexes and terms.means_players(v.type.title)]
        self._seats = [cell for v in (*seats, *(node.variable for node in dealt)) for cell in v.cells]

    def figure(self, name: str) -> Figure | None:
        picture = self.pictures.get(name)
        if picture and (drawing := _figure(picture, self.opening, self.opening)):
            return _framed(drawing, described(drawing, title(picture)), picture.title)
        return None

    def only_illustrates(self, name: str) -> bool:
        """Whether this is a picture of the position, in a game that has other figures for its rules."""
        others = (self.figure(key) for key, picture in self.pictures.items() if not picture.is_position)
        return name in self.pictures and self.pictures[name].is_position and any(others)

    def prints(self, name: str) -> bool:
        return name in self.pictures and bool(self._drawn_sheets(self.pictures[name]))

    def printouts(self) -> tuple[Printout, ...]:
        found = []
        for picture in self.pictures.values():
            if sheets := tuple(_sheet(drawing, title(picture)) for drawing in self._drawn_sheets(picture)):
                found.append(Printout(title(picture), sheets))
        return tuple(found)

    def _drawn_sheets(self, picture: Picture) -> list[Drawing]:
        try:
            return [drawing for drawing in picture.draw(self.opening) if drawing.copies]
        except RulesError:
            return []

    def positions(self, before: State, after: State) -> list[Figure | Pair]:
        """Both, if pieces or people have changed places. The opening position alone would show nothing."""
        found: list[Figure | Pair] = []
        for picture in (picture for picture in self.pictures.values() if picture.is_position):
            opening, earlier = (_figure(picture, state, state) for state in (self.opening, before))
            drawing = _figure(picture, after, before)
            if not (drawing and opening and earlier) or drawing == earlier == opening:
                continue
            part, key = _detail(drawing, earlier, opening), self._key(drawing)
            if earlier.of("piece") != drawing.of("piece") or any(before[n] != after[n] for n in self._seats):
                first = _framed(earlier, described(earlier, say("Before"), opening), say("Before"), part=part)
                then = _framed(
                    drawing, described(drawing, say("After"), opening), say("After"), earlier, part
                )
                arrow = say("A dashed arrow leads from where a piece was.") * bool(
                    svg.moves(earlier, drawing)
                )
                found.append(Pair(replace(first, key=()), replace(then, key=()), arrow, key))
            else:
                words = say("The position") if before == after else say("Afterwards")
                found.append(
                    replace(_framed(drawing, described(drawing, words, opening), words, part=part), key=key)
                )
        return found

    def _key(self, drawing: Drawing) -> tuple[Line, ...]:
        """The words call pieces by their colour, so the key ties each colour to its outline."""
        pieces = {piece.colour: piece for piece in drawing.of("piece") if piece.colour and not piece.key}
        colours = sorted(pieces.items()) if self._names_colours else ()
        return (*_key(drawing), *((_swatch(replace(p, text="")), f" {colour_word(n)}") for n, p in colours))


def _detail(drawing: Drawing, *others: Drawing) -> Box | None:
    """The part of a large board where pieces stand otherwise than in the other drawings."""
    left, top, width, height = drawing.bounds
    shapes = set(drawing.shapes)
    differing = {shape for other in others for shape in shapes.symmetric_difference(other.shapes)}
    if min(width, height) <= _LARGE or any(shape.kind == "cell" for shape in differing):
        return None
    x, y, across, down = Drawing(list(differing)).bounds
    right, bottom = min(left + width, x + across + _AROUND), min(top + height, y + down + _AROUND)
    x, y = max(left, x - _AROUND), max(top, y - _AROUND)
    return (x, y, right - x, bottom - y) if (right - x) * (bottom - y) < 0.7 * width * height else None


def title(picture: Picture) -> str:
    return picture.title or capital(terms.name_of(picture.name))


def _figure(picture: Picture, state: State, old: State) -> Drawing | None:
    try:
        return picture.figure(state, old)
    except RulesError:
        return None


def _framed(
    drawing: Drawing, alt: str, caption: str, before: Drawing | None = None, part: Box | None = None
) -> Figure:
    def drawn(least: float = 0) -> str:
        return svg.svg(drawing, alt, before, part, least)

    size = svg.size(drawing, part)
    desk, phone = (drawn(screens.least_text(*size, room)) for room in (screens.DESK, screens.PHONE))
    return Figure(drawn(), alt, *size, caption, _key(drawing), desk, phone)


def _sheet(drawing: Drawing, name: str) -> Sheet:
    whole = _framed(drawing, described(drawing, name), "")
    if not drawing.square_mm:
        return Sheet(whole, drawing.copies or 0, drawing.per_page)
    parts = list(_tiles(drawing))
    tiles = []
    for number, (row, column, box) in enumerate(parts, 1):
        caption = (
            say(
                "{name}, part {number} of {count}: row {row}, column {column}. Trim it, and join the edges.",
                name=name,
                number=number,
                count=len(parts),
                row=row,
                column=column,
            )
            if parts[1:]
            else f"{name}."
        )
        tiles.append(
            Figure(svg.svg(drawing, name, part=box), name, *svg.size(drawing, box), caption, whole.key)
        )
    return Sheet(whole, drawing.copies or 0, 1, tuple(tiles), drawing.square_mm)


def _tiles(drawing: Drawing) -> Iterator[tuple[int, int, Box]]:
    """As few as will do, cut along the grid, and none that is blank. Each has its row and its column."""
    left, top, width, height = drawing.bounds

    def cuts(start: int, length: int, room: int) -> list[tuple[int, int]]:
        count = math.ceil(length / (room // drawing.square_mm))
        return list(itertools.pairwise(start + length * n // count for n in range(count + 1)))

    bounds = [Drawing([shape]).bounds for shape in drawing.shapes]
    for row, (y, bottom) in enumerate(cuts(top, height, _TILE[1]), 1):
        for column, (x, right) in enumerate(cuts(left, width, _TILE[0]), 1):
            if any(a < right and x < a + w and b < bottom and y < b + h for a, b, w, h in bounds):
                yield row, column, (x, y, right - x, bottom - y)


def _key(drawing: Drawing) -> tuple[Line, ...]:
    key: list[Line] = []
    for words, shapes in drawing.key().items():
        kinds = {(shape.kind, shape.sign, shape.colour): shape for shape in shapes}
        key.append((*map(_swatch, kinds.values()), f" {words}"))
    return tuple(key)


def _swatch(shape: Shape) -> Icon:
    return Icon(svg.swatch(shape), shape_name(shape), *svg.size(Drawing()))


def roll(dice: c.Dice, values: Sequence[int]) -> Icon:
    drawn, width = faces.roll_svg(dice, values)
    return Icon(drawn, ", ".join(faces.face_words(dice, values)), width, faces.SIDE + 2)


def faces_key(dice: c.Dice) -> Line:
    """For shells and coins, whose two faces are drawn as a full disc and an empty one."""
    if not terms.is_two_sided(dice):
        return ()
    return roll(dice, [1]), f" {say('has landed up')}; ", roll(dice, [0]), f" {say('has landed down')}."
