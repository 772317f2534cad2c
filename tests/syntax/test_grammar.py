"""Lines, blocks, words and prose, as the language reference states them."""

import re

import pytest

from rulespec import RulesError
from rulespec.syntax import tree as t
from rulespec.syntax.grammar import grammar_file
from rulespec.syntax.parser import parse, parse_expression

KEYWORDS = set(re.findall(r'"([a-z]+)"', grammar_file("rules.lark").read_text(encoding="utf-8")))
BUILT_IN = {"all", "any", "count", "sum", "min", "max", "abs", "next", "old", "can", "can_move"}
NAMES = sorted(
    {*KEYWORDS, *BUILT_IN, "from", "to", "pass", "open", "round", "start", "end"} - {"true", "false", "not"}
)


def items(text):
    return parse(f'game "G"\n{text}', "g.rules").items


@pytest.mark.parametrize(
    ("written", "bracketed"),
    [
        ("a if b else c if d else e", "a if b else (c if d else e)"),
        ("a implies b if c else d", "(a implies b) if c else d"),
        ("a implies b implies c", "a implies (b implies c)"),
        ("a or b implies c or d", "(a or b) implies (c or d)"),
        ("a or b and c", "a or (b and c)"),
        ("not a and b", "(not a) and b"),
        ("not a == b", "not (a == b)"),
        ("not a in 1..n - 1", "not (a in 1..(n - 1))"),
        ("a not in b", "not (a in b)"),
        ("a + b < c * d", "(a + b) < (c * d)"),
        ("a - b - c", "(a - b) - c"),
        ("a + b * c // d % e", "a + (((b * c) // d) % e)"),
        ("-a // b", "(-a) // b"),
        ("a--b[1]", "a - (-(b[1]))"),
    ],
)
def test_operators_bind_from_loosest_to_tightest(written, bracketed):
    assert parse_expression(written, "") == parse_expression(bracketed, "")


def test_true_is_not_one():
    assert parse_expression("true", "") != parse_expression("1", "")


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("def f = (1 +\n  # why\n\n2)", "def f = 1 + 2"),
        ("def f = [1,\n        2,\n]", "def f = [1, 2]"),
        ("def f = (a\n    > b)", "def f = a > b"),
        ("def f = a and  # why\n  b or\n      c implies\nd", "def f = a and b or c implies d"),
        ("def f(p: T) =\n    p", "def f(p: T) = p"),
        ("result r =\n    1", "result r = 1"),
        ("invariant i:\n    a and\n        b", "invariant i: a and b"),
        ("possible p:\n    a", "possible p: a"),
        ("replace def f =\n    1", "replace def f = 1"),
        ("step s:\n  if a:\n       x = 1\n  else:\n   x = 2", "step s:\n    if a: x = 1\n    else: x = 2"),
    ],
)
def test_a_line_may_go_on(broken, whole):
    assert items(broken) == items(whole)


def test_a_hash_starts_a_comment_except_in_prose_and_titles():
    (section,) = items('> We are #1.\nsection "No. #1 \\"here\\""  # "gone"')
    assert (section.title, section.prose[0].parts) == ('No. #1 "here"', ("We are #1.",))


def test_prose_belongs_to_the_line_below_or_stands_alone():
    alone, step, last = items(
        "> Alone.\n\n> One\n>   line.\n>\n> Two {{a}} {n}.\n# aside\nstep s:\n    > Inner.\n    x = 1\n> End."
    )
    assert isinstance(alone, t.Remark) and isinstance(last, t.Remark)
    assert [text.parts for text in step.prose] == [("One line.",), ("Two {a} ", t.Name(None, "n"), ".")]
    assert step.body[0].prose[0].parts == ("Inner.",)


@pytest.mark.parametrize(
    "use",
    [
        "state W: 0..3\nstate z: bool\nsetup:\n    W = 1\n    W += (W)\n    z = (W) == 2",
        "state W[1..2]: 0..3\nstate z: bool\nsetup:\n    W[1] = 2\n    z = W[1] == 2",
        "option W: 1..3 = 2\nstate z: bool\nstate y: 0..(W)\nsetup:\n    z = (W) in [W]",
        "type T = W | other\nstate z: bool\nsetup:\n    z = W != other",
        "def W(n: 1..2) = n\nstate z: bool\nsetup:\n    z = W(2) == 2",
        "state z: bool\nstep s(W: 1..2):\n    z = W == 2\nsetup:\n    let W = 2\n    s(W)",
    ],
    ids=["state", "array", "option", "enum value", "def", "local"],
)
def test_words_are_reserved_only_where_the_grammar_needs_them(game, use):
    from rulespec.runtime.chance import FirstChance
    from rulespec.runtime.machine import Machine

    for word in NAMES:
        rules = game(f'game "G"\n{use.replace("W", word)}\nfinish when z')
        machine = Machine(rules.game)
        assert machine.situation(machine.start(FirstChance())).kind == "finished", word


@pytest.mark.parametrize("word", ["roll", "pick", "let", "draw", "shuffle", "for", "pass", "setup", "finish"])
def test_a_step_or_an_action_may_be_named_like_a_keyword(game, word):
    head = 'game "G"\nstate z: bool\nfinish when z\n'
    assert game(f"{head}step {word}:\n    z = true\nsetup:\n    {word}()").game.setup.procedure.body
    assert list(game(f"{head}move {word} by 1:\n    z = true").game.actions) == [word]


@pytest.mark.parametrize("word", ["where", "into"])
def test_the_words_that_end_an_open_range_may_also_be_its_end(word):
    assert items(f"state x: 0..{word}")[0].type.high.text == word


@pytest.mark.parametrize("name", ["größe", "счёт", "点数", "अंक_संख्या", "نقاط", "می\u200cبرد", "คะแนน", "_x1"])
def test_names_may_use_any_script(game, name):
    assert game(f'game "G"\nstate {name}: 0..3\nfinish when {name} > 2').game.cell_names == (name,)


def test_many_errors_come_at_once_and_in_order():
    with pytest.raises(RulesError) as refusal:
        items("def a = (1\ndef b = 1 +\nrule r\n    x == 1\n    y = 1\n  z = 2\n> {\ndef c = 1")
    assert [problem.place.line for problem in refusal.value.problems] == [2, 3, 4, 5, 7, 8]
