"""Writes a play as an `example` that passes when it is pasted into the rules."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from rulespec.errors import error
from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.ir.play import Step
from rulespec.ir.program import Program
from rulespec.runtime import expectations
from rulespec.runtime.loop import opening
from rulespec.runtime.review import Flaw
from rulespec.text import narration

_MOST_EXPECTED = 200
# Up to this many values get a line each. Beyond that, those of one array share lines of this width.
_FEW = 16
_WIDTH = 96
_WORD = re.compile(r"[^\s\[\](),]+")


class _Value(NamedTuple):
    """One value of a `state`, as an author writes it. A stored roll is one value in several cells."""

    state: str
    target: str
    shown: str
    cells: tuple[types.Value, ...]

    @property
    def test(self) -> str:
        return f"{self.target} == {self.shown}"


def as_example(
    rules: Program,
    steps: Sequence[Step],
    name: str,
    flaws: Sequence[Flaw],
    spelling: Mapping[str, str | None],
) -> str:
    """A step that faults cannot pass, so it is left as a comment, to put in once the rules are mended.

    `spelling` has the keys that are written otherwise in the example's file, with None if they cannot be.
    """
    game, writer = rules.game, _Writer(rules, spelling)
    lines = [*writer.settings(), *writer.givens(steps[0])]
    faults = isinstance(steps[-1].after, c.Fault)
    last = len(steps) - 1 - faults
    for number, step in enumerate(steps[: last + 1]):
        lines += [writer.do(step)] if number else []
        shown = [flaw for flaw in flaws if min(flaw.step, last) == number]
        cells = [expectations.behind_flaw(game, flaw.check, steps[flaw.step]) for flaw in shown]
        if number == last:
            cells.append(expectations.within_reach(game, steps))
        elif shown:
            lines.append(f"# Here the play breaks {' and '.join(f'`{flaw.check}`' for flaw in shown)}.")
        lines += writer.expects(step.state, itertools.chain(*cells)) if cells else []
    lines += [f"# Once the rules are mended, add: {writer.do(steps[-1])}"] if faults else []
    head = [f"# Shows a flaw, `{flaw.check}`: {flaw.message}" for flaw in flaws]
    body = [f"    {line}" for line in lines]
    return "\n".join([*head, f"example {_free_name(rules, name)}:", *body]) + "\n"


def as_regression(
    rules: Program, steps: Sequence[Step], check: str, spelling: Mapping[str, str | None], states: bool = True
) -> str:
    """A play that breaks a check, as it should go: with any step that faults, and expecting what is promised.

    So it passes once the rules are mended, if its steps are still legal. Unless it `states` an invariant, it
    only takes the steps.
    """
    writer = _Writer(rules, spelling)
    lines = [*writer.settings(), *writer.givens(steps[0]), *map(writer.do, steps[1:])]
    if states and check in rules.names("invariant", "note"):
        lines.append(f"expect {rules.phrase(check).text}")
    head = [f"# This play broke `{check}`. A line that starts with `>` here would tell it in the book."]
    body = [f"    {line}" for line in lines or ["expect true"]]
    return "\n".join([*head, f"example {_free_name(rules, check, 'the_case_of_')}:", *body]) + "\n"


class _Writer:
    def __init__(self, rules: Program, spelling: Mapping[str, str | None]) -> None:
        self.rules = rules
        self.spelling = spelling

    def settings(self) -> Iterator[str]:
        for name, option in self.rules.game.options.items():
            if name in self.rules.settings:
                yield f"set {self._spelt(name)} = {self._spelt(types.show(option.value, option.type))}"

    def givens(self, setup: Step) -> Iterator[str]:
        """An example's setup takes its first values, so what the trace drew instead is written in by hand."""
        start = _setup_state(opening(self.rules.game), "with the first value of each draw")
        drawn = _setup_state(setup, "in this trace")
        for first, value in zip(self._values(start), self._values(drawn), strict=True):
            if value != first:
                yield f"given {self._spelt(value.target)} = {self._spelt(value.shown)}"

    def do(self, step: Step) -> str:
        draws = [
            f"{d.local.name} = {self._spelt(types.show(value, d.local.type))}" for d, value in step.draws
        ]
        call = self._spelt(narration.call((step.action, step.args)))
        return f"do {call} with {', '.join(draws)}" if draws else f"do {call}"

    def expects(self, state: c.State, cells: Iterable[int]) -> list[str]:
        """The values in these cells, in the order of the file. Of too many, each state's first are kept."""
        values = list(self._values(state))
        # An array that is indexed by a roll has cells for faces that the dice lack, and these hold no value.
        holders = {cell: value for value in values for cell in value.cells}
        wanted = [v for v in dict.fromkeys(map(holders.get, cells)) if v and not self._unseen(v.test)]
        # The states take turns, so that one large array cannot crowd out the others.
        turns = {value.state: itertools.count() for value in wanted}
        kept = set(sorted(wanted, key=lambda value: next(turns[value.state]))[:_MOST_EXPECTED])
        lines: list[str] = []
        previous = None
        for value in filter(kept.__contains__, values):
            test = self._spelt(value.test)
            if len(kept) > _FEW and value.state == previous and len(f"{lines[-1]} and {test}") <= _WIDTH:
                lines[-1] += f" and {test}"
            else:
                lines.append(f"expect {test}")
            previous = value.state
        if left_out := len(wanted) - len(kept):
            lines.append(f"# To keep this short, it leaves out {left_out:,} more.")
        return lines or ["expect true"]

    def _values(self, state: c.State) -> Iterator[_Value]:
        numbers = tuple(range(len(state)))
        for variable in self.rules.game.variables:
            stored = self.rules.stored(variable.name)
            for (indexes, value), (_, at) in zip(
                stored.contents(state), stored.contents(numbers), strict=True
            ):
                target = c.indexed_name(variable.name, indexes, stored.indexes)
                cells = at if isinstance(at, tuple) else (at,)
                yield _Value(variable.name, target, types.show(value, stored.type), cells)

    def _unseen(self, code: str) -> list[str]:
        return [word for word in _WORD.findall(code) if self.spelling.get(word, word) is None]

    def _spelt(self, code: str) -> str:
        if unseen := self._unseen(code):
            message = f"an example of this play needs `{unseen[0]}`, which a `private` line keeps from it"
            symbol = self.rules.symbols.get(unseen[0])
            place = symbol.name_place if symbol else self.rules.asked[0].place
            raise error("no-example", message, place, "make that name public")
        return _WORD.sub(lambda word: self.spelling.get(word[0]) or word[0], code)


def _setup_state(step: Step, when: str) -> c.State:
    if isinstance(step.after, c.Fault):
        message = f"an example starts after setup, which goes wrong {when}: {step.after}"
        raise error("no-example", message, step.after.site.place, "mend setup first")
    return step.after


def _free_name(rules: Program, wanted: str, first: str = "replay_") -> str:
    """A name that nothing in the rules has. A trace is often named after a check, hence the first word."""
    stem = first + "".join(letter if f"a{letter}".isidentifier() else "_" for letter in wanted)
    taken = {word for source in rules.sources for word in re.findall(r"[^\s:,()]+", source.text)}
    names = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)
