"""What craps and tic-tac-toe promise, tested with Hypothesis and proved through the public API."""

import tempfile
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given

import rulespec

SQUARES = [(row, column) for row in (1, 2, 3) for column in (1, 2, 3)]
LINES = [
    *({(a, b) for b in (1, 2, 3)} for a in (1, 2, 3)),
    *({(b, a) for b in (1, 2, 3)} for a in (1, 2, 3)),
    {(1, 1), (2, 2), (3, 3)},
    {(1, 3), (2, 2), (3, 1)},
]
MARKS_STAY = "all(old(mark[a, b]) in [0, mark[a, b]] for a in Line, b in Line)"
TURNS_ALTERNATE = "sum(3 - 2 * mark[a, b] for a in Line, b in Line if mark[a, b] > 0) == turn - 1"


def verdict(game, text, **how):
    """The finding on the claim or example `it`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "claims.rules"
        path.write_text(f'variant "Claims" of {game}\n{text}\n', encoding="utf-8")
        return rulespec.check(rulespec.load(path), only=["it"], jobs=1, **how)["it"]


@pytest.mark.parametrize("game", ["craps", "tic_tac_toe"])
def test_every_check_of_a_small_game_holds(game):
    assert {found.verdict for found in rulespec.check(rulespec.load(game))} == {"holds"}


@pytest.mark.parametrize(
    ("game", "claim", "expected"),
    [
        ("craps", "point in [0, 4, 5, 6, 8, 9, 10]", "holds"),
        ("craps", "old(point) != 0 implies point == old(point)", "holds"),
        ("craps", "bet == won implies point != 4", "fails"),
        ("tic_tac_toe", MARKS_STAY, "holds"),
        ("tic_tac_toe", TURNS_ALTERNATE, "holds"),
        ("tic_tac_toe", "full implies winner(1) or winner(2)", "fails"),
    ],
)
def test_a_claim_is_proved_or_refuted(game, claim, expected):
    assert verdict(game, f"invariant it: {claim}").verdict == expected


def test_a_claim_about_an_endless_count_is_proved_by_induction():
    extensions = [f"extend rule {rule}:\n    rolls += 1" for rule in ("come_out", "chase_the_point")]
    counted = "\n".join(["state rolls: 0..", *extensions])
    found = verdict("craps", f"{counted}\ninvariant it: point != 0 implies rolls > 0")
    assert (found.verdict, found.method) == ("holds", "induction")


@pytest.mark.parametrize(
    ("game", "result", "chance"),
    [
        ("craps", "passes", Fraction(244, 495)),
        ("tic_tac_toe", "winner[1]", Fraction(737, 1260)),
        ("tic_tac_toe", "winner[2]", Fraction(121, 420)),
    ],
)
def test_the_odds_are_the_known_ones(game, result, chance):
    assert Fraction(rulespec.odds(rulespec.load(game)).to_json()["results"][result]["exact"]) == chance


@given(rulespec.plays(rulespec.load("craps")))
def test_a_bet_is_settled_as_at_the_casino(game):
    first, *rest = [sum(step["draws"][0]) for step in game.trace["steps"][1:]] or [0]
    bet = "won" if first in (7, 11) else "lost" if first in (2, 3, 12) else "open"
    for total in rest:
        assert bet == "open"
        bet = "won" if total == first else "lost" if total == 7 else "open"
    assert (game.state["bet"], game.finished) == (bet, bet != "open")


@given(rulespec.plays(rulespec.load("tic_tac_toe")))
def test_the_first_line_wins_and_ends_the_game(game):
    squares = [tuple(step["args"]) for step in game.trace["steps"][1:]]

    def winners(marked):
        return [player for player in (1, 2) if any(line <= set(marked[player - 1 :: 2]) for line in LINES)]

    assert not winners(squares[:-1])
    assert [player for player in (1, 2) if game.results.get(f"winner[{player}]")] == winners(squares)
    free = [] if winners(squares) else [square for square in SQUARES if square not in squares]
    assert (game.legal, game.finished) == ([("place", square) for square in free], not free)
