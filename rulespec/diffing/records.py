"""The differences between two sets of rules, as data."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from rulespec.errors import Place

How = Literal["added", "replaced", "extended", "removed", "reworded", "changed"]


@dataclass(frozen=True)
class HouseRule:
    """A file that only the new rules have. `words` is its prose that stands alone."""

    name: str
    title: str
    words: tuple[str, ...]

    def to_json(self) -> dict[str, object]:
        return {"name": self.name, "title": self.title, "words": list(self.words)}


@dataclass(frozen=True)
class OptionChange:
    """The values are as JSON has them, and None on the side that has no such option."""

    name: str
    words: tuple[str, ...]
    before: object
    after: object

    def to_json(self) -> dict[str, object]:
        return {"name": self.name, "words": list(self.words), "before": self.before, "after": self.after}


@dataclass(frozen=True)
class Change:
    """A declaration, or a case such as `worth.bunko`, that is not as it was.

    `before` are the paragraphs that left the book and `after` those that came. `source` is the title of
    the house rule that did it, if one did. Without `code`, only the words differ, or an option has
    switched the rule on or off. `reason` says why a promise was dropped or an example no longer holds.
    """

    name: str
    kind: str
    change: How
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    source: str = ""
    place: Place | None = None
    code: bool = True
    reason: str = ""

    def to_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "kind": self.kind,
            "change": self.change,
            "before": list(self.before),
            "after": list(self.after),
            "source": self.source or None,
            "file": self.place and self.place.file,
            "line": self.place and self.place.line,
            "code": self.code,
            "reason": self.reason or None,
        }


@dataclass(frozen=True)
class RollChange:
    """Rolls that were worth `before` and are worth `after`: always, or only `when`.

    Where the order of the dice makes no difference, a roll is listed once, in rising order.
    """

    rolls: tuple[tuple[int, ...], ...]
    before: str
    after: str
    when: str = ""

    def to_json(self) -> dict[str, object]:
        rolls = [list(roll) for roll in self.rolls]
        return {"rolls": rolls, "before": self.before, "after": self.after, "when": self.when or None}


@dataclass(frozen=True)
class Chance:
    """How likely one roll is to be worth this, at the start of the game."""

    worth: str
    before: Fraction
    after: Fraction

    def to_json(self) -> dict[str, object]:
        return {"worth": self.worth, "before": str(self.before), "after": str(self.after)}


@dataclass(frozen=True)
class RollTable:
    """A table that scores a roll differently.

    Other dice cannot be compared roll by roll, so they have `chances` instead of `rolls`. Unless `exact`,
    the table reads too much of the state to try it all, and only a sample of positions was compared.
    """

    name: str
    words: tuple[str, ...]
    rolls: tuple[RollChange, ...] = ()
    chances: tuple[Chance, ...] = ()
    exact: bool = True

    def to_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "words": list(self.words),
            "rolls": [found.to_json() for found in self.rolls],
            "chances": [found.to_json() for found in self.chances],
            "exact": self.exact,
        }


@dataclass(frozen=True)
class Differences:
    """How the rules called `title` differ from those called `standard`. False if they do not."""

    title: str
    standard: str
    house_rules: tuple[HouseRule, ...]
    options: tuple[OptionChange, ...]
    rules: tuple[Change, ...]
    rolls: tuple[RollTable, ...]
    examples: tuple[Change, ...]
    promises: tuple[Change, ...]

    def __bool__(self) -> bool:
        return any((self.options, self.rules, self.rolls, self.examples, self.promises))

    def to_json(self) -> dict[str, object]:
        return {
            "game": self.title,
            "standard": self.standard,
            "house_rules": [found.to_json() for found in self.house_rules],
            "options": [found.to_json() for found in self.options],
            "rules": [found.to_json() for found in self.rules],
            "rolls": [found.to_json() for found in self.rolls],
            "examples": [found.to_json() for found in self.examples],
            "promises": [found.to_json() for found in self.promises],
        }
