from pathlib import Path

import pytest

import rulespec
from rulespec.errors import RulesError
from rulespec.markov.exact import odds
from rulespec.markov.space import lanes, search
from rulespec.markov.space.size_estimate import Scouts, endless_counter
from rulespec.runtime.machine import Machine

RULES = Path(__file__).parents[1] / "rules"


def refusal(rules, **settings):
    said = []
    with pytest.raises(RulesError) as failure:
        odds(rules, progress=said.append, **settings)
    (problem,) = failure.value.problems
    assert problem.code == "too-many-states" and "simulate" in problem.message
    return problem.message, max((int(line.split()[0].replace(",", "")) for line in said), default=0)


@pytest.mark.parametrize(
    ("name", "options", "why"),
    [
        ("bunko", {}, "more than 3,000,000 states"),
        ("bunko", {"tables": 2}, "more than 3,000,000 states"),
        ("pachisi", {}, "more than 3,000,000 states"),
        ("printable", {}, "more than 3,000,000 states"),
    ],
)
def test_a_large_game_is_refused_long_before_its_states_are_built(name, options, why):
    message, built = refusal(rulespec.load(RULES / f"{name}.rules", options=options))
    assert why in message and built < 100_000


def test_the_limit_is_exact():
    craps = rulespec.load(RULES / "craps.rules")
    assert odds(craps, max_states=21).states == 21
    assert refusal(craps, max_states=20)[0].startswith("Craps has more than 20 states;")


@pytest.mark.parametrize(
    ("line", "finish", "grows"),
    [
        ("n += 1", "x == 1", True),
        ("n += 1", "x == 1 or n == 500", False),
        ("n += x", "x == 1", False),
        ("n = min(n + 1, 500)", "x == 1", False),
        ("n += 1 if n < 500 else 0", "x == 1", False),
        ("n -= 1", "x == 1", False),
    ],
)
def test_a_counter_is_called_endless_only_if_it_is(game, line, finish, grows):
    text = (
        f"state x: 0..1\nstate n: 0.. = 99\nrule r:\n  pick y: 0..1\n  x = y\n  {line}\nfinish when {finish}"
    )
    assert bool(endless_counter(Machine(game(f'game "Count"\n{text}\nresult length = n').game))) == grows


@pytest.mark.parametrize(("limit", "alarm"), [(10_000, False), (1_000, True)])
def test_scouts_raise_no_alarm_at_the_limit_even_if_play_is_spread_evenly(game, limit, alarm):
    text = (
        "state x[1..2]: 0..99\nrule r:\n  for i in 1..2:\n    pick y: 0..99\n    x[i] = y\nfinish when false"
    )
    scouts = Scouts(game(f'game "Even"\n{text}').game, limit)
    assert any(scouts.see_too_many() for _ in range(20)) == alarm


def test_a_narrow_game_without_end_is_stopped_by_its_depth(game, monkeypatch):
    monkeypatch.setattr(search, "_OPEN_DEPTH", 3000)
    message, built = refusal(game('game "On"\nstate n: 0..\nrule r:\n  n += 1\nfinish when n * n < 0'))
    assert "after 3,000 steps" in message and built < 10_000


def test_a_step_with_too_many_outcomes_is_refused(game):
    text = (
        "dice many = 20 of 1..6\nstate x: 0..6\nrule r:\n  roll d: many\n  x = d[1 + x]\nfinish when x == 6"
    )
    assert "more than 2,000,000 ways" in refusal(game(f'game "Many"\n{text}'))[0]


def test_a_batch_that_does_not_fit_is_split(monkeypatch):
    monkeypatch.setattr(lanes.Room, "WORDS", 20_000)
    assert odds(rulespec.load(RULES / "tic_tac_toe.rules")).states == 5478
