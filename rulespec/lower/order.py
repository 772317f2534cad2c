"""Warns where two house rules extend one thing, and it matters which of them comes first."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulespec.errors import Problem
from rulespec.ir import core as c
from rulespec.ir import traversal, types
from rulespec.ir.commutativity import Difference, Orders, find_difference
from rulespec.link.files import RulesFile
from rulespec.link.stack import Entry, Extension
from rulespec.lower import actions
from rulespec.lower.rules import Rules
from rulespec.syntax import tree as t


def order_warnings(rules: Rules) -> list[Problem]:
    """One for each two files that no variant combines, and whose extensions were seen not to commute."""
    found = []
    for name, entry in rules.stack.named.items():
        if isinstance(entry.node, t.StepDeclaration | t.Rule | t.Move | t.Setup) and name in rules.live:
            for first, second in _strangers(entry, rules.stack.files):
                orders = _orders(rules, name, first, second)
                if _interfere(orders) and (difference := find_difference(rules.game, orders)):
                    found.append(_warning(rules, name, first, second, difference))
    return found


def _strangers(entry: Entry, files: Sequence[RulesFile]) -> Iterator[tuple[RulesFile, RulesFile]]:
    extenders = dict.fromkeys(extension.origin for extension in entry.extensions)
    for first, second in itertools.combinations(extenders, 2):
        if not any(file.builds_on(first) and file.builds_on(second) for file in files):
            yield first, second


def _orders(rules: Rules, name: str, first: RulesFile, second: RulesFile) -> Orders:
    entry = rules.stack.named[name]

    def lowered(extensions: list[Extension]) -> c.Procedure:
        part = replace(entry, extensions=extensions)
        return rules.lowered(name, lambda scope: actions.procedure(part, scope))

    own, theirs = ([e for e in entry.extensions if e.origin is file] for file in (first, second))
    under = [
        e
        for e in entry.extensions
        if e not in own + theirs and (first.builds_on(e.origin) or second.builds_on(e.origin))
    ]
    # The three parts are cut from one lowering, so that they share their locals.
    whole = lowered(under + own + theirs)
    start, middle = len(lowered(under).body), len(lowered(under + own).body)
    action = rules.game.actions.get(name)
    return Orders(
        whole.parameters,
        action.guard if action else None,
        whole.body[:start],
        whole.body[start:middle],
        whole.body[middle:],
        in_setup=isinstance(entry.node, t.Setup),
    )


def _interfere(orders: Orders) -> bool:
    a, b = traversal.effects(*orders.first), traversal.effects(*orders.second)
    return bool(a.writes & (b.reads | b.writes) or b.writes & a.reads)


def _warning(rules: Rules, name: str, first: RulesFile, second: RulesFile, found: Difference) -> Problem:
    game = rules.game
    places = {e.origin: e.node.place for e in reversed(rules.stack.named[name].extensions)}
    one_way, other_way = (types.show(value, game.cell_types[found.cell]) for value in found.values)
    message = (
        f"`{first.name}` and `{second.name}` both extend `{name}`, and their order changes the game: "
        f"`{game.cell_names[found.cell]}` can end up as {one_way} with `{first.name}` first, as it is now, "
        f"but as {other_way} with `{second.name}` first"
    )
    base = rules.stack.files[0].name
    hint = f'to fix the order, start a file with `variant "Ours" of {base} with {first.name}, {second.name}`'
    return Problem("order-matters", message, places[second], hint, ((places[first], "this runs first"),))
