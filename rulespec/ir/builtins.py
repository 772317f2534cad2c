"""What every game has without declaring it: the built-in names, and the built-in checks."""

from __future__ import annotations

from typing import NamedTuple

from rulespec.ir.core import FAULT_KINDS


class BuiltIn(NamedTuple):
    """`parameters` is None for a name that takes no brackets."""

    parameters: tuple[str, ...] | None
    form: str
    meaning: str


_LIST = ("list",)
BUILT_INS = {
    "all": BuiltIn(_LIST, "all(e for x in D if c)", "Whether it is true for every value."),
    "any": BuiltIn(_LIST, "any(e for x in D if c)", "Whether it is true for some value."),
    "count": BuiltIn(_LIST, "count(e for x in D if c)", "For how many values it is true."),
    "sum": BuiltIn(_LIST, "sum(e for x in D if c)", "The total. It also takes a list or a roll."),
    "min": BuiltIn(
        _LIST, "min(e for x in D if c)", "The least. It also takes a list, a roll or several values."
    ),
    "max": BuiltIn(
        _LIST, "max(e for x in D if c)", "The greatest. It also takes a list, a roll or several values."
    ),
    "abs": BuiltIn(("n",), "abs(n)", "The size of a number."),
    "next": BuiltIn(("Type", "value"), "next(T, v)", "The value after `v` in `T`, going round."),
    "old": BuiltIn(("value",), "old(e)", "The value as it was before the action."),
    "can": BuiltIn(
        ("move",), "can(m)", "Whether the move is allowed with some arguments; `can(m(a, b))`, with these."
    ),
    "can_move": BuiltIn(None, "can_move", "Whether any move is allowed."),
    "bool": BuiltIn(None, "bool", "The type of `true` and `false`."),
}
FUNCTIONS = {name: found.parameters for name, found in BUILT_INS.items() if found.parameters}
FOLDS = tuple(name for name, parameters in FUNCTIONS.items() if parameters is _LIST)

# In the order of a report, each with what it promises.
CHECKS = {
    "never_stuck": "Until the finish, a rule applies or a move is legal.",
    "one_rule_at_a_time": "Two rules never apply at once.",
    "one_player_at_a_time": "When it is time to move, all legal moves are by one player.",
    "in_range": "No value leaves its range.",
    "tables_complete": "Every use of a table finds a case.",
    "tables_agree": "Cases that apply together give the same value.",
    "can_finish": "Some play reaches the finish.",
    "no_dead_end": "Whatever has happened, the game can still finish.",
}
# Play cannot go on past a breach of these.
STOPPING = ("never_stuck", "one_rule_at_a_time", *FAULT_KINDS)
SAFETY = (*STOPPING, "one_player_at_a_time")

# The automatic players that need no strategy.
PLAYERS = ("random", "lookahead", "best")
