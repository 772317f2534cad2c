"""Scoring tables, worked out by trying every roll."""

from __future__ import annotations

import collections
import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from rulespec.errors import RulesError
from rulespec.ir import core as c
from rulespec.ir import traversal, types
from rulespec.ir.core import State
from rulespec.ir.types import Value
from rulespec.language import capital, current, listed, say
from rulespec.link import voices
from rulespec.link.stack import CasePart, Entry
from rulespec.lower.rules import Rules
from rulespec.markov.distribution import Distribution, Row, distribution
from rulespec.pictures import states
from rulespec.rulebook import figures, passages, terms
from rulespec.rulebook.document import Block, Faint, Icon, Line, Table, bullets, note, paragraph
from rulespec.rulebook.passages import Passage
from rulespec.syntax import tree as t

_MOST_ROWS = 300_000
# Other positions are tried while all their rolls together stay under this.
_WORK = 25_000
_POSITIONS = 24
_MOST_VALUES = 12


def chance(ways: int, out_of: int) -> Line:
    # A half rounds up, as it does at school.
    share = 100 * ways / out_of + 1e-9
    decimals = 2 if share < 0.1 or 99.9 < share < 100 else 0 if round(share, 1) % 1 == 0 else 1
    percent = say("{share}%", share=current().number(max(share, 0.01), decimals))
    percent = say("under {percent}", percent=percent) if share < 0.01 else percent
    return say("{ways} in {all}", ways=ways, all=out_of), Faint(percent)


def fixed_value(rules: Rules, table: Entry, case: CasePart) -> c.Const | None:
    """What a case gives, if that is always the same."""
    if not {p.name.text for p in cast(t.Table, table.node).parameters}.isdisjoint(
        voices.names_in(case.node.value)
    ):
        return None
    try:
        found = rules.expression(case.node.value)
    except RulesError:
        return None
    return found if isinstance(found, c.Const) else None


class Scoring:
    """One table of the rules. `passages` is empty if it would say nothing as a table."""

    def __init__(self, rules: Rules, gallery: figures.Gallery, entry: Entry) -> None:
        self.rules = rules
        self.gallery = gallery
        self.entry = entry
        self.name = entry.key
        self.function = cast(c.Function, rules.meaning(self.name))
        self.type = self.function.body.type
        self.cases = live_cases(rules, entry)
        rolled = [
            (i, dice) for i, p in enumerate(self.function.parameters) if (dice := rules.dice_of(p.type))
        ]
        self.position = rolled[0][0] if rolled else 0
        self.dice = rolled[0][1] if len(rolled) == 1 else None

    def passages(self) -> list[Passage]:
        worded = any(case.prose for case in self.cases.values())
        if types.alike(self.type, types.BOOL) or not (self.dice or len(self.cases) > 1):
            return []
        if not (worded or self.entry.prose or self.dice):
            return []
        found = self._by_roll() if self.dice else self._by_argument()
        if not found and not (worded or self.entry.prose):
            return []
        rulings = [
            Passage(case.worded_by, ruling)
            for case in self.cases.values()
            for ruling in passages.split(self.rules, case.prose)[1]
        ]
        return [Passage(self.entry.origin, block) for block in found or self._by_case()] + rulings

    def _words(self, name: str) -> Line:
        case = self.cases[name]
        words = passages.split(self.rules, case.prose)[0]
        if not words and case.node.condition:
            words = terms.sentence(terms.name_of(case.node.name.text))
        source = case.worded_by if case.worded_by.parents else case.origin
        foreign = source is not self.entry.origin and source.parents
        plain = say("Anything else.") if len(self.cases) > 1 else say("Any roll.")
        return (words or plain, Faint(passages.label(source))) if foreign else (words or plain,)

    def _tried(self, state: State) -> Distribution | None:
        try:
            return distribution(self.rules, self.name, state, _MOST_ROWS)
        except RulesError:
            return None

    def _value(self, name: str) -> str:
        known = fixed_value(self.rules, self.entry, self.cases[name])
        return terms.said(known.value, known.type) if known else say("it varies")

    def _by_case(self) -> list[Block]:
        """With no fixed value in any worded case, a column of values would say nothing."""
        worded = [name for name, case in self.cases.items() if case.prose]
        if worded and not any(fixed_value(self.rules, self.entry, self.cases[name]) for name in worded):
            return list(bullets([self._words(name) for name in worded]))
        rows = tuple((self._words(name), (self._value(name),)) for name in self.cases)
        return [Table((say("When"), capital(terms.declared(self.rules, self.name))), rows)]

    def _by_argument(self) -> list[Block]:
        """For a table of one number or enum, such as where each ladder leads."""
        parameters = self.function.parameters
        if len(parameters) != 1 or not traversal.effects(self.function).state_free:
            return []
        kind = parameters[0].type
        found = self._tried(self.gallery.opening) if (types.size(kind) or 10**9) <= 1000 else None
        if not found or not isinstance(kind, types.Scalar):
            return []
        rows = []
        for name in self.cases:
            groups = _by_value([row for row in found.rows if name in row.cases])
            if len(groups) > _MOST_VALUES and not (self.cases[name].prose or self.cases[name].node.condition):
                continue
            if len(groups) > _MOST_VALUES:
                groups_told = [([row for group in groups.values() for row in group], self._value(name))]
            else:
                groups_told = [(group, terms.said(value, self.type)) for value, group in groups.items()]
            for position, (group, value) in enumerate(groups_told):
                args = [cast(int, row.args[0]) for row in group]
                which = (
                    terms.runs(args)
                    if kind.kind == "number"
                    else listed(terms.said(arg, kind) for arg in args)
                )
                which = say("any other") if name == "otherwise" and len(which) > 40 else which
                rows.append((self._words(name) if position == 0 else (), (which,), (value,)))
        head = terms.name_of(kind.title) if kind.title else say("For")
        return [
            Table((say("When"), capital(head), capital(terms.declared(self.rules, self.name))), tuple(rows))
        ]

    def _by_roll(self) -> list[Block]:
        situations = list(self._situations())
        if not situations:
            return []
        # The table is worked out where most of its cases can come up.
        told, rolls = max(situations, key=lambda pair: len({name for row in pair[1] for name in row.cases}))
        out_of = sum(row.ways for row in rolls)
        rows = []
        for name in self.cases:
            rows += self._rows(name, [row for row in rolls if self._case_of(row) == name], out_of) or (
                self._absent(name, rolls, situations)
            )
        table = Table(
            (say("Roll"), say("Such as"), say("Worth"), say("Chance")), tuple(rows), (2, 3), chances=True
        )
        key = [note(*line) for line in [figures.faces_key(cast(c.Dice, self.dice))] if line]
        if all(other == rolls for _, other in situations) and not traversal.effects(self.function).reads:
            return [table, *key]
        scope = (
            say("This table is for {when}.", when=told)
            if told
            else say("This table is for one moment of a game.")
        )
        is_steady = len({self._shape(other) for _, other in situations}) == 1
        otherwise = (
            say("At other times the chances are the same.")
            if is_steady
            else say("At other times the chances differ.")
        )
        return [paragraph(f"{scope} {otherwise}"), table, *key]

    def _case_of(self, row: Row) -> str | None:
        """Cases that apply together agree, and the roll counts once."""
        return next((name for name in self.cases if name in row.cases), None)

    def _shape(self, rolls: Sequence[Row]) -> frozenset[object]:
        ways: collections.Counter[object] = collections.Counter()
        for row in rolls:
            ways[row.cases, str(row.value)] += row.ways
        return frozenset(ways.items())

    def _rows(self, name: str, rolls: Sequence[Row], out_of: int) -> list[tuple[Line, ...]]:
        groups = _by_value(rolls)
        told = [(terms.said(value, self.type), group) for value, group in groups.items()]
        if len(groups) > _MOST_VALUES:
            told = [
                (
                    say("{low} to {high}", low=told[-1][0], high=told[0][0]),
                    [row for group in groups.values() for row in group],
                )
            ]
        return [
            (
                self._words(name) if position == 0 else (),
                (self._example(group),),
                (value,),
                chance(sum(row.ways for row in group), out_of),
            )
            for position, (value, group) in enumerate(told)
        ]

    def _absent(
        self, name: str, shown: Sequence[Row], situations: Sequence[tuple[str, list[Row]]]
    ) -> list[tuple[Line, ...]]:
        """A case that cannot come up in the position shown, or only with an earlier one."""
        if groups := _by_value([row for row in shown if name in row.cases]):
            value = listed((terms.said(value, self.type) for value in groups), either=True)
            return [
                (
                    self._words(name),
                    (self._example(next(iter(groups.values()))),),
                    (value,),
                    (say("as above"),),
                )
            ]
        for told, rolls in situations:
            if groups := _by_value([row for row in rolls if name in row.cases]):
                value = listed((terms.said(value, self.type) for value in groups), either=True)
                group = next(iter(groups.values()))
                ways = chance(sum(row.ways for g in groups.values() for row in g), sum(r.ways for r in rolls))
                return [
                    (self._words(name), (self._example(group),), (value,), (ways[0], Faint(at_times(told))))
                ]
        if traversal.effects(self.function).state_free:
            return []
        return [(self._words(name), (), (self._value(name),), (say("only at times"),))]

    def _example(self, group: Sequence[Row]) -> Icon:
        """The roll with most different faces, since it shows best what does not matter."""
        rolls = (cast(tuple[int, ...], row.args[self.position]) for row in group)
        best = max(rolls, key=lambda roll: (len(set(roll)), roll == tuple(sorted(roll))))
        return figures.roll(cast(c.Dice, self.dice), best)

    def _situations(self) -> Iterator[tuple[str, list[Row]]]:
        """All rolls, for each position tried and each value of the table's other parameters."""
        first = self._tried(self.gallery.opening)
        if first is None:
            return
        most = max(1, min(_POSITIONS, _WORK // len(first.rows)))
        most = 2 if most == 1 and len(first.rows) <= 2 * _WORK else most
        cells = [cell for variable in first.reads for cell in variable.cells]
        seen = {tuple(first.state[cell] for cell in cells): first.state}
        for state in _played(self.gallery) if cells else ():
            if len(seen) < most:
                seen.setdefault(tuple(state[cell] for cell in cells), state)
        for state in seen.values():
            found = first if state is first.state else cast(Distribution, self._tried(state))
            by_others: dict[tuple[Value, ...], list[Row]] = {}
            for row in found.rows:
                others = row.args[: self.position] + row.args[self.position + 1 :]
                by_others.setdefault(others, []).append(row)
            for others, rolls in by_others.items():
                yield self._told(found, others), rolls

    def _told(self, found: Distribution, others: Sequence[Value]) -> str:
        """Such as "round 2", if a few named numbers say which position this is, or else nothing."""
        parameters = [p for position, p in enumerate(self.function.parameters) if position != self.position]
        scalars = [v for v in found.reads if not v.indexes and v.name not in self.rules.stack.scopes.private]
        is_plain = all(v.type.kind == "number" for v in scalars) and all(p.type.title for p in parameters)
        if not is_plain or len(scalars) < len(found.reads):
            return ""
        values = [terms.numbered(v, p.type) for v, p in zip(others, parameters, strict=True)]
        names = (terms.declared(self.rules, v.name) for v in scalars)
        pairs = zip(names, scalars, strict=True)
        return listed(
            [*values, *(say("{kind} {number}", kind=name, number=found.state[v.offset]) for name, v in pairs)]
        )


def at_times(when: str) -> str:
    return say("for {when}", when=when) if when else say("only at times")


def live_cases(rules: Rules, entry: Entry) -> Mapping[str, CasePart]:
    """Those that the options leave, with `otherwise` last."""
    live = [(name, case) for name, case in entry.cases.items() if case.node.place in rules.live_lines]
    return dict(sorted(live, key=lambda pair: pair[1].node.condition is None))


def _by_value(rows: Sequence[Row]) -> dict[Value, list[Row]]:
    """From the highest value down. A roll that faults has none."""
    groups: dict[Value, list[Row]] = {}
    for row in rows:
        if not isinstance(row.value, c.Fault):
            groups.setdefault(row.value, []).append(row)
    return dict(sorted(groups.items(), reverse=True))


@functools.lru_cache(maxsize=1)
def _played(gallery: figures.Gallery) -> list[State]:
    machine = gallery.machine
    return [state for state, _ in states.sample(machine, 1500) if not _is_over(gallery, state)]


def _is_over(gallery: figures.Gallery, state: State) -> bool:
    try:
        return bool(gallery.machine.finished(state, state))
    except c.Fault:
        return True
