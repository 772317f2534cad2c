from fractions import Fraction

import pytest

import rulespec
from rulespec.diffing.records import RollChange


@pytest.fixture
def diff(game):
    return lambda lines, base="bunko", **options: rulespec.diff(
        game(f'variant "V" of {base}\n{lines}', **options)
    )


def summary(changes):
    return [(change.change, change.name) for change in changes]


def test_a_game_does_not_differ_from_itself(diff):
    assert not rulespec.diff(rulespec.load("bunko"))
    assert not diff("set goal = 21")


def test_an_option_brings_the_sentences_that_it_changes():
    found = rulespec.diff(rulespec.load("bunko", options={"goal": 11}))
    assert [(option.name, option.before, option.after) for option in found.options] == [("goal", 21, 11)]
    (bell,) = found.rules
    assert ("21 points" in bell.before[0], "11 points" in bell.after[0], bell.code) == (True, True, False)


def test_rules_are_added_replaced_extended_reworded_and_removed(diff):
    found = diff(
        "> Count.\nstate rolls: 0..\n"
        "> Once more.\nextend rule come_out:\n    rolls += 1\n"
        "> Lose.\nreplace rule chase_the_point:\n    when point != 0\n    bet = lost\n"
        "> That is all.\nreword finish\nremove passes\nremove making_a_point_of_six\n",
        "craps",
    )
    assert sorted((change.change, change.kind, change.after) for change in found.rules) == [
        ("added", "state", ("Count.",)),
        ("extended", "rule", ("Once more.",)),
        ("removed", "result", ()),
        ("replaced", "rule", ("Lose.",)),
        ("reworded", "finish", ("That is all.",)),
    ]
    assert {change.source for change in found.rules} == {"V"}
    assert summary(found.examples) == [("removed", "making_a_point_of_six")]


def test_cases_are_compared_one_by_one(diff):
    found = diff("extend table worth:\n    remove case three_alike\n    replace otherwise: 2 * hits(d)")
    assert sorted(summary(found.rules)) == [("removed", "worth.three_alike"), ("replaced", "worth.otherwise")]


def test_a_roll_that_changes_in_some_rounds_says_which():
    (table,) = rulespec.diff(rulespec.load("wipe_out")).rolls
    assert (table.name, table.exact) == ("worth", True)
    assert table.rolls == (RollChange(((1, 1, 1),), "5", "0", "round is 2 to 6"),)


def test_the_order_of_the_dice_is_shown_only_where_it_counts(diff):
    run = "extend table worth:\n    case run overrides otherwise when {}: 9"
    (table,) = diff(run.format("d == [3, 2, 1]")).rolls
    assert {change.rolls for change in table.rolls} == {((3, 2, 1),)}
    assert {change.when for change in table.rolls} == {"round is 1 to 3", "round is 4 to 6"}
    (table,) = diff(run.format("1 in d and 2 in d and 3 in d")).rolls
    assert {change.rolls for change in table.rolls} == {((1, 2, 3),)}


def test_a_roll_changes_through_a_def_too():
    (table,) = rulespec.diff(rulespec.load("triples_score_nothing")).rolls
    assert {roll for change in table.rolls for roll in change.rolls} == {(n, n, n) for n in range(1, 7)}
    assert {(change.before, change.after) for change in table.rolls} == {("5", "0")}


def test_a_roll_that_depends_on_much_of_the_state_is_sampled(diff):
    (table,) = diff(
        "extend table worth:\n    case late overrides otherwise when sum(d) == 17 and points[1] > 3: 9"
    ).rolls
    assert not table.exact
    assert {roll for change in table.rolls for roll in change.rolls} == {(5, 6, 6)}


def test_a_roll_with_no_one_worth_is_shown_as_such(diff):
    (table,) = diff("extend table worth:\n    case ones overrides three_alike when sum(d) == 3: 0").rolls
    assert RollChange(((1, 1, 1),), "21", "undefined", "round is 1") in table.rolls


def test_other_dice_are_compared_by_their_chances():
    (table,) = rulespec.diff(rulespec.load("two_dice")).rolls
    bunko = table.chances[-1]
    assert (bunko.worth, bunko.before, bunko.after) == ("21", Fraction(1, 216), Fraction(1, 36))
    (table,) = rulespec.diff(rulespec.load("pachisi", options={"six_as_25": True})).rolls
    assert (table.chances[-1].before, table.chances[-1].after) == (Fraction(1, 32), Fraction(1, 6))


def test_a_def_that_scores_a_roll_counts_as_a_table(write, diff):
    write(
        'game "G"\ndice two = 2 of 1..2\nstate n: 0..\ndef worth(d: two) = sum(d)\n'
        "rule go:\n    roll d: two\n    n += worth(d)\nfinish when n > 9\n",
        "small",
    )
    (table,) = diff("replace def worth(d: two) = d[1] * d[2]", "small").rolls
    assert table.rolls == (RollChange(((1, 2),), "3", "2"), RollChange(((1, 1),), "2", "1"))


def test_an_example_that_no_longer_holds_is_changed_and_one_that_never_did_fails(diff):
    found = diff("replace def target = 6\nexample wrong:\n    expect target == 1")
    assert ("changed", "a_bunko") in summary(found.examples)
    assert "a_miss" not in {change.name for change in found.examples}
    assert found.examples[-1].reason.startswith("It fails")


@pytest.mark.parametrize("why", ["# We like our friends.", "> We like our friends."])
def test_a_dropped_promise_comes_first_with_its_words_and_reason(diff, why):
    found = diff(f"invariant mine: round > 0\n{why}\nremove fresh_partners")
    assert summary(found.promises) == [("removed", "fresh_partners"), ("added", "mine")]
    assert found.promises[0].before == ("Nobody has the same partner two rounds in a row.",)
    assert found.promises[0].reason == "We like our friends."
