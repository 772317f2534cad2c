"""A spinner to print in place of dice that a guest may not own, such as cowries. It has their very odds."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from rulespec.errors import RulesError
from rulespec.ir import core as c
from rulespec.ir import traversal, types
from rulespec.language import say
from rulespec.lower.rules import Rules
from rulespec.markov.distribution import distribution
from rulespec.pictures import spinner
from rulespec.rulebook import terms
from rulespec.rulebook.document import Figure, Printout, Sheet

_MOST_ROLLS = 4096
# A narrower sector has no room for its number.
_MOST_PARTS = 128


def printouts(rules: Rules) -> Iterator[Printout]:
    for dice in terms.dice_rolled(rules):
        if not terms.is_ordinary(dice) and (sectors := _sectors(rules, dice)):
            shares = "; ".join(
                say("{worth} takes {ways} in {all}", worth=worth, ways=ways, all=sum(sectors.values()))
                for worth, ways in sectors.items()
            )
            alt, size = say("A spinner, on which {shares}.", shares=shares), spinner.SIZE
            caption = say(
                "Hold one end of a paper clip on the centre with a pencil point, and flick the clip. "
                "It points to what your throw is worth, with the same chances as the real thing. "
                "If it stops on a line, spin again."
            )
            drawn = spinner.svg(sectors, alt)
            figure = Figure(drawn, alt, size, size, caption, (), drawn, drawn)
            yield Printout(
                say("A spinner in place of the {dice}", dice=terms.declared(rules, dice.name)),
                (Sheet(figure, 1, 1),),
            )


def _sectors(rules: Rules, dice: c.Dice) -> dict[str, int]:
    """The ways to throw each worth, if play uses these dice only through one fixed table."""
    code = [action.procedure for action in (rules.game.setup, *rules.game.actions.values())]
    nodes = list(traversal.walk(*code))
    rolls = {node.local for node in nodes if isinstance(node, c.Roll) and node.dice is dice}
    users = [node for node in nodes if not rolls.isdisjoint(traversal.parts(node))]
    tables = {user.function if isinstance(user, c.Call) and len(user.args) == 1 else None for user in users}
    if len(tables) != 1 or not (table := tables.pop()) or not traversal.effects(table).state_free:
        return {}
    try:
        found = distribution(rules, table.name, most_rows=_MOST_ROLLS)
    except RulesError:
        return {}
    ways = found.ways_by_value()
    if (
        found.faults()
        or not types.alike(table.body.type, types.NUMBER)
        or min(ways.values()) * _MOST_PARTS < found.out_of
    ):
        return {}
    return {str(cast(int, worth)): count for worth, count in ways.items()}
