"""Holds exported modules to the interpreter under Node, step by step.

python -m tests.javascript.agreement 0 1000
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pytest

import rulespec
from rulespec.ir import types
from rulespec.runtime import traces
from rulespec.runtime.machine import Machine
from rulespec.text import narration
from tests.generated import games, wide_moves
from tests.native import wide

needs_node = pytest.mark.skipif(
    not shutil.which("node") and not os.environ.get("CI"), reason="there is no Node.js on PATH"
)
KINDS = {"small": games.game_from_seed, "wide moves": wide_moves.game_from_seed, "wide": wide.game_from_seed}


def _packed(data):
    if isinstance(data, dict):
        return {key: _packed(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return list(map(_packed, data))
    return {"digits": str(data)} if isinstance(data, int) and abs(data) >= 2**53 else data


def in_node(jobs):
    """Each job is a module's path, the name of an export, a trace, and any more arguments."""
    listed = [
        {"module": str(path), "call": call, "trace": trace, "args": a} for path, call, trace, *a in jobs
    ]
    command = ["node", Path(__file__).with_name("run.mjs")]
    done = subprocess.run(command, input=json.dumps(_packed(listed)), capture_output=True, encoding="utf-8")
    assert not done.returncode, done.stderr[-2000:]
    return json.loads(
        done.stdout, object_hook=lambda found: int(found["digits"]) if "digits" in found else found
    )


def played(rules, seed, most):
    """A trace, and all that the interpreter shows after each of its steps."""
    session, game, seen = rulespec.start(rules, seed), rules.game, []
    watcher = Machine(game, watch=True)
    while True:
        cells, fault = (
            zip(game.cell_names, session.last.state, game.cell_types, strict=True),
            session.situation.fault,
        )
        seen.append(
            {
                "state": {name: types.to_json(value, type_) for name, value, type_ in cells},
                "legal": [[name, list(args)] for name, args in session.legal],
                "told": traces.tells(watcher, session.last),
                "fault": fault and narration.fault(fault),
                "ending": session.ending,
                "results": session.results,
            }
        )
        if not session.legal or session.steps >= most:
            return session.trace, seen
        session.auto()


def agree(games_by_name, folder, plays=3, most=25):
    """Counts the plays by their ending, and the steps."""
    jobs, wanted, tally = [], [], Counter()
    for number, (name, rules) in enumerate(games_by_name):
        rulespec.export(rules, "js", path := Path(folder) / f"{number}.mjs")
        for seed in range(plays):
            trace, seen = played(rules, seed, most)
            jobs.append((path, "steps", trace))
            wanted.append((name, seen))
            tally += {seen[-1]["ending"]: 1, "steps": len(seen)}
    for (name, seen), found in zip(wanted, in_node(jobs), strict=True):
        assert isinstance(found, list), (name, found)
        for number, (ours, theirs) in enumerate(zip(seen, found, strict=True)):
            # As text, so that true is not taken for 1.
            assert json.dumps(ours) == json.dumps(theirs), (name, number, ours, theirs)
    return tally


def generated(kind, seeds):
    for seed in seeds:
        try:
            yield f"{kind} {seed}", games.load_text(KINDS[kind](seed))
        except rulespec.RulesError:
            continue


if __name__ == "__main__":
    for kind in KINDS:
        with tempfile.TemporaryDirectory() as scratch:
            print(kind, dict(agree(generated(kind, range(*map(int, sys.argv[1:]))), scratch)), flush=True)
