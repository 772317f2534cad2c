"""What a picture has drawn: shapes on a grid, where x runs to the right and y runs down."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from rulespec.errors import Place

Box = tuple[int, int, int, int]
_LETTERS_IN_A_SQUARE = 4


@dataclass(frozen=True)
class Shape:
    """One run of a `draw` line. `colour` counts from 1 into `shapes.COLOURS`, and 0 is none."""

    kind: str
    place: Place = field(compare=False)
    x: int = 0
    y: int = 0
    width: int = 1
    height: int = 1
    to_x: int = 0
    to_y: int = 0
    text: str = ""
    size: int = 1
    align: str = "centre"
    sign: str = "cross"
    colour: int = 0
    key: str = ""
    alt: str = ""

    @property
    def box(self) -> Box:
        return self.x, self.y, self.width, self.height

    def corners(self) -> Iterator[tuple[int, int]]:
        """The grid squares that bound it."""
        yield self.x, self.y
        yield (
            (self.to_x, self.to_y)
            if self.kind == "arrow"
            else (self.x + self.width - 1, self.y + self.height - 1)
        )


@dataclass
class Drawing:
    """A figure, or one design of a sheet, which has `copies` to print, perhaps at a fixed `square_mm`."""

    shapes: list[Shape] = field(default_factory=list)
    copies: int | None = None
    per_page: int = 1
    square_mm: int = 0

    def of(self, *kinds: str) -> list[Shape]:
        return [shape for shape in self.shapes if shape.kind in kinds]

    @property
    def bounds(self) -> Box:
        xs, ys = zip(
            *[corner for shape in self.shapes for corner in shape.corners()] or [(0, 0)], strict=True
        )
        return min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1

    def add_columns(self) -> None:
        """Turn each `column` into cells, like those of the last column so far. A wider cell grows with it."""
        added, self.shapes = self.of("column"), [shape for shape in self.shapes if shape.kind != "column"]
        for column in added:
            cells = self.of("cell") or [Shape("cell", column.place, x=-1, width=2)]
            edge = max(cell.x + cell.width for cell in cells)
            last = sorted((cell for cell in cells if cell.x + cell.width == edge), key=lambda cell: cell.y)
            model = [cell for cell in last if cell.x == last[-1].x]
            width = column.width or max(model[0].width, -(-len(column.text) // _LETTERS_IN_A_SQUARE))
            self.shapes = [
                replace(shape, width=shape.width + width) if shape in last and shape not in model else shape
                for shape in self.shapes
            ]
            for cell in model:
                text = column.text if cell is model[0] else ""
                self.shapes.append(
                    replace(cell, place=column.place, x=edge, width=width, text=text, key="", alt="")
                )

    def piles(self) -> dict[Box, list[Shape]]:
        """The pieces, by the place where they stand."""
        found: dict[Box, list[Shape]] = {}
        for piece in self.of("piece"):
            found.setdefault(piece.box, []).append(piece)
        return found

    def key(self) -> dict[str, list[Shape]]:
        """Each entry of the key, and the shapes that it explains."""
        found: dict[str, list[Shape]] = {}
        for shape in self.shapes:
            if shape.key:
                found.setdefault(shape.key, []).append(shape)
        return found
