"""Has Storm solve `export --to prism` in exact arithmetic, and holds each fraction to that of `odds`.

python -m tools.ask_storm PYTHON_WITH_STORMPY [--generated N]
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from fractions import Fraction
from pathlib import Path

import rulespec
from rulespec.markov.exact import odds
from tests.generated.games import game_from_seed, load_text

ROOT = Path(__file__).parents[1]


def expected(found, text):
    """Each sum of properties, and its value. Storm's are over all plays, and ours over those that finish."""
    finish = 1 - found.unfinished.exact
    yield {'P=? [F "finished"]': 1}, finish
    for name in ("stuck", "clash", "fault"):
        yield {f'P=? [F "{name}"]': 1}, found.stops[name].chance.exact if name in found.stops else 0
    if found.always_finishes:
        yield {'R{"steps"}=? [F "finished"]': 1}, found.steps.exact
    names = re.findall(r"^  (\w+) : .* // result ", text, re.MULTILINE)
    for name, figure in zip(names, found.results.values(), strict=True):
        value = figure.exact * finish if figure else 0
        if f'label "{name}"' in text:
            yield {f'P=? [F "{name}"]': 1}, value
        elif "endless" not in found.stops:
            signs = {name: 1} if f'rewards "{name}"' in text else {f"{name}_plus": 1, f"{name}_minus": -1}
            yield {f'R{{"{reward}"}}=? [F "stopped"]': sign for reward, sign in signs.items()}, value


def compare(python, rules, path):
    """How many figures agree and how many differ. A game too large for fractions has none."""
    try:
        found = odds(rules, max_states=6000)
    except rulespec.RulesError:
        return Counter(["games too large"])
    if any(figure and figure.exact is None for figure in (found.steps, found.unfinished)):
        return Counter(["games too large"])
    path.write_text(text := rulespec.export(rules, "prism").text, encoding="utf-8")
    sums = list(expected(found, text))
    asked = [each for terms, _ in sums for each in terms]
    command = [python, ROOT / "benchmarks" / "baselines" / "storm.py", path, "", *asked, "--exact"]
    out = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    answers = dict(zip(asked, json.loads(out.splitlines()[-1])["answers"], strict=True))
    same = (sum(Fraction(answers[each]) * n for each, n in terms.items()) == value for terms, value in sums)
    return Counter(["games", *("figures agree" if agrees else "figures DIFFER" for agrees in same)])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("python", help="a Python that has stormpy")
    parser.add_argument("--generated", type=int, default=40, metavar="N", help="how many generated games")
    args = parser.parse_args()
    games = {name: rulespec.load(name) for name in ("craps", "tic_tac_toe")}
    games["race"] = rulespec.load(ROOT / "benchmarks" / "race.rules", options={"home": 4})
    games |= {f"seed {seed}": load_text(game_from_seed(seed)) for seed in range(args.generated)}
    total = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for name, rules in games.items():
            total += (tally := compare(args.python, rules, Path(folder) / "game.prism"))
            print(f"{name}: {dict(tally)}", flush=True)
    print(f"In all: {dict(total)}")
    return "figures DIFFER" in total


if __name__ == "__main__":
    sys.exit(main())
