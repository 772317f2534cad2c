"""Finds what a name stands for, across variants. It needs only syntax, so it works among type errors."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import cast

from rulespec.editor.analysis import Analysis
from rulespec.errors import Place
from rulespec.link import voices
from rulespec.link.linker import link
from rulespec.link.stack import CasePart, Entry, Extension
from rulespec.syntax import tree as t

Binding = t.Parameter | t.Binder | t.Let | t.Var | t.Roll | t.Pick
Scope = tuple[Binding, ...]


@dataclass(frozen=True)
class Symbol:
    """A declaration, case, enum value, local or file. `name` is where it is declared.

    `node` is a `t.Enum` for an enum value, and a header for a file. `scope` holds the locals that a
    local's own line sees.
    """

    name: t.Name
    node: t.Line | t.Enum | Binding
    prose: tuple[t.Text, ...] = ()
    replaces: Symbol | None = None
    scope: Scope = ()
    extensions: Sequence[Extension] = ()


@dataclass(frozen=True)
class Spot:
    """A node, with the nodes that it stands in from the outermost on, and the locals that it sees."""

    node: t.Node
    around: tuple[t.Node, ...]
    scope: Scope


class Symbols:
    """The names of the files, as the last one sees them."""

    def __init__(self, analysis: Analysis) -> None:
        self.sources, self.own = analysis.sources, analysis.own
        self.stack = stack = link(self.sources[-1:])
        self._values: dict[str, Symbol] = {}
        for entry in stack.entries:
            for enum in (
                e for part in (entry.node, *(x.node for x in entry.extensions)) for e in t.enums(part)
            ):
                for value in enum.values:
                    if (
                        isinstance(entry.node, t.TypeDeclaration)
                        or stack.scopes.key(value) not in self._values
                    ):
                        self._values[stack.scopes.key(value)] = Symbol(value, enum)

    def visible(self) -> list[Symbol]:
        every = {key: _symbol(entry) for key, entry in self.stack.named.items()} | self._values
        return [symbol for key, symbol in every.items() if self._key(symbol.name.text) == key]

    def cases(self, table: str) -> dict[str, Symbol]:
        entry = self.stack.named.get(self._key(table))
        return {key: _symbol(case) for key, case in entry.cases.items()} if entry else {}

    def _key(self, text: str) -> str:
        return (
            self.stack.scopes.key(t.Name(self.sources[-1].tree.header.place, text)) if self.sources else text
        )

    def spots(self) -> Iterator[Spot]:
        """Every node of the file itself, those in its prose among them."""
        for item in (self.own.tree.header, *self.own.tree.items) if self.own else ():
            for line in item.body if isinstance(item, t.With) else (item,):
                yield from _spots(line, (), self._inherited(line))

    def name_at(self, line: int, column: int) -> Spot | None:
        """The name that the cursor is in, or just after."""
        found = None
        for spot in self.spots():
            place = spot.node.place
            here = isinstance(spot.node, t.Name) and place.line == line
            if here and place.column <= column <= place.end_column:
                found = spot
        return found

    def meaning(self, spot: Spot) -> Symbol | None:
        name, parent = spot.node, spot.around[-1]
        assert isinstance(name, t.Name)
        top = spot.around[0].declaration if isinstance(spot.around[0], t.Replace) else spot.around[0]
        match parent:
            case t.Decides():
                return None
            case t.Header() | t.Include():
                return self._file(name.text)
            case t.Parameter() | t.Binder() | t.Let() | t.Var() | t.Roll() | t.Pick() if parent.name is name:
                return _local(parent, spot.scope)
            case t.Reword() if parent.case is name:
                return self.cases(parent.name.text).get(name.text)
            case t.Case() | t.RemoveCase() if isinstance(top, t.Table | t.ExtendTable) and (
                parent.name is name or any(name is other for other in getattr(parent, "overrides", ()))
            ):
                return self.cases(top.name.text).get(name.text)
            case t.Attribute() if parent.name is name:
                do = spot.around[-2]
                return self.draws(do.action.name.text).get(name.text) if isinstance(do, t.Do) else None
            case t.DrawShape():
                return None
        line = next((node for node in spot.around if isinstance(node, t.Preference)), None)
        for arg in line.move.args if line and line.move.name is not name else ():
            if arg == name and self._key(name.text) not in self._values:
                return _local(t.Binder(arg.place, cast(t.Name, arg), arg), ())
        declares = isinstance(parent, t.Named | t.Extension) and parent.name is name
        for position in () if declares else reversed(range(len(spot.scope))):
            if spot.scope[position].name.text == name.text:
                return _local(spot.scope[position], spot.scope[:position])
        key = (
            self.stack.scopes.target(parent)
            if declares and isinstance(parent, t.Named | t.Extend)
            else self._key(name.text)
        )
        entry = self.stack.named.get(key) or self.stack.removed.get(key, (None,))[0]
        return _symbol(entry) if entry else self._values.get(key)

    def draws(self, action: str) -> dict[str, Symbol]:
        """The rolls and picks of an action and of the steps that it calls, by name."""
        found: dict[str, Symbol] = {}
        pending = [self._key(action)]
        for owner in pending:
            for root in voices.code_of(self.stack.named[owner]) if owner in self.stack.named else ():
                for node in t.walk(root):
                    if isinstance(node, t.Roll | t.Pick):
                        found.setdefault(node.name.text, _local(node, ()))
                    elif isinstance(node, t.Run) and self.stack.scopes.key(node.name) not in pending:
                        pending.append(self.stack.scopes.key(node.name))
        return found

    def _file(self, name: str) -> Symbol | None:
        for source in (
            each for file in reversed(self.sources) for each in (file, *file.parts) if each is not self.own
        ):
            if source.path.stem == name:
                header, items = source.tree.header, source.tree.items
                opening = items[0].prose if items and isinstance(items[0], t.Remark) else ()
                return Symbol(t.Name(header.place, name), header, header.prose or opening)
        return None

    def _inherited(self, item: t.Node) -> Scope:
        """An extension sees the original's parameters and outermost locals."""
        symbol = voices.target(self.stack, item) if isinstance(item, t.Extend | t.ExtendTable) else None
        if symbol is None:
            return ()
        body = getattr(symbol.node, "body", ())
        locals_ = [line for line in body if isinstance(line, t.Let | t.Var | t.Roll | t.Pick)]
        return (*getattr(symbol.node, "parameters", ()), *locals_)


def definition(symbol: Symbol, asked: t.Node) -> Place:
    """Where a name leads. From a replacement's own name, that is to what it replaces."""
    if symbol.name.place == asked.place and symbol.replaces:
        return symbol.replaces.name.place
    return symbol.name.place


def _symbol(part: Entry | CasePart) -> Symbol:
    node, earlier = cast(t.Named | t.Case, part.node), _symbol(part.replaces) if part.replaces else None
    return Symbol(node.name, node, part.prose, earlier, extensions=getattr(part, "extensions", ()))


def _local(binding: Binding, scope: Scope) -> Symbol:
    return Symbol(binding.name, binding, binding.prose if isinstance(binding, t.Line) else (), scope=scope)


def _spots(node: t.Node, around: tuple[t.Node, ...], scope: Scope) -> Iterator[Spot]:
    yield Spot(node, around, scope)
    around = (*around, node)
    for text in node.prose if isinstance(node, t.Line) else ():
        yield from _spots(text, around, ())
    # What binds names comes first, wherever it is written. Each binding holds for what follows it.
    names = sorted((f.name for f in fields(node) if f.compare), key=lambda name: name != "binders")
    for name in names:
        value = getattr(node, name)
        if isinstance(node, t.Pick) and name == "where":
            scope = (*scope, node)
        for child in value if isinstance(value, tuple) else (value,):
            if isinstance(child, t.Node):
                yield from _spots(child, around, scope)
            if isinstance(child, Binding):
                scope = (*scope, child)
