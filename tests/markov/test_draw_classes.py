"""`python -m tests.markov.test_draw_classes N` holds N games with wide draws to plain search."""

import random
import sys
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest

import rulespec
from rulespec.errors import RulesError
from rulespec.ir import traversal
from rulespec.markov.distribution import distribution
from rulespec.markov.exact import odds
from rulespec.markov.space import draw_classes, lane_actions
from rulespec.markov.space.search import explore
from tests.generated.games import load_text
from tests.markov.plain_odds import as_plain, plain_graph

CASES = Path(__file__).parents[1] / "rules" / "odds"


def lottery(seed):
    source = random.Random(seed)
    one, some = source.choice, source.randint

    def test():
        own = one(["luck"] * 5 + ["luck // 8", "luck % 2", "luck + x"])
        other = one(
            [str(some(0, 30)), "x", "x * 7 + 2", "[4, 20, 9, 20][x + 1]", "odds_at(x)", "big", "a[1]"]
        )
        sides = source.sample([own, other], 2)
        return one(
            [f"{sides[0]} {one(['<', '<=', '==', '!=', '>', '>='])} {sides[1]}"] * 5 + ["is_low(luck)"]
        )

    pools = ["sum(a) > sum(b)", "count(f > x for f in a) == max(b)", "a[1] > b[2]", "any(f == 3 for f in b)"]
    where, weight = one(["", "", f" where {test()}"]), one(["", "", f" weight 3 if {test()} else x + 1"])
    return load_text(f"""game "Lottery"
dice pool = 2 of [1, 3, 3]
state x: 0..3
state big: 0..9000 = 12
state over: bool
def odds_at(v: 0..3) = 5 if v < 2 else 25
def is_low(v: 1..30) = v <= x + 3
rule go:
    roll a: pool
    pick luck: 1..30{where}{weight}
    if {test()}:
        roll b: pool
        x = (x + (1 if {one(pools)} else 2)) % {one([4, 4, 5])}
    over = {test()}
finish when over
""")


def hold_to_plain_search(seed):
    """Says whether the pick was lumped."""
    game = lottery(seed).game
    nodes = plain_graph(game)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(draw_classes, "_SUMMARY_WORK", [10_000, 40][seed % 2])
        assert as_plain(explore(game, engine="batches")) == nodes, seed
        patch.setattr(lane_actions, "_AT_ONCE", 8)
        patch.setattr(lane_actions, "_SHARE", 8)
        assert as_plain(explore(game, engine="batches")) == nodes, seed
    procedure = game.rules[0].procedure
    return lane_actions._lumps(traversal.effects(procedure).draws[1], procedure) is not None


def test_generated_games_agree_with_plain_search():
    assert set(map(hold_to_plain_search, range(30))) == {False, True}


def test_a_pick_that_is_only_compared_has_two_classes():
    hop = rulespec.load(CASES / "wide_pick.rules").game.actions["hop"].procedure
    assert draw_classes.classes(traversal.effects(hop).draws[0], hop) == [(1, 91), (92, 909)]


def test_opposed_pools():
    found = odds(rulespec.load(CASES / "dice_pool.rules", options={"n": 2}))
    assert found.results["first_wins"].exact == (1 - Fraction(10 * 1 + 45 * 4, 100**2)) / 2


def test_pools_with_too_many_pairings_are_refused_at_once():
    with pytest.raises(RulesError, match="a step that can come out in more than"):
        odds(rulespec.load(CASES / "dice_pool.rules", options={"n": 8}))


def test_a_table_of_a_pool_is_tried_in_one_order():
    rules = rulespec.load(CASES / "dice_pool.rules", options={"n": 4})
    pooled, plain = (distribution(rules, "best_three", pooled=flag) for flag in (True, False))
    assert (len(pooled.rows), len(plain.rows)) == (715, 10_000)
    assert pooled.ways_by_value() == plain.ways_by_value()


if __name__ == "__main__":
    print(dict(Counter(map(hold_to_plain_search, range(int(sys.argv[1]))))))
