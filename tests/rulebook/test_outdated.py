"""No sentence stays in a book once it is false."""

from pathlib import Path

import pytest

import rulespec

CASES = Path(__file__).parent / "cases"


@pytest.mark.parametrize(
    ("case", "base", "note", "sentence"),
    [
        ("first_roller", "bunko", "north_rolls_first", "north rolls first at each table"),
        ("doubles_safe", "pachisi", "doubles_take_doubles", "can take a rival double"),
    ],
)
def test_a_sentence_that_a_house_rule_makes_false_leaves(pages, case, base, note, sentence):
    assert sentence in pages(rulespec.load(base))["index.md"]
    rules = rulespec.load(CASES / f"{case}.rules")
    report = rulespec.check(rules, only=[note], quick=True)
    assert (report[note].verdict, [w.code for w in report.warnings]) == ("changed", ["prose-outdated"])
    assert sentence not in pages(rules, report)["index.md"]


def test_the_ghosts_promise_names_just_the_prizes_that_it_checks(pages):
    book = " ".join(pages(rulespec.load(CASES / "ghost_and_babies.rules")).values())
    assert "never gets the prize for wins, Bunkos, losses or the traveller" in book
    assert "never takes a prize" not in book
    assert "takes no prize" not in book


WALK = """
game "Walk"
option long: bool = false
state at: 0..9
> Walk.
move walk by 1:
    at += 1
    tell "You reach square {at}."
> Run.
move run by 1:
    at = 9
> Strides are long.
note strides when long
> Stop at nine.
finish when at == 9
> One step.
example a_step:
    do walk
"""


def test_a_note_is_shown_only_when_its_options_say_so(game, text):
    assert "Strides are long." not in text(game(WALK))
    assert "Strides are long." in text(game(WALK, long=True))


def test_a_disabled_move_leaves_and_a_limit_enters(write, text):
    write(WALK)
    book = text(rulespec.load(write('variant "V" of game\ndisable run\n> Not five.\nforbid f: at == 5', "v")))
    assert ("Run." in book, "Not five." in book) == (False, True)


def test_an_example_is_told_in_the_words_of_tell(game, pages):
    assert "You reach square 1." in " ".join(pages(game(WALK)).values())


def test_what_has_no_tell_is_left_untold(write, pages):
    write(WALK.replace('    tell "You reach square {at}."\n', ""))
    lines = 'state coins: 0..\n> Earn.\nextend move walk:\n    coins += 7\n    tell "You are paid."'
    book = pages(rulespec.load(write(f'variant "V" of game\n{lines}', "v")))["index.md"]
    assert ("You are paid." in book, "0 to 1" in book, "0 to 7" in book) == (True, False, False)
