import itertools
from collections import Counter

import pytest
from scipy.stats import chisquare

from rulespec.runtime.autoplay import FINISHED, Autoplay, Plan
from rulespec.runtime.seeded import MASK, STEP, mix


def test_the_generator_is_splitmix64():
    # Its first outputs, from a state of 0.
    assert [mix(STEP * n & MASK) for n in (1, 2)] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


@pytest.mark.parametrize(
    ("body", "outcomes"),
    [
        (
            "move a(n: 1..9, m: 1..9) by 1:\n  when n + m == 6\n  x = 10 * n + m\nmove b by 1:\n  x = 1",
            [1, 15, 24, 33, 42, 51],
        ),
        ("rule a:\n  pick n: 1..9 where n % 2 == 1\n  x = n", [1, 3, 5, 7, 9]),
        # The roll takes two draws, and these dice are from one each.
        ("dice d = 9 of 1..3\nrule a:\n  roll r: d\n  x = 3 * r[7] + r[8]", range(4, 13)),
        (
            "state a[1..3]: 1..3\nrule deal:\n  shuffle 1..3 into a\n  x = 10 * a[1] + a[2]",
            [10 * a + b for a, b in itertools.permutations([1, 2, 3], 2)],
        ),
    ],
)
def test_every_outcome_is_as_likely_as_any_other(game, body, outcomes):
    rules = game(f'game "Even"\nstate x: 0..99\nfinish when x > 0\nresult last = x\n{body}\n')
    autoplay = Autoplay(Plan(rules.game))
    seen = Counter(autoplay.row(0, number, 10)[2] for number in range(6000))
    assert sorted(seen) == list(outcomes)
    assert chisquare(list(seen.values())).pvalue > 0.001


def test_a_game_told_step_by_step_is_the_same_game(game):
    rules = game('game "G"\nstate x: 0..\nmove go(n: 1..9) by 1:\n  x += n\nfinish when x > 50\nresult r = x')
    autoplay = Autoplay(Plan(rules.game))
    steps = list(autoplay.steps(4, 2))
    assert autoplay.row(4, 2, 100) == [FINISHED, len(steps) - 1, *steps[-1].after]
