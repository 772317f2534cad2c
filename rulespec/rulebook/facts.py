"""The box of facts: who plays, with what, and for how long."""

from __future__ import annotations

import contextlib
import functools
import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

from rulespec import deadline
from rulespec.cache import Cache, code_stamp
from rulespec.errors import RulesError
from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.language import capital, quoted, say, say_counted
from rulespec.lower.rules import Rules
from rulespec.reporting import Progress
from rulespec.rulebook import terms
from rulespec.rulebook.document import Box, Inline, Link, Printout, Strong, paragraph
from rulespec.simulation.pace import MINUTES, pace_of
from rulespec.syntax import tree as t

if TYPE_CHECKING:
    from rulespec.simulation.monte_carlo import Simulation

GAMES = 200
MAX_STEPS = 20_000


class Played(NamedTuple):
    """The book's own games: how many finished, passed the limit on steps, or got stuck, and three
    percentiles of the length of those that finished. Moves were made by a `strategy`, or else at random.
    """

    finished: int = 0
    unfinished: int = 0
    stuck: int = 0
    low: int = 0
    middle: int = 0
    high: int = 0
    strategy: str = ""


def facts(
    rules: Rules, needs: Sequence[str], printouts: Sequence[Printout], played: Played, can_end: bool = False
) -> list[Box]:
    """If it is proved that the game `can_end`, one that passed the limit was only long."""
    lines: dict[str, list[Inline]] = {}
    if players := _players(rules):
        lines[say("Players")] = [players]
    if dice := dice_line(rules):
        lines[say("You roll")] = [dice]
    if needs:
        lines[say("You need")] = [" ".join([needs[0], *map(capital, needs[1:])])]
    if printouts:
        lines[say("To print")] = [Link("; ".join(map(_counted, printouts)), "print.md"), "."]
    if played.finished:
        lines[say("Length")] = [" ".join(filter(None, _length(rules, played, can_end)))]
    blocks = tuple(paragraph(Strong(f"{label}:"), " ", *line) for label, line in lines.items())
    return [Box("facts", say("At a glance"), blocks)] if blocks else []


def dice_line(rules: Rules) -> str:
    dice = dict.fromkeys(terms.dice_words(rules, dice) for dice in terms.dice_rolled(rules))
    return "; ".join(dice) + "." * bool(dice)


def _counted(printout: Printout) -> str:
    copies = sum(sheet.copies for sheet in printout.shown)
    return printout.title + f" ({copies})" * (copies > 1)


def _players(rules: Rules) -> str:
    """From a type named Player, or else from who moves, or else from who can win."""
    kinds: list[object] = [rules.meaning(n) for n in rules.names("type") if terms.means_players(n)]
    if movers := [move.by.body.type for move in rules.game.moves if move.by]:
        kinds.append(types.hull(movers[0], movers[-1]) if len(set(movers)) <= 2 else None)
    kinds += [
        r.parameters[0].type for r in rules.game.results if r.name == "winner" and len(r.parameters) == 1
    ]
    counts = (types.size(kind) for kind in kinds if isinstance(kind, types.Scalar))
    count = next(filter(None, counts), None)
    return f"{count}." if count else ""


def _length(rules: Rules, played: Played, can_end: bool) -> Iterator[str]:
    low, middle, high = map(_about, (played.low, played.middle, played.high))
    if pace := pace_of(rules):
        yield say_counted("about {count} minute.", "about {count} minutes.", middle)
    elif unit := _own_unit(rules):
        yield say("about {count} {unit}.", count=middle, unit=unit)
    elif not rules.game.rules:
        yield say_counted("about {count} move.", "about {count} moves.", middle)
    else:
        yield say_counted("about {count} roll or move.", "about {count} rolls and moves.", middle)
    yield say("Nine games in ten take {low} to {high}.", low=low, high=high) if low != high else ""
    yield " ".join(rules.prose(MINUTES)) if pace else ""
    if played.strategy:
        name = quoted(terms.declared(rules, played.strategy))
        yield say(
            "A computer played {games} games to find this, in the way called {name}.", games=GAMES, name=name
        )
    elif rules.game.moves:
        yield say("A computer played {games} games to find this, with moves made at random.", games=GAMES)
    else:
        yield say("A computer played {games} games to find this.", games=GAMES)
    if played.unfinished and can_end:
        yield say("Of those, {count} were cut short, and could still have finished.", count=played.unfinished)
    elif played.unfinished:
        yield say("Of those, {count} did not finish.", count=played.unfinished)


def _own_unit(rules: Rules) -> str:
    """With `result length = turns`, a game says how its length is counted."""
    entry = rules.stack.named.get("length")
    node = entry.node if entry else None
    if not isinstance(node, t.Result) or node.parameters or not isinstance(node.value, t.Name):
        return ""
    is_number = types.alike(cast(c.Function, rules.meaning("length")).body.type, types.NUMBER)
    return terms.name_of(node.value.text) if is_number else ""


def _about(count: int) -> int:
    return round(count, 2 - len(str(count)))


def play(rules: Rules, progress: Progress) -> Played:
    """The games are always the same ones."""
    cache = Cache("books")
    texts = [file.text for file in rules.sources]
    key = json.dumps([code_stamp("."), texts, rules.options])
    if stored := cache.get(key):
        return Played(*json.loads(stored))
    try:
        with deadline.share(1 / 3):
            run, strategy = _simulated(rules, progress)
    except (RulesError, deadline.OutOfTime):
        return Played()
    found = Played(0, run.unfinished, int(bool(run.stop and run.stop.check == "never_stuck")))
    if run.finished and not run.stop:
        figure = (
            run.results[MINUTES] if run.pace else run.results["length"] if _own_unit(rules) else run.steps
        )
        low, middle, high = (figure.percentiles[rank] for rank in (5, 50, 95))
        found = Played(run.finished, run.unfinished, 0, low, middle, high, strategy)
    cache.put(key, json.dumps(found).encode())
    return found


def _simulated(rules: Rules, progress: Progress) -> tuple[Simulation, str]:
    """By the first strategy, unless it does not fit these rules or leaves games unfinished."""
    from rulespec.simulation.monte_carlo import simulate

    run = functools.partial(
        simulate, rules, games=GAMES, seed=0, jobs=1, max_steps=MAX_STEPS, progress=progress
    )
    for strategy in rules.names("strategy")[:1]:
        with contextlib.suppress(RulesError):
            if (found := run(play=strategy)).finished == GAMES:
                return found, strategy
    return run(), ""
