from fractions import Fraction

import pytest

import rulespec
from rulespec.markov.distribution import distribution

GAME = """
    game "Tables"
    dice loaded = 2 of [0, 0, 3]
    type Throw = loaded
    dice many = 9 of 1..6
    state x: 0..1
    table total(d: Throw, twice: bool):
        case doubled when twice: 2 * sum(d)
        otherwise: sum(d)
    table gappy(n: 1..3):
        case small when n < 3: n
    def endless(n: 0..) = n
    def large(d: many) = sum(d)
    rule go:
        x = 1
    finish when x == 1
"""


def test_one_roll_of_bunko():
    found = distribution(rulespec.load("bunko"), "worth")
    assert (found.ways_by_value(), found.out_of) == ({0: 120, 1: 75, 2: 15, 5: 5, 21: 1}, 216)
    assert found.rows[0] == (((1, 1, 1),), 1, 21, ("bunko",))
    assert [variable.name for variable in found.reads] == ["round"]


def test_repeated_faces_count_through_a_type_name(game):
    found = distribution(game(GAME), "total")
    assert (found.ways_by_value(), found.out_of) == ({0: 8, 3: 4, 6: 5, 12: 1}, 18)
    assert found.mean() == Fraction(3)


def test_a_row_that_faults_is_kept_apart(game):
    found = distribution(game(GAME), "gappy")
    assert found.ways_by_value() == {1: 1, 2: 1}
    assert [row.args for row in found.faults()] == [(3,)]
    assert found.mean() is None


@pytest.mark.parametrize(
    ("name", "code"),
    [("totl", "unknown-name"), ("go", "wrong-kind"), ("endless", "endless-type"), ("large", "past-limit")],
)
def test_what_cannot_be_counted_is_refused(game, name, code):
    with pytest.raises(rulespec.RulesError) as caught:
        distribution(game(GAME), name)
    assert caught.value.problems[0].code == code
