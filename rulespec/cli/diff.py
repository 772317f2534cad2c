"""`rulespec diff`: what a variant changes, in the rulebook's words."""

from __future__ import annotations

import argparse
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rulespec.cli import arguments, console
from rulespec.text import cells
from rulespec.text.controls import one_line

if TYPE_CHECKING:
    from fractions import Fraction

    from rulespec.diffing.records import Change, Differences, OptionChange, RollTable

_MOST_LINES = 12
_MOST_ROLLS = 6
_COLOURS = {"added": "green", "removed": "red", "dropped": "red"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "standard", nargs="?", metavar="FROM", help="what to compare with (default: the standard game)"
    )
    arguments.add_game(parser)


def run(args: argparse.Namespace) -> int:
    from rulespec.diffing.differences import diff
    from rulespec.loading import load

    standard, rules = args.standard and load(args.standard), arguments.load_game(args)
    found = diff(standard, rules) if standard else diff(rules)
    if args.json:
        console.print_json(found.to_json())
    else:
        _show(found)
        if not standard and len(parents := rules.stack.files[-1].parents) == 1 and parents[0].parents:
            command = f"rulespec diff {parents[0].name} {args.game}"
            print(f"\nTo compare it with {parents[0].title} instead: {command}")
    return 0


def _show(found: Differences) -> None:
    print(console.paint(f"{found.title}, compared with {found.standard}", "bold"))
    for rule in found.house_rules:
        _say(f"{rule.title}: {' '.join(rule.words)}" if rule.words else rule.title, "  ")
    if not found and not found.hints:
        print("\nNothing changes.")
    _options(found.options)
    _changes("Rules", found.rules)
    for table in found.rolls:
        _rolls(table)
    _changes("Examples", found.examples)
    _changes("Promises", found.promises)
    _changes("Hints", [change for change in found.hints if change.kind == "progress"])
    _changes("Strategies", [change for change in found.hints if change.kind == "strategy"])
    _changes("Scoresheets", [change for change in found.hints if change.kind == "scoresheet"])


def _options(options: Sequence[OptionChange]) -> None:
    if options:
        _heading("Options")
    for option in options:
        before, after = (_value(value) for value in (option.before, option.after))
        change = f"{before} -> {after}" if before and after else f"new, {after}" if after else "removed"
        print(f"  {option.name}: {change}")
        for text in option.words:
            _say(text, "      ")


def _value(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _changes(heading: str, changes: Sequence[Change]) -> None:
    if changes:
        _heading(heading)
    for change in changes:
        verb = _verb(change)
        nameless = change.kind in ("setup", "finish", "require")
        name = change.kind if nameless else f"{change.kind} {change.name}"
        where = f"  ({one_line(Path(change.place.file).name)}:{change.place.line})" if change.place else ""
        label = console.paint(f"{verb:<12}", _COLOURS.get(verb, "yellow"))
        print(f"  {label} {name}{console.paint(where, 'dim')}")
        for text in change.before:
            _say(text, "    - ")
        for text in change.after:
            _say(text, "    + ")
        if change.reason:
            _say(f"Why: {change.reason}" if change.change != "added" else change.reason, "      ")


def _verb(change: Change) -> str:
    if change.change == "removed" and change.kind in ("invariant", "possible"):
        return "dropped"
    switched = {"added": "switched on", "removed": "switched off"}
    return change.change if change.code else switched.get(change.change, change.change)


def _rolls(table: RollTable) -> None:
    _heading(f"Rolls whose worth changes: {table.name}")
    for change in table.rolls[:_MOST_LINES]:
        rolls = ", ".join(" ".join(map(str, roll)) for roll in change.rolls[:_MOST_ROLLS])
        if len(change.rolls) > _MOST_ROLLS:
            rolls += f" and {len(change.rolls) - _MOST_ROLLS} more"
        when = f", when {change.when}" if change.when else ""
        _say(f"{rolls}: {change.before} -> {change.after}{when}", "  ", "    ")
    if len(table.rolls) > _MOST_LINES:
        print(f"  and {len(table.rolls) - _MOST_LINES} more lines; --json has them all")
    if not table.exact:
        print("  Worth depends on much of the position, so only a sample of positions was compared.")
    if table.chances:
        print("  The dice differ. The chance of each worth, on the first roll:")
        width = cells.widest(chance.worth for chance in table.chances) + 2
        for chance in table.chances:
            print(
                f"  {cells.rjust(chance.worth, width)}  {_odds(chance.before):>20} -> {_odds(chance.after)}"
            )


def _odds(chance: Fraction) -> str:
    return f"{chance} ({100 * float(chance):.3g}%)" if chance else "never"


def _heading(text: str) -> None:
    print(f"\n{console.paint(text, 'bold')}")


def _say(text: str, first: str, rest: str = "") -> None:
    width = max(40, min(shutil.get_terminal_size().columns, 100) - 1)
    print("\n".join(cells.wrap(text.replace("\n", " "), width, first, rest or " " * len(first))))
