"""Worked examples, and when one is `changed`."""

import pytest

import rulespec
from rulespec.checking.example_verdicts import Examiner

GAME = """game "G"
option bonus: 0..5 = 1
option count: 1..2 = 2
dice pair = count of 1..6
state x: 0..30
state first: 1..9
state deck[1..3]: 1..3
setup:
    pick n: 1..9 where n > 3
    roll d: pair
    first = n + d[1]
    shuffle 1..3 into deck
rule reset:
    when x == 29
    x = 0
move throw(n: 1..2) by 1:
    when n == 1 or x > 0
    pick extra: 0..1
    roll d: pair
    x += sum(d) + extra + bonus
finish when x == 30
invariant small: x < 3
"""
THROWN = "do throw(1) with extra = 1, d = [2, 3]\n    expect x == 7"


def verdict(rules):
    return Examiner(rules).finding("e").verdict


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("expect first == 5 and deck[1] == 1 and deck[3] == 3", "holds"),
        (THROWN + "\n    expect old(x) == 0", "holds"),
        ("do throw(1) with d = [1, 1], extra = 0\n    expect x == 3", "holds"),
        (
            "set bonus = 0\n    set count = 1\n    do throw(1) with extra = 0, d = [4]\n    expect x == 4",
            "holds",
        ),
        (
            "forbid throw(2)\n    forbid throw(3)\n    forbid reset\n    given x = 1\n    expect can(throw)",
            "holds",
        ),
        ("given x = 29\n    forbid throw(1)\n    do reset", "holds"),
        ("given x = 30\n    forbid throw(1)", "holds"),
        ("expect x == 1", "fails"),
        ("expect 1 // x == 1", "fails"),
        ("given x = 31", "fails"),
        ("forbid throw(1)", "fails"),
        ("do throw(2) with extra = 0, d = [1, 1]", "fails"),
        ("do throw(1) with extra = 0, d = [1, 7]", "fails"),
        ("do throw(1) with extra = 0", "fails"),
        ("given x = 28\n    do throw(1) with extra = 0, d = [6, 6]", "fails"),
    ],
)
def test_an_example_is_a_test(game, lines, expected):
    assert verdict(game(f"{GAME}example e:\n    {lines}")) == expected


@pytest.mark.parametrize(
    ("change", "options", "expected"),
    [
        ("def other = 1", {}, "holds"),
        ("set bonus = 2", {}, "changed"),
        ("def other = 1", {"bonus": 2}, "changed"),
        ("def other = 1", {"count": 1}, "changed"),
        ("replace state x: 0..5", {}, "changed"),
        ("remove throw", {}, "changed"),
    ],
)
def test_an_example_that_a_later_change_breaks_is_changed(write, change, options, expected):
    write(f"{GAME}example e:\n    {THROWN}")
    assert verdict(rulespec.load(write(f'variant "V" of game\n{change}', "v"), options=options)) == expected


def test_an_example_that_fails_at_home_still_fails_under_a_variant(write):
    write(f"{GAME}example e:\n    expect x == 1")
    assert verdict(rulespec.load(write('variant "V" of game\nset bonus = 2', "v"))) == "fails"


def test_an_example_that_does_not_fit_its_own_file_is_an_error(game):
    with pytest.raises(rulespec.RulesError, match="there is no `y`"):
        game(f"{GAME}example e:\n    set bonus = 2\n    expect y == 1")
