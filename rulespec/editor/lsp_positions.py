"""Places to and from the positions of the Language Server Protocol.

A place counts the characters of the tidied text from 1. An editor counts code units, from 0, in the text
as it is written, which may hold emoji, a byte order mark, or accents apart from their letters.
"""

from __future__ import annotations

import bisect
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types as lsp

from rulespec.decoding import LINE_END, plain_row, tidy
from rulespec.editor.analysis import Buffers
from rulespec.errors import Place, RulesError


class _Row(NamedTuple):
    """A row as rulespec counts them. A pasted line separator starts one in the midst of an editor's line."""

    line: int
    character: int
    text: str


class Positions:
    """`units` gives the length of a text as the editor counts it."""

    def __init__(self, buffers: Buffers, units: Callable[[str], int]) -> None:
        self.buffers = buffers
        self.units = units
        self._rows: dict[str, list[_Row]] = {}

    def range(self, place: Place) -> lsp.Range:
        return lsp.Range(
            self._position(place.file, place.line, place.column),
            self._position(place.file, place.end_line, place.end_column),
        )

    def whole(self, path: Path) -> lsp.Range:
        last = self._rows_of(str(path))[-1]
        return lsp.Range(lsp.Position(0, 0), lsp.Position(last.line, last.character + self.units(last.text)))

    def line_and_column(self, path: Path, position: lsp.Position) -> tuple[int, int]:
        rows = self._rows_of(str(path))
        number = bisect.bisect_right(rows, (position.line, position.character), key=lambda row: row[:2])
        line, start, text = rows[number - 1]
        wanted = position.character - start if line == position.line else self.units(text)
        end = bisect.bisect_left(range(len(text)), wanted, key=lambda n: self.units(text[:n]))
        return number, _columns(text[:end]) + 1

    def _position(self, file: str, number: int, column: int) -> lsp.Position:
        rows = self._rows_of(file)
        line, start, text = rows[min(number, len(rows)) - 1]
        end = bisect.bisect_right(range(len(text) + 1), column - 1, key=lambda n: _columns(text[:n])) - 1
        return lsp.Position(line, start + self.units(text[:end]))

    def _rows_of(self, file: str) -> list[_Row]:
        if file not in self._rows:
            try:
                written = self.buffers.written(Path(file))
            except RulesError:
                written = ""
            self._rows[file] = rows = []
            line = character = 0
            pieces = re.split(f"({LINE_END.pattern}|\n)", written)
            for text, end in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
                rows.append(_Row(line, character, text))
                breaks = len(re.findall("\r\n|\r|\n", end))
                line, character = line + breaks, 0 if breaks else character + self.units(text + end)
        return self._rows[file]


def _columns(text: str) -> int:
    return len(plain_row(tidy(text)))
