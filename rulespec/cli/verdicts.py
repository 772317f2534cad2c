"""Lays out a check's report for reading."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence, Sized

from rulespec.checking.report import Finding, Report, summary
from rulespec.cli.console import paint
from rulespec.text import cells

_COLOURS = {"fails": "red", "open": "yellow", "tested": "blue", "changed": "dim", "holds": "green"}
_LONGEST_STORY = 40
_WIDTH = 90


def report_lines(report: Report, helpers: bool) -> Iterator[str]:
    yield title(report.game, report.varied)
    yield from finding_lines(report.checks, helpers)
    yield last_line(report)


def title(game: str, varied: Mapping[str, Sized]) -> str:
    counts = [f"{name} ({len(values)} values)" for name, values in varied.items()]
    return paint(game, "bold") + (f", for every {' and '.join(counts)}" if counts else "")


def finding_lines(findings: Sequence[Finding], helpers: bool, above: Collection[str] = ()) -> Iterator[str]:
    """The failures that are named in `above` have been explained already."""
    width = cells.widest(finding.name for finding in findings)
    troubles = [finding for finding in findings if finding.verdict in ("fails", "open")]
    folded = [finding for finding in findings if finding.changed_by and len(findings) > 1]
    if len(troubles) < len(findings):
        yield ""
    for finding in findings:
        if finding not in troubles and finding not in folded:
            yield row(finding, width)
            if finding.verdict == "changed":
                yield from (
                    paint(f"{'':9}{line}", "dim") for line in _why_changed(finding, len(findings) == 1)
                )
            if helpers:
                why = textwrap.wrap(finding.argument, _WIDTH, break_long_words=False, break_on_hyphens=False)
                yield from (paint(f"{'':9}{line}", "dim") for line in why)
                yield from (paint(f"{'':9}uses {helper}", "dim") for helper in finding.helpers)
    if folded:
        names = ", ".join(finding.name for finding in folded)
        said = f"Examples that {folded[0].changed_by} had changed already: {names}"
        yield from (paint(line, "dim") for line in cells.wrap(said, _WIDTH, "changed  ", " " * 9))
    for finding in troubles:
        if finding.name not in above:
            yield from explained(finding)
    if any(finding.until_play_stops for finding in findings):
        yield "\n* Until play stops: it may hold only because the game gets stuck or goes wrong first."


def _why_changed(finding: Finding, in_full: bool) -> list[str]:
    lines = finding.message.splitlines()
    if finding.kind != "note":
        return lines
    return list(_details(finding)) if in_full else [f"{lines[0]} `--only {finding.name}` shows why."]


def last_line(report: Report) -> str:
    return f"\n{summary(report.checks)}, in {report.seconds:.1f} s."


def row(finding: Finding, width: int) -> str:
    return _headline(finding, width, 7)


def explained(finding: Finding) -> list[str]:
    return ["", _headline(finding, 0, 5), "", *(f"  {line}".rstrip() for line in _details(finding))]


def _headline(finding: Finding, width: int, label_width: int) -> str:
    word = finding.label.upper() if finding.verdict in ("fails", "open") else finding.label
    word += "*" * finding.until_play_stops
    head = paint(f"{word:<{label_width}}", _COLOURS[finding.verdict])
    return f"{head}  {cells.ljust(finding.name, width)}   {finding.words}".rstrip()


def _details(finding: Finding) -> Iterator[str]:
    if finding.options:
        others = [_settings(options) for options in finding.all_options[1:]]
        listed = "; ".join(others[:12]) + (f"; and {len(others) - 12} more" if others[12:] else "")
        yield f"With {_settings(finding.options)}." + (f" Likewise with {listed}." if others else "")
    if finding.trace:
        count = len(finding.trace["steps"]) - 1
        yield (
            f"One way it happens, in {count} step{'s' * (count > 1)}:"
            if count
            else "It happens at the start."
        )
        story = finding.story
        if len(story) > _LONGEST_STORY:
            hidden = len(story) - _LONGEST_STORY + 10
            story = (*story[:10], f"... {hidden} more; `--traces DIR` saves them all", *story[10 + hidden :])
        yield from story
        yield ""
    if finding.picture:
        yield from [*finding.picture, ""]
    yield from finding.message.splitlines()


def _settings(options: Mapping[str, object]) -> str:
    shown = {name: value if isinstance(value, str) else json.dumps(value) for name, value in options.items()}
    return ", ".join(f"{name} = {value}" for name, value in shown.items())
