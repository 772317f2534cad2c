"""Runs `check`, and tells each verdict in the book's words as it is settled."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Any

from rulespec.checking.report import Finding, Report, blank, check_names
from rulespec.checking.run import check
from rulespec.editor import diagnostics
from rulespec.errors import RulesError
from rulespec.javascript.script import literal
from rulespec.link.spelling import authors_spelling
from rulespec.lower.rules import Rules
from rulespec.rulebook import guarantees
from rulespec.rulebook.document import Page
from rulespec.rulebook.play import page
from rulespec.rulebook.play.edition import json_value
from rulespec.runtime import traces
from rulespec.runtime.as_example import as_regression
from rulespec.runtime.machine import Machine
from rulespec.workbench import edits, writing
from rulespec.workbench.folder import Draft
from rulespec.workbench.jobs import Data, Tell

_VIEWER = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>A play</title>
<link rel="stylesheet" href="../../book.css">
<link rel="stylesheet" href="../../play.css">
</head>
<body class="playing viewer">
<main><h1>A play</h1></main>
<script>window.rulespecSteps = {steps};</script>
<script src="game.js"></script>
<script src="../../viewer.js"></script>
</body>
</html>"""


def run_check(tell: Tell, draft: Draft) -> None:
    rules, analysis = draft.rules(), draft.analysis()
    names, settled = check_names(rules), dict[str, Finding]()
    tell({"checks": [_row(rules, draft, blank(rules, name)) | {"verdict": ""} for name in names]})
    has_game = False

    def take(finding: Finding) -> None:
        nonlocal has_game
        settled[finding.name], row, files = finding, _row(rules, draft, finding), {}
        if finding.trace and finding.verdict == "fails":
            number, steps = names.index(finding.name), finding.trace["steps"]
            files[f"{number}.html"] = _VIEWER.format(steps=literal(json_value(steps))).encode()
            files[f"{number}.json"] = json.dumps({"check": finding.name, "steps": steps}).encode()
            if not has_game:
                report, has_game = Report(rules.title, rules.options, tuple(settled.values())), True
                files["game.js"] = page.script(rules, report, Page("index.md", "", "", ())).encode()
            row |= {"play": number, "steps": len(steps) - 1}
        tell({"finding": row, "files": files})

    report = check(rules, on_finding=take)
    marks = diagnostics.of_problems(
        "warning", (w for w in report.warnings if w not in rules.warnings), analysis
    )
    tell({"warnings": [writing.mark(*each, analysis) for each in marks], "seconds": report.seconds})


def _row(rules: Rules, draft: Draft, finding: Finding) -> Data:
    word, meaning = guarantees.verdict_words(finding)
    is_here = finding.place and finding.place.file == str(draft.path)
    mentioned = diagnostics.mentioned(finding.message, draft.path, draft.text.split("\n"))
    return {
        "name": finding.name,
        "kind": finding.kind,
        "verdict": finding.verdict,
        "word": word,
        "meaning": meaning,
        "words": guarantees.promise_words(rules, finding),
        "message": finding.message,
        "untilPlayStops": finding.until_play_stops,
        "line": next((place.line for place in (*mentioned, is_here and finding.place) if place), None),
    }


def with_example(draft: Draft, play: dict[str, Any]) -> str:
    """The text with a play that breaks a check as an example, which passes once the rules are mended."""
    rules = draft.rules()
    steps, spelling = traces.replay(Machine(rules.game), play["steps"]), authors_spelling(rules.stack)
    text = edits.appended(draft.text, as_regression(rules, steps, play["check"], spelling))
    try:
        replace(draft, text=text).rules()
    except RulesError:
        # The promise may use a name that is private to another file.
        text = edits.appended(draft.text, as_regression(rules, steps, play["check"], spelling, states=False))
    return text
