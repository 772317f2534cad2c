"""The stacker of release 0.1.0, kept as the linker's oracle."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from rulespec.errors import Problem, RulesError, a_kind, did_you_mean
from rulespec.link.files import RulesFile, in_order
from rulespec.syntax import tree as t

# The two declarations without a name go by their keywords, or else by these, which no name can be.
_SPARE = {"setup": "setup:", "finish": "finish when"}


def set_apart(files: Sequence[RulesFile]) -> dict[RulesFile, RulesFile]:
    """Each file as it is to be stacked. `files` are in the order in which they apply."""
    items = [item for file in files for item in file.tree.items]
    named = (item for item in items if isinstance(item, t.Named) and not isinstance(item, t.Setup | t.Finish))
    declared = {item.name.text for item in named} & set(_SPARE)
    values = {value.text for item in items for enum in t.enums(item) for value in enum.values} & set(_SPARE)
    if not declared and not values:
        return {file: file for file in files}

    def renamed(item: Any) -> Any:
        if isinstance(item, t.Replace):
            return replace(item, declaration=renamed(item.declaration))
        if isinstance(item, t.Setup | t.Finish) or (isinstance(item, t.Extend) and item.kind == "setup"):
            taken = declared | values
        elif isinstance(item, t.Remove | t.Reword):
            taken = values - declared
        else:
            return item
        word = item.name.text
        return replace(item, name=replace(item.name, text=_SPARE[word])) if word in taken else item

    found: dict[RulesFile, RulesFile] = {}
    for file in files:
        tree = replace(file.tree, items=tuple(map(renamed, file.tree.items)))
        found[file] = replace(file, tree=tree, parents=tuple(found[parent] for parent in file.parents))
    return found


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


@dataclass(eq=False)
class Part:
    """A piece of the rules as it now stands. `worded_by` is the file that `prose` comes from."""

    origin: RulesFile
    prose: tuple[t.Text, ...]
    worded_by: RulesFile


@dataclass(eq=False)
class CasePart(Part):
    node: t.Case
    replaces: CasePart | None = None


@dataclass(eq=False)
class Extension(Part):
    node: t.Extend | t.ExtendTable


@dataclass(eq=False)
class Entry(Part):
    """A top-level line. `section` is None before its file's first heading; `cases` are a table's."""

    node: t.Declaration | t.Require | t.Remark
    section: str | None
    replaces: Entry | None = None
    extensions: list[Extension] = field(default_factory=list)
    cases: dict[str, CasePart] = field(default_factory=dict)
    removed_cases: set[str] = field(default_factory=set)


@dataclass(eq=False)
class Stack:
    """`asked` are the files named, and `files` all that apply, the game first.

    `entries` keep the order of the files; a replacement stands where the original did.
    """

    asked: tuple[RulesFile, ...]
    files: tuple[RulesFile, ...]
    entries: list[Entry] = field(default_factory=list)
    named: dict[str, Entry] = field(default_factory=dict)
    settings: dict[str, t.Set] = field(default_factory=dict)
    sections: dict[str, list[Part]] = field(default_factory=dict)
    removed: dict[str, tuple[Entry, t.Remove]] = field(default_factory=dict)
    introduction: Part | None = None
    warnings: list[Problem] = field(default_factory=list)

    @property
    def title(self) -> str:
        extra = [file.title for file in self.asked[1:] if not self.asked[0].builds_on(file)]
        return self.asked[0].title + (f" with {', '.join(dict.fromkeys(extra))}" if extra else "")


def stack_files(asked: Sequence[RulesFile]) -> Stack:
    stack = Stack(tuple(asked), in_order(asked))
    if conflicts := find_conflicts(stack.files):
        raise RulesError(*conflicts)
    stacker = _Stacker(stack)
    for file in stack.files:
        stacker.apply(file)
    if stacker.problems:
        raise RulesError(*stacker.problems)
    return stack


class _Stacker:
    """Conflicts are ruled out first. One that is settled may still leave a change with nothing to change."""

    def __init__(self, stack: Stack) -> None:
        self.stack = stack
        self.problems: list[Problem] = []
        self.file = stack.files[0]
        self.remover: dict[str, RulesFile] = {}
        self.setter: dict[str, RulesFile] = {}

    def apply(self, file: RulesFile) -> None:
        self.file = file
        sections: dict[int, str | None] = {}
        section = None
        for item in file.tree.items:
            if isinstance(item, t.Section):
                section = item.title
                self.stack.sections.setdefault(section, []).append(Part(file, item.prose, file))
            sections[id(item)] = section
        # Declarations may come in any order, so what adds to one waits until the file's are all in.
        for item in sorted(file.tree.items, key=_stage):
            if not file.parents and not isinstance(item, t.Named | t.Require | t.Remark | t.Section):
                hint = 'change the declaration itself, or start the file with `variant "Title" of game`'
                self._fail("only-in-variant", "only a variant can change another declaration", item, hint)
            else:
                self._item(item, sections[id(item)])

    def _item(self, item: t.Item, section: str | None) -> None:
        match item:
            case t.Named() | t.Require() | t.Remark():
                self._declare(self._entry(item, section))
            case t.Replace():
                self._replace(self._entry(item.declaration, section))
            case t.Remove():
                self._remove(item)
            case t.Set():
                self._set(item)
            case t.Reword():
                self._reword(item)
            case t.Extend() | t.ExtendTable():
                self._extend(item, section)

    def _entry(self, node: t.Declaration | t.Require | t.Remark, section: str | None) -> Entry:
        entry = Entry(self.file, node.prose, self.file, node, section)
        if isinstance(node, t.Table):
            for line in node.body:
                if isinstance(line, t.ReplaceCase | t.RemoveCase):
                    self._fail("only-in-variant", "this line belongs under `extend table`", line)
                else:
                    self._case(entry, line)
        return entry

    def _declare(self, entry: Entry) -> None:
        if isinstance(entry.node, t.Named):
            name = entry.node.name
            if earlier := self.stack.named.get(name.text):
                if self.file.builds_on(earlier.origin):
                    self._duplicate(name, earlier.node, earlier.origin, "replace")
                elif isinstance(earlier.node, t.Setup) and not earlier.node.body:
                    # Another house rule extended a setup that the game did not have.
                    entry.extensions = earlier.extensions
                    self._put(entry, earlier)
                return
            self.stack.named[name.text] = entry
            self.stack.removed.pop(name.text, None)
        self.stack.entries.append(entry)

    def _replace(self, entry: Entry) -> None:
        assert isinstance(entry.node, t.Named)
        name = entry.node.name
        if isinstance(entry.node, t.Setup) and name.text not in self.stack.named:
            return self._declare(entry)
        if name.text in self.stack.removed and self._removed_by_a_sibling(name.text):
            entry.section = self.stack.removed[name.text][0].section
            return self._declare(entry)
        if not (earlier := self._find(name, "replace")):
            return None
        # Where another house rule made the same replacement, what was built on that one stays.
        repeated = earlier.node == entry.node and not self.file.builds_on(earlier.origin)
        kept = [e for e in earlier.extensions if repeated and not self.file.builds_on(e.origin)]
        if not repeated or self.file.builds_on(self.setter.get(name.text, self.file)):
            self.stack.settings.pop(name.text, None)
        if repeated and kept == earlier.extensions:
            return None
        for extension in (extension for extension in earlier.extensions if extension not in kept):
            message = f"replacing `{name.text}` also drops what `{extension.origin.name}` added to it"
            hint = "copy those lines into the replacement to keep them"
            also = ((extension.node.place, "added here"),)
            self.stack.warnings.append(Problem("extension-dropped", message, name.place, hint, also))
        entry.replaces, entry.section = earlier, earlier.section
        self._put(entry, earlier)
        for extension in kept:
            self.file = extension.origin
            self._extend(extension.node, None)
        self.file = entry.origin
        return None

    def _put(self, entry: Entry, earlier: Entry) -> None:
        assert isinstance(entry.node, t.Named)
        self.stack.entries[self.stack.entries.index(earlier)] = self.stack.named[entry.node.name.text] = entry

    def _remove(self, item: t.Remove) -> None:
        name = item.name.text
        if not (entry := self._find(item.name, "remove")):
            return
        del self.stack.named[name]
        self.stack.settings.pop(name, None)
        self.stack.removed[name], self.remover[name] = (entry, item), self.file
        gone = [entry]
        if isinstance(entry.node, t.Option):
            gone += [
                e for e in self.stack.entries if isinstance(e.node, t.Require) and self._reads(e.node, name)
            ]
        self.stack.entries = [kept for kept in self.stack.entries if kept not in gone]

    def _reads(self, node: t.Node, option: str) -> bool:
        pending, seen = [node], set[str]()
        while pending:
            for name in {found.text for found in t.walk(pending.pop()) if isinstance(found, t.Name)} - seen:
                seen.add(name)
                entry = self.stack.named.get(name) or self.stack.removed.get(name, (None,))[0]
                if entry and not isinstance(entry.node, t.Option):
                    pending += [entry.node, *(extension.node for extension in entry.extensions)]
        return option in seen

    def _set(self, item: t.Set) -> None:
        if entry := self._find(item.name, "set"):
            if isinstance(entry.node, t.Option):
                self.stack.settings[item.name.text], self.setter[item.name.text] = item, self.file
            elif not self._overruled(item.name.text, entry):
                self._wrong_kind(item.name, entry, "option", "use `replace` to change it")

    def _reword(self, item: t.Reword) -> None:
        if item.name.text == "game" and "game" not in self.stack.named:
            self.stack.introduction = Part(self.file, item.prose, self.file)
            return
        entry = self._find(item.name, "reword")
        if part := self._find_case(entry, item.case) if entry and item.case else entry:
            part.prose, part.worded_by = item.prose, self.file

    def _extend(self, item: t.Extend | t.ExtendTable, section: str | None) -> None:
        kind = item.kind if isinstance(item, t.Extend) else "table"
        if kind == "setup" and item.name.text not in self.stack.named:
            self._declare(Entry(self.file, (), self.file, t.Setup(item.place, item.name), section))
        if not (entry := self._find(item.name, "extend")):
            return
        assert isinstance(entry.node, t.Declaration)
        if (actual := t.keyword(entry.node)) != kind:
            if not self._overruled(item.name.text, entry):
                extendable = actual in ("table", "step", "rule", "move", "picture")
                self._wrong_kind(
                    item.name, entry, kind, f"use `{'extend' if extendable else 'replace'} {actual}`"
                )
            return
        entry.extensions.append(Extension(self.file, item.prose, self.file, item))
        if isinstance(item, t.ExtendTable):
            for line in item.body:
                self._case(entry, line)

    def _case(self, table: Entry, line: t.TableLine) -> None:
        match line:
            case t.Case():
                if not (earlier := table.cases.get(line.name.text)):
                    table.cases[line.name.text] = CasePart(self.file, line.prose, self.file, line)
                    table.removed_cases.discard(line.name.text)
                elif self.file.builds_on(earlier.origin):
                    self._duplicate(line.name, earlier.node, earlier.origin, "replace")
            case t.ReplaceCase(case=case):
                if case.name.text in table.removed_cases:
                    self._case(table, case)
                elif earlier := self._find_case(table, case.name):
                    table.cases[case.name.text] = CasePart(self.file, case.prose, self.file, case, earlier)
            case t.RemoveCase():
                if self._find_case(table, line.name):
                    del table.cases[line.name.text]
                    table.removed_cases.add(line.name.text)

    def _removed_by_a_sibling(self, name: str) -> bool:
        """Whether the name went in a file that this one does not know of, or that it stacks with others."""
        remover = self.remover[name]
        return remover is not self.file and not all(
            parent.builds_on(remover) or not parent.parents for parent in self.file.parents
        )

    def _overruled(self, name: str, entry: Entry) -> bool:
        """Whether a change that does not fit another house rule's entry is part of a settled clash."""
        return not self.file.builds_on(entry.origin) and any(
            overrules(file, self.file, name) for file in self.stack.files
        )

    def _find(self, name: t.Name, verb: str) -> Entry | None:
        if entry := self.stack.named.get(name.text):
            return entry
        if name.text not in self.stack.removed:
            hint = did_you_mean(name.text, self.stack.named)
            message = f"there is no `{name.text}` in {self.stack.files[0].title} to {verb}"
            self._fail("unknown-name", message, name, hint)
        elif self.file.builds_on(self.remover[name.text]) and not (
            verb == "remove" and self._removed_by_a_sibling(name.text)
        ):
            also = ((self.stack.removed[name.text][1].place, "removed here"),)
            message = f"there is no `{name.text}` left to {verb}"
            self.problems.append(Problem("unknown-name", message, name.place, "", also))
        return None

    def _find_case(self, table: Entry, name: t.Name) -> CasePart | None:
        assert isinstance(table.node, t.Named)
        known = name.text in table.cases or name.text in table.removed_cases
        if not known and not self._overruled(table.node.name.text, table):
            message = f"`{table.node.name.text}` has no case `{name.text}`"
            self._fail("unknown-name", message, name, did_you_mean(name.text, table.cases))
        return table.cases.get(name.text)

    def _duplicate(self, name: t.Name, earlier: t.Line, origin: RulesFile, verb: str) -> None:
        hint = "give one of them another name"
        if origin is not self.file:
            hint = f"start the line with `{verb}` to change it, or choose another name"
        also = ((earlier.place, "first declared here"),)
        self.problems.append(
            Problem("duplicate-name", f"there is already a `{name.text}`", name.place, hint, also)
        )

    def _wrong_kind(self, name: t.Name, entry: Entry, wanted: str, hint: str) -> None:
        assert isinstance(entry.node, t.Declaration)
        message = f"`{name.text}` is {a_kind(t.keyword(entry.node))}, not {a_kind(wanted)}"
        self.problems.append(
            Problem("wrong-kind", message, name.place, hint, ((entry.node.place, "declared here"),))
        )

    def _fail(self, code: str, message: str, node: t.Node, hint: str = "") -> None:
        self.problems.append(Problem(code, message, node.place, hint))


def _stage(item: t.Item) -> int:
    if isinstance(item, t.Remove):
        return 0
    return 2 if isinstance(item, t.Set | t.Reword | t.Extend | t.ExtendTable) else 1
