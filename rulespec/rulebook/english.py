"""Small turns of English for the sentences that the book writes itself."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence

from rulespec.ir import types
from rulespec.ir.types import Scalar, Type, Value, spoken

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_STOPS = (".", "!", "?", ":", "…", "。", "！", "？", "।", "؟")
# State with one of these names says where something is.
PLACES = ("at", "on", "in")
PREPOSITIONS = (*PLACES, "to", "from", "of", "for", "with", "by", "across", "after", "before")
_VERBS = """
    add advance bank bear bet bid block buy call capture choose claim climb discard draw drop enter flip fold
    give guess hit hold hop jump keep lay leave mark move pass pay pick place play push put raise remove
    reroll roll run score sell shoot skip slide sow spend spin stand stay steal step stop swap take throw
    turn use walk
"""


def words_of(name: str) -> str:
    return " ".join(name.replace("_", " ").split()) or name


def noun_of(type_name: str) -> str:
    """`Player` is a player, and `BoardSquare` a board square."""
    pairs = itertools.pairwise(" " + type_name)
    return words_of("".join(f" {b}" if a.islower() and b.isupper() else b for a, b in pairs)).lower()


def capital(text: str) -> str:
    start = len(text) - len(text.lstrip("“("))
    return text[:start] + text[start : start + 1].upper() + text[start + 1 :]


def does(who: str, action: str) -> str:
    """Such as "player 1 takes 2". A name that is not known for a verb is quoted instead."""
    verb, space, rest = action.partition(" ")
    return f"{who} {plural(verb)}{space}{rest}" if verb in _VERBS.split() else f"{who} plays “{action}”"


def sentence(text: str) -> str:
    return capital(text if text.endswith(_STOPS) else f"{text}.")


def listed(parts: Iterable[str], joint: str = "and") -> str:
    *most, last = list(parts) or [""]
    return f"{', '.join(most)} {joint} {last}" if most else last


def number(count: int) -> str:
    return _NUMBERS[count] if 0 <= count < len(_NUMBERS) else f"{count:,}"


def ordinal(position: int) -> str:
    return _ORDINALS[position - 1] if 1 <= position <= len(_ORDINALS) else f"number {position}"


def an(noun: str) -> str:
    return f"{'an' if noun[:1] in 'aeio' else 'a'} {noun}"


def is_plural(noun: str) -> bool:
    return noun.endswith("s") and not noun.endswith(("ss", "us", "is"))


def plural(noun: str) -> str:
    if noun == "die":
        return "dice"
    if is_plural(noun) or not noun.isascii():
        return noun
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return f"{noun[:-1]}ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def runs(values: Sequence[int], joint: str = "and") -> str:
    """`1, 2, 3, 4, 7` is "1 to 4 and 7"."""
    parts: list[str] = []
    for _, group in itertools.groupby(enumerate(sorted(set(values))), lambda pair: pair[1] - pair[0]):
        run = [value for _, value in group]
        parts += [f"{run[0]} to {run[-1]}"] if len(run) > 3 else map(str, run)
    return listed(parts, joint)


def said(value: Value, type_: Type) -> str:
    if types.alike(type_, types.BOOL):
        return "yes" if value else "no"
    return spoken(value, type_)


def named(value: Value, type_: Type) -> str:
    """A number with the name of its type, as in "player 3". An enum value names itself."""
    titled = isinstance(type_, Scalar) and type_.kind == "number" and type_.title
    return f"{noun_of(type_.title)} {value}" if titled else said(value, type_)
