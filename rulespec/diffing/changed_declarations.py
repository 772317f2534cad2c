"""Finds the declarations and cases that differ, in their code or in the words that the book prints."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rulespec.diffing.records import DISABLED, Change, How
from rulespec.errors import Place
from rulespec.link.files import RulesFile
from rulespec.link.stack import Entry, Extension, Part, Stack
from rulespec.lower.rules import Rules
from rulespec.syntax import tree as t


@dataclass(frozen=True)
class _Piece:
    """`code` is the declaration or case and then its extensions, each with the file that it stands in."""

    kind: str
    code: tuple[tuple[t.Line, RulesFile], ...]
    words: tuple[str, ...]
    part: Part
    live: bool


def compare_declarations(standard: Rules, rules: Rules) -> Iterator[Change]:
    return _changes(_pieces, standard, rules)


def compare_hints(standard: Rules, rules: Rules) -> Iterator[Change]:
    return _changes(_hints, standard, rules)


def _changes(
    pieces: Callable[[Rules], Iterator[tuple[str, _Piece]]], standard: Rules, rules: Rules
) -> Iterator[Change]:
    before, after = dict(pieces(standard)), dict(pieces(rules))
    known = {file.path.resolve() for file in standard.stack.files}
    for name in after | before:
        old, new = before.get(name), after.get(name)
        if old and new:
            if change := _compare(name, old, new, known):
                yield change
        elif new:
            node, file = new.code[0]
            yield Change(name, new.kind, "added", (), new.words, _source(file), node.place)
        elif old:
            yield _removal(name, old, rules)


def compare_requires(standard: Rules, rules: Rules) -> Iterator[Change]:
    """A `require` has no name, so it can only come or go."""
    before, after = standard.entries(t.Require), rules.entries(t.Require)
    for entry in after:
        if not any(entry.node == other.node for other in before):
            words = tuple(rules.words(entry.prose))
            yield Change("require", "require", "added", (), words, _source(entry.origin), entry.node.place)
    for entry in before:
        if not any(entry.node == other.node for other in after):
            yield Change("require", "require", "removed", tuple(standard.words(entry.prose)))


def _pieces(rules: Rules) -> Iterator[tuple[str, _Piece]]:
    for entry in rules.stack.entries:
        node = entry.node
        if isinstance(node, t.Remark | t.Require | t.Aid):
            continue
        name = entry.key
        live = name in rules.live or isinstance(node, t.Example | t.Picture)
        words = tuple(rules.words(list(_prose(entry, rules)))) if live else ()
        if isinstance(node, t.Table):
            # Its cases are compared one by one.
            code: list[tuple[t.Line, RulesFile]] = [(replace(node, body=()), entry.origin)]
            code += [(each.node, each.origin) for each in entry.wrappers]
            yield name, _Piece("table", tuple(code), words, entry, live)
            for label, case in entry.cases.items():
                used = live and case.node.place in rules.live_lines
                said = tuple(rules.words(case.prose)) if used else ()
                yield f"{name}.{label}", _Piece("case", ((case.node, case.origin),), said, case, used)
        else:
            added = [(extension.node, extension.origin) for extension in entry.extensions]
            yield name, _Piece(t.keyword(node), ((node, entry.origin), *added), words, entry, live)


def _hints(rules: Rules) -> Iterator[tuple[str, _Piece]]:
    for entry in (*rules.entries(t.Progress), *rules.entries(t.Strategy), *rules.entries(t.Scoresheet)):
        words = tuple(rules.words(entry.prose))
        code = ((entry.node, entry.origin), *((each.node, each.origin) for each in entry.extensions))
        yield entry.key, _Piece(rules.symbols[entry.key].kind, code, words, entry, True)


def _prose(entry: Entry, rules: Rules) -> Iterator[t.Text]:
    parts: list[Entry | Extension] = [entry, *entry.extensions]
    for part in parts:
        if not entry.wrappers or isinstance(part.node, t.ExtendTable) or part.node.place in rules.live_lines:
            yield from part.prose
        if not isinstance(entry.node, t.Table):
            for line in itertools.islice(t.walk(part.node), 1, None):
                if isinstance(line, t.Line) and line.place in rules.live_lines:
                    yield from line.prose


def _compare(name: str, old: _Piece, new: _Piece, known: set[Path]) -> Change | None:
    left = tuple(text for text in old.words if text not in new.words)
    came = tuple(text for text in new.words if text not in old.words)
    old_code, new_code = ([node for node, _ in piece.code] for piece in (old, new))
    if old_code != new_code:
        how: How = "extended" if new_code[: len(old_code)] == old_code else "replaced"
        made = [(node, file) for node, file in new.code if node not in old_code] or [new.code[0]]
        sources = ", ".join(dict.fromkeys(filter(None, (_source(file) for _, file in made))))
        reason = DISABLED if any(isinstance(node, t.Disable) for node, _ in made) else ""
        return Change(name, new.kind, how, left, came, sources, made[0][0].place, True, reason)
    if not left and not came:
        return None
    place = new.code[0][0].place
    if old.live != new.live:
        return Change(name, new.kind, "added" if new.live else "removed", left, came, "", place, False)
    if (author := _wordsmith(new.part, known)) is not None:
        place = new.part.prose[0].place if new.part.prose else place
        return Change(name, new.kind, "reworded", left, came, _source(author), place, False)
    return Change(name, new.kind, "changed", left, came, "", place, False)


def _wordsmith(part: Part, known: set[Path]) -> RulesFile | None:
    """The new file, if any, that gave this part words of its own."""
    parts: Sequence[Part] = (part, *part.extensions) if isinstance(part, Entry) else (part,)
    return next((p.worded_by for p in parts if p.prose and p.worded_by.path.resolve() not in known), None)


def _removal(name: str, old: _Piece, rules: Rules) -> Change:
    table, _, case = name.partition(".")
    for file in reversed(rules.stack.files):
        for item in rules.stack.items(file):
            lines = item.body if isinstance(item, t.ExtendTable) and item.name.text == table else (item,)
            for line in lines:
                if isinstance(line, t.RemoveCase if case else t.Remove) and line.name.text == (case or name):
                    why = " ".join(rules.words(line.prose)) or _comment(rules.stack, line.place)
                    return Change(name, old.kind, "removed", old.words, (), file.title, line.place, True, why)
    return Change(name, old.kind, "removed", old.words)


def _comment(stack: Stack, place: Place) -> str:
    """The comment right above a line, where authors often say why a promise had to go."""
    return " ".join(row.lstrip("#").strip() for row in stack.rows_above(place, "#"))


def _source(file: RulesFile) -> str:
    return file.title if file.parents else ""
