"""Pachisi's pictures are held to what play does, for every arm length and under every house rule."""

import itertools

import pytest

import rulespec
from rulespec.catalogue import house_rules
from rulespec.pictures.lints import picture_problems
from rulespec.pictures.picture import pictures
from rulespec.runtime.machine import Machine

BOARDS = [
    *(([], {"arm_length": n, "middle_safe": "at_the_tip" if n % 2 else "part_way"}) for n in range(5, 13)),
    *(([listed.name], {}) for listed in house_rules("pachisi")),
    (["barjis", "printable"], {}),
    (["parchis", "short_arms"], {}),
    (["parchis", "no_safe_squares"], {}),
]


class Board:
    def __init__(self, variants=(), options=None):
        self.rules = rulespec.load("pachisi", variants, options)
        self.game, self.machine = self.rules.game, Machine(self.rules.game)
        self.pictures = {picture.name: picture for picture in pictures(self.rules)}
        self.figure = self.pictures["the_way_round"].figure(self.game.start)
        self.arm, self.rim, self.home = map(self.value, ["arm_length", "rim", "home"])

    def value(self, text):
        return self.machine.compiled(self.rules.expression(text))(self.game.start, self.game.start)

    def state(self, cells):
        return tuple(
            cells.get(name, v) for name, v in zip(self.game.cell_names, self.game.start, strict=True)
        )

    def place(self, colour, step):
        """Where the picture of the position puts a piece."""
        drawing = self.pictures["where_the_pieces_stand"].figure(self.state({f"at[{colour}, 1]": step}))
        return next((p.x, p.y) for p in drawing.of("piece") if (p.colour, p.text) == (colour, "1"))

    def can_be_taken(self, step):
        """Whether red, one step short of this one, can take a rival there with one point."""
        square = self.value(f"square(1, {step})")
        rival = self.value(f"reached(2, {square})")
        throw = {"throwing": False, "total": 1, "unused_throw[1]": 1, "turns": 50}
        state = self.state({**throw, "at[1, 1]": step - 1, "at[2, 1]": rival})
        cell = self.game.cell_names.index("at[2, 1]")
        options = self.machine.situation(state).enabled
        moves = [(action, args) for action, args in options if (action.name, args) == ("advance", (1, 1, 1))]
        return any(self.machine.apply(state, *move, None)[cell] == 0 for move in moves)


def crosses(drawing):
    return {(mark.x, mark.y) for mark in drawing.of("mark") if mark.sign == "cross"}


@pytest.fixture(
    scope="module", params=BOARDS, ids=lambda board: "+".join([*board[0], *map(str, board[1].values())])
)
def board(request):
    return Board(*request.param)


def test_the_marks_on_the_rim_are_where_capture_is_refused(board):
    route = dict(zip(range(board.home, 0, -1), reversed(board.figure.of("arrow")), strict=False))
    rim = {
        step: (route[step].to_x, route[step].to_y) if step in route else board.place(1, step)
        for step in range(board.arm + 1, board.arm + board.rim + 1)
    }
    assert len(set(rim.values())) == board.rim
    refused = {place for step, place in rim.items() if not board.can_be_taken(step)}
    assert crosses(board.figure) & set(rim.values()) == refused
    large, small = board.pictures["the_board_to_print"].draw(board.game.start)
    assert crosses(large) == crosses(small) == crosses(board.figure)


def test_the_route_goes_from_cell_to_neighbouring_cell(board):
    cells = {
        spot
        for cell in board.figure.of("cell")
        for spot in itertools.product(range(cell.x, cell.x + cell.width), range(cell.y, cell.y + cell.height))
    }
    arrows = board.figure.of("arrow")
    first = board.value("step_of_the_starting_square")
    assert len(arrows) == board.home - first
    for step, arrow in enumerate(arrows, first):
        assert {(arrow.x, arrow.y), (arrow.to_x, arrow.to_y)} <= cells
        assert max(abs(arrow.to_x - arrow.x), abs(arrow.to_y - arrow.y)) == 1
        assert step % 19 or step == 0 or board.place(1, step) == (arrow.x, arrow.y)
    assert all((a.to_x, a.to_y) == (b.x, b.y) for a, b in itertools.pairwise(arrows))


@pytest.mark.parametrize(("variants", "clockwise"), [([], False), (["parchis"], False), (["ludo"], True)])
def test_the_route_turns_the_way_that_the_rules_say(variants, clockwise):
    arrows = Board(variants).figure.of("arrow")
    # With y running down, a clockwise loop has a positive area.
    assert (sum(a.x * a.to_y - a.to_x * a.y for a in arrows) > 0) == clockwise


@pytest.mark.parametrize(
    ("variants", "marks"),
    [([], 12), (["printable"], 12), (["barjis"], 8), (["parchis"], 12), (["chaupar"], 0), (["ludo"], 0)],
)
def test_the_number_of_safe_squares(variants, marks):
    board = Board(variants)
    assert len(crosses(board.figure)) == marks
    assert picture_problems(board.rules) == []


def test_rivals_on_one_square_are_drawn_in_one_place():
    board = Board()
    assert board.place(1, 44) == board.place(2, 27) == board.place(3, 10) == board.place(4, 61)


@pytest.mark.parametrize("variants", [[], ["ludo"]])
def test_a_piece_at_home_is_drawn_apart_from_one_that_waits(variants):
    board = Board(variants)
    assert board.place(1, 0) != board.place(1, board.home)


def test_there_is_a_counter_for_every_piece():
    board = Board(options={"players": 3, "pieces": 2})
    sheets = board.pictures["the_counters_to_print"].draw(board.game.start)
    assert [sorted(piece.colour for piece in sheet.of("piece")) for sheet in sheets] == [
        [1, 1, 2, 2, 3, 3]
    ] * 2
