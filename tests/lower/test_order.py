import pytest

import rulespec

SCORE = "extend step score:\n    "


@pytest.fixture
def warned(write):
    def load(a, b, game="bunko"):
        files = [write(f'variant "{name}" of {game}\n{text}\n', name) for name, text in (("a", a), ("b", b))]
        return [w for w in rulespec.load(files[0], files[1:]).warnings if w.code == "order-matters"]

    return load


def when(condition, statement, start=SCORE):
    return f"{start}if {condition}:\n        {statement}"


DOUBLE = "points[p] = 2 * points[p]"
BONUS = "points[p] += 3"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (SCORE + DOUBLE, SCORE + BONUS),
        (when("is_bunko(d)", DOUBLE), when("triple(d)", BONUS)),
        (when("d == [4, 2, 6] and round == 5", DOUBLE), when("sum(d) == 12", BONUS)),
        (when("points[p] >= 137", "points[p] = 0"), when("d[1] == 6", BONUS)),
        (when("bunkos[p] == 3", BONUS), when("d[1] == 6 and d[2] == 1", "bunkos[p] += 1")),
        (SCORE + "roll e: three_dice\n    points[p] += e[1]", SCORE + DOUBLE),
        ("extend setup:\n    points[1] = 4", "extend setup:\n    points[1] += 1"),
        (
            "extend rule end_the_round:\n    points[1] = 2",
            when("round == 4", "points[1] = 7", "extend rule end_the_round:\n    "),
        ),
    ],
)
def test_extensions_that_do_not_commute_are_reported(warned, a, b):
    (warning,) = warned(a, b)
    assert warning.place.file.endswith("b.rules")
    assert warning.also[0][0].file.endswith("a.rules")
    assert "of bunko with a, b" in warning.hint


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (SCORE + BONUS, SCORE + "bunkos[p] += 1"),
        (SCORE + BONUS, when("triple(d)", "points[p] += 10")),
        (when("d[1] == 1", "points[p] = 0"), when("d[2] == 1", "points[p] = 0")),
        (when("triple(d) and d[1] == 1", "points[p] = 0"), when("triple(d) and d[1] == 6", BONUS)),
        (when("round == 1", DOUBLE), when("round == 6", BONUS)),
        (when("old(points[p]) > 5", "bunkos[p] += 1"), SCORE + BONUS),
        (SCORE + "points[1] = 2 * points[1]", SCORE + "points[2] += 1"),
        (when("tables == 9", DOUBLE), SCORE + BONUS),
        (when("round == 7", DOUBLE), SCORE + BONUS),
        (when("seat[1, north] == seat[1, east]", DOUBLE), SCORE + BONUS),
        (when("bell", "bunkos[1] = 0", "extend rule end_the_round:\n    "), SCORE + "bunkos[1] += 1"),
    ],
)
def test_extensions_that_commute_are_not(warned, a, b):
    assert warned(a, b) == []


def test_a_move_is_tried_only_where_it_is_legal(warned):
    start = "extend move place:\n    "
    erase = start + "mark[row, column] = 0"
    assert (
        warned(erase, when("old(mark[row, column]) != 0", "mark[row, column] = 1", start), "tic_tac_toe")
        == []
    )
    assert warned(erase, when("row == 3 and column == 2", "mark[3, 2] = 1", start), "tic_tac_toe")


def test_every_command_warns_until_a_variant_combines_them(cli, write, warned):
    warned(SCORE + DOUBLE, SCORE + BONUS)
    both = write('variant "Both" of bunko with b, a', "both")
    a, b = both.with_stem("a"), both.with_stem("b")
    for command in ("diff", "list"):
        code, _, err = cli(command, "bunko", "--with", a, "--with", b)
        assert (code, "warning[order-matters]" in err) == (0, True)
        assert cli(command, both, "--with", a)[::2] == (0, "")


def test_a_variant_of_a_house_rule_knows_its_order(write):
    write(f'variant "A" of bunko\n{SCORE}{DOUBLE}', "a")
    assert rulespec.load(write(f'variant "B" of a\n{SCORE}{BONUS}', "b")).warnings == []
