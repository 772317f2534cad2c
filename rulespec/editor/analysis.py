"""What can be known of a file while it is being typed, and so is often broken."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from rulespec.decoding import plain_row, read_text, tidy
from rulespec.errors import Problem, RulesError
from rulespec.link.files import RulesFile, open_files
from rulespec.loading import load
from rulespec.lower.rules import Rules
from rulespec.syntax.parser import parse
from rulespec.syntax.scanner import LogicalLine, scan

# Taking a line out may leave others wrong, such as the head of its block or the users of its name.
_SYNTAX_ROUNDS = 8
_TYPE_ROUNDS = 4


@dataclass(frozen=True)
class Buffers:
    """The editor's texts by resolved path. They hide what is on disk."""

    texts: Mapping[Path, str]

    def written(self, path: Path) -> str:
        """The text as the editor has it, which its positions count in."""
        text = self.texts.get(path.resolve())
        return read_text(path) if text is None else text

    def read(self, path: Path) -> str:
        return tidy(self.written(path))

    def mended(self, path: Path) -> str:
        """The text less the lines that do not parse."""
        return _mended(self.read(path), str(path))

    def but(self, path: Path, text: str) -> Buffers:
        return replace(self, texts={**self.texts, path.resolve(): text})


class Analysis:
    """One file at one moment. Each part is worked out when it is first asked for."""

    def __init__(self, path: Path, buffers: Buffers) -> None:
        self.path = path
        self.buffers = buffers

    @functools.cached_property
    def loaded(self) -> Rules | tuple[Problem, ...]:
        """The rules as they are written, or their errors."""
        try:
            return load(self.path, read=self.buffers.read)
        except RulesError as failure:
            return failure.problems

    @functools.cached_property
    def rules(self) -> Rules | None:
        """The rules, if need be without the lines that do not parse, or that are wrong in this file."""
        if isinstance(self.loaded, Rules):
            return self.loaded
        buffers = self.buffers
        for _ in range(_TYPE_ROUNDS):
            try:
                return load(self.path, read=buffers.mended)
            except RulesError as failure:
                if not self.own:
                    break
                buffers = buffers.but(self.path, _without(failure, buffers.mended(self.path), str(self.path)))
        return None

    @functools.cached_property
    def sources(self) -> tuple[RulesFile, ...]:
        """What parses of the files that this one builds on, in their order, and then of itself."""
        try:
            return open_files(self.path, read=self.buffers.mended)[0].lineage
        except RulesError:
            pass
        try:
            text = self.buffers.mended(self.path)
            return (RulesFile(self.path, text, parse(text, str(self.path)), ()),)
        except RulesError:
            return ()

    @property
    def own(self) -> RulesFile | None:
        """This file by itself. If it is a part, `sources` end with the file that includes it."""
        if not self.sources:
            return None
        last = self.sources[-1]
        own = next((part for part in last.parts if part.path.resolve() == self.path.resolve()), last)
        items = tuple(item for item in own.tree.items if item.place.file == str(own.path))
        return replace(own, tree=replace(own.tree, items=items), parts=()) if own.parts else own

    @property
    def rows(self) -> list[str]:
        return plain_rows(self.own.text) if self.own else []

    def builds_on(self, path: Path) -> bool:
        return any(each.path.resolve() == path for file in self.sources for each in (file, *file.parts))


@functools.lru_cache(maxsize=32)
def _mended(text: str, file: str) -> str:
    for _ in range(_SYNTAX_ROUNDS):
        try:
            parse(text, file)
            break
        except RulesError as failure:
            text = _without(failure, text, file)
    return text


def _without(failure: RulesError, text: str, file: str) -> str:
    """`text` with the lines that are wrong emptied, so that all the others keep their places."""
    wrong = {found.place.line for found in failure.problems if found.place and found.place.file == file}
    for line in all_lines(text, file):
        if not wrong.isdisjoint(range(line.place.line, line.place.end_line + 1)):
            wrong.update(rows_of(line))
    return "\n".join("" if number in wrong else row for number, row in enumerate(text.split("\n"), 1))


@functools.lru_cache(maxsize=32)
def plain_rows(text: str) -> list[str]:
    """The rows that places count their columns in."""
    return [plain_row(row) for row in text.split("\n")]


def all_lines(text: str, file: str) -> list[LogicalLine]:
    """Every line of code or prose, each before its block."""
    try:
        return list(_flattened(scan(text, file, [])))
    except RulesError:
        return []


def _flattened(lines: list[LogicalLine]) -> Iterator[LogicalLine]:
    for line in lines:
        if line.tokens:
            yield line
            yield from _flattened(line.block)


def rows_of(line: LogicalLine) -> range:
    """The rows of a line and of its block."""
    return range(line.place.line, max(inner.place.end_line for inner in _flattened([line])) + 1)
