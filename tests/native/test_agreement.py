"""The compiled code plays the very games that the interpreter does."""

from collections import Counter
from pathlib import Path

import pytest

import rulespec
from rulespec.native.tabulation import listing
from rulespec.runtime.autoplay import FINISHED, STOPPED, UNFINISHED, Plan, Sampling

pytest.importorskip("llvmlite")

from tests.native.agreement import agree, looking_ahead, small_game, wide_game

RULES = Path(__file__).parent.parent / "rules"


def test_small_generated_games():
    endings = sum(map(small_game, range(16)), Counter())
    assert min(endings[FINISHED], endings[UNFINISHED], endings[STOPPED]) > 20


def test_wide_generated_games():
    endings = sum(map(wide_game, range(16)), Counter())
    assert endings[FINISHED] > 100 and endings[STOPPED]
    assert endings["left to the interpreter"] < 25


@pytest.mark.parametrize(
    ("name", "variants", "options"),
    [
        (RULES / "craps.rules", [], {}),
        (RULES / "tic_tac_toe.rules", [], {}),
        (RULES / "wipe_out.rules", [], {"tables": 7, "rounds": 2}),
        ("bunko", ["five_dice", "sudden_death", "ladder"], {"rounds": 2}),
        ("printable", ["bounce_back"], {"sides": "teams"}),
        ("pachisi", ["seven_cowries_with_35"], {"players": 2, "sides": "two_arms"}),
    ],
)
def test_real_games(name, variants, options):
    assert agree(Plan(rulespec.load(name, variants, options).game), 3) == {FINISHED: 3}


def test_the_limit_on_steps_is_exact():
    endings = agree(Plan(rulespec.load(RULES / "tic_tac_toe.rules").game), 200, max_steps=7)
    assert endings[FINISHED] and endings[UNFINISHED]


@pytest.mark.parametrize("depth", [0, 2, 50])
def test_looking_ahead(depth):
    assert agree(looking_ahead(rulespec.load(RULES / "tic_tac_toe.rules").game, depth), 20) == {FINISHED: 20}


def test_samples_of_states():
    plan = Plan(rulespec.load(RULES / "tic_tac_toe.rules").game, sampling=Sampling((9, 0, 4), 2, 3))
    assert agree(plan, 20) == {FINISHED: 20}


@pytest.mark.parametrize(
    "body",
    [
        # A guard faults only for arguments that the draw would seldom need to try.
        "move go(n: 1..40) by 1:\n  when n < 40 or a[x + 3] == 0\n  x += 1",
        "move go(n: 1..40) by a[n // 10 + x]:\n  when n >= 10\n  x += 1",
        "move go(n: 1..40) by 1:\n  when 100 // (n + x - 41) != 7\n  x += 1",
        # What is known of a move's own argument says nothing of those that `can` tries.
        "move go(n: 1..4) by 1:\n  when x == 0 or a[n + 1] == 0\n  x = 1\n"
        "  x = 3 if n < 3 and can(go) else 3",
        # `any` stops before its fault in some games, and not in others.
        "rule go:\n  pick n: 1..4\n  a[n] = 1\n  if any(a[i] == 1 for i in 4..6):\n    x += 1",
        "rule go:\n  pick n: 1..70 where n < 3 - 3 * x\n  x += 1",
        "rule go:\n  x += 1\nrule too:\n  when x == 1\n  x = 0",
        "move go by 1:\n  x += 1\nrule b:\n  when can_move\n  x = 1\nrule c:\n  when x == 1\n  x = 0",
    ],
)
def test_play_stops_in_the_same_games(game, body):
    rules = game(f'game "Stops"\nstate x: 0..9\nstate a[1..4]: 0..1\nfinish when x == 3\n{body}\n')
    assert agree(Plan(rules.game), 30)[STOPPED] > 0


def test_large_arrays_decks_and_rolls(game):
    rules = game("""
        game "Large"
        dice many = 40 of [1, 1, 2, 900]
        state deck[1..52]: 1..52
        state far[1..9000]: 0..
        state turns: 0..
        setup:
            shuffle 1..52 into deck
        move go(low: 1..100, high: 1..100) by 1:
            when deck[1] < low <= high < deck[2] + 60
            roll d: many
            pick n: 1..9000 where n % low == 0
            far[n] = old(far[n]) + sum(d) + d[low % 40 + 1] * high
            turns += 1
        finish when turns == 3
        result all_of_it = sum(far[n] * n for n in 1..9000) + deck[52]
    """)
    assert agree(Plan(rules.game), 4) == {FINISHED: 4}


def test_a_long_table_is_listed_with_its_faults(game):
    cases = "".join(f"  case c{n + 3} when n == {n} and not up: {n * 7 % 11}\n" for n in range(-3, 37))
    table = f"table jump(n: -3..39, up: bool):\n{cases}  case high when up or n == 5: n + 3\n"
    rule = "rule go:\n  pick n: -3..39\n  pick up: bool\n  x += jump(n, up) + 1\n"
    rules = game(f'game "Long"\nstate x: 0..\n{table}{rule}finish when x > 40\nresult last = x\n')
    assert listing(rules.meaning("jump"))
    assert set(agree(Plan(rules.game), 200)) == {FINISHED, STOPPED}
