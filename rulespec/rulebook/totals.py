"""The chance of each total, for dice that a game adds up and that no table scores."""

from __future__ import annotations

import collections
import itertools
from typing import cast

from rulespec.ir import core as c
from rulespec.language import say
from rulespec.link import voices
from rulespec.lower.rules import Rules
from rulespec.rulebook import figures, terms
from rulespec.rulebook.document import Block, Table, note, paragraph
from rulespec.rulebook.scoring import chance
from rulespec.syntax import tree as t

_MOST_TOTALS = 21


def totals(rules: Rules) -> list[Block]:
    blocks: list[Block] = []
    for dice in terms.dice_rolled(rules):
        if dice.count > 1 and _only_added_up(rules, dice) and (table := _table(dice)):
            blocks += [
                paragraph(
                    say("How often each total comes up with {dice}:", dice=terms.dice_words(rules, dice))
                ),
                table,
            ]
            blocks += [note(*line) for line in [figures.faces_key(dice)] if line]
    return blocks


def _only_added_up(rules: Rules, dice: c.Dice) -> bool:
    live = [entry for name, entry in rules.stack.named.items() if name in rules.live]
    tables = (cast(c.Function, rules.meaning(name)) for name in rules.names("table", live=True))
    if any(rules.dice_of(parameter.type) is dice for table in tables for parameter in table.parameters):
        return False
    for entry in live:
        nodes = [node for code in voices.code_of(entry) for node in t.walk(code)]
        rolls = {
            node.name
            for node in nodes
            if isinstance(node, t.Roll) and rules.stack.scopes.key(node.dice) == dice.name
        }
        sums = (node for node in nodes if isinstance(node, t.Call) and node.name.text == "sum")
        if any(node.args and node.args[0] in rolls for node in sums):
            return True
    return False


def _table(dice: c.Dice) -> Table | None:
    ways: dict[int, int] = {0: 1}
    shown: dict[int, tuple[int, ...]] = {0: ()}
    for _ in range(dice.count):
        counted: collections.Counter[int] = collections.Counter()
        for total, face in itertools.product(ways, dice.faces):
            counted[total + face] += ways[total]
        if len(counted) > _MOST_TOTALS:
            return None
        shown = {total + face: (*shown[total], face) for total, face in itertools.product(ways, dice.faces)}
        ways = counted
    rows = (
        ((str(total),), (figures.roll(dice, shown[total]),), chance(ways[total], sum(ways.values())))
        for total in sorted(ways)
    )
    return Table((say("Total"), say("Such as"), say("Chance")), tuple(rows), (2,), chances=True)
