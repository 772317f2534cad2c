"""Every file of the library, and every example set, passes `check --quick`. A sample is proved."""

from pathlib import Path

import pytest

import rulespec
from rulespec import catalogue
from rulespec.link.files import library
from rulespec.syntax import tree as t

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.rules"))
HOUSE_RULES = [rule.name for game in catalogue.games() for rule in catalogue.house_rules(game.name)]


def unsettled(report):
    return [
        (found.name, found.verdict, found.message) for found in report if found.verdict in ("fails", "open")
    ]


@pytest.mark.parametrize("path", [*library().values(), *EXAMPLES], ids=lambda path: path.stem)
def test_it_passes_the_quick_check(path):
    report = rulespec.check(rulespec.load(path), quick=True, jobs=1)
    assert unsettled(report) == []
    assert list(report.warnings) == []


@pytest.mark.parametrize("name", HOUSE_RULES)
def test_a_house_rule_has_a_summary_and_an_example_of_its_own(name):
    rules = rulespec.load(name)
    own = [entry for entry in rules.entries(t.Example) if entry.origin is rules.stack.files[-1]]
    assert catalogue.summary(name)
    assert own
    assert all(rules.words(entry.prose) for entry in own)


@pytest.mark.parametrize("name", ["craps", "tic_tac_toe", "wipe_out", "ladder"])
def test_a_sample_is_proved(name):
    report = rulespec.check(rulespec.load(name))
    assert unsettled(report) == []
    assert {found.name for found in report if found.verdict == "tested"} <= {"no_dead_end"}
