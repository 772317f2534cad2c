"""Resolves one declaration: a left fold over all the edits to it, in stacking order."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import assert_never, cast

from rulespec.errors import Place, Problem, a_kind, did_you_mean
from rulespec.link.conflicts import Conflicts
from rulespec.link.edits import Edit, Order
from rulespec.link.files import RulesFile
from rulespec.link.growth import first_names
from rulespec.link.stack import CasePart, Entry, Extension, Part, Stack
from rulespec.syntax import tree as t


class Resolver:
    """`entry` is what is left of the declaration, and `order` where it stands among the others.

    `suggest` gives the hint for an unknown name. `option_gone` has each moment at which it went as an option.
    """

    def __init__(self, edits: Sequence[Edit], stack: Stack, suggest: Callable[[t.Name], str]) -> None:
        self.stack = stack
        self.suggest = suggest
        self.conflicts = Conflicts(edits, stack.scopes)
        self.errors: list[tuple[Order, Problem]] = []
        self.warnings: list[tuple[Order, Problem]] = []
        self.option_gone: list[Order] = []
        self.entry: Entry | None = None
        self.edit = self.remover = self.setter = edits[0]
        self.key, self.order = self.edit.key, self.edit.order
        for self.edit in edits:
            if not self.edit.case:
                self._apply(cast("t.Declaration | t.Change", self.edit.line))

    @property
    def file(self) -> RulesFile:
        return self.edit.file

    def _apply(self, line: t.Declaration | t.Change) -> None:
        match line:
            case t.Named():
                self._declare(self._new(line))
            case t.Replace():
                self._replace(self._new(line.declaration), line.declaration.name)
            case t.Remove():
                self._remove(line)
            case t.Set():
                if self._found(line.name, "set", "option"):
                    self.stack.settings[self.key], self.setter = line, self.edit
            case t.Reword():
                self._reword(line)
            case t.Extend() | t.ExtendTable() | t.ExtendDef() | t.Disable():
                self._extend(line, self.file)
            case _:
                assert_never(line)

    def _new(self, node: t.Declaration) -> Entry:
        entry = Entry(self.file, node.prose, self.file.owner, node, self.key)
        for line in node.body if isinstance(node, t.Table) else ():
            if isinstance(line, t.ReplaceCase | t.RemoveCase):
                self._error("only-in-variant", "this line belongs under `extend table`", line.place)
            else:
                self._case(entry, node.name, line, self.file)
        return entry

    def _declare(self, entry: Entry) -> None:
        earlier, name = self.entry, cast(t.Named, entry.node).name
        if not earlier:
            self.entry, self.order = entry, self.edit.order
            self.stack.removed.pop(self.key, None)
        elif self.file.builds_on(earlier.layer):
            self._duplicate(name, earlier)
        elif isinstance(earlier.node, t.Setup) and not earlier.node.body:
            # Another house rule extended a setup that the game did not have.
            entry.extensions, self.entry = earlier.extensions, entry
        elif isinstance(entry.node, t.Aid) and type(earlier.node) is type(entry.node):
            self.entry = entry
        elif isinstance(entry.node, t.State) and not (self.file.in_library and earlier.origin.in_library):
            message = (
                f"`{earlier.origin.name}` and `{self.file.name}` both declare `{name.text}`, so they share it"
            )
            hint = "to give each file its own, start the line with `private`"
            if not self.conflicts.overruled(self.edit):
                self._warn(
                    "shared-state", message, name.place, hint, (earlier.node.place, "declared here too")
                )

    def _replace(self, entry: Entry, name: t.Name) -> None:
        if not self.entry and isinstance(entry.node, t.Note):
            if self._removed_by_a_sibling():
                return None
            if self._is_too_new():
                return self._declare(entry)
        if not self.entry and (isinstance(entry.node, t.Setup) or self._removed_by_a_sibling()):
            return self._declare(entry)
        if not (earlier := self._found(name, "replace")):
            return None
        # Where another house rule made the same replacement, what was built on that one stays.
        repeated = not self.file.builds_on(earlier.layer) and self.conflicts.same(earlier.node, entry.node)
        kept = [
            extension
            for extension in earlier.extensions
            if isinstance(extension.node, t.ExtendDef)
            or (repeated and not self.file.builds_on(extension.layer))
        ]
        if not repeated or self.file.builds_on(self.setter.file):
            self.stack.settings.pop(self.key, None)
        if repeated and kept == earlier.extensions:
            return None
        for extension in (extension for extension in earlier.extensions if extension not in kept):
            message = f"replacing `{name.text}` also drops what `{extension.origin.name}` added to it"
            hint = "copy those lines into the replacement to keep them"
            self._warn("extension-dropped", message, name.place, hint, (extension.node.place, "added here"))
        entry.replaces, self.entry = earlier, entry
        for extension in kept:
            self._extend(extension.node, extension.layer)
        return None

    def _remove(self, line: t.Remove) -> None:
        if (self.entry or not self._removed_by_a_sibling()) and (entry := self._found(line.name, "remove")):
            self.entry, self.remover, self.stack.removed[self.key] = None, self.edit, (entry, line)
            self.stack.settings.pop(self.key, None)
            self.option_gone += [self.edit.order] * isinstance(entry.node, t.Option)

    def _reword(self, line: t.Reword) -> None:
        if self.key == "game" and not self.entry:
            self.stack.introduction = Part(self.file, line.prose, self.file.owner)
            return
        entry = self._found(line.name, "reword")
        if part := self._found_case(entry, line.name, line.case) if entry and line.case else entry:
            part.prose, part.worded_by = line.prose, self.file.owner

    def _extend(self, line: t.Extension, file: RulesFile) -> None:
        kind = (
            "table"
            if isinstance(line, t.ExtendTable)
            else "rule"
            if isinstance(line, t.Disable)
            else line.kind
        )
        # A table is a def by cases, and a move can be disabled as a rule can.
        also = {t.ExtendDef: ("def", "table"), t.Disable: ("rule", "move")}.get(type(line), ())
        if kind in also and self.entry and t.keyword(cast(t.Declaration, self.entry.node)) in also:
            kind = ""
        if kind == "setup" and not self.entry:
            self._declare(Entry(file, (), file.owner, t.Setup(line.place, line.name), self.key))
        if entry := self._found(line.name, "disable" if isinstance(line, t.Disable) else "extend", kind):
            entry.extensions.append(Extension(file, line.prose, file.owner, line))
            for case in line.body if isinstance(line, t.ExtendTable) else ():
                self._case(entry, line.name, case, file)

    def _case(self, table: Entry, name: t.Name, line: t.TableLine, file: RulesFile) -> None:
        if isinstance(line, t.Remark):
            return
        node = line.case if isinstance(line, t.ReplaceCase) else line
        key = self.stack.scopes.case_key(name, node.name)
        if isinstance(node, t.RemoveCase):
            if self._found_case(table, name, node.name):
                del table.cases[key]
                table.removed_cases.add(key)
        elif node is not line and key not in table.removed_cases:
            if earlier := self._found_case(table, name, node.name):
                table.cases[key] = CasePart(file, node.prose, file.owner, node, earlier)
        elif key not in table.cases:
            table.cases[key] = CasePart(file, node.prose, file.owner, node)
            table.removed_cases.discard(key)
        elif file.builds_on(table.cases[key].layer):
            self._duplicate(node.name, table.cases[key])

    def _removed_by_a_sibling(self) -> bool:
        """Whether it went in a file that this one does not know of, or that it stacks with others."""
        remover = self.remover.file
        knows = all(parent.builds_on(remover) or not parent.parents for parent in self.file.parents)
        return self.key in self.stack.removed and remover is not self.file and not knows

    def _is_too_new(self) -> bool:
        """Whether a library house rule names what the library's game has gained, over an author's copy."""
        is_released = any(self.key in first_names().get(file.name, ()) for file in self.file.lineage)
        return self.file.in_library and not self.stack.files[0].in_library and not is_released

    def _found(self, name: t.Name, verb: str, kind: str = "") -> Entry | None:
        """The declaration, if it is there and of the `kind` that the edit needs."""
        entry, removal = self.entry, self.stack.removed.get(self.key)
        actual = t.keyword(cast(t.Declaration, entry.node)) if entry else ""
        if entry and kind in ("", actual):
            return entry
        if entry:
            way = "extend" if actual in t.EXTENDABLE else "replace"
            hint = "use `replace` to change it" if verb == "set" else f"use `{way} {actual}`"
            message = f"`{name.text}` is {a_kind(actual)}, not {a_kind(kind)}"
            if verb == "disable":
                message, hint = f"{message} or a move", f"to take it out, write `remove {name.text}`"
            self._misfit("wrong-kind", message, name.place, hint, (entry.node.place, "declared here"))
        elif not removal and (verb in ("remove", "reword") or kind == "scoresheet") and self._is_too_new():
            pass
        elif not removal:
            message = f"there is no `{name.text}` in {self.stack.files[0].title} to {verb}"
            self._error("unknown-name", message, name.place, self.suggest(name))
        elif self.file.builds_on(self.remover.file):
            message = f"there is no `{name.text}` left to {verb}"
            self._error("unknown-name", message, name.place, "", (removal[1].place, "removed here"))
        return None

    def _found_case(self, table: Entry, owner: t.Name, name: t.Name) -> CasePart | None:
        key = self.stack.scopes.case_key(owner, name)
        if key not in table.cases and key not in table.removed_cases:
            message = f"`{owner.text}` has no case `{name.text}`"
            self._misfit("unknown-name", message, name.place, did_you_mean(name.text, table.cases))
        return table.cases.get(key)

    def _duplicate(self, name: t.Name, earlier: Entry | CasePart) -> None:
        hint = "give one of them another name"
        if earlier.origin is not self.file:
            hint = "start the line with `replace` to change it, or choose another name"
        message = f"there is already a `{name.text}`"
        self._error("duplicate-name", message, name.place, hint, (earlier.node.place, "first declared here"))

    def _misfit(self, code: str, message: str, place: Place, hint: str, *also: tuple[Place, str]) -> None:
        """A settled conflict may leave an edit facing a rival's declaration, which it does not fit."""
        if not self.entry or self.file.builds_on(self.entry.layer) or not self.conflicts.overruled(self.edit):
            self._error(code, message, place, hint, *also)

    def _error(self, code: str, message: str, place: Place, hint: str = "", *also: tuple[Place, str]) -> None:
        self.errors.append((self.edit.order, Problem(code, message, place, hint, also)))

    def _warn(self, code: str, message: str, place: Place, hint: str, also: tuple[Place, str]) -> None:
        self.warnings.append((self.edit.order, Problem(code, message, place, hint, (also,))))
