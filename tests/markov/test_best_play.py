"""`python -m tests.chances.test_best_play N` holds N random games to a trial of every strategy."""

import itertools
import random
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import rulespec
from rulespec.errors import RulesError
from rulespec.markov.exact import odds, work_out
from rulespec.markov.solving import strategy_iteration
from tests.generated.games import load_text
from tests.markov.plain_odds import assert_within_bounds, plain_figures, plain_graph

RULES = Path(__file__).parents[1] / "rules"


def maze(seed, rooms=6):
    """Each room is one player's, and has two doors. Beyond the rooms lie two wins, a draw and a dead end."""
    source = random.Random(seed)
    lines = ['game "Maze"', f"state at: 0..{rooms + 3}"]
    for room in range(rooms):
        player = source.choice([1, 2])
        for door in "ab":
            count = source.choice([1, 1, 2, 3])
            ends = source.choices(range(rooms + 4), [3] * rooms + [3, 3, 1, 1], k=count)
            lines += [f"move {door}{room} by {player}:", f"  when at == {room}"]
            lines += [f"  pick i: 1..{count}", f"  at = {ends}[i]"]
    lines += [f"finish when {rooms} <= at < {rooms + 3}", f"result winner(p: 1..2) = at == {rooms - 1} + p"]
    return load_text("\n".join(lines))


def worth_by_trying_every_strategy(rules):
    nodes = plain_graph(rules.game)

    def strategies(player):
        own = [state for state, (_, who, _) in nodes.items() if who == {player}]
        for doors in itertools.product(*(nodes[state][2] for state in own)):
            yield {state: ("goes on", {player}, [door]) for state, door in zip(own, doors, strict=True)}

    def worth(first, second):
        chances, _ = plain_figures(nodes | first | second)
        return chances[1, 0] - chances[0, 1]

    return max(min(worth(first, second) for second in strategies(2)) for first in strategies(1))


def lead(found):
    if found.steps is None:
        return 0
    return (found.results["winner[1]"].exact - found.results["winner[2]"].exact) * (
        1 - found.unfinished.exact
    )


def hold_to_every_strategy(seed):
    rules = maze(seed)
    found = odds(rules, play="best")
    assert lead(found) == pytest.approx(worth_by_trying_every_strategy(rules), abs=1e-9), seed
    assert_within_bounds(work_out(rules, "best", engine="batches", fractions=False), found)
    with pytest.MonkeyPatch.context() as patch:
        # The first guess is mostly right already, so spoil it to put the improving itself to the test.
        noise = random.Random(seed)
        patch.setattr(
            strategy_iteration, "rough_worth", lambda graph, *_: [noise.random() for _ in graph.ending]
        )
        assert odds(rules, play="best").to_json() == found.to_json(), seed


@pytest.mark.parametrize("seed", range(25))
def test_best_play_is_the_best_of_all_strategies(seed):
    hold_to_every_strategy(seed)


def test_tic_tac_toe_is_a_draw():
    found = odds(rulespec.load(RULES / "tic_tac_toe.rules"), play="best")
    assert [figure.exact for figure in (found.steps, *found.results.values())] == [9, 0, 0]


@pytest.mark.parametrize(("stones", "first_wins"), [(21, 1), (400, 0)])
def test_nim(game, stones, first_wins):
    rules = game(f"""
        game "Nim"
        type Side = black | white
        state left: 0..{stones} = {stones}
        state turn: Side
        move take(n: 1..3) by turn:
            when n <= left
            left -= n
            turn = next(Side, turn)
        finish when left == 0
        result winner(p: Side) = p != turn
    """)
    assert odds(rules, play="best").results["winner[black]"].exact == first_wins


@pytest.mark.parametrize(("winner", "stops"), [(1, []), (2, ["endless"])])
def test_a_player_waits_for_ever_rather_than_lose_but_not_rather_than_win(game, winner, stops):
    rules = game(f"""
        game "Wait"
        state over: bool
        move wait by 1:
            over = false
        move stop by 1:
            over = true
        finish when over
        result winner(p: 1..2) = p == {winner}
    """)
    found = odds(rules, play="best")
    assert ([*found.stops], found.unfinished.exact) == (stops, len(stops))


def test_one_player_plays_against_the_dice(game):
    rules = game("""
        game "Patience"
        state score: 0..6
        state tries: 0..3
        move throw by 1:
            pick face: 1..6
            score = face
            tries += 1
        move keep by 1:
            tries = 3
        finish when tries == 3
        result winner(p: 1..1) = score == 6
    """)
    assert odds(rules, play="best").results["winner[1]"].exact == 1 - Fraction(5, 6) ** 3


@pytest.mark.parametrize(
    ("move", "result", "why"),
    [
        ("go by 1", "result won = x", "needs a result called `winner`"),
        ("go by 1", "result winner = x", "true or false of each player"),
        ("go by 1", "result winner(p: 1..2) = p", "true or false of each player"),
        ("go by 1", "result winner(p: 1..3) = x", "for two players"),
        ("go by 3", "result winner(p: 1..2) = x", "player 3 has moves"),
        ("go(p: 1..2) by p", "result winner(p: 1..2) = x", "one player to move at a time"),
    ],
)
def test_a_game_that_does_not_suit_best_play_is_told_why(game, move, result, why):
    with pytest.raises(RulesError, match=why):
        odds(
            game(f'game "No"\nstate x: bool\nmove {move}:\n  x = true\nfinish when x\n{result}'), play="best"
        )


if __name__ == "__main__":
    for number in range(int(sys.argv[1])):
        hold_to_every_strategy(number)
    print("all agree")
