"""Finds the rolls whose worth differs, by trying each one under both sets of rules."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import cast

from rulespec.diffing.positions import Factor, Setting, describe, settings
from rulespec.diffing.records import Chance, RollChange, RollTable
from rulespec.ir import core as c
from rulespec.ir import traversal, types
from rulespec.lower.rules import Rules
from rulespec.runtime.loop import opening
from rulespec.runtime.pygen import Translator

Roll = tuple[int, ...]

# Seven six-sided dice fit.
_MOST_ROLLS = 300_000
_MOST_CALLS = 300_000
NO_ANSWER = "undefined"


class _Scorer:
    """A table or def that takes one roll, and perhaps other arguments."""

    def __init__(self, rules: Rules, function: c.Function, position: int, dice: c.Dice) -> None:
        self.rules, self.function, self.position, self.dice = rules, function, position, dice
        self.name = function.name
        self.others = [p for i, p in enumerate(function.parameters) if i != position]
        effects = traversal.effects(function)
        self.reads = [v for v in rules.game.variables if v in effects.reads or v in effects.old_reads]
        self._call = Translator().expression(function.body, function.parameters)

    def rolls(self) -> list[Roll]:
        return list(itertools.product(sorted(set(self.dice.faces)), repeat=self.dice.count))

    def factors(self) -> Iterator[Factor]:
        """All that a roll's worth may depend on, beside the roll."""
        yield from (Factor(p.name, p.type, True) for p in self.others)
        yield from (Factor(name, v.type) for v in self.reads for name in v.cell_names())

    def worths(self, rolls: Sequence[Roll], state: c.State, setting: Setting) -> list[str]:
        given = {factor.name: value for factor, value in setting.items() if factor.argument}
        args = [given.get(p.name, types.first(p.type)) for p in self.function.parameters]
        found = []
        for args[self.position] in rolls:
            try:
                found.append(types.show(self._call(state, state, *args), self.function.body.type))
            except c.Fault:
                found.append(NO_ANSWER)
        return found

    def chances(self) -> dict[str, Fraction]:
        faces, rolls = Counter(self.dice.faces), self.rolls()
        ways: Counter[str] = Counter()
        for roll, worth in zip(rolls, self.worths(rolls, opening(self.rules.game).state, {}), strict=True):
            ways[worth] += math.prod(faces[face] for face in roll)
        return {worth: Fraction(count, ways.total()) for worth, count in ways.items()}


def compare_rolls(standard: Rules, rules: Rules) -> Iterator[RollTable]:
    before, after = _scorers(standard), _scorers(rules)
    main_before, main_after = _main(before), _main(after)
    pairs = [(before[n], after[n]) for n in after if n in before and (n in main_before or n in main_after)]
    # A variant may score its rolls in another table, as when an option swaps shells for a die.
    gone = [before[name] for name in main_before if name not in after]
    come = [after[name] for name in main_after if name not in before]
    for new in come:
        alike = [old for old in gone if types.alike(old.function.body.type, new.function.body.type)]
        pairs += [(alike[0], new)] if len(alike) == 1 else []
    for old, new in pairs:
        words = tuple(rules.prose(new.name))
        if old.dice.count == new.dice.count and set(old.dice.faces) == set(new.dice.faces):
            changed, exact = _roll_by_roll(old, new)
        else:
            changed, exact = (), True
        same_dice = old.dice.count == new.dice.count and sorted(old.dice.faces) == sorted(new.dice.faces)
        chances = () if same_dice else _chances(old, new)
        if changed or chances:
            yield RollTable(new.name, words, changed, chances, exact)


def _scorers(rules: Rules) -> dict[str, _Scorer]:
    """Those that play uses under these options."""
    in_play = set(traversal.walk(*traversal.play_roots(rules.game)))
    found = {}
    for name in rules.names("table", "def", live=True):
        function = cast(c.Function, rules.meaning(name))
        dice = [(i, d) for i, p in enumerate(function.parameters) if (d := rules.dice_of(p.type))]
        if len(dice) == 1 and cast(int, types.size(dice[0][1].type)) <= _MOST_ROLLS and function in in_play:
            found[name] = _Scorer(rules, function, *dice[0])
    return found


def _main(scorers: dict[str, _Scorer]) -> list[str]:
    """The tables that give a roll its worth, and any def that does so without serving another."""
    giving = {
        name: scorer
        for name, scorer in scorers.items()
        if not (scorer.others and types.alike(scorer.function.body.type, types.BOOL))
    }
    called = {node for scorer in scorers.values() for node in traversal.walk(scorer.function.body)}
    return [
        name
        for name, scorer in giving.items()
        if scorer.rules.symbols[name].kind == "table"
        or (scorer.function not in called and not types.alike(scorer.function.body.type, types.BOOL))
    ]


def _chances(old: _Scorer, new: _Scorer) -> tuple[Chance, ...]:
    before, after = old.chances(), new.chances()
    worths = sorted(before | after, key=_rising) if before != after else []
    return tuple(Chance(w, before.get(w, Fraction()), after.get(w, Fraction())) for w in worths)


def _rising(worth: str) -> float:
    return int(worth) if worth.lstrip("-").isdecimal() else math.inf


def _roll_by_roll(old: _Scorer, new: _Scorer) -> tuple[tuple[RollChange, ...], bool]:
    rolls = new.rolls()
    most = max(1, _MOST_CALLS // len(rolls))
    tried, exact = settings(old.rules.game, new.rules.game, [*old.factors()], [*new.factors()], most)
    seen: dict[tuple[Roll, str, str], list[Setting]] = {}
    for setting, old_state, new_state in tried:
        worths = old.worths(rolls, old_state, setting), new.worths(rolls, new_state, setting)
        for roll, before, after in zip(rolls, *worths, strict=True):
            if before != after:
                seen.setdefault((roll, before, after), []).append(setting)
    every = [setting for setting, _, _ in tried]
    said: dict[tuple[int, ...], str] = {}
    groups: dict[tuple[str, str, str], list[Roll]] = {}
    for (roll, before, after), where in seen.items():
        if (key := tuple(map(id, where))) not in said:
            said[key] = describe(where, every, exact)
        groups.setdefault((before, after, said[key]), []).append(roll)
    if all(map(_in_every_order, groups.values())):
        groups = {
            key: [roll for roll in group if list(roll) == sorted(roll)] for key, group in groups.items()
        }
    changes = [RollChange(tuple(sorted(group)), *key) for key, group in groups.items()]
    return tuple(sorted(changes, key=lambda c: (-_rising(c.before), c.rolls, _rising(c.after)))), exact


def _in_every_order(rolls: Sequence[Roll]) -> bool:
    """A swap and a rotation together make every order."""
    known = set(rolls)
    return all((*r[1:], r[0]) in known and (*r[1::-1], *r[2:]) in known for r in rolls)
