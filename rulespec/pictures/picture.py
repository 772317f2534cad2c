"""Runs a `picture` block in a state."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from rulespec.errors import RulesError, error
from rulespec.ir import core as c
from rulespec.ir import traversal
from rulespec.ir.core import COLOURS, State
from rulespec.ir.program import Program
from rulespec.ir.types import Scalar, spoken
from rulespec.pictures import stale
from rulespec.pictures.drawing import Drawing, Shape
from rulespec.runtime.pygen import Translator

MOST_SHAPES = 20_000
MOST_COPIES = 500
_REACH = 500
RANGES = {
    **dict.fromkeys(("x", "y", "to_x", "to_y"), (-_REACH, _REACH)),
    **dict.fromkeys(("width", "height", "size"), (1, _REACH)),
    "copies": (0, MOST_COPIES),
    "per_page": (1, 100),
    "square_mm": (1, 180),
}
# Grey, black and white are drawn only when asked for by name.
NUMBERED_COLOURS = COLOURS.index("grey")


class Picture:
    """`unused` are the defs that it draws from but play no longer uses; what rests on them is not drawn."""

    def __init__(self, rules: Program, name: str) -> None:
        self.name = name
        self.place = rules.symbols[name].place
        self.title = rules.caption(name)
        procedure = cast(c.Procedure, rules.meaning(self.name))
        self.unused = stale.unused(rules, name, procedure)
        self.procedure = procedure = stale.without(procedure, self.unused)
        kinds = {node.name for node in traversal.walk(procedure) if isinstance(node, c.Shape)}
        # The named types whose values give its pieces their colour.
        self.colour_types = {
            value.type.title: value.type
            for shape in traversal.walk(procedure)
            if isinstance(shape, c.Shape) and shape.name == "piece"
            for name, value in shape.attributes
            if name == "colour" and isinstance(value, c.Local) and isinstance(value.type, Scalar)
        }
        self.is_position = "position" in kinds
        self.reads_state = not traversal.effects(procedure).state_free
        self._run = Translator().procedure(procedure)

    def draw(self, state: State, old: State | None = None) -> list[Drawing]:
        """The figure, if there is one, and then each sheet. Raises `RulesError`."""
        canvas = _Canvas()
        try:
            self._run(state, old or state, canvas)
        except c.Fault as fault:
            message = f"picture `{self.name}` cannot be drawn: {fault}"
            also = [(self.place, "the picture starts here")]
            raise error("picture-fault", message, fault.site.place, also=also) from None
        for drawing in canvas.drawings:
            drawing.add_columns()
        return [drawing for drawing in canvas.drawings if drawing.shapes and drawing.copies != 0]

    def figure(self, state: State, old: State | None = None) -> Drawing | None:
        return next((drawing for drawing in self.draw(state, old) if drawing.copies is None), None)


def pictures(rules: Program) -> list[Picture]:
    """The pictures that fit these rules. Loading has warned of the others."""
    found = []
    for name in rules.names("picture"):
        try:
            found.append(Picture(rules, name))
        except RulesError:
            continue
    return found


class _Canvas:
    """Takes the calls that a translated `draw` line makes."""

    def __init__(self) -> None:
        self.drawings = [Drawing()]
        self.count = self.copies = 0

    def shape(self, node: c.Shape, values: Sequence[Any]) -> None:
        self.count += 1
        if self.count > MOST_SHAPES:
            raise error(
                "picture-fault", f"a picture can hold {MOST_SHAPES:,} shapes, and no more", node.place
            )
        given = {
            name: _attribute(node, name, written, value)
            for (name, written), value in zip(node.attributes, values, strict=True)
        }
        if node.name == "sheet":
            self.drawings.append(replace(Drawing(copies=1), **given))
            self.copies += self.drawings[-1].copies or 0
            if self.copies > MOST_COPIES:
                message = f"a picture can print {MOST_COPIES:,} sheets, and no more"
                raise error("picture-fault", message, node.place)
        elif node.name == "column":
            self.drawings[-1].shapes.append(Shape(node.name, node.place, **{"width": 0, **given}))
        elif node.name != "position":
            self.drawings[-1].shapes.append(Shape(node.name, node.place, **given))


def _attribute(node: c.Shape, name: str, written: c.Expr | tuple[str | c.Expr, ...], value: Any) -> Any:
    if isinstance(written, tuple):
        parts = zip(written, value, strict=True)
        text = "".join(part if isinstance(part, str) else spoken(found, part.type) for part, found in parts)
        return COLOURS.index(text) + 1 if name == "colour" else text
    if name == "colour":
        return colour_number(value, cast(Scalar, written.type))
    low, high = RANGES[name]
    if not low <= value <= high:
        message = f"this `{node.name}` would have `{name}` = {value}, but it must be in {low}..{high}"
        raise error("picture-fault", message, node.place)
    return value


def colour_name(value: int, type_: Scalar) -> str:
    """The colour in which `colour = value` draws, or nothing."""
    return ("", *COLOURS)[colour_number(value, type_)]


def colour_number(value: int, type_: Scalar) -> int:
    if type_.names and set(type_.names) <= set(COLOURS):
        return COLOURS.index(type_.names[value]) + 1
    number = value + bool(type_.names)
    return (number - 1) % NUMBERED_COLOURS + 1 if number else 0
