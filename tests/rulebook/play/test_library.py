"""Every library game and house rule loads and plays. A real evening under any of them is accepted on sheets.

With `RULESPEC_MORE=FOLDER` the same goes for each rules file in that folder.
"""

import json
import os
import shutil
from pathlib import Path

import pytest

import rulespec
from rulespec.ir import types
from rulespec.link.files import library
from rulespec.rulebook.document import Page
from rulespec.rulebook.play import identity, page
from rulespec.rulebook.play.players import Players
from rulespec.rulebook.play.tallies import Tallies
from tests.rulebook.conftest import untried
from tests.rulebook.play.phone import SEEDED

MORE = sorted(Path(os.environ["RULESPEC_MORE"]).rglob("*.rules")) if "RULESPEC_MORE" in os.environ else []
FILES = MORE or list(library().values())
# It taps a piece and a square where it can, and else presses the first button.
PLAY = """count => {
    const tap = (mark) => {
        const {x, y, width, height} = mark.getBoundingClientRect();
        const where = {clientX: x + width / 2, clientY: y + height / 2, bubbles: true};
        mark.dispatchEvent(new MouseEvent("click", where));
    };
    for (let n = 0; n < count; n++) {
        const ways = [".next .moves button", ".target", ".ready", ".next form button"];
        const next = ways.map(each => document.querySelector(each)).find(Boolean);
        document.querySelectorAll(".next [type=checkbox]")[n % 5]?.click();
        if (next?.matches("button")) next.click();
        else if (next) tap(next);
    }
}"""


def scored(rules, seed):
    """The records of an evening that the interpreter has played roll by roll, and its results."""
    session, sheet = rulespec.start(rules, seed), rules.scoresheet("at_the_bell")
    asked, game = Tallies(rules, sheet, Players(rules)).asked, rules.game
    may_overrule = any(not Tallies(rules, sheet, Players(rules)).binds(each) for each in sheet.expectations)
    records, start = [session.last.to_json()], None
    while not session.finished:
        session.auto()
        step = session.last
        if step.action in sheet.actions:
            start = start or step.before
            continue
        if start and step.action is sheet.until:
            entered = {
                game.cell_names[n]: types.to_json(step.before[n] - start[n] * each.adds, each.variable.type)
                for each in asked
                for n in each.variable.cells
            }
            records, start = (
                [*records, {"sheet": sheet.name, "entered": entered, "anyway": may_overrule}],
                None,
            )
        records += [step.to_json()] * bool(not start and (step.draws or step.action.by))
    return records, session.results


@pytest.mark.parametrize("part", range(4))
def test_each_loads_and_plays(part, site, phone, tmp_path):
    shutil.copytree(Path(site("craps")[0].removeprefix("file://")).parent, tmp_path / "site")
    tab = phone((tmp_path / "site" / "play.html").as_uri())
    tab.page.add_init_script(SEEDED)
    for path in FILES[part::4]:
        rules = rulespec.load(path)
        script = page.script(rules, untried(rules), Page("index.md", "", "", ()))
        (tmp_path / "site" / "game.js").write_text(script, encoding="utf-8")
        tab.store()
        tab.page.evaluate("localStorage.clear()")
        tab.page.reload()
        tab.page.evaluate(PLAY, 25)
        (kept,) = (text for key, text in tab.store().items() if key.endswith(" game 1"))
        trace = json.loads(kept) | {"game": str(path)}
        session = rulespec.replay(trace)
        assert session.steps >= 6 or session.finished, path
        assert not tab.has(".flaws, .failure"), (path, tab.text())
        if "at_the_bell" in rules.symbols:
            records, results = scored(rules, part)
            evening = identity.header(rules) | {"evening": 1, "records": records}
            (tmp_path / "evening.json").write_text(json.dumps(evening))
            tab.page.evaluate("""document.querySelector('[data-key="tab score"]').click()""")
            tab.page.locator("input[type=file]").set_input_files(tmp_path / "evening.json")
            tab.page.wait_for_selector(".outcome, .objection, .asking")
            winners = [
                f"Player {key[7:-1]}" for key, won in results.items() if key.startswith("winner[") and won
            ]
            shown = tab.has(".prizes") and tab.text(".prizes dl div:has(dt:text-is('Winner')) dd")
            assert shown and shown.replace(" and ", ", ") == ", ".join(winners), (path, tab.text())
