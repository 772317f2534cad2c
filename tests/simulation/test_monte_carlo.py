import json
import math
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

import rulespec
from rulespec.runtime.monitor import Monitor
from rulespec.simulation import batches
from rulespec.simulation.monte_carlo import ENGINES, simulate

ROOT = Path(__file__).parent.parent.parent
RULES = ROOT / "tests" / "rules"
BASELINES = ROOT / "benchmarks" / "baselines"


def figures(found):
    return replace(found, seconds=0, engine="", notes=())


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    """Builds the games that are written separately in C, and gives a function that runs one."""
    if not shutil.which("gcc") and not os.environ.get("CI"):
        pytest.skip("needs gcc")
    folder = tmp_path_factory.mktemp("baselines")
    for name in ("bunko", "pachisi"):
        subprocess.run(["gcc", "-O2", BASELINES / f"{name}.c", "-o", folder / name, "-lm"], check=True)
    return lambda name, *args: json.loads(subprocess.check_output([folder / name, *map(str, args)]))


@pytest.mark.parametrize(
    ("name", "options", "command", "known"),
    [
        ("bunko", {}, ["bunko"], {"steps": "1360", "bunkos_rolled": "6.24", "best_wins": "5.04"}),
        ("bunko", {"bell_for": "a_pair"}, ["bunko", 3, 1], {"steps": "911", "bunkos_rolled": "4.16"}),
        ("wipe_out", {}, ["bunko", 3, 0, 1], {"steps": "1459", "bunkos_rolled": "6.70"}),
        ("pachisi", {}, ["pachisi"], {"steps": "1643", "length": "423"}),
        ("printable", {}, ["pachisi", 6, 1, 1], {"steps": "598", "length": "121"}),
    ],
)
def test_it_agrees_with_the_c_and_the_known_answers(baseline, name, options, command, known):
    pytest.importorskip("llvmlite")
    found = simulate(rulespec.load(RULES / f"{name}.rules", options=options), games=5000)
    ours, theirs = {"steps": found.steps, **found.results}, baseline(command[0], 5000, *command[1:])
    assert (found.engine, found.finished) == ("native", 5000)
    for result in theirs.keys() - {"games_per_second"}:
        mean, stderr = theirs[result]
        assert abs(ours[result].mean - mean) < 4 * math.hypot(ours[result].stderr, stderr), result
    for result, written in known.items():
        rounding = 0.5 / 10 ** len(written.partition(".")[2])
        assert abs(ours[result].mean - float(written)) < 4 * ours[result].stderr + rounding, result


@pytest.mark.parametrize(
    ("name", "exact"),
    [
        ("craps", {"passes": 244 / 495, "steps": 557 / 165}),
        ("tic_tac_toe", {"winner[1]": 737 / 1260, "winner[2]": 121 / 420}),
    ],
)
def test_it_agrees_with_the_exact_answers(name, exact):
    pytest.importorskip("llvmlite")
    found = simulate(rulespec.load(RULES / f"{name}.rules"), games=500_000)
    for result, value in exact.items():
        figure = found.results.get(result, found.steps)
        assert abs(figure.mean - value) < 4 * figure.stderr < 0.02


def test_one_seed_gives_the_same_figures_on_any_engine_and_cores(monkeypatch):
    monkeypatch.setattr(batches, "_ALONE_SECONDS", 0)
    monkeypatch.setattr("rulespec.simulation.monte_carlo.cores", lambda: 3)
    rules = rulespec.load(RULES / "craps.rules")
    first, *rest = (
        figures(simulate(rules, games=3000, seed=-9, jobs=j, engine=e)) for e in ENGINES for j in (1, 3)
    )
    assert rest == [first] * 3
    assert figures(simulate(rules, games=3000, seed=9)) != first


@pytest.mark.parametrize("engine", ENGINES)
def test_unfinished_games_are_counted_and_left_out_of_the_figures(engine):
    found = simulate(rulespec.load(RULES / "craps.rules"), games=3000, max_steps=1, engine=engine)
    assert (found.games, found.steps.mean, found.stop) == (3000, 1, None)
    assert found.unfinished == pytest.approx(2000, abs=110)
    assert found.results["passes"].mean == pytest.approx(2 / 3, abs=0.06)


@pytest.mark.parametrize(
    ("check", "body"),
    [
        ("in_range", "rule more:\n  when x == 1\n  x += 500"),
        ("in_range", "result r = 5 // (x - 2)"),
        ("never_stuck", ""),
        ("one_rule_at_a_time", "rule a:\n  when x == 1\n  x = 2\nrule b:\n  when x == 1\n  x = 2"),
        ("tables_complete", "table t:\n  case no when x == 2: 2\nrule a:\n  when x == 1\n  x = t"),
    ],
)
def test_the_first_game_that_stops_ends_the_run_with_a_trace(game, tmp_path, check, body):
    start = "rule go:\n  when x == 0\n  pick n: 1..300\n  x = n"
    rules = game(
        f'game "Rare"\nstate x: 0..300\n{start}\nfinish when x > {0 if "result" in body else 1}\n{body}\n'
    )
    found = simulate(rules)
    assert figures(found) == figures(simulate(rules, engine="interpreter", jobs=1))
    assert (found.stop.check, found.stop.game, found.finished) == (check, found.games, found.games - 1)
    assert 1 < found.games < 10_000
    replay = rulespec.replay(found.stop.trace)
    assert check in Monitor(replay.machine).judge(replay.last)[1]


def test_numbers_never_wrap(game):
    rules = game("""
        game "Doubling"
        state x: 1.. = 3
        state over: bool
        rule go:
            pick n: 1..4
            over = n == 1 or x > 1000000000000000000000000
            x = x * 65536
        finish when over
        result size = x
        result digit = x % 10
        result square_is_positive = x * x > 0
    """)
    found = simulate(rules, games=400)
    assert figures(found) == figures(simulate(rules, games=400, engine="interpreter"))
    assert (found.finished, found.results["digit"].mean, found.results["square_is_positive"].mean) == (
        400,
        8,
        1,
    )
    assert found.results["size"].percentiles[5] == 3 * 65536 and found.results["size"].percentiles[95] > 2**64


@pytest.mark.parametrize("engine", ENGINES)
def test_a_number_that_grows_without_end_is_refused(game, engine):
    rules = game('game "G"\nstate x: 2..\nrule go:\n  x = x * x\nfinish when false')
    with pytest.raises(rulespec.RulesError, match="digits"):
        simulate(rules, games=5, engine=engine)


@pytest.mark.parametrize(
    "given",
    [{"games": 0}, {"games": 2.5}, {"jobs": 0}, {"max_steps": 10**30}, {"engine": "c"}, {"play": "best"}],
)
def test_bad_arguments(given):
    with pytest.raises(rulespec.RulesError):
        simulate(rulespec.load(RULES / "craps.rules"), **given)
