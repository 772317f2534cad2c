from pathlib import Path

import pytest

import rulespec
from rulespec.simulation.monte_carlo import simulate

RULES = Path(__file__).parent.parent / "rules"

PIG = """
    game "Pig"
    option goal: 1..500 = 30
    type Side = left | right
    dice die = 1 of 1..6
    state turn: Side
    state pot: 0..
    state score[Side]: 0..
    move throw by turn:
        roll d: die
        pot = 0 if d[1] == 1 else pot + d[1]
        if d[1] == 1:
            turn = next(Side, turn)
    move hold by turn:
        score[turn] += pot
        pot = 0
        turn = next(Side, turn)
    finish when any(score[p] >= goal for p in Side)
    result winner(p: Side) = score[p] >= goal
"""


def test_it_beats_random_play_at_pachisi_by_a_wide_margin():
    pytest.importorskip("llvmlite")
    rules, seats = rulespec.load(RULES / "pachisi.rules"), ["random", "lookahead", "random", "random"]
    assert simulate(rules, games=600, play=seats).results["winner[2]"].low > 0.5


@pytest.mark.parametrize("goal", [30, 200], ids=["by playing out", "by what it has learnt"])
def test_it_wins_at_pig_and_plays_alike_in_both_engines(game, goal):
    pytest.importorskip("llvmlite")
    rules = game(PIG, goal=goal)
    assert simulate(rules, games=200, play="random,lookahead").results["winner[right]"].low > 0.6
    native, interpreted = (
        simulate(rules, games=2, play="lookahead", engine=engine, jobs=1)
        for engine in ("native", "interpreter")
    )
    assert (native.steps, native.results) == (interpreted.steps, interpreted.results)


def test_seats_must_fit_the_game(game):
    with pytest.raises(rulespec.RulesError, match="2 seats, but 3 players"):
        simulate(game(PIG), play="random,lookahead,random")
    with pytest.raises(rulespec.RulesError, match="does not say who wins"):
        simulate(game(PIG.replace("result winner", "result leader")), play="lookahead")


def test_with_no_moves_it_plays_as_random_does():
    rules = rulespec.load(RULES / "craps.rules")
    found = simulate(rules, games=50, play="lookahead")
    assert found.results == simulate(rules, games=50).results
    assert "no moves to choose" in found.notes[0]
