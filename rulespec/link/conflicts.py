"""Finds the changes that two variants make to one thing and that cannot both stand."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from rulespec.errors import Problem
from rulespec.link.files import RulesFile
from rulespec.syntax import tree as t

_WHOLE = ("replaces", "removes")
_ARITHMETIC: Mapping[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
}


@dataclass(frozen=True)
class Change:
    """`key` is a declaration's name, or `table.case`."""

    key: str
    verb: str
    node: t.Line
    file: RulesFile


def changes(file: RulesFile) -> Iterator[Change]:
    for item in file.tree.items:
        match item:
            case t.Named():
                yield Change(item.name.text, "declares", item, file)
            case t.Replace():
                yield Change(item.declaration.name.text, "replaces", item, file)
            case t.Remove():
                yield Change(item.name.text, "removes", item, file)
            case t.Set():
                yield Change(item.name.text, "sets", item, file)
            case t.Extend():
                yield Change(item.name.text, "extends", item, file)
            case t.Reword():
                yield Change(item.name.text, "rewords", item, file)
                if item.case:
                    yield Change(f"{item.name.text}.{item.case.text}", "rewords", item, file)
            case t.ExtendTable():
                yield Change(item.name.text, "extends", item, file)
                yield from _case_changes(item, file)


def _case_changes(extension: t.ExtendTable, file: RulesFile) -> Iterator[Change]:
    table = extension.name.text
    for line in extension.body:
        match line:
            case t.Case():
                yield Change(f"{table}.{line.name.text}", "declares", line, file)
            case t.ReplaceCase():
                yield Change(f"{table}.{line.case.name.text}", "replaces", line, file)
            case t.RemoveCase():
                yield Change(f"{table}.{line.name.text}", "removes", line, file)


def find_conflicts(files: Sequence[RulesFile]) -> list[Problem]:
    """The conflicts that no later variant settles, and the lines of one file that contradict each other."""
    by_key: dict[str, list[Change]] = {}
    for file in files:
        if file.parents:
            for change in changes(file):
                by_key.setdefault(change.key, []).append(change)
    problems = []
    for key, made in by_key.items():
        table = [change for change in by_key[key.partition(".")[0]] if change.verb in _WHOLE]
        for a, b in itertools.combinations(made, 2):
            if a.file is b.file and a.verb == b.verb and a.verb in ("sets", "replaces") and not _same(a, b):
                problems.append(_twice(a, b))
            elif _conflict(a, b):
                settling = (*_WHOLE, "sets") if _about_a_value(a, b) else _WHOLE
                later = [change for change in made if change.verb in settling] + table
                if not any(_settles(change, a, b) for change in later):
                    problems.append(_problem(a, b, files[0]))
    return problems


def overrules(file: RulesFile, other: RulesFile, name: str) -> bool:
    """Whether `file` builds on `other`, and replaces or removes `name`."""
    return (
        file is not other
        and file.builds_on(other)
        and any(change.key == name and change.verb in _WHOLE for change in changes(file))
    )


def _conflict(a: Change, b: Change) -> bool:
    if a.file.builds_on(b.file) or b.file.builds_on(a.file) or _same(a, b):
        return False
    if a.verb == b.verb:
        return a.verb in ("sets", "declares", "replaces")
    return a.verb in _WHOLE or b.verb in _WHOLE


def _same(a: Change, b: Change) -> bool:
    if isinstance(a.node, t.Set) and isinstance(b.node, t.Set):
        return a.key == b.key and _worked_out(a.node.value) == _worked_out(b.node.value)
    return a.key == b.key and a.node == b.node


def _worked_out(value: t.Expr) -> int | t.Expr:
    """A sum of plain numbers as its value, so that `2 * 11` and `22` agree."""
    match value:
        case t.Constant():
            return value.value
        case t.Unary(operator="-") if isinstance(inner := _worked_out(value.operand), int):
            return -inner
        case t.Arithmetic():
            left, right = _worked_out(value.left), _worked_out(value.right)
            if isinstance(left, int) and isinstance(right, int) and (right or value.operator in "+-*"):
                return _ARITHMETIC[value.operator](left, right)
    return value


def _about_a_value(a: Change, b: Change) -> bool:
    """Whether the two differ only over an option's value, which a `set` can settle."""
    nodes = [
        change.node.declaration if isinstance(change.node, t.Replace) else change.node for change in (a, b)
    ]
    kinds = {node.type for node in nodes if isinstance(node, t.Option)}
    return all(isinstance(node, t.Option | t.Set) for node in nodes) and len(kinds) <= 1


def _settles(change: Change, a: Change, b: Change) -> bool:
    """Whether the change is made by a file that combines both, or that repeats one over the other."""
    seen = [
        change.file.builds_on(side.file) or any(_same(made, side) for made in _inherited(change.file))
        for side in (a, b)
    ]
    return all(seen) and change is not a and change is not b


def _inherited(file: RulesFile) -> Iterator[Change]:
    return (change for earlier in file.lineage[1:] for change in changes(earlier))


def _twice(a: Change, b: Change) -> Problem:
    also = ((a.node.place, "the first time"),)
    return Problem("duplicate-name", f"this file {a.verb} `{a.key}` twice", b.node.place, "keep one", also)


def _problem(a: Change, b: Change, game: RulesFile) -> Problem:
    if a.verb == b.verb:
        how = "to different values" if a.verb == "sets" else "in different ways"
        what = f"both {a.verb.removesuffix('s')} `{a.key}`, {how}"
    else:
        what = f"the first {a.verb} `{a.key}` and the second {b.verb} it"
    words = "`set`" if _about_a_value(a, b) else "`replace` or `remove`"
    hint = (
        f'to play both, start a file with `variant "Ours" of {game.name} with {a.file.name}, {b.file.name}` '
        f"and settle `{a.key}` there with your own {words}"
    )
    message = f"`{a.file.name}` and `{b.file.name}` do not go together: {what}"
    return Problem(
        "clash", message, b.node.place, hint, ((a.node.place, f"`{a.file.name}` {a.verb} it here"),)
    )
