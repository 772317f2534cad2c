"""Finds what a name stands for, across variants. It needs only syntax, so it works among type errors."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace

from rulespec.editor.analysis import Source
from rulespec.errors import Place
from rulespec.syntax import tree as t

Binding = t.Parameter | t.Binder | t.Let | t.Roll | t.Pick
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


@dataclass(frozen=True)
class Spot:
    """A node, with the nodes that it stands in from the outermost on, and the locals that it sees."""

    node: t.Node
    around: tuple[t.Node, ...]
    scope: Scope


class Symbols:
    """`named` are the declarations and enum values as the last file leaves them."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        self.named: dict[str, Symbol] = {}
        self.removed: dict[str, Symbol] = {}
        self.cases: dict[str, dict[str, Symbol]] = {}
        self.extensions: dict[str, list[t.Extend | t.ExtendTable]] = {}
        for source in sources:
            for item in sorted(source.tree.items, key=lambda item: not isinstance(item, t.Named | t.Replace)):
                self._apply(item)

    def _apply(self, item: t.Item) -> None:
        match item:
            case t.Replace():
                self._apply(item.declaration)
            case t.Named(name=name):
                self.named[name.text] = Symbol(name, item, item.prose, self.named.get(name.text))
                self.cases[name.text], self.extensions[name.text] = {}, []
                self._add_parts(name.text, item)
            case t.Extend(name=name) | t.ExtendTable(name=name):
                self.extensions.setdefault(name.text, []).append(item)
                self._add_parts(name.text, item)
            case t.Remove(name=name) if name.text in self.named:
                self.removed[name.text] = self.named.pop(name.text)
            case t.Reword(name=name, case=case):
                known, key = (self.cases.get(name.text, {}), case.text) if case else (self.named, name.text)
                if key in known:
                    known[key] = replace(known[key], prose=item.prose)

    def _add_parts(self, owner: str, node: t.Node) -> None:
        for enum in t.enums(node):
            for value in enum.values:
                if isinstance(node, t.TypeDeclaration) or value.text not in self.named:
                    self.named[value.text] = Symbol(value, enum)
        cases = self.cases.setdefault(owner, {})
        for line in node.body if isinstance(node, t.Table | t.ExtendTable) else ():
            case = line.case if isinstance(line, t.ReplaceCase) else line
            if isinstance(case, t.Case):
                cases[case.name.text] = Symbol(case.name, case, case.prose, cases.get(case.name.text))

    def spots(self) -> Iterator[Spot]:
        """Every node of the last file, those in its prose among them."""
        for item in (self.sources[-1].tree.header, *self.sources[-1].tree.items) if self.sources else ():
            yield from _spots(item, (), self._inherited(item))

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
            case t.Header():
                return self._file(name.text)
            case t.Parameter() | t.Binder() | t.Let() | t.Roll() | t.Pick() if parent.name is name:
                return _local(parent, spot.scope)
            case t.Reword() if parent.case is name:
                return self.cases.get(parent.name.text, {}).get(name.text)
            case t.Case() | t.RemoveCase() if isinstance(top, t.Table | t.ExtendTable) and (
                parent.name is name or any(name is other for other in getattr(parent, "overrides", ()))
            ):
                return self.cases.get(top.name.text, {}).get(name.text)
            case t.Attribute() if parent.name is name:
                line = spot.around[-2]
                return self.draws(line.action.name.text).get(name.text) if isinstance(line, t.Do) else None
            case t.DrawShape():
                return None
        declares = isinstance(parent, t.Named | t.Extend | t.ExtendTable) and parent.name is name
        for position in () if declares else reversed(range(len(spot.scope))):
            if spot.scope[position].name.text == name.text:
                return _local(spot.scope[position], spot.scope[:position])
        return self.named.get(name.text) or self.removed.get(name.text)

    def draws(self, action: str) -> dict[str, Symbol]:
        """The rolls and picks of an action and of the steps that it calls, by name."""
        found: dict[str, Symbol] = {}
        pending = [action]
        for owner in pending:
            symbol = self.named.get(owner)
            for root in (symbol.node, *self.extensions.get(owner, ())) if symbol else ():
                for node in t.walk(root):
                    if isinstance(node, t.Roll | t.Pick):
                        found.setdefault(node.name.text, _local(node, ()))
                    elif isinstance(node, t.Run) and node.name.text not in pending:
                        pending.append(node.name.text)
        return found

    def _file(self, name: str) -> Symbol | None:
        for source in reversed(self.sources[:-1]):
            if source.path.stem == name:
                header, items = source.tree.header, source.tree.items
                opening = items[0].prose if items and isinstance(items[0], t.Remark) else ()
                return Symbol(t.Name(header.place, name), header, header.prose or opening)
        return None

    def _inherited(self, item: t.Node) -> Scope:
        """An extension sees the original's parameters and outermost locals."""
        symbol = self.named.get(item.name.text) if isinstance(item, t.Extend | t.ExtendTable) else None
        if symbol is None:
            return ()
        body = getattr(symbol.node, "body", ())
        locals_ = [line for line in body if isinstance(line, t.Let | t.Roll | t.Pick)]
        return (*getattr(symbol.node, "parameters", ()), *locals_)


def definition(symbol: Symbol, asked: t.Node) -> Place:
    """Where a name leads. From a replacement's own name, that is to what it replaces."""
    if symbol.name.place == asked.place and symbol.replaces:
        return symbol.replaces.name.place
    return symbol.name.place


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
