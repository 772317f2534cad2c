"""Statements and play, as the language reference states them."""

import pytest

from rulespec.ir import core as c
from rulespec.runtime.chance import FirstChance
from rulespec.runtime.machine import Machine
from rulespec.runtime.outcomes import outcomes
from tests.generated.games import load_text

HEAD = """game "G"
state x: 0..9
state y: 0..9
state a[1..2]: 0..9
table gap:
    case never when x > 9: 1
def broken = 1 // (x - x)
def now = x
"""


def machine_of(text):
    return Machine(load_text(HEAD + text + ("" if "finish" in text else "\nfinish when x == 9")).game)


def acted(body):
    machine = machine_of("step bump(n: 0..3):\n x += n\nrule r:\n " + body.replace("\n", "\n "))
    try:
        return machine.apply(machine.game.start, machine.game.rules[0], (), FirstChance())
    except c.Fault as fault:
        return fault.site.kind


def situation(text):
    machine = machine_of(text)
    try:
        found = machine.situation(machine.game.start)
    except c.Fault as fault:
        return fault.site.kind
    return found.kind, *(action.name for action, _ in found.enabled)


@pytest.mark.parametrize(
    ("body", "after"),
    [
        ("x = 2\ny = x + 1\nx -= 1\na[x] += 4", (1, 3, 4, 0)),
        ("let n = now\nx = 5\ny = n", (5, 0, 0, 0)),
        ("let n = 1\nif true:\n let n = 2\n x = n\ny = n", (2, 1, 0, 0)),
        ("let x = 4\ny = x + now", (0, 4, 0, 0)),
        ("if x > 0:\n y = 1\nelif x == 0:\n y = 2\nelif true:\n y = 3\nelse:\n y = 4", (0, 2, 0, 0)),
        ("for i in 1..2, j in [2, 1]:\n x += 1\n a[j] = x", (4, 0, 4, 3)),
        ("for n in [x + 1, x + 1]:\n x += n", (2, 0, 0, 0)),
        ("bump(2)\nbump(x)", (4, 0, 0, 0)),
        ("x = 3\ny = old(x) + old(now) + now", (3, 3, 0, 0)),
        ("x = 2\nlet n = x\ny = old(n + x)", (2, 2, 0, 0)),
        ("a[1] = 7\nx = 1\ny = old(a[x + 1]) + 1", (1, 1, 7, 0)),
        ("pick n: 1..5 where n > 2\nx = n\nshuffle 4..5 into a", (3, 0, 4, 5)),
        ("x = 10\nx = 1", "in_range"),
        ("bump(4)", "in_range"),
        ("pick n: 1..2 where n > 2", "in_range"),
        ("pick n: 1..2 where n == 1 or gap == 1", "tables_complete"),
        ("let unused = gap", "tables_complete"),
        ("shuffle 9..10 into a", "in_range"),
        ("a[3] = gap", "tables_complete"),
        ("a[gap] += broken", "in_range"),
    ],
)
def test_statements(body, after):
    assert acted(body) == after


def rule(name, guard):
    return f"rule {name}:\n when {guard}\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ("stuck",)),
        (rule("r", "true") + "move m by 1:\n when gap == 1", ("rule", "r")),
        (rule("r", "true") + rule("s", "true"), ("clash", "r", "s")),
        (rule("r", "true") + rule("s overrides r", "x == 0"), ("rule", "s")),
        (rule("r", "true") + rule("s overrides r", "x == 1"), ("rule", "r")),
        (rule("r overrides s", "true") + rule("s overrides u", "false") + rule("u", "true"), ("rule", "r")),
        (rule("r overrides s", "true") + rule("s", "gap == 1"), "tables_complete"),
        (rule("r", "x == 1\n when gap == 1"), ("stuck",)),
        (rule("r", "gap == 1") + "finish when true", ("finished",)),
        ("result r(p: 1..2) = p == 1 or gap == 1\nfinish when true", "tables_complete"),
        ("result r = gap", ("stuck",)),
        ("move m(n: 1..3) by 1:\n when n != 2\nmove k by 1:\n x = 1", ("moves", "m", "m", "k")),
        ("move m(n: 1..3) by 1:\n when n < 3 or gap == 1", "tables_complete"),
        ("move m(n: 1..2) by a[n + 1]:\n when n == 1", ("moves", "m")),
        ("move m(n: 1..2) by a[n + 1]:\n x = 1", "in_range"),
        ("move m(n: 1..0) by 1:\n when gap == 1", ("stuck",)),
        (rule("r", "not can_move") + "move m by 1:\n when x == 1", ("rule", "r")),
    ],
)
def test_what_a_state_evaluates(text, expected):
    assert situation(text) == expected


def test_a_claim_that_faults_is_false():
    machine = machine_of("invariant i: gap == 1 or true\npossible p: broken == 0 or true")
    start = machine.game.start
    assert [machine.claim_is_true(claim, start, start) for claim in machine.game.claims] == [False, False]


@pytest.mark.parametrize(
    ("body", "chances"),
    [
        ("roll d: loaded\n x = sum(d)", {2: 4 / 9, 4: 4 / 9, 6: 1 / 9}),
        ("pick n: 1..4 where n != 2\n x = n", {1: 1 / 3, 3: 1 / 3, 4: 1 / 3}),
        ("shuffle 1..2 into a\n x = a[1]", {1: 1 / 2, 2: 1 / 2}),
    ],
)
def test_draws_are_fair(body, chances):
    machine = machine_of(f"dice loaded = 2 of [1, 1, 3]\nrule r:\n {body}")
    found = dict.fromkeys(chances, 0)
    for outcome in outcomes(machine, machine.game.start, machine.game.rules[0], ()):
        found[outcome.after[0]] += outcome.ways / outcome.out_of
    assert found == pytest.approx(chances)
