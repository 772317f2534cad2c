"""House rules that a model wrote from public pages with only the manual, never opening a game's file."""

from pathlib import Path

import pytest

import rulespec
from rulespec.runtime.example_runs import run_example
from rulespec.syntax import tree as t

FILES = sorted((Path(__file__).parents[1] / "rules" / "from_the_manual").glob("*.rules"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_it_loads_and_its_examples_pass(path):
    rules = rulespec.load(path)
    own = [entry.key for entry in rules.entries(t.Example) if not entry.origin.in_library]
    assert rules.warnings == []
    assert {run_example(rules.example(name)).failure for name in own} == {""}


def test_examples_that_the_base_had_changed_take_one_entry_in_the_report(write, cli):
    mine = write('variant "Mine" of ludo\n> Nothing enters.\nforbid shut: someone_entered', "mine")
    names = ["six_counts_25", "a_double_moving_as_one_gets_past", "a_six_enters_and_a_three_moves"]
    out = cli("check", mine, "--quick", *(word for name in names for word in ("--only", name)))[1]
    assert "Examples that Ludo had changed already: six_counts_25," in out
    assert out.count("It is true of") == 1
    assert "It is true of Ludo, but not here." in out


def test_diff_says_how_to_compare_with_the_named_base(cli):
    assert f"rulespec diff parchis {FILES[6]}" in cli("diff", FILES[6])[1]
    assert "instead" not in cli("diff", "wipe_out")[1]


def test_a_false_expect_says_what_the_step_changed(write):
    lines = "example banks:\n    given pot = 4\n    do hold\n    expect pot == 4"
    rules = rulespec.load(write(f'variant "V" of pig\n{lines}'))
    assert "`hold` had changed score[1] 0 -> 4" in run_example(rules.example("banks")).failure


def test_can_of_a_rule_says_what_to_write_instead(write):
    with pytest.raises(rulespec.RulesError, match="condition of its `when` line"):
        rulespec.load(write('variant "V" of pachisi\ninvariant odd: can(throw)'))


def test_play_and_replay_show_what_is_told(tmp_path, cli):
    played = cli("play", "pig", "--auto", "--seed", "1", "--save", tmp_path / "t.json")[1]
    assert "Player 2 banks 4, and has 4." in played
    assert "Player 2 banks 4, and has 4." in cli("replay", tmp_path / "t.json")[1]
