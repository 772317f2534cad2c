"""What the book says, and where."""

import re

import pytest

import rulespec
from rulespec.link.files import library


def under(text, heading):
    return text.split(f"\n## {heading} ")[1].split("\n## ")[0]


def test_sections_keep_their_order_and_the_verdicts_come_last(text, original):
    assert re.findall(r"^## (.*) \{", text(original("bunko")), re.M) == [
        "Getting ready", "Rolling", "Ending a round", "Changing tables", "Winning",
        "Worked examples", "Settings", "What these rules guarantee",
    ]  # fmt: skip


def test_prose_follows_the_options(text, original):
    assert "As soon as a pair at the high table has 11 points" in text(
        original("bunko", goal=11, bell_for="a_pair")
    )


def test_a_ruling_is_set_apart(text, original):
    assert "**Ruling:** equal players share a prize.\n{: .ruling }" in text(original("bunko"))


def test_a_house_rule_is_marked_in_the_place_that_it_changes(text, original):
    rolling = under(text(original("wipe_out")), "Rolling")
    assert '!!! house-rule "House rule: Wipe-out"\n\n    A wipe-out costs you' in rolling
    assert "a wipe-out. <small>House rule: Wipe-out</small>" in rolling


@pytest.mark.parametrize(
    ("lines", "heading"),
    [
        ("> Said here.\nreword ring_the_bell", "Ending a round"),
        ("> Said here.\nset goal = 11", "Ending a round"),
        ("> Said here.\nremove most_bunkos", "Winning"),
        ("> Said here.\nreplace def eligible(p: Player) = p > 1", "Winning"),
        ("> Said here.\nextend setup:\n    bunkos[1] = 1", "Getting ready"),
        ("> Said here.\nresult fewest = min(wins[p] for p in Player)", "Winning"),
        (
            "> Said here.\nrule hush overrides ring_the_bell:\n    when round > 5\n    bell = true",
            "Ending a round",
        ),
        ("> Said here.\ndef extra = 2\nextend step score:\n    points[p] += extra", "Rolling"),
        ("> Said here.\n\nextend step score:\n    points[p] += 1", "Rolling"),
        ('section "Changing tables"\n> Said here.', "Changing tables"),
        ('section "Snacks"\n> Said here.', "Snacks"),
        ("extend table playing:\n    > Said here.\n    remove case tied", "Ending a round"),
    ],
)
def test_each_kind_of_change_finds_its_section(text, variant, lines, heading):
    assert '"House rule: Ours"\n\n    Said here.' in under(text(variant(lines)), heading)


@pytest.mark.parametrize(
    ("lines", "gone"),
    [
        ("remove fresh_partners", "Nobody has the same partner"),
        ("remove most_bunkos", "Another goes to whoever"),
        ("replace def rolls_on(t: Table) = level(t)", "rolls on until one pair leads"),
        ("> Roll on.\nreword take_a_roll", "Keep rolling for as long"),
        ("> A game.\nreword game", "party game of pure luck"),
        ("extend table worth:\n    remove case three_alike", "Three of any other number"),
        ("extend table worth:\n    replace case bunko when is_bunko(d): 20", "three twos are a Bunko"),
        (
            "option on: bool = false\n> Bonus.\nextend step score:\n    if on:\n        points[p] += 1",
            "Bonus.",
        ),
        ("option on: bool = false\n> Bonus.\nrule more:\n    when on\n    bell = true", "Bonus."),
    ],
)
def test_prose_leaves_every_page_with_its_code(pages, variant, lines, gone):
    assert gone not in "".join(pages(variant(lines)).values())


def test_an_option_switches_prose_tables_and_examples(pages, original):
    cowries, die = ("".join(pages(original(name)).values()) for name in ("pachisi", "printable"))
    for words in ("Throw five cowrie shells and count", "None up."):
        assert words in cowries and words not in die
    for words in ("Throw one die.", "With a die, a 6 counts 25"):
        assert words in die and words not in cowries


def test_the_words_on_a_set_go_when_the_command_line_overrules_it(text, variant):
    lines = "> A summary.\n\n> Play to eleven.\nset goal = 11"
    assert "Play to eleven." in text(variant(lines))
    assert "Play to eleven." not in text(variant(lines, goal=15))


def test_the_box_of_facts(text, variant):
    written = text(variant("> You need: a bell.\nreword ring_the_bell", tables=2))
    for fact in ("**Players:** 8.", "**You roll:** 3 ordinary dice.", "**You need:** a bell."):
        assert fact in written
    assert written.count("a bell.") == 1


def test_the_page_of_differences(pages, original, variant):
    assert "differences.md" not in pages(original("bunko"))
    assert "differences.md" not in pages(original("bunko", goal=21))
    assert "| 21 | **11** |" in pages(original("bunko", goal=11))["differences.md"]
    wipe_out = pages(original("wipe_out"))["differences.md"]
    assert "A wipe-out costs you" in wipe_out
    assert re.search(r"!\[1, 1, 1\].*for round 2 to 6.*\| 5 \| 0 \|", wipe_out)
    dropped = pages(variant("> Friends may stay together.\nremove fresh_partners"))["differences.md"]
    assert "No longer promised: “fresh partners”. Friends may stay together." in dropped


def test_the_appendix_has_the_code_in_force(pages, variant):
    exact = pages(
        variant("""
        set goal = 11
        replace def eligible(p: Player) = (
            p > 1  # not the host
        )
        extend table worth:
            replace case three_alike when triple(d) and hits(d) == 0: 7
        extend step score:
            points[p] += 1
        """)
    )["exact-rules.md"]
    assert "option goal: 1..99 = 21\nset goal = 11" in exact
    assert "def eligible(p: Player) = (\n    p > 1\n)" in exact
    assert "\n    case three_alike when triple(d) and hits(d) == 0: 7\n    otherwise" in exact
    assert "extend step score:\n    points[p] += 1" in exact
    assert "== 0: 5" not in exact and "not the host" not in exact


@pytest.mark.parametrize("name", ["bunko", "pachisi", "craps", "tic_tac_toe"])
def test_the_appendix_of_a_game_is_that_game(pages, original, write, name):
    rules = original(name)
    code = "".join(re.findall(r"^```\n(.*?)^```$", pages(rules)["exact-rules.md"], re.M | re.S))
    again = rulespec.load(write(f'game "Again"\n{code}'))
    kept = {key: entry.node for key, entry in again.stack.named.items()}
    assert kept == {key: rules.stack.named[key].node for key in kept}
    assert rules.live == again.live


@pytest.mark.parametrize("name", ["craps", "tic_tac_toe", *sorted(library())[::6]])
def test_the_library_needs_no_telling_from_code(text, name):
    rules = rulespec.load(name)
    written = text(rules)
    assert "Terms used above" not in written and "At the start:" not in written
    assert all(file.title.replace("'", "") in written.replace("'", "") for file in rules.stack.files)


def test_equipment_in_a_summary_goes_to_the_box_of_facts_alone(text, variant):
    written = text(variant("> Sweets for sevens.\n>\n> You need: sweets.\n\nset goal = 7"))
    assert "**You need:** sweets." in written and written.count("You need") == 1


def test_a_house_rules_claim_does_not_move_a_section_to_the_verdicts(text, write):
    rules = rulespec.load(write('variant "T" of pachisi\nset sides = teams\ninvariant sure: true'))
    assert re.findall(r"^#+ (.*) \{", text(rules), re.M)[:3] == ["T", "Players", "The board"]


def test_only_a_section_that_play_does_not_use_goes_with_the_verdicts(text, game):
    written = text(
        game("""
        game "G"
        section "The track"
        > The track has three squares.
        state n: 0..3
        invariant on_it: n <= 3
        section "Promises"
        > We mean it.

        invariant sure: true
        section "Play"
        rule go:
            n += 1
        finish when n == 3
        """)
    )
    assert "The track has three squares." in under(written, "The track")
    assert "We mean it." in under(written, "What these rules guarantee")


def test_a_ruling_in_a_summary_is_said_once(pages):
    written = pages(rulespec.load("bunko", ["short_round"]))["differences.md"]
    assert written.count("only the bell comes sooner") == 1


def test_a_table_has_no_rows_that_say_only_that_it_varies(text):
    farkle, goose = (text(rulespec.load(name)) for name in ("farkle", "goose"))
    assert "- A single 5 scores 50." in farkle and "| 58 | 0 |" in goose
    assert "it varies" not in farkle + goose
