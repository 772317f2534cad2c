"""Values, names and titles as a book gives them. None of this guesses at grammar."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable

from rulespec import language
from rulespec.ir import core as c
from rulespec.ir import traversal, types
from rulespec.ir.types import Scalar, Type, Value
from rulespec.language import capital, listed, say, say_counted
from rulespec.link.files import RulesFile
from rulespec.lower.rules import Rules

_STOPS = (".", "!", "?", ":", "…", "。", "！", "？", "।", "؟")
_FIRST_SENTENCE = re.compile(r"(.+?)(?:\.(?:\s+|$)|。|$)(.*)", re.DOTALL)


def name_of(name: str) -> str:
    return language.named(language.words_of(name))


def means_players(type_name: str) -> bool:
    return type_name.lower() in ("player", "players")


def means_colours(type_name: str) -> bool:
    return type_name.lower() in ("colour", "color")


def declared(rules: Rules, key: str) -> str:
    """A declaration's name as it was written, which its key may not be."""
    entry = rules.stack.named.get(key) or rules.stack.removed.get(key, (None,))[0]
    written = getattr(entry and entry.node, "name", None)
    return name_of(written.text if written else key)


def title_of(file: RulesFile) -> str:
    return language.authored(" ".join(file.title.split()), file.tree.header.place) or file.name


def sentence(text: str) -> str:
    return capital(text if text.endswith(_STOPS) else f"{text}.")


def label_and_rest(words: str) -> tuple[str, str]:
    """The first sentence, less its stop, and what follows it."""
    found = _FIRST_SENTENCE.fullmatch(words)
    return (found[1], found[2]) if found else ("", "")


def runs(values: Iterable[int]) -> str:
    """`1, 2, 3, 4, 7` is "1 to 4 and 7"."""
    parts: list[str] = []
    for _, group in itertools.groupby(enumerate(sorted(set(values))), lambda pair: pair[1] - pair[0]):
        run = [value for _, value in group]
        parts += [say("{low} to {high}", low=run[0], high=run[-1])] if len(run) > 3 else map(str, run)
    return listed(parts)


def said(value: Value, type_: Type) -> str:
    if types.alike(type_, types.BOOL):
        return say("yes") if value else say("no")
    return types.spoken(value, type_)


def numbered(value: Value, type_: Type, otherwise: str = "") -> str:
    """A number with the name of its type, as in "player 3". An enum value names itself."""
    if not isinstance(type_, Scalar) or type_.kind != "number" or not (type_.title or otherwise):
        return said(value, type_)
    return say("{kind} {number}", kind=name_of(type_.title) if type_.title else otherwise, number=str(value))


def dice_rolled(rules: Rules) -> list[c.Dice]:
    """Those that some action may roll under these options."""
    game = rules.game
    actions = (game.setup, *(action for action in game.actions.values() if action.name in rules.live))
    draws = traversal.effects(*(action.procedure for action in actions)).draws
    return list(dict.fromkeys(d.dice for d in draws if isinstance(d, c.Roll) and d.dice.name in rules.live))


def is_ordinary(dice: c.Dice) -> bool:
    is_numbered = types.alike(dice.type.item, types.NUMBER) and len(dice.faces) > 2
    return is_numbered and sorted(dice.faces) == list(range(1, len(dice.faces) + 1))


def is_two_sided(dice: c.Dice) -> bool:
    return types.alike(dice.type.item, types.NUMBER) and sorted(dice.faces) == [0, 1]


def dice_words(rules: Rules, dice: c.Dice) -> str:
    """Such as "2 ordinary dice"."""
    count, sides = dice.count, len(dice.faces)
    if is_ordinary(dice) and sides == 6:
        return say_counted("{count} ordinary die", "{count} ordinary dice", count)
    if is_ordinary(dice):
        return say_counted(
            "{count} die with {sides} sides", "{count} dice with {sides} sides", count, sides=sides
        )
    if is_two_sided(dice):
        name = declared(rules, dice.name)
        return say_counted(
            "{name} ({count}, with two sides)", "{name} ({count}, each with two sides)", count, name=name
        )
    is_plain = types.alike(dice.type.item, types.NUMBER) and len(set(dice.faces)) == sides
    marks = (
        runs(dice.faces) if is_plain else listed(said(face, dice.type.item) for face in sorted(dice.faces))
    )
    return say_counted("{count} die marked {marks}", "{count} dice, each marked {marks}", count, marks=marks)
