"""Declarations, options and prose, as the language reference states them."""

import pytest

import rulespec
from rulespec.syntax import tree as t
from tests.generated.games import load_text

HEAD = 'game "G"\nstate x: 0..3\nfinish when x == 3\n'
OLD = "def was = old(x)\n"


def codes(text, **options):
    with pytest.raises(rulespec.RulesError) as refusal:
        load_text(text, **options)
    return [problem.code for problem in refusal.value.problems]


def test_declarations_come_in_any_order():
    rules = load_text(
        'game "G"\nfinish when x[top] == b\nstate x[T]: a | b\ntype T = 1..top\ndef top = n + 1\n'
        "option n: 1..3 = m\noption m: 1..3 = 2"
    )
    assert rules.game.cell_names == ("x[1]", "x[2]", "x[3]")
    assert rules.with_options({"m": 1}).game.cell_names == ("x[1]", "x[2]")


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("def x = 1", "duplicate-name"),
        ("type T = x | y", "duplicate-name"),
        ("type T = a | b\ntype U = b | c", "duplicate-name"),
        ("invariant in_range: true", "duplicate-name"),
        ("finish when true", "duplicate-name"),
        ("def a = b\ndef b = a", "recursion"),
        ("step s:\n    s()", "recursion"),
        ("option n: 1..n = 1", "recursion"),
        ("move m by 1:\n    when can(m)", "recursion"),
        ("def free = can_move\nmove m by 1:\n    when free", "recursion"),
        ("rule a overrides b:\n    x = 1\nrule b overrides a:\n    x = 2", "override-cycle"),
        ("type T = 0..x", "not-constant"),
        ("def now = x\ndice d = now of 1..6", "not-constant"),
        ("state y: 0..3 = x", "not-constant"),
        ("require x > 0", "not-constant"),
        ("state y: 0..1 // 0", "bad-constant"),
        ("state y[0..]: bool", "endless-type"),
        ("move m(n: 0..) by 1:\n    x = 1", "endless-type"),
        ("result r(n: 0..) = n", "endless-type"),
        ("setup:\n    for n in [1]:\n        pick k: 0..", "endless-type"),
        ("state y[1..3]: 1..4\nsetup:\n    shuffle 1..4 into y", "shuffle-size"),
        ("type T = a | b\nresult r = a", "wrong-type"),
        ("table f:\n    otherwise: 1\n    otherwise: 2", "duplicate-name"),
        ("table f:\n    case otherwise when true: 1", "reserved-word"),
        ("setup:\n    when true", "misplaced-when"),
        ("rule r:\n    if true:\n        when true", "misplaced-when"),
        ("rule r:\n    draw cell(x = 1, y = 1)", "misplaced-draw"),
        ("picture p:\n    x = 1", "picture-acts"),
        ("picture p:\n    draw cel(x = 1, y = 1)", "bad-shape"),
        ("set x = 1", "only-in-variant"),
        (OLD + "rule r:\n    when was == 0", "misplaced-old"),
        (OLD + "move m by was:\n    x = 1", "misplaced-old"),
        (OLD + "step s:\n    x = was\nsetup:\n    s()", "misplaced-old"),
        (OLD + "result r = was", "misplaced-old"),
        (OLD + "possible p: was == 1", "misplaced-old"),
    ],
)
def test_what_a_game_may_not_say(text, code):
    assert codes(HEAD + text) == [code]


def test_finish_may_not_use_old():
    assert codes('game "G"\nstate x: bool\nfinish when old(x)') == ["misplaced-old"]


def test_defs_and_steps_may_take_endless_types_and_an_enum_may_be_written_twice():
    text = (
        "def f(n: 0..) = n\nstate s: a | b\nstep go(n: 0.., to: a | b):\n    s = to\nsetup:\n    go(f(9), b)"
    )
    assert load_text(HEAD + text).game.cell_names == ("x", "s")


def test_an_error_is_told_once_however_often_its_declaration_is_used():
    text = "def bad = nothing\ndef a = bad\nrule r:\n let n = bad\n x = n\n x = true\nmove m by y:\n z = 1"
    assert codes(HEAD + text) == ["unknown-name", "wrong-type", "unknown-name", "unknown-name"]


def test_the_prose_of_a_require_is_its_error():
    text = HEAD + "option n: 1..4 = 2\n> Teams need an even number, not {n}.\nrequire n % 2 == 0"
    with pytest.raises(rulespec.RulesError, match=r"Teams need an even number, not 3\."):
        load_text(text, n=3)
    assert codes(text + "\nexample odd:\n    set n = 3\n    expect true") == ["unmet-require"]


OPTIONS = (
    HEAD + "option on: bool = false\noption n: -5..50 = 1\noption by: one_player | a_pair = one_player\n"
)


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        *[("on", word, True) for word in ("true", "True", "TRUE", "yes", "Y", "on", "1", " true ")],
        *[("on", word, False) for word in ("False", "no", "OFF", "0")],
        *[("n", *pair) for pair in (("21", 21), ("+3", 3), ("-2", -2), ("'7'", 7), ("007", 7), (4, 4))],
        *[("by", word, "a_pair") for word in ("a_pair", "A_Pair", "a pair", "a-pair", "“a pair”")],
    ],
)
def test_an_option_is_set_as_a_person_types_it(name, typed, value):
    assert load_text(OPTIONS, **{name: typed}).options[name] == value


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("on", "maybe"),
        ("on", 1),
        ("on", ""),
        ("n", "51"),
        ("n", "1.5"),
        ("n", True),
        ("n", "9" * 5000),
        ("by", 1),
    ],
    ids=range(8),
)
def test_a_value_outside_its_type_is_refused(name, typed):
    assert codes(OPTIONS, **{name: typed}) == ["bad-option-value"]


def test_prose_inserts_constants_and_is_never_markup():
    rules = load_text(OPTIONS + "> {by} needs {n + 1} *points* <b> {{n}}.\ndef f = 1", n=20)
    assert rules.words(rules.stack.named["f"].prose) == ["one player needs 21 *points* <b> {n}."]


def test_what_cannot_run_under_the_options_is_not_live():
    text = OPTIONS + (
        "def a = 1\ndef b = 2\ndef unused = 3\ndef c = 3\n"
        "rule r:\n    if on:\n        x = a\n    else:\n        x = b\nrule never:\n    when on\n    x = c"
    )
    names = {"a", "b", "c", "unused", "r", "never"}
    assert load_text(text).live & names == {"b", "r"}
    assert load_text(text, on=True).live & names == {"a", "c", "r", "never"}


def test_the_values_of_an_enum_may_be_setup_and_finish(write):
    write(HEAD + "state phase: setup | finish\nsetup:\n    x = 1")
    changes = "extend setup:\n    phase = finish\n> Over.\nreword finish"
    rules = rulespec.load(write(f'variant "V" of game\n{changes}', "v"))
    assert len(rules.game.setup.procedure.body) == 2
    assert rules.words(rules.entries(t.Finish)[0].prose) == ["Over."]


def test_a_game_may_have_its_own_finish_and_setup_and_a_variant_still_changes_both(write):
    write(
        'game "Race"\noption finish: 1..9 = 5\nstate setup: 0..9\n'
        "setup:\n    setup = 1\nfinish when setup == finish"
    )
    changes = "set finish = 2\nextend setup:\n    setup += 2\nreplace finish when setup > finish"
    rules = rulespec.load(write(f'variant "V" of game\n{changes}\nexample e:\n    expect setup == 3', "v"))
    assert (rules.game.setup.name, len(rules.entries(t.Finish))) == ("setup", 1)
    assert {finding.verdict for finding in rulespec.check(rules, quick=True).checks} <= {"holds", "tested"}
