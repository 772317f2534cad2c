"""Private names, one file for each name, and shared state."""

import json
from pathlib import Path

import pytest

import rulespec
from rulespec.link.files import library

BASE = """
game "Count"
state n: 0..3
> Count one more.
rule go:
    n += 1
finish when n == 3
example first:
    do go
    expect n == 1
"""


@pytest.fixture
def stack(write):
    """Stack variants of a small game, each given as the lines after its first."""

    def load(**files):
        paths = [write(f'variant "{name}" of base\n{lines}\n', name) for name, lines in files.items()]
        return rulespec.load(write(BASE, "base"), paths)

    write(BASE, "base")
    return load


def ending(rules):
    game = rulespec.start(rules, seed=0)
    while game.legal:
        game.auto()
    return game


def refusal(load, *args, **files):
    with pytest.raises(rulespec.RulesError) as caught:
        load(*args, **files)
    return caught.value.problems[0]


def own_things(name, number):
    return f"""
private type Size = 0..{10 * number}
private type Mood = calm | {"wild" if number == 1 else "cross | wild"}
private dice die = 1 of [{number}]
private state tally: Size
private state mood: Mood
private def bonus = {number}
private table worth(d: die):
    case only when d[1] > 0: d[1]
private step add(k: Size):
    tally += k
extend step add:
    tally += bonus
> It counts.
extend rule go:
    roll thrown: die
    add(worth(thrown))
    mood = wild
result of_{name} = tally
invariant {name}_counts: tally == 2 * {number} * n and (n > 0 implies mood == wild)
"""


def test_two_files_each_have_their_own_private_things(stack):
    rules = stack(a=own_things("a", 1), b=own_things("b", 2))
    game = ending(rules)
    assert (rules.warnings, game.results) == ([], {"of_a": 6, "of_b": 12})
    assert game.state == {"n": 3, "tally_in_a": 6, "mood_in_a": "wild", "tally_in_b": 12, "mood_in_b": "wild"}
    assert {found.verdict for found in rulespec.check(rules) if found.kind != "example"} == {"holds"}
    assert rulespec.replay(game.trace).state == game.state


def test_the_prover_keeps_private_state_apart(write):
    lines = "private state tally: 0..\n"
    lines += "extend rule come_out:\n    tally += {}\nextend rule chase_the_point:\n    tally += {}\n"
    a = write(
        'variant "A" of craps\n' + lines.format(1, 1) + "invariant rolled: point != 0 implies tally > 0", "a"
    )
    b = write(
        'variant "B" of craps\n' + lines.format(0, 0) + "invariant wrong: point != 0 implies tally > 0", "b"
    )
    report = rulespec.check(rulespec.load(a, [b]), only=["rolled", "wrong"])
    assert (report["rolled"].label, report["rolled"].method, report["wrong"].label) == (
        "proved",
        "induction",
        "fails",
    )


@pytest.mark.parametrize(
    "use",
    [
        "def mine = bonus",
        "replace def bonus = 2",
        "remove bonus",
        "> Words.\nreword bonus",
        "extend step add:\n    n = 0",
        "extend rule go:\n    tally = 0",
        "def mine = calm",
        "state mine: Size",
    ],
)
def test_no_other_file_sees_a_private_name_not_even_one_that_builds_on_it(write, stack, use):
    stack(a=own_things("a", 1))
    problem = refusal(rulespec.load, write(f'variant "B" of a\n{use}', "b"))
    assert (problem.code, problem.hint) == ("unknown-name", "it is private to a.rules")


def test_a_private_name_hides_an_inherited_or_built_in_one_in_its_own_file_only(stack):
    a = "private def n = 7\nprivate def max(x: 0..9, y: 0..9) = 0\nresult mine = n + max(1, 2)"
    assert ending(stack(a=a, b="result theirs = n + max(1, 2)")).results == {"mine": 7, "theirs": 5}


def test_a_public_name_keeps_its_spelling_beside_a_private_one(stack):
    assert list(ending(stack(a="private state x: bool", b="state x: 0..1")).state) == ["n", "x_in_a", "x"]
    assert list(ending(stack(a="private state x: bool")).state) == ["n", "x"]


def test_one_file_cannot_have_a_name_both_ways(stack):
    assert refusal(stack, a="private def x = 1\ndef x = 2").code == "duplicate-name"


def test_alike_lines_clash_if_they_mean_different_private_things(stack):
    lines = "private def last = {}\nreplace finish when n == last"
    assert refusal(stack, a=lines.format(1), b=lines.format(2)).code == "clash"


def test_a_book_and_a_diff_cope_with_private_things_of_one_name(stack, tmp_path, cli):
    silent = {name: own_things(name, n).replace("> It counts.\n", "") for n, name in enumerate("ab", 1)}
    rules = stack(**silent)
    assert rulespec.book(rules, tmp_path / "book", quick=True).site.exists()
    assert {"tally_in_a", "tally_in_b"} <= {change.name for change in rulespec.diff(rules).rules}
    assert cli("new", tmp_path / "c", "--of", tmp_path / "a.rules")[0] == 0
    assert "tally" not in (tmp_path / "c.rules").read_text(encoding="utf-8")


def test_unrelated_files_that_declare_one_state_share_it_with_a_warning(stack):
    lines = "state tally: 0..\nextend rule go:\n    tally += 1"
    rules = stack(a=lines, b=lines)
    (warning,) = rules.warnings
    assert (warning.code, Path(warning.place.file).name, warning.place.line) == ("shared-state", "b.rules", 2)
    assert warning.also[0][0].file.endswith("a.rules")
    assert ending(rules).state["tally"] == 6


def test_sharing_with_a_library_rule_warns_too(write):
    line = next(x for x in library()["traveller_bunko"].read_text().splitlines() if x.startswith("state"))
    mine = write(f'variant "Mine" of bunko\n{line}', "mine")
    assert [warning.code for warning in rulespec.load("traveller_bunko", [mine]).warnings] == ["shared-state"]


@pytest.fixture
def own_bunko(write):
    write(library()["bunko"].read_text(encoding="utf-8").replace("losses[p] += 1", "losses[p] += 0"), "bunko")
    return write('variant "Mine" of bunko\nset tables = 1', "mine")


def test_the_authors_copy_of_a_game_is_never_dropped(own_bunko, cli):
    code, out, _ = cli("check", "wipe_out", "--with", own_bunko, "--only", "every_round_counted", "--json")
    (found,) = json.loads(out)["checks"]
    assert (code, found["verdict"]) == (1, "fails")
    assert [flaw.check for flaw in rulespec.replay(found["trace"]).flaws] == ["every_round_counted"]


@pytest.mark.parametrize("order", ["bunko mine", "mine wipe_out", "wipe_out ghost mine", "wipe_out copy"])
def test_the_whole_stack_uses_the_authors_copy_in_any_order(own_bunko, order):
    own = {"mine": own_bunko, "copy": own_bunko.with_stem("bunko")}
    game, *variants = (own.get(name, name) for name in order.split())
    assert [s.path for s in rulespec.load(game, variants).sources if s.path.stem == "bunko"] == [own["copy"]]


def test_so_it_does_an_authors_copy_of_a_house_rule(write):
    copy = write('variant "Short" of bunko\nset goal = 5', "short_round")
    rules = rulespec.load("short_round", [write('variant "Mine" of short_round', "mine")])
    files = rules.stack.files
    assert (files[1].path, len(files), rules.options["goal"]) == (copy, 3, 5)


def test_a_variant_with_the_name_of_its_game_still_stacks(write):
    rules = rulespec.load("wipe_out", [write('variant "Ours" of bunko\nset goal = 5', "bunko")])
    assert [file.name for file in rules.stack.files] == ["bunko", "wipe_out", "bunko"]


@pytest.mark.parametrize("name", ["base", "a"])
def test_two_different_files_of_one_name_are_an_error_but_a_copy_is_not(write, stack, tmp_path, name):
    stack(a="extend rule go:\n    n = 3")
    other = tmp_path / "other"
    other.mkdir()
    for path in tmp_path.glob("*.rules"):
        (other / path.name).write_bytes(path.read_bytes())
    assert len(rulespec.load(tmp_path / "a.rules", [other / "a.rules"]).sources) == 2
    with (other / f"{name}.rules").open("a") as file:
        file.write("def more = 1\n")
    problem = refusal(rulespec.load, tmp_path / "a.rules", [other / "a.rules"])
    assert (problem.code, problem.place.file) == ("same-name", str(other / f"{name}.rules"))
