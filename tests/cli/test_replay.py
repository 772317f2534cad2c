import json

import pytest

import rulespec
from rulespec.runtime.example_runs import run_example

COUNTER = """
    game "Counter"
    state n: 0..3
    rule up:
        when n < 3
        n += 1
    finish when n == 3
"""

DEALT = """
    game "Dealt"
    option size: 2..4 = 2
    type Suit = red | black
    dice two = 2 of [-1, 3, 7]
    state hand[1..size]: 1..size
    state kept[bool, Suit]: two
    state seen[two]: bool
    state suit: Suit
    state turns: 0..
    setup:
        shuffle 1..size into hand
        roll d: two
        pick s: Suit
        kept[true, s] = d
        seen[d] = true
    move turn(s: Suit, again: bool) by 1:
        for i in 1..2:
            roll d: two
            kept[again, s] = d
        pick s: Suit
        suit = s
        if again:
            shuffle 1..size into hand
        turns += 1
    finish when turns == 3
"""


@pytest.fixture
def trace(tmp_path):
    def save(game, *actions, name="trace"):
        steps = [{"action": action, "args": [], "draws": []} for action in ("setup", *actions)]
        path = tmp_path / f"{name}.json"
        path.write_text(json.dumps({"format": 1, "game": str(game), "steps": steps}))
        return path

    return save


def pasted(write, base, example):
    rules = rulespec.load(write(f'variant "Pasted" of {base}\n{example}', "pasted"))
    return run_example(rules.example(list(rules.stack.named)[-1]))


@pytest.mark.parametrize(
    ("change", "ups", "check", "step"),
    [
        ("invariant low: n < 1", 2, "low", 1),
        ("invariant still: n == old(n)", 2, "still", 1),
        ("invariant faulty: 1 // n >= 0", 1, "faulty", 0),
        ("extend rule up:\n    when n < 1", 1, "never_stuck", 1),
        ("rule also:\n    when n == 1\n    n = 3", 1, "one_rule_at_a_time", 1),
        ("extend rule up:\n    n += 1", 2, "in_range", 2),
        ("remove up\nmove m(p: 1..2) by p:\n    n = 3", 0, "one_player_at_a_time", 0),
        ("table f:\n    case a when n == 0: false\nreplace finish when f", 1, "tables_complete", 1),
        ("replace rule up:\n    n = 1", 1, "no_dead_end", 1),
    ],
)
def test_a_legal_trace_exits_0_and_names_its_flaw(cli, write, trace, change, ups, check, step):
    write(COUNTER)
    path = trace(write(f'variant "V" of game\n{change}\n', "v"), *["up"] * ups, name=check)
    code, out, _ = cli("replay", path, "--json")
    assert code == 0
    assert [(flaw["check"], flaw["step"]) for flaw in json.loads(out)["flaws"]] == [(check, step)]
    assert f"FLAW  {check}" in cli("replay", path)[1]
    example = cli("replay", path, "--as-example")[1]
    assert check in example
    assert pasted(write, "v", example).failure == ""


def test_a_sound_trace_shows_no_flaw_and_what_it_witnesses(cli, write, trace):
    code, out, _ = cli("replay", trace(write(COUNTER + "    possible two: n == 2"), "up", "up"))
    assert (code, "FLAW" in out) == (0, False)
    assert "n 1 -> 2" in out
    assert "`two` is possible, at step 2" in out


def test_an_illegal_trace_exits_2(cli, write, trace):
    code, out, _ = cli("replay", trace(write(COUNTER), *["up"] * 4), "--json")
    assert (code, json.loads(out)["errors"][0]["code"]) == (2, "bad-trace")


@pytest.mark.parametrize("seed", range(6))
def test_an_example_follows_the_trace_whatever_setup_drew(cli, write, tmp_path, seed):
    path = tmp_path / "2 odd-name.json"
    cli("play", write(DEALT), "--set", "size=4", "--auto", "--seed", seed, "--save", path)
    example = cli("replay", path, "--as-example")[1]
    run = pasted(write, "game", example)
    assert run.failure == ""
    assert [m.step.after for m in run.moments if m.step] == [
        s.after for s in list(rulespec.replay(path).history())[1:]
    ]
    assert "expect turns == 3" in example


def test_a_bunko_example_keeps_the_seating(cli, write, tmp_path):
    cli("play", "bunko", "--auto", "--seed", 1, "--max-steps", 40, "--save", tmp_path / "t.json")
    example = json.loads(cli("replay", tmp_path / "t.json", "--as-example", "--json")[1])["example"]
    assert "given seat[" in example
    assert pasted(write, "bunko", example).failure == ""


def test_a_second_example_from_one_trace_gets_another_name(cli, write, trace):
    game = write(COUNTER)
    path = trace(game, "up")
    for _ in range(2):
        game.write_text(game.read_text() + cli("replay", path, "--as-example")[1])
    assert {"replay_trace", "replay_trace_2"} <= rulespec.load(game).stack.named.keys()


def test_a_setup_that_goes_wrong_gives_no_example(cli, write, trace):
    path = trace(write(COUNTER + "    setup:\n        n -= 1"))
    assert "FLAW  in_range, at setup" in cli("replay", path)[1]
    code, _, err = cli("replay", path, "--as-example")
    assert (code, "error[no-example]" in err) == (2, True)
