"""Keeping score on sheets, held to whole evenings that the interpreter plays roll by roll."""

import json
from pathlib import Path
from typing import NamedTuple

import pytest

import rulespec

NAMES = [
    "Ann",
    "Bea",
    "Carmen",
    "Dee",
    "Émilie",
    "Fay",
    "Gül",
    "Hal",
    "伊田",
    "player 1",
    "Kit $& Co",
    "<img src=x>",
]
FOUR = ("baby_bunkos", "traveller_bunko", "buy_in", "ladder")
SEATS = ("north", "east", "south", "west")


class Round(NamedTuple):
    start: dict
    at_the_bell: dict
    after: dict


def rolled(rules, seed):
    session, rounds = rulespec.start(rules, seed), []
    start = session.state
    while not session.finished:
        before, ends = session.state, session.legal[0][0] == "end_the_round"
        session.auto()
        if ends:
            rounds.append(Round(start, before, start := session.state))
    return rounds, session.results


def begin(tab, seating=None):
    tab.press("Keep score")
    for number, name in enumerate(NAMES, 1):
        tab.box(f"Player {number}").fill(name)
    tab.press("Start the evening")
    places = [(table, seat) for table in (1, 2, 3) for seat in SEATS]
    for number, (table, seat) in enumerate(places, 1):
        tab.box(f"Table {table}, {seat}").select_option(str(seating[table, seat] if seating else number))
    tab.press("Enter")
    return tab


def fill(tab, label, values):
    for player, value in values.items():
        tab.box(f"{label}: {NAMES[player - 1]}").fill(str(value))


def enter(tab, points):
    fill(tab, "Points", points)
    tab.press("Enter the scores")


def rows(tab, caption):
    table = tab.page.get_by_role("table", name=caption)
    return table.locator("tbody tr").evaluate_all(
        "rows => rows.map(r => [...r.cells].map(c => c.textContent))"
    )


def listed(names):
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]])) or "Nobody"


def terms(tab, within):
    pairs = "found => found.map(d => [...d.children].map(c => c.textContent))"
    return dict(tab.page.locator(f"{within} dl div").evaluate_all(pairs))


def test_a_whole_evening_with_four_house_rules_is_the_interpreters(site, phone, tmp_path):
    address, rules = site("bunko", *FOUR)
    rounds, results = rolled(rules, 3)
    tab = begin(phone(address), rounds[0].start["seat"])
    for number, (start, bell, after) in enumerate(rounds, 1):
        seated = [[f"Table {t}", *(NAMES[start["seat"][t, s] - 1] for s in SEATS)] for t in (1, 2, 3)]
        assert rows(tab, "Who sits where") == seated
        fill(tab, "Points", bell["points"])
        if number == 3:
            tab.page.reload()
        if number == 4:
            tab.page.close()
            tab = phone(address)
        for label, name in (("Bunkos", "bunkos"), ("Baby Bunkos", "baby_bunkos")):
            fill(tab, label, {p: n - start[name][p] for p, n in bell[name].items() if n > start[name][p]})
        tab.box("Traveller").select_option(str(bell["traveller"]))
        tab.press("Enter the scores")
        winners = [NAMES[p - 1] for p, wins in after["wins"].items() if wins > start["wins"][p]]
        assert terms(tab, ".outcome")["Winners of the round"] == listed(winners)

    def takers(result):
        return listed([name for p, name in enumerate(NAMES, 1) if results[f"{result}[{p}]"]])

    paid = [
        f"{name} {cents / 100:.2f}"
        for p, name in enumerate(NAMES, 1)
        if (cents := results[f"cents_won[{p}]"])
    ]
    prizes = {
        "Winner": takers("winner"),
        "Most Bunkos": takers("most_bunkos"),
        "Takes the travelling prize": takers("takes_the_travelling_prize"),
        "Most baby Bunkos": takers("most_baby_bunkos"),
        "Money won": listed(paid),
    }
    assert terms(tab, ".prizes") == prizes and "Nobody" not in prizes.values()
    assert terms(tab, ".outcome")["The pot"] == "60.00"
    standings = rows(tab, "Standings")
    assert {row[0]: int(row[2]) for row in standings} == {NAMES[p - 1]: n for p, n in after["wins"].items()}
    assert [row[2] for row in standings] == sorted((row[2] for row in standings), reverse=True)
    assert not tab.has(".play img")

    tab.save(tmp_path / "evening.json")
    tab.press("Start again")
    tab.shows("Who is playing?")
    tab.load(tmp_path / "evening.json")
    tab.shows("Money won")
    assert terms(tab, ".prizes") == prizes
    with pytest.raises(rulespec.RulesError, match="an evening"):
        rulespec.replay(tmp_path / "evening.json")


def test_entries_that_the_rules_cannot_accept_are_refused(site, phone):
    tab = begin(phone(site("bunko", *FOUR)[0]))
    for points, words in [
        ({1: "2o"}, "Points: Ann must be a whole number, 0 or more."),
        ({1: -1}, "Points: Ann must be a whole number, 0 or more."),
        ({1: 20, 5: 1, 9: 1}, "The bell has not rung yet: that takes a score of 21."),
        ({1: 21, 6: 1}, "Look again at table 2. Ruling: a table that is level at the bell rolls on"),
    ]:
        enter(tab, points)
        assert words in tab.text(".objection") and not tab.has('[data-key="anyway"]')
    fill(tab, "Bunkos", {2: 1})
    enter(tab, {6: 0})
    assert "Look again at Bea. A player's points include" in tab.text(".objection")
    assert "The traveller is with whoever rolled the last Bunko." in tab.text(".objection")
    assert tab.box("Points: Ann").input_value() == "21" and "how things stand" not in tab.text()


def test_a_promise_refuses_an_entry_too(site, phone):
    tab = begin(phone(site("bunko", "ghost")[0]))
    fill(tab, "Bunkos", {12: 1})
    enter(tab, {1: 21, 5: 1, 12: 21})
    assert "ghost" in tab.text(".objection")


def test_what_a_house_rule_may_have_changed_can_be_overruled(site, phone):
    tab = begin(phone(site("bunko", "wipe_out")[0]))
    enter(tab, {1: 3, 5: 1, 9: 1})
    tab.press("Enter them anyway")
    tab.page.reload()
    tab.shows("Round 1: how things stand")


def test_an_earlier_round_is_corrected_and_no_later_one_is_lost(site, phone):
    tab = begin(phone(site("bunko")[0]))
    enter(tab, {1: 21, 5: 2, 9: 2})
    enter(tab, {1: 21, 6: 2, 2: 3})
    tab.unfold("Correct something")

    def correct(points):
        tab.press("Round 1")
        enter(tab, points)

    correct({1: 30})
    assert rows(tab, "Standings")[0] == ["Ann", "1", "2", "0", "0", "51"] and not tab.has(".objection")
    correct({6: 3})
    assert "That changes who sat where" in tab.text(".outcome")
    tab.press("Round 1")
    enter(tab, {1: 0, 2: 21})
    assert "These scores no longer fit." in tab.text(".sheet") and tab.box("Points: Bea").input_value() == "3"
    correct({1: 21, 2: 0, 6: 0})
    assert tab.text(".sheet h2") == "Round 3"


def test_a_house_rule_that_knows_of_no_sheet_gets_its_column(site, phone, write):
    path = write(
        """
        variant "Straights" of bunko
        private state runs[Player]: 0..
        state hat: 0..players
        state has_sung[Table]: bool
        extend step score:
            if d == [1, 2, 3]:
                runs[p] += 1
                hat = p
        extend rule take_a_roll:
            has_sung[t] = true
        > A table rolls on until it has sung.
        extend def rolls_on(t: Table) = previous or not has_sung[t]
        result most_runs(p: Player) = all(runs[p] >= runs[q] for q in Player)
        result wears_the_hat(p: Player) = hat == p
        set rounds = 2
        """,
        "straights",
    )
    tab = begin(phone(site(path)[0]))
    fill(tab, "Runs", {3: 2, 4: 3})
    tab.box("Hat").select_option(label="Dee")
    enter(tab, {1: 21, 5: 2, 9: 2})
    assert "Look again at table 1. A table rolls on until it has sung." in tab.text(".objection")
    for table in (1, 2, 3):
        tab.box(f"Has sung: table {table}").check()
    tab.press("Enter the scores")
    fill(tab, "Runs", {3: 2})
    enter(tab, {1: 21, 6: 2, 2: 3})
    assert terms(tab, ".prizes").items() >= {"Most runs": "Carmen", "Wears the hat": "Dee"}.items()
    assert {row[0]: row[-1] for row in rows(tab, "Standings")}["Carmen"] == "4"


def test_a_draw_after_the_last_round_is_asked_for(site, phone):
    tab = begin(phone(site("bunko", "losers_lottery", rounds=1)[0]))
    enter(tab, {1: 21, 5: 2, 9: 2})
    assert "Ann" not in tab.box("Lucky").inner_text()
    tab.box("Lucky").select_option(label="Bea")
    tab.press("Enter")
    assert terms(tab, ".prizes")["Wins the lottery"] == "Bea"


def test_two_books_do_not_share_a_store_and_two_tabs_of_one_do(site, phone, tmp_path):
    address, rules = site("bunko")
    first, second = begin(phone(address)), phone(address)
    other = phone(rulespec.book(rules, tmp_path).site.with_name("play.html").as_uri())
    other.press("Keep score")
    assert other.box("Player 1").input_value() == "" and not other.has(".objection")
    enter(first, {1: 21, 5: 2, 9: 2})
    second.shows("Round 1: how things stand")


def test_a_bad_file_gets_a_message_and_changes_nothing(site, phone, tmp_path):
    tab = begin(phone(site("bunko")[0]))
    enter(tab, {1: 21, 5: 2, 9: 2})
    good, before = tab.save(path := tmp_path / "evening.json"), tab.store()
    setup, first = good["records"]
    for text, words in [
        (json.dumps(good)[:-20], "damaged"),
        ("", "damaged"),
        ("[]", "damaged"),
        (good | {"records": [setup, first | {"entered": {"points[1]": "many"}}]}, "damaged"),
        (good | {"records": [setup, first | {"entered": {"wins[1]": 6}}]}, "damaged"),
        (good | {"records": [setup | {"draws": [[1] * 12]}]}, "damaged"),
        (good | {"records": [None]}, "damaged"),
        (good | {"evening": 2}, "later version"),
        (good | {"rules": good["rules"] | {"library": ["bunko", "ladder"]}}, "other rules"),
        (good | {"rules": good["rules"] | {"options": {"goal": 11}}}, "other rules"),
        (rulespec.start(site("bunko")[1]).trace, "goes under Play"),
        (rulespec.start(rulespec.load("pig")).trace, "other rules"),
    ]:
        path.write_text(text if isinstance(text, str) else json.dumps(text))
        tab.load(path)
        tab.shows(words, ".objection")
        assert tab.store() == before and tab.text(".sheet h2") == "Round 2"
        tab.press("Keep score")


def test_a_stored_save_that_cannot_be_opened_is_left_as_it_is(unchecked, phone, write, tmp_path):
    def book(lines):
        rules = rulespec.load(write(f'variant "Ours" of bunko\n{lines}\n', "ours"))
        return rulespec.book(rules, tmp_path / "book").site.with_name("play.html").as_uri()

    tab = begin(phone(book("set goal = 20\nstate x: bool")))
    ((key, kept),) = [pair for pair in tab.store().items() if "evening" in pair[0]]
    book("> Other words.\nset goal  =  20  # and a comment\nstate x: bool\ninvariant i: not x")
    tab.page.reload()
    assert tab.text(".sheet h2") == "Round 1" and not tab.has(".objection")
    for change, words in [
        (lambda: book("set goal = 20\nstate y: bool"), "other rules"),
        (
            lambda: tab.page.evaluate("([key, text]) => localStorage.setItem(key, text)", [key, kept[:99]]),
            "damaged",
        ),
    ]:
        change()
        left = tab.store()[key]
        tab.page.reload()
        assert words in tab.text(".objection") and "left as it is" in tab.text(".objection")
        tab.press("Start again")
        tab.box("Player 1").fill("Zoe")
        assert tab.store()[key] == left


def test_starting_again_can_be_taken_back(site, phone):
    tab = begin(phone(site("bunko")[0]))
    enter(tab, {1: 21, 5: 2, 9: 2})
    tab.press("Start again")
    tab.page.reload()
    tab.press("Bring back the one before")
    assert tab.text(".sheet h2") == "Round 2"


def test_a_browser_that_keeps_nothing_says_so(site, phone):
    tab = phone(site("tic_tac_toe")[0])
    tab.page.add_init_script(
        "Object.defineProperty(window, 'localStorage', {get() { throw new Error('no'); }})"
    )
    tab.page.reload()
    tab.tap_square(2, 2)
    tab.shows("not keeping your game", ".objection")
    assert tab.has(".story")


def test_an_evening_of_format_1_opens_whole(site, phone):
    """These two files never change."""
    saved = Path(__file__).with_name("saved")
    tab = phone(site(saved / "friday.rules")[0])
    tab.press("Keep score")
    tab.load(saved / "friday.json")
    tab.shows("Results")
    prizes = {"Most Bunkos": "Ann", "Most baby Bunkos": "Fay", "Wins the lottery": "Dee"}
    assert terms(tab, ".prizes") == {"Winner": "Ann, Hal and Kit $& Co"} | prizes
