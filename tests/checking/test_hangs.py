"""Games that hang are shown to, or else are open. Games that are only long are not taken for them."""

import json
from pathlib import Path

import pytest

import rulespec
from rulespec.checking import dead_ends, shortcuts, smaller
from rulespec.checking.ending import Ending
from rulespec.checking.report import Finding, Report
from rulespec.cli.verdicts import report_lines
from rulespec.deadline import OutOfTime
from rulespec.native import Unavailable
from rulespec.runtime.machine import Machine
from rulespec.runtime.traces import replay

CASES = Path(__file__).parents[1] / "rules" / "ending"


def ending(rules, **how):
    rules = rulespec.load(CASES / f"{rules}.rules") if isinstance(rules, str) else rules
    return rulespec.check(rules, only=["no_dead_end"], jobs=1, cache=False, **how)["no_dead_end"]


def last_state(case, found):
    game = rulespec.load(CASES / f"{case}.rules").game
    state = replay(Machine(game), found.trace["steps"])[-1].after
    return {variable.name: [state[cell] for cell in variable.cells] for variable in game.variables}


@pytest.fixture
def unranked(monkeypatch):
    """The ranking prover gives neither a proof nor a lead."""
    monkeypatch.setattr(Ending, "_rank", lambda _: None)


def test_capped_points_leave_a_table_level_for_ever():
    found = ending("capped_points")
    assert found.verdict == "fails" and len(found.trace["steps"]) <= 80
    state = last_state("capped_points", found)
    tables = [[state["points"][p - 1] for p in state["seat"][at : at + 4]] for at in (0, 4, 8)]
    assert [50, 50, 50, 50] in tables
    assert "`end_the_round` is no longer allowed" in found.message
    assert "Play ends after round 6.\n  Here round is 1." in found.message
    assert " ".join(found.picture[:2]).split() == ["Round", "1", "north", "east", "south", "west"]


def test_a_capture_before_home_can_stop_every_piece(unranked):
    found = ending("must_capture")
    assert found.verdict == "fails"
    assert not all(last_state("must_capture", found)["has_captured"])
    assert "Until you have captured a rival, none of your pieces may go up" in found.message
    assert "must_capture.rules:17, def may_turn_in" in found.message


@pytest.mark.parametrize(
    ("case", "most_steps"),
    [
        ("bankrupt", 6),
        ("exact_bell", 60),
        ("frozen_tie", 60),
        ("no_dice_left", 60),
        ("fouled_out", 200),
        ("full_house", 70),
        ("no_ones", 1_500),
        ("three_strikes", 2_500),
        ("disgrace", 150),
    ],
)
def test_a_hang_is_found_and_shortened(unranked, case, most_steps):
    found = ending(f"hangs/{case}")
    assert found.verdict == "fails" and len(found.trace["steps"]) - 1 <= most_steps


def test_the_solver_follows_a_lead_that_no_play_would(monkeypatch):
    monkeypatch.setattr(Ending, "_rank", lambda _: (700, 13, 250, 1))
    found = ending("hangs/combination")
    assert found.verdict == "fails"
    assert [step["draws"][1] for step in found.trace["steps"][1:]] == [[3, 14, 15, 9, 2, 6, 5, 17]]


def test_steering_follows_a_lead(monkeypatch):
    monkeypatch.setattr(Ending, "_rank", lambda _: (37,) * 8)
    monkeypatch.setattr(smaller, "versions", lambda _: iter(()))
    assert last_state("hangs/full_house", ending("hangs/full_house")) == {"at": [37] * 8}


LONG = """
    game "Long"
    dice three = 3 of 1..6
    state at[1..4]: 0..
    state debt: 0..
    rule go:
        pick p: 1..4
        roll d: three
        {body}
    finish when any(at[p] > {goal} for p in 1..4) and debt == 0
"""


@pytest.mark.parametrize(
    ("body", "goal"),
    [
        ("at[p] += 1", 8_000),
        ("at[p] += 1\n        debt = debt + 100 if sum(d) == 18 else max(0, debt - 1)", 300),
    ],
    ids=["always", "under skewed dice"],
)
def test_a_game_that_is_only_long_is_no_trouble(game, body, goal):
    assert ending(game(LONG.format(body=body, goal=goal)), quick=True).verdict == "tested"


def test_a_lead_that_no_play_reaches_is_no_dead_end(game, monkeypatch):
    monkeypatch.setattr(Ending, "_rank", lambda _: (5, 5, 5, 5, 1))
    assert ending(game(LONG.format(body="at[p] += sum(d)", goal=3_000))).verdict == "tested"


NEEDLE = """
    game "A narrow way out"
    dice eight = 8 of 1..20
    state at[1..3]: 0..
    state jammed: bool
    rule go:
        pick p: 1..3
        roll d: eight
        at[p] += d[1]
        jammed = d != [3, 14, 15, 9, 2, 6, 5, 17] if jammed else d[1] + d[2] == 40
    finish when any(at[p] > 400 for p in 1..3) and not jammed
"""


@pytest.mark.parametrize("quick", [True, False])
def test_a_hang_with_a_way_out_is_open_and_never_a_failure(game, unranked, quick):
    found = ending(game(NEEDLE), quick=quick)
    assert (found.verdict, found.trace) == ("open", None)
    assert "had not finished after" in found.message and "jammed = true" in found.message


def test_quick_exits_3_for_a_hang_that_it_cannot_confirm(cli):
    code, out, _ = cli(
        "check", CASES / "hangs/exact_bell.rules", "--quick", "--only", "no_dead_end", "--json"
    )
    (found,) = json.loads(out)["checks"]
    assert (code, found["verdict"]) == (3, "open")
    assert "`ring_the_bell`" in found["message"] or "`end_the_round`" in found["message"]
    assert any("Table 1" in line for line in found["picture"])


SMALL_ONLY = """
    game "Lonely"
    option runners: 1..9 = 9
    option track: 10..500 = 500
    option pace: 1..6 = 6
    require track >= 20 * runners
    state at[1..runners]: 0..track
    rule run:
        pick r: 1..runners
        pick n: 1..pace
        if runners > 1 or at[r] != 7:
            at[r] = min(track, at[r] + n)
    finish when any(at[r] == track for r in 1..runners)
"""


@pytest.mark.parametrize("quick", [True, False])
def test_a_smaller_dead_end_leaves_it_open_and_its_flags_show_it(cli, write, unranked, quick):
    path, flags = write(SMALL_ONLY), ["--quick"] * quick
    code, out, _ = cli("check", path, "--only", "no_dead_end", *flags)
    assert code == 3 and "A smaller version of the game has a dead end" in out
    assert cli("check", path, "--only", "no_dead_end", *flags, *out.split("`")[1].split())[0] == 1


def test_the_smallest_options_shrink_the_state_and_meet_each_require(game):
    options = [options for options, _ in smaller.versions(game(SMALL_ONLY.replace("10..500", "15..500")))]
    assert options[0] == {"runners": 1, "track": 20}


def test_a_dead_end_is_reported_if_time_runs_out_while_it_is_shortened(monkeypatch):
    def late(*_):
        raise OutOfTime

    monkeypatch.setattr(shortcuts._Shortener, "rivals", late)
    assert ending("hangs/frozen_tie", quick=True).verdict == "fails"


def test_a_hang_is_reported_if_time_runs_out_before_it_is_confirmed(monkeypatch):
    def late(*_):
        raise OutOfTime

    monkeypatch.setattr(dead_ends.Confirmer, "by_search", late)
    found = ending("hangs/frozen_tie", quick=True)
    assert found.verdict == "open"
    assert "had not finished" in found.message and "Time ran out" in found.message


def test_the_interpreter_finds_a_common_hang_where_nothing_can_be_compiled(game, monkeypatch):
    def unavailable(*_):
        raise Unavailable("no compiler")

    monkeypatch.setattr("rulespec.native.fuzz.Fuzzer", unavailable)
    body = "if at[1] != 9:\n            at[p] += d[1]"
    found = ending(game(LONG.format(body=body, goal=90)), quick=True)
    assert found.verdict == "fails" and "at = 9 " in found.message


def test_one_seed_gives_one_play():
    first, second = (ending("hangs/frozen_tie", quick=True, seed=5) for _ in range(2))
    assert first == second and first.verdict == "fails"


def test_helpers_give_the_argument_in_short_lines():
    argument = "Some short play always lowers `rounds_left`, or else " * 4 + "rings the `bell`."
    report = Report("G", {}, (Finding("no_dead_end", "builtin", "holds", "ranking", argument=argument),))
    shown = list(report_lines(report, helpers=True))[3:-1]
    assert " ".join(line.strip() for line in shown) == argument and max(map(len, shown)) < 100
    assert "rounds_left" not in "".join(report_lines(report, helpers=False))
