"""A user's script, written against release 0.1.0. It prints one JSON value."""

import json
from pathlib import Path

import rulespec
from rulespec import Book, Finding, Odds, Problem, Report, Rules, RulesError, Simulation

seen = {"version": isinstance(rulespec.__version__, str)}
lines = []

rules = rulespec.load("bunko", ["wipe_out", Path("ten.rules")], {"tables": 2})
seen["rules"] = [isinstance(rules, Rules), rules.title, rules.options, rules.warnings]
seen["with_options"] = rules.with_options({"goal": 15}).options["goal"]
craps = rulespec.load(game="craps", variants=(), options=None)

try:
    rulespec.load("bunko", options={"gaol": 1})
except RulesError as failure:
    (problem,) = failure.problems
    seen["problem"] = [isinstance(problem, Problem), problem.code, problem.hint, bool(problem.message)]
    seen["place"] = [Path(problem.place.file).name, problem.place.line, problem.place.column]

report = rulespec.check(
    rulespec.load("centre_first.rules"),
    quick=False, only=["never_drawn", "never_stuck"], timeout=120, vary=None, cache=False, seed=0, jobs=1,
    progress=lines.append,
)  # fmt: skip
finding = report["never_drawn"]
seen["report"] = [isinstance(report, Report), report.exit_code, report.game, report.options, report.varied]
seen["checks"] = [[each.name, each.kind, each.verdict, each.method] for each in report]
seen["finding"] = [isinstance(finding, Finding), finding.words, finding.place.line, len(finding.story)]
seen["trace"] = [len(finding.trace["steps"]), list(finding.helpers), finding.until_play_stops]
seen["report_json"] = [
    len(report.checks),
    report.seconds > 0,
    list(report.warnings),
    "checks" in report.to_json(),
]

run = rulespec.simulate(
    craps, games=1000, seed=3, jobs=1, engine="native", play="random", max_steps=1000, progress=lines.append
)
passes = run.results["passes"]
seen["simulation"] = [isinstance(run, Simulation), run.games, run.finished, run.unfinished, run.stop]
seen["figure"] = [passes.mean, passes.stderr, passes.low, passes.high]
seen["steps"] = [run.steps.mean, run.steps.percentiles, run.steps.histogram, run.to_json()["games"]]

exact = rulespec.odds(craps, play="random", max_states=1000, progress=lines.append)
seen["odds"] = [isinstance(exact, Odds), exact.states, exact.always_finishes, exact.unfinished.mean]
seen["exact"] = [str(exact.results["passes"].exact), exact.steps.mean, exact.steps.error, exact.stops]

made = rulespec.book(craps, "book", pdf=False, draft=False, paper="letter", quick=True, progress=lines.append)
seen["book"] = [isinstance(made, Book), made.folder.name, made.site.name, list(made.pdfs), len(made.reports)]
seen["warnings"] = list(made.warnings)

# The functions are still functions once all of them have run.
seen["again"] = [callable(getattr(rulespec, name)) for name in ("check", "simulate", "odds", "book")]
print(json.dumps(seen))
