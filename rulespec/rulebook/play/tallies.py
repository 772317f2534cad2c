"""Completes a scoresheet from the rules, so that a house rule that knows nothing of it gets its column."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from rulespec.ir import core as c
from rulespec.ir import traversal, types
from rulespec.lower.rules import Rules
from rulespec.lower.scoresheets import MOST_VALUES, Column, Expectation, Scoresheet, reading
from rulespec.rulebook.play.players import Players


class Asked(NamedTuple):
    """If it `adds`, the host enters what it has gained. One that `is_spare` only bears on who may play."""

    variable: c.Variable
    label: str
    adds: bool
    is_spare: bool


class Tallies:
    """`unknown` is the state that the rolls would have changed, and that the sheet does not follow."""

    def __init__(self, rules: Rules, sheet: Scoresheet, players: Players) -> None:
        self._rules, self._sheet, self._players = rules, sheet, players
        game, body = rules.game, c.Procedure("", (), tuple(sheet.body))
        self._skipped = [action.procedure for action in sheet.actions]
        others = [action for action in game.actions.values() if action not in sheet.actions]
        outcome = [*(action.procedure for action in others), game.finish, *game.results, body]
        shown = [column.value for column in sheet.columns if column.kind in ("show", "rank")]
        self._counted = _read(*outcome, *shown)
        self._deciding = _read(*(each for action in game.actions.values() for each in action.deciding))
        self._written, self._settled = (traversal.effects(*x).writes for x in (self._skipped, [body]))
        self.asked = list(self._asked())
        followed = {each.variable for each in self.asked if not each.is_spare} | self._settled
        self.unknown = self._written - followed

    def _asked(self) -> Iterator[Asked]:
        said = {x.variable: x for x in self._sheet.columns if x.variable and x.kind in ("enter", "ignore")}
        for variable, column in said.items():
            if column.kind == "enter":
                yield Asked(variable, column.label, self._only_grows(variable), False)
        for variable in self._rules.game.variables:
            is_left = variable in self._written - self._settled and variable not in said
            if is_left and variable in self._counted | self._deciding and len(variable.cells) <= MOST_VALUES:
                yield Asked(variable, "", self._only_grows(variable), variable not in self._counted)

    def _only_grows(self, variable: c.Variable) -> bool:
        stores = [node for node in traversal.walk(*self._skipped) if isinstance(node, c.Store)]
        values = [_unchecked(store.value) for store in stores if store.variable is variable]
        is_count = types.alike(variable.type, types.NUMBER) and not self._players.held_by(variable)
        return is_count and bool(values) and all(_is_a_gain(value, variable) for value in values)

    def shown(self) -> Iterator[Column]:
        """Its own lines, and then each count for a player, and each holder, that a later file has added."""
        said = {column.name: column for column in self._sheet.columns if column.kind in ("show", "rank")}
        yield from said.values()
        stack, players = self._rules.stack, self._players
        ignored = {column.variable for column in self._sheet.columns if column.kind == "ignore"}
        labels = {each.variable: each.label for each in self.asked}
        for variable in self._rules.game.variables:
            entry = stack.named[variable.name]
            is_added = not stack.named[self._sheet.name].origin.builds_on(entry.origin) and not entry.replaces
            is_public = variable in labels or variable.name not in stack.scopes.private
            is_count = len(variable.indexes) == 1 and players.are(variable.indexes[0])
            fits = is_count or (not variable.indexes and players.held_by(variable))
            if (
                is_added
                and is_public
                and fits
                and variable.name not in said
                and variable not in self.unknown | ignored
            ):
                yield Column("show", variable.name, labels.get(variable, ""), 1, reading(variable), variable)

    def binds(self, expectation: Expectation) -> bool:
        """It does not if another file writes, in its own way, the entered state that it speaks of."""
        stack = self._rules.stack
        entered = _read(expectation.condition) & {each.variable for each in self.asked} | self._settled
        paths = {file: {str(each.path) for each in (file, *file.parts)} for file in stack.files}
        author = next(file for file, own in paths.items() if expectation.line.place.file in own)
        known = {path for file in author.lineage for path in paths[file]}
        stores = (node for node in traversal.walk(*self._skipped) if isinstance(node, c.Store))
        own = {variable for variable in entered if stack.named[variable.name].node.place.file in known}
        return all(store.place.file in known for store in stores if store.variable in own)


def _read(*roots: traversal.Node) -> frozenset[c.Variable]:
    effects = traversal.effects(*roots)
    return effects.reads | effects.old_reads


def _unchecked(value: c.Expr) -> c.Expr:
    return _unchecked(value.value) if isinstance(value, c.Check) else value


def _is_a_gain(value: c.Expr, variable: c.Variable) -> bool:
    """Whether it is `x + e`, where `e` is not known to be a loss."""
    if not (isinstance(value, c.Op) and value.operator == "+" and isinstance(value.right.type, types.Scalar)):
        return False
    return (
        isinstance(value.left, c.Read)
        and value.left.variable is variable
        and (value.right.type.low or 0) >= 0
    )
