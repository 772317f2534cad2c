"""Says what a state holds, and how a step has changed it. Private state is left out."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from rulespec.ir import core as c
from rulespec.ir.core import State
from rulespec.ir.dependence import Dependence
from rulespec.ir.types import Scalar, Type, Value
from rulespec.lower.rules import Rules
from rulespec.pictures.picture import colour_name
from rulespec.rulebook import english
from rulespec.rulebook.english import listed, sentence, words_of

_MOST_GROUPS = 4

_Group = Sequence[tuple[int, ...]]


class Happenings:
    """`mover` is the state that says whose move it is. Values of the `colours` types go by their colour."""

    def __init__(self, rules: Rules, mover: str, colours: Collection[str]) -> None:
        game = rules.game
        self.variables = [v for v in game.variables if v.name not in rules.stack.scopes.private]
        self.mover = mover
        self.colours = colours
        # An array whose indexes have no name is bookkeeping, which a player would not know by its cells.
        told = (v for v in Dependence(game).steering() if all(kind.title or kind.names for kind in v.indexes))
        self.steering = {cell for variable in told for cell in variable.cells}

    def named(self, value: Value, type_: Type) -> str:
        if isinstance(type_, Scalar) and isinstance(value, int) and type_.title in self.colours:
            return colour_name(value, type_) or english.named(value, type_)
        return english.named(value, type_)

    def holdings(self, state: State, cells: Collection[int]) -> list[str]:
        """A clause for each value in these cells."""
        clauses = []
        for variable in self.variables:
            name = words_of(variable.name)
            for (value, _), group in _groups(variable, cells, state, state).items():
                subject, many = self._subject(variable, group)
                verb, shown = "are" if many else "is", self._value(variable, value)
                if variable.type.kind == "bool":
                    clauses.append(self._truth(variable, group, value, False))
                elif variable.name == self.mover:
                    clauses.append(f"it is {self._player(variable, value)}’s move")
                elif name in ("round", "turn") and not variable.indexes and shown.isdecimal():
                    clauses.append(f"it is {name} {shown}")
                elif name in english.PLACES:
                    clauses.append(f"{subject} {verb} {name} {shown}")
                elif many and len(variable.indexes) == 1 and variable.indexes[0].title and value != 1:
                    has = "has" if len(group) == 1 or _is_all(variable, group) else "each have"
                    clauses.append(f"{self._owners(variable, group)} {has} {shown} {name}")
                else:
                    clauses.append(f"{subject} {verb} {shown}")
        return clauses

    def changes(self, before: State, after: State, watched: Collection[int], action: str) -> list[str]:
        """A sentence for each change that bears on play or is `watched`. Of many, only the watched."""
        changed = {
            cell for variable in self.variables for cell in variable.cells if before[cell] != after[cell]
        }
        changed = changed & {*self.steering, *watched} or changed
        if len(changed) > 2 * _MOST_GROUPS and not changed.isdisjoint(watched):
            changed &= set(watched)
        sentences = []
        for variable in self.variables:
            groups = _groups(variable, changed, before, after)
            if len(groups) > _MOST_GROUPS:
                groups = _groups(variable, changed & set(watched), before, after)
                if not 0 < len(groups) <= 2 * _MOST_GROUPS:
                    name = "place" if variable.name in english.PLACES else words_of(variable.name)
                    sentences.append(f"The {english.plural(name)} change.")
                    continue
            for (old, new), group in groups.items():
                # That the bell has rung need not be said after "ring the bell".
                if not (variable.type.kind == "bool" and new and variable.name in action.split("_")):
                    sentences.append(sentence(self._change(variable, group, old, new)))
        return sentences

    def _change(self, variable: c.Variable, group: _Group, old: int, new: int) -> str:
        if variable.type.kind == "bool":
            return self._truth(variable, group, new, True)
        if variable.name == self.mover:
            return f"it is now {self._player(variable, new)}’s move"
        subject, many = self._subject(variable, group)
        was, now = self._value(variable, old), self._value(variable, new)
        if variable.name in english.PLACES or now.lstrip("-").isdecimal():
            return f"{subject} {'go' if many else 'goes'} from {was} to {now}"
        if len(variable.indexes) > 1 and variable.type.kind == "number":
            return f"{now} now has {subject}"
        return f"{subject} {'are' if many else 'is'} now {now}"

    def _player(self, variable: c.Variable, value: int) -> str:
        who = self.named(value, variable.type)
        return f"player {who}" if who.isdecimal() else who

    def _parts(self, variable: c.Variable, indexes: Sequence[int]) -> list[str]:
        return [self.named(index, kind) for index, kind in zip(indexes, variable.indexes, strict=True)]

    def _owners(self, variable: c.Variable, group: _Group) -> str:
        kinds = variable.indexes
        if _is_all(variable, group):
            titles = [english.noun_of(kind.title) for kind in kinds]
            return f"every {listed(dict.fromkeys(titles))}" if all(titles) else "all"
        if len(kinds) == 1:
            if len(group) > 1 and kinds[0].kind == "number" and kinds[0].title not in ("", *self.colours):
                nouns = english.plural(english.noun_of(kinds[0].title))
                return f"{nouns} {english.runs([at[0] for at in group])}"
            return listed(self.named(at[0], kinds[0]) for at in group)
        if len({kind.title for kind in kinds}) == 1 and all(kind.kind == "number" for kind in kinds):
            return listed(f"({', '.join(map(str, at))})" for at in group)
        return "; ".join(", ".join(self._parts(variable, at)) for at in group)

    def _subject(self, variable: c.Variable, group: _Group) -> tuple[str, bool]:
        """Such as "player 1's points", and whether it is a plural."""
        name, kinds = words_of(variable.name), variable.indexes
        many = english.is_plural(name)
        if not kinds:
            counts = many and variable.type.kind == "number"
            return (f"the number of {name}", False) if counts else (f"the {name}", many)
        if name in english.PLACES:
            return listed("’s ".join(self._parts(variable, at)) for at in group), len(group) > 1
        has_owner = len(kinds) == 1 and (kinds[0].title or kinds[0].names)
        if has_owner and len(group) == 1:
            return f"{self._owners(variable, group)}’s {name}", many
        return f"the {name} {'of' if has_owner else 'at'} {self._owners(variable, group)}", many

    def _value(self, variable: c.Variable, value: int) -> str:
        """The name of the type is left out where the variable's own name says as much."""
        noun = english.noun_of(variable.type.title)
        is_count = english.is_plural(variable.name) or noun in words_of(variable.name).lower()
        return english.said(value, variable.type) if is_count else self.named(value, variable.type)

    def _truth(self, variable: c.Variable, group: _Group, value: int, now: bool) -> str:
        name = words_of(variable.name)
        whom = f" for {self._owners(variable, group)}" if variable.indexes else ""
        if name.endswith("ing") and " " not in name and len(name) > 5:
            return f"the {name} {('starts' if now else 'is under way') if value else 'is over'}{whom}"
        verb = ("now holds" if now else "holds") if value else "no longer holds" if now else "does not hold"
        return f"“{name}” {verb}{whom}"


def _is_all(variable: c.Variable, group: _Group) -> bool:
    return len(group) == len(variable.cells) > 2


def _groups(
    variable: c.Variable, cells: Collection[int], before: State, after: State
) -> dict[tuple[int, int], list[tuple[int, ...]]]:
    """The indexes of these cells, by their old and new value."""
    found: dict[tuple[int, int], list[tuple[int, ...]]] = {}
    for cell, indexes in zip(variable.cells, variable.positions(), strict=True):
        if cell in cells:
            found.setdefault((before[cell], after[cell]), []).append(indexes)
    return found
