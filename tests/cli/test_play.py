import io
import json
from pathlib import Path

import pytest

FLAWED = Path(__file__).parent.parent / "rules" / "flawed"

GUESS = """
    game "Guess"
    state guessed: 0..200
    move guess(n: 1..200) by 1:
        guessed = n
    finish when guessed > 0
    result answer = guessed
"""


@pytest.fixture
def typing(monkeypatch):
    return lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{x}\n" for x in lines)))


def test_a_person_plays_by_number_or_by_name(cli, typing):
    typing("1", "place(2, 1)", "1", "place(2,2)", " 1 ")
    code, out, _ = cli("play", "tic_tac_toe")
    assert code == 0
    assert "9  place(3, 3)" in out
    assert "The game is over after 5 steps.\n  winner: 1" in out


@pytest.mark.parametrize("bad", ["0", "201", "-1", "1.5", "²", "9" * 5000, "guess(0)", "\x00"])
def test_bad_input_is_asked_for_again(cli, typing, write, bad):
    typing(bad, "", "7")
    code, out, _ = cli("play", write(GUESS))
    assert code == 0
    assert out.count("That is not a legal move.") == 1
    assert "answer: 7" in out


def test_a_long_list_is_cut_short_and_keeps_its_numbers_when_narrowed(cli, typing, write):
    typing("guess(19", "195")
    _, out, _ = cli("play", write(GUESS))
    assert "and 140 more" in out
    assert "195  guess(195)" in out
    assert "guess(150)" not in out
    assert "answer: 195" in out
    typing("all", "quit")
    assert "150  guess(150)" in cli("play", write(GUESS))[1]


def test_the_end_of_the_input_stops_play_and_saves_it(cli, typing, tmp_path):
    typing("5")
    code, out, _ = cli("play", "tic_tac_toe", "--save", tmp_path / "t.json")
    assert (code, "not over after 1 step." in out) == (1, True)
    assert json.loads((tmp_path / "t.json").read_text())["steps"][1]["args"] == [2, 2]


def test_ctrl_c_saves_the_game_so_far(cli, monkeypatch, tmp_path):
    class Interrupted(io.StringIO):
        def readline(self):
            raise KeyboardInterrupt

    monkeypatch.setattr("sys.stdin", Interrupted())
    assert cli("play", "tic_tac_toe", "--save", tmp_path / "t.json")[0] == 130
    assert cli("replay", tmp_path / "t.json")[0] == 0


def test_json_is_all_of_standard_output_while_a_person_plays(cli, typing):
    typing("5", "auto")
    code, out, err = cli("play", "tic_tac_toe", "--json", "--seed", 1)
    assert (code, json.loads(out)["ending"]) == (0, "finished")
    assert "place(1, 1)" in err


def test_one_seed_gives_one_game(cli):
    first, again, other = (cli("play", "tic_tac_toe", "--auto", "--seed", seed) for seed in (1, 1, 2))
    assert first == again
    assert first[1].splitlines()[1:] != other[1].splitlines()[1:]


@pytest.mark.parametrize("seed", range(4))
def test_one_seed_gives_the_first_game_of_simulate(cli, write, seed):
    words = [write(GUESS), "--seed", seed, "--json"]
    simulated = json.loads(cli("simulate", *words, "--games", 1, "--engine", "interpreter")[1])
    played = json.loads(cli("play", *words, "--auto")[1])
    assert played["results"]["answer"] == simulated["results"]["answer"]["mean"]


def test_a_saved_game_replays_to_the_same_results(cli, tmp_path):
    path = tmp_path / "t.json"
    words = ["bunko", "--with", "wipe_out", "--set", "tables=1", "--set", "rounds=2", "--auto", "--seed", 4]
    played = json.loads(cli("play", *words, "--save", path, "--json")[1])
    assert played.pop("seed") == 4
    assert played["results"]["best_wins"] in (1, 2)
    assert json.loads(cli("replay", path, "--json")[1]) == played


def test_play_ends_at_the_step_limit(cli):
    code, out, _ = cli("play", "bunko", "--auto", "--max-steps", 3, "--json")
    assert (code, json.loads(out)["ending"], len(json.loads(out)["steps"])) == (1, "unfinished", 4)


def test_a_stuck_game_exits_1(cli):
    code, out, _ = cli("play", FLAWED / "no_passing.rules", "--auto", "--seed", 1)
    assert (code, "FLAW  never_stuck" in out) == (1, True)


def test_a_broken_promise_is_told_but_does_not_stop_play(cli):
    code, out, _ = cli("play", FLAWED / "false_from_the_start.rules", "--auto", "--seed", 1)
    assert (code, "FLAW  under_way, at setup" in out) == (0, True)


@pytest.mark.parametrize("text", ['game "Mine"', '{"steps": 3}', "[1]"])
def test_save_refuses_other_work_before_play_starts(cli, tmp_path, text):
    (tmp_path / "mine").write_text(text)
    code, out, err = cli("play", "craps", "--auto", "--save", tmp_path / "mine")
    assert (code, out, "error[cannot-write]" in err) == (2, "", True)
    assert (tmp_path / "mine").read_text() == text


@pytest.mark.parametrize("name", [".", "missing/t.json"])
def test_save_needs_a_file_in_a_folder(cli, tmp_path, name):
    assert cli("play", "craps", "--auto", "--save", tmp_path / name)[:2] == (2, "")


def test_save_keeps_an_earlier_game(cli, tmp_path):
    saved = []
    for seed in (1, 1, 2):
        cli("play", "tic_tac_toe", "--auto", "--seed", seed, "--save", tmp_path / "t.json")
        saved.append((tmp_path / "t.json").read_text())
    assert saved[0] != saved[2]
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == {"t.1.json": saved[0], "t.json": saved[2]}


def test_undo_takes_back_a_move_and_why_gives_the_reason(cli, typing):
    typing(
        "undo", "place(1, 1)", "why place(1, 1)", "why not place(2, 2)?", "why place(", "undo", "place(3, 3)"
    )
    _, out, err = cli("play", "tic_tac_toe", "--json")
    assert [step["args"] for step in json.loads(out)["steps"]] == [[], [3, 3]]
    for words in (
        "No move has been made",
        "mark[1, 1] is 1",
        "place(2, 2) is allowed",
        "Took back place(1, 1).",
    ):
        assert words in err


def test_play_goes_on_from_an_example_and_from_a_trace(cli, typing, tmp_path):
    saved = tmp_path / "dispute.json"
    typing("advance(1, 1, 3)", "advance(1, 1, 1)", "quit")
    assert (
        "a single rival cannot pass"
        in cli("play", "pachisi", "--example", "a_double_bars_the_way", "--save", saved)[1]
    )
    code, out, _ = cli("play", saved, "--auto", "--seed", 1, "--json")
    begun = json.loads(saved.read_text())["steps"]
    assert (code, json.loads(out)["steps"][: len(begun)], begun[1]["args"]) == (0, begun, [1, 1, 1])
    assert cli("play", saved, "--set", "players=2")[0] == 2
