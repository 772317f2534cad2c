import random
import re
import textwrap
from pathlib import Path

import pytest

from rulespec.editor import formatting
from rulespec.editor.formatting import formatted
from rulespec.errors import RulesError
from rulespec.link.files import library
from rulespec.syntax.parser import parse
from rulespec.syntax.scanner import tokenize
from tests.generated.declarations import Draft

GIVEN = sorted((Path(__file__).parent.parent / "rules").rglob("*.rules"))


def laid_out(body):
    text = formatted('game "G"\n' + textwrap.dedent(body).strip("\n"), "g.rules")
    assert formatted(text, "g.rules") == text
    return text.removeprefix('game "G"\n').removesuffix("\n")


def untidied(text, source):
    """The same rules with other indents, and other spaces between the tokens."""
    unit = source.choice(["\t", "  ", "   ", " " * 8])
    rows = []
    for row in text.split("\n"):
        body = row.lstrip(" ")
        depth, extra = divmod(len(row) - len(body), 4)
        if not body.startswith(">"):
            body = "".join(token.text + " " * source.randint(1, 3) for token in tokenize(body, "", 1))
        rows.append(unit * depth + " " * extra + body + " " * source.randint(0, 2))
    return "\n".join(rows)


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("def f( a:T,b :U )=a+b*-2", "def f(a: T, b: U) = a + b * -2"),
        ("def f = - ( 1 )- - 2", "def f = -(1) - -2"),
        ("def f = - - 2", "def f = - -2"),
        ("def f = not(a)and(b)", "def f = not (a) and (b)"),
        ("def f = all (x in[ 1,-2 ]for x in D)", "def f = all(x in [1, -2] for x in D)"),
        ("def\u200b f\xa0=\u200b1 − 2#a\xa0\u200fb", "def f = 1 - 2  #a\xa0\u200fb"),
        ('>\xa0Oui\xa0!\nsection “a # b”#c # d', '> Oui\xa0!\nsection “a # b”  #c # d'),
        ("def f = a if-b>0 else-c", "def f = a if -b > 0 else -c"),
        ("state s [ A,B ] :-3 .. -1", "state s[A, B]: -3..-1"),
        ("state s:0 ..=3", "state s: 0.. = 3"),
        ("type T=1 ..(n)+1", "type T = 1..(n) + 1"),
        ("type T=a|b", "type T = a | b"),
        ("dice d=5 of[0,1]", "dice d = 5 of [0, 1]"),
        ("reword worth . bunko", "reword worth.bunko"),
        ('section   "a  ,  b # c"', 'section "a  ,  b # c"'),
        ("def f = 1#  a  comment ", "def f = 1  #  a  comment"),
        (">Some  words # here {a+1} \n>\ndef f = 1", "> Some  words # here {a+1}\n>\ndef f = 1"),
        ("setup:\n\tpick x:0 ..where(x>1)", "setup:\n    pick x: 0.. where (x > 1)"),
        ("setup:\n  roll [1]=of -1\n  where ( )", "setup:\n    roll[1] = of - 1\n    where()"),
        ("def f = 1\n\n\n\ndef g = 2\n\n", "def f = 1\n\ndef g = 2"),
        ("def f = [\n 1,  # one\n # none\n   2,\n  ]", "def f = [\n    1,  # one\n    # none\n    2,\n]"),
        ("def f=[1,\n       2]", "def f = [1,\n         2]"),
        ("setup:\n x = 1\n   > f\n  # c\ndef f = 1", "setup:\n    x = 1\n> f\n# c\ndef f = 1"),
        ("def f = (1\n> 2)", "def f = (1\n    > 2)"),
        ("def f =\n a and\n b implies\n  c", "def f =\n    a and\n    b implies\n        c"),
    ],
)  # fmt: skip
def test_layout(written, wanted):
    assert laid_out(written) == wanted


def test_comments_stay_with_their_blocks():
    written = """
        setup:
          # first
          if a:
            x = 1
        # x = 2
            x = 3
            # end of the if
          # end of setup
        # about f
        def f = 1
    """
    assert laid_out(written).split("\n") == [
        "setup:",
        "    # first",
        "    if a:",
        "        x = 1",
        "        # x = 2",
        "        x = 3",
        "        # end of the if",
        "    # end of setup",
        "# about f",
        "def f = 1",
    ]


def test_prose_that_stands_alone_still_does():
    assert (
        laid_out("setup:\n\n  > alone\n\n\n> above\n  x = 1")
        == "setup:\n\n    > alone\n\n    > above\n    x = 1"
    )


@pytest.mark.parametrize("path", GIVEN, ids=lambda path: path.stem)
def test_any_layout_of_a_tidy_file_comes_back_to_it(path):
    text = path.read_text(encoding="utf-8")
    assert formatted(untidied(text, random.Random(path.name)), path.name) == text


def test_the_library_is_formatted():
    texts = {name: path.read_text(encoding="utf-8") for name, path in library().items()}
    assert [name for name, text in texts.items() if formatted(text, name) != text] == []


@pytest.mark.parametrize("seed", range(25))
def test_generated_games_keep_their_meaning_and_comments(seed):
    source = random.Random(seed)
    rows = [row for lines in Draft(source).write() for row in lines]
    clean = "\n".join(['game "Generated"', *rows])
    messy = "\n".join(
        row + source.choice(["", "", f"#{n}!", f"\n{' ' * source.randint(0, 9)}#{n}!", "\n\n"])
        for n, row in enumerate(untidied(clean, source).split("\n"))
    )
    text = formatted(messy, "g")
    assert parse(text, "g").items == parse(clean, "g").items
    assert re.findall("#.*", text) == re.findall("#.*", messy)
    assert "".join(text.split()) == "".join(messy.split())
    assert formatted(text, "g") == text


@pytest.mark.parametrize("wrong", ["> a\ndef f = 2", "> a\n\ndef f = 1", "> b\ndef f = 1", "> a\ndef f ="])
def test_a_layout_that_says_something_else_is_refused(monkeypatch, wrong):
    monkeypatch.setattr(formatting._Layout, "text", lambda _: f'game "G"\n{wrong}\n')
    with pytest.raises(RulesError) as refusal:
        formatted('game "G"\n> a\ndef f = 1\n', "g")
    assert refusal.value.problems[0].code == "cannot-format"
