"""Learning by playing, and settling disputes, on a phone."""

import json
from pathlib import Path

import pytest

import rulespec
from rulespec.checking.run import check
from rulespec.rulebook import publish
from tests.rulebook.play.phone import SEEDED

AXE = Path(__file__).parents[3] / "node_modules" / "axe-core" / "axe.min.js"


def seeded(phone, address):
    tab = phone(address)
    tab.page.add_init_script(SEEDED)
    tab.page.reload()
    return tab


def example(site, phone, name, game="pachisi", *variants):
    return phone(f"{site(game, *variants)[0]}?example={name}")


def test_tic_tac_toe_is_played_to_the_end_by_tapping(site, phone, cli, tmp_path):
    tab = phone(site("tic_tac_toe")[0])
    for column, row in [(1, 1), (2, 1), (2, 2), (3, 1)]:
        tab.tap_square(column, row)
    tab.tap_square(1, 1)
    assert "Not allowed" in tab.text(".objection") and "any empty square" in tab.text(".objection")
    tab.tap_square(3, 3)
    assert tab.text(".status") == "The game is over." and tab.text("dl") == "Winner Player 1"
    assert tab.text(".story li") == "Player 1 marks row 3, column 3. Rule: Place"
    assert tab.page.locator(".story a").first.get_attribute("href") == "index.html#playing"
    tab.save(tmp_path / "game.json")
    told = json.loads(cli("replay", tmp_path / "game.json", "--json")[1])
    assert told["results"] == {"winner[1]": True, "winner[2]": False}


def test_pachisi_is_played_to_the_end_by_tapping(site, phone, tmp_path):
    tab = seeded(phone, site("pachisi", players=2)[0])
    taps = 0
    while tab.play_on():
        taps += 1
        assert taps < 3000
    tab.save(tmp_path / "game.json")
    session = rulespec.replay(tmp_path / "game.json")
    assert session.finished and session.steps > taps > 60
    assert tab.text("dl") == f"Winner Player {1 if session.results['winner[1]'] else 2}"


def test_a_piece_shows_just_the_squares_that_it_may_go_to(site, phone):
    tab = example(site, phone, "one_rival_is_taken_and_one_is_safe")
    assert tab.page.locator(".ready").count() == 1 and not tab.has(".target")
    assert tab.text(".status").startswith("Player 1 (red) to play.")
    tab.tap(".ready")
    assert tab.page.locator(".target").count() == 3
    tab.tap(".target", 1)
    assert tab.text(".story li").startswith("Red moves piece 1 on by 2 squares. Green is taken")


def test_two_moves_to_one_square_are_told_apart(site, phone):
    tab = example(site, phone, "a_double_moving_as_one_gets_past")
    tab.tap(".ready")
    tab.tap(".target")
    assert "Which move do you mean?" in tab.text(".status")
    tab.press("Red moves the double one square.")
    assert tab.text(".story li").startswith("Red moves the double one square.")


def test_a_move_that_is_not_allowed_quotes_the_rule(site, phone):
    tab = example(site, phone, "a_double_bars_the_way")
    tab.tap(".ready")
    tab.tap_square(7, -1)
    assert tab.text(".objection").startswith(
        "Not allowed: Red moves piece 1 on by 3 squares. Two pieces of one side on a square are a double"
    )
    assert tab.page.locator(".objection a").get_attribute("href") == "index.html#doubles"
    assert not tab.has(".story")


def test_boards_that_were_written_with_no_thought_of_tapping(site, phone, tmp_path):
    def moves(name, *squares):
        tab = phone(site(Path(__file__).with_name("boards") / f"{name}.rules")[0])
        for square in squares:
            tab.tap_square(*square)
        return tab, [(step["action"], *step["args"]) for step in tab.save(tmp_path / "t.json")["steps"][1:]]

    tab, made = moves("draughts", (3, 5), (4, 4), (2, 2), (3, 3), (4, 4), (2, 2), (4, 2), (1, 4))
    assert made == [("slide", 5, 3, 4, 4), ("slide", 2, 2, 3, 3), ("jump", 4, 4, 2, 2)]
    assert "r 2, c 4, r2 4, c2 1" in tab.text(".objection")
    assert moves("four", (3, 6), (3, 1), (3, 6), (7, 2))[1] == [("drop", 3), ("drop", 3), ("drop", 7)]
    assert moves("sow", (3, 2), (1, 1))[1] == [("sow", 3), ("sow", 8)]


def test_forbid_and_must_are_quoted(site, phone, write):
    path = write(
        """
        game "Steps"
        state at: 0..9
        move go(n: 1..3) by 1:
            when at + n <= 9
            at += n
        > Nobody stops on two.
        forbid two: at == 2
        > Stop on three if you can.
        must three: at == 3
        finish when at == 9
        """
    )
    tab = phone(site(path)[0])
    tab.unfold("Is this move allowed?")
    for n, words in [
        ("2", "Nobody stops on two."),
        ("1", "Stop on three if you can."),
        ("3", "Allowed: Go (3)"),
    ]:
        tab.page.locator('[name="argument 0"]').fill(n)
        tab.press("Ask")
        assert words in tab.text(".objection")
    tab.press("Make this move")
    assert tab.text(".story li") == "Go (3). At → 3. Rule: Go"


def test_each_example_of_the_book_opens_and_is_stepped_through(site, phone, tmp_path):
    address, rules = site("pachisi")
    tab = phone(address.replace("play.html", "index.html"))
    links = tab.page.locator(".example a", has_text="Play from this position")
    assert links.count() == tab.page.locator(".example").count() > 5
    links.first.tap()
    for name in rules.names("example")[1:]:
        tab.box("Worked examples").select_option(name)
        while tab.has('[data-key="redo"]'):
            tab.press("Next step")
        trace = tab.save(tmp_path / "example.json")
        assert trace["steps"][0] == rulespec.start(rules, example=name).trace["steps"][0]
        assert rulespec.replay(trace).steps >= 1


def test_an_example_with_other_options_is_played_under_those(site, phone, write, tmp_path):
    path = write(
        """
        game "Count"
        option goal: 1..9 = 5
        state n: 0..9
        rule up:
            n += 1
        finish when n == goal
        > One step is enough.
        example short:
            set goal = 1
            do up
        """
    )
    tab = example(site, phone, "short", path)
    tab.press("Next step")
    assert tab.text(".status") == "The game is over."
    tab.page.reload()
    assert tab.save(tmp_path / "t.json")["game"] == "game.rules"
    assert rulespec.replay(tmp_path / "t.json").finished


def test_pieces_are_placed_by_hand(site, phone, tmp_path):
    tab = example(site, phone, "a_double_bars_the_way")
    tab.press("Place pieces")
    tab.tap_square(9, 0)
    tab.tap_square(8, -1)
    assert "Rivals never share a square of the rim." in tab.text(".flaws")
    assert "not proved" in tab.text(".flaws") and "is proved" not in tab.text(".flaws")
    assert rulespec.replay(tab.save(tmp_path / "t.json")).state["at"][1, 1] == 27


def test_a_position_that_breaks_a_proved_promise_is_flagged(unchecked, phone, monkeypatch, tmp_path):
    monkeypatch.setattr(publish, "check", check)
    tab = phone(rulespec.book(rulespec.load("tic_tac_toe"), tmp_path).site.with_name("play.html").as_uri())
    tab.press("Settle a dispute")
    tab.press("Place pieces")
    for column in (1, 2, 3):
        assert not tab.has(".flaws")
        for row in (1, 2, 2):
            tab.tap_square(column, row)
    assert "It breaks a promise that is proved: The two players never both have a line." in tab.text(".flaws")


def test_a_seat_plays_by_its_strategy_and_undo_goes_back_to_the_person(site, phone, tmp_path):
    tab = seeded(phone, site("pig")[0])
    tab.unfold("Players and dice")
    tab.box("Player 1").fill("Ann")
    tab.page.locator("[name=pace]").select_option("quick")
    tab.box("Who plays Player 2").select_option("cautious")
    tab.press("Use these names")
    for _ in range(6):
        tab.press("Hold" if tab.has('[data-key="move hold "]') else "Throw")
        tab.shows("Ann to play.", ".status")
    trace, session = tab.save(tmp_path / "t.json"), rulespec.start(site("pig")[1])
    choices = []
    for step in trace["steps"][1:]:
        choices += [(step["action"] == "hold", session.state["pot"] >= 20)] * (session.state["turn"] == 2)
        session.do(step["action"], draws={"d": step["draws"][0]} if step["draws"] else None)
    assert len(choices) > 5 and all(held == is_enough for held, is_enough in choices)
    tab.press("Undo")
    assert tab.text(".status") == "Ann to play." and tab.save(tmp_path / "t.json")["steps"] != trace["steps"]
    tab.press("Redo")
    assert tab.save(tmp_path / "t.json")["steps"] == trace["steps"]


def test_real_dice_are_entered_and_only_those_that_count(site, phone, tmp_path):
    tab = phone(site("yacht")[0])
    tab.press("Keep score")
    tab.box("Player 1").fill("Ann")

    def enter(*faces):
        assert tab.page.locator(".faces").count() == len(faces)
        for place, face in enumerate(faces):
            tab.page.locator(".faces").nth(place).locator(f'[value="{face}"]').check()
        tab.press("Enter")

    tab.press("Throw")
    tab.press("Enter")
    assert tab.text(".wrong") == "Say how every die fell."
    enter(6, 6, 1, 6, 2)
    for die in ("3", "5"):
        tab.box(die).check()
    tab.press("Throw again")
    enter(6, 6)
    tab.box("Fill").select_option(label="Ann scores 50 for yacht.")
    tab.tap('[data-key="go fill"]')
    assert rulespec.replay(tab.save(tmp_path / "t.json")).state["card"][1, "yacht"] == 50


def test_it_is_played_by_keyboard(site, phone):
    tab = phone(site("tic_tac_toe")[0])
    tab.page.locator("summary", has_text="List of moves").focus()
    for key in ["Enter", "Tab", *["Enter"] * 7]:
        tab.page.keyboard.press(key)
    assert tab.text(".status") == "The game is over."
    assert tab.page.locator(".voice").text_content() == "Player 1 marks row 3, column 1."
    assert "X in row 3, column 1" in tab.page.locator(".frame svg").get_attribute("aria-label")


def test_a_fault_stops_play_and_is_told(site, phone, write):
    tab = phone(site(write('game "Over"\nstate n: 0..1\nmove up by 1:\n    n += 2\nfinish when n == 1'))[0])
    tab.press("Up")
    assert "The rules go wrong here" in tab.text(".flaws") and "game.rules:4" in tab.text(".flaws")


def test_rules_that_never_end_do_not_hang_the_page(site, phone, write):
    tab = phone(site(write('game "Ever"\nstate n: 0..\nrule up:\n    n += 1\nfinish when false'))[0])
    tab.press("Pause")
    tab.shows("Go on")


def test_the_page_speaks_the_books_language(site, phone):
    tab = phone(site("bunko", lang="es")[0])
    tab.unfold("Jugadores y dados")
    for seat in range(12):
        tab.page.locator(f'[data-key="name {seat}"]').fill("Inés")
    tab.tap(".moves button")
    assert tab.text(".story li").startswith("Inés tira") and "ugador" not in tab.text(".story li")
    assert "Deshacer" in tab.text() and "Undo" not in tab.text()


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_and_nothing_scrolls_sideways(site, phone, theme):
    if not AXE.exists():
        pytest.skip("axe-core is not installed")

    def look(tab):
        tab.page.emulate_media(color_scheme=theme)
        for _ in range(2):
            tab.page.evaluate(
                "document.querySelectorAll('.play details:not([open]) > summary').forEach(s => s.click())"
            )
        tab.page.evaluate(AXE.read_text(encoding="utf-8"))
        found = tab.page.evaluate("axe.run()")["violations"]
        assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []
        assert tab.page.evaluate("document.documentElement.scrollWidth") <= 390

    tab = example(site, phone, "a_double_bars_the_way")
    tab.tap(".ready")
    tab.tap_square(7, -1)
    look(tab)
    tab.press("Keep score")
    tab.press("Throw")
    look(tab)
    tab = phone(site("bunko", "baby_bunkos", "traveller_bunko")[0])
    for name in ("Keep score", "Start the evening", "Enter", "Enter the scores"):
        tab.press(name)
    look(tab)
