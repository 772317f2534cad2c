"""Every code that rulespec can give has its entry, and every entry its code."""

import ast
import json
import re
from pathlib import Path

import pytest

import rulespec
from rulespec.cli.explain import entries
from rulespec.syntax.mistakes import known_mistakes

PACKAGE = Path(rulespec.__file__).parent


def codes_in(path):
    """The first argument of each call that makes an error or a warning, where that is spelt out."""
    for call in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(call, ast.Call):
            name = getattr(call.func, "id", None) or getattr(call.func, "attr", "")
            given = call.args[:1] + [keyword.value for keyword in call.keywords if keyword.arg == "code"]
            for node in (node for first in given for node in ast.walk(first)):
                word = node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
                if name in ("error", "Problem", "_error", "_warn", "_misfit") and re.fullmatch(
                    r"[a-z]+(-[a-z]+)*", word
                ):
                    yield word


def test_the_manual_has_just_the_codes_of_the_source():
    used = {code for path in PACKAGE.rglob("*.py") for code in codes_in(path)}
    assert used | {mistake.code for mistake in known_mistakes()} == set(entries())


@pytest.mark.parametrize("typed", ["unknown-name", "error[unknown-name]:", "UNKNOWN_NAME"])
def test_explain_shows_one_entry(cli, typed):
    code, out, _ = cli("explain", typed)
    assert (code, out.startswith("unknown-name\n\nA name is used"), "```" in out) == (0, True, False)


def test_explain_lists_every_code_with_its_first_sentence(cli):
    listed = json.loads(cli("explain", "--json")[1])
    assert [entry["code"] for entry in listed] == list(entries())
    assert all(entry["summary"].endswith(".") and len(entry["summary"]) < 120 for entry in listed)
    assert len(cli("explain")[1].splitlines()) == len(listed)


def test_an_unknown_code_gets_the_nearest(cli):
    code, _, err = cli("explain", "unkown-name")
    assert (code, "did you mean `unknown-name`?" in err) == (2, True)
