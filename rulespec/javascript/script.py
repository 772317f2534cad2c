"""A JavaScript scope under construction: literals, and named constants and functions with no repeats."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence

# Whole numbers up to here are JavaScript numbers, and all others are BigInts. So `===` compares any two.
SAFE = 2**53 - 1


class Code(str):
    """Source text, which `literal` leaves as it is."""


def literal(data: object) -> Code:
    """It can stand inside a page's `<script>`. The keys of a mapping are ours, never an author's."""
    if isinstance(data, Code):
        return data
    if isinstance(data, int) and abs(data) > SAFE:
        return Code(f"{data}n")
    if isinstance(data, Mapping):
        fields = (f"{key}:{literal(value)}" for key, value in data.items() if value is not None)
        return Code("{" + ",".join(fields) + "}")
    if isinstance(data, list | tuple):
        return Code(f"[{','.join(map(literal, data))}]")
    return Code(json.dumps(data, ensure_ascii=False).replace("<", "\\u003c"))


class Script:
    """Equal text gets one name (hash consing), so two games that differ in an option share most code."""

    def __init__(self) -> None:
        self._names: dict[str, Code] = {}
        self._lines: list[str] = []

    def constant(self, data: object) -> Code:
        text = literal(data)
        if text not in self._names:
            self._names[text] = Code(f"k{len(self._names)}")
            self._lines.append(f"const {self._names[text]}={text};")
        return self._names[text]

    def function(self, parameters: Sequence[str], body: str) -> Code:
        text = f"({','.join(parameters)}){{{body}}}"
        if text not in self._names:
            self._names[text] = Code(f"f{len(self._names)}")
            self._lines.append(f"function {self._names[text]}{text}")
        return self._names[text]

    def giving(self, data: object) -> str:
        """A function that takes the exports of `engine/support.js`, and returns `data`."""
        value = literal(data)
        return "\n".join(['(R)=>{"use strict";', *self._lines, f"return {value};}}"])
