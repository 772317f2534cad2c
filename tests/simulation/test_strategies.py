"""`python -m tests.simulation.test_strategies N` holds strategies and `--how-often` to plain search."""

import json
import random
import sys
from collections import Counter
from pathlib import Path

import pytest

import rulespec
from rulespec.errors import RulesError
from rulespec.ir import history, types
from rulespec.markov.exact import work_out
from rulespec.markov.space.search import explore
from rulespec.runtime.autoplay import Plan
from rulespec.runtime.machine import Machine
from rulespec.runtime.seating import seated, seats
from tests.generated.games import game_from_seed, load_text
from tests.markov.plain_odds import START, as_plain, plain_figures, plain_graph
from tests.native.agreement import agree

CASES = Path(__file__).parents[1] / "rules" / "odds"


def any_line(game, source):
    """A line of a strategy, and the same as a test of a state and a move."""
    move, cell = source.choice(game.moves), source.randrange(len(game.start))
    held = source.choice([game.start[cell], types.first(game.cell_types[cell])])
    tests = [
        (
            f"{game.cell_names[cell]} != {types.show(held, game.cell_types[cell])}",
            lambda s, _: s[cell] != held,
        )
    ]
    if move.parameters:
        wanted = source.choice(types.values(type_ := move.parameters[0].type))
        tests.append((f"arg0 == {types.show(wanted, type_)}", lambda _, args: args[0] == wanted))
    tests = source.sample(tests, source.randint(0, len(tests)))
    head = f"{move.name}({', '.join(f'arg{n}' for n in range(len(move.parameters)))})"
    text = head + " when " * bool(tests) + " and ".join(text for text, _ in tests)
    return (
        text,
        lambda state, action, args: action.name == move.name and all(f(state, args) for _, f in tests),
    )


def hold_strategy(text, seed):
    game, source = load_text(text).game, random.Random(seed)
    lines = [any_line(game, source) for _ in range(3)]
    rules = load_text(text + "strategy mine:\n" + "".join(f"    {line}\n" for line, _ in lines))
    players = seats(rules.game)
    names = ["mine", *(source.choice(["mine", "random"]) for _ in players[1:])]
    ranked = seated(rules, names, "best").game
    plain, machine, nodes = Machine(rules.game), Machine(ranked), plain_graph(ranked, 600)
    narrowed = False
    for state in (state for state in nodes or () if isinstance(state, tuple)):
        now = plain.following(state)
        if now.kind == "moves" and len(set(now.players)) == 1 and now.players[0] in players:
            own = lines if names[players.index(now.players[0])] == "mine" else []
            fitting = ([each for each in now.enabled if fits(state, *each)] for _, fits in own)
            wanted = next(filter(None, fitting), now.enabled)
            assert [(m.name, a) for m, a in machine.situation(state).enabled] == [
                (m.name, a) for m, a in wanted
            ]
            narrowed |= len(wanted) < len(now.enabled)
    assert not nodes or as_plain(explore(ranked, engine="batches")) == nodes, seed
    agree(Plan(ranked), 30, max_steps=40)
    return "narrowed" if narrowed else "left alone"


def hold_how_often(rules, claim, nodes):
    """Each state is paired with whether the claim has been true."""
    machine = Machine(rules.game)

    def marked(state, seen):
        return (
            (state, seen or machine.claim_is_true(claim, state, state)) if isinstance(state, tuple) else state
        )

    paired, waiting = {}, [START]
    while waiting:
        if (key := waiting.pop()) not in paired:
            state, seen = key if isinstance(key, tuple) else (key, False)
            ending, who, choices = nodes[state]
            onward = [{marked(after, seen): chance for after, chance in ends.items()} for ends in choices]
            paired[key] = (seen,) if isinstance(ending, tuple) else ending, who, onward
            waiting += [after for ends in onward for after in ends]
    chances, _ = plain_figures(paired)
    agree(Plan(history.recording(rules.game, claim.name)), 30, max_steps=40)
    if (finish := chances[True,] + chances[False,]) < 1e-6:
        return "never finishes"
    found = work_out(rules, how_often=claim.name, engine="batches").results[claim.name]
    assert found.mean == pytest.approx(chances[True,] / finish, abs=1e-7)
    return "sometimes" if 0 < found.mean < 1 else "always or never"


def hold_to_plain_search(seed):
    rules = load_text(text := game_from_seed(seed))
    game, found = rules.game, []
    is_plain = all(
        isinstance(rules.stored(name).type, types.Scalar)
        and all(isinstance(i, types.Scalar) for i in rules.stored(name).indexes)
        for name in rules.names("state")
    )
    if game.moves and is_plain and all(types.size(p.type) for move in game.moves for p in move.parameters):
        found.append(hold_strategy(text, seed))
    if (claim := next(iter(history.possibles(game).values()), None)) and (nodes := plain_graph(game, 300)):
        found.append(hold_how_often(rules, claim, nodes))
    if (
        is_plain
        and (nodes := plain_graph(game, 300))
        and (states := [s for s in nodes if isinstance(s, tuple)])
    ):
        state = random.Random(seed).choice(states)
        cells = zip(game.cell_names, map(types.show, state, game.cell_types), strict=True)
        rules = load_text(text + "possible there: " + " and ".join(map(" == ".join, cells)))
        found.append(hold_how_often(rules, rules.game.claims[-1], nodes))
    return found


def test_generated_games_agree_with_plain_search():
    assert {kind for seed in range(16) for kind in hold_to_plain_search(seed)} >= {"narrowed", "sometimes"}


def test_holding_at_twenty_agrees_in_odds_and_both_engines():
    rules = rulespec.load(CASES / "pig.rules", options={"goal": 30})
    asked = {"play": "cautious,random", "how_often": "whitewash"}
    exact, sampled = rulespec.odds(rules, **asked), rulespec.simulate(rules, games=20_000, **asked)
    for name, figure in sampled.results.items():
        assert abs(figure.mean - exact.results[name].mean) < 4 * figure.stderr
    few = [
        rulespec.simulate(rules, games=50, engine=engine, **asked).results
        for engine in ("native", "interpreter")
    ]
    assert few[0] == few[1]


def test_how_often_in_each_command(cli):
    path = CASES / "how_often.rules"
    flags = ("--how-often", "a_six_is_seen", "--json")
    assert json.loads(cli("odds", path, *flags)[1])["results"]["a_six_is_seen"]["exact"] == "671/1296"
    for found in (
        json.loads(cli("simulate", path, *flags)[1]),
        *json.loads(cli("compare", path, path, *flags)[1])["games"],
    ):
        assert found["results"]["a_six_is_seen"]["mean"] == pytest.approx(671 / 1296, abs=0.02)
    code, _, err = cli("simulate", path, "--how-often", "a_six_is_sen")
    assert code == 2
    assert "did you mean `a_six_is_seen`" in err


def test_compare_takes_a_possible_that_only_one_game_has(write):
    plain, other = (
        rulespec.load("craps"),
        rulespec.load(write('variant "V" of craps\npossible four: point == 4')),
    )
    runs = rulespec.compare(plain, other, games=100, how_often="four").runs.values()
    assert ["four" in run.results for run in runs] == [False, True]


PICKER = """
    game "Picker"
    type Side = low | high
    state got: 0..3
    state limit: 0..3 = 2
    move take(s: Side, n: 1..3) by 1:
        got = n if s == high else 1
    rule idle:
        when false
    finish when got > 0
    result value = got
    strategy mine:
"""


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("take(high, 3)", 3),
        ("take(s, n) when s == high and n >= limit", 2.5),
        ("take(_, limit + 0)", 1.5),
        ("take when got > 0", 1.5),
    ],
)
def test_an_argument_is_a_name_or_a_value(game, line, value):
    assert rulespec.odds(game(f"{PICKER}        {line}"), play="mine").results["value"].mean == value


def test_a_name_that_hides_the_state_is_pointed_out(game):
    assert [warning.code for warning in game(f"{PICKER}        take(high, limit)").warnings] == [
        "hidden-name"
    ]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("tkae", "did you mean `take`"),
        ("idle", "nobody chooses a rule"),
        ("take(n)", "takes 2"),
        ("take when got", "true or false"),
        ("take when old(got) == 0", "a strategy cannot use `old`"),
        ("take if got == 0", "any condition follows `when`"),
        ("when got == 0: take", "starts with a move"),
        ("take\n    strategy best:\n        take", "a player called `best` already"),
    ],
)
def test_a_mistake_is_refused_when_the_file_loads(game, line, words):
    with pytest.raises(RulesError, match=words):
        game(f"{PICKER}        {line}")


@pytest.mark.parametrize("command", [rulespec.odds, rulespec.simulate])
def test_a_strategy_that_goes_wrong_is_not_blamed_on_the_game(game, command):
    with pytest.raises(RulesError) as refusal:
        command(game(f"{PICKER}        take(s, n) when 6 // (n - 2) > 0"), play="mine")
    assert (refusal.value.problems[0].code, refusal.value.problems[0].place.line) == ("bad-strategy", 12)


def test_a_line_for_a_move_that_was_removed_never_fits(write):
    write(f"{PICKER}        take")
    lines = "> Only one.\nmove grab by 1:\n    got = 3\nremove take"
    assert (
        rulespec.odds(rulespec.load(write(f'variant "V" of game\n{lines}', "v")), play="mine")
        .results["value"]
        .mean
        == 3
    )


@pytest.mark.parametrize("name", ["sensible", "racer", "careful"])
def test_each_of_pachisis_strategies_beats_random_play(name):
    rules = rulespec.load("pachisi")
    assert rulespec.simulate(rules, games=1000, play=[name, *["random"] * 3]).results["winner[1]"].low > 0.3
    agree(Plan(seated(rules, name, "best").game), 2)


def test_a_strategy_and_lookahead_share_a_table_in_both_engines():
    rules = rulespec.load("pig", options={"goal": 10})
    runs = [
        rulespec.simulate(rules, games=5, engine=e, play="lookahead,cautious")
        for e in ("native", "interpreter")
    ]
    assert runs[0].steps == runs[1].steps


if __name__ == "__main__":
    print(dict(Counter(kind for seed in range(int(sys.argv[1])) for kind in hold_to_plain_search(seed))))
