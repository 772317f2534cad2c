"""What lowering knows at one point of a declaration, and what it notes there."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from rulespec.errors import Place
from rulespec.ir import core as c
from rulespec.ir.types import Type

if TYPE_CHECKING:
    from rulespec.lower.names import Names

Effect = Literal["state", "old", "write", "chance", "shape"]


class AlreadyReported(Exception):
    """Something that this depends on is wrong, and has its own error."""


@dataclass
class Notes:
    """`effects` and `draws` count all the code; `uses` and `lines` only what can run under the options."""

    effects: dict[Effect, Place] = field(default_factory=dict)
    draws: dict[str, list[Type]] = field(default_factory=dict)
    uses: set[str] = field(default_factory=set)
    lines: set[Place] = field(default_factory=set)


@dataclass(frozen=True)
class Scope:
    """A local of None is one whose own line was wrong."""

    names: Names
    owner: str
    notes: Notes = field(default_factory=Notes)
    locals: Mapping[str, c.Expr | None] = field(default_factory=dict)
    old: bool = False
    live: bool = True

    def bind(self, name: str, value: c.Expr | None) -> Scope:
        return replace(self, locals={**self.locals, name: value})

    def unless(self, dead: bool) -> Scope:
        return replace(self, live=False) if dead else self

    def apart(self) -> Scope:
        """A scope whose effects can be looked at alone. Its uses still count here."""
        return replace(self, notes=Notes(uses=self.notes.uses, lines=self.notes.lines))

    def note(self, effect: Effect, place: Place) -> None:
        self.notes.effects.setdefault(effect, place)

    def use(self, key: str, notes: Notes, place: Place) -> None:
        """Note a use of another declaration, and take on its effects."""
        if self.live:
            self.notes.uses.add(key)
        for effect in notes.effects:
            self.note(effect, place)
        for name, found in notes.draws.items():
            self.notes.draws[name] = list(dict.fromkeys(self.notes.draws.get(name, []) + found))

    def reach(self, place: Place) -> None:
        if self.live:
            self.notes.lines.add(place)

    def site(self, place: Place, text: str, *details: Type, kind: c.FaultKind = "in_range") -> c.Site:
        return c.Site(kind, place, self.owner, text, details)
