"""The verdict on a note. It is checked as an invariant is, but a later variant is free to make it false."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from rulespec.checking import random_testing
from rulespec.checking.evidence import Evidence
from rulespec.checking.report import Finding
from rulespec.errors import Problem
from rulespec.ir.program import Program

_INTERPRETED, _COMPILED = 4_000, 1_000_000


def inherited(rules: Program) -> set[str]:
    return set(filter(rules.is_inherited, rules.game.notes))


def judged(rules: Program, found: Finding, tested: str) -> Finding:
    """For an inherited note. `tested` says how much play has not broken it, if any was tried."""
    if found.verdict == "open" and tested:
        message = f"It was not proved, but is true in {tested}."
        return replace(found, verdict="tested", method="testing", message=message)
    if found.verdict == "fails" and not _fails_at_home(rules, found.name):
        message = f"It is not true under these rules, so it leaves the book.\n{found.message}"
        return replace(found, verdict="changed", message=message)
    return found


def _fails_at_home(rules: Program, name: str) -> bool:
    """The library's own notes are all proved there."""
    if rules.symbols[name].in_library or (home := rules.home_of(name)) is rules:
        return False
    evidence = Evidence(home.game, [claim for claim in home.game.claims if claim.name == name])
    random_testing.interpret(evidence, 0, _INTERPRETED)
    if name not in evidence.witnesses:
        random_testing.play_natively(evidence, 0, _COMPILED)
    return name in evidence.witnesses


def warnings(rules: Program, findings: Iterable[Finding]) -> Iterator[Problem]:
    """A library note's warning stands in the author's file, which is where she can answer it."""
    own = [source.place for source in rules.asked if source.reference != source.path.stem][-1:]
    for found in findings:
        if found.kind == "note" and found.verdict == "changed":
            words = " ".join(rules.prose(found.name)[:1])
            message = f"note `{found.name}` is no longer true, and is left out of the book"
            hint = f"say what is true now with `replace note {found.name}`, or write `remove {found.name}`"
            place = own[0] if own and rules.symbols[found.name].in_library else found.place
            yield Problem("prose-outdated", message + f": {words}" * bool(words), place, hint)
