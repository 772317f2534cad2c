"""What the workbench works out for its page, without a server."""

import pytest

import rulespec
from rulespec.workbench import choosing, comparing, edits, verdicts, writing
from rulespec.workbench.folder import Folder

HERS = """
# Agreed at Ann's.
> We play on Fridays.

> Short rounds.
set goal = 15  # was 21

extend step score:  # half typed
    if is_bunko(d
"""


@pytest.fixture
def draft(folder):
    return lambda text: Folder(folder).draft("ours.rules", text)


@pytest.mark.parametrize(
    ("before", "names", "after"),
    [
        ('variant "A" of bunko', ["ladder"], 'variant "A" of bunko with ladder'),
        ('variant "of x with y" of bunko with a # with b', [], 'variant "of x with y" of bunko # with b'),
        ('# Top\nvariant  "A"  of  bunko with a,b', ["b", "c"], '# Top\nvariant  "A"  of  bunko with b, c'),
        ("variant “𝒜\u200b” of\xa0bunko", ["a"], "variant “𝒜” of bunko with a"),
    ],
)
def test_only_the_list_in_the_first_line_changes(before, names, after):
    assert edits.with_rules(before + HERS, names) == after + HERS
    assert edits.stacked(after + HERS) == names


def test_an_option_is_set_changed_and_taken_out():
    text = 'variant "A" of bunko' + HERS
    assert edits.with_option(text, "goal", "9") == text.replace("= 15", "= 9")
    assert edits.with_option(text, "tables", "2") == text.replace("21\n", "21\nset tables = 2\n")
    assert edits.with_option(text, "goal", None) == text.replace("set goal = 15  # was 21\n", "# was 21\n\n")
    long = 'variant "A" of bunko\nset goal = (1 +  # one\n    2)  # two\n'
    assert edits.with_option(long, "goal", "9") == 'variant "A" of bunko\nset goal = 9  # two  # one\n'
    for plain in ('variant "A" of bunko\n\n> Last words.\n', '    variant "A" of bunko\n'):
        changed = edits.with_option(plain, "tables", "2")
        assert changed.startswith(f"{plain}\n") and list(edits.settings(changed)) == ["tables"]
        assert edits.with_option(changed, "tables", None) == plain


def test_a_clash_is_known_before_the_tick_and_names_its_rival(draft):
    text = 'variant "A" of bunko with ladder, ghost' + HERS
    rules = {rule["name"]: rule for rule in choosing.choices(draft(text))["rules"]}
    clashing = {name: rule["clash"]["with"] for name, rule in rules.items() if rule["clash"]}
    assert clashing["losers_move"] == ["The ladder"] and clashing["any_number"] == ["A ghost player"]
    assert "wipe_out" not in clashing and rules["ladder"]["ticked"] and rules["wipe_out"]["words"]
    assert list(choosing.ticked(draft(text), "losers_move", True)) == ["clash"]
    assert choosing.ticked(draft(text), "ladder", False) == {"text": text.replace("ladder, ", "")}


def test_a_clash_with_her_own_setting_is_found_too(draft):
    told, ours = [], draft('variant "A" of printable\nset players = 2\n')
    choosing.find_clashes(told.append, ours, ["teams", "bounce_back"])
    clash = {"with": ["your own lines and settings"], "why": "Teams need four players."}
    assert told == [{"name": "teams", "clash": clash}]
    (printable,) = (rule for rule in choosing.choices(ours)["rules"] if rule["name"] == "printable")
    assert printable["ticked"] and printable["through"]


def test_her_other_variants_can_be_ticked(draft, folder):
    for name, base in (("sixes", "bunko"), ("later", "ours"), ("hog", "pig")):
        (folder / f"{name}.rules").write_text(f'variant "{name}" of {base}\n')
    (folder / "ours.rules").write_text(text := 'variant "A" of bunko\n')
    own = [
        rule["name"] for rule in choosing.choices(draft(text))["rules"] if rule["topic"] == "In this folder"
    ]
    assert own == ["sixes"]


def test_options_get_controls_of_their_type_and_bad_values_are_refused(draft):
    ours = draft('variant "A" of pachisi with teams\n')
    options = {each["name"]: each for each in choosing.choices(ours)["options"]}
    assert [options[name]["kind"] for name in ("pieces", "sides", "six_as_25")] == [
        "number",
        "choice",
        "bool",
    ]
    assert (options["pieces"]["low"], options["pieces"]["high"]) == (1, 4) and options["sides"]["setBy"]
    assert choosing.with_option(ours, "pieces", "2").endswith("\n\nset pieces = 2\n")
    for name, value, words in [
        ("pieces", "5", "1..4"),
        ("pieces", "1\nx", "1..4"),
        ("players", "3", "four players"),
    ]:
        with pytest.raises(rulespec.RulesError, match=words):
            choosing.with_option(ours, name, value)


def test_settings_that_do_not_go_together_are_shown_and_can_be_put_right(draft):
    ours = draft('variant "A" of pachisi with teams\nset players = 3\n')
    (players,) = (each for each in choosing.choices(ours)["options"] if each["name"] == "players")
    assert (players["value"], players["isOwn"]) == ("3", True)
    assert choosing.with_option(ours, "players", "4") == ours.text.replace("3", "4")


def test_each_recipe_of_the_manual_loads_in_its_game(draft):
    recipes = writing.helps(draft('variant "A" of pachisi\n'))["recipes"]
    assert len(recipes) == 8 and recipes[0]["game"] == "pachisi"
    for recipe in recipes:
        assert writing.problems(draft(f'variant "A" of {recipe["game"]}\n\n{recipe["code"]}'))["loads"]


def test_colours_give_back_each_row_whole():
    text = 'game "A"\n\n> A {x} <b>\nstate x: (1..\n   2  # \t 𝒜\n'
    rows = writing.colours(text)
    assert ["".join(piece for piece, _ in row) for row in rows] == text.split("\n")
    assert rows[0][0] == ("game", "keyword")


def test_a_kept_counterexample_fails_until_the_rule_is_mended(draft):
    text = 'game "Up"\nstate n: 0..9\nrule up:\n    n += 2\nfinish when n > 5\ninvariant not_four: n != 4\n'
    steps = rulespec.check(draft(text).rules(), quick=True)["not_four"].trace["steps"]
    kept = verdicts.with_example(draft(text), {"check": "not_four", "steps": steps})
    for changed, verdict in ((kept, "fails"), (kept.replace("+= 2", "+= 3"), "holds")):
        assert rulespec.check(draft(changed).rules(), quick=True)["the_case_of_not_four"].verdict == verdict


def test_a_comparison_is_that_of_the_api_and_a_game_of_its_own_stands_alone(draft):
    told = []
    comparing.run_comparison(told.append, ours := draft('variant "A" of pig\nset goal = 50\n'), "")
    found = rulespec.compare({"Standard": rulespec.load("pig"), "Yours": ours.rules()}, play="cautious")
    assert told[0]["play"] == "cautious" and told[1]["length"]["label"] == "steps"
    assert told[1]["length"]["difference"] == found.difference("Yours", None).to_json()
    (winner,) = told[1]["families"]
    assert winner["fairness"][1] == {"real": True, "above": ["Player 1"], "below": ["Player 2"]}
    alone = draft(
        'game "Coin"\nstate n: 0..2\nrule toss:\n    pick k: 1..2\n    n = k\nfinish when n > 0\nresult r = n'
    )
    comparing.run_comparison(told.append, alone, "")
    assert [run["name"] for run in told[-1]["runs"]] == ["Yours"] and not told[-1]["results"][0]["difference"]
