"""How long a game takes by the clock, and whether it is fair."""

import json

import pytest

import rulespec

LOTS = """
    game "Lots"
    option favour: 1.. = 1
    option pace: 1.. = 6
    state drawn: 0..400
    rule draw:
        pick n: 1..400 weight favour if n == 2 else 1
        drawn = n
    finish when drawn > 0
    result lucky(p: 1..12) = drawn == p
    result share(p: 1..2) = drawn * 1000000000000 if drawn % 2 == p - 1 else 0
    result minutes = pace * (1 + drawn % 2)
"""


def test_a_fair_game_with_rare_wins_is_seldom_called_unfair(game):
    rules = game(LOTS)
    runs = [rulespec.simulate(rules, games=1000, seed=seed, jobs=1) for seed in range(40)]
    assert sum(any(verdict.real for verdict in run.fairness) for run in runs) <= 4


def test_a_favoured_player_is_named(write, cli):
    out = " ".join(cli("simulate", write(LOTS), "--set", "favour=5", "--games", 20_000)[1].split())
    assert "`lucky` really differs" in out
    assert "Really above the average: [2]." in out
    assert "`share` shows no real difference" in out


def test_too_few_games_give_no_verdict(game):
    assert rulespec.simulate(game(LOTS), games=20).fairness == ()


def test_without_prose_the_pace_is_given_by_its_options(write, cli):
    out = cli("simulate", write(LOTS))[1].splitlines()
    assert out[2] == "A game takes about 9 minutes; nine games in ten take 6 to 12. That is with pace = 6."
    assert out[5].split()[0] == "minutes"


def test_bunko_is_fair_to_players_but_not_to_seats(cli):
    found = json.loads(cli("simulate", "bunko", "--games", 40_000, "--json")[1])
    verdicts = {verdict["result"]: verdict for verdict in found["fairness"]}
    assert not verdicts["winner"]["real"]
    assert "wins_from[3, south]" in verdicts["wins_from"]["above"]
    assert found["results"]["minutes"]["mean"] == pytest.approx(45, abs=1)
    assert found["pace"]["options"] == {"seconds_a_roll": 5, "seconds_between_rounds": 90}


def test_more_tables_make_more_steps_but_hardly_a_longer_evening():
    few, many = (rulespec.simulate(rulespec.load("bunko", options={"tables": n}), games=500) for n in (2, 6))
    assert many.steps.mean > 2.5 * few.steps.mean
    assert many.results["minutes"].mean == pytest.approx(few.results["minutes"].mean, rel=0.07)


def test_compare_leads_with_the_minutes(cli):
    out = " ".join(cli("compare", "bunko", "--set", "goal=11", "--games", 300)[1].split())
    assert out.index("bunko: a game takes about 4") < out.index("5 seconds a roll") < out.index("steps")
    assert out.count("5 seconds a roll") == 1


def test_the_first_place_in_pachisi_is_the_starters():
    results = rulespec.simulate(rulespec.load("printable"), games=200).results
    assert results["wins_from[1]"] == results["starter_wins"]
    assert sum(results[f"wins_from[{place}]"].mean for place in range(1, 5)) == pytest.approx(1)


def test_a_house_rule_that_keeps_no_time_gives_no_minutes(write):
    rule = "> Sixes.\nreplace rule take_a_roll:\n    when not bell\n    score(seat[1, north], [6, 6, 6])"
    rules = rulespec.load(write(f'variant "V" of bunko\n{rule}'))
    assert [result.name for result in rules.game.results][-2:] == ["best_wins", "wins_from"]


def test_an_authors_own_minutes_are_the_only_ones(write):
    rules = rulespec.load(write('variant "V" of bunko\nresult minutes = 7'))
    found = rulespec.simulate(rules, games=1).results
    assert {name: figure.mean for name, figure in found.items() if "minutes" in name} == {"minutes": 7}
