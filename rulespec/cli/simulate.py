"""`rulespec simulate`: estimate a game's results and length from many games."""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rulespec.cli import arguments, console
from rulespec.cli.estimates import add_settings, columns, duration, mishaps, settings, shown, wind_up, wrapped
from rulespec.reporting import counted

if TYPE_CHECKING:
    from rulespec.simulation.fairness import Fairness
    from rulespec.simulation.monte_carlo import Simulation
    from rulespec.simulation.tally import Estimate

_BAR = 40
_NAMED = 12


def configure(parser: argparse.ArgumentParser) -> None:
    arguments.add_game(parser)
    add_settings(parser)
    parser.add_argument(
        "--histogram", metavar="RESULT", help="the result to draw (default: the minutes, or else the steps)"
    )


def run(args: argparse.Namespace) -> int:
    from rulespec.errors import did_you_mean, error
    from rulespec.ir import types
    from rulespec.simulation.monte_carlo import simulate

    rules = arguments.load_game(args)
    outcomes = rules.game.outcomes
    numbers = [
        "steps",
        *(name for name, result, _ in outcomes if types.alike(result.body.type, types.NUMBER)),
    ]
    args.histogram = args.histogram or ("minutes" if "minutes" in numbers else "steps")
    if args.histogram not in numbers:
        hint = did_you_mean(args.histogram, numbers) or f"choose from {', '.join(numbers[:10])}"
        raise error("usage", f"{rules.title} has no result `{args.histogram}` that is a number", hint=hint)
    with console.progress() as progress:
        found = simulate(rules, **vars(settings(args)), progress=progress)
    wind_up([found], args)
    console.show(args.json, found.to_json, lambda: _report(found, args))
    return 1 if found.stop or not found.finished else 0


def _report(found: Simulation, args: argparse.Namespace) -> list[str]:
    engine = "natively" if found.engine == "native" else "by the interpreter"
    head = f"{counted(found.games, 'game')} of {args.play} play, run {engine} in {found.seconds:.2f} s"
    lines = [f"{console.paint(found.title, 'bold')}: {head}"]
    if found.pace and (length := duration(found)):
        lines += ["", *wrapped([f"A game {length} {found.pace.words}"])]
    if found.finished and not found.stop:
        ranks = [f"{rank}%" if rank != 50 else "median" for rank in found.steps.percentiles]
        rows = [["", "mean", "95% interval", *ranks]]
        for name, figure in sorted(
            [("steps", found.steps), *found.results.items()], key=lambda row: row[0] != "minutes"
        ):
            ends = (
                "" if figure.low is None else f"{shown(figure.low, figure)} to {shown(figure.high, figure)}"
            )
            rows.append(
                [name, shown(figure.mean, figure), ends, *(f"{v:,}" for v in figure.percentiles.values())]
            )
        drawn = found.steps if args.histogram == "steps" else found.results[args.histogram]
        lines += ["", *columns(rows)]
        if found.fairness:
            said = [sentence for verdict in found.fairness for sentence in _fairness(verdict, found)]
            lines += [
                "",
                *wrapped(
                    [
                        *said,
                        "That all holds with 95% confidence. More --games can show smaller differences.",
                    ]
                ),
            ]
        lines += ["", *_histogram(args.histogram, drawn, found.finished)]
    return lines + mishaps(found, args)


def _fairness(verdict: Fairness, found: Simulation) -> Iterator[str]:
    means = {name: found.results[name].mean or 0 for name in verdict.figures}
    least, most = min(means, key=means.__getitem__), max(means, key=means.__getitem__)
    low, high = (shown(means[name], found.results[name]) for name in (least, most))
    if means[least] == means[most]:
        yield f"`{verdict.result}` shows no difference: each figure is {low}."
    elif not verdict.real:
        yield f"`{verdict.result}` shows no real difference: {low} to {high} could be luck."
    else:
        sides = (("above", verdict.above), ("below", verdict.below)) if len(means) > 2 else ()
        who = "".join(f" Really {side} the average: {_some(names)}." for side, names in sides if names)
        yield f"`{verdict.result}` really differs: it runs from {low} for {least} to {high} for {most}.{who}"


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" * (len(names) > _NAMED)
    return ", ".join(name[name.index("[") :] for name in names[:_NAMED]) + more


def _histogram(name: str, figure: Estimate, finished: int) -> list[str]:
    tallest = max(count for _, _, count in figure.histogram)
    rows = [[name, "games"]]
    for low, high, count in figure.histogram:
        share = "<0.1%" if 0 < count * 1000 < finished else f"{count / finished:.1%}"
        rows.append(
            [
                f"{low:,}" if low == high else f"{low:,} to {high:,}",
                share,
                "#" * round(_BAR * count / tallest),
            ]
        )
    return columns(rows, words=(2,))
