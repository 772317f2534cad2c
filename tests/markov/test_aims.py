"""`python -m tests.markov.test_aims N` holds best play for an aim to a trial of every strategy."""

import itertools
import json
import random
import sys
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import rulespec
from rulespec.errors import RulesError
from rulespec.markov.exact import odds, work_out
from rulespec.markov.solving.sides import Aim
from tests.generated.games import load_text
from tests.markov.plain_odds import assert_within_bounds

CASES = Path(__file__).parents[1] / "rules" / "odds"
ROOMS = 4


def tolls(seed):
    """Each room is one player's, and has two doors, each with a toll and some rooms or exits beyond it."""
    source = random.Random(seed)
    owners = [source.randint(1, 1 + seed % 2) for _ in range(ROOMS)]
    # With two players every door may lead out, so that neither can stall.
    doors = [
        [
            (source.randint(0, 3), [*source.choices(range(ROOMS + 2), k=2), *[ROOMS] * (seed % 2 or door)])
            for door in range(2)
        ]
        for _ in range(ROOMS)
    ]
    lines = ['game "Tolls"', f"state at: 0..{ROOMS + 1}", "state paid: 0.. = 2"]
    for room, door in itertools.product(range(ROOMS), range(2)):
        toll, ends = doors[room][door]
        lines += [f"move door{room}{door} by {owners[room]}:", f"  when at == {room}", f"  paid += {toll}"]
        lines += [f"  pick i: 1..{len(ends)}", f"  at = {ends}[i]"]
    lines += [
        f"finish when at >= {ROOMS}",
        f"result exit = 7 * (at - {ROOMS}) - 3",
        "result cost = 2 * paid + exit",
    ]
    return load_text("\n".join([*lines, f"result winner(p: 1..{1 + seed % 2}) = false"])), owners, doors


def value(doors, choice, name):
    """From the first room, or None if play may never end."""
    matrix, right = np.eye(ROOMS), np.zeros(ROOMS)
    seen = [0]
    for room in seen:
        toll, ends = doors[room][choice[room]]
        right[room] = {"cost": 2 * toll, "steps": 1, "exit": 0}[name]
        for end in ends:
            if end < ROOMS:
                matrix[room, end] -= 1 / len(ends)
                seen += [end] * (end not in seen)
            elif name != "steps":
                right[room] += (7 * (end - ROOMS) - 3) / len(ends)
    if abs(np.linalg.det(matrix)) < 1e-9:
        return None
    return np.linalg.solve(matrix, right)[0] + 4 * (name == "cost")


def hold_to_every_strategy(seed):
    rules, owners, doors = tolls(seed)
    name, sign = ("cost", "exit", "steps")[seed // 2 % 3], (1, -1)[seed // 6 % 2]
    by_first = {}
    for choice in itertools.product(range(2), repeat=ROOMS):
        own = tuple(door for door, owner in zip(choice, owners, strict=True) if owner == 1)
        by_first.setdefault(own, []).append(value(doors, choice, name))
    try:
        found = work_out(rules, "best", aim=Aim(name, sign))
    except RulesError as refusal:
        assert "has no best value" in str(refusal), seed
        assert sign == 1 and [None] in by_first.values(), seed
        return "unbounded"
    best = sign * max(min(sign * v for v in values) for values in by_first.values() if None not in values)
    assert (found.results.get(name) or found.steps).mean == pytest.approx(best), seed
    assert [move.value for move in found.moves if move.best] == pytest.approx(
        [best] * sum(m.best for m in found.moves)
    )
    assert found.moves[0].best
    assert_within_bounds(
        work_out(rules, "best", aim=Aim(name, sign), engine="batches", fractions=False), found
    )
    return name


def test_best_play_for_an_aim_is_the_best_of_all_strategies():
    assert set(map(hold_to_every_strategy, range(48))) == {"cost", "exit", "steps", "unbounded"}


def test_shut_the_box():
    found = odds(rulespec.load(CASES / "shut_the_box.rules"), play="best", minimise="score")
    assert found.results["score"].mean == pytest.approx(11.1575, abs=1e-4)
    assert "Every player sees the whole state" in found.notes[-1]


GAMBLE = """
    game "Gamble"
    state pot: 0..
    state lost: bool
    state over: bool
    move throw by 1:
        when pot < 60
        pick d: 1..6
        pot += d
        lost = d == 1
        over = lost
    move stop by 1:
        over = true
    finish when over
    result kept = 0 if lost else pot
    example nineteen:
        given pot = 19
        expect true
"""


def test_a_counter_whose_worth_depends_on_the_finish_stays_in_the_state(game):
    assert odds(game(GAMBLE), play="best", maximise="kept").results["kept"].mean == pytest.approx(
        8.1418, abs=1e-4
    )


@pytest.mark.parametrize(
    ("start", "best"),
    [
        (["--example", "nineteen"], ["throw"]),
        (["--given", "pot=20"], ["throw", "stop"]),
        (["--given", "pot = 21"], ["stop"]),
    ],
)
def test_the_best_move_in_a_position(write, cli, start, best):
    found = json.loads(cli("odds", write(GAMBLE), "--maximise", "kept", *start, "--json")[1])
    assert [move["action"] for move in found["moves"] if move["best"]] == best
    assert {move["action"]: move["value"] for move in found["moves"]}["stop"] in (19, 20, 21)


def test_the_best_move_at_the_end_of_a_trace(tmp_path, cli):
    session = rulespec.start(rulespec.load("tic_tac_toe"))
    session.do(*(first := session.legal[0])[:1], *first[1])
    (tmp_path / "corner.json").write_text(json.dumps(session.trace))
    out = cli("odds", tmp_path / "corner.json", "--play", "best")[1]
    moves = odds(session, play="best").moves
    assert [(move.value, move.best) for move in moves] == [(0, True), *[(-1, False)] * 7]
    assert "Player 2's moves here:" in out
    assert moves[0].call in out


def test_best_play_answers_a_fixed_rival():
    found = odds(rulespec.load("tic_tac_toe"), play="best,random")
    assert [found.results[f"winner[{p}]"].exact for p in (1, 2)] == [Fraction(191, 192), 0]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--maximise", "kpet"], "did you mean `kept`"),
        (["--maximise", "kept", "--play", "random"], "only best play has an aim"),
        (["--given", "lots=3"], "did you mean `lost`"),
        (["--given", "lost=3"], "true or false"),
        (["--play", "best"], "--maximise RESULT"),
    ],
)
def test_what_does_not_fit_is_explained(write, cli, flags, words):
    code, _, err = cli("odds", write(GAMBLE), *flags)
    assert code == 2
    assert words in err


if __name__ == "__main__":
    print(dict(Counter(map(hold_to_every_strategy, range(int(sys.argv[1]))))))
