"""The generator must go on giving the mix that the tests built on it rely on."""

from collections import Counter
from typing import get_args

import pytest
from hypothesis import given, settings

from rulespec.syntax import tree as t
from rulespec.syntax.parser import parse
from tests.generated.games import game_from_seed, games, load_text
from tests.generated.truth import SAFETY, truth


@pytest.fixture(scope="module")
def texts():
    return [game_from_seed(seed) for seed in range(40)]


def test_every_construct_is_used(texts):
    items = [item for text in texts for item in parse(text, "generated").items]
    used = {type(node) for item in items for node in t.walk(item)}
    wanted = {*get_args(t.Expr), *get_args(t.Statement), *get_args(t.Declaration), t.Require, t.Case}
    assert wanted - used == {
        t.DrawShape,
        t.Picture,
        t.Remark,
        t.Example,
        t.Progress,
        t.Strategy,
        t.Scoresheet,
    }


def test_every_check_holds_in_some_games_and_fails_in_others(texts):
    truths = [found for text in texts if (found := truth(load_text(text).game))]
    seen = Counter((name.rstrip("0123456789"), holds) for found in truths for name, holds in found.items())
    for name in (*SAFETY, "can_finish", "no_dead_end", "i", "p"):
        assert seen[name, True] and seen[name, False], name
    assert sum(all(found[name] for name in SAFETY) for found in truths) > len(texts) / 2


@settings(max_examples=5)
@given(games())
def test_the_strategy_gives_games_that_load(text):
    assert load_text(text).game.claims


@pytest.mark.parametrize(
    ("body", "false"),
    [
        ("rule up:\n  x += 1\nfinish when x == 3", set()),
        ("rule up:\n  x += 1\nfinish when false", {"in_range", "can_finish", "no_dead_end"}),
        (
            "rule up:\n  when x == 0\n  pick y: 1..2\n  x = y\nfinish when x == 2",
            {"never_stuck", "no_dead_end"},
        ),
        ("move go(p: 1..2) by p:\n  x = 3\nfinish when x == 3", {"one_player_at_a_time"}),
        ("rule up:\n  pick y: 0..3\n  x = y\nfinish when x == 3\ninvariant i: x >= old(x)", {"i"}),
    ],
)
def test_truth_of_known_games(body, false):
    found = truth(load_text(f'game "Known"\nstate x: 0..3\n{body}\n').game)
    assert {name for name, holds in found.items() if not holds} == false
