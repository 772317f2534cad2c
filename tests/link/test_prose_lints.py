import json

import pytest

import rulespec
from rulespec.link.files import library, open_files
from rulespec.link.linker import link
from rulespec.link.prose_lints import prose_warnings

EXTEND = "extend step score:\n    points[p] += 1\n"
REPLACE = "replace def rolls_on(t: Table) = false\n"


@pytest.mark.parametrize(
    ("lines", "codes"),
    [
        (EXTEND, ["no-prose"]),
        ("remove ring_the_bell", ["no-prose"]),
        (f"{EXTEND}> Always.\ninvariant sure: true", ["no-prose"]),
        (f"> One more.\n\n{EXTEND}", []),
        ("extend step score:\n    > One more.\n    points[p] += 1", []),
        ("set goal = 11", []),
        ("invariant sure: true\nremove clean_sweep", []),
        (REPLACE, ["no-prose", "prose-dropped"]),
        (f"> A summary.\n\n{REPLACE}", ["prose-dropped"]),
        (f"> Ties stand.\n{REPLACE}", []),
        (f"{REPLACE}> Ties stand.\nreword rolls_on", []),
        ("> A summary.\n\nreplace def eligible(p: Player) = p > 1", []),
        (
            "> A summary.\n\nextend table worth:\n    replace case bunko when is_bunko(d): 9",
            ["prose-dropped"],
        ),
    ],
)
def test_what_is_warned_of(write, lines, codes):
    warnings = rulespec.load(write(f'variant "Ours" of bunko\n{lines}', "ours")).lints()
    assert [warning.code for warning in warnings] == codes
    assert all(warning.place.file.endswith("ours.rules") for warning in warnings)


def test_the_library_gives_no_warning():
    assert [str(found) for name in library() for found in prose_warnings(link(open_files(name)))] == []


def test_the_warning_is_in_the_report_and_so_in_the_json(write, cli):
    path = write('variant "Ours" of craps\nextend rule chase_the_point:\n    bet = won', "ours")
    assert [warning.code for warning in rulespec.check(rulespec.load(path), quick=True).warnings] == [
        "no-prose"
    ]
    _, out, err = cli("check", path, "--quick", "--json")
    assert [warning["code"] for warning in json.loads(out)["warnings"]] == ["no-prose"]
    assert err.count("warning[no-prose]") == 1
