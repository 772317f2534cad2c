import json
from pathlib import Path

import pytest
from itf_py import trace_from_json

import rulespec

RULES = Path(__file__).parents[1] / "rules"


@pytest.mark.parametrize("name", ["saved.json", "saved"])
def test_a_saved_trace_reads_back_state_by_state(cli, tmp_path, name):
    saved = tmp_path / name
    cli("play", RULES / "bunko.rules", "--auto", "--seed", 1, "--max-steps", 30, "--save", saved)
    code, out, _ = cli("export", saved, "--to", "itf")
    trace, replay = trace_from_json(json.loads(out)), rulespec.replay(saved)
    game = replay.rules.game
    assert code == 0 and trace.vars == [variable.name for variable in game.variables]
    assert trace.meta["varTypes"]["seat"] == "<<Int, Str>> -> Int" and len(trace.states) == 31
    for index, (state, step) in enumerate(zip(trace.states, replay.history(), strict=True)):
        cells = dict(zip(game.cell_names, step.after, strict=True))
        assert (state.meta["index"], state.meta["action"]) == (index, step.action.name)
        assert state.values["seat"][2, "east"] == cells["seat[2, east]"]
        assert state.values["points"] == {p: cells[f"points[{p}]"] for p in range(1, 13)}
        assert state.values["roller"][1] == ["north", "east", "south", "west"][cells["roller[1]"]]
        assert state.values["bell"] is bool(cells["bell"])


def test_a_seed_gives_one_whole_play(cli):
    plays = [
        cli("export", RULES / "tic_tac_toe.rules", "--to", "itf", "--seed", seed)[1] for seed in (1, 1, 2)
    ]
    assert plays[0] == plays[1] != plays[2]
    states = trace_from_json(json.loads(plays[0])).states
    assert 6 <= len(states) == 1 + sum(map(bool, states[-1].values["mark"].values()))


def test_large_numbers_names_in_any_script_and_a_fault(cli, write):
    path = write(
        f'game "Ü"\nstate größe: 0..{10**25} = 1\nrule r:\n  größe = größe * {10**10}\nfinish when false'
    )
    data = json.loads(cli("export", path, "--to", "itf", "--json")[1])
    assert [state["größe"] for state in data["states"]] == [{"#bigint": str(10**n)} for n in (0, 10, 20)]
    assert trace_from_json(data).meta["fault"]["action"] == "r"


def test_endless_play_is_cut_off_and_says_so(cli, write):
    path = write('game "On"\nstate x: bool\nrule r:\n  x = not x\nfinish when false')
    _, out, err = cli("export", path, "--to", "itf", "--max-steps", 5)
    assert len(json.loads(out)["states"]) == 6 and "cut off after 5 steps" in err


def test_a_seed_gives_the_game_that_play_shows(cli, tmp_path):
    cli("play", RULES / "tic_tac_toe.rules", "--auto", "--seed", 5, "--save", tmp_path / "saved.json")
    seeded = cli("export", RULES / "tic_tac_toe.rules", "--to", "itf", "--seed", 5)
    assert seeded[0] == 0 and seeded == cli("export", tmp_path / "saved.json", "--to", "itf")
