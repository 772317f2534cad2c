import pytest

from rulespec.runtime.monitor import SAFETY
from rulespec.smt.goals import Effort, Goal, Subject
from rulespec.smt.houdini import Induction, claim_goal
from rulespec.workers import Pool


@pytest.fixture
def prove():
    """Run the prover alone, and give the names that it did not prove, and the induction."""

    def run(rules, cache=False, without=(), **effort):
        claims = [
            claim for claim in rules.game.claims if claim.kind == "invariant" and claim.name not in without
        ]
        invariants = [claim_goal(rules, claim.name) for claim in claims]
        goals = [*(Goal("builtin", name) for name in SAFETY), *invariants]
        induction = Induction(rules, Subject(rules.stack, rules.settings, cache=cache), invariants, Pool(0))
        induction.prove(goals, Effort(**effort))
        return {goal.name for goal in goals if not induction.proved(goal)}, induction

    return run
