"""Lowers `extend def` and `extend result`: each is a function around the one before it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import cast

from rulespec.errors import error
from rulespec.ir import build, types
from rulespec.ir import core as c
from rulespec.link.stack import Entry
from rulespec.lower import actions, expressions
from rulespec.lower.scope import Notes, Scope
from rulespec.syntax import tree as t


class Layers:
    """Layer 0 is the declaration, as `first` lowers it. A layer can run only if the next says `previous`."""

    def __init__(self, entry: Entry, scope: Scope, first: Callable[[Scope], c.Function]) -> None:
        self.entry, self.scope, self.first = entry, scope, first
        self.nodes = [cast(t.ExtendDef, each.node) for each in entry.wrappers]
        self._lowered = functools.cache(self._lower)

    def function(self, layer: int, user: Scope) -> c.Function:
        found, notes = self._lowered(layer, user.old)
        user.take_on(notes)
        return found

    def previous(self, layer: int, locals_: Sequence[c.Local]) -> Callable[[t.Name, Scope], c.Expr]:
        def call(word: t.Name, scope: Scope) -> c.Expr:
            under, args = self.function(layer - 1, scope), []
            for arg, wanted in zip(locals_, under.parameters, strict=True):
                site = expressions.range_site(word, wanted.type, f"`{wanted.name}` of `previous`", scope)
                args.append(build.checked(arg, wanted.type, site))
            plain = isinstance(under.body, c.Const) and all(isinstance(arg, c.Local) for arg in args)
            return under.body if plain else c.Call(under, tuple(args), under.body.type)

        return call

    def _lower(self, layer: int, old: bool) -> tuple[c.Function, Notes]:
        scope = Scope(self.scope.names, self.scope.owner, old=old, foreseeing=self.scope.foreseeing)
        if not layer:
            scope.reach(self.entry.node.place)
            return self.first(scope), scope.notes
        node, under = self.nodes[layer - 1], self._lowered(layer - 1, old)[0]
        scope.reach(node.place)
        locals_, scope = actions.parameters(node.parameters, scope, finite=node.kind == "result")
        self._match(node, locals_, under)
        value = expressions.typed(node.value, under.body.type, scope.extending(self.previous(layer, locals_)))
        return c.Function(self.entry.key, locals_, value, layer), scope.notes

    def _match(self, node: t.ExtendDef, locals_: Sequence[c.Local], under: c.Function) -> None:
        pairs = zip(locals_, under.parameters, strict=False)
        if len(locals_) != len(under.parameters) or not all(types.alike(a.type, b.type) for a, b in pairs):
            listed = ", ".join(f"{p.name}: {p.type.title or types.written(p.type)}" for p in under.parameters)
            head = node.name.text + (f"({listed})" if listed else "")
            message = f"an extension of `{node.name.text}` must have the same parameters"
            also = [(cast(t.Named, self.entry.node).name.place, "declared here")]
            raise error(
                "wrong-arguments", message, node.name.place, f"write `extend {node.kind} {head} = ...`", also
            )
