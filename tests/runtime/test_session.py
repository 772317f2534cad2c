"""Playing from Python."""

import json

import pytest
from hypothesis import find, given, settings

import rulespec
from rulespec import limits

THREE = {"shells": [1, 0, 1, 1, 0]}
KINDS = """
game "Kinds"
type Side = left | right
dice two = 2 of 1..6
state last: two
state seen[Side, bool]: 0..9
state side: Side
state total: 0..
move go(s: Side, far: bool) by 1:
    when total < 100
    for turn in 1..2:
        roll d: two
        last = d
        total += sum(d)
    pick next_side: Side where next_side != s
    side = next_side
    seen[s, far] += 1
finish when total >= 100
"""


@pytest.fixture(scope="module")
def pachisi():
    return rulespec.load("pachisi")


def finish(game):
    while game.legal:
        game.auto()
    return game


def test_a_turn_of_pachisi(pachisi):
    game = rulespec.start(pachisi, seed=1, draws={"first": 1})
    assert (game.legal, game.finished, game.results, game.steps) == ([("throw", ())], False, {}, 0)
    game.do("throw", draws=THREE)
    earlier = game.state
    assert ("advance", (1, 1, 3)) in game.legal
    assert game.why_not("advance", 1, 1, 3) is None
    game.do("advance", 1, 1, 3)
    assert (game.state["at"][1, 1], game.state["total"], earlier["total"]) == (3, 0, 3)
    game.undo()
    assert game.state == earlier
    assert game.trace["steps"][1:] == [{"action": "throw", "args": [], "draws": [THREE["shells"]]}]


def test_values_are_as_in_json(game):
    session = rulespec.start(game(KINDS))
    assert session.legal[:2] == [("go", ("left", False)), ("go", ("left", True))]
    session.do("go", "left", True, draws={"d": [[1, 2], (3, 4)]})
    seen = {("left", False): 0, ("left", True): 1, ("right", False): 0, ("right", True): 0}
    assert session.state == {"last": [3, 4], "seen": seen, "side": "right", "total": 10}
    session.do("go", "right", False, draws={"d": [6, 6], "next_side": "left"})
    assert session.state["total"] == 34


@pytest.mark.parametrize(
    ("call", "draws", "code"),
    [
        (("og", "left", True), None, "not-allowed"),
        (("go", "left"), None, "not-allowed"),
        (("go", "up", True), None, "not-allowed"),
        (("go", object(), 1), None, "not-allowed"),
        (("go", "left", True), {"d": [1, 7]}, "bad-draw"),
        (("go", "left", True), {"d": [[1, 1]] * 3}, "bad-draw"),
        (("go", "left", True), {"next_side": "left"}, "bad-draw"),
        (("go", "left", True), {"dd": [1, 1]}, "bad-draw"),
    ],
)
def test_a_refused_step_changes_nothing_not_even_the_luck(game, call, draws, code):
    session, twin = (rulespec.start(game(KINDS), seed=3) for _ in range(2))
    with pytest.raises(rulespec.RulesError) as caught:
        session.do(*call, draws=draws)
    assert caught.value.problems[0].code == code
    assert finish(session).trace == finish(twin).trace


def test_one_seed_gives_the_game_of_play_and_of_simulate(cli):
    rules = rulespec.load("printable")
    game = finish(rulespec.start(rules, seed=5))
    assert game.to_json() | {"seed": 5} == json.loads(
        cli("play", "printable", "--auto", "--seed", 5, "--json")[1]
    )
    assert rulespec.simulate(rules, games=1, seed=5, jobs=1, engine="interpreter").steps.mean == game.steps


@pytest.mark.parametrize("cells", [limits.TRACE_CELLS, 300])
def test_undo_goes_back_to_setup_however_few_states_are_kept(game, monkeypatch, cells):
    monkeypatch.setattr(limits, "TRACE_CELLS", cells)
    session, states = rulespec.start(game(KINDS), seed=1), []
    while session.legal:
        states.append(session.state)
        session.auto()
    whole = session.to_json()
    assert len(states) > 5
    while states:
        session.undo()
        assert session.state == states.pop()
    with pytest.raises(rulespec.RulesError, match="no step to undo"):
        session.undo()
    assert finish(session).to_json() == whole


def test_a_flaw_is_part_of_the_answer(game):
    rules = game('game "G"\nstate n: 0..2\nrule up:\n    n += 1\nfinish when false\ninvariant low: n < 2')
    session = finish(rulespec.start(rules))
    assert (session.ending, session.state["n"]) == ("fault", 2)
    assert [(flaw.check, flaw.step) for flaw in session.flaws] == [("low", 2), ("in_range", 3)]
    assert "Play has stopped, because `n` would be 3" in session.why_not("up")


def test_a_trace_replays_from_its_json_or_its_file_and_goes_on(pachisi, tmp_path):
    game = rulespec.start(pachisi, seed=2)
    for _ in range(30):
        game.auto()
    (path := tmp_path / "game.json").write_text(json.dumps(game.trace))
    for again in map(rulespec.replay, (game.trace, path, str(path))):
        assert (again.state, again.legal, again.trace) == (game.state, game.legal, game.trace)
    again.undo()
    again.auto()
    with pytest.raises(rulespec.RulesError, match="a trace is a JSON object"):
        rulespec.replay([])


def test_an_examples_position_is_saved_with_the_trace(pachisi):
    game = rulespec.start(pachisi, example="a_double_bars_the_way")
    assert (game.state["at"][2, 2], game.state["total"]) == (10, 4)
    game.do("advance", 1, 1, 1)
    assert rulespec.replay(json.loads(json.dumps(game.trace))).state == game.state
    with pytest.raises(rulespec.RulesError, match="did you mean `six_counts_25`"):
        rulespec.start(pachisi, example="six_counts")


def test_plays_are_legal_varied_and_no_longer_than_asked():
    lengths = set()

    @settings(max_examples=60)
    @given(rulespec.plays(rulespec.load("bunko"), max_steps=30))
    def legal(game):
        lengths.add(game.steps)
        assert rulespec.replay(game.trace).state == game.state

    legal()
    assert (min(lengths), max(lengths)) == (0, 30)


@pytest.mark.parametrize(
    ("name", "wanted", "steps"),
    [
        ("tic_tac_toe", lambda game: game.results.get("winner[2]"), 6),
        ("bunko", lambda game: any(game.state["bunkos"].values()), 1),
    ],
)
def test_plays_shrink_to_the_shortest(name, wanted, steps):
    assert find(rulespec.plays(rulespec.load(name)), wanted).steps == steps


def test_a_guard_is_only_reordered_where_nothing_can_fault(write):
    def opening(guard):
        move = f"move m(a: 0..1, b: 0..1) by 1:\n    when {guard}\n    n = 1"
        text = f'game "G"\nstate n: 0..1\n{move}\nfinish when n == 1\n'
        return rulespec.start(rulespec.load(write(text)))

    assert opening("b > 0 and a == 1").legal == [("m", (1, 1))]
    assert opening("b < a and 1 // a == 1").legal == [("m", (1, 0))]
    assert opening("1 // b == 1 and a > n + 1").ending == "fault"
