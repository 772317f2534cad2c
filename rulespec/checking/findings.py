"""Puts what an inquiry established into words: one finding for each check."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulespec.checking.diagnosis import explain
from rulespec.checking.portfolio import Inquiry
from rulespec.checking.report import Finding, blank
from rulespec.ir import types
from rulespec.runtime.machine import Machine
from rulespec.runtime.monitor import STOPPING
from rulespec.runtime.steps import Step
from rulespec.runtime.traces import replay, trace_json
from rulespec.smt.goals import EACH_STATE, Doubt
from rulespec.text import narration

_MOST_CELLS_SHOWN = 16


def finding(inquiry: Inquiry, name: str) -> Finding:
    found = blank(inquiry.rules, name)
    if name == "no_dead_end":
        return _dead_end(inquiry, found)
    wants_witness = inquiry.goals[name].kind == "never"
    if sighting := inquiry.evidence.sightings.get(name):
        if wants_witness:
            return replace(found, verdict="holds", method="witness")
        return _failure(inquiry, found, sighting.steps, sighting.method)
    if name in inquiry.never:
        method, helpers = inquiry.never[name]
        if wants_witness:
            what = "reaches the finish" if name == "can_finish" else "makes this true"
            how = "That is proved." if method == "induction" else "Every reachable state was tried."
            return replace(
                found, verdict="fails", method=method, helpers=helpers, message=f"No play {what}. {how}"
            )
        may_stop = any(check not in inquiry.never for check in STOPPING)
        return replace(found, verdict="holds", method=method, helpers=helpers, until_play_stops=may_stop)
    if inquiry.request.quick and not wants_witness and not inquiry.out_of_time:
        return replace(found, verdict="tested", method="testing", message=f"No flaw in {_tested(inquiry)}.")
    method = "testing" if inquiry.request.quick else "search" if wants_witness else "induction"
    return replace(found, method=method, message="\n".join(_why_open(inquiry, name)))


def _dead_end(inquiry: Inquiry, found: Finding) -> Finding:
    if trap := inquiry.trap:
        failure = _failure(inquiry, found, trap.steps, trap.method)
        because = "".join(f"\n  {reason}" for reason in trap.reasons)
        return replace(
            failure,
            message=failure.message + (f"\nFrom here on, this stays true:{because}" if because else ""),
        )
    if inquiry.no_trap:
        return replace(found, verdict="holds", method="exhaustive")
    if inquiry.out_of_time:
        return replace(found, method="testing", message="Time ran out. Allow more with `--timeout`.")
    if "can_finish" not in inquiry.evidence.sightings:
        return replace(found, method="testing", message=f"None of {_tested(inquiry)} reached the finish.")
    message = f"The game is too large to search. No dead end was found in {_tested(inquiry)}."
    if inquiry.evidence.unfinished:
        message += " Some games went on for thousands of steps without ending."
    return replace(found, verdict="tested", method="testing", message=message)


def _failure(inquiry: Inquiry, found: Finding, steps: Sequence[Step], method: str) -> Finding:
    """The trace is played again from its saved form, and must show the flaw again, or nothing is shown."""
    rules = inquiry.rules
    machine = Machine(rules.game, watch=True)
    trace = trace_json(rules, steps)
    again = replay(machine, trace["steps"])
    if found.name == "no_dead_end":
        assert again[-1].after == steps[-1].after
    else:
        assert found.name in inquiry.evidence.watcher_for(found.name).judge(again[-1])[1]
    message, story = explain(rules, machine, found.name, again), tuple(narration.story(rules.game, again))
    return replace(found, verdict="fails", method=method, trace=trace, message=message, story=story)


def _tested(inquiry: Inquiry) -> str:
    evidence = inquiry.evidence
    return f"{evidence.games:,} game{'s' * (evidence.games != 1)} ({evidence.steps:,} steps)"


def _why_open(inquiry: Inquiry, name: str) -> Iterator[str]:
    goal, evidence = inquiry.goals[name], inquiry.evidence
    tried = [_tested(inquiry)] if evidence.games else []
    tried += [f"{evidence.steered:,} steps of steered search"] if evidence.steered else []
    tried += [f"the first {inquiry.searched_states:,} states"] if inquiry.searched_states else []
    sought = "No play that makes this true" if goal.kind == "never" else "No flaw"
    yield f"{sought} was found in: {'; '.join(tried)}." if tried else "Nothing could be tried."
    setback = inquiry.induction.setbacks.get(goal)
    if inquiry.out_of_time:
        yield "Time ran out. Allow more with `--timeout`."
    elif inquiry.request.quick:
        yield "Without `--quick`, the search goes much further."
    elif setback and not setback.doubt:
        yield f"A proof was tried, but {_stage(setback.stage)} was too hard for the solver."
        yield "It may manage a smaller game (`--set`), or the claim split into several."
    if setback and setback.doubt:
        guessed = "" if inquiry.out_of_time else ", with guessed helper invariants too"
        yield f"A proof was tried{guessed}."
        yield "This could not be ruled out, though it is perhaps unreachable:"
        yield from _doubt(inquiry, setback.doubt)
        yield "If play can never get there, add an invariant that says why."


def _stage(stage: str) -> str:
    return "working out what comes next" if stage == EACH_STATE else f"`{stage}`"


def _doubt(inquiry: Inquiry, doubt: Doubt) -> Iterator[str]:
    game = inquiry.game
    if doubt.stage != "setup":
        cells = doubt.cells[:_MOST_CELLS_SHOWN]
        shown = [f"{game.cell_names[i]} = {types.show(doubt.before[i], game.cell_types[i])}" for i in cells]
        yield (
            f"  in a state where {', '.join(shown)}{', ...' * (cells != doubt.cells)}"
            if shown
            else "  in some state"
        )
    if doubt.stage != EACH_STATE:
        action = game.actions.get(doubt.stage, game.setup)
        draws = ", ".join(f"{name} = {value}" for name, value in doubt.draws)
        changes = narration.changes(game, doubt.before, tuple(map(_within, doubt.after, game.cell_types)))
        call = narration.call((action, doubt.args)) + (f" with {draws}" if draws else "")
        yield f"  {call}   {changes}".rstrip()


def _within(value: int, type_: types.Scalar) -> int:
    """A step that goes wrong may leave an enum with no name."""
    return min(max(value, 0), len(type_.names) - 1) if type_.names else value
