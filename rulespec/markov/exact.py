"""The odds of a game, by solving the Markov chain or stochastic game of all its states."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from rulespec.errors import error
from rulespec.ir import build, history, types
from rulespec.ir import core as c
from rulespec.ir.play import Step
from rulespec.ir.program import Program
from rulespec.markov.analysis import Analysis, Solved
from rulespec.markov.report import MoveValue, Odds, Stop
from rulespec.markov.solving.chain import chain_of
from rulespec.markov.solving.expectations import STOPS, TooRare
from rulespec.markov.solving.iterative_refinement import Stalled
from rulespec.markov.solving.sides import Aim, Sides, refusal, sides_of
from rulespec.markov.solving.strategy_iteration import Unbounded
from rulespec.markov.space import graph as g
from rulespec.markov.space.paths import Paths
from rulespec.markov.space.search import MAX_STATES, Engine, TooMany
from rulespec.reporting import Progress, silent
from rulespec.runtime import traces
from rulespec.runtime.machine import Machine
from rulespec.runtime.seating import Play, blame_strategy, seated
from rulespec.runtime.session import Session
from rulespec.text import narration

_SIMULATE = "use `rulespec simulate` to estimate its odds"


def odds(
    rules: Program | Session,
    *,
    play: Play = "random",
    maximise: str | None = None,
    minimise: str | None = None,
    how_often: str | Sequence[str] = (),
    max_states: int = MAX_STATES,
    progress: Progress | None = None,
) -> Odds:
    """Build every reachable state, and solve for the game's length and each result.

    Given a `Session`, it starts from the position there. `play` is `random`, `best` or a strategy, or one of
    those for each player. Best play is to be `winner`, or else to `maximise` or `minimise` a result.
    `how_often` names `possible` claims, whose chances join the results.
    Raises `RulesError` if the game has more than `max_states` states, or does not suit best play.
    """
    if max_states < 1:
        raise error("usage", "`max_states` must be 1 or more")
    if maximise is not None and minimise is not None:
        raise error("usage", "best play has one aim", hint="give `maximise` or `minimise`, but not both")
    aim = Aim(maximise, 1) if maximise is not None else None if minimise is None else Aim(minimise, -1)
    return work_out(rules, play, max_states, progress or silent, aim=aim, how_often=how_often)


def work_out(
    source: Program | Session,
    play: Play = "random",
    max_states: int = MAX_STATES,
    progress: Progress = silent,
    engine: Engine = "either",
    fractions: bool = True,
    aim: Aim | None = None,
    how_often: str | Sequence[str] = (),
) -> Odds:
    """`odds`, with a choice of methods, so that each can be held to the others."""
    rules, earlier = (source.rules, list(source.history())) if isinstance(source, Session) else (source, [])
    seating = seated(rules, play, "best")
    game = history.recording(_starting_after(seating.game, earlier), how_often)
    sides = None
    if "best" in seating.names:
        winner = rules.symbols.get("winner")
        sides = sides_of(replace(seating, game=game), aim, winner.name_place if winner else None)
    elif aim:
        raise error(
            "usage", f"only best play has an aim, and this is {seating} play", hint="add `--play best`"
        )
    solved = _solved(Analysis(game, sides, max_states, progress, engine, fractions))
    found, names = solved.figures, [name for name, _, _ in game.outcomes]
    return Odds(
        rules,
        str(seating),
        solved.graph.states,
        found.steps,
        dict(zip(names, found.results or [None] * len(names), strict=True)),
        found.unfinished,
        dict(_stops(rules, game, solved, earlier)),
        sides.aim.name if sides and sides.aim else None,
        _moves(game, solved, sides) if sides else (),
        tuple(_notes(game, solved, sides)),
    )


def _starting_after(game: c.Game, steps: Sequence[Step]) -> c.Game:
    if not steps:
        return game
    if isinstance(state := steps[-1].after, c.Fault):
        raise error("usage", f"there is no position to start from, because {narration.fault(state)}")
    stores = tuple(
        c.Store(
            v, tuple(map(build.const, at, v.indexes)), build.const(state[cell], v.type), game.setup.place, ""
        )
        for v in game.variables
        for at, cell in zip(v.positions(), v.cells, strict=True)
    )
    return replace(game, setup=replace(game.setup, procedure=c.Procedure("setup", (), stores)))


def _solved(analysis: Analysis) -> Solved:
    game = analysis.game
    try:
        return analysis.run()
    except TooMany as many:
        raise many.refusal(game, _SIMULATE) from None
    except MemoryError:
        raise TooMany("more states than fit in memory", "").refusal(game, _SIMULATE) from None
    except Unbounded:
        name = cast(Aim, cast(Sides, analysis.sides).aim).name
        message = f"`{name}` has no best value, since a player can gain by making play go on for ever"
        raise refusal(message, None, "choose another aim, or give the game a limit") from None
    except (Stalled, TooRare):
        message = f"the odds of {game.title} cannot be worked out to within 1e-9"
        hint = "its play lasts too long, or finishes too rarely; try smaller options"
        raise error("no-precise-odds", message, hint=hint) from None


def _stops(
    rules: Program, game: c.Game, solved: Solved, earlier: Sequence[Step]
) -> Iterator[tuple[str, Stop]]:
    """Each play is taken again under the rules as they were written."""
    graph, found, chosen = solved.graph, solved.figures, solved.best.chosen if solved.best else None
    if not found.stops:
        return
    paths = Paths(Machine(game), graph, chain_of(graph, chosen).links(), chosen)
    for name, chance in found.stops.items():
        steps = paths.play(paths.nearest(found.stopped_at[graph.ending[found.stopped_at] == STOPS[name]]))
        blame_strategy(rules.game, game, steps[-1].after)
        whole = [step.to_json() for step in (*earlier, *steps[bool(earlier) :])]
        yield name, Stop(chance, tuple(traces.replay(Machine(rules.game), whole)))


def _moves(game: c.Game, solved: Solved, sides: Sides) -> tuple[MoveValue, ...]:
    graph, best = solved.graph, solved.best
    if not best or not best.first_worth:
        return ()
    situation = Machine(game).situation(graph.store.state(g.FIRST_STATE))
    wanted = 1 if situation.players[0] == sides.players[0] else -1
    sign, player = sides.aim.sign if sides.aim else wanted, types.to_json(situation.players[0], sides.type)
    found = []
    for place, ((move, args), worth) in enumerate(zip(situation.enabled, best.first_worth, strict=True)):
        given = tuple(map(types.to_json, args, (parameter.type for parameter in move.parameters)))
        is_best = bool(best.chosen[graph.first_choice[g.FIRST_STATE] + place])
        value = MoveValue(move.name, given, narration.call((move, args)), player, sign * worth + 0.0, is_best)
        found.append((not is_best, 0 if is_best else -wanted * worth, place, value))
    return tuple(value for *_, value in sorted(found))


def _notes(game: c.Game, solved: Solved, sides: Sides | None) -> Iterator[str]:
    if sides:
        first, *second = (types.show(player, sides.type) for player in sides.players)
        if aim := sides.aim:
            own, other = ("high", "low")[:: aim.sign]
            rival = "".join(f", and player {name} as {other}" for name in second)
            yield f"Player {first} makes `{aim.name}` as {own} as it can be, on average{rival}."
        if any(n not in sides.weights for n in range(len(game.outcomes))):
            only = "Best play aims at nothing else" if aim else "Best play aims only at winning"
            instead = "" if aim else " For the best value of one, add `--maximise` or `--minimise`."
            yield f"{only}, so the other results are just what it happens to give.{instead}"
        yield "Every player sees the whole state, hidden cards too, but not the draws to come."
    if solved.cut_at:
        yield f"Totals were followed up to {solved.cut_at:,}. The error allows for plays that go higher."
