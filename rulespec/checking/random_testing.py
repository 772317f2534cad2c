"""Property testing: Hypothesis plans games, and the interpreter plays them."""

from __future__ import annotations

import contextlib
import random
import threading
from collections.abc import Iterator, Sequence
from typing import TypeVar

from rulespec.cache import cache_folder
from rulespec.checking.evidence import Evidence
from rulespec.ir import core as c
from rulespec.ir.play import Step
from rulespec.runtime.loop import play
from rulespec.runtime.skewed import LEVELS, Skew, SkewedChance
from rulespec.workers import OutOfTime

T = TypeVar("T")

LONGEST_GAME = 6_000
_MOST_GAMES = 40
_HYPOTHESIS = threading.Lock()


class _Enough(BaseException):
    """Ends the Hypothesis run without its taking this for a failure."""


def random_test(evidence: Evidence, seed: int, steps: int) -> None:
    """Play about `steps` steps in all.

    A game is far longer than Hypothesis's buffer of choices, so it draws only a plan: a skew for the
    dice, the first few choices, and a seed for the rest. It steers toward plans that stretch the state.
    """
    import hypothesis
    from hypothesis import strategies as st

    levels = st.sampled_from(LEVELS)
    left = steps

    @hypothesis.seed(seed)
    @hypothesis.settings(
        parent=hypothesis.settings.get_profile("default"),
        max_examples=_MOST_GAMES,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.target],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(
        st.builds(Skew, levels, levels, levels), st.binary(max_size=16), st.binary(min_size=4, max_size=4)
    )
    def planned(skew: Skew, opening: bytes, rest: bytes) -> None:
        nonlocal left
        source = random.Random(f"{seed} {evidence.games} {rest.hex()}")
        try:
            played = _play(evidence, _Planned(source, skew, opening))
        except OutOfTime:
            raise _Enough from None
        left -= len(played)
        if left <= 0:
            raise _Enough
        hypothesis.target(len({value for state in played[-50:] for value in state}))

    with _HYPOTHESIS, _away_from_the_users_folder(), contextlib.suppress(_Enough):
        planned()
    evidence.clock.tick()
    # Short games are cheap to play and dear to plan, so the rest of the allowance goes without a plan.
    play_unplanned(evidence, seed, left)


def play_unplanned(evidence: Evidence, seed: int, steps: int) -> None:
    source = random.Random(seed)
    while steps > 0:
        skew = Skew(*(source.choice(LEVELS) for _ in Skew._fields))
        steps -= len(_play(evidence, SkewedChance(source, skew))) + 1


def play_natively(evidence: Evidence, seed: int, steps: int, cache: bool) -> bool:
    """Test with compiled code. Says whether there is any on this machine."""
    from rulespec.native.fuzz import fuzz

    evidence.clock.progress("testing")
    found = fuzz(evidence.game, evidence.monitor.claims, seed, steps, evidence.clock.deadline, cache)
    if found:
        for name, shown in found.plays.items():
            evidence.saw([name], shown.copy, "testing")
        evidence.unfinished += found.unfinished
        evidence.taken |= found.taken
        evidence.games += found.games
        evidence.steps += found.steps
    evidence.clock.tick()
    return found is not None


@contextlib.contextmanager
def _away_from_the_users_folder() -> Iterator[None]:
    """Hypothesis keeps notes in `.hypothesis/` of the working folder, unless told of another place."""
    from hypothesis.configuration import set_hypothesis_home_dir

    set_hypothesis_home_dir(cache_folder() / "hypothesis")
    try:
        yield
    finally:
        set_hypothesis_home_dir(None)


class _Planned(SkewedChance):
    def __init__(self, source: random.Random, skew: Skew, opening: bytes) -> None:
        super().__init__(source, skew)
        self.opening = list(opening)

    def choose(self, choices: Sequence[T]) -> T:
        if self.opening and len(choices) > 1:
            return choices[self.opening.pop() % len(choices)]
        return super().choose(choices)


def _play(evidence: Evidence, chance: SkewedChance) -> list[c.State]:
    """Play one game, and give its states."""
    machine, monitor = evidence.machine, evidence.monitor
    evidence.games += 1
    evidence.clock.progress(f"testing: game {evidence.games}")
    steps: list[Step] = []
    for step, following in play(machine, chance, chance.any_action):
        evidence.clock.tick()
        steps.append(step)
        situation, shown = monitor.judge(step, following)
        evidence.saw(shown, steps.copy, "testing")
        if len(steps) == LONGEST_GAME and situation.goes_on:
            evidence.unfinished.append(steps)
            break
        # Skewed dice can keep a game going for ever, so they turn fair in a long one.
        if len(steps) == LONGEST_GAME // 3:
            chance.skew = Skew()
    evidence.taken.update(step.action.name for step in steps)
    states = [step.after for step in steps if not isinstance(step.after, c.Fault)]
    evidence.samples.append(states)
    evidence.steps += len(steps)
    if situation.kind == "finished":
        evidence.longest = max(evidence.longest, len(steps))
    return states
