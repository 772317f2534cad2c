from rulespec.rulebook.facts import facts, play

COUNT = 'game "G"\nstate laps: 0..\nrule go:\n    laps += 2\nfinish when laps == {}\n'


def length(rules):
    lines = [block.line for box in facts(rules, [], [], play(rules, print)) for block in box.blocks]
    return next((line[-1] for line in lines if line[0].text == "Length:"), None)


def test_the_length_is_in_steps(game):
    assert (
        length(game(COUNT.format(10))) == "about 5 rolls and moves. A computer played 200 games to find this."
    )


def test_a_game_may_count_its_own_length(game):
    assert length(game(COUNT.format(10) + "result length = laps")).startswith("about 10 laps.")


def test_a_game_that_never_ends_is_given_no_length(game):
    assert length(game(COUNT.format(9))) is None
