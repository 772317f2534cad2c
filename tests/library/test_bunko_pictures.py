"""Bunko's pictures say what play does."""

import re

import pytest

import rulespec
from rulespec.pictures.picture import pictures
from rulespec.runtime.example_runs import run_example


def drawings(rules, name, state):
    return next(picture for picture in pictures(rules) if picture.name == name).draw(state)


def a_round(write, stacked, tables):
    """A round that north and south win everywhere."""
    given = "".join(
        f"    given points[seat[{t}, {s}]] = 21\n" for t in range(1, tables + 1) for s in ("north", "south")
    )
    text = f'variant "V" of bunko\nexample it:\n{given}    do ring_the_bell\n    do end_the_round\n'
    rules = rulespec.load(write(text), stacked, {"tables": tables})
    run = run_example(rules.example("it"))
    assert run.failure == ""
    return rules, run.start, run.moments[-1].state


@pytest.mark.parametrize("tables", [1, 2, 4])
@pytest.mark.parametrize("alone", [[], ["no_partners"]])
@pytest.mark.parametrize("moving", [[], ["ladder"], ["losers_move"], ["winners_move"]])
def test_signs_and_arrows_send_people_where_play_does(write, moving, alone, tables):
    rules, start, end = a_round(write, moving + alone, tables)
    seats = next(variable.cells for variable in rules.game.variables if variable.name == "seat")
    table_of = {end[cell]: place // 4 + 1 for place, cell in enumerate(seats)}
    played = {
        (table, side): table_of[4 * table - 3 + offset]
        for table in range(1, tables + 1)
        for offset, side in enumerate(("winners", "losers"))
    }
    for name in ("drawn_moves", "drawn_table_signs"):
        said = " ".join(shape.alt for drawing in drawings(rules, name, start) for shape in drawing.shapes)
        found = re.findall(r"Table (\d+)'s (\w+) (?:stay|go to table (\d+))", said)
        assert {(int(table), side): int(to or table) for table, side, to in found} == played
    (figure,) = drawings(rules, "drawn_moves", start)
    steps = [abs(to - table) for (table, _), to in played.items()]
    assert len(figure.of("arrow")) == sum(min(step, 1) + 2 * (step > 1) for step in steps)


def test_an_authors_own_way_of_moving_is_not_drawn_wrongly(write):
    own = write('variant "Stay" of bunko\nreplace step change_tables:\n    roller[1] = north\n', "stay")
    rules, start, _ = a_round(write, [own], 3)
    (figure,) = drawings(rules, "drawn_moves", start)
    assert not figure.of("arrow")
    assert not any("go to" in shape.text for shape in figure.shapes)


@pytest.mark.parametrize(
    ("stacked", "rounds", "more"), [([], 6, []), (["several_sets", "ties_stand"], 24, ["Ties"])]
)
def test_a_score_card_has_room_for_all_that_is_recorded(write, stacked, rounds, more):
    rules, start, _ = a_round(write, stacked, 3)
    (card,) = drawings(rules, "drawn_score_cards", start)
    texts = {shape.text for shape in card.shapes}
    assert {"Name", "Points", "Bunkos", "Wins", "Losses", *more} <= texts
    assert sorted(int(text) for text in texts if text.isdecimal()) == list(range(1, rounds + 1))
