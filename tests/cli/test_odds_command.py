import json

import pytest

from tests.markov.test_odds import MISHAPS, RULES, STREAK


def test_json_has_fractions_beside_the_means(cli):
    code, out, err = cli("odds", RULES / "craps.rules", "--json")
    found = json.loads(out)
    assert (code, err, found["states"], found["steps"]["exact"]) == (0, "", 21, "557/165")
    assert found["results"] == {"passes": {"mean": 244 / 495, "exact": "244/495", "error": 0}}


def test_the_text_gives_chances_as_percentages(cli):
    _, out, _ = cli("odds", RULES / "craps.rules")
    assert ["passes", "49.292929%", "244/495"] in [line.split() for line in out.splitlines()]


def test_a_mean_beyond_floating_point_is_still_json(cli, write):
    _, out, _ = cli("odds", write(STREAK), "--set", "length=400", "--json")
    steps = json.loads(out, parse_constant=pytest.fail)["steps"]
    assert int(steps["exact"]) == (6**401 - 6) // 5
    assert "over 1e308" in cli("odds", write(STREAK), "--set", "length=400")[1]


def test_play_that_stops_is_a_flaw_with_a_trace(cli, write, tmp_path):
    code, out, _ = cli("odds", write(MISHAPS), "--save", tmp_path / "stop.json")
    assert code == 1 and "78.57% (11/14) of plays never finish" in out
    assert "The rules `idle` (game.rules:7) and `jam` (game.rules:9) apply at once." in out
    assert cli("replay", tmp_path / "stop.json")[0] == 0

    code, out, _ = cli("odds", write(MISHAPS), "--json")
    (tmp_path / "clash.json").write_text(json.dumps(json.loads(out)["stops"]["clash"]["trace"]))
    assert code == 1 and json.loads(cli("replay", tmp_path / "clash.json", "--json")[1])["ending"] == "clash"


def test_a_large_game_points_to_simulate(cli):
    code, out, _ = cli("odds", RULES / "tic_tac_toe.rules", "--max-states", 100, "--json")
    (problem,) = json.loads(out)["errors"]
    assert (code, problem["code"]) == (2, "too-many-states") and "simulate" in problem["message"]


def test_one_table_of_a_game_of_any_size(cli):
    code, out, _ = cli("odds", RULES / "bunko.rules", "--of", "worth", "--json")
    found = json.loads(out)
    assert {row["value"]: row["ways"] for row in found["values"]} == {0: 120, 1: 75, 2: 15, 5: 5, 21: 1}
    assert (code, found["out_of"], found["state"]) == (0, 216, {"round": 1})
    assert [row["exact"] for row in found["values"]] == ["5/9", "25/72", "5/72", "5/216", "1/216"]
    assert "round = 1" in cli("odds", RULES / "bunko.rules", "--of", "worth")[1]


def test_a_table_with_a_gap_is_a_flaw(cli, write):
    path = write('game "Gap"\ntable t(n: 1..4):\n  case low when n < 4: n\nfinish when true')
    code, out, _ = cli("odds", path, "--of", "t")
    assert code == 1 and "goes wrong in 1 of the 4 ways" in out and "t(4)" in out


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--of", "wroth"], "did you mean `worth`"),
        (["--of", "winner"], "`winner` is a result"),
        (["--of", "worth", "--play", "best"], "does not go with `--of`"),
        (["--play", "best"], "two players, and Bunko has 12"),
        (["--max-states", "0"], "1 or more"),
    ],
)
def test_bad_usage(cli, flags, said):
    code, out, err = cli("odds", RULES / "bunko.rules", *flags)
    assert (code, out) == (2, "") and said in err
