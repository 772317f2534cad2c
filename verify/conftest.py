import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Every proof is made afresh."""
    os.environ["RULESPEC_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def steps_of():
    """Each step of a session as a trace has it, from the last back, between the states around it."""

    def unwound(game):
        for step in reversed(game.trace["steps"][1:]):
            after = game.state
            game.undo()
            yield game.state, step, after

    return unwound
