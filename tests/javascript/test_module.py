"""`export --to js`, run under Node."""

import json
import re
import xml.etree.ElementTree as ET

import pytest

import rulespec
from rulespec.link.files import library
from rulespec.pictures import svg
from rulespec.pictures.picture import pictures
from rulespec.rulebook.document import Page
from rulespec.rulebook.play import page
from tests.javascript.agreement import agree, generated, in_node, needs_node, played
from tests.rulebook.conftest import untried

pytestmark = needs_node
GAMES = (
    "bunko",
    "pachisi",
    "ludo",
    "craps",
    "tic_tac_toe",
    "pig",
    "shut_the_box",
    "yacht",
    "farkle",
    "goose",
)
EDGES = [0, 1, 3, 7, 2**31, 2**32 + 1, 2**52, 2**53 - 1, 2**53, 2**53 + 1, 2**64, 10**30 + 7]


@pytest.fixture
def module(tmp_path):
    return lambda rules: rulespec.export(rules, "js", tmp_path / "game.mjs").files[0]


@pytest.mark.parametrize(("kind", "count"), [("small", 40), ("wide moves", 10), ("wide", 10)])
def test_generated_games_play_as_on_the_interpreter(kind, count, tmp_path):
    tally = agree(generated(kind, range(count)), tmp_path)
    assert tally["steps"] > 5 * count
    assert kind != "small" or all(tally[ending] for ending in ("finished", "fault", "stuck"))


def test_the_library_plays_as_on_the_interpreter(tmp_path):
    names = [*GAMES, "forced_capture", "opening_truce", "sit_out"]
    assert set(names) <= library().keys()
    assert agree(((name, rulespec.load(name)) for name in names), tmp_path, 1, 300)["finished"] >= 5


def test_numbers_never_wrap_and_division_rounds_down(game, tmp_path):
    signed = [str(sign * n) for n in EDGES for sign in (1, -1)]
    results = {"plus": "+", "less": "-", "times": "*", "over": "//", "rest": "%", "below": "<", "same": "=="}
    lines = [
        f"type N = 3..{len(signed)}",
        "state zero: 0..",
        f"def n(i: N) = [{', '.join(signed)}][i] + zero",
    ]
    lines += [f"result {name}(i: N, j: N) = n(i) {sign} n(j)" for name, sign in results.items()]
    lines += [
        "result most = max(n(i) * n(j) for i in N, j in N)",
        "result all_of = sum(abs(n(i)) for i in N)",
    ]
    lines += [
        f"state far[{10**20}..{10**20 + 2}]: {-(10**20)}..",
        f"move go(k: {10**20}..{10**20 + 2}) by 1:",
    ]
    lines += ["    when k % 2 == 0", "    far[k] = k * k", f"finish when far[{10**20}] > 0"]
    assert agree([("edges", game("\n".join(['game "Edges"', *lines])))], tmp_path)["finished"] == 3


def test_replay_gives_what_the_command_gives(module, cli, tmp_path):
    rules = rulespec.load("pig", options={"goal": 20})
    trace, _ = played(rules, 1, 1000)
    (tmp_path / "t.json").write_text(json.dumps(trace))
    told = json.loads(cli("replay", tmp_path / "t.json", "--json")[1])
    assert told["ending"] == "finished"
    assert in_node([(module(rules), "replay", trace)]) == [{key: told[key] for key in ("ending", "results")}]


def test_replay_throws_for_what_the_interpreter_refuses(module):
    rules = rulespec.load("pig")
    good, setup = rulespec.start(rules).trace, {"action": "setup", "args": [], "draws": []}
    bad_steps = [
        {"action": "hold"},
        {"action": "fly"},
        {"action": "constructor"},
        {"action": "throw"},
        {"action": "throw", "draws": [[7]]},
        {"action": "throw", "draws": [[True]]},
        {"action": "throw", "draws": [[2], [2]]},
        {"action": "throw", "args": [1], "draws": [[2]]},
        {"action": "throw", "draws": None},
        setup,
        7,
    ]
    traces = [good | {"steps": [setup, step]} for step in bad_steps]
    traces += [good | {"steps": steps} for steps in ([], None, [{"action": "hold"}])]
    traces += [good | {"steps": [setup | {"given": cells}]} for cells in ({"pot": -1}, {"pan": 1})]
    traces += [good | {"format": 2}, []]
    for trace in traces:
        with pytest.raises(rulespec.RulesError):
            rulespec.replay(trace)
    path = module(rules)
    answers = in_node([(path, "replay", trace) for trace in (*traces, good | {"options": {"goal": 50}})])
    assert all(answer["is_an_error"] for answer in answers)
    assert answers[0]["thrown"] == "step 1: `hold` is not available: its `when` lines do not hold"
    assert "`goal`" in answers[-1]["thrown"]


def test_a_position_that_was_given_is_played_from(module):
    session = rulespec.start(rulespec.load("tic_tac_toe"), example="two_lines_open_at_once")
    session.do("place", 1, 2)
    session.do("place", 3, 3)
    (answer,) = in_node([(module(session.rules), "replay", session.trace)])
    assert answer == {"ending": "finished", "results": {"winner[1]": True, "winner[2]": False}}


def test_the_module_imports_nothing_and_keeps_text_as_text(game, tmp_path):
    rules = game(
        'game "Names"\n'
        "state __proto__: bool\nrule constructor:\n    __proto__ = true\n"
        '    tell "</script> \\" ${{x}} `\\\\"\n'
        "finish when __proto__\nresult toString = true"
    )
    assert not re.search(r"^\s*import\b|</script", rulespec.export(rules, "js").text, re.MULTILINE)
    assert agree([("names", rules)], tmp_path)["finished"] == 3


def _elements(text):
    """Each element with its attributes, less those that only say how words run."""
    for element in ET.fromstring(text).iter():
        kept = (
            f"{key} {value}"
            for key, value in sorted(element.items())
            if key not in ("direction", "data-room")
        )
        parts = re.split(
            r"(-?\d+(?:\.\d+)?)", re.sub("#[0-9a-f]{6}", lambda x: str(int(x[0][1:], 16)), " ".join(kept))
        )
        yield (
            (element.tag, (element.text or "").strip(), parts[::2]),
            [float(number) for number in parts[1::2]],
        )


@pytest.mark.parametrize("name", ["baby_bunkos", "ludo", "pachisi", "tic_tac_toe", "goose", "yacht"])
def test_pictures_are_those_of_the_book(name, module):
    rules = rulespec.load(name)
    trace, _ = played(rules, 2, 150)
    step, path = rulespec.replay(trace).last, module(rules)
    drawn = in_node([(path, "draw", trace, picture.name) for picture in pictures(rules)])
    assert len(drawn) > 1
    for picture, theirs in zip(pictures(rules), drawn, strict=True):
        ours = svg.svg(picture.draw(step.state, step.before)[0], picture.title)
        for (words, numbers), other in zip(_elements(ours), _elements(theirs), strict=True):
            assert other == (words, pytest.approx(numbers, abs=0.06))


def test_rules_at_the_limits_of_nesting_compile(game, tmp_path):
    lines = ['game "Deep"', "state x: 0..300", "def d0 = x"]
    lines += [f"def d{n} = d{n - 1} + 1" for n in range(1, 200)]
    lines += [
        "table far(n: 0..300):",
        *(f"    > Case.\n    case c{n} when n == {n}: x > {n}" for n in range(190)),
    ]
    lines += ["    otherwise: false", f"def nested = {'(1 + ' * 100}x{')' * 100}", "move go(n: 1..2) by 1:"]
    lines += ["    when not far(n + 7) and d199 > 0", "    if x == 300: x = 0"]
    lines += [f"    elif x == {n}: x = nested - 100 + n" for n in range(190)]
    rules = game("\n".join([*lines, "finish when x > 8"]))
    assert agree([("deep", rules)], tmp_path)["finished"] == 3
    assert len(page.script(rules, untried(rules), Page("index.md", "", "", ()))) < 300_000


@pytest.mark.parametrize(
    "line", ["at = count(true for k in 1..2 if cell[at] < 9)", "pick k: 1..2 where cell[at] < 9"]
)
def test_a_condition_that_cannot_be_false_still_faults(game, line, tmp_path):
    rules = game(
        f'game "Off"\nstate at: 0..2\nstate cell[1..2]: 0..3\nrule go:\n    {line}\nfinish when at > 0'
    )
    assert agree([("off", rules)], tmp_path)["fault"] == 3
