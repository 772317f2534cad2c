"""A board over several sheets, the spinner, and tally sheets."""

import re
from collections import Counter
from math import comb

import pytest

import rulespec
from rulespec.rulebook import spinners
from rulespec.rulebook.publish import book
from tests.rulebook.test_publish import pdf_text

pytestmark = pytest.mark.usefixtures("unchecked")


def test_the_spinner_has_the_odds_of_the_cowries():
    (printout,) = spinners.printouts(rulespec.load("pachisi"))
    shares = re.findall(r"(\d+) takes (\d+) in 32", printout.sheets[0].figure.alt)
    assert {int(worth): int(ways) for worth, ways in shares} == {up or 25: comb(5, up) for up in range(6)}


@pytest.mark.parametrize("name", ["printable", "bunko"])
def test_ordinary_dice_need_no_spinner(name):
    assert list(spinners.printouts(rulespec.load(name))) == []


@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_the_large_board_comes_in_parts(tmp_path, paper):
    made = book(rulespec.load("pachisi"), tmp_path, pdf=True, paper=paper)
    printed = pdf_text(tmp_path / "print-outs.pdf")
    parts = re.findall(r"part (\d+) of (\d+)", printed)
    assert [int(number) for number, _ in parts] == list(range(1, int(parts[0][1]) + 1)) and len(parts) > 1
    assert "a safe square" in printed and "For the large board" in printed
    pages = "".join(path.read_text(encoding="utf-8") for path in made.site.parent.glob("*.html"))
    assert int(re.search(r"with squares of (\d+) mm", pages)[1]) >= 20


def test_each_table_gets_a_tally_sheet(tmp_path):
    book(rulespec.load("bunko", options={"tables": 4}), tmp_path, pdf=True)
    found = re.findall(r"Table (\d): keep count", pdf_text(tmp_path / "print-outs.pdf"))
    assert Counter(found) == dict.fromkeys("1234", 1)
