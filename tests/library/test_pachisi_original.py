"""The library's Pachisi has gained joints, and one correction that an option undoes.

With that option, whatever was written for the original must not notice.
"""

import shutil
from pathlib import Path

import pytest

import rulespec
from rulespec.ir import core as c
from rulespec.runtime.machine import Machine
from rulespec.runtime.seeded import SeededChance
from rulespec.syntax import tree as t

RULES = Path(__file__).parents[1] / "rules"
ORIGINAL = RULES / "pachisi.rules"
SMALL = {"players": 2, "pieces": 2, "arm_length": 5}
UNCORRECTED = {"last_piece_takes_all": False}
GAINED, PACE = ("wins_from", "minutes"), {"seconds_a_turn": 15}

VARIANTS = {
    "graces": "replace def is_grace(score: 1..top_throw) = score == 25\nreplace def top_plain = 5",
    "third": "replace step third_grace:\n    throwing = false",
    "whole_total": "replace def may_spend(n: 1..top_total) = n == total",
    "no_bar": "replace def barred(c: Colour, start: Step, end: Step) = false",
    "safe": "replace def safe(q: Square) = q % 3 == 0",
    "bounce": "replace def landing(c: Colour, i: Piece, n: 1..top_total) = home - abs(home - at[c, i] - n)",
    "first": "replace def all_home(c: Colour) = any(at[c, i] == home for i in Piece)",
    "entering": "extend move advance:\n    when at[c, i] > 0 or n == 1",
    "no_double": "remove advance_double",
    "shells": "replace dice cowries = 4 of [0, 1]\nextend table cowrie_score:\n    remove case none_up\n"
    "    case blank when sum(shells) == 0: 25",
    "opening": "extend setup:\n    at[first, 1] = 3",
    "keep_turn": "extend step end_turn:\n    if turns % 3 == 0:\n        turn = old(turn)",
    "count": "state taken: 0..\nextend step go:\n    taken += count(at[e, j] < old(at[e, j]) "
    "for e in Colour, j in Piece) * n\nextend step add_throw:\n    taken += score",
    "no_graces": "remove graces\nremove use_grace\nremove total_so_far\nremove third_grace\nremove is_grace\n"
    "replace step add_throw(score: 1..top_throw):\n    total = score\n    throwing = false\n"
    "replace step end_turn:\n    throwing = true\n    turn = next(Player, turn)",
    "no_safe": "remove safe\nremove middle_safe\nremove safe_means_safe\n"
    "replace def may_land(c: Colour, end: 0..) = end <= home",
    "no_cube": "remove six_as_25\nremove cube\nremove cube_score\n"
    "replace rule throw:\n    when throwing\n    roll shells: cowries\n    add_throw(cowrie_score(shells))",
    "short_names": "state board: bool\ndef route = 1\ndef enter = 2\ndef spend = 3\nstate bonus: bool",
}


def story(rules, steps=400):
    """The choices and the state at each step of one seeded game, and how it stopped."""
    machine, chance = Machine(rules.game), SeededChance(7)
    told = []
    try:
        state = machine.start(chance)
        while len(told) < steps:
            now = machine.situation(state)
            pairs = zip(rules.game.outcomes, now.results, strict=False)
            results = [value for (_, result, _), value in pairs if result.name not in GAINED]
            told.append((state, now.kind, [(a.name, args) for a, args in now.enabled], results))
            if not now.goes_on:
                break
            state = machine.apply(state, *now.enabled[chance.below(len(now.enabled))], chance)
    except c.Fault as fault:
        told.append(fault.site.kind)
    return told


def on_both(text, folder, options):
    """A variant, loaded on the library's game and then on the original."""
    path = folder / "ours.rules"
    path.write_text(text, encoding="utf-8")
    on_library = rulespec.load(path, options=options | UNCORRECTED)
    shutil.copy(ORIGINAL, folder)
    on_original = rulespec.load(path, options=options)
    assert on_library.stack.files[0].in_library and not on_original.stack.files[0].in_library
    return on_library, on_original


def names(rules):
    found = set()
    for name, entry in rules.stack.named.items():
        found.add(
            (name, t.keyword(entry.node), *(p.name.text for p in getattr(entry.node, "parameters", ())))
        )
        found |= {(name, "case", case) for case in entry.cases}
        inner = (node for node in t.walk(entry.node) if isinstance(node, t.Let | t.Roll | t.Pick))
        found |= {(name, "local", node.name.text) for node in inner}
    return found


def test_every_name_is_kept():
    assert names(rulespec.load(ORIGINAL)) <= names(rulespec.load("pachisi"))


def test_two_options_and_no_state_or_promise_is_added():
    ours, original = rulespec.load("pachisi"), rulespec.load(ORIGINAL)
    assert ours.options == original.options | PACE | {"last_piece_takes_all": True}
    assert ours.game.cell_names == original.game.cell_names
    assert [claim.name for claim in ours.game.claims if not claim.is_note] == [
        claim.name for claim in original.game.claims
    ]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sides": "teams", "six_as_25": True, "middle_safe": "at_the_tip", "arm_length": 6},
        {"sides": "two_arms", "players": 2, "pieces": 2},
        {"players": 3, "arm_length": 12, "pieces": 1},
        SMALL,
    ],
)
def test_one_seed_gives_the_same_whole_game(options):
    told = story(rulespec.load("pachisi", options=options | UNCORRECTED), 10_000)
    assert told[-1][1] == "finished"
    assert told == story(rulespec.load(ORIGINAL, options=options), 10_000)


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_of_the_original_plays_the_same(name, tmp_path):
    ours, original = on_both(f'variant "Ours" of pachisi\n{VARIANTS[name]}\n', tmp_path, SMALL)
    assert story(ours) == story(original)


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_of_the_original_can_still_be_finished(name, write):
    rules = rulespec.load(write(f'variant "Ours" of pachisi\n{VARIANTS[name]}\n', "ours"), options=SMALL)
    assert story(rules, 10_000)[-1][1] == "finished"


@pytest.mark.parametrize(("name", "ending"), [("no_passing", "stuck"), ("overshoot", "in_range")])
def test_a_flawed_variant_goes_wrong_in_the_same_way(name, ending, tmp_path):
    text = (RULES / "flawed" / f"{name}.rules").read_text(encoding="utf-8")
    ours, original = map(story, on_both(text, tmp_path, SMALL))
    assert ours == original
    assert ending in (ours[-1], ours[-1][1])


@pytest.mark.parametrize("rule", ["printable", "short_arms", "six_as_25", "teams", "no_safe_squares"])
def test_a_rule_without_joints_fits_an_authors_own_copy(rule):
    assert story(rulespec.load(ORIGINAL, [rule]), 60) == story(rulespec.load("pachisi", [rule]), 60)


def test_the_printable_game_has_the_same_options():
    original = rulespec.load(RULES / "printable.rules").options
    assert rulespec.load("printable", options=UNCORRECTED).options == original | PACE | UNCORRECTED
