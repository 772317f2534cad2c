"""The PDFs. Typst gets the book as JSON, so no text of it is ever read as markup."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import math
from collections.abc import Iterator, Sequence

from rulespec.errors import Problem, error
from rulespec.language import current, say
from rulespec.pictures.ink import clean
from rulespec.pictures.svg import UNIT
from rulespec.rulebook import document as d
from rulespec.rulebook.club import Look
from rulespec.rulebook.layers import layers
from rulespec.rulebook.site import Files, theme_file

# Typst's name for each paper, and its width and height in millimetres.
PAPERS = {"a4": ("a4", 210.0, 297.0), "letter": ("us-letter", 215.9, 279.4)}
_MARGIN = 12
_GAP = 8
_LEGIBLE = 600
_ACCENT = "#8c2f1b"


def pdfs(book: d.Rulebook, paper: str, look: Look) -> Files:
    common = {"title": book.title, "draft": book.draft}
    files = {
        "rulebook.pdf": rulebook([book], book.title, paper, look),
        "table-card.pdf": _compiled("card", paper, look, **common, drafts=list(_card_drafts(book.card))),
    }
    if book.printouts:
        pages = [page for printout in book.printouts for page in _pages(printout, paper)]
        figures = list(dict.fromkeys(figure for page in pages for figure in page.figures))
        laid_out = [(page, [figures.index(figure) for figure in page.figures]) for page in pages]
        data = [{**vars(page), "figures": numbers} for page, numbers in laid_out]
        files["print-outs.pdf"] = _compiled("sheets", paper, look, **common, pages=data, figures=figures)
    return files


def rulebook(books: Sequence[d.Rulebook], title: str, paper: str, look: Look) -> bytes:
    data = [{"title": book.title, "draft": book.draft, "pages": book.pages} for book in books]
    return _compiled("book", paper, look, title=title, books=data)


def font_warnings(books: Sequence[d.Rulebook]) -> list[Problem]:
    from rulespec.typesetting import typesetter

    printed = [(book.title, book.pages, book.card, book.printouts) for book in books]
    return typesetter.font_warnings(_data(printed), "book")


def _card_drafts(blocks: Sequence[d.Block]) -> Iterator[dict[str, object]]:
    """Ever shorter cards, each with the smallest type that it may have. The first that fits is used."""

    def less(blocks: Sequence[d.Block], rulings: bool, figures: bool) -> Iterator[d.Block]:
        for block in blocks:
            if isinstance(block, d.Box):
                inside = tuple(less(block.blocks, rulings, figures))
                yield from [dataclasses.replace(block, blocks=inside)] if inside else ()
            elif isinstance(block, d.Table) and block.chances:
                yield d.Table(block.head[:-1], tuple(row[:-1] for row in block.rows), block.figures)
            elif isinstance(block, d.Figure):
                # The words in a large figure could not be read in one column.
                legible = "<text" not in block.svg or max(block.width, block.height) <= _LEGIBLE
                yield from [block] * (figures and legible)
            elif rulings or getattr(block, "style", "") != "ruling":
                yield block

    for rulings, figures, least in ((True, True, 9.5), (True, False, 8), (False, False, 7)):
        yield {"blocks": list(less(blocks, rulings, figures)), "least": least, "whole": rulings}


@dataclasses.dataclass(frozen=True)
class _Page:
    figures: tuple[d.Figure, ...]
    columns: int
    rows: int
    flipped: bool
    # The millimetres that one unit of a drawing takes, if it has a true size.
    unit: float = 0


def _pages(printout: d.Printout, paper: str) -> Iterator[_Page]:
    for sheet in printout.sheets:
        yield from (
            _Page((tile,), 1, 1, False, sheet.square_mm / UNIT) for tile in sheet.tiles * sheet.copies
        )
    fitted = (sheet for sheet in printout.sheets if not sheet.tiles)
    for per_page, run in itertools.groupby(fitted, lambda sheet: sheet.per_page):
        figures = [sheet.figure for sheet in run for _ in range(sheet.copies)]
        size = max(figure.width for figure in figures), max(figure.height for figure in figures)
        layouts = [(columns, flipped) for flipped in (False, True) for columns in range(1, per_page + 1)]
        columns, flipped = max(layouts, key=functools.partial(_scale, paper, size, per_page))
        for first in range(0, len(figures), per_page):
            yield _Page(
                tuple(figures[first : first + per_page]), columns, math.ceil(per_page / columns), flipped
            )


def _scale(paper: str, size: tuple[int, int], count: int, layout: tuple[int, bool]) -> float:
    """How large a sheet comes out, with `count` on a page in this many columns."""
    columns, flipped = layout
    width, height = (side - 2 * _MARGIN for side in sorted(PAPERS[paper][1:], reverse=flipped))
    room = width / columns - _GAP, height / math.ceil(count / columns) - _GAP
    return round(min(room[0] / size[0], room[1] / size[1]), 6)


def _data(value: object) -> object:
    if dataclasses.is_dataclass(value):
        fields = {key: _data(field) for key, field in vars(value).items()}
        if isinstance(value, d.Code):
            fields["text"] = "\n".join(map(clean, value.text.split("\n")))
        if isinstance(value, d.Figure | d.Icon):
            fields = {key: field for key, field in fields.items() if key not in ("svg", "desk", "phone")}
            fields["layers"] = layers(value.svg)
        return {**fields, "is": type(value).__name__}
    if isinstance(value, list | tuple):
        return list(map(_data, value))
    if isinstance(value, dict):
        return {key: _data(field) for key, field in value.items()}
    return clean(value) if isinstance(value, str) else value


def _compiled(template: str, paper: str, look: Look, **values: object) -> bytes:
    from rulespec.typesetting import typesetter

    source = theme_file("blocks.typ") + theme_file(f"{template}.typ")
    language, logo = current(), look.logo
    words = {
        "draft": say("Draft").upper(),
        "first_part": say("This card holds only the first part of the rules. The rulebook has the rest."),
        "no_rulings": say("The rulebook has the rulings and worked examples."),
        "true_size": say("Print at full size, without scaling."),
    }
    values |= {"paper": PAPERS[paper][0], "accent": look.accent or _ACCENT, "words": words}
    values |= {"lang": language.code.partition("-")[0], "rtl": language.direction == "rtl"}
    values |= {"logo": logo and d.Icon(logo.svg, say("Logo"), logo.width, logo.height)}
    try:
        return typesetter.typeset(source, _data(values))
    except RuntimeError as failure:
        raise error("book-failed", f"Typst could not make the PDF: {failure}") from None
