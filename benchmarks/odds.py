"""Times `rulespec odds` on a race game with 1.4 million states, beside Storm and the plain interpreter.

    python benchmarks/odds.py [--storm PYTHON]

Storm takes part if this Python, or the one named, has stormpy. Each run is a process of its own on one
thread, and its time includes starting up.
"""

import argparse
import importlib.util
import json
import os
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).parent
FULL, SMALL = 29, 14
SHARE_OF_STORM, MEGABYTES = 0.5, 1000

# Runs a script or module, then reports its own peak memory where the system can tell.
MEASURED = """
import atexit, runpy, sys
def report():
    try:
        import resource
    except ImportError:
        return
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10))
atexit.register(report)
del sys.argv[0]
(runpy.run_path if sys.argv[0].endswith(".py") else runpy.run_module)(sys.argv[0], run_name="__main__")
"""


def measure(python, *words):
    """The JSON that a run prints, its seconds, its CPU seconds and its megabytes."""
    threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    start, before = time.perf_counter(), os.times()
    command = [python, "-c", MEASURED, *map(str, words)]
    out = subprocess.run(
        command, stdout=subprocess.PIPE, text=True, check=True, env=os.environ | threads
    ).stdout
    seconds, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])
    *_, last = lines = out.splitlines()
    found = json.loads(next(line for line in lines if line.startswith("{")))
    return found, seconds, cpu, int(last) if last.isdigit() else None


def show(name, states, wins, steps, error, seconds, cpu, megabytes):
    print(
        f"{name:<28}{states:>10,}{seconds:>9.1f}{cpu:>7.1f}{megabytes or '?':>7}"
        f"{wins:>17.12f}{steps:>17.11f}{error:>9}",
        flush=True,
    )


def verdict(met):
    return "met" if met else "MISSED"


def ours(name, *words):
    found, *cost = measure(sys.executable, *words)
    figures = found["results"]["winner[1]"], found["steps"]
    error = max(figure["error"] for figure in figures)
    show(name, found["states"], *(figure["mean"] for figure in figures), f"{error:.0e}", *cost)
    return found["states"], figures[0]["mean"], *cost


def solve_with(engine):
    import rulespec
    from rulespec.markov.exact import work_out

    rules = rulespec.load(HERE / "race.rules", options={"home": SMALL})
    print(json.dumps(work_out(rules, engine=engine, fractions=False).to_json()))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--storm", metavar="PYTHON", help="a Python that has stormpy")
    parser.add_argument("--engine", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.engine:
        return solve_with(args.engine)

    print(
        f"{'':<28}{'states':>10}{'seconds':>9}{'CPU':>7}{'MB':>7}{'winner[1]':>17}{'steps':>17}{'error':>9}"
    )
    plain = ours("short track, interpreter", __file__, "--engine", "interpreter")
    quick = ours("short track, odds", __file__, "--engine", "either")
    command = ["rulespec", "odds", HERE / "race.rules", "--set", f"home={FULL}", "--json"]
    states, wins, seconds, _, megabytes = ours("full track, odds", *command)
    agree = plain[0] == quick[0] and abs(plain[1] - quick[1]) < 1e-9

    if storm := args.storm or (importlib.util.find_spec("stormpy") and sys.executable):
        model = HERE / "baselines" / "storm.py", HERE / "baselines" / "race.prism", f"home={FULL}"
        found, *cost = measure(storm, *model, 'P=? [F "winner_1"]', 'R{"steps"}=? [F "finished"]')
        show("full track, Storm", found["states"], *map(float, found["answers"]), "-", *cost)
        agree &= found["states"] == states and abs(float(found["answers"][0]) - wins) < 1e-5
        share = seconds / cost[0]
        print(f"Against Storm: {share:.2f}; at most {SHARE_OF_STORM}: {verdict(share <= SHARE_OF_STORM)}.")
    else:
        print("Storm is left out: install stormpy, or name a Python that has it with --storm.")

    if megabytes:
        print(f"Memory under {MEGABYTES:,} MB: {verdict(megabytes < MEGABYTES)}.")
    return None if agree else "The answers DISAGREE."


if __name__ == "__main__":
    sys.exit(main())
