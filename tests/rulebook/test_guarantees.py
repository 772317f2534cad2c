import pytest

from rulespec.checking.report import Finding, Report


@pytest.fixture
def said(pages, original):
    def row(*fields, **more):
        written = pages(original("bunko"), Report("Bunko", {}, (Finding(*fields, **more),)))["index.md"]
        return written.split("| Promise | Verdict |\n| --- | --- |\n")[1]

    return row


@pytest.mark.parametrize("method", ["induction", "exhaustive"])
def test_a_proof_is_called_proved(said, method):
    assert said("one_seat_each", "invariant", "holds", method).startswith(
        "| Everyone has exactly one seat. | **Proved** |"
    )


@pytest.mark.parametrize(
    ("finding", "word"),
    [
        (("one_seat_each", "invariant", "tested", "testing"), "Tested"),
        (("one_seat_each", "invariant", "open", "induction"), "Open"),
        (("one_seat_each", "invariant", "fails", "exhaustive"), "Fails"),
        (("no_dead_end", "builtin", "tested", "testing"), "Tested"),
        (("clean_sweep", "possible", "holds", "witness"), "Shown"),
        (("can_finish", "builtin", "holds", "witness"), "Shown"),
        (("a_miss", "example", "fails", "example"), "Fails"),
    ],
)
def test_nothing_else_is(said, finding, word):
    written = said(*finding)
    assert f"| **{word}** |" in written and "proved" not in written.lower()


def test_a_claim_that_holds_only_until_play_stops_says_so(said):
    written = said("one_seat_each", "invariant", "holds", "induction", until_play_stops=True)
    assert "**Proved** <small>until play stops</small>" in written and "may get stuck" in written
