import pytest

import rulespec
from rulespec.rulebook.play.players import Players
from rulespec.rulebook.play.tallies import Tallies

GAME = """
game "Legs"
type Player = 1..2
dice die = 1 of 1..6
state points[Player]: 0..
state thrown: 0..2
state wide[1..3000]: bool
def endless(n: 0..) = n
step luck:
    roll d: die
rule throw:
    when thrown < 2
    roll d: die
    points[thrown + 1] += d[1]
    thrown += 1
rule close:
    when thrown == 2
    thrown = 0
finish when points[1] > 20
"""


@pytest.mark.parametrize(
    ("head", "line", "code", "words"),
    [
        ("for throw", "enter pints", "unknown-name", "did you mean `points`?"),
        ("for throw", "enter endless", "wrong-kind", "write `show`"),
        ("for throw", "show die", "wrong-kind", "state, a def or a result"),
        ("for throw", "show endless", "bad-scoresheet", "too many"),
        ("for throw", "enter wide", "bad-scoresheet", "too many"),
        ("for throw", "rank thrown", "bad-scoresheet", "a number for each player"),
        ("for throw", "show points per 7", "bad-scoresheet", "10, 100 or 1000"),
        ("for throw", "do luck", "bad-scoresheet", "cannot roll"),
        ("for throw", "expect thrown", "wrong-type", "true or false"),
        ("for throw", "thrown = 2", "syntax", "`enter`"),
        ("for points", "enter points", "wrong-kind", "a rule or a move"),
        ("for throw until throw", "enter points", "bad-scoresheet", "name the rule that comes next"),
    ],
)
def test_a_mistake_is_told_at_its_line(game, head, line, code, words):
    with pytest.raises(rulespec.RulesError) as raised:
        game(f"{GAME}scoresheet s {head}:\n    {line}\n")
    (problem,) = raised.value.problems
    assert (
        problem.code == code
        and words in str(problem)
        and problem.place.line == (20 if head == "for throw" else 19)
    )


def test_its_words_are_still_good_names(game):
    rules = game(
        'game "Words"\nstate scoresheet: 0..1\nstate show: 0..1\nstate until: 0..1\nstate per: 0..1\n'
        "rule enter:\n    scoresheet = 1\n    show = until + per\nfinish when scoresheet == 1"
    )
    assert rulespec.simulate(rules, games=1, engine="interpreter").steps.mean == 1


def asked(*variants):
    rules = rulespec.load("bunko", variants)
    tallies = Tallies(rules, rules.scoresheet("at_the_bell"), Players(rules))
    return {each.variable.name: each.adds for each in tallies.asked}


def test_bunko_asks_for_just_what_its_house_rules_count():
    assert asked() == {"points": True, "bunkos": True}
    assert asked("wipe_out", "sudden_death", "finish_your_turn", "everyone_rolls") == asked() | {
        "points": False
    }
    assert asked("baby_bunkos", "traveller_threes") == asked() | {"baby_bunkos": True, "traveller": False}


def test_the_librarys_sheet_gives_way_to_a_variant(write):
    own = rulespec.load(write('variant "Ours" of bunko\ndef at_the_bell = 1\nremove won_the_round\n'))
    (name,) = own.names("scoresheet")
    assert not own.warnings and "won_the_round" not in [each.name for each in own.scoresheet(name).columns]
    gone = rulespec.load(write('variant "Ours" of bunko\nremove at_the_bell\n'), ["buy_in"])
    assert not gone.names("scoresheet")
