"""The speed and memory of `simulate`, beside the same games written separately in C.

Speeds on one core are by CPU time, and the best of three runs, taken in turn with the C. Two cores are
by the wall clock, so they need a quiet machine. The C needs gcc.
"""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import rulespec
from rulespec.link.migration import earlier_options
from rulespec.native.compiled import CompiledPlan
from rulespec.runtime.autoplay import Plan
from rulespec.simulation.monte_carlo import simulate
from rulespec.workers import cores

HERE = Path(__file__).resolve().parent
PLAIN = HERE.parent / "tests" / "rules"
# The least share of the C's speed. The library's games have more results than the C.
LEAST = {"plain": 0.9, "library": 0.8}
# Each game, the C that plays it, and how many games to time.
RACES = [
    ("bunko", ["bunko"], 40_000),
    ("wipe_out", ["bunko", 3, 0, 1], 40_000),
    ("pachisi", ["pachisi"], 12_000),
    ("printable", ["pachisi", 6, 1, 1], 12_000),
]
PEAK = """
import resource, sys
import rulespec
from rulespec.simulation.monte_carlo import simulate
simulate(rulespec.load(sys.argv[1]), games=int(sys.argv[2]))
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


def verdict(met):
    return "met" if met else "MISSED"


def timed(rules, **settings):
    """Games a second of CPU, and the simulation. Compiling is left out, as it is for the C."""
    marks = []
    found = simulate(rules, jobs=1, progress=lambda _: marks.append(time.process_time()), **settings)
    # The second mark follows the first game.
    return (found.games - 1) / (time.process_time() - marks[1]), found


def against_the_c(folder):
    for name in ("bunko", "pachisi"):
        subprocess.run(
            ["gcc", "-O2", HERE / "baselines" / f"{name}.c", "-o", folder / name, "-lm"], check=True
        )
    print("One core, in games a second. Apart: the gap between the mean lengths, in standard errors.")
    print(f"  {'':<22}{'rulespec':>9}{'the C':>9}{'share':>7}{'apart':>7}")
    for name, (program, *args), games in RACES:
        # The C plays the library's first edition.
        library = rulespec.load(name, options=earlier_options(name, [], 1))
        loaded = {"plain": rulespec.load(PLAIN / f"{name}.rules"), "library": library}
        ours, theirs = {kind: [] for kind in loaded}, []
        for _ in range(3):
            theirs.append(json.loads(subprocess.check_output([folder / program, *map(str, [games, *args])])))
            for kind, rules in loaded.items():
                ours[kind].append(timed(rules, games=games))
        best, (mean, stderr) = max(run["games_per_second"] for run in theirs), theirs[0]["steps"]
        for kind, runs in ours.items():
            speed, found = max(runs, key=lambda run: run[0])
            least = LEAST[kind]
            apart = abs(found.steps.mean - mean) / math.hypot(found.steps.stderr, stderr)
            print(
                f"  {f'{name}, {kind}':<22}{speed:>9,.0f}{best:>9,.0f}{speed / best:>7.2f}{apart:>7.1f}"
                f"   at least {least:g}: {verdict(speed / best >= least and apart < 4)}"
            )


def with_limits_on_moves():
    print("\nPachisi with a `forbid` and a `must`, against Pachisi alone, in steps a second on one core")
    both = rulespec.load("pachisi", ["opening_truce", "forced_capture"]), rulespec.load("pachisi")
    runs = [[timed(rules, games=4000) for rules in both] for _ in range(3)]
    limited, alone = (
        max(speed * found.steps.mean for speed, found in each) for each in zip(*runs, strict=True)
    )
    share = limited / alone
    print(f"  {limited:>12,.0f}{alone:>12,.0f}{share:>7.2f}   at least 0.1: {verdict(share >= 0.1)}")


def on_two_cores():
    print("\nTwo cores against one, in games a second")
    for name, games in (("bunko", 100_000), ("pachisi", 30_000)):
        rules = rulespec.load(name)
        runs = [
            [games / simulate(rules, games=games, jobs=jobs).seconds for jobs in (1, 2)] for _ in range(2)
        ]
        one, two = map(max, zip(*runs, strict=True))
        print(
            f"  {name:<10}{two:>9,.0f}{one:>9,.0f}{two / one:>7.2f}"
            f"   at least 1.8: {verdict(two / one >= 1.8)}"
        )


def compiling():
    print("\nCompiling, in seconds of CPU: at first, and from the cache")
    for name in ("bunko", "pachisi"):
        times = []
        for _ in range(2):
            plan, started = Plan(rulespec.load(name).game), time.process_time()
            CompiledPlan(plan)
            times.append(time.process_time() - started)
        print(f"  {name:<10}{times[0]:>9.2f}{times[1]:>9.2f}   under 2: {verdict(times[0] < 2)}")


def memory():
    """A new process inherits its parent's peak, so this must run before the parent has grown."""
    print("Peak memory of a new process, in MB")
    for name, counts in (("bunko", (1, 40_000, 400_000)), ("craps", (1, 2_000_000, 50_000_000))):
        # The first run only fills the cache.
        _, few, many = (
            float(subprocess.check_output([sys.executable, "-c", PEAK, name, str(n)])) for n in counts
        )
        print(
            f"  {name:<10}{few:>5.0f} for {counts[1]:,} games, {many:.0f} for {counts[2]:,}"
            f"   does not grow: {verdict(many < 1.15 * few)}"
        )


def interpreting():
    print("\nThe interpreter on one core, in steps a second")
    for name, games, least in (("bunko", 100, 20_000), ("pachisi", 20, None)):
        speed, found = timed(rulespec.load(name), games=games, engine="interpreter")
        speed *= found.steps.mean
        print(
            f"  {name:<10}{speed:>9,.0f}"
            + (f"   at least {least:,}: {verdict(speed >= least)}" if least else "")
        )


def main(folder):
    os.environ["RULESPEC_CACHE"] = str(folder / "cache")
    if os.name == "posix":
        memory()
    os.environ["RULESPEC_CACHE"] = str(folder / "empty cache")
    compiling()
    print()
    if shutil.which("gcc"):
        against_the_c(folder)
    else:
        print("There is no gcc, so the C is left out.")
    with_limits_on_moves()
    if cores() > 1:
        on_two_cores()
    interpreting()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
