"""Where a name leads."""

import pytest

import rulespec

MINE = 'game "Mine"\nfinish when true'


def test_a_file_beside_the_variant_goes_before_the_library(write):
    variant = write('variant "V" of craps', "v")
    assert rulespec.load(variant).stack.files[0].in_library
    write(MINE, "craps")
    assert rulespec.load(variant).stack.files[0].title == "Mine"


def test_a_variant_never_finds_itself(write):
    assert rulespec.load(write('variant "V" of craps', "craps")).stack.files[0].in_library


@pytest.mark.parametrize(
    ("first", "second", "code"),
    [
        ('variant "A" of b', 'variant "B" of a', "variant-cycle"),
        ('variant "A" of craps with b', 'variant "B" of tic_tac_toe', "different-games"),
        ('variant "A" of b', f'variant "B" of {"点" * 200}', "unknown-file"),
    ],
    ids=range(3),
)
def test_files_that_cannot_be_stacked(write, first, second, code):
    write(second, "b")
    with pytest.raises(rulespec.RulesError) as refusal:
        rulespec.load(write(first, "a"))
    assert [problem.code for problem in refusal.value.problems] == [code]
