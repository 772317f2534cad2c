"""The positions in which two games' rolls are compared, and words for those in which they differ."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from rulespec.ir import core as c
from rulespec.ir import traversal, types
from rulespec.ir.types import Type, Value
from rulespec.runtime.loop import opening, play, uniformly
from rulespec.runtime.machine import Machine
from rulespec.runtime.pygen import Translator
from rulespec.runtime.seeded import SeededChance

_SAMPLE_STEPS = 4000
_MOST_SAMPLED = 200
_MOST_VALUES = 8
_SOMETIMES = "the position calls for it"


@dataclass(frozen=True)
class Factor:
    """A cell of the state, or an argument, on which a roll's worth depends."""

    name: str
    type: Type = field(compare=False)
    argument: bool = False


Setting = Mapping[Factor, Value]
# A setting, and a state of each game that has it.
Trial = tuple[Setting, c.State, c.State]


def settings(
    old: c.Game, new: c.Game, old_factors: Sequence[Factor], new_factors: Sequence[Factor], most: int
) -> tuple[list[Trial], bool]:
    """At most `most` settings that both games allow before their finish, and whether those are all."""
    factors = list(dict.fromkeys([*new_factors, *old_factors]))
    sizes = [types.size(factor.type) for factor in factors]
    exact = math.prod(size or math.inf for size in sizes) <= most
    found: Iterator[Setting]
    if exact:
        values = itertools.product(*(types.values(factor.type) for factor in factors))
        found = (dict(zip(factors, chosen, strict=True)) for chosen in values)
    else:
        found = _sample(new, factors, min(most, _MOST_SAMPLED))
    before, after = _Placer(old, old_factors, factors), _Placer(new, new_factors, factors)
    trials = []
    for setting in found:
        old_state, new_state = before.state(setting), after.state(setting)
        if old_state is not None and new_state is not None:
            trials.append((setting, old_state, new_state))
    return trials, exact


class _Placer:
    """Puts a setting into one game's opening state."""

    def __init__(self, game: c.Game, own: Sequence[Factor], factors: Sequence[Factor]) -> None:
        cells = {name: cell for cell, name in enumerate(game.cell_names)}
        self.cells = {f: cells[f.name] for f in factors if not f.argument and f.name in cells}
        self.types: dict[Factor, Type] = {f: game.cell_types[cell] for f, cell in self.cells.items()}
        self.types |= {factor: factor.type for factor in own}
        self.opening = opening(game).state
        self.finished = Translator().expression(game.finish)
        # The rest of the state is only the opening's, so it must have no say in the finish.
        ending = {cell for variable in traversal.effects(game.finish).reads for cell in variable.cells}
        self.knows_finish = ending <= set(self.cells.values())

    def state(self, setting: Setting) -> c.State | None:
        if not all(types.contains(type_, setting[factor]) for factor, type_ in self.types.items()):
            return None
        cells: list[Value] = list(self.opening)
        for factor, cell in self.cells.items():
            cells[cell] = setting[factor]
        state = tuple(value for value in cells if isinstance(value, int))
        with contextlib.suppress(c.Fault):
            if self.knows_finish and self.finished(state, state):
                return None
        return state


def _sample(game: c.Game, factors: Sequence[Factor], most: int) -> Iterator[Setting]:
    """Settings from random play, spread over its length."""
    cells = {name: cell for cell, name in enumerate(game.cell_names)}
    chance = SeededChance(0)

    def value(factor: Factor, state: c.State) -> Value:
        if not factor.argument and factor.name in cells:
            return state[cells[factor.name]]
        first, size = types.first(factor.type), types.size(factor.type) or 30
        if isinstance(factor.type, types.Scalar) and factor.type.kind == "number" and not factor.type.only:
            return first + chance.below(size) if isinstance(first, int) else first
        return types.values(factor.type)[chance.below(size)] if size <= _SAMPLE_STEPS else first

    seen = list(dict.fromkeys(tuple(value(f, state) for f in factors) for state in _states(game, chance)))
    for chosen in seen[:: math.ceil(len(seen) / most)]:
        yield dict(zip(factors, chosen, strict=True))


def _states(game: c.Game, chance: SeededChance) -> Iterator[c.State]:
    machine = Machine(game)
    games = (play(machine, chance, uniformly(chance.below), record=False) for _ in itertools.count())
    played = itertools.islice(itertools.chain.from_iterable(games), _SAMPLE_STEPS)
    return itertools.chain(
        [opening(game).state], (step.state for step, situation in played if situation.goes_on)
    )


def describe(chosen: Sequence[Setting], every: Sequence[Setting], exact: bool) -> str:
    """Words for some of the settings, such as "round is 2 to 6", or none for all of them."""
    if len(chosen) == len(every):
        return ""
    taken = {factor: {setting[factor] for setting in chosen} for factor in chosen[0]}
    # Keep only the factors that are needed to tell the chosen settings from the rest.
    for factor in reversed(list(taken)):
        rest = {other: values for other, values in taken.items() if other != factor}
        if _fitting(rest, every) == _fitting(taken, every):
            taken = rest
    if _fitting(taken, every) != len(chosen) or len(taken) > 3:
        return _SOMETIMES
    if not exact and any(types.size(factor.type) is None for factor in taken):
        return _SOMETIMES
    phrases = [_phrase(factor, sorted(values)) for factor, values in taken.items()]
    return " and ".join(phrases) if all(phrases) else _SOMETIMES


def _fitting(taken: Mapping[Factor, set[Value]], every: Sequence[Setting]) -> int:
    return sum(all(setting[factor] in values for factor, values in taken.items()) for setting in every)


def _phrase(factor: Factor, values: Sequence[Value]) -> str:
    runs: list[list[Value]] = []
    counts = isinstance(factor.type, types.Scalar) and factor.type.kind == "number"
    for value in values:
        if counts and runs and isinstance(value, int) and runs[-1][-1] == value - 1:
            runs[-1].append(value)
        else:
            runs.append([value])
    words = []
    for run in runs:
        shown = [types.show(value, factor.type) for value in run]
        words += [f"{shown[0]} to {shown[-1]}"] if len(run) > 2 else shown
    if len(words) > _MOST_VALUES:
        return ""
    return f"{factor.name} is " + " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
