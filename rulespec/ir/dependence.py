"""Flow-insensitive data and control dependence between variables, for cone-of-influence reduction."""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import assert_never

from rulespec.ir import core as c
from rulespec.ir import traversal

_Source = c.Variable | c.Local | c.Slot | c.Procedure


def projection(variables: Iterable[c.Variable]) -> Callable[[c.State], Hashable]:
    """Gives equal keys to states that agree on these variables."""
    cells = sorted(cell for variable in variables for cell in variable.cells)
    return operator.itemgetter(*cells) if cells else len


class Dependence:
    """Follows values and conditions through every action, with no regard for their order."""

    def __init__(self, game: c.Game) -> None:
        self._needs: defaultdict[_Source, set[_Source]] = defaultdict(set)
        self._steering: set[_Source] = _sources(game.finish)
        self._risky: set[_Source] = set()
        self._seen: set[c.Procedure] = set()
        for result in game.results:
            self._risk(result.body, set())
        for action in (game.setup, *game.rules, *game.moves):
            self._steering |= _sources(*action.deciding)
            self._procedure(action.procedure)

    def feeding(self, variables: Iterable[c.Variable]) -> set[c.Variable]:
        """These variables, and all that go into the values written to them."""
        return self._closure(variables)

    def steering(self, *conditions: c.Expr) -> set[c.Variable]:
        """The variables that decide which actions are available, when the game ends, and the conditions."""
        return self._closure(self._steering | _sources(*conditions))

    def mattering(self, *conditions: c.Expr) -> set[c.Variable]:
        """Two states that agree on these play alike, fault alike, and agree on the conditions for ever."""
        return self._closure(self._steering | self._risky | _sources(*conditions))

    def _closure(self, roots: Iterable[_Source]) -> set[c.Variable]:
        found: set[_Source] = set()
        pending = list(roots)
        while pending:
            if (source := pending.pop()) not in found:
                found.add(source)
                pending += self._needs[source]
        return {source for source in found if isinstance(source, c.Variable)}

    def _risk(self, node: traversal.Node, context: set[_Source]) -> None:
        if traversal.effects(node).faults:
            self._risky |= _sources(node) | context

    def _procedure(self, procedure: c.Procedure) -> None:
        if procedure not in self._seen:
            self._seen.add(procedure)
            self._block(procedure.body, {procedure})

    def _block(self, block: c.Block, context: set[_Source]) -> None:
        for statement in block:
            match statement:
                case c.Store():
                    self._flow(statement.variable, statement, context)
                case c.Bind() | c.Pick():
                    self._flow(statement.local, statement, context)
                case c.Put():
                    self._flow(statement.slot, statement, context)
                case c.Get():
                    self._needs[statement.local].add(statement.slot)
                case c.If():
                    self._risk(statement.condition, context)
                    self._block(statement.then + statement.otherwise, context | _sources(statement.condition))
                case c.For():
                    self._flow(statement.local, statement.items, context)
                    self._block(statement.body, context)
                case c.Run():
                    self._needs[statement.procedure] |= context
                    for parameter, arg in zip(statement.procedure.parameters, statement.args, strict=True):
                        self._flow(parameter, arg, context)
                    self._procedure(statement.procedure)
                case c.Roll() | c.Shuffle() | c.Shape() | c.Tell():
                    pass  # These read no state and write none.
                case _:
                    assert_never(statement)

    def _flow(self, target: _Source, node: traversal.Node, context: set[_Source]) -> None:
        self._needs[target] |= _sources(node) | context
        self._risk(node, context)


def _sources(*roots: traversal.Node) -> set[_Source]:
    nodes = list(traversal.walk(*roots))
    variables = {variable for variable, _ in traversal.variables_read(nodes)}
    return {*variables, *(node for node in nodes if isinstance(node, c.Local))}
