"""Errors, warnings and failing checks, each at a place in the file that is open."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from rulespec.editor.analysis import Analysis, Buffers
from rulespec.errors import Place, Problem, RulesError, start_of
from rulespec.lower.rules import Rules

if TYPE_CHECKING:
    from rulespec.checking.report import Finding

Severity = Literal["error", "warning", "information"]
Mark = tuple[Severity, Problem]

_LONGEST_STORY = 20


@dataclass(frozen=True)
class Saved:
    """A file to check, as it was when it was saved."""

    path: Path
    buffers: Buffers
    timeout: float


def as_typed(analysis: Analysis) -> list[Mark]:
    if isinstance(analysis.loaded, Rules):
        return [("warning", _anchored(warning, analysis)) for warning in analysis.loaded.warnings]
    return [("error", _anchored(problem, analysis)) for problem in analysis.loaded]


def on_save(saved: Saved, quick: bool) -> list[Mark]:
    """Check the file. This takes a while, so it runs in a process of its own."""
    from rulespec.checking.run import check

    analysis = Analysis(saved.path, saved.buffers)
    if not isinstance(rules := analysis.loaded, Rules):
        return []
    try:
        report = check(rules, quick=quick, timeout=saved.timeout)
    except RulesError as failure:
        return [("error", _anchored(problem, analysis)) for problem in failure.problems]
    marks: list[Mark] = [("warning", problem) for problem in report.warnings if problem not in rules.warnings]
    for finding in report:
        if finding.verdict == "fails":
            marks.append(("error", _problem(finding, analysis)))
        elif finding.verdict == "open" and not quick:
            marks.append(("warning", _problem(finding, analysis)))
        elif finding.verdict == "changed":
            marks.append(("information", _problem(finding, analysis)))
    return [(severity, _anchored(problem, analysis)) for severity, problem in marks]


def _problem(finding: Finding, analysis: Analysis) -> Problem:
    verb = {"fails": "fails", "open": "is open", "changed": "no longer applies"}[finding.verdict]
    story = list(finding.story)
    if len(story) > _LONGEST_STORY:
        hidden = len(story) - _LONGEST_STORY
        story[5 : 5 + hidden] = [f"... {hidden} more"]
    parts = [f"`{finding.name}` {verb}. {finding.words}".strip()]
    parts += ["\n".join(["One way it happens:", *story])] if story else []
    parts += [finding.message] if finding.message else []
    also = tuple((place, "this line has a part in it") for place in _mentioned(finding.message, analysis))
    return Problem(finding.name, "\n\n".join(parts), finding.place, also=also)


def _mentioned(message: str, analysis: Analysis) -> list[Place]:
    """The lines of the open file that a message names."""
    rows = analysis.rows
    pattern = rf"(?<![\w.-]){re.escape(analysis.path.name)}:([0-9]+)"
    numbers = [n for n in dict.fromkeys(map(int, re.findall(pattern, message))) if 0 < n <= len(rows)]
    return [
        Place(str(analysis.path), n, len(row) - len(row.lstrip()) + 1, n, len(row.rstrip()) + 1)
        for n in numbers
        for row in [rows[n - 1]]
    ]


def _anchored(problem: Problem, analysis: Analysis) -> Problem:
    """A problem that lies in another file is shown at its cause in this one, or else on the first line."""
    file = str(analysis.path)
    if problem.place and problem.place.file == file:
        return problem
    own = next((place for place, _ in problem.also if place.file == file), None)
    also = [(place, note) for place, note in problem.also if place != own]
    also += [(problem.place, problem.hint or "it is here")] if problem.place else []
    head = analysis.own.tree.header.place if analysis.own else start_of(file)
    return replace(problem, place=own or head, hint="", also=tuple(also))
