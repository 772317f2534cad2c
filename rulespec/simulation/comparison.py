"""Compares games under common random numbers, with Bonferroni intervals for their differences."""

from __future__ import annotations

import csv
import io
import math
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rulespec.errors import error
from rulespec.ir import history
from rulespec.ir.program import Program
from rulespec.reporting import Progress, silent
from rulespec.simulation import monte_carlo
from rulespec.simulation.monte_carlo import GAMES, MAX_STEPS, Settings, Simulation
from rulespec.simulation.pace import MINUTES
from rulespec.simulation.tally import FEWEST_GAMES, RISK, Estimate, Tally, as_float, critical_value


@dataclass(frozen=True)
class Difference:
    """How far a figure of `game` is above the first game's. `result` is None for the steps.

    All the intervals of one comparison hold together with 95% confidence, so a long list of results
    does not throw up false ones. A difference is `real` if its interval leaves out 0.
    """

    game: str
    result: str | None
    figure: Estimate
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

    @cached_property
    def in_order(self) -> list[str | None]:
        """The `results` as they are shown: the minutes first."""
        return sorted(self.results, key=lambda name: name != MINUTES)

    def figure(self, game: str, result: str | None) -> Estimate | None:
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
        csv.writer(text).writerows(map(_no_formula, row) for row in self._rows())
        return text.getvalue()

    def _rows(self) -> Iterator[list[object]]:
        head = (
            "game result games unfinished mean stderr low high difference difference_low difference_high real"
        )
        yield [*head.split()]
        for game, run in self.runs.items():
            for result in self.results:
                if own := self.figure(game, result):
                    found = self.difference(game, result)
                    gap = found.figure if found else Estimate(None)
                    played = [game, result or "steps", run.games, run.unfinished]
                    gaps = [gap.mean, gap.low, gap.high, str(found.real).lower() if found else None]
                    yield [*played, own.mean, own.stderr, own.low, own.high, *gaps]


def _no_formula(cell: object) -> object:
    """Text that a spreadsheet might run gets a `'` before it. Numbers are no text, so they keep their sign.

    A spreadsheet may skip spaces and unseen characters, and read a full-width sign as the plain one.
    Where the comma is the decimal sign, it starts a new cell at each `;`.
    """
    if not isinstance(cell, str):
        return cell
    return ";".join(f"'{piece}" if _starts_formula(piece) else piece for piece in cell.split(";"))


def _starts_formula(text: str) -> bool:
    seen = (x for x in unicodedata.normalize("NFKC", text) if x.isprintable() and x not in ' "')
    return text.startswith(("\t", "\r", "\n")) or next(seen, "") in ("=", "+", "-", "@")


def compare(
    *rules: Program | Sequence[Program] | Mapping[str, Program],
    games: int = GAMES,
    seed: int = 0,
    jobs: int | None = None,
    engine: str = "native",
    play: str | Sequence[str] = "random",
    how_often: str | Sequence[str] = (),
    max_steps: int = MAX_STEPS,
    progress: Progress | None = None,
) -> Comparison:
    """Measure games against the first. Give them one by one, in a list, or by name; titles serve as names.

    Each game gets the very figures of `simulate`. One in which play stops is not compared.
    """
    settings, named = Settings(games, seed, jobs, engine, play, max_steps, how_often), _named(rules)
    # A house rule may bring a `possible` that the other games lack.
    anywhere = {name for own in named.values() for name in history.possibles(own.game)}
    ready = {}
    for name, own in named.items():
        lacking = anywhere - history.possibles(own.game).keys()
        wanted = [each for each in history.listed(how_often) if each not in lacking]
        ready[name] = monte_carlo.Simulator(own, replace(settings, how_often=wanted), grouped=True)
    runs = {name: simulator.run(progress or silent) for name, simulator in ready.items()}
    tallies = {name: simulator.tally for name, simulator in ready.items()}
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
            return Difference(name, result, Estimate(mean, is_chance=is_chance), False)
        columns = [
            1 if result is None else 2 + list(runs[own].results).index(result) for own in (first, name)
        ]
        stderr, groups = _paired_error(tallies[first], tallies[name], *columns)
        reach = stderr * critical_value(RISK / 2 / len(pairs), groups)
        figure = Estimate(mean, stderr, as_float(mean - reach), as_float(mean + reach), is_chance)
        return Difference(name, result, figure, abs(mean) > reach)

    return Comparison(runs, tuple(difference(*pair) for pair in pairs))


def _named(given: Sequence[Program | Sequence[Program] | Mapping[str, Program]]) -> dict[str, Program]:
    found: dict[str, Program] = {}
    for group in given:
        games = group.values() if isinstance(group, Mapping) else group
        listed = list(games) if isinstance(games, Iterable) else [games]
        if not all(isinstance(rules, Program) for rules in listed):
            raise error("usage", "only loaded games can be compared", hint="get each from `rulespec.load`")
        names = group if isinstance(group, Mapping) else [own.title for own in listed]
        for name, rules in zip(names, listed, strict=True):
            found[f"{name} ({len(found) + 1})" if name in found else name] = rules
    if len(found) < 2:
        raise error("usage", "it takes two games or more to compare")
    return found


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
