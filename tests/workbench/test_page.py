"""The workbench in a browser."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect as soon

import rulespec
from tests.rulebook.play.test_playing import AXE
from tests.workbench.running import COMMAND, workbench

ROOT = Path(__file__).parents[2]
SMALL = 'variant "Ours" of craps\n'
soon.set_options(timeout=120_000)


def press(tab, name):
    tab.get_by_role("button", name=name).first.click()


def opened(tab, server, folder, text=SMALL, step="Write"):
    (folder / "ours.rules").write_text(text)
    tab.goto(server.address)
    press(tab, "ours.rules")
    press(tab, step)
    return tab.get_by_label("Your rules")


def is_accessible(tab):
    """In both themes. The frames hold the book and the play page, which have tests of their own."""
    for theme in ("dark", "light") if AXE.exists() else ():
        tab.emulate_media(color_scheme=theme)
        tab.evaluate(AXE.read_text(encoding="utf-8"))
        found = tab.evaluate("axe.run({iframes: false})")["violations"]
        assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []
    return True


@pytest.fixture
def installed(tmp_path):
    """How to run rulespec from its wheel. `RULESPEC_INSTALLED` may name a command that pip has installed."""
    if "RULESPEC_INSTALLED" in os.environ:
        return {"command": [os.environ["RULESPEC_INSTALLED"]], "env": os.environ | {"PYTHONPATH": ""}}
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path / "dist", ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next((tmp_path / "dist").glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "packages")
    env = os.environ | {"PYTHONPATH": str(tmp_path / "packages")}
    where = [sys.executable, "-c", "import rulespec; print(rulespec.__file__)"]
    assert subprocess.check_output(where, env=env, cwd=tmp_path, text=True).startswith(str(tmp_path))
    return {"command": COMMAND, "env": env}


@pytest.mark.skipif(
    not shutil.which("pdftotext") and not os.environ.get("CI"), reason="there is no pdftotext"
)
def test_a_new_user_goes_from_an_empty_folder_to_a_pdf(tab, folder, installed, tmp_path):
    with workbench(folder, **installed) as (_, address):
        tab.goto(address)
        tab.get_by_label("What do you call").fill("Friday Bunko")
        assert is_accessible(tab)
        press(tab, "Start")

        for title in ("The ladder", "A ghost player", "Baby Bunkos"):
            tab.get_by_role("checkbox", name=title).check()
        tab.get_by_label("Search the house rules").fill("POT")
        tab.locator('[data-key="rule buy_in"]').check()
        tab.get_by_label("Search the house rules").fill("")
        soon(tab.locator("#about-losers_move")).to_contain_text("Clashes with “The ladder”.")
        tab.get_by_label("What each player pays").fill("8")
        tab.keyboard.press("Tab")
        soon(tab.get_by_role("button", name="Back to the usual")).to_be_visible()
        assert is_accessible(tab)
        ticked = 'variant "Friday Bunko" of bunko with ladder, ghost, baby_bunkos, buy_in\n\nset buy_in = 8\n'
        assert (folder / "friday_bunko.rules").read_text() == ticked

        press(tab, "Write")
        editor = tab.get_by_label("Your rules")
        editor.press("Control+End")
        tab.keyboard.type("\nextend table worth:\n> Three sixes score 10.\ncase three_sixes when trip")
        soon(tab.get_by_role("option").first).to_contain_text("triple")
        tab.keyboard.press("Tab")
        tab.keyboard.type("(d) and d[1] == 6 and targt != 6: 10")
        soon(tab.locator(".problems")).to_contain_text("Did you mean target?")
        assert tab.locator(".marked").all_inner_texts() == ["targt"] and is_accessible(tab)
        editor.fill(editor.input_value().replace("targt", "target"))

        press(tab, "Check")
        soon(tab.locator(".trouble.fails h3")).to_contain_text("never give two different answers")
        press(tab, "Step through it")
        play = tab.frame_locator("iframe")
        play.get_by_role("button", name="Next step").click()
        soon(play.locator(".flaws")).to_contain_text("gives 5 but case `three_sixes` gives 10")
        assert play.locator(".frame svg").is_visible() and is_accessible(tab)
        press(tab, "Keep it as an example")
        soon(tab.locator(".notice")).to_contain_text("now an example")

        press(tab, "Write")
        editor.fill(
            editor.input_value().replace("three_sixes when", "three_sixes overrides three_alike when")
        )
        editor.press("Control+s")
        press(tab, "Check")
        soon(tab.locator("nav .badge")).to_have_text("all hold")
        soon(tab.locator(".verdicts li", has_text="two different answers").locator("b")).to_have_text(
            "Proved"
        )

        press(tab, "Compare")
        soon(tab.locator("h3", has_text="Length")).to_contain_text("Really shorter")
        rules = rulespec.load(folder / "friday_bunko.rules")
        assert "the_case_of_tables_agree" in rules.names("example")
        minutes = round(rulespec.simulate(rules).results["minutes"].mean)
        assert f"Yours: about {minutes} minutes" in tab.locator(".lengths").first.inner_text()
        assert is_accessible(tab)

        press(tab, "Publish")
        soon(tab.frame_locator("iframe").locator("main")).to_contain_text("Three sixes score 10.")
        with tab.expect_download() as download:
            tab.get_by_role("link", name="The rulebook (PDF)").click()
        download.value.save_as(tmp_path / "book.pdf")
        press(tab, "The play page")
        tab.frame_locator("iframe").get_by_role("button", name="Take a roll").click()
        assert is_accessible(tab)
    text = subprocess.check_output(["pdftotext", tmp_path / "book.pdf", "-"], text=True)
    assert "Friday Bunko" in text and "Three sixes score 10." in text and "Draft" not in text
    assert os.listdir(folder) == ["friday_bunko.rules"]


def test_a_verdict_for_older_text_is_never_shown(tab, server, folder):
    editor = opened(tab, server, folder)
    badge = tab.locator("nav .badge")
    soon(badge).to_have_text("all hold")
    editor.fill(SMALL + "invariant no_point: point == 0\n")
    assert badge.inner_text() != "all hold"
    soon(badge).to_have_text("1 fails")
    press(tab, "Check")
    press(tab, "Step through it")
    (folder / "craps.rules").write_text('game "Hers"\nstate point: 0..0\nfinish when true\n')
    soon(badge).to_have_text("all hold")
    assert not tab.locator(".trouble, iframe").count()


def test_unsaved_text_survives_a_reload_and_a_change_on_disk_is_asked_about(tab, server, folder):
    editor, path = opened(tab, server, folder), folder / "ours.rules"
    path.write_text(theirs := SMALL + "# theirs\n")
    soon(editor).to_have_value(theirs)
    editor.fill(mine := theirs + "# mine\n")
    tab.reload()
    soon(editor).to_have_value(mine)
    path.write_text(later := SMALL + "# later\n")
    editor.press("Control+s")
    soon(tab.locator(".notice")).to_contain_text("Nothing has been overwritten")
    tab.reload()
    soon(tab.locator(".notice")).to_contain_text("Nothing has been overwritten")
    assert path.read_text() == later and editor.input_value() == mine
    press(tab, "Keep both")
    soon(tab.locator(".saved")).to_have_text("ours_2.rules: saved")
    assert (path.read_text(), (folder / "ours_2.rules").read_text()) == (later, mine)


def test_a_setting_that_is_being_typed_outlasts_the_verdicts(tab, server, folder):
    opened(
        tab, server, folder, 'variant "Ours" of tic_tac_toe\noption size: 1..99 = 3\ninvariant i: size > 0\n'
    )
    tab.get_by_label("Your rules").press("Control+End")
    tab.keyboard.type("\n")
    press(tab, "Choose")
    (box := tab.get_by_label("Size")).fill("100")
    soon(tab.locator("nav .badge")).to_have_text("all hold")
    assert box.input_value() == "100"
    box.press("Enter")
    soon(tab.locator(".option .notice")).to_contain_text("1..99")
    assert box.input_value() == "3"


def test_it_is_used_by_keyboard_and_text_stays_text(tab, server, folder):
    def reach(key):
        for _ in range(80):
            if tab.evaluate("document.activeElement.dataset.key ?? document.activeElement.tagName") == key:
                return
            tab.keyboard.press("Tab")
        pytest.fail(f"Tab does not reach {key}")

    tab.goto(server.address)
    soon(tab.get_by_role("radio").first).to_be_visible()
    reach("title")
    tab.keyboard.type("<img src=x>\n")
    soon(tab.locator("h1")).to_have_text("<img src=x>")
    soon(tab.locator(".choice").first).to_be_visible()
    reach("rule short_round")
    tab.keyboard.press("Space")
    soon(tab.locator("[aria-busy=false]")).to_contain_text("Ticked: ")
    assert tab.evaluate("document.activeElement.dataset.key") == "rule short_round"
    tab.get_by_role("button", name="Write").press("Enter")
    soon(tab.locator("summary").first).to_be_visible()
    reach("TEXTAREA")
    for key in ("Escape", "Tab", "Enter", "Tab", "Enter"):
        tab.keyboard.press(key)
    editor = tab.get_by_label("Your rules")
    soon(editor).to_be_focused()
    assert "with short_round\n\n> Three sixes" in editor.input_value() and not tab.locator("img").count()
    tab.keyboard.press("Control+z")
    assert editor.input_value() == 'variant "<img src=x>" of bunko with short_round\n'
