"""What Bunko promises, tested with Hypothesis and proved with Z3 through the public API.

The claims are written here, in a variant, so that they do not rest on the game's own wording of them.
"""

import tempfile
from pathlib import Path

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

import rulespec

SEATS = ("north", "east", "south", "west")
FACING = "any(seat[t, s] == p and seat[t, next(Seat, next(Seat, s))] == q for t in Table, s in Seat)"
CLAIMS = {
    "partners_never_repeat": f"""round != old(round) implies
        not any({FACING} and old({FACING}) for p in Player, q in Player)""",
    "nobody_moves_during_a_round": """round == old(round) implies
        all(seat[t, s] == old(seat[t, s]) for t in Table, s in Seat)""",
    "a_bunko_is_worth_21": """
        all(points[p] == old(points[p]) + 21 for p in Player if bunkos[p] != old(bunkos[p]))""",
    "a_roll_earns_0_1_2_5_or_21": """round == old(round) implies
        all(points[p] - old(points[p]) in [0, 1, 2, 5, 21] for p in Player)""",
    "only_21_at_the_high_table_rings": """bell and not old(bell) implies
        any(points[seat[1, s]] >= 21 for s in Seat)""",
    "high_losers_go_to_the_low_table": """round != old(round) implies
        all(any(seat[tables, r] == old(seat[1, s]) for r in Seat) for s in Seat if not old(leads(1, s)))""",
}


def variant(lines, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "claims.rules"
        path.write_text("\n".join(['variant "Claims" of bunko', *lines, ""]), encoding="utf-8")
        return rulespec.load(path, options=options)


def with_claims(**options):
    return variant([f"invariant {name}:\n    {claim.strip()}" for name, claim in CLAIMS.items()], **options)


@pytest.fixture(scope="module")
def proof():
    return rulespec.check(with_claims())


@pytest.mark.parametrize(
    "name",
    [
        *CLAIMS,
        *("fresh_partners", "one_seat_each", "every_round_counted", "every_table_decided"),
        *("never_stuck", "one_rule_at_a_time", "in_range", "tables_complete", "tables_agree"),
    ],
)
def test_it_is_proved(proof, name):
    assert (proof[name].verdict, proof[name].until_play_stops) == ("holds", False)
    assert proof[name].method == "induction"


def test_the_game_can_finish_and_one_player_can_win_every_round(proof):
    assert (proof["can_finish"].verdict, proof["clean_sweep"].verdict) == ("holds", "holds")


def test_the_claim_about_partners_catches_a_pair_that_stays_together():
    rules = variant(
        [
            f"invariant partners_never_repeat: {CLAIMS['partners_never_repeat']}",
            "extend step change_tables:",
            "    let newcomer = seat[high, south]",
            "    seat[high, south] = seat[high, east]",
            "    seat[high, east] = newcomer",
        ]
    )
    found = rulespec.check(rules, quick=True, only=["partners_never_repeat"])["partners_never_repeat"]
    assert (found.verdict, found.trace["steps"][-1]["action"]) == ("fails", "end_the_round")


def evenings(*settings, max_steps=200):
    return st.one_of(rulespec.plays(rulespec.load("bunko", options=each), max_steps) for each in settings)


# With a low goal the rounds are short, so a play has many of them.
SHORT_ROUNDS = evenings(
    *({"tables": tables, "goal": 2} for tables in (1, 2, 3, 6)),
    {"goal": 3, "rounds": 8, "bell_for": "a_pair"},
)


def pairs(state):
    seat = state["seat"]
    return {frozenset((seat[t, s], seat[t, SEATS[SEATS.index(s) - 2]])) for t, s in seat}


def round_ends(steps_of, game):
    return [(before, after) for before, step, after in steps_of(game) if step["action"] == "end_the_round"]


@settings(max_examples=40)
@given(game=evenings({}, {"tables": 1, "goal": 6}))
def test_a_roll_scores_and_passes_the_dice_as_specified(steps_of, game):
    for before, step, after in steps_of(game):
        if step["action"] == "take_a_roll":
            table, roll = step["draws"]
            seat, hits = before["roller"][table], roll.count(before["round"])
            player, worth = (
                before["seat"][table, seat],
                21 if hits == 3 else 5 if len(set(roll)) == 1 else hits,
            )
            assert after["points"] == before["points"] | {player: before["points"][player] + worth}
            assert after["bunkos"][player] == before["bunkos"][player] + (hits == 3)
            assert after["roller"][table] == (seat if worth else SEATS[SEATS.index(seat) - 3])


@settings(max_examples=60)
@given(game=SHORT_ROUNDS)
def test_after_a_round_everyone_moves_as_specified(steps_of, game):
    for before, after in round_ends(steps_of, game):
        tables = len(before["roller"])
        for (table, seat), player in before["seat"].items():
            own, _, partner, _ = around = [
                before["seat"][table, SEATS[SEATS.index(seat) - n]] for n in range(4)
            ]
            won = 2 * (before["points"][own] + before["points"][partner]) > sum(
                before["points"][p] for p in around
            )
            goes = max(1, table - 1) if won else tables if table == 1 else table
            assert player in [after["seat"][goes, each] for each in SEATS]
            assert after["wins"][player] == before["wins"][player] + won


@settings(max_examples=60)
@given(game=SHORT_ROUNDS)
def test_nobody_has_the_same_partner_twice_in_a_row(steps_of, game):
    for before, after in round_ends(steps_of, game):
        assert pairs(before).isdisjoint(pairs(after))


def test_the_plays_do_reach_later_rounds():
    assert find(SHORT_ROUNDS, lambda game: game.state["round"] > 3, settings=settings(phases=["generate"]))
