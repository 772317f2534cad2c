"""A trace is read however it was saved, and what is wrong with one is placed."""

import json

import pytest

import rulespec
from rulespec import RulesError, limits

GOOD = {
    "format": 1,
    "game": "tic_tac_toe",
    "with": [],
    "options": {},
    "steps": [
        {"action": "setup", "args": [], "draws": []},
        {"action": "place", "args": [1, 1], "draws": []},
        {"action": "place", "args": [2, 2], "draws": []},
    ],
}
TEXT = json.dumps(GOOD).replace(', "game', ',\n"game').replace('{"action', '\n  {"action')


@pytest.fixture
def replay(tmp_path):
    def saved(data):
        (tmp_path / "ma partie é.json").write_bytes(data if isinstance(data, bytes) else data.encode())
        return rulespec.replay(tmp_path / "ma partie é.json")

    return saved


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        TEXT.replace("\n", "\r").replace("  ", "\t"),
        TEXT.replace('"', "”").replace(" ", "\xa0").encode("cp1252"),
        TEXT.replace(', "draws": []', "").replace('"with": []', '"with": null, "note": "[["'),
        "```json\n" + TEXT.replace("[1, 1]", "[1.0, 1.00]") + "\n```",
    ],
    ids=range(6),
)
def test_a_trace_as_saved(replay, data):
    assert replay(data).trace["steps"] == GOOD["steps"]


@pytest.mark.parametrize(
    ("old", "new", "code", "place", "words"),
    [
        ("[2, 2]", "[1, 1]", "bad-trace", (5, 3), "step 2: `place(1, 1)` is not available"),
        ("[1, 1]", "[1, 4]", "bad-trace", (4, 3), "`column` cannot be 4"),
        ("[1, 1]", "[1, true]", "bad-trace", (4, 3), "`column` cannot be true"),
        ('1], "draws": []', '1], "draws": [3]', "bad-trace", (4, 3), "makes 0 draws"),
        ('"place"', '"plase"', "bad-trace", (4, 3), "did you mean `place`?"),
        ('"setup"', '"place"', "bad-trace", (3, 3), "the first step must be `setup`"),
        ("[2, 2]", "[2, 2,]", "bad-trace", (5, 37), "not JSON"),
        ('"format": 1', '"format": 2', "bad-trace", (1, 2), "only traces of"),
        ('"with": []', '"game": "craps"', "bad-trace", (2, 1), "given twice"),
        ("tic_tac_toe", "tic_tac", "unknown-file", (2, 1), "did you mean `tic_tac_toe`?"),
        ("[1, 1]", "[" * 100_000, "past-limit", (4, 78), "nesting"),
        ("[1, 1]", "9" * 100_000, "past-limit", (4, 31), "digits"),
    ],
    ids=range(12),
)
def test_what_is_wrong_is_placed(replay, old, new, code, place, words):
    with pytest.raises(RulesError) as refusal:
        replay(TEXT.replace(old, new))
    (problem,) = refusal.value.problems
    assert (problem.code, (problem.place.line, problem.place.column)) == (code, place)
    assert words in str(problem)


@pytest.mark.parametrize(("limit", "value"), [("TRACE_STEPS", 1), ("TRACE_CELLS", 10)])
def test_a_trace_may_be_only_so_long(replay, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(RulesError, match=r"json:5:3: the number of steps .* limit of 1"):
        replay(TEXT)
