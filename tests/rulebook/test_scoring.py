import re

HEAD = """
    game "Dice"
    state score: 0..
    finish when score > 20
"""


def rows(text):
    """Each row of the scoring table: its dice, worth and chance."""
    return re.findall(r"!\[([^]]*)\][^|]*\| (\w+) \| ([\d,]+ in [\d,]+)", text)


def test_bunko_has_its_known_chances(text, original):
    assert rows(text(original("bunko"))) == [
        ("1, 1, 1", "21", "1 in 216"),
        ("2, 2, 2", "5", "5 in 216"),
        ("1, 1, 2", "2", "15 in 216"),
        ("1, 2, 3", "1", "75 in 216"),
        ("2, 3, 4", "0", "120 in 216"),
    ]


def test_a_table_is_shown_in_a_round_where_all_its_cases_come_up(text, original):
    written = text(original("wipe_out"))
    assert rows(written)[:3] == [
        ("2, 2, 2", "21", "1 in 216"),
        ("3, 3, 3", "5", "4 in 216"),
        ("1, 1, 1", "0", "1 in 216"),
    ]
    assert written.index("This table is for round 2.") < written.index("![2, 2, 2]")
    assert "At other times the chances differ." in written


def test_a_repeated_face_counts_each_time_and_agreeing_cases_count_once(text, game):
    rules = game(f"""{HEAD}
    dice odd = 1 of [1, 1, 1, 9]
    table worth(d: odd):
        case nine when d[1] == 9: 7
        case high when d[1] > 5: 7
        otherwise: 1
    rule go:
        roll d: odd
        score += worth(d)
    """)
    assert rows(text(rules)) == [("9", "7", "1 in 4"), ("1", "1", "3 in 4")]


def test_too_many_rolls_to_count_still_give_the_cases(text, game):
    written = text(
        game(f"""{HEAD}
    dice many = 12 of 1..6
    table worth(d: many):
        > All sixes.
        case top when sum(d) == 72: 100
        otherwise: 1
    rule go:
        roll d: many
        score += worth(d)
    """)
    )
    assert "| All sixes. | 100 |" in written and "Chance" not in written


def test_a_table_of_squares_lists_them(text, game):
    written = text(
        game(f"""{HEAD}
    type Square = 0..9
    table bonus(q: Square):
        > A ladder.
        case ladder when q in [3, 7]: 5
        > Any other square.
        otherwise: 1
    > Go on.
    rule go:
        score += bonus(score % 10)
    """)
    )
    assert "| A ladder. | 3 and 7 | 5 |" in written


def test_dice_that_are_only_added_up_get_their_totals(text, original):
    assert re.search(r"\| 7 \| !\[6, 1\].* \| 6 in 36 <small>16.7%", text(original("craps")))
