"""Finds the edits to one declaration that cannot both stand, as a merge of concurrent histories would."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from rulespec.errors import Problem
from rulespec.ir.intervals import APPLY
from rulespec.link.edits import WHOLE, Edit
from rulespec.link.files import RulesFile
from rulespec.link.scopes import Scopes
from rulespec.syntax import tree as t


class Conflicts:
    """`errors` are those that no later variant settles, and the lines of one file that contradict."""

    def __init__(self, edits: Sequence[Edit], scopes: Scopes) -> None:
        self.edits = edits
        self.scopes = scopes
        self.errors: list[Problem] = []
        by_case: dict[str, list[Edit]] = {}
        for edit in (edit for edit in edits if edit.file.parents):
            by_case.setdefault(edit.case, []).append(edit)
        # Hints, strategies and notes change nothing in play, so they never keep two house rules apart.
        made = [_code(edit) for edit in edits if edit.verb in ("declares", "replaces")]
        is_aside = bool(made) and all(isinstance(node, t.Aid | t.Note) for node in made)
        for rivals in by_case.values():
            for a, b in itertools.combinations(rivals, 2):
                are_two_notes = a.verb == b.verb == "declares" and isinstance(a.line, t.Note)
                if a.file is b.file or not is_aside or are_two_notes:
                    self._compare(a, b)

    def overruled(self, edit: Edit) -> bool:
        """Whether a later variant has the last word, so that it does not matter if this edit does not fit."""
        later = (other for other in self._deciding(edit.case, WHOLE) if other.file is not edit.file)
        return any(other.file.builds_on(edit.file) for other in later)

    def same(self, a: t.Node, b: t.Node) -> bool:
        """Whether two lines say the same. Alike words may mean two files' private things."""
        if isinstance(a, t.Set) and isinstance(b, t.Set):
            values = _worked_out(a.value), _worked_out(b.value)
            if isinstance(values[0], int):
                return values[0] == values[1]
        first, second = (node.declaration if isinstance(node, t.Replace) else node for node in (a, b))
        if isinstance(first, t.Note) and isinstance(second, t.Note) and first.prose != second.prose:
            return False
        return a == b and all(
            self.scopes.key(x) == self.scopes.key(y) for x, y in zip(t.names(a), t.names(b), strict=True)
        )

    def _compare(self, a: Edit, b: Edit) -> None:
        if a.file is b.file:
            if a.verb == b.verb and a.verb in ("sets", "replaces") and not self.same(a.line, b.line):
                message, also = f"this file {a.verb} `{_label(a)}` twice", ((a.line.place, "the first time"),)
                self.errors.append(Problem("duplicate-name", message, b.line.place, "keep one", also))
        elif _exclude_each_other(a, b) and not b.file.builds_on(a.file) and not self.same(a.line, b.line):
            verbs = (*WHOLE, "sets") if _about_a_value(a, b) else WHOLE
            later = (edit for edit in self._deciding(a.case, verbs) if edit is not a and edit is not b)
            if not any(self._knows(edit, a) and self._knows(edit, b) for edit in later):
                self.errors.append(_problem(a, b))

    def _deciding(self, case: str, verbs: Sequence[str]) -> Iterator[Edit]:
        """What replaces or removes a table also decides each of its cases."""
        return (edit for edit in self.edits if edit.verb in verbs and edit.case in ("", case))

    def _knows(self, edit: Edit, side: Edit) -> bool:
        """Whether the edit's file builds on this side of a conflict, or on a file that repeats it."""
        earlier = (
            other for other in self.edits if other.case == side.case and edit.file.builds_on(other.file)
        )
        return any(other is side or self.same(other.line, side.line) for other in earlier)


def topic_clashes(files: Sequence[RulesFile]) -> Iterator[Problem]:
    """Two files that decide one topic, unless a file that decides it too builds on both."""
    deciders: dict[str, dict[RulesFile, t.Decides]] = {}
    for file in files:
        for line in (item for item in file.tree.items if isinstance(item, t.Decides)):
            deciders.setdefault(line.topic.text, {}).setdefault(file, line)
    for topic, lines in deciders.items():
        for a, b in itertools.combinations(lines, 2):
            if not any(file.builds_on(a) and file.builds_on(b) for file in lines):
                header = f'variant "Ours" of {a.lineage[0].name} with {a.name}, {b.name}'
                hint = (
                    f"choose one; or start a file with `{header}`, say `decides {topic}` there, and settle it"
                )
                message = f"`{a.name}` and `{b.name}` do not go together: both decide `{topic}`"
                yield Problem(
                    "clash", message, lines[b].place, hint, ((lines[a].place, f"`{a.name}` decides it here"),)
                )


def _code(edit: Edit) -> t.Line:
    return edit.line.declaration if isinstance(edit.line, t.Replace) else edit.line


def _exclude_each_other(a: Edit, b: Edit) -> bool:
    if any(isinstance(x.line, t.ExtendDef) and y.verb == "replaces" for x, y in ((a, b), (b, a))):
        return False
    return (
        a.verb in ("sets", "declares", "replaces") if a.verb == b.verb else a.verb in WHOLE or b.verb in WHOLE
    )


def _worked_out(value: t.Expr) -> int | None:
    """The value of a sum of plain numbers, so that `2 * 11` and `22` agree."""
    match value:
        case t.Constant():
            return value.value
        case t.Unary(operator="-") if (inner := _worked_out(value.operand)) is not None:
            return -inner
        case t.Arithmetic():
            left, right = _worked_out(value.left), _worked_out(value.right)
            if left is not None and right is not None and (right or value.operator in "+-*"):
                return APPLY[value.operator](left, right)
    return None


def _about_a_value(a: Edit, b: Edit) -> bool:
    """Whether the two differ only over an option's value, which a `set` can settle."""
    nodes = [_code(a), _code(b)]
    kinds = {node.type for node in nodes if isinstance(node, t.Option)}
    return all(isinstance(node, t.Option | t.Set) for node in nodes) and len(kinds) <= 1


def _label(edit: Edit) -> str:
    return f"{edit.key}.{edit.case}" if edit.case else edit.key


def _problem(a: Edit, b: Edit) -> Problem:
    first, second, label = a.file.name, b.file.name, _label(a)
    if a.verb == b.verb:
        how = "to different values" if a.verb == "sets" else "in different ways"
        what = f"both {a.verb.removesuffix('s')} `{label}`, {how}"
    else:
        what = f"the first {a.verb} `{label}` and the second {b.verb} it"
    header = f'variant "Ours" of {a.file.lineage[0].name} with {first}, {second}'
    words = "`set`" if _about_a_value(a, b) else "`replace` or `remove`"
    hint = f"to play both, start a file with `{header}` and settle `{label}` there with your own {words}"
    if isinstance(a.line, t.MayBePrivate) and isinstance(b.line, t.MayBePrivate):
        hint = f"if each file means its own, start this line with `private`; or, {hint}"
    message = f"`{first}` and `{second}` do not go together: {what}"
    return Problem("clash", message, b.line.place, hint, ((a.line.place, f"`{first}` {a.verb} it here"),))
