"""`python -m tests.markov.test_counters N` holds N games with endless counters to plain search."""

import functools
import random
import sys
from collections import Counter, defaultdict
from fractions import Fraction
from pathlib import Path

import pytest

import rulespec
from rulespec.errors import RulesError
from rulespec.ir import core as c
from rulespec.markov.counters import counters
from rulespec.markov.exact import odds, work_out
from rulespec.runtime.machine import Machine
from rulespec.runtime.outcomes import outcomes
from tests.generated.games import load_text
from tests.markov.plain_odds import assert_within_bounds

CASES = Path(__file__).parents[1] / "rules" / "odds"


def tallies(seed):
    """A short game that keeps two counts, steers by them now and then, and gives results made of them."""
    source = random.Random(seed)
    one, some = source.choice, source.randint
    cells = one([["a", "b"], ["n[1]", "n[2]"], ["n[1]", "n[side]"]])

    def number(depth, counts=True):
        if not depth:
            return one([*cells * counts, "x", str(some(-2, 5))])
        left, plain, k = number(depth - 1, counts), number(0, False), some(1, 4)
        return one(
            [
                *(f"({left} {sign} {number(depth - 1, counts)})" for sign in "++-"),
                *(f"({left} {sign} {k})" for sign in ("*", "//", "%")),
                *(f"{word}({left}, {plain} + {k})" for word in ("min", "max")),
                f"({left} * {plain})",
                f"({plain} - {left})",
                f"({left} if {test(depth - 1)} else {number(0, counts)})",
                f"sum({left} * i for i in 1..2)",
                f"twice({left} * 0 + {one(cells)})",
                f"({left} * {one(cells)})" if source.random() < 0.2 else left,
            ]
        )

    def test(depth):
        other = one(cells) if source.random() < 0.1 else f"{number(0, False)} + {some(0, 6)}"
        return f"{number(depth)} {one(['<', '<=', '==', '!=', '>', '>='])} {other}"

    def addition():
        cell, amount = one(cells), one(["1", "2", "d", "x % 2"])
        forms = [f"{cell} += {amount}"] * 12 + [f"{cell} = {amount} + {cell}"] * 3
        return one([*forms, f"{cell} = {cell} + 1 if d == 1 else {amount}", f"{cell} = {number(1)}"])

    state = ["state a: 0..", f"state b: {some(-2, 3)}.."] if cells[0] == "a" else ["state n[1..2]: 0.."]
    lines = ['game "Tallies"', *state, "state x: 0..2", "state side: 1..2", "state over: 0..2"]
    lines += ["def twice(v: -9..) = 2 * v", "setup:", f"    {cells[0]} = {some(0, 9)}"]
    lines += ["rule go:", "    when over == 0", "    pick d: 0..2", f"    {addition()}"]
    steer = one(["d == 1", "x < d", test(1), f"{cells[0]} > old({cells[0]})"])
    lines += [
        f"    if {steer}:",
        f"        {addition()}",
        "        x = (x + 1) % 3",
        "        side = 3 - side",
    ]
    lines += ["    pick end: 1..8", f"    over = 0 if end < 3 else {one(['1', '1', '2 if end == 8 else 1'])}"]
    lines += ["finish when over == 1", f"result r = {number(some(1, 3))}", f"result q = {test(some(0, 2))}"]
    return load_text("\n".join(lines))


def plain_means(game):
    """Follows the chance of each true state, step by step, until next to none is left."""
    machine, sums, finish = Machine(game), Counter(), 0.0

    @functools.cache
    def onward(state, action):
        ends = Counter()
        for after, _, ways, out_of in outcomes(machine, state, action, ()):
            ends[after] += 0 if isinstance(after, c.Fault) else ways / out_of
        return +ends

    now = onward(game.start, game.setup)
    while now:
        later = defaultdict(float)
        for state, chance in now.items():
            situation = machine.following(state)
            if situation.kind == "finished":
                finish += chance
                sums.update({n: chance * value for n, value in enumerate(situation.results)})
            elif situation.goes_on and chance > 1e-15:
                for after, share in onward(state, situation.enabled[0][0]).items():
                    later[after] += chance * share
        now = later
    return [sums[n] / finish for n in range(len(game.outcomes))] if finish else None


def hold_to_plain_search(seed):
    """Says by which means the odds were found."""
    rules = tallies(seed)
    try:
        found = work_out(rules, max_states=20_000, engine="batches" if seed % 2 else "either")
    except RulesError as refusal:
        assert refusal.problems[0].code == "too-many-states"
        return "refused"
    means = found.steps and [figure.mean for figure in found.results.values()]
    assert means == pytest.approx(plain_means(rules.game), rel=1e-7, abs=1e-7), seed
    if found.notes:
        assert max(figure.error for figure in found.results.values()) < 1e-9
        return "cut"
    if found.steps and found.steps.exact is not None and seed % 3 == 0:
        assert_within_bounds(work_out(rules, fractions=False), found)
    return "rewards" if counters(rules.game).growing else "folded"


def test_generated_games_agree_with_plain_search():
    assert set(map(hold_to_plain_search, range(12))) >= {"rewards", "folded", "cut"}


def test_an_exploding_die():
    found = odds(rulespec.load(CASES / "exploding_die.rules"))
    assert [figure.exact for figure in found.results.values()] == [Fraction(21, 5), Fraction(1, 12)]


DUEL = """
    game "Duel"
    state total[1..2]: 0..
    state turn: 1..3
    rule toss:
        pick heads: bool
        if heads: total[turn] += 1
        else: turn += 1
    finish when turn == 3
"""


def test_totals_that_are_compared_or_multiplied_are_cut_off_within_the_stated_error(game):
    results = "result ahead = total[1] > total[2]\n    result square = total[1] * total[1]"
    found = odds(game(f"{DUEL}    {results}\n    result first = total[1]"))
    for figure, truth in zip(found.results.values(), (Fraction(1, 3), 3, 1), strict=True):
        assert figure.exact is None
        assert abs(Fraction(figure.mean) - truth) <= figure.error < 1e-9
    assert "followed up to" in found.notes[0]


def test_a_tangled_result_that_can_go_wrong_is_refused(game):
    with pytest.raises(RulesError, match="`total` can keep growing"):
        odds(game(f"{DUEL}    result share = total[1] // (total[2] - 500)"))


def test_a_counter_that_never_stops_is_endless_play(game):
    found = odds(game('game "G"\nstate n: 0..\nrule up:\n    n += 1\nfinish when n < 0\nresult r = n'))
    assert list(found.stops) == ["endless"]


def test_the_play_that_shows_a_flaw_has_the_true_count(game):
    rules = game("""
        game "G"
        state n: 0..
        state x: 0..3
        rule up:
            n += 5
            x += 1
        finish when false
        result r = n
    """)
    assert odds(rules).stops["fault"].play[-1].before == (15, 3)


def test_pachisi_folds_its_turns():
    rules = rulespec.load("pachisi", ["opening_truce"], {"players": 2, "pieces": 1, "arm_length": 5})
    [(variable, fold)] = counters(rules.game).folds.items()
    assert (variable.name, fold) == ("turns", (9, 4))


if __name__ == "__main__":
    print(dict(Counter(map(hold_to_plain_search, range(int(sys.argv[1]))))))
