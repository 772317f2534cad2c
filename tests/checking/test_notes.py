"""A note is checked like an invariant, but a later variant is free to make it false."""

import pytest

import rulespec

GAME = """
game "Walk"
option stride: 1..3 = 2
state at: 0..
state unseen: 0..
> Walk on.
rule walk:
    at += stride
    unseen += 1
finish when at > 20
> You stop only on even squares.
note even: at % 2 == 0
> You never stand still.
note onward: at == 0 or at > old(at)
> You take long strides.
note long when stride == 3
"""


def seen(rules):
    report = rulespec.check(rules)
    notes = {found.name: found.verdict for found in report if found.kind == "note"}
    return notes, [warning.code for warning in report.warnings], report.exit_code


def test_a_true_note_is_proved(game):
    assert seen(game(GAME)) == ({"even": "holds", "onward": "holds"}, [], 0)


def test_a_note_that_is_false_in_its_own_file_fails(write):
    path = write(GAME + "> You never get far.\nnote near: at < 10")
    assert seen(rulespec.load(path))[0]["near"] == "fails"
    assert seen(rulespec.load(write('variant "V" of game', "v")))[0]["near"] == "fails"


def test_an_option_or_a_variant_only_changes_it(write):
    changed = {"even": "changed", "onward": "holds"}, ["prose-outdated"], 0
    assert seen(rulespec.load(write(GAME), options={"stride": 3})) == changed
    variant = write('variant "V" of game\n> A hop.\nextend rule walk:\n    at += 1', "v")
    assert seen(rulespec.load(variant)) == changed


def test_a_false_note_is_no_help_to_a_proof(write):
    write(GAME)
    lines = "> A hop.\nextend rule walk:\n    if at == 14: at += 1\ninvariant promised: at != 17"
    assert (
        rulespec.check(rulespec.load(write(f'variant "V" of game\n{lines}', "v")))["promised"].verdict
        == "fails"
    )


@pytest.mark.parametrize(
    ("bodies", "words"),
    [
        (["> A.\nreplace note even", "> B.\nreplace note even"], ["B."]),
        (["> A.\nreplace note even", "remove even"], None),
        (["remove even", "> B.\nreplace note even"], None),
    ],
)
def test_changes_to_a_note_never_clash(write, bodies, words):
    paths = [write(f'variant "V" of game\n{body}', name) for name, body in zip("ab", bodies, strict=True)]
    rules = rulespec.load(write(GAME), paths)
    assert (list(rules.prose("even")) if "even" in rules.symbols else None) == words


def test_two_notes_of_one_name_do_clash(write):
    paths = [write(f'variant "V" of game\n> Tip {name}.\nnote tip', name) for name in "ab"]
    with pytest.raises(rulespec.RulesError, match="do not go together"):
        rulespec.load(write(GAME), paths)


def test_vary_checks_a_note_that_only_other_values_show(game):
    rules = game(GAME + "> Long strides never land on 9.\nnote misses_nine when stride == 3: at != 9")
    assert "misses_nine" not in [found.name for found in rulespec.check(rules)]
    found = rulespec.check(rules, vary={"stride": None})["misses_nine"]
    assert (found.verdict, found.options) == ("changed", {"stride": 3})


def test_a_changed_note_is_explained_in_full_only_when_asked_for(write, cli):
    path = write(GAME)
    brief, full = (cli("check", path, "--set", "stride=3", *more)[1] for more in ((), ("--only", "even")))
    assert "`--only even` shows why" in brief
    assert "at 0 -> 3" in full
    assert "at 0 -> 3" not in brief
