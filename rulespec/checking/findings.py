"""Puts what a portfolio established into words: one finding for each check."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulespec import deadline
from rulespec.checking import notes
from rulespec.checking.advice import as_flags, cut_short, tested, why_open
from rulespec.checking.diagnosis import explain, steering_position
from rulespec.checking.portfolio import Portfolio
from rulespec.checking.report import Finding, blank
from rulespec.checking.standstill import what_stays, why_no_end
from rulespec.deadline import OutOfTime
from rulespec.ir.builtins import STOPPING
from rulespec.ir.core import State
from rulespec.ir.play import Step
from rulespec.pictures.terminal import position_drawer
from rulespec.reporting import counted
from rulespec.runtime.machine import Machine
from rulespec.runtime.traces import replay, trace_json
from rulespec.text import narration


def finding(portfolio: Portfolio, name: str) -> Finding:
    found = blank(portfolio.rules, name)
    try:
        found = _settled(portfolio, found)
        if name in portfolio.inherited_notes:
            return notes.judged(
                portfolio.rules, found, tested(portfolio) if portfolio.evidence.samples else ""
            )
        return found
    except OutOfTime:
        return replace(found, message=f"A flaw may have been found, but was not replayed. {deadline.ADVICE}")


def _settled(portfolio: Portfolio, found: Finding) -> Finding:
    name = found.name
    if name == "no_dead_end":
        return _dead_end(portfolio, found)
    wants_witness = portfolio.goals[name].kind == "never"
    if witness := portfolio.evidence.witnesses.get(name):
        if wants_witness:
            return replace(found, verdict="holds", method="witness")
        return _failure(portfolio, found, witness.steps, witness.method)
    if name in portfolio.never:
        method, helpers = portfolio.never[name]
        if wants_witness:
            what = "reaches the finish" if name == "can_finish" else "makes this true"
            how = "That is proved." if method == "induction" else "Every reachable state was tried."
            return replace(
                found, verdict="fails", method=method, helpers=helpers, message=f"No play {what}. {how}"
            )
        may_stop = any(check not in portfolio.never for check in STOPPING)
        return replace(found, verdict="holds", method=method, helpers=helpers, until_play_stops=may_stop)
    if portfolio.request.quick and not wants_witness and not portfolio.out_of_time:
        return replace(found, verdict="tested", method="testing", message=f"No flaw in {tested(portfolio)}.")
    method = "testing" if portfolio.request.quick else "search" if wants_witness else "induction"
    return replace(found, method=method, message="\n".join(why_open(portfolio, name)))


def _dead_end(portfolio: Portfolio, found: Finding) -> Finding:
    ending = portfolio.ending
    if dead_end := ending.dead_end:
        failure = _failure(portfolio, found, dead_end.steps, dead_end.method)
        state = dead_end.steps[-1].state
        message = "\n".join([failure.message, *what_stays(portfolio.game, state, dead_end.reasons)])
        return _illustrated(portfolio, replace(failure, message=message), state)
    if ending.proof:
        return replace(found, verdict="holds", **ending.proof._asdict())
    if trouble := list(_trouble(portfolio)):
        found = replace(found, method="testing", message="\n".join(trouble))
        if not (hung := ending.hangs.unfinished):
            return found
        position = "\n".join(steering_position(portfolio.game, hung[0].state))
        found = replace(
            found, message=f"{found.message}\nThe position in which that game was left:\n{position}"
        )
        return _illustrated(portfolio, found, hung[0].state)
    if portfolio.out_of_time:
        return replace(found, method="testing", message=deadline.ADVICE)
    if portfolio.stopped_by and not portfolio.request.quick:
        return replace(found, method="testing", message=cut_short(portfolio))
    if "can_finish" not in portfolio.evidence.witnesses:
        return replace(found, method="testing", message=f"None of {tested(portfolio)} reached the finish.")
    message = f"It was not proved, but no dead end was found in {tested(portfolio)}."
    if not portfolio.request.quick:
        message += " A `progress` hint, which says what gets lower as the finish nears, may let it be proved."
    return replace(found, verdict="tested", method="testing", message=message)


def _trouble(portfolio: Portfolio) -> Iterator[str]:
    ending = portfolio.ending
    for game in ending.hangs.unfinished[:1]:
        usual = ending.hangs.prober.usual
        how = f", all but the first {game.skewed:,} of them at random" if game.skewed else " of random play"
        yield f"A game had not finished after {game.length:,} steps{how}."
        if usual:
            yield f"A usual game takes about {counted(usual, 'step')}."
        elif "can_finish" not in portfolio.evidence.witnesses:
            yield f"None of {tested(portfolio)} reached the finish."
    if smaller := ending.smaller:
        flags = as_flags(smaller.options)
        what = "has a dead end" if smaller.certain else "also hung" if ending.hangs.unfinished else "hung"
        yield f"A smaller version of the game {what}. To see it, add `{flags}`."
    if ending.smaller or ending.hangs.unfinished:
        yield "At this size, a dead end was neither confirmed nor ruled out."
        if portfolio.out_of_time:
            yield deadline.ADVICE
        elif portfolio.request.quick:
            yield "Without `--quick`, the search goes much further."


def _illustrated(portfolio: Portfolio, found: Finding, state: State) -> Finding:
    """The verdict stands even if there is no time to say more."""
    with contextlib.suppress(OutOfTime), deadline.share(0.5):
        found = replace(found, picture=tuple(position_drawer(portfolio.rules)(state)))
        why = why_no_end(portfolio.rules, portfolio.evidence.machine, state)
        found = replace(found, message="\n".join([found.message, *why]))
    return found


def _failure(portfolio: Portfolio, found: Finding, steps: Sequence[Step], method: str) -> Finding:
    """The trace is played again from its saved form, and must show the flaw again, or nothing is shown."""
    rules = portfolio.rules
    machine = Machine(rules.game, watch=True)
    trace = trace_json(rules, steps)
    again = replay(machine, trace["steps"])
    if found.name == "no_dead_end":
        assert again[-1].after == steps[-1].after
    else:
        assert found.name in portfolio.evidence.monitor_for(found.name).judge(again[-1])[1]
    message, story = explain(rules, machine, found.name, again), tuple(narration.story(rules.game, again))
    return replace(found, verdict="fails", method=method, trace=trace, message=message, story=story)
