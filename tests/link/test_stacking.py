"""The section on variants of the language reference, sentence by sentence."""

import itertools

import pytest

import rulespec
from rulespec.runtime.chance import FirstChance
from rulespec.runtime.machine import Machine
from rulespec.syntax import tree as t

BASE = """
game "Count"
> The introduction.

section "Playing"
option goal: 1..99 = 10
option pace: 1..9 = 1
def twice_pace = 2 * pace
> The pace is too fast.
require twice_pace <= goal
state n: 0..999
state log: 0..
> What a go is worth.
table gain(k: 0..999):
    > The first go.
    case first when k == 0: 2
    otherwise: 1
step add(k: 0..9):
    let doubled = 2 * k
    n += k
> Add to the count.
rule go:
    add(gain(n))
finish when n >= goal
invariant small: n < 500
"""


@pytest.fixture
def stack(write):
    """Save variants, each as `NAME="PARENTS\\nLINES"`, and load those named with spaces in `asked`."""

    def load(asked, options=None, **files):
        base = write(files.pop("base", BASE), "base")
        for name, text in files.items():
            parents, _, lines = text.partition("\n")
            write(f'variant "{name.upper()}" of {parents}\n{lines}\n', name)
        return rulespec.load(base, [base.with_stem(name) for name in asked.split()], options)

    return load


def refusal(stack, asked, options=None, **files):
    with pytest.raises(rulespec.RulesError) as caught:
        stack(asked, options, **files)
    return caught.value.problems[0]


def after(rules, steps=1):
    machine = Machine(rules.game)
    state = machine.start(FirstChance())
    for _ in range(steps):
        state = machine.apply(state, *machine.situation(state).enabled[0], FirstChance())
    return dict(zip(rules.game.cell_names, state, strict=True))


def logs(digit):
    return f"extend step add:\n    log = log * 10 + {digit}"


def test_the_base_applies_then_the_with_list_then_the_own_lines_then_the_command_line(stack):
    files = {name: f"base\n{logs(digit)}" for digit, name in enumerate("abce", 1)}
    rules = stack("d e", d=f"c with b, a\n{logs(5)}", **files)
    assert after(rules)["log"] == 32154


def test_a_file_reached_twice_applies_once(stack):
    files = {"a": f"base\n{logs(1)}", "b": f"a\n{logs(2)}", "c": f"a\n{logs(3)}", "d": "b with c, a, b\n"}
    assert after(stack("d a c", **files))["log"] == 123


def test_the_command_line_sets_an_option_last(stack):
    assert stack("a", {"goal": 30}, a="base\nset goal = 20").options["goal"] == 30


def test_a_name_is_looked_up_beside_the_file_but_never_as_the_file_itself(write):
    assert rulespec.load(write('variant "Mine" of craps', "craps")).stack.files[0].in_library
    write('game "Own"\nfinish when true', "bunko")
    assert rulespec.load(write('variant "Mine" of bunko', "mine")).stack.files[0].title == "Own"


@pytest.mark.parametrize("files", [{"a": "b\n", "b": "a\n"}, {"a": "base with b\n", "b": "base with a\n"}])
def test_a_cycle_is_named(stack, files):
    problem = refusal(stack, "a", **files)
    assert (problem.code, "a.rules -> b.rules -> a.rules" in problem.message) == ("variant-cycle", True)


@pytest.mark.parametrize(
    ("lines", "worth"),
    [
        ("case more overrides first when k == 0: 7", 7),
        ("replace case first when k == 0: 5", 5),
        ("remove case first", 1),
        ("remove case first\n    replace otherwise: 4", 4),
    ],
)
def test_a_table_gains_and_loses_cases(stack, lines, worth):
    assert after(stack("a", a=f"base\nextend table gain:\n    {lines}"))["n"] == worth


def test_an_extension_sees_the_originals_parameters_and_locals_but_not_anothers(stack):
    a = "base\nextend step add:\n    let mine = k + doubled\n    log = mine"
    assert after(stack("a", a=a))["log"] == 6
    assert refusal(stack, "b", a=a, b="a\nextend step add:\n    log = mine").code == "unknown-name"


def test_leading_when_lines_join_the_guard(stack):
    machine = Machine(stack("a", a="base\nextend rule go:\n    when n > 0\n    log = 1").game)
    assert machine.situation(machine.start(FirstChance())).kind == "stuck"


@pytest.mark.parametrize("order", ["a b", "b a"])
def test_one_house_rule_may_declare_the_setup_that_another_extends(stack, order):
    rules = stack(order, a="base\nextend setup:\n    log += 1", b="base\nsetup:\n    log = 10")
    assert after(rules, 0)["log"] == 11


def test_replace_may_change_a_type_and_swap_a_def_and_a_table(stack):
    lines = (
        "replace def gain(k: 0..) = 3\nreplace table twice_pace:\n    otherwise: 1\nreplace state log: bool"
    )
    assert after(stack("a", a=f"base\n{lines}")) == {"n": 3, "log": False}


def test_replace_works_on_setup_and_finish(stack):
    rules = stack("a", a="base\nreplace setup:\n    n = 4\nreplace finish when n == 4")
    machine = Machine(rules.game)
    assert machine.situation(machine.start(FirstChance())).kind == "finished"


def test_replace_drops_earlier_extensions_with_a_warning(stack):
    rules = stack("b", a=f"base\n{logs(1)}", b="a\nreplace step add(k: 0..9):\n    n += 1")
    assert after(rules)["log"] == 0
    assert [warning.code for warning in rules.warnings] == ["extension-dropped"]


@pytest.mark.parametrize("order", ["a c", "c a"])
def test_a_repeated_replacement_drops_only_what_it_builds_on(stack, order):
    same = "replace step add(k: 0..9):\n    n += 1"
    rules = stack(order, a=f"base\n{same}\n{logs(1)}", b=f"base\n{logs(2)}", c=f"b\n{same}")
    assert after(rules)["log"] == 1


@pytest.mark.parametrize("lines", ["remove pace\nremove twice_pace", "remove twice_pace\nremove pace"])
def test_a_require_leaves_with_an_option_that_it_reads(stack, lines):
    assert stack("a", {"goal": 1}, a=f"base\n{lines}").entries(t.Require) == []
    assert refusal(stack, "", {"goal": 1}).message == "The pace is too fast."


def test_reword_changes_only_the_words(stack):
    rules = stack("a", a="base\n> Go on.\nreword go\n> Opening.\nreword gain.first\n> Hello.\nreword game")
    named = rules.stack.named
    parts = named["go"], named["gain"].cases["first"], named["gain"], rules.stack.introduction
    assert [rules.words(p.prose)[0] for p in parts] == ["Go on.", "Opening.", "What a go is worth.", "Hello."]
    assert after(rules)["n"] == 2


def test_a_section_that_exists_is_continued(stack):
    rules = stack("a", a='base\nsection "Playing"\ndef more = 1\nsection "New"\ndef most = 2')
    assert list(rules.stack.sections) == ["Playing", "New"]
    assert [part.origin.name for part in rules.stack.sections["Playing"]] == ["base", "a"]


def test_claims_are_inherited_unless_removed(stack):
    assert [claim.name for claim in stack("a", a="base\n").game.claims] == ["small"]
    assert stack("a", a="base\nremove small").game.claims == ()


REPLACE_GAIN = "replace def gain(k: 0..) = 3"
ADD_CASE = "extend table gain:\n    case late when k == 5: 1"
REPLACE_FIRST = "extend table gain:\n    replace case first when k == 0: {}"

# Two lines that clash, and a line that settles it.
CLASHES = [
    ("set goal = 11", "set goal = 12", "set goal = 13"),
    ("set goal = 11", "set goal = 12", "replace option goal: 1..20 = 13"),
    ("set goal = 11", "replace option goal: 1..20 = 12", "set goal = 13"),
    ("set goal = 11", "replace def goal = 12", "replace def goal = 13"),
    ("option x: bool = true", "option x: bool = false", "set x = true"),
    ("def x = 1", "def x = 2", "replace def x = 3"),
    ("def x = 1", "state x: bool", "remove x"),
    (REPLACE_GAIN, "replace def gain(k: 0..) = 4", REPLACE_GAIN),
    (REPLACE_GAIN, ADD_CASE, REPLACE_GAIN),
    (REPLACE_GAIN, REPLACE_FIRST.format(4), REPLACE_GAIN),
    (REPLACE_GAIN, "> Words.\nreword gain", REPLACE_GAIN),
    (REPLACE_FIRST.format(3), REPLACE_FIRST.format(4), REPLACE_FIRST.format(5)),
    (REPLACE_FIRST.format(3), "extend table gain:\n    remove case first", REPLACE_FIRST.format(5)),
    (ADD_CASE, ADD_CASE.replace("5", "6"), "extend table gain:\n    remove case late"),
    ("remove small", "replace invariant small: n < 600", "remove small"),
    ("remove small", "replace invariant small: n < 600", "replace invariant small: n < 700"),
    ("remove go", "extend rule go:\n    log = 1", "replace rule go:\n    n += 1"),
    ("replace finish when n > 3", "replace finish when n > 4", "replace finish when n > 5"),
    ("replace setup:\n    n = 1", "extend setup:\n    n = 2", "replace setup:\n    n = 3"),
]


@pytest.mark.parametrize(("a", "b", "settling"), CLASHES)
def test_a_clash_names_both_places_and_a_combining_variant_settles_it(stack, a, b, settling):
    files = {"a": f"base\n{a}", "b": f"base\n{b}"}
    settled = []
    for first, second in itertools.permutations("ab"):
        for asked in (f"{first} {second}", "c"):
            problem = refusal(stack, asked, c=f"base with {first}, {second}\n", **files)
            assert problem.code == "clash"
            assert problem.also[0][0].file.endswith(f"{first}.rules")
            assert problem.place.file.endswith(f"{second}.rules")
            assert f"of base with {first}, {second}" in problem.hint
        rules = stack("c", c=f"base with {first}, {second}\n{settling}", **files)
        settled.append((rules.options, after(rules) if rules.game.rules else None, set(rules.stack.named)))
    assert settled[0] == settled[1]


@pytest.mark.parametrize(
    "line", ["set goal = 11", "def x = 1", REPLACE_GAIN, ADD_CASE, "remove small", REPLACE_FIRST.format(3)]
)
def test_identical_changes_do_not_clash(stack, line):
    alone = stack("a", a=f"base\n{line}")
    both = stack("a b", b=f"base\n# In other words:\n> Said otherwise.\n{line}")
    assert (after(both), both.options, both.warnings) == (after(alone), alone.options, [])


def test_one_value_written_in_two_ways_does_not_clash(stack):
    assert stack("a b", a="base\nset goal = 2 * 11", b="base\nset goal = 23 - 1").options["goal"] == 22


def test_a_file_may_change_what_it_builds_on(stack):
    assert stack("a b", a="base\nset goal = 11", b="a\nset goal = 12").options["goal"] == 12


def test_only_a_variant_that_combines_both_settles_a_clash(stack):
    files = {"a": "base\nset goal = 11", "b": "base\nset goal = 12", "c": "a\nset goal = 13"}
    assert refusal(stack, "b c", **files).code == "clash"
    assert refusal(stack, "a b", {"goal": 14}, **files).code == "clash"


@pytest.mark.parametrize(
    "lines",
    [
        "set goal = 11\nset goal = 12",
        f"{REPLACE_GAIN}\nreplace def gain(k: 0..) = 4",
        f"{REPLACE_FIRST.format(3)}\n{REPLACE_FIRST.format(4)}",
        "def twice_pace = 1",
    ],
)
def test_order_in_a_file_never_decides(stack, lines):
    assert refusal(stack, "a", a=f"base\n{lines}").code == "duplicate-name"


@pytest.mark.parametrize(
    ("a", "b", "code"),
    [
        ("def x = 1", "extend step x:\n    n = 1", "wrong-kind"),
        ("def x = 1", "set x = 2", "wrong-kind"),
        ("table x:\n    otherwise: 1", "extend table x:\n    remove case none", "unknown-name"),
    ],
)
def test_a_change_that_does_not_fit_another_house_rule_is_never_dropped_in_silence(stack, a, b, code):
    assert refusal(stack, "a b", a=f"base\n{a}", b=f"base\n{b}").code == code


@pytest.mark.parametrize("line", ["extend rule go:\n    n = 1", "> Words.\nreword go"])
def test_what_was_removed_cannot_be_changed(stack, line):
    problem = refusal(stack, "c", a="base\nremove go", b="base\ndef x = 1", c=f"a with b\n{line}")
    assert (problem.code, problem.also[0][1]) == ("unknown-name", "removed here")


@pytest.mark.parametrize("line", ["set gaol = 1", "remove gaol", "replace def gaol = 1", "reword gaol"])
def test_a_misspelt_name_gets_a_suggestion(stack, line):
    assert "`goal`" in refusal(stack, "a", a=f"base\n{line}").hint


@pytest.mark.parametrize("line", ["extend setup:", "replace setup:"])
def test_a_game_that_calls_something_setup_can_still_be_given_one(stack, line):
    rules = stack("a", base=BASE + "def setup = 4\n", a=f"base\n{line}\n    log = setup")
    assert after(rules, 0)["log"] == 4
