"""The warning for a true-or-false result that is true at no finish."""

from pathlib import Path

import pytest

import rulespec
from rulespec.smt.houdini import Induction

RULES = Path(__file__).parent.parent / "rules" / "ending"

RACE = """
    game "Race"
    option goal: 5..100000 = {goal}
    option prizes: 0..2 = 0
    type Player = 1..2
    dice die = 1 of 1..6
    state at[Player]: 0..goal + 5
    state turn: Player
    state turns: 0..
    rule go:
        roll d: die
        at[turn] += d[1]
        turn = next(Player, turn)
        turns += 1
    def home(p: Player) = at[p] >= goal
    finish when any(home(p) for p in Player)
"""


@pytest.fixture
def race(game):
    return lambda *lines, goal=10: game(RACE.format(goal=goal) + "".join(f"    {line}\n" for line in lines))


def warned(rules, **how):
    warnings = rulespec.check(rules, cache=False, **how).warnings
    return [warning.message.split("`")[1] for warning in warnings if warning.code == "never-true"]


@pytest.mark.parametrize("goal", [10, 3000])
def test_by_search_and_by_proof(race, goal):
    rules = race(
        "result winner(p: Player) = home(p) and p == turn",
        "result first(p: Player) = home(p) and p == 1",
        "result early = at[1] == 0 and at[2] == 0",
        "result nought = at[1] - at[1]",
        goal=goal,
    )
    assert warned(rules, only=["in_range"]) == ["winner", "early"]


def test_the_warning_names_the_line_and_is_no_failure(race):
    report = rulespec.check(race("result tie = home(1) and home(2)"), cache=False)
    (warning,) = report.warnings
    assert (warning.code, warning.place.line, report.exit_code) == ("never-true", 16, 0)
    assert warning.message == "result `tie` is never true when the game ends"


def test_nobody_wins_at_full_size():
    found = warned(rulespec.load(RULES / "nobody_wins.rules"), only=["in_range"])
    assert found == ["winner", "starter_wins", "wins_from"]


def test_a_proof_that_needs_a_helper(game):
    rules = game("""
        game "Evens"
        dice die = 1 of 1..6
        state x: 0..
        rule go:
            roll d: die
            x += 2 * d[1]
        finish when x > 10000000 or x % 100 == 98
        result odd = x % 2 == 1
    """)
    assert warned(rules, only=["in_range"]) == ["odd"]


def test_a_search_settles_what_the_prover_does_not(write, monkeypatch):
    prove = Induction.prove
    monkeypatch.setattr(
        Induction,
        "prove",
        lambda self, goals, *more, **how: prove(self, [g for g in goals if g.kind != "never"], *more, **how),
    )
    text = (RULES / "connect_four.rules").read_text(encoding="utf-8") + "result both = four(1) and four(2)\n"
    assert warned(rulespec.load(write(text)), only=["in_range"]) == ["both"]


def test_a_result_that_reads_a_cell_which_the_search_leaves_out(race):
    rules = race("result slow = turns >= 19", "result short = turns < 0 or home(1) and home(2)")
    assert warned(rules) == ["short"]
    assert rulespec.check(rules, cache=False)["no_dead_end"].method == "exhaustive"


def test_a_result_too_rare_to_be_seen_is_left_alone(race):
    assert not warned(race("result crawl = turns >= 2 * goal - 1", goal=3000), only=["in_range"])


@pytest.mark.parametrize(
    "lines",
    [
        ["result prize = false"],
        ["result prize = prizes > 0"],
        ["result prize(p: Player) = prizes > 0 and home(p)"],
        ["result prize(p: Player) = home(p) and p <= prizes"],
        ["result prize(p: Player) = home(p) if prizes > 0 else false"],
        ["result prize = any(home(p) for p in Player if p <= prizes)"],
        ["result prize = any(home(p) for p in 1..prizes)"],
        ["def takes(p: Player) = false", "result prize(p: Player) = home(p) and takes(p) or takes(1)"],
        ["def takes(p: Player) = prizes > 0 and home(p)", "result prize = takes(1) or takes(2)"],
    ],
)
def test_a_result_that_is_switched_off(race, lines):
    assert not warned(race(*lines))


def test_a_game_that_cannot_finish_is_told_just_that(game):
    text = RACE.format(goal=10).replace("at[turn] += d[1]", "at[turn] = d[1]")
    report = rulespec.check(game(text + "    result winner(p: Player) = home(p)\n"), cache=False)
    assert report["can_finish"].verdict == "fails" and not report.warnings


def test_under_vary_it_must_be_so_for_every_value(race):
    rules = race("result far = at[1] > 12", "result tie = home(1) and home(2)")
    assert warned(rules, vary={"goal": [5, 10]}) == ["tie"]
