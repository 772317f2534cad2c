"""What a book says of games that did not finish, and of why every game can."""

import pytest

import rulespec
from rulespec.checking.report import Finding, Report
from rulespec.rulebook import publish
from tests.rulebook.conftest import bare

SOMETIMES = """
    game "Sometimes"
    state laps: 0..
    state lost: bool
    setup:
        pick luck: 1..20
        lost = luck == 1
    rule go:
        laps += 1
    finish when laps >= (50000 if lost else 10)
"""


@pytest.fixture
def booked(write, tmp_path, monkeypatch, cli):
    """The exit code and the first page, given what `check` says."""

    def make(verdict, method, **more):
        finding = Finding("no_dead_end", "builtin", verdict, method, **more)
        monkeypatch.setattr(publish, "check", lambda rules, **_: Report(rules.title, {}, (finding,)))
        code, _, _ = cli("book", write(SOMETIMES), "-o", tmp_path / "book")
        return code, bare((tmp_path / "book/docs/index.md").read_text(encoding="utf-8"))

    return make


def test_a_book_that_saw_a_game_hang_does_not_say_tested(booked, write, tmp_path):
    code, page = booked("tested", "testing")
    assert code == 3 and "did not finish" in page
    assert "Tested" not in page and "had not finished after 20,000 steps.</small> | **Open** |" in page
    (report,) = rulespec.book(rulespec.load(write(SOMETIMES)), tmp_path / "again").reports
    assert report["no_dead_end"].verdict == "open" and "Of 200 games" in report["no_dead_end"].message


def test_a_long_game_does_not_contradict_a_proof(booked):
    code, page = booked("holds", "ranking")
    assert code == 0 and "**Proved**" in page
    assert "not finish" not in page and "were cut short, and could still have finished" in page


def test_an_argument_that_names_code_is_kept_from_guests(booked):
    _, page = booked("holds", "ranking", argument="Each roll lowers `laps_left`.")
    assert "laps" not in page.split("| Promise |")[1] and "can bring the end nearer" in page
