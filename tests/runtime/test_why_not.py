"""The reason given is the rule that really stands in the way."""

import pytest

import rulespec

MOVING = {"throwing": False, "total": 9}


def reason(given, *call):
    setup = {"action": "setup", "draws": [1], "given": given}
    return rulespec.replay({"format": 1, "game": "pachisi", "steps": [setup]}).why_not(*call)


def test_it_quotes_the_def_that_decides():
    head, words, source = reason(
        MOVING | {"at[1, 1]": 24, "at[2, 1]": 9, "at[2, 2]": 9}, "advance", 1, 1, 3
    ).split("\n  ")
    assert head == "advance(1, 1, 3) is not allowed."
    assert words.startswith("Two pieces of one side on a square are a double, which a single rival cannot")
    assert source.startswith("pachisi.rules:") and source.endswith(", def barred")


@pytest.mark.parametrize(
    ("given", "call", "words"),
    [
        (MOVING | {"at[1, 1]": 82}, ("advance", 1, 1, 3), "exact number"),
        (MOVING | {"at[1, 1]": 24, "at[2, 1]": 12}, ("advance", 1, 1, 5), "rival who is on a safe square"),
        (MOVING | {"at[1, 1]": 1}, ("advance", 1, 2, 1), "def enters_free_by_custom"),
        (MOVING, ("advance", 1, 1, 10), "Here total is 9."),
        (MOVING, ("advance", 2, 1, 1), "It needs `owner(c) == turn`, but turn is 1."),
        (MOVING, ("advance", 1, 1, 99), "it must be in 1..54"),
        (MOVING, ("throw",), "It needs `throwing`"),
        ({}, ("advance", 1, 1, 1), "It is time for rule `throw`."),
        ({f"at[1, {i}]": 84 for i in (1, 2, 3, 4)}, ("throw",), "The game is over."),
    ],
)
def test_each_reason_in_pachisi(given, call, words):
    assert words in reason(given, *call)


OWN = """
game "Own"
option open_door: bool = false
state n: 0..9
> The door is shut.
def may_leave = open_door
> Go no further than the limit.
def limit = n + 2
def odd(k: 1..9) = k % 2 == 1
table allowed(k: 1..9):
    > Never two.
    case two when k == 2: false
    otherwise: true
move leave by 1:
    when may_leave
    n = 9
move hop(k: 1..9) by 1:
    when allowed(k)
    > Four is unlucky.
    when k != 4
    when k != 5 or not odd(k)
    when k <= limit
    n = k
rule rest overrides wake:
    when n == 1
    n = 9
rule wake:
    when n == 1
    n = 0
finish when n == 9
"""


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (("leave",), ["The door is shut.", "def may_leave"]),
        (("hop", 2), ["Never two.", "table allowed"]),
        (("hop", 4), ["Four is unlucky.", "game.rules:19, move hop"]),
        (("hop", 5), ["It needs `k != 5 or not odd(k)`", "def odd"]),
        (("hop", 6), ["Go no further than the limit.", "limit is 2", "def limit"]),
    ],
)
def test_it_finds_the_nearest_prose(game, call, words):
    told = rulespec.start(game(OWN)).why_not(*call)
    assert [part for part in words if part not in told] == []


def test_an_overridden_rule_names_the_one_that_goes_first(game):
    session = rulespec.start(game(OWN))
    session.do("hop", 1)
    assert "It is time for rule `rest`." in session.why_not("wake")


def test_a_failing_do_in_an_example_says_the_same(game):
    rules = game(OWN + "example twice:\n    do hop(2)\n")
    assert rulespec.start(rules).why_not("hop", 2) in rulespec.check(rules, only=["twice"])["twice"].message
