import textwrap
from xml.etree import ElementTree

import pytest

import rulespec
from rulespec.ir.core import COLOURS
from rulespec.pictures import faces, svg
from rulespec.pictures.descriptions import described
from rulespec.pictures.lints import picture_problems
from rulespec.pictures.picture import pictures
from rulespec.pictures.terminal import position_drawer
from rulespec.runtime.loop import opening

RACE = """\
game "Race"
type Square = 1..5
type Side = blue | red
state at: Square
def safe(q: Square) = q == 3
rule go:
    at += 2 if safe(at) else 1
finish when at == 5
picture board "The board":
"""
TRACK = """
    draw position()
    for q in Square:
        draw cell(x = q, y = 1)
        if safe(q):
            draw mark(x = q, y = 1, key = "safe")
    draw piece(x = at, y = 1, colour = 1, text = "A")
"""


@pytest.fixture
def race(game):
    return lambda body: game(RACE + textwrap.indent(textwrap.dedent(body).strip(), "    ") + "\n")


def figure(rules, state=None):
    return pictures(rules)[0].figure(state or opening(rules.game).state)


def elements(drawn, name):
    return [node for node in ElementTree.fromstring(drawn) if node.tag.endswith("}" + name)]


def test_shapes_are_placed_by_defs_and_state(race):
    drawing = figure(race(TRACK), (4,))
    assert drawing.bounds == (1, 1, 5, 1)
    assert [(shape.kind, shape.x) for shape in drawing.of("mark", "piece")] == [("mark", 3), ("piece", 4)]
    assert picture_problems(race(TRACK)) == []


def test_a_terminal_gets_the_position_as_text(race):
    assert position_drawer(race(TRACK))((2,)) == [". A x . .", "x  safe"]
    assert position_drawer(race("draw cell(x = 1, y = 1)"))((2,)) == []


def test_play_and_replay_show_the_position(race, cli, tmp_path):
    race(TRACK)
    played = cli("play", tmp_path / "game.rules", "--auto", "--save", tmp_path / "trace.json")
    for code, out, _ in (played, cli("replay", tmp_path / "trace.json")):
        assert code == 0 and ". . x . A" in out


def test_a_picture_with_no_alt_is_described_by_rows(race):
    words = described(figure(race(TRACK)), "The board")
    assert words == "The board. Row 1: red piece A in column 1, safe in column 3. Key: cross, safe."


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        ("for q in Square:\n    draw cell(x = q // 2, y = 1)", "cells-overlap", "x = 1, y = 1"),
        ("draw cell(x = 1, y = 1, width = 3)\ndraw cell(x = 3, y = 1)", "cells-overlap", "x = 3, y = 1"),
        ("draw position()\ndraw cell(x = at, y = 1)\ndraw cell(x = 2, y = 1)", "cells-overlap", "x = 2"),
        ("draw cell(x = 1 // (at - 1), y = 1)", "picture-fault", "cannot be drawn"),
        ("draw cell(x = 1, y = 1, width = 0)", "picture-fault", "`width` = 0"),
        ("for q in Square:\n    draw sheet(copies = 200)", "picture-fault", "500 sheets"),
        ("for a in 1..200, b in 1..200:\n    draw cell(x = a, y = b)", "picture-fault", "20,000 shapes"),
    ],
)
def test_what_is_wrong_with_a_picture(race, body, code, words):
    (problem,) = picture_problems(race(body))
    assert problem.code == code and words in problem.message and problem.place.line > 9


def test_each_sheet_has_a_grid_of_its_own(race):
    rules = race("for q in Square:\n    draw sheet(copies = q - 1)\n    draw cell(x = 1, y = 1, text = q)")
    assert picture_problems(rules) == []
    assert [sheet.copies for sheet in pictures(rules)[0].draw((1,))] == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("draw circle(x = 1, y = 1)", "bad-shape"),
        ("draw cell(x = 1)", "bad-shape"),
        ("draw cell(x = 1, y = 1, x = 2)", "bad-shape"),
        ("draw cell(x = 1, y = 1, sign = 2)", "bad-shape"),
        ('draw cell(x = 1, y = 1, colour = "mauve")', "bad-shape"),
        ('draw cell(x = "1", y = 1)', "wrong-type"),
        ("at = 2", "picture-acts"),
    ],
)
def test_a_wrong_line_is_refused_on_loading(race, line, code):
    with pytest.raises(rulespec.RulesError) as caught:
        race(line)
    assert [(problem.code, problem.place.line) for problem in caught.value.problems] == [(code, 10)]


@pytest.mark.parametrize(
    ("value", "name"), [("2", "green"), ("9", "red"), ("blue", "blue"), ('"grey"', "grey")]
)
def test_colours(race, value, name):
    assert COLOURS[figure(race(f"draw cell(x = 1, y = 1, colour = {value})")).shapes[0].colour - 1] == name


def test_every_numbered_colour_of_piece_has_its_own_outline(race):
    drawings = [figure(race(f"draw piece(x = 1, y = 1, colour = {number})")) for number in range(1, 9)]
    assert len({elements(svg.svg(drawing, ""), "polygon")[0].get("points") for drawing in drawings}) == 8


def test_a_mark_goes_when_play_no_longer_asks_its_def(race, write):
    race(TRACK)
    variant = write('variant "Plain" of game\nreplace rule go:\n    at += 1\n', "plain")
    drawing = figure(rulespec.load(variant))
    assert len(drawing.of("cell")) == 5 and drawing.of("mark") == []


def test_straight_steps_join_into_one_arrow(race):
    steps = "for q in 1..4:\n    draw arrow(x = q, y = 1, to_x = q + 1, to_y = 1)"
    drawing = figure(race(f"{steps}\ndraw arrow(x = 5, y = 1, to_x = 5, to_y = 2)"))
    assert len(elements(svg.svg(drawing, ""), "polyline")) == 2


def test_a_piece_that_moved_gets_an_arrow(race):
    rules = race(TRACK)
    assert svg.moves(figure(rules, (1,)), figure(rules, (4,))) == [[(60, 60), (180, 60)]]


@pytest.mark.parametrize(
    ("written", "roll", "pips", "texts"), [("1..6", (5, 6), 11, []), ("1..8", (5, 8), 0, ["5", "8"])]
)
def test_dice_have_pips_if_every_face_can(game, written, roll, pips, texts):
    dice = game(f'game "G"\ndice d = 2 of {written}\nfinish when true').meaning("d")
    drawn = faces.roll_svg(dice, roll)[0]
    assert len(elements(drawn, "circle")) == pips and [node.text for node in elements(drawn, "text")] == texts
