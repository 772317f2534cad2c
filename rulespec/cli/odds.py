"""`rulespec odds`: a game's results over all its states, or one table's distribution."""

from __future__ import annotations

import argparse
import math
from typing import TYPE_CHECKING

from rulespec.cli import arguments, console
from rulespec.cli.estimates import columns, wrapped
from rulespec.errors import error
from rulespec.output.single import occupant
from rulespec.reporting import counted

if TYPE_CHECKING:
    from rulespec.ir.program import Program
    from rulespec.markov.report import Odds, Stop
    from rulespec.markov.solving.expectations import Figure
    from rulespec.runtime.session import Session

_LONGEST_FRACTION = 45
_STEPS_TOLD = 12
_MOVES_TOLD = 12
_STOP_WORDS = {
    "endless": "play goes on for ever",
    "stuck": "play gets stuck",
    "clash": "two rules apply at once",
    "fault": "a rule goes wrong",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("game", metavar="GAME", help="a rules file, a name from `rulespec list`, or a trace to go on from")
    arguments.add_changes(parser)
    add("--play", metavar="PLAYER", help="`random` (the default), `best` or a strategy; or one for each seat")
    aims = parser.add_mutually_exclusive_group()
    aims.add_argument(
        "--maximise", "--maximize", metavar="RESULT", help="best play makes this high for player 1"
    )
    aims.add_argument(
        "--minimise", "--minimize", metavar="RESULT", help="best play makes this low for player 1"
    )
    arguments.add_how_often(parser)
    add("--example", metavar="NAME", help="start from the position that this example is given")
    add(
        "--given",
        action="append",
        default=[],
        metavar="CELL=VALUE",
        help="start with this value in the state",
    )
    parser.add_argument("--of", metavar="TABLE", help="give only this table's or def's distribution")
    arguments.add_count(parser, "--max-states", "stop past this many", 3_000_000, implied=True)
    arguments.add_save(parser, "if play can stop, save a way")


def run(args: argparse.Namespace) -> int:
    if args.of is not None:
        return _of_table(args)
    from rulespec.markov.exact import odds
    from rulespec.markov.space.search import MAX_STATES
    from rulespec.runtime.traces import trace_json

    rules, session = _start(args)
    if args.save:
        occupant(args.save, trace=True)
    aim = {"maximise": args.maximise, "minimise": args.minimise}
    with console.progress() as progress:
        found = odds(
            session or rules,
            play=args.play or ("best" if any(aim.values()) else "random"),
            how_often=args.how_often,
            max_states=args.max_states or MAX_STATES,
            progress=progress,
            **aim,
        )
    if args.save and (play := next((stop.play for stop in found.stops.values()), None)):
        console.save(args.save, trace_json(rules, play))
    console.show(args.json, found.to_json, lambda: _report(found, session is not None))
    return 0 if found.always_finishes else 1


def _start(args: argparse.Namespace) -> tuple[Program, Session | None]:
    """The rules, and the position to start from if that is not the start."""
    from rulespec.replaying import is_trace
    from rulespec.runtime.example_runs import given_position
    from rulespec.runtime.session import Session

    if is_trace(args.game):
        session = arguments.load_trace(args, args.game)
        return session.rules, session
    rules: Program = arguments.load_game(args)
    if args.example is None and not args.given:
        return rules, None
    rules, position = given_position(rules, args.example, args.given)
    return rules, Session(rules, 0, [position])


def _report(found: Odds, from_position: bool) -> list[str]:
    from rulespec.ir import types

    size = f"{counted(found.states, 'state')}, {found.play} play" + ", from this position" * from_position
    lines = [f"{console.paint(found.rules.title, 'bold')}: {size}"]
    numbers = {
        name for name, result, _ in found.rules.game.outcomes if not types.alike(result.body.type, types.BOOL)
    }
    if found.steps:
        named = [("steps", found.steps, False)]
        named += [(name, figure, name not in numbers) for name, figure in found.results.items() if figure]
        rows = [[name, _decimal(figure, chance), _fraction(figure)] for name, figure, chance in named]
        head = ["", "mean", "exactly" if any(row[2] for row in rows) else ""]
        lines += ["", *columns([head, *rows], words=(0, 2))]
        notes = []
        if errors := [figure.error for _, figure, _ in named if figure.exact is None]:
            within = f"the error is at most {max(errors) * 1.05:.1e}" if max(errors) else "there is no error"
            notes.append(f"The game is too large for fractions. Before rounding, {within}.")
            if "best" in found.play.split(","):
                notes.append("Moves whose values agree to 13 digits count as equally good.")
        elif not all(row[2] for row in rows):
            notes.append("Every figure is exact; --json has the fractions that are too long to show.")
        if found.stops:
            notes.append("These are means over the plays that finish.")
        notes = wrapped([*notes, *found.notes])
        lines += ["", *notes] if notes else []
    if len(found.moves) > 1 or (found.moves and from_position):
        lines += ["", *_moves(found, is_chance=found.aim not in (*numbers, "steps"), here=from_position)]
    elif from_position and "best" in found.play.split(","):
        lines += ["", "Best play has no move to choose in this position."]
    if found.stops:
        share = f"{_chance(found.unfinished)} of plays never finish" if found.steps else "no play finishes"
        lines += ["", f"{console.paint('FLAW', 'red')}  {share}."]
    for name, stop in found.stops.items():
        lines += ["", *_stop(found.rules, name, stop)]
    return lines


def _moves(found: Odds, is_chance: bool, here: bool) -> list[str]:
    rows = [["", found.aim or "lead", ""]]
    for move in found.moves[:_MOVES_TOLD]:
        value = f"{move.value:z.4%}" if is_chance else f"{move.value:z,.6f}"
        rows.append([move.call, value, "best" * move.best])
    lines = [
        f"Player {found.moves[0].player}'s moves {'here' if here else 'at the start'}:",
        *columns(rows, (0, 2)),
    ]
    if more := found.moves[_MOVES_TOLD:]:
        lines.append(f"  and {len(more):,} more; --json has them all")
    return lines + (
        [] if found.aim else ["The lead is that player's chance of winning, less a lone rival's."]
    )


def _stop(rules: Program, name: str, stop: Stop) -> list[str]:
    from rulespec.runtime.machine import Machine
    from rulespec.runtime.review import what_is_wrong
    from rulespec.text import narration

    head = f"  In {_chance(stop.chance)} of plays, {_STOP_WORDS[name]}."
    situation = Machine(rules.game).following(stop.play[-1].after)
    story = narration.story(rules.game, stop.play)
    if len(story) > _STEPS_TOLD:
        story = [*story[:3], "...", *story[3 - _STEPS_TOLD :]]
    why = "from there, such play never comes to an end" if situation.goes_on else what_is_wrong(situation)
    cause = narration.sentence(why)
    steps = len(stop.play) - 1
    way = f"One way, in {counted(steps, 'step')}:" if steps else "It starts with setup:"
    return [f"{head} {way}", *(f"    {line}" for line in story), f"  {cause}"]


def _decimal(figure: Figure, is_chance: bool) -> str:
    """No digit is shown that the bound on the error does not bear out."""
    value, sign, decimals = (100 * figure.mean, "%", 6) if is_chance else (figure.mean, "", 8)
    if math.isinf(value):
        return "over 1e308" if value > 0 else "under -1e308"
    if abs(value) >= 1e6:
        return f"{value:,.12g}"
    if value and abs(value) < 10.0 ** (2 - decimals) and abs(figure.mean) > 1e4 * figure.error:
        return f"{value:.3g}{sign}"
    return f"{value:z,.{decimals}f}{sign}"


def _fraction(figure: Figure) -> str:
    return "" if figure.exact is None or len(text := str(figure.exact)) > _LONGEST_FRACTION else text


def _chance(figure: Figure) -> str:
    if figure.exact == 1:
        return "all"
    if figure.exact is None and figure.mean < 1e-7:
        return "under 0.00001%"
    percent = f"{100 * figure.mean:.4g}%"
    percent = "nearly all" if percent == "100%" else percent
    return f"{percent} ({text})" if (text := _fraction(figure)) else percent


def _of_table(args: argparse.Namespace) -> int:
    from rulespec.cli import distributions
    from rulespec.markov.distribution import distribution

    for flag in (
        "--play",
        "--maximise",
        "--minimise",
        "--how-often",
        "--example",
        "--given",
        "--max-states",
        "--save",
    ):
        if getattr(args, flag[2:].replace("-", "_")):
            raise error(
                "usage", f"`{flag}` does not go with `--of`, which plays no game", hint="leave it out"
            )
    rules = arguments.load_game(args)
    found = distribution(rules, args.of, pooled=True)
    if found.reads and any(result.name == args.of for result in rules.game.results):
        message = f"`{args.of}` is a result, so its odds come from playing the whole game"
        raise error("usage", message, hint="leave out `--of`, or use `rulespec simulate`")
    console.show(
        args.json, lambda: distributions.to_json(rules, found), lambda: distributions.report(rules, found)
    )
    return 1 if found.faults() else 0
