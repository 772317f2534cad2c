import re
from pathlib import Path

import pytest

import rulespec
from rulespec.checking.report import Finding, Report
from rulespec.ir.builtins import CHECKS
from rulespec.pictures.lints import picture_problems
from rulespec.rulebook import facts, markdown, publish
from rulespec.rulebook.compose import compose
from tests.typesetting.fonts import needs_font, no_system_fonts, only_fonts  # noqa: F401

RULES = Path(__file__).parents[1] / "rules"


def bare(written):
    """Markdown without the label that each cell carries for a narrow screen."""
    return re.sub(r' \{: data-label="[^"]*" \}', "", written)


def untried(rules, **_):
    """A report that costs nothing, for the tests that are not about verdicts."""
    checks = [Finding(name, "builtin", "tested", "testing") for name in CHECKS]
    checks += [
        Finding(c.name, "note" if c.is_note else c.kind, "tested", "testing") for c in rules.game.claims
    ]
    return Report(rules.title, rules.options, tuple(checks), (*rules.lints(), *picture_problems(rules)))


@pytest.fixture(scope="module")
def unchecked():
    """Make books without checking or simulating the game."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(publish, "check", untried)
        patch.setattr(facts, "play", lambda *_: facts.Played())
        yield


@pytest.fixture
def pages(unchecked):
    """The Markdown of each page of a game's book."""

    def written(rules, report=None):
        made = compose(rules, report or untried(rules))
        return {page.name: bare(markdown.Writer().page(page)) for page in made.pages}

    return written


@pytest.fixture
def text(pages):
    """The Markdown of the rules themselves."""
    return lambda rules: pages(rules)["index.md"]


@pytest.fixture
def original():
    """Load one of the files in tests/rules."""
    return lambda name, *variants, **options: rulespec.load(RULES / f"{name}.rules", variants, options)


@pytest.fixture
def variant(write):
    """Load a variant of the original Bunko, from its lines after the first."""

    def load(lines, **options):
        write((RULES / "bunko.rules").read_text(encoding="utf-8"), "bunko")
        path = write(lines, "ours")
        path.write_text('variant "Ours" of bunko\n\n' + path.read_text(encoding="utf-8"), encoding="utf-8")
        return rulespec.load(path, options=options)

    return load
