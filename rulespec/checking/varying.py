"""Checks a game for every value of some options."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from rulespec import deadline, limits
from rulespec.checking.advice import died
from rulespec.checking.report import IDLE, Finding, Report, blank, check_names, worst_first
from rulespec.checking.request import Request
from rulespec.checking.single import check_once, patiently
from rulespec.deadline import OutOfTime
from rulespec.errors import RulesError, error
from rulespec.ir import types
from rulespec.ir.builtins import STOPPING
from rulespec.ir.program import Free, Program
from rulespec.ir.settings import check_option_names, option_value
from rulespec.reporting import Progress, silent
from rulespec.smt.goals import CAN_END, Effort, Subject, safety_goals
from rulespec.smt.houdini import Induction
from rulespec.workers import Pool, WorkerDied

MOST_COMBINATIONS = 10_000

Choice = dict[str, object]


class Proofs(NamedTuple):
    """The helpers of each check that was proved, and the argument for `no_dead_end` if that is one."""

    proved: dict[str, tuple[str, ...]]
    argument: str


def values_of(rules: Program, vary: Mapping[str, Iterable[object] | None]) -> dict[str, list[object]]:
    """Each option's values, as JSON has them. With none given, they are all those of its type."""
    check_option_names(vary, rules.options, rules.title, rules.asked[0].place)
    found: dict[str, list[object]] = {}
    for name, given in vary.items():
        type_, place = rules.option_type(name), rules.symbols[name].place
        if given is None:
            count = types.size(type_)
            if count is None:
                hint = f"give a range, as in `--vary {name}=1..10`"
                raise error("bad-option-value", f"`{name}` has no last value to vary up to", place, hint)
            values = types.values(type_) if count <= MOST_COMBINATIONS else range(MOST_COMBINATIONS + 1)
        else:
            listed = itertools.islice(given, MOST_COMBINATIONS + 1)
            values = tuple(dict.fromkeys(option_value(name, value, type_, place) for value in listed))
        if not values:
            raise error("bad-option-value", f"there is no value of `{name}` in that range", place)
        if math.prod(map(len, found.values())) * len(values) > MOST_COMBINATIONS:
            hint = f"give a range, as in `--vary {name}=1..10`"
            raise limits.past("the number of combinations to vary", MOST_COMBINATIONS, place, hint)
        found[name] = [types.to_json(value, type_) for value in values]
    return found


class _Job(NamedTuple):
    choice: Choice
    request: Request
    until: float


def check_varied(
    rules: Program, varied: dict[str, list[object]], request: Request, pool: Pool, progress: Progress = silent
) -> Report:
    def unsettled(why: str) -> Report:
        return Report(
            rules.title, {}, tuple(replace(blank(rules, name), message=why) for name in request.names)
        )

    choices: list[Choice] = []
    answers: list[Report | WorkerDied] = []
    with contextlib.suppress(OutOfTime):
        with deadline.until(deadline.current() + deadline.GRACE):
            choices = _allowed(rules, varied)
        proofs = (
            [None] * len(choices)
            if request.quick
            else prove_together(rules, choices, request, pool, progress)
        )
        jobs = [
            _Job(choice, replace(request, **found._asdict()) if found else request, deadline.current())
            for choice, found in zip(choices, proofs, strict=True)
        ]
        # A worker stops by itself at the deadline, and has a moment to say what it had found.
        with deadline.until(deadline.current() + deadline.GRACE):
            for answer in pool.attempts(_check_choice, rules, jobs):
                answers.append(answer)
                progress(f"checked {len(answers)} of {len(choices)} combinations")
    if not choices:
        return replace(unsettled(deadline.ADVICE), options=rules.options, varied=varied)
    reports = [answer for answer in answers if isinstance(answer, Report)]
    each = [answer if isinstance(answer, Report) else unsettled(died(answer)) for answer in answers]
    each += [unsettled(deadline.ADVICE)] * (len(choices) - len(each))
    found = [{finding.name: finding for finding in report} for report in each]
    names = dict.fromkeys(itertools.chain(request.names, *found))
    had = ({n: own[name] for n, own in enumerate(found) if name in own} for name in names)
    checks = [_merged(list(own.values()), [choices[n] for n in own]) for own in had if own]
    # A rule that is idle under some options only is no mistake, but a broken picture is.
    every = dict.fromkeys(warning for report in reports for warning in report.warnings)
    warnings = [w for w in every if w.code not in IDLE or all(w in report.warnings for report in reports)]
    warnings += dict.fromkeys(death.problem for death in pool.deaths)
    return Report(rules.title, rules.options, tuple(checks), tuple(warnings), varied)


def _allowed(rules: Program, varied: dict[str, list[object]]) -> list[Choice]:
    choices: list[Choice] = []
    refusal = None
    for values in itertools.product(*varied.values()):
        deadline.tick()
        try:
            rules.require(choice := dict(zip(varied, values, strict=True)))
            choices.append(choice)
        except RulesError as failure:
            if any(problem.code != "unmet-require" for problem in failure.problems):
                raise
            refusal = failure
    if refusal and not choices:
        raise refusal
    return choices


def _check_choice(rules: Program, job: _Job) -> Report:
    with deadline.until(job.until):
        varied, asked = rules.with_options(job.choice), job.request.names
        # A note may be shown under some options only.
        wants_all = list(asked) == check_names(rules)
        names = tuple(name for name in check_names(varied) if wants_all or name in asked)
        return check_once(varied, replace(job.request, names=names), Pool(0))


def prove_together(
    rules: Program, choices: list[Choice], request: Request, pool: Pool, progress: Progress = silent
) -> Sequence[Proofs | None]:
    """One proof serves all the values of the options that size nothing: setup picks them, like any draw."""
    names = _free(rules, choices)
    groups: dict[str, list[Choice]] = {}
    for choice in choices:
        groups.setdefault(repr([value for name, value in choice.items() if name not in names]), []).append(
            choice
        )
    proofs: dict[int, Proofs] = {}
    for group in groups.values():
        if len(group) > 1:
            with contextlib.suppress(RulesError):
                proofs |= dict.fromkeys(
                    map(id, group), _prove_group(rules, names, group, request, pool, progress)
                )
    return [proofs.get(id(choice)) for choice in choices]


def _freed(rules: Program, names: Sequence[str], group: Sequence[Choice]) -> Program:
    picks = dict.fromkeys(tuple(cast(int, choice[name]) for name in names) for choice in group)
    return rules.with_options(group[0], Free(tuple(names), tuple(picks)))


def _free(rules: Program, choices: list[Choice]) -> list[str]:
    """The options that the rules still load with when they are state rather than constants."""
    names: list[str] = []
    for name in choices[0]:
        if types.alike(rules.option_type(name), types.NUMBER):
            with contextlib.suppress(RulesError):
                _freed(rules, [*names, name], choices)
                names.append(name)
    return names


def _prove_group(
    rules: Program,
    names: list[str],
    group: list[Choice],
    request: Request,
    pool: Pool,
    progress: Progress = silent,
) -> Proofs:
    freed = _freed(rules, names, group)
    goals = [
        goal for goal in safety_goals(freed.game) if goal.kind == "builtin" or goal.name in request.names
    ]
    induction = Induction(Subject(freed), pool, progress)
    with patiently():
        induction.prove(goals, Effort(work=6_000_000), patience=6)
        if CAN_END.name in request.names and all(induction.proved(g) for g in goals if g.name in STOPPING):
            induction.prove([CAN_END], Effort(), patience=4)
    proved = {
        goal.name: tuple(helper.name for helper in induction.helpers(goal) if helper.kind != "builtin")
        for goal in (*goals, CAN_END)
        if induction.proved(goal)
    }
    return Proofs(proved, induction.arguments.get(CAN_END, ""))


def _merged(findings: Sequence[Finding], choices: Sequence[Choice]) -> Finding:
    verdict = worst_first(findings)[0].verdict
    alike = [
        (found, choice) for found, choice in zip(findings, choices, strict=True) if found.verdict == verdict
    ]
    first = alike[0][0]
    if verdict == "holds":
        helpers = tuple(dict.fromkeys(helper for found in findings for helper in found.helpers))
        return replace(
            first, helpers=helpers, until_play_stops=any(found.until_play_stops for found in findings)
        )
    return replace(first, options=alike[0][1], all_options=tuple(choice for _, choice in alike))
