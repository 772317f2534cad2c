"""The text of a trace: reads its JSON, and finds the place of a key or a step in it."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path

from rulespec import limits
from rulespec.decoding import read_text
from rulespec.errors import Place, error, start_of

_PIECE = re.compile(r'"(?:[^"\\]|\\.)*+"?|[][{},]', re.DOTALL)
_DEEPER = {"[": 1, "{": 1, "]": -1, "}": -1}
_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)
# What a mail program or a word processor makes of quotes and spaces.
_PASTED = str.maketrans({"“": '"', "”": '"', "\xa0": " "})


def _number(text: str) -> float | int:
    """Some tools write 3 as `3.0`."""
    whole = re.fullmatch(r"(-?[0-9]+)\.0+", text)
    return int(whole[1]) if whole else float(text)


class TraceText:
    """`data` is the JSON value. Raises `RulesError` if there is none."""

    def __init__(self, path: Path) -> None:
        self.file = str(path)
        self.text = read_text(path, limits.TRACE_BYTES)
        try:
            try:
                self.data = self._parsed()
            except json.JSONDecodeError:
                self.text = _FENCE.sub("", self.text.translate(_PASTED))
                self.data = self._parsed()
        except json.JSONDecodeError as failure:
            hint = "a trace comes from `play --save` or `check --traces`"
            if re.match(r"//|/\*|#|,?\s*[]}]", self.text[failure.pos :][:80]):
                hint = "JSON has no comments, and no comma before a closing bracket"
            if re.search(r'^(game|variant) "', self.text, re.MULTILINE):
                hint = "this looks like a rules file; try `rulespec play`"
            message = f"this is not JSON: {failure.msg.removesuffix(' at').lower()}"
            raise error("bad-trace", message, self._at(failure.pos), hint) from None

    def place(self, key: str | None = None, item: int | None = None) -> Place:
        """Where a key of the trace stands, or an item of the list that it holds."""
        if key is None:
            return start_of(self.file)
        pieces = self._pieces()
        for depth, piece in pieces:
            if depth == 1 and piece[0] == f'"{key}"' and re.match(r"\s*:", self.text[piece.end() :][:80]):
                if item is None:
                    return self._at(piece.start())
                starts = (found.end() for deep, found in pieces if deep == 2 and found[0] in "[,")
                start = next(itertools.islice(starts, item, None), piece.start())
                return self._at(len(self.text) - len(self.text[start:].lstrip()))
        return start_of(self.file)

    def _parsed(self) -> object:
        brackets = re.sub(r'"(?:[^"\\]|\\.)*+"?|[^][{}"]++', "", self.text, flags=re.DOTALL)
        if max(itertools.accumulate(map(_DEEPER.__getitem__, brackets)), default=0) > limits.TRACE_NESTING:
            start = next(piece.start() for depth, piece in self._pieces() if depth > limits.TRACE_NESTING)
            raise limits.past("the nesting of this trace", limits.TRACE_NESTING, self._at(start))
        if long := re.search(f"(?<![0-9])[0-9]{{{limits.DIGITS + 1}}}", self.text):
            raise limits.past("the number of digits in this number", limits.DIGITS, self._at(long.start()))
        return json.loads(self.text, object_pairs_hook=self._object, parse_float=_number)

    def _object(self, pairs: list[tuple[str, object]]) -> dict[str, object]:
        found: dict[str, object] = {}
        for key, value in pairs:
            if found.setdefault(key, value) != value:
                message = f"{json.dumps(key)[:80]} is given twice, with different values"
                raise error("bad-trace", message, self.place(key), "keep one of them")
        return found

    def _pieces(self) -> Iterator[tuple[int, re.Match[str]]]:
        """Each string, bracket and comma, and the depth just after it."""
        depth = 0
        for piece in _PIECE.finditer(self.text):
            depth += _DEEPER.get(piece[0], 0)
            yield depth, piece

    def _at(self, offset: int) -> Place:
        line, column = self.text.count("\n", 0, offset) + 1, offset - self.text.rfind("\n", 0, offset)
        return Place(self.file, line, column, line, column + 1)
