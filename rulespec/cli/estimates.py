"""What `simulate` and `compare` share: their flags, and how they show figures and games that did not end."""

from __future__ import annotations

import argparse
import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, cast

from rulespec.cli import arguments, console
from rulespec.output.single import occupant
from rulespec.reporting import counted
from rulespec.text import cells
from rulespec.text.controls import one_line

if TYPE_CHECKING:
    from rulespec.simulation.monte_carlo import Settings, Simulation
    from rulespec.simulation.tally import Estimate

_WIDTH = 100


def add_settings(parser: argparse.ArgumentParser) -> None:
    """The flags that `compare` shares."""
    arguments.add_count(parser, "--games", "how many to play", 10_000)
    arguments.add_seed(parser)
    arguments.add_jobs(parser)
    parser.add_argument(
        "--engine", choices=["native", "interpreter"], default="native", help="both play the very same games"
    )
    parser.add_argument(
        "--play",
        default="random",
        metavar="PLAYER",
        help="`random` (the default), `lookahead` or a strategy; or one for each seat, with commas",
    )
    arguments.add_how_often(parser)
    arguments.add_count(parser, "--max-steps", "count a longer game as unfinished", 100_000)
    arguments.add_save(parser, "if play stops, save that game")


def settings(args: argparse.Namespace) -> Settings:
    from rulespec.simulation.monte_carlo import Settings

    if args.save:
        occupant(args.save, trace=True)
    return Settings(args.games, args.seed, args.jobs, args.engine, args.play, args.max_steps, args.how_often)


def wind_up(runs: Sequence[Simulation], args: argparse.Namespace) -> None:
    """Show the notes, and save the first game that stopped."""
    console.note(note for found in runs for note in found.notes)
    if args.save and (stop := next((found.stop for found in runs if found.stop), None)):
        console.save(args.save, stop.trace)


def duration(found: Simulation) -> str:
    """How long a game takes by the clock, if it says."""
    minutes = found.results["minutes"] if found.pace and not found.stop else None
    if not minutes or minutes.mean is None:
        return ""
    low, high = minutes.percentiles[5], minutes.percentiles[95]
    spread = f"; nine games in ten take {low:,} to {high:,}" * (low != high)
    return f"takes about {counted(round(minutes.mean), 'minute')}{spread}."


def wrapped(sentences: Iterable[str], indent: str = "") -> list[str]:
    return [line for text in sentences for line in cells.wrap(text, _WIDTH, indent, f"{indent}  ")]


def mishaps(found: Simulation, args: argparse.Namespace) -> list[str]:
    """What to say of games that did not finish."""
    lines = []
    if found.unfinished:
        rest = "The figures leave those out" if found.finished else "So there are no figures"
        lines += [
            "",
            f"{console.paint('UNFINISHED', 'yellow')}  {found.unfinished:,} of {counted(found.games, 'game')}"
            f" of {found.title} had not ended after {args.max_steps:,} steps.",
            f"  {rest}. Raise --max-steps, or ask `rulespec check` whether the game can always end.",
        ]
    if stop := found.stop:
        steps = len(cast(list[object], stop.trace["steps"])) - 1
        when = f"step {steps:,}" if steps else "setup"
        saved = f"`rulespec replay {one_line(args.save)}` tells" if args.save else "Add `--save FILE` to keep"
        lines += [
            "",
            f"{console.paint('FLAW', 'red')}  {stop.check}: play stopped in game {stop.game:,}"
            f" of {found.title}, at {when}.",
            f"  {stop.message[0].upper()}{stop.message[1:]}.",
            f"  {saved} the trace of that game. `rulespec check` looks for a shorter one.",
        ]
    return lines


def shown(value: float | None, like: Estimate, sign: str = "") -> str:
    """A number with as many decimals as the error of `like` bears out. A chance is a percentage."""
    if value is None:
        return "-"
    scale = 100 if like.is_chance else 1
    reach = 0 if like.high is None or like.low is None else scale * (like.high - like.low) / 2
    if abs(value) >= 1e15 or reach >= 1e15:
        return f"{value:{sign}.4g}"
    decimals = max(0, -math.floor(math.log10(reach / 3))) if reach else 0 if value * scale % 1 == 0 else 2
    return f"{value * scale:{sign if value else ''}z,.{decimals}f}{'%' if like.is_chance else ''}"


def columns(rows: Sequence[Sequence[str]], words: Sequence[int] = (0,)) -> list[str]:
    """A table. The columns in `words` are set to the left, and the rest to the right."""
    widths = [cells.widest(row[n] for row in rows if n < len(row)) for n in range(max(map(len, rows)))]
    return [
        "  "
        + "   ".join(
            (cells.ljust if n in words else cells.rjust)(text, widths[n]) for n, text in enumerate(row)
        ).rstrip()
        for row in rows
    ]
