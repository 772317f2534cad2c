"""Compares games under common random numbers, with Bonferroni intervals for their differences."""

from __future__ import annotations

import csv
import io
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rulespec.ir.program import Program
from rulespec.simulation import monte_carlo
from rulespec.simulation.monte_carlo import Settings, Simulation
from rulespec.simulation.tally import Figure, Tally, as_float, critical_value

# With fewer games than this the error is itself too uncertain to call anything real.
FEWEST_GAMES = 30
_RISK = 0.05


@dataclass(frozen=True)
class Difference:
    """How far a figure of `game` is above the first game's. `result` is None for the steps.

    All the intervals of one comparison hold together with 95% confidence, so a long list of results
    does not throw up false ones. A difference is `real` if its interval leaves out 0.
    """

    game: str
    result: str | None
    figure: Figure
    real: bool

    @property
    def name(self) -> str:
        return self.result or "steps"

    def to_json(self) -> dict[str, object]:
        figure = self.figure
        ends = {"mean": figure.mean, "stderr": figure.stderr, "low": figure.low, "high": figure.high}
        return {"game": self.game, "result": self.name, **ends, "real": self.real}


@dataclass(frozen=True)
class Comparison:
    """`runs` are by name, the first being the one that the rest are measured from."""

    runs: dict[str, Simulation]
    differences: tuple[Difference, ...]

    @cached_property
    def results(self) -> list[str | None]:
        """None, for the steps, and then every result that any of the games has."""
        return [None, *dict.fromkeys(name for run in self.runs.values() for name in run.results)]

    def figure(self, game: str, result: str | None) -> Figure | None:
        return self.runs[game].steps if result is None else self.runs[game].results.get(result)

    def difference(self, game: str, result: str | None) -> Difference | None:
        return self._by_name.get((game, result))

    @cached_property
    def _by_name(self) -> dict[tuple[str, str | None], Difference]:
        return {(each.game, each.result): each for each in self.differences}

    def to_json(self) -> dict[str, object]:
        return {
            "games": [{"name": name, **run.to_json()} for name, run in self.runs.items()],
            "differences": [difference.to_json() for difference in self.differences],
        }

    def to_csv(self) -> str:
        text = io.StringIO()
        csv.writer(text).writerows(self._rows())
        return text.getvalue()

    def _rows(self) -> Iterator[list[object]]:
        head = (
            "game result games unfinished mean stderr low high difference difference_low difference_high real"
        )
        yield [*head.split()]
        for game, run in self.runs.items():
            # A spreadsheet would take such a name for a formula.
            name = f"'{game}" if game.startswith(("=", "+", "-", "@")) else game
            for result in self.results:
                if own := self.figure(game, result):
                    found = self.difference(game, result)
                    gap = found.figure if found else Figure(None)
                    yield [
                        *(
                            name,
                            result or "steps",
                            run.games,
                            run.unfinished,
                            own.mean,
                            own.stderr,
                            own.low,
                            own.high,
                        ),
                        *(gap.mean, gap.low, gap.high, str(found.real).lower() if found else None),
                    ]


def compare(games: Mapping[str, Program], settings: Settings, progress: Callable[[str], None]) -> Comparison:
    """Each game gets the very figures of `simulate`. One in which play stops is not compared."""
    tallies = {name: Tally(len(rules.game.outcomes), grouped=True) for name, rules in games.items()}
    runs = {name: monte_carlo.run(rules, settings, tallies[name], progress) for name, rules in games.items()}
    first, *others = runs
    base = runs[first]
    pairs = [
        (name, result)
        for name in others
        if all(run.finished and not run.stop for run in (base, runs[name]))
        for result in (None, *(shared for shared in base.results if shared in runs[name].results))
    ]
    plain = Comparison(runs, ())

    def difference(name: str, result: str | None) -> Difference:
        a, b = plain.figure(first, result), plain.figure(name, result)
        assert a and b and a.mean is not None and b.mean is not None
        mean, is_chance = as_float(b.mean - a.mean), a.is_chance and b.is_chance
        if min(base.finished, runs[name].finished) < FEWEST_GAMES:
            return Difference(name, result, Figure(mean, is_chance=is_chance), False)
        columns = [
            1 if result is None else 2 + list(runs[own].results).index(result) for own in (first, name)
        ]
        stderr, groups = _paired_error(tallies[first], tallies[name], *columns)
        reach = stderr * critical_value(_RISK / 2 / len(pairs), groups)
        figure = Figure(mean, stderr, as_float(mean - reach), as_float(mean + reach), is_chance)
        return Difference(name, result, figure, abs(mean) > reach)

    return Comparison(runs, tuple(difference(*pair) for pair in pairs))


def _paired_error(a: Tally, b: Tally, a_column: int, b_column: int) -> tuple[float, int]:
    """The standard error of a difference of means, and the number of groups that it rests on.

    Games of one number share their luck, so two runs are not independent. But groups of games are, and
    the error follows from how much each group pulls one mean away from the other.
    """
    pulls = []
    for tally, column in ((a, a_column), (b, b_column)):
        counts, sums = tally.groups[:, 0], tally.groups[:, column]
        pulls.append((sums - counts * sums.sum() / counts.sum()) / counts.sum())
    groups = int(np.count_nonzero(a.groups[:, 0] + b.groups[:, 0]))
    return math.sqrt(float(np.sum((pulls[1] - pulls[0]) ** 2)) * groups / (groups - 1)), groups
