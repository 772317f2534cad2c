"""Worked examples are told from their run."""

import re

import rulespec


def story(text, title):
    return re.split(r"\n(?=\S)", text.split(f'"Example: {title}"')[1])[0]


def test_the_numbers_come_from_the_run(text, variant):
    rules = variant("""
        > Every roll scores one more.
        extend step score:
            points[p] += 1
        example one_more:
            given round = 2
            do take_a_roll with t = 2, d = [5, 5, 5]
            forbid ring_the_bell
        """)
    told = story(text(rules), "one more (Ours)")
    assert "**Take a roll:** ![5, 5, 5]" in told and "Three of any other number. That is worth 5." in told
    assert "points" not in told and "allowed" not in told


def test_prose_above_a_line_replaces_its_wording(text, variant):
    rules = variant("""
        example own_words:
            > It is late in the evening.
            given round = 6
            > Ann rolls.
            do take_a_roll with t = 1, d = [6, 1, 2]
        """)
    told = story(text(rules), "own words (Ours)")
    assert "It is late in the evening." in told and "Suppose" not in told
    assert "![6, 1, 2]" in told and "Ann rolls. That is worth 1." in told


def test_an_example_says_which_options_it_changes(text, variant):
    rules = variant("example short:\n    set goal = 1\n    do take_a_roll with t = 1, d = [1, 2, 3]")
    assert "that rings the bell: 1." in story(text(rules), "short (Ours)")


def test_an_example_shows_the_position_and_the_winner(text):
    told = story(text(rulespec.load("tic_tac_toe")), "two lines open at once")
    assert "Player 2 marks row 1, column 2." in told and "player 1 wins." in told
    assert re.search(r"<small>Before</small>.*X in row 3, column 3.*<small>After</small>", told)


def test_pieces_go_by_the_colour_in_which_they_are_drawn(text):
    told = story(text(rulespec.load("pachisi")), "a double bars the way")
    assert "Red moves piece 1 one square." in told and "![green piece]" in told


def test_only_the_dice_that_are_thrown_again_are_shown(text, game):
    rules = game("""
        game "Again"
        dice three = 3 of 1..6
        state face[1..3]: 1..6
        rule throw_the_last_again:
            roll d: three
            face[3] = d[3]
        finish when face[3] == 6
        example again:
            do throw_the_last_again with d = [2, 4, 5]
        """)
    assert re.findall(r"!\[([^]]*)\]", story(text(rules), "again")) == ["5"]
