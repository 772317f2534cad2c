"""The names in `rulespec`, and the functions that only they reach."""

import json
import pkgutil

import pytest

import rulespec
from rulespec.cache import code_stamp


def test_every_public_name_is_there_and_no_module_can_hide_one():
    assert all(getattr(rulespec, name) for name in rulespec.__all__)
    assert {module.name for module in pkgutil.iter_modules(rulespec.__path__)}.isdisjoint(rulespec.__all__)


def test_compare_diff_and_export_give_what_their_commands_print(cli):
    bunko, short = rulespec.load("bunko"), rulespec.load("short_round")
    found = rulespec.compare({"bunko": bunko, "short_round": short}, games=50, jobs=1)
    printed = json.loads(cli("compare", "bunko", "short_round", "--games", 50, "--jobs", 1, "--json")[1])
    assert found.to_json()["differences"] == printed["differences"]
    assert found.difference("short_round", None).real
    assert rulespec.diff(short).to_json() == json.loads(cli("diff", "short_round", "--json")[1])
    assert [(option.before, option.after) for option in rulespec.diff(short, bunko).options] == [(11, 21)]
    assert rulespec.export(rulespec.load("craps"), "prism").text == cli("export", "craps", "--to", "prism")[1]


def test_compared_games_go_by_their_titles():
    craps = rulespec.load("craps")
    for given in ((craps, craps), ([craps, craps],)):
        assert list(rulespec.compare(*given, games=5, jobs=1).runs) == ["Craps", "Craps (2)"]


def test_a_session_is_exported_but_never_over_a_file_of_the_users(tmp_path):
    game, path = rulespec.start(rulespec.load("craps"), seed=1), tmp_path / "play.json"
    game.auto()
    assert rulespec.export(game, "itf", path).files == (path,)
    assert len(json.loads(path.read_text())["states"]) == 2
    path.write_text("mine")
    with pytest.raises(rulespec.RulesError, match="was not written by"):
        rulespec.export(game, "itf", path)


@pytest.mark.parametrize(
    "misuse",
    [
        lambda rules: rulespec.compare(rules),
        lambda rules: rulespec.compare(rules, "craps"),
        lambda rules: rulespec.export(rules, "prims"),
        lambda rules: rulespec.export(rulespec.start(rules), "prism"),
        lambda rules: rulespec.plays(rules, max_steps=-1),
    ],
)
def test_misuse_is_a_rules_error(misuse):
    with pytest.raises(rulespec.RulesError) as caught:
        misuse(rulespec.load("craps"))
    assert caught.value.problems[0].code == "usage"


def test_only_a_proof_is_labelled_proved():
    def label(verdict, method):
        return rulespec.Finding("x", "invariant", verdict, method).label

    assert [label("holds", how) for how in ("induction", "exhaustive", "witness", "a new one")] == [
        "proved", "proved", "shown", "tested",
    ]  # fmt: skip
    assert label("fails", "induction") == "fails"


def test_a_cache_key_cannot_rest_on_a_package_that_is_gone():
    with pytest.raises(FileNotFoundError):
        code_stamp("smt", "prove")
