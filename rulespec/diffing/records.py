"""The differences between two sets of rules, as data."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from rulespec.errors import Place
from rulespec.reporting import Record

How = Literal["added", "replaced", "extended", "removed", "reworded", "changed"]
# The `reason` of a change by `disable`.
DISABLED = "It is disabled."


@dataclass(frozen=True)
class HouseRule(Record):
    """A file that only the new rules have. `words` is its prose that stands alone."""

    name: str
    title: str
    words: tuple[str, ...]


@dataclass(frozen=True)
class OptionChange(Record):
    """The values are as JSON has them, and None on the side that has no such option."""

    name: str
    words: tuple[str, ...]
    before: object
    after: object


@dataclass(frozen=True)
class Change(Record):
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
        found, place = super().to_json(), self.place
        del found["place"]
        where = {"file": place and place.file, "line": place and place.line}
        return found | {"source": self.source or None, "reason": self.reason or None, **where}


@dataclass(frozen=True)
class RollChange(Record):
    """Rolls that were worth `before` and are worth `after`: always, or only `when`.

    Where the order of the dice makes no difference, a roll is listed once, in rising order.
    """

    rolls: tuple[tuple[int, ...], ...]
    before: str
    after: str
    when: str = ""

    def to_json(self) -> dict[str, object]:
        return super().to_json() | {"when": self.when or None}


@dataclass(frozen=True)
class Chance(Record):
    """How likely one roll is to be worth this, at the start of the game."""

    worth: str
    before: Fraction
    after: Fraction

    def to_json(self) -> dict[str, object]:
        return {"worth": self.worth, "before": str(self.before), "after": str(self.after)}


@dataclass(frozen=True)
class RollTable(Record):
    """A table that scores a roll differently.

    Other dice cannot be compared roll by roll, so they have `chances` instead of `rolls`. Unless `exact`,
    the table reads too much of the state to try it all, and only a sample of positions was compared.
    """

    name: str
    words: tuple[str, ...]
    rolls: tuple[RollChange, ...] = ()
    chances: tuple[Chance, ...] = ()
    exact: bool = True


@dataclass(frozen=True)
class Differences(Record):
    """How the rules called `title` differ from those called `standard`. False if only `hints` do.

    Strategies and scoresheets are among the `hints`, since they too change no rule.
    """

    title: str
    standard: str
    house_rules: tuple[HouseRule, ...]
    options: tuple[OptionChange, ...]
    rules: tuple[Change, ...]
    rolls: tuple[RollTable, ...]
    examples: tuple[Change, ...]
    promises: tuple[Change, ...]
    hints: tuple[Change, ...] = ()

    def __bool__(self) -> bool:
        return any((self.options, self.rules, self.rolls, self.examples, self.promises))

    def to_json(self) -> dict[str, object]:
        found = super().to_json()
        return {"game": found.pop("title"), **found}
