"""Tests whether two blocks of statements, or two extensions of a def, commute, by guided fuzzing.

It starts from the position after setup, and changes the arguments, draws and cells that the blocks read.
A change that makes their conditions come out in a new way is kept and changed further, which leads to rare
rolls. A difference found is real for that position; finding none proves nothing.
"""

from __future__ import annotations

import contextlib
import itertools
import random
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

from rulespec.ir import core as c
from rulespec.ir import traversal, types
from rulespec.ir.evaluator import Evaluator, Locals, TooMuchWork
from rulespec.ir.types import ListType, Type, Value

# This runs whenever a game is loaded, so it has a fraction of a second.
_WORK = 500_000
_PATIENCE = 200
_FEW = 12
_MOST_CELLS = 200


@dataclass(frozen=True)
class Orders:
    """`head` runs before the other two. `guard` is that of the rule or move, if this is one.

    For a def there are no blocks, but its `values` in the order given and in the other.
    """

    parameters: tuple[c.Local, ...]
    guard: c.Function | None
    head: c.Block
    first: c.Block
    second: c.Block
    in_setup: bool
    values: tuple[c.Function, ...] = ()


@dataclass(frozen=True)
class Difference:
    """A cell's last value, or with no cell that of the def, in the order given and in the other."""

    cell: int | None
    values: tuple[Value, Value]


# The chosen value of each cell (by its number), parameter (by its local) and draw.
Choices = dict[Hashable, Value]


def find_difference(game: c.Game, orders: Orders) -> Difference | None:
    with contextlib.suppress(TooMuchWork):
        return _Search(game, orders).run()
    return None


class _Runner(Evaluator):
    """Runs statements. `open` collects what could be chosen otherwise, `seen` how conditions came out."""

    def __init__(self, start: Sequence[int], choices: Choices, work: int) -> None:
        self.cells = [cast(int, choices.get(cell, value)) for cell, value in enumerate(start)]
        super().__init__(self.cells, tuple(self.cells), work)
        self.choices = choices
        self.open: dict[Hashable, dict[Hashable, Type]] = {}
        self.seen: set[tuple[object, bool]] = set()
        self.part = ""
        self.drawn: Counter[tuple[str, c.Draw]] = Counter()

    def value(self, expr: c.Expr, env: Locals) -> Any:
        found = super().value(expr, env)
        if isinstance(expr, c.Op) and isinstance(found, bool):
            self.seen.add((expr, found))
        elif isinstance(expr, c.Read):
            cell = expr.variable.cell([Evaluator.value(self, index, env) for index in expr.indexes])
            self.open.setdefault(expr.variable, {})[cell] = expr.variable.type
        return found

    def choose(self, key: Hashable, type_: Type) -> Value:
        self.open[key] = {key: type_}
        return self.choices.get(key, types.first(type_))

    def store(self, cell: int, value: int) -> None:
        super().store(cell, value)
        self.seen.add((self.part, True))

    def takes(self, branch: c.If, env: Locals) -> bool:
        self.seen.add((branch, taken := super().takes(branch, env)))
        return taken

    def draw(self, draw: c.Draw, env: Locals) -> Value:
        # Each block gets the same draws in either order.
        self.drawn[self.part, draw] += 1
        key = (self.part, draw, self.drawn[self.part, draw])
        if isinstance(draw, c.Roll):
            return self.choose(key, draw.dice.type)
        if isinstance(draw, c.Shuffle):
            turn = cast(int, self.choose(key, types.number(0, len(draw.values) - 1)))
            return draw.values[turn:] + draw.values[:turn]
        fitting = [value for value in draw.values if self.value(draw.where, {**env, draw.local: value})]
        if not fitting:
            raise c.Fault(draw.empty, ())
        wanted = self.choose(key, draw.local.type)
        return wanted if wanted in fitting else fitting[0]


class _Search:
    def __init__(self, game: c.Game, orders: Orders) -> None:
        self.game, self.orders = game, orders
        self.random = random.Random(0)
        self.work = _WORK
        self.pending: list[Iterator[Choices]] = [iter([{}])]
        self.kept: list[tuple[Choices, _Runner]] = []
        self.known: set[object] = set()
        self.idle = 0
        code = (*orders.first, *orders.second, *orders.values)
        nodes = traversal.walk(*code, *([orders.guard] if orders.guard else []))
        named = {n.value for n in nodes if isinstance(n, c.Const) and isinstance(n.value, int)}
        self.numbers = sorted({number + near for number in named | {1, 3} for near in (-1, 0, 1)})
        playing = traversal.effects(*traversal.play_roots(game))
        self.changing = frozenset() if orders.in_setup else playing.writes
        self.read = traversal.effects(*code).reads
        # Other invariants tie these cells to ones that the search leaves alone, and would rule out too much.
        self.invariants = [
            claim.condition
            for claim in game.claims
            if claim.kind == "invariant"
            and not claim.is_note
            and traversal.effects(claim.condition).reads <= self.read
        ]
        setup = _Runner(game.start, {}, _WORK)
        with contextlib.suppress(c.Fault):
            setup.run(() if orders.in_setup else game.setup.procedure.body, {})
        self.start = setup.cells

    def run(self) -> Difference | None:
        while (choices := self._next()) is not None:
            runner, difference = self._compare(choices)
            if not difference:
                self._learn(choices, runner)
            elif self._could_arise(choices):
                return difference
        return None

    def _next(self) -> Choices | None:
        """The neighbours of the latest find come first. After all those, it tries at random for a while."""
        while self.pending:
            for choices in self.pending[-1]:
                return choices
            self.pending.pop()
        self.idle += 1
        if self.idle > _PATIENCE:
            return None
        choices, runner = self.random.choice(self.kept)
        groups = self._groups(runner)
        for group in self.random.sample(groups, min(len(groups), 3)):
            choices = self.random.choice(list(self._changes(choices, group)))
        return choices

    def _learn(self, choices: Choices, runner: _Runner) -> None:
        # What the second block meets counts anew once the first has acted, and the other way round.
        acted = frozenset(part for part in ("first", "second") if (part, True) in runner.seen)
        found = {(acted, outcome) for outcome in runner.seen} | {acted}
        if not found <= self.known:
            self.known |= found
            self.kept.append((choices, runner))
            self.idle = 0
            self.pending.append(self._neighbours(choices, runner))

    def _compare(self, choices: Choices) -> tuple[_Runner, Difference | None]:
        if self.orders.values:
            return self._compare_values(choices)
        one, done = self._play(choices, ("first", "second"))
        if done and {("first", True), ("second", True)} & one.seen:
            other, done = self._play(choices, ("second", "first"))
            for cell, values in enumerate(zip(one.cells, other.cells, strict=True)) if done else ():
                if values[0] != values[1]:
                    return one, Difference(cell, values)
        return one, None

    def _compare_values(self, choices: Choices) -> tuple[_Runner, Difference | None]:
        runner, found = _Runner(self.start, choices, self.work), None
        args = [runner.choose(parameter, parameter.type) for parameter in self.orders.parameters]
        with contextlib.suppress(c.Fault):
            one, other = (runner.call(function, args) for function in self.orders.values)
            found = None if one == other else Difference(None, (one, other))
        self.work = max(1, runner.work - len(self.start) // 4)
        return runner, found

    def _play(self, choices: Choices, parts: Sequence[str]) -> tuple[_Runner, bool]:
        """The run, and whether it got to its end. A fault is for `check` to report."""
        orders = self.orders
        runner = _Runner(self.start, choices, self.work)
        args = [runner.choose(parameter, parameter.type) for parameter in orders.parameters]
        done = False
        with contextlib.suppress(c.Fault):
            if not orders.guard or runner.call(orders.guard, args):
                runner.part = "head"
                env = runner.run(orders.head, dict(zip(orders.parameters, args, strict=True)))
                for runner.part in parts:
                    runner.run(orders.first if runner.part == "first" else orders.second, env)
                done = True
        self.work = max(1, runner.work - len(self.start) // 4)
        return runner, done

    def _could_arise(self, choices: Choices) -> bool:
        if not any(isinstance(key, int) for key in choices):
            return True
        runner = _Runner(self.start, choices, _WORK)
        try:
            return not runner.value(self.game.finish, {}) and all(
                runner.value(invariant, {}) for invariant in self.invariants
            )
        except c.Fault:
            return False

    def _groups(self, runner: _Runner) -> list[dict[Hashable, Type]]:
        return [
            group
            for owner, group in runner.open.items()
            if not isinstance(owner, c.Variable) or owner in self.changing
        ]

    def _neighbours(self, choices: Choices, runner: _Runner) -> Iterator[Choices]:
        """A change to each group in turn, starting with what was read last.

        State that only `head` reads waits until the rest is done: a long head would use up all the work.
        """
        aside = [g for v, g in runner.open.items() if isinstance(v, c.Variable) and v not in self.read]
        for later in (False, True):
            groups = [group for group in reversed(self._groups(runner)) if (group in aside) == later]
            for turn in itertools.zip_longest(*(self._changes(choices, group) for group in groups)):
                yield from filter(None, turn)

    def _changes(self, choices: Choices, group: dict[Hashable, Type]) -> Iterator[Choices]:
        """A group is one argument or draw, or the cells of one variable."""
        first = next(iter(group))
        for variable in self.game.variables if isinstance(first, int) else ():
            if first in variable.cells and 1 < len(variable.cells) <= _MOST_CELLS:
                for _ in range(2):
                    yield choices | {cell: self._any(variable.type) for cell in variable.cells}
        singles = [
            (key, value)
            for key, type_ in self.random.sample(list(group.items()), min(len(group), _FEW))
            for value in self._others(choices.get(key, types.first(type_)), type_)
        ]
        for key, value in self.random.sample(singles, min(len(singles), 6 if len(group) > 1 else 40)):
            yield choices | {key: value}

    def _others(self, value: Value, type_: Type) -> list[Value]:
        """For a roll: each die changed by itself, and all the dice alike."""
        if not isinstance(type_, ListType):
            return list(self._likely(type_))
        items = cast(tuple[Value, ...], value)
        alike: list[Value] = [(other,) * len(items) for other in self._others(items[0], type_.item)]
        return alike + [
            (*items[:place], other, *items[place + 1 :])
            for place, item in enumerate(items)
            for other in self._others(item, type_.item)
        ]

    def _any(self, type_: types.Scalar) -> Value:
        return self.random.choice(list(self._likely(type_)))

    def _likely(self, type_: types.Scalar) -> Iterator[Value]:
        """Every value of a small type; of a large one, those near the numbers that the blocks name."""
        size = types.size(type_)
        if size is not None and (size <= _FEW or type_.only or type_.kind != "number"):
            yield from types.values(type_)
        else:
            low = cast(int, types.first(type_))
            yield from (number for number in self.numbers if types.contains(type_, number))
            yield from (low + self.random.randrange(size or 50) for _ in range(4))
