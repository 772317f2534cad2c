"""What expressions mean, which fault comes first, and what the type checker refuses."""

import pytest

import rulespec
from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.runtime.machine import Machine
from tests.generated.games import load_text

GAME = """
game "Values"
option n: 1..9 = 3
type Seat = north | east | south
type Suit = red | black
dice pair = 2 of 1..6
state zero: 0..9
state minus: -9..9 = -7
state big: 0.. = 18446744073709551616
state flag: bool
state seat: Seat
state late: 5..9
state grid[Seat, bool]: 1..4 = 2
def twice(n: 0..9) = 2 * n
def shadowing(north: 1..9, twice: 1..9) = north + twice
def broken = 1 // zero
table gap:
    case never when zero > 0: 1
table split:
    case one when zero == 0: 1
    case two when zero == 0: 2
table chain(k: 1..4):
    case low when k <= 3: 1
    case high overrides middle when k == 1: 3
    case middle overrides low when k == 2: 2
    otherwise: 0
table alike:
    case one when zero == 0: 1
    case two when not flag: 2 - 1
table lazy:
    case unused when zero > 0: broken
    case beaten when zero == 0: gap
    case used overrides beaten when true: 5
    otherwise: split
table eager:
    case used overrides beaten when true: 5
    case beaten when broken > 0: 1
move go(k: 0..2) by 1:
    when k == 1
move risky(k: 0..2) by 1:
    when k == 0 or broken > 0
move never by 1:
    when flag
result double(p: 1..2) = 2 * p
finish when flag
"""


@pytest.fixture(scope="module")
def rules():
    return load_text(GAME)


def value(rules, text):
    expr = rules.expression(text)
    try:
        return types.to_json(
            Machine(rules.game).compiled(expr)(rules.game.start, rules.game.start), expr.type
        )
    except c.Fault as fault:
        return fault.site.kind


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[minus // 2, minus % 2, 7 // -2, 7 % -2, minus // -2, abs(minus)]", [-4, 1, -4, -1, 3, 7]),
        ("big * big", 2**128),
        ("[flag, seat == north, late == 5, grid[south, true] == 2]", [False, True, True, True]),
        ("[1 < 2 < 3, 1 < 3 < 2, 3 > 2 >= 2 != 1, zero == 0 == 0]", [True, False, True, True]),
        (
            "[3 in 1..n, 4 in 1..n, 4 in 1..n + 1, east in Seat, zero in [1, 0]]",
            [True, False, True, True, True],
        ),
        ("[[1, 7] in pair, [zero, 1] == [0, 1], [[1, 2], [3, 4]][2][1] == 3]", [False, True, True]),
        ("[next(Seat, seat), next(Seat, south)]", ["east", "north"]),
        ("[next(1..n, 3), next(-9..9, minus)]", [1, -6]),
        ("count(a < b for a in 1..3, b in 1..3 if a != 1)", 1),
        ("sum(x for row in [[1, 2], [3, 4]], x in row)", 10),
        ("[sum([1, 2]), min([4, 2]), max(1, minus, 5), count(true for d in pair)]", [3, 2, 5, 36]),
        (
            "[all(false for x in 1..0), any(true for x in 1..0), sum(x for x in 1..0) == 0]",
            [True, False, True],
        ),
        ("[twice(n), shadowing(1, 2), sum(zero for zero in 1..2), double(2)]", [6, 3, 3, 4]),
        ("[chain(1), chain(2), chain(3), chain(4)]", [3, 2, 1, 0]),
        ("[alike, lazy]", [1, 5]),
        ("[can(go), can(never)]", [True, False]),
    ],
)
def test_values(rules, text, expected):
    assert value(rules, text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "not (flag and broken > 0)",
        "not flag or broken > 0",
        "flag implies broken > 0",
        "true if not flag else broken > 0",
        "not (2 < zero < broken)",
        "any(k == 0 or broken > 0 for k in 0..1)",
        "not all(k > 0 and broken > 0 for k in 0..1)",
        "all(broken > 0 for k in 0..1 if flag)",
    ],
)
def test_what_stops_early_does_not_fault(rules, text):
    assert value(rules, text) is True


@pytest.mark.parametrize(
    ("text", "check"),
    [
        *[(text, "in_range") for text in ("1 % zero", "1 // 0", "[1, 2][zero]", "[1, 2][3]", "twice(minus)")],
        *[(text, "in_range") for text in ("next(1..n, zero)", "min(x for x in 1..0)", "double(3)", "eager")],
        ("max(x for x in 1..3 if flag)", "in_range"),
        ("can(risky)", "in_range"),
        ("can_move", "in_range"),
        ("0 * broken", "in_range"),
        ("broken > 0 and false", "in_range"),
        ("broken in 1..0", "in_range"),
        ("1 in [1, broken]", "in_range"),
        ("[1, broken][1]", "in_range"),
        ("gap + split", "tables_complete"),
        ("split + gap", "tables_agree"),
        ("gap > split", "tables_complete"),
        ("split >= gap > 0", "tables_agree"),
        ("gap // 0", "tables_complete"),
        ("gap if split > 0 else 0", "tables_agree"),
        ("min(split, gap)", "tables_agree"),
        ("shadowing(zero, gap)", "in_range"),
        ("[gap][split]", "tables_complete"),
    ],
)
def test_the_first_fault_counts(rules, text, check):
    assert value(rules, text) == check


@pytest.mark.parametrize(
    ("text", "code"),
    [
        *[
            (text, "wrong-type")
            for text in ("flag + 1", "flag == 0", "north == red", "seat == 0", "not zero")
        ],
        *[(text, "wrong-type") for text in ("north < east", "[1] == [1, 2]", "[1, true]", "red in Seat")],
        *[
            (text, "wrong-type")
            for text in ("1 if flag else red", "sum(flag for x in 1..2)", "next(Seat, red)")
        ],
        ("grid[red, true]", "wrong-type"),
        ("grid[north]", "wrong-indexes"),
        ("sum(x for x in 1..zero)", "not-constant"),
        ("sum(y for x in 1..2, y in 1..x)", "not-constant"),
        ("Zero", "unknown-name"),
        ("can(twice)", "wrong-kind"),
    ],
)
def test_what_does_not_type_check(rules, text, code):
    with pytest.raises(rulespec.RulesError) as refusal:
        rules.expression(text)
    assert [problem.code for problem in refusal.value.problems] == [code]
