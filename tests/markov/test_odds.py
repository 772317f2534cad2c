import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import rulespec
from rulespec.errors import RulesError
from rulespec.markov.exact import odds, work_out
from rulespec.markov.solving import float_solve
from rulespec.markov.space.row_table import Rows, RowTable
from tests.generated.games import game_from_seed, load_text
from tests.markov.plain_odds import assert_within_bounds, hold_to_the_interpreter

RULES = Path(__file__).parents[1] / "rules"

WALK = """
    game "Walk"
    option far: 2.. = 10
    state x: 0..far = 1
    rule stagger:
        pick way: 0..1
        x += 2 * way - 1
    finish when x == 0 or x == far
    result arrives = x == far
"""

STREAK = """
    game "Streak"
    option length: 1.. = 2
    state run: 0..length
    rule throw:
        pick face: 1..6
        run = run + 1 if face == 6 else 0
    finish when run == length
"""

MISHAPS = """
    game "Mishaps"
    state x: 0..9
    rule deal:
        when x == 0
        pick y: 1..7
        x = y
    rule idle:
        when x == 1 or x == 2
    rule jam:
        when x == 2
    rule burst:
        when x == 3
        x += 10
    rule linger:
        when x == 5
        pick y: 0..1
        x = 8 if y == 0 else 4
    finish when x >= 6
    result prize = 12 // (x - 6)
"""


def exact(found):
    return {name: figure.exact for name, figure in {"steps": found.steps, **found.results}.items()}


def test_craps():
    found = odds(rulespec.load(RULES / "craps.rules"))
    assert exact(found) == {"steps": Fraction(557, 165), "passes": Fraction(244, 495)}
    assert (found.states, found.always_finishes, found.unfinished.exact) == (21, True, 0)


def test_tic_tac_toe():
    found = odds(rulespec.load(RULES / "tic_tac_toe.rules"))
    assert [figure.exact for figure in found.results.values()] == [Fraction(737, 1260), Fraction(121, 420)]
    assert found.states == 5478


@pytest.mark.parametrize("seed", [*range(16), 21, 37])
def test_generated_games_agree_with_the_interpreter(seed):
    rules = load_text(game_from_seed(seed))
    if hold_to_the_interpreter(rules) is None:
        with pytest.raises(RulesError, match="states"):
            odds(rules, max_states=600)


def test_each_way_of_not_finishing_has_its_chance_and_a_play(game):
    found = hold_to_the_interpreter(game(MISHAPS))
    chances = {name: stop.chance.exact * 14 for name, stop in found.stops.items()}
    assert chances == {"endless": 2, "clash": 2, "fault": 4, "stuck": 3}
    assert found.unfinished.exact == Fraction(11, 14)
    # Two of three finishes take one step and win 12; the third takes two and wins 6.
    assert exact(found) == {"steps": Fraction(4, 3), "prize": 10}
    assert [len(stop.play) for stop in found.stops.values()] == [2, 2, 2, 2]


@pytest.mark.parametrize(
    ("body", "states", "stop"),
    [
        ("rule spin:\n  x = 1 - x\nfinish when false", 2, "endless"),
        ("setup:\n  x = x + 2\nfinish when true", 0, "fault"),
        ("finish when x == 1", 1, "stuck"),
    ],
)
def test_a_game_that_never_finishes_has_no_means(game, body, states, stop):
    found = hold_to_the_interpreter(game(f'game "None"\nstate x: 0..1\nresult r = x\n{body}'))
    assert (found.states, found.steps, found.results, [*found.stops]) == (states, None, {"r": None}, [stop])
    assert found.unfinished.exact == 1


def test_a_game_with_no_state_is_over_at_once(game):
    found = hold_to_the_interpreter(game('game "Nothing"\nfinish when true\nresult r = -7'))
    assert (found.states, exact(found)) == (1, {"steps": 0, "r": -7})


def test_a_walk_to_and_fro(game):
    assert exact(odds(game(WALK, far=300))) == {"steps": 299, "arrives": Fraction(1, 300)}


def test_a_long_walk_is_within_its_stated_error(game):
    found = work_out(game(WALK, far=3000), fractions=False)
    for figure, truth in [(found.steps, 2999), (found.results["arrives"], Fraction(1, 3000))]:
        assert abs(Fraction(figure.mean) - truth) <= figure.error < 1e-9


@pytest.mark.parametrize("length", [3, 12, 40, 500])
def test_play_too_long_for_floating_point_still_has_its_fraction(game, length):
    found = odds(game(STREAK, length=length))
    assert found.steps.exact == (6 ** (length + 1) - 6) // 5
    assert (found.to_json()["steps"]["mean"] is None) == (length == 500)


def test_no_figure_is_given_without_a_bound(game):
    with pytest.raises(RulesError) as refusal:
        work_out(game(STREAK, length=40), fractions=False)
    assert refusal.value.problems[0].code == "no-precise-odds"


def test_means_over_a_finish_that_is_very_rare(game):
    rules = game("""
        game "Rare"
        state run: 0..60
        state out: bool
        rule throw:
            when not out
            pick face: 1..6
            if face >= 5:
                run = min(60, run + face - 4)
            else:
                out = true
        finish when run == 60
    """)
    found = odds(rules)
    assert 0 < 1 - found.unfinished.exact < 1e-15 and 30 < found.steps.exact < 60
    assert_within_bounds(work_out(rules, fractions=False), found)


def test_numbers_beyond_a_machine_word_do_not_wrap(game):
    found = hold_to_the_interpreter(
        game("""
            game "Huge"
            state x: 0.. = 1
            state n: 0..9
            rule grow:
                pick by: 1..2
                x = x * 1000 * by
                n += 1
            finish when n == 9
            result size = x
        """)
    )
    assert found.results["size"].exact == 1500**9


@pytest.mark.parametrize(
    "throw",
    [
        "roll d: handful\n  total = sum(d)",
        "roll d: handful\n  total = sum(face for face in d if face > total)",
        "roll d: handful\n  total = worth(d)",
        "for i in 1..12:\n    roll d: die\n    total += d[1]",
        "\n  ".join(["add()"] * 12),
    ],
)
def test_many_dice_are_not_listed_roll_by_roll(game, throw):
    found = odds(
        game(
            'game "Dice"\ndice handful = 12 of 1..6\ndice die = 1 of 1..6\nstate total: 0..72\n'
            f"step add:\n  roll d: die\n  total += d[1]\nrule throw:\n  {throw}\n"
            "table worth(d: handful):\n  case any_roll when sum(d) % 7 != 7 - total: sum(d)\n"
            "finish when total > 0\nresult mean = total\nresult best = total == 72"
        )
    )
    assert exact(found) == {"steps": 1, "mean": 42, "best": Fraction(1, 6**12)}


def test_chances_too_fine_for_a_machine_word(game):
    rules = game("""
        game "Coins"
        dice coins = 70 of [0, 1, 1]
        state heads: 0..70
        rule throw:
            roll d: coins
            heads = sum(d)
        finish when heads >= 46
        result all_heads = heads == 70
    """)
    enough = Fraction(sum(math.comb(70, n) * 2**n for n in range(46, 71)), 3**70)
    assert exact(odds(rules)) == {"steps": 1 / enough, "all_heads": Fraction(2, 3) ** 70 / enough}
    assert_within_bounds(work_out(rules, fractions=False), odds(rules))


@pytest.mark.parametrize(
    "value",
    [
        "1 if d[1] > d[3] else 2",
        "1 + count(face == x + 1 for face in d)",
        "1 if any(face == 1 or 6 // (face - 2) > 9 for face in d) else 2",
        "1 + count(a < b for a in d, b in d) % 3",
        "d[1 + sum(d) % 3]",
    ],
)
def test_rolls_are_merged_only_where_the_rules_cannot_tell_them_apart(game, value):
    text = f"dice three = 3 of [1, 2, 2, 3]\nstate x: 0..9\nrule throw:\n  roll d: three\n  x += {value}"
    assert hold_to_the_interpreter(game(f'game "Rolls"\n{text}\nfinish when x > 4\nresult r = x')).states > 3


def test_a_race_with_captures_by_sweeps_and_by_fractions():
    rules = rulespec.load(Path(__file__).parents[2] / "benchmarks" / "race.rules", options={"home": 6})
    found = odds(rules)
    assert found.states == 2965 and sum(figure.exact for figure in found.results.values()) == 1
    assert_within_bounds(work_out(rules, fractions=False), found)


def test_ways_beyond_a_machine_word_that_differ_by_one(game):
    rules = game("""
        game "Parity"
        state x: 0..2
        rule throw:
            for i in 1..45:
                pick face: 1..3
                x = (x + (1 if face == 1 else 0)) % 2
            x += 1
        finish when x > 0
        result even = x == 1
    """)
    assert odds(rules).results["even"].exact == (1 + Fraction(1, 3**45)) / 2


@pytest.mark.parametrize("play", ["random", "best"])
def test_compiled_sweeps_agree_with_fractions(monkeypatch, play):
    rules = rulespec.load(Path(__file__).parents[2] / "benchmarks" / "race.rules", options={"home": 4})
    found = odds(rules, play=play)
    monkeypatch.setattr(float_solve, "_DIRECT_NODES", 0)
    monkeypatch.setattr(float_solve, "COMPILED_EDGES", 0)
    monkeypatch.setattr(float_solve.Guesser, "_factors", None)
    monkeypatch.setattr(float_solve.Guesser, "_matrix", None)
    assert_within_bounds(work_out(rules, play, fractions=False), found)


def test_the_row_table_numbers_as_a_dictionary_does():
    source, table, numbers = np.random.default_rng(0), RowTable(Rows(2, 1)), {}
    for size in (1, 3, 50, 2000, 7, 5000):
        rows = np.unique(source.integers(0, 60, (size, 2)).astype(np.uint64) << np.uint64(56), axis=0)
        found = (
            table.numbers(rows).tolist() if size % 2 == 0 else [table.number(row.tobytes()) for row in rows]
        )
        assert found == [numbers.setdefault(row.tobytes(), len(numbers) + 1) for row in rows]
