"""The workbench shows its first page within 3 s, and an error within half a second of typing.

The first page is timed from the start of the command, with an empty cache, until the games can be chosen. Its
baseline is `python -m http.server` and a page of one line. An error is timed from the last key until it is on
the page, and each is typed while the checks of the sound text are running. Its baseline is loading that text.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

import rulespec

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.rulebook.play.phone import CHROMIUM
from tests.workbench.running import workbench

RUNS, ERRORS = 3, 10
FILES = {
    "Bunko": 'variant "A" of bunko with ladder, ghost, baby_bunkos, buy_in\n',
    "Pachisi": 'variant "A" of pachisi with teams, bounce_back, forced_capture, six_cowries\n',
}
# It gives the seconds from the last key until some words are among the problems.
TIMER = """words => {
    let last;
    addEventListener("input", ({timeStamp}) => (last = timeStamp), true);
    window.shown = new Promise((done) => new MutationObserver((_, watching) => {
        if (!document.querySelector(".problems")?.textContent.includes(words)) return;
        watching.disconnect();
        requestAnimationFrame(() => done((performance.now() - last) / 1000));
    }).observe(document.body, {childList: true, subtree: true}));
}"""


def first_page(page, folder, cache):
    start = time.perf_counter()
    with workbench(folder, env=os.environ | {"RULESPEC_CACHE": str(cache)}) as (_, address):
        page.goto(address)
        page.wait_for_selector(".card")
        return time.perf_counter() - start


def bare_page(page, folder):
    start, command = time.perf_counter(), [sys.executable, "-u", "-m", "http.server", "-b", "127.0.0.1", "0"]
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as it:
        page.goto(it.stdout.readline().split("(")[1].split(")")[0])
        it.terminate()
    return time.perf_counter() - start


def errors(page, folder, text):
    (path := folder / "ours.rules").write_text(text)
    with workbench(folder, path.name) as (_, address):
        page.goto(address)
        page.get_by_role("button", name="Write").click()
        editor, found = page.get_by_label("Your rules"), []
        for number in range(ERRORS):
            editor.fill(f"{text}def mine = {number}")
            page.wait_for_timeout(2000)
            page.evaluate(TIMER, "no mistyped in")
            page.keyboard.type(" + mistyped", delay=120)
            found.append(page.evaluate("shown"))
    loads = []
    for _ in range(RUNS):
        start = time.perf_counter()
        rulespec.load(path)
        loads.append(time.perf_counter() - start)
    return found, statistics.median(loads)


def row(name, figures, baseline, target):
    met = "yes" if max(figures) < target else "NO"
    times = f"{statistics.median(figures):8.2f}{max(figures):8.2f}{baseline:10.2f}"
    print(f"{name:<34}{times}   under {target} s: {met}", flush=True)


def main():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        (folder := Path(scratch, "club")).mkdir()
        os.environ["RULESPEC_CACHE"] = str(Path(scratch, "cache"))
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        print(f"{'Seconds':<34}{'median':>8}{'worst':>8}{'baseline':>10}")
        bare = statistics.median(bare_page(page, folder) for _ in range(RUNS))
        row("First page", [first_page(page, folder, Path(scratch, str(run))) for run in range(RUNS)], bare, 3)
        for name, text in FILES.items():
            row(f"An error, {name} with four rules", *errors(page, folder, text), 0.5)


if __name__ == "__main__":
    main()
