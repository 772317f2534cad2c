"""`rulespec compare`: set games side by side, and say which differences are real."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from rulespec.cli import arguments, console
from rulespec.cli.estimates import add_settings, columns, duration, mishaps, settings, shown, wind_up, wrapped
from rulespec.errors import error
from rulespec.output.single import occupant
from rulespec.reporting import counted
from rulespec.text.controls import one_line

if TYPE_CHECKING:
    from rulespec.lower.rules import Rules
    from rulespec.simulation.comparison import Comparison, Difference


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "compared",
        nargs="+",
        metavar="GAME",
        help="the games, each measured from the first; or one, to compare without and with --with and --set",
    )
    arguments.add_changes(parser)
    add_settings(parser)
    parser.add_argument("--csv", type=Path, metavar="FILE", help="also write the figures to a .csv file")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also draw them, as .png, .svg or .pdf")


def run(args: argparse.Namespace) -> int:
    from rulespec.simulation.comparison import compare

    for path, suffixes in ((args.csv, [".csv"]), (args.chart, [".png", ".svg", ".pdf"])):
        if path:
            occupant(path, *suffixes)
    chosen, compared = settings(args), _load(args)
    with console.progress() as progress:
        found = compare(compared, **vars(chosen), progress=progress)
    wind_up(list(found.runs.values()), args)
    if args.csv:
        # Without the mark, Excel misreads names that are not ASCII.
        text = found.to_csv()
        console.save(args.csv, text.encode("utf-8" if text.isascii() else "utf-8-sig", errors="replace"))
    if args.chart:
        from rulespec.simulation.chart import chart, font_warnings

        console.save(args.chart, chart(found, args.chart.suffix.lower()[1:]))
        console.warn(font_warnings(found))
    console.show(args.json, found.to_json, lambda: _report(found, args))
    return 1 if any(run.stop or not run.finished for run in found.runs.values()) else 0


def _load(args: argparse.Namespace) -> dict[str, Rules]:
    """The games, each under a short name of its own."""
    from rulespec.loading import load

    stems = [Path(name).name.removesuffix(".rules") for name in (*args.compared, *args.variants)]
    if len(args.compared) == 1:
        if not args.variants and not args.settings:
            hint = "name a second game, or add `--with VARIANT` or `--set OPTION=VALUE`"
            raise error("usage", f"there is nothing to compare {stems[0]} with", hint=hint)
        changed = arguments.load_game(args, args.compared[0])
        return {stems[0]: load(args.compared[0]), f"with {', '.join([*stems[1:], *args.settings])}": changed}
    found: dict[str, Rules] = {}
    for given, stem in zip(args.compared, stems, strict=False):
        name = stem if stems[: len(args.compared)].count(stem) == 1 else given
        found[f"{name} ({len(found) + 1})" if name in found else name] = arguments.load_game(args, given)
    return found


def _report(found: Comparison, args: argparse.Namespace) -> list[str]:
    from rulespec.simulation.tally import FEWEST_GAMES

    first, *others = found.runs
    lines = [f"{counted(args.games, 'game')} of {args.play} play each"]
    lines += _durations(found)
    if sound := [name for name, run in found.runs.items() if run.finished and not run.stop]:
        rows = [["", *sound]]
        for result in found.in_order:
            figures = (found.figure(name, result) for name in sound)
            rows.append([result or "steps", *(shown(each.mean, each) if each else "-" for each in figures)])
        lines += ["", *columns(rows)]
    for name in others:
        if own := [each for result in found.in_order if (each := found.difference(name, result))]:
            changed = [each for each in own if each.figure.mean or each.figure.stderr != 0]
            lines += ["", f"{console.paint(one_line(name), 'bold')}, against {one_line(first)}:"]
            lines += [*_differences(changed), "", *_in_words(found, changed)] if changed else []
            if len(changed) < len(own):
                lines.append(f"  The {'other ' if changed else ''}figures are the very same.")
    if any(each.figure.low is None for each in found.differences):
        lines += ["", f"It takes at least {FEWEST_GAMES} finished games to tell a real difference from luck."]
    elif found.differences:
        lines += ["", "All the intervals hold together with 95% confidence. More --games narrows them."]
    return lines + [line for run in found.runs.values() for line in mishaps(run, args)]


def _durations(found: Comparison) -> list[str]:
    """A pace that all the games share is given once."""
    timed = {
        name: (length, run.pace.words)
        for name, run in found.runs.items()
        if run.pace and (length := duration(run))
    }
    paces = {pace for _, pace in timed.values()}
    said = [
        f"{one_line(name)}: a game {length}" + f" {pace}" * (len(paces) > 1)
        for name, (length, pace) in timed.items()
    ]
    return ["", *wrapped([*said, *(paces if len(paces) == 1 else ())])] if timed else []


def _differences(own: list[Difference]) -> list[str]:
    rows = [["", "difference", "interval"]]
    for each in own:
        mean, low, high = (
            shown(end, each.figure, "+") for end in (each.figure.mean, each.figure.low, each.figure.high)
        )
        rows.append(
            [
                each.name,
                mean,
                "-" if each.figure.low is None else f"{low} to {high}",
                "real" if each.real else "",
            ]
        )
    return columns(rows, words=(0, 3))


def _in_words(found: Comparison, own: list[Difference]) -> list[str]:
    sentences = []
    for each in (each for each in own if each.real):
        before, after = (found.figure(name, each.result) for name in (next(iter(found.runs)), each.game))
        assert before and after and before.mean is not None and after.mean is not None
        up, span = (
            after.mean > before.mean,
            f"{shown(after.mean, after)} against {shown(before.mean, before)}",
        )
        share = abs(after.mean / before.mean - 1) if min(before.mean, after.mean) > 0 else 0
        size = "" if not share else f"{share:.0%} " if share >= 0.1 else f"{100 * share:.2g}% "
        if each.result is None or (each.result == "minutes" and not each.figure.is_chance):
            sentences.append(f"The game is {size}{'longer' if up else 'shorter'}: {span} {each.name}.")
        elif each.figure.is_chance:
            sentences.append(f"`{each.result}` is {'more' if up else 'less'} likely: {span}.")
        else:
            sentences.append(f"`{each.result}` is {size}{'higher' if up else 'lower'}: {span}.")
    if len(sentences) < len(own):
        sentences.append(f"{'The other differences' if sentences else 'These differences'} could be luck.")
    return wrapped(sentences, "  ")
