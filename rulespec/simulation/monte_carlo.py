"""Monte Carlo estimates of a game's results and length."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Sequence
from dataclasses import dataclass

from rulespec.errors import did_you_mean, error
from rulespec.ir import history, types
from rulespec.ir.program import Program
from rulespec.reporting import Progress, silent
from rulespec.runtime.autoplay import STOPPED, Autoplay, Plan
from rulespec.runtime.review import what_is_wrong
from rulespec.runtime.seating import blame_strategy, seated
from rulespec.runtime.traces import trace_json
from rulespec.simulation.batches import Batches
from rulespec.simulation.fairness import Fairness, Families
from rulespec.simulation.lookahead import lookahead_for
from rulespec.simulation.pace import Pace, pace_of
from rulespec.simulation.tally import Estimate, Tally
from rulespec.workers import cores

GAMES = 10_000
MAX_STEPS = 100_000
ENGINES = ("native", "interpreter")
_MOST = 10**18


@dataclass(frozen=True)
class Stop:
    """The first game, counted from 1, in which play stopped. `check` names the flaw; `trace` shows it."""

    game: int
    check: str
    message: str
    trace: dict[str, object]


@dataclass(frozen=True)
class Simulation:
    """`games` were played, of which `unfinished` passed the limit on steps. Figures are of finished games.

    A game in which play stops ends the run, and is told in `stop`. `notes` say what did not go as asked.
    `fairness` has a verdict for each result with parameters. `pace` is that of the result `minutes`, if any.
    """

    title: str
    games: int
    unfinished: int
    seconds: float
    engine: str
    steps: Estimate
    results: dict[str, Estimate]
    stop: Stop | None = None
    notes: tuple[str, ...] = ()
    fairness: tuple[Fairness, ...] = ()
    pace: Pace | None = None

    @property
    def finished(self) -> int:
        return self.games - self.unfinished - (self.stop is not None)

    def to_json(self) -> dict[str, object]:
        found: dict[str, object] = {
            "game": self.title,
            "games": self.games,
            "unfinished": self.unfinished,
            "seconds": round(self.seconds, 6),
            "engine": self.engine,
            "steps": self.steps.to_json(),
            "results": {name: figure.to_json() for name, figure in self.results.items()},
            "notes": list(self.notes),
            "fairness": [verdict.to_json() for verdict in self.fairness],
            "pace": self.pace.to_json() if self.pace else None,
        }
        if stop := self.stop:
            found["stop"] = {"game": stop.game, "check": stop.check, "message": stop.message}
            found["trace"] = stop.trace
        return found


@dataclass(frozen=True)
class Settings:
    """The arguments of `simulate`, checked."""

    games: int = GAMES
    seed: int = 0
    jobs: int | None = None
    engine: str = "native"
    play: str | Sequence[str] = "random"
    max_steps: int = MAX_STEPS
    how_often: str | Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.engine not in ENGINES:
            raise error(
                "usage", f"there is no engine `{self.engine}`", hint=did_you_mean(self.engine, ENGINES)
            )
        jobs = 1 if self.jobs is None else self.jobs
        for what, number in (("games", self.games), ("jobs", jobs), ("steps", self.max_steps)):
            if not isinstance(number, int) or not 1 <= number <= _MOST:
                raise error("usage", f"the number of {what} must be a whole number from 1 to 10^18")


def simulate(
    rules: Program,
    *,
    games: int = GAMES,
    seed: int = 0,
    jobs: int | None = None,
    engine: str = "native",
    play: str | Sequence[str] = "random",
    how_often: str | Sequence[str] = (),
    max_steps: int = MAX_STEPS,
    progress: Progress | None = None,
) -> Simulation:
    """Play `games` games on `jobs` cores. One seed gives the same games, whatever the engine or the cores.

    `play` is `random`, `lookahead` or a strategy, or one of those for each player in turn. `how_often` names
    `possible` claims, whose chances join the results. Raises `RulesError` on arguments that do not fit.
    """
    settings = Settings(games, seed, jobs, engine, play, max_steps, how_often)
    return Simulator(rules, settings).run(progress or silent)


class Simulator:
    """Making one checks the settings against the rules, and plays nothing yet."""

    def __init__(self, rules: Program, settings: Settings, grouped: bool = False) -> None:
        self.rules, self.settings = rules, settings
        self._seating = seated(rules, settings.play, "lookahead")
        self._game = history.recording(self._seating.game, settings.how_often)
        self.tally, self._families = Tally(len(self._game.outcomes), grouped), Families(self._game)

    def run(self, progress: Progress) -> Simulation:
        rules, settings, tally = self.rules, self.settings, self.tally
        jobs, notes = min(settings.jobs or cores(), cores()), []
        if not rules.game.moves and self._seating.names != ("random",):
            notes.append(f"{rules.title} has no moves to choose, so every kind of player plays alike.")
        plan = Plan(self._game, lookahead_for(self._seating, jobs, progress))
        progress(f"{rules.title}: getting ready")
        batches = Batches(plan, settings.engine, jobs)
        if batches.fallback:
            notes.append(f"The interpreter played these games, more slowly, because {batches.fallback}.")
        started = time.perf_counter()
        stopped = self._play(batches, progress)
        seconds = time.perf_counter() - started
        steps, *spreads = tally.spreads
        results = {
            name: spread.figure(types.alike(result.body.type, types.BOOL))
            for (name, result, _), spread in zip(self._game.outcomes, spreads, strict=True)
        }
        return Simulation(
            rules.title,
            tally.games,
            tally.unfinished,
            seconds,
            batches.engine,
            steps.figure(False),
            results,
            self._stop(batches.autoplay) if stopped else None,
            tuple(notes),
            self._families.judged(),
            pace_of(rules),
        )

    def _play(self, batches: Batches, progress: Progress) -> bool:
        """Says whether play stopped in the last game."""
        settings, tally, started, stopped = self.settings, self.tally, time.perf_counter(), False
        with contextlib.closing(batches.play(settings.seed, settings.games, settings.max_steps)) as played:
            for rows in played:
                tally.add(rows)
                self._families.add(rows)
                stopped = rows[-1, 0] == STOPPED
                left = (time.perf_counter() - started) * (settings.games / tally.games - 1)
                done = f"{tally.games:,} of {settings.games:,} games"
                progress(f"{self.rules.title}: {done}, about {left:,.0f} s to go")
        return stopped

    def _stop(self, autoplay: Autoplay) -> Stop:
        steps = list(autoplay.steps(self.settings.seed, self.tally.games - 1))
        blame_strategy(self.rules.game, self._game, steps[-1].after)
        situation = autoplay.machine.following(steps[-1].after)
        return Stop(
            self.tally.games, situation.broken, what_is_wrong(situation), trace_json(self.rules, steps)
        )
