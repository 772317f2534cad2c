"""Monte Carlo estimates of a game's results and length."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Sequence
from dataclasses import dataclass

from rulespec.errors import did_you_mean, error
from rulespec.ir import types
from rulespec.ir.program import Program
from rulespec.reporting import Progress, silent
from rulespec.runtime.autoplay import STOPPED, Autoplay
from rulespec.runtime.review import what_is_wrong
from rulespec.runtime.traces import trace_json
from rulespec.simulation.batches import Batches
from rulespec.simulation.lookahead import plan_for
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
    max_steps: int = MAX_STEPS,
    progress: Progress | None = None,
) -> Simulation:
    """Play `games` games on `jobs` cores. One seed gives the same games, whatever the engine or the cores.

    `play` is `random` or `lookahead`, or one of those for each player in turn. Raises `RulesError` on
    arguments that do not fit.
    """
    settings = Settings(games, seed, jobs, engine, play, max_steps)
    return run(rules, settings, Tally(len(rules.game.outcomes)), progress)


def run(rules: Program, settings: Settings, tally: Tally, progress: Progress | None) -> Simulation:
    progress = progress or silent
    jobs = min(settings.jobs or cores(), cores())
    plan, notes = plan_for(rules.game, settings.play, jobs, progress)
    progress(f"{rules.title}: getting ready")
    batches = Batches(plan, settings.engine, jobs)
    if batches.fallback:
        notes.append(f"The interpreter played these games, more slowly, because {batches.fallback}.")
    started, stopped = time.perf_counter(), False
    with contextlib.closing(batches.play(settings.seed, settings.games, settings.max_steps)) as played:
        for rows in played:
            tally.add(rows)
            stopped = rows[-1, 0] == STOPPED
            left = (time.perf_counter() - started) * (settings.games / tally.games - 1)
            progress(f"{rules.title}: {tally.games:,} of {settings.games:,} games, about {left:,.0f} s to go")
    seconds = time.perf_counter() - started
    steps, *spreads = tally.spreads
    results = {
        name: spread.figure(types.alike(result.body.type, types.BOOL))
        for (name, result, _), spread in zip(rules.game.outcomes, spreads, strict=True)
    }
    stop = _stop(rules, batches.autoplay, settings.seed, tally.games) if stopped else None
    return Simulation(
        rules.title,
        tally.games,
        tally.unfinished,
        seconds,
        batches.engine,
        steps.figure(False),
        results,
        stop,
        tuple(notes),
    )


def _stop(rules: Program, autoplay: Autoplay, seed: int, game: int) -> Stop:
    steps = list(autoplay.steps(seed, game - 1))
    situation = autoplay.machine.following(steps[-1].after)
    return Stop(game, situation.broken, what_is_wrong(situation), trace_json(rules, steps))
