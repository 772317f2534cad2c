"""Errors, warnings and failing checks, each at a place in the file that is open."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from rulespec.editor.analysis import Analysis
from rulespec.errors import Place, Problem, start_of
from rulespec.lower.rules import Rules

if TYPE_CHECKING:
    from rulespec.checking.report import Finding

Severity = Literal["error", "warning", "information"]
Mark = tuple[Severity, Problem]

_SEVERITIES: dict[str, Severity] = {"fails": "error", "open": "warning", "changed": "information"}
_LONGEST_STORY = 20


def as_typed(analysis: Analysis) -> list[Mark]:
    if isinstance(analysis.loaded, Rules):
        return of_problems("warning", analysis.loaded.warnings, analysis)
    return of_problems("error", analysis.loaded, analysis)


def of_problems(severity: Severity, problems: Iterable[Problem], analysis: Analysis) -> list[Mark]:
    return [(severity, _anchored(problem, analysis)) for problem in problems]


def of_findings(findings: Iterable[Finding], analysis: Analysis) -> list[Mark]:
    return [
        (_SEVERITIES[finding.verdict], _anchored(_problem(finding, analysis), analysis))
        for finding in findings
        if finding.verdict in _SEVERITIES
    ]


def worst_first(marks: Iterable[Mark]) -> list[Mark]:
    return sorted(marks, key=lambda mark: get_args(Severity).index(mark[0]))


def _problem(finding: Finding, analysis: Analysis) -> Problem:
    verb = {"fails": "fails", "open": "is open", "changed": "no longer applies"}[finding.verdict]
    story = list(finding.story)
    if len(story) > _LONGEST_STORY:
        hidden = len(story) - _LONGEST_STORY
        story[5 : 5 + hidden] = [f"... {hidden} more"]
    parts = [f"`{finding.name}` {verb}. {finding.words}".strip()]
    parts += ["\n".join(["One way it happens:", *story])] if story else []
    parts += [finding.message] if finding.message else []
    also = tuple(
        (place, "this line has a part in it")
        for place in mentioned(finding.message, analysis.path, analysis.rows)
    )
    return Problem(finding.name, "\n\n".join(parts), finding.place, also=also)


def mentioned(message: str, path: Path, rows: Sequence[str]) -> list[Place]:
    """The lines of the open file that a message names."""
    pattern = rf"(?<![\w.-]){re.escape(path.name)}:([0-9]+)"
    numbers = [n for n in dict.fromkeys(map(int, re.findall(pattern, message))) if 0 < n <= len(rows)]
    return [
        Place(str(path), n, len(row) - len(row.lstrip()) + 1, n, len(row.rstrip()) + 1)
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
