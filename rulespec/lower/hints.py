"""Hints for names that a newcomer brings from other languages."""

from __future__ import annotations

from collections.abc import Iterable

from rulespec.errors import did_you_mean
from rulespec.ir.builtins import BUILT_INS, FUNCTIONS

_FOREIGN = {
    word: hint
    for words, hint in {
        "yes": "write `true`",
        "no": "write `false`",
        "int integer number natural nat": "a number's type is a range, such as `0..10`, or `0..` with no top",
        "boolean": "the type of `true` and `false` is `bool`",
        "str string text": "there are no strings; list the choices, as in `red | blue`",
        "float real decimal": "numbers are whole; count in halves or hundredths instead",
        "none null nil nothing": "there is no empty value; add one to the type, as `0` or as an enum value",
        "range": "a range is written `1..6`, and includes both ends",
        "len length size": "count with a fold, as in `count(true for x in D)`",
        "random rand randint choice": "chance comes from a line of its own: `roll d: dice` or `pick x: 1..6`",
        "roll": "a roll has a line of its own: `roll d: dice`",
        "pick": "a pick has a line of its own: `pick x: 1..6`",
        "print": "nothing is printed; `rulespec play` shows each change to the state",
        "previous prev before": "`old(e)` is `e` as it was before the action",
    }.items()
    for word in words.split()
}


def for_unknown(word: str, known: Iterable[str]) -> str:
    """What to try in place of a name that is not among the `known` ones."""
    names = [*known, "true", "false", *BUILT_INS]
    if word in names:
        return f"write `{word}(...)`" if word in FUNCTIONS else ""
    if other := next((name for name in names if name.casefold() == word.casefold()), None):
        return f"did you mean `{other}`? Capitals matter"
    return _FOREIGN.get(word.casefold()) or did_you_mean(word, names)
