from types import SimpleNamespace

import pytest

from rulespec.link.files import library, open_files
from rulespec.link.stack import stack_files
from rulespec.rulebook.advice import prose_warnings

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
def test_what_is_warned_of(variant, lines, codes):
    warnings = prose_warnings(variant(lines))
    assert [warning.code for warning in warnings] == codes
    assert all(warning.place.file.endswith("ours.rules") for warning in warnings)


def test_the_library_gives_no_warning():
    def stacked(name):
        return SimpleNamespace(stack=stack_files(open_files(name)))

    assert [str(found) for name in library() for found in prose_warnings(stacked(name))] == []
