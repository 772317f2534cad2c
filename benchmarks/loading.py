"""Loading grows in proportion to the file, and a file past a limit is refused quickly in little memory.

Each figure is from a new process. The refusals run under a cap on memory, where the system has one.
"""

import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from rulespec.syntax import tree as t  # noqa: E402
from rulespec.syntax.parser import parse  # noqa: E402
from tests.lower.excesses import HEAD, QUICK, SLOW  # noqa: E402

CAP = 1_000_000_000
LOAD = f"""
import sys, time
try:
    import resource
    resource.setrlimit(resource.RLIMIT_AS, ({CAP}, {CAP}))
except (ImportError, ValueError):
    resource = None
from rulespec.loading import load
from rulespec.errors import RulesError
load("craps")
start, outcome = time.process_time(), "loaded"
try:
    load(sys.argv[1])
except RulesError as refusal:
    outcome = refusal.problems[0].code
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss if resource else 0
print(time.process_time() - start, peak / (2**20 if sys.platform == "darwin" else 2**10), outcome)
"""


def load(path):
    """CPU seconds, peak megabytes and how it ended."""
    done = subprocess.run([sys.executable, "-c", LOAD, path], capture_output=True, text=True, check=True)
    seconds, megabytes, outcome = done.stdout.split()
    return float(seconds), float(megabytes), outcome


def several_times(text, copies):
    """One game that holds this one several times over, each time under new names."""
    items = parse(text, "").items
    names = {item.name.text for item in items if isinstance(item, t.Named)} - {"setup", "finish"}
    names |= {value.text for item in items for enum in t.enums(item) for value in enum.values}
    word = re.compile(rf"\b({'|'.join(names)})\b")
    body = (
        text.split("\n", 1)[1].replace("setup:", "step set_up_NAME:").replace("finish when", "def end_NAME =")
    )
    more = (word.sub(rf"\1_{n}", body).replace("_NAME", f"_{n}") for n in range(1, copies))
    return "".join([text, *more])


def wall(*words):
    times = []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run([sys.executable, *words], capture_output=True, check=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main(folder):
    print("Starting, in seconds of wall clock (median of 5)")
    print(f"  {wall('-c', 'pass'):6.2f}  Python alone (the baseline)")
    print(f"  {wall('-m', 'rulespec', '--help'):6.2f}  rulespec --help (at most 0.3)")
    both = "import rulespec.cli.main; rulespec.load('pachisi')"
    print(f"  {wall('-c', both):6.2f}  start, and load the library's Pachisi")

    print("\nLoading, in seconds of CPU (best of 3)")
    text = (ROOT / "tests" / "rules" / "pachisi.rules").read_text(encoding="utf-8")
    base = None
    for copies in (1, 10, 50):
        path = folder / f"pachisi_{copies}.rules"
        path.write_text(several_times(text, copies), encoding="utf-8")
        seconds, _, outcome = min(load(path) for _ in range(3))
        base = base or seconds
        what = f"{copies:>2} x Pachisi, {path.stat().st_size:>7,} bytes"
        print(f"  {seconds:6.2f}  {what}: {seconds / base:.1f} x the time, {outcome}")

    print(
        f"\nRefusing {len(QUICK | SLOW)} files that are each past a limit, under a cap of {CAP // 10**6} MB"
    )
    found = {}
    for name, (_, text) in (QUICK | SLOW).items():
        (folder / "excess.rules").write_text(HEAD + text, encoding="utf-8")
        found[name] = load(folder / "excess.rules")
    for name, (seconds, megabytes, _) in sorted(found.items(), key=lambda pair: -pair[1][0])[:5]:
        print(f"  {seconds:6.2f} s  {megabytes:4.0f} MB  {name}")
    print(f"  most memory: {max(megabytes for _, megabytes, _ in found.values()):.0f} MB")
    missed = [name for name, (_, _, outcome) in found.items() if outcome != "past-limit"]
    print(f"  not refused: {', '.join(missed) or 'none'}")
    return 1 if missed else 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
