"""A rulebook as plain data. Every `str` in it is text, never markup; each output escapes its own."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Strong:
    text: str


@dataclass(frozen=True)
class Faint:
    text: str


@dataclass(frozen=True)
class Icon:
    """A drawing as high as a line or two: a roll of dice, or a sign in a key."""

    svg: str
    alt: str
    width: int
    height: int


@dataclass(frozen=True)
class Link:
    """`target` is a file of the site, as seen from this page. In print, only the text remains."""

    text: str
    target: str


Inline = str | Strong | Faint | Icon | Link
Line = tuple[Inline, ...]


@dataclass(frozen=True)
class Heading:
    """Without an `anchor`, one is made from its text."""

    text: str
    level: int = 2
    anchor: str = ""


@dataclass(frozen=True)
class Paragraph:
    line: Line
    style: Literal["plain", "lead", "note", "ruling"] = "plain"


@dataclass(frozen=True)
class Item:
    line: Line
    under: tuple[Item, ...] = ()


@dataclass(frozen=True)
class Items:
    items: tuple[Item, ...]
    numbered: bool = False


@dataclass(frozen=True)
class Table:
    """`figures` are the columns that hold numbers. The last column may be one of `chances`."""

    head: tuple[str, ...]
    rows: tuple[tuple[Line, ...], ...]
    figures: tuple[int, ...] = ()
    chances: bool = False


@dataclass(frozen=True)
class Figure:
    """`desk` and `phone` are the `svg` again, with no word too small to read on such a screen."""

    svg: str
    alt: str
    width: int
    height: int
    caption: str = ""
    key: tuple[Line, ...] = ()
    desk: str = ""
    phone: str = ""


@dataclass(frozen=True)
class Pair:
    """Two figures that stand side by side if there is room, with one caption and key."""

    first: Figure
    second: Figure
    caption: str
    key: tuple[Line, ...]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Box:
    """Blocks set apart under a title that says what they are, so that colour is not the only sign.

    `example` names the worked example that it tells.
    """

    kind: Literal["facts", "house-rule", "example", "warning"]
    title: str
    blocks: tuple[Block, ...]
    example: str = ""


Block = Heading | Paragraph | Items | Table | Figure | Pair | Code | Box


@dataclass(frozen=True)
class Page:
    """`name` is its file in the site, and `label` its entry in the menu."""

    name: str
    label: str
    title: str
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class Sheet:
    """One with a true size is printed as its `tiles`, each on a page, with squares of `square_mm`."""

    figure: Figure
    copies: int
    per_page: int
    tiles: tuple[Figure, ...] = ()
    square_mm: int = 0


@dataclass(frozen=True)
class Printout:
    title: str
    sheets: tuple[Sheet, ...]

    @property
    def shown(self) -> tuple[Sheet, ...]:
        """A sheet of true size beside one that fills a page is taken to be the same thing again."""
        return tuple(sheet for sheet in self.sheets if not sheet.tiles) or self.sheets


@dataclass(frozen=True)
class Rulebook:
    """`card` is what a player needs at the table. `play` is the script that gives the play page its game."""

    title: str
    summary: str
    draft: bool
    pages: tuple[Page, ...]
    card: tuple[Block, ...]
    printouts: tuple[Printout, ...]
    play: str = ""


def paragraph(*line: Inline) -> Paragraph:
    return Paragraph(line)


def note(*line: Inline) -> Paragraph:
    return Paragraph(line, "note")


def bullets(lines: list[Line]) -> list[Block]:
    return [Items(tuple(map(Item, lines)))] if lines else []
