"""The library's games play as the originals do, also under variants written for the originals."""

import shutil
from pathlib import Path

import pytest

import rulespec
from rulespec.ir import core as c
from rulespec.runtime.machine import Machine
from rulespec.runtime.seeded import SeededChance
from rulespec.syntax import tree as t

ORIGINALS = Path(__file__).parent.parent / "rules"
GAMES = ["bunko", "craps", "tic_tac_toe"]

# A change to each thing that the original Bunko's play uses. Some are flawed, and must be so in both.
CHANGES = """
replace option tables: 1..3 = 2
replace option rounds: 1..9 = 3
replace def players = 4 * tables + 0
replace type Player = 1..12
replace type Table = 1..3
replace type Seat = north | west | south | east
replace def high = 2
replace def low = 2
replace def left(s: Seat) = next(Seat, next(Seat, next(Seat, s)))
replace def across(s: Seat) = left(s)
replace state round: 1..rounds + 1 = 3
replace state seat[Table, Seat]: 0..20
replace setup:|    for t in Table, s in Seat:|        seat[t, s] = t + (0 if s == north else 3)
replace def partners(p: Player, q: Player) = p + 1 == q
replace dice three_dice = 4 of 1..3
replace def target = 7 - round
replace def hits(d: three_dice) = count(face >= target for face in d)
replace def triple(d: three_dice) = d[1] == d[2]
replace def is_bunko(d: three_dice) = hits(d) == 2
replace def worth(d: three_dice) = d[1] // 4
replace state roller[Table]: Seat = south
replace state points[Player]: 0..6
replace state bunkos[Player]: 0.. = 3
replace step score(p: Player, d: three_dice):|    points[p] += d[1]
replace rule take_a_roll:|    when any(playing(t) for t in Table)|    pick p: Player|    points[p] += 1
replace def goal = 3
replace def bell_for = a_pair|type Ringer = one_player / a_pair
replace state bell: bool = true
replace def pair_points(t: Table, s: Seat) = 2 * points[seat[t, s]] + points[seat[t, across(s)]]
replace def level(t: Table) = abs(pair_points(t, north) - pair_points(t, east)) < 2
replace def leads(t: Table, s: Seat) = pair_points(t, s) < pair_points(t, left(s))
replace def bell_points(s: Seat) = points[seat[low, s]]
replace rule ring_the_bell overrides take_a_roll:|    when not bell and points[1] > 2|    bell = true
replace def rolls_on(t: Table) = t == high and level(t)
replace def playing(t: Table) = not bell
replace state card[Player, 1..rounds]: 0..4
replace state wins[Player]: 0..2
replace state losses[Player]: 0.. = 1
replace rule end_the_round:|    when bell and not any(playing(t) for t in Table)|    round += 1
replace step record(p: Player, t: Table, s: Seat):|    wins[p] += 1
replace def winning_seat(t: Table) = south if leads(t, south) else west
replace def losing_seat(t: Table) = left(across(winning_seat(t)))
replace def staying_seat(t: Table) = north
replace def arrivals_from(t: Table) = t
replace def leaving_seat(t: Table) = across(left(staying_seat(t)))
replace step change_tables:|    roller[high] = west
replace finish when round > 2
replace def eligible(p: Player) = p > 4
replace def as_good(p: Player, q: Player) = losses[p] >= losses[q]
replace result winner(p: Player) = p == 1
replace result most_bunkos(p: Player) = bunkos[p]
replace result bunkos_rolled = bunkos[1]
replace result best_wins = wins[1]
extend table worth:|    replace case three_alike when triple(d): 21|    replace otherwise: 2 * hits(d)
extend table worth:|    remove case three_alike|    case pair overrides bunko when d[1] == d[2]: 1
extend table playing:|    case rest overrides before_bell, tied when t == 2: false
extend table playing:|    remove case tied|    replace case before_bell when not bell: t < 3
extend step score:|    bunkos[p] += d[1]
extend step record:|    card[p, round] += t + points[seat[t, s]]
extend step change_tables:|    roller[low] = east
extend rule take_a_roll:|    when round < 4|    bunkos[t] += d[2]
extend rule ring_the_bell:|    points[1] += 1
extend rule end_the_round:|    points[2] = 1
extend setup:|    points[seat[1, north]] = 2
remove bunkos|remove most_bunkos|remove bunkos_rolled|replace step score(p: 1.., d: three_dice):|    let x = 1
remove rounds|def rounds = 2
""".strip().splitlines()


def play(rules, like, seed, steps):
    """What happens in a seeded game, as far as the names of the game `like` tell."""
    machine, chance = Machine(rules.game), SeededChance(seed)
    cells = [rules.game.cell_names.index(name) for name in like.game.cell_names]
    story = []
    try:
        state = machine.start(chance)
        while (now := machine.situation(state)).goes_on and len(story) < steps:
            action, args = now.enabled[chance.below(len(now.enabled))]
            state = machine.apply(state, action, args, chance)
            story.append((action.name, args, now.players, [state[cell] for cell in cells]))
    except c.Fault as fault:
        return [*story, fault.site.kind]
    results = dict(zip((name for name, _, _ in rules.game.outcomes), now.results, strict=False))
    return [*story, now.kind, [results.get(name) for name, _, _ in like.game.outcomes]]


def names_inside(entry):
    node = entry.node
    outermost = [line for line in getattr(node, "body", ()) if isinstance(line, t.Let | t.Roll | t.Pick)]
    return [named.name.text for named in (*getattr(node, "parameters", ()), *outermost)]


@pytest.mark.parametrize("name", [*GAMES, "wipe_out"])
def test_every_name_is_kept(name):
    original, copy = rulespec.load(ORIGINALS / f"{name}.rules"), rulespec.load(name)
    assert copy.options.items() >= original.options.items()
    for declared, entry in original.stack.named.items():
        kept = copy.stack.named[declared]
        assert t.keyword(kept.node) == t.keyword(entry.node)
        assert names_inside(kept) == names_inside(entry)
        assert set(entry.cases) <= set(kept.cases)


@pytest.mark.parametrize("name", [*GAMES, "wipe_out"])
def test_play_is_the_same(name):
    original, copy = rulespec.load(ORIGINALS / f"{name}.rules"), rulespec.load(name)
    for seed in range(4):
        story = play(original, original, seed, 10_000)
        assert story[-2] == "finished"
        assert play(copy, original, seed, 10_000) == story


def test_the_changes_cover_all_of_bunko():
    named = rulespec.load(ORIGINALS / "bunko.rules").stack.named.values()
    wanted = {
        t.keyword(e.node) if isinstance(e.node, t.Setup | t.Finish) else e.node.name.text for e in named
    }
    claims = {entry.node.name.text for entry in named if isinstance(entry.node, t.Claim | t.Example)}
    heads = [line.translate(str.maketrans("([:", "   ")).split()[:3] for line in CHANGES]
    assert wanted - claims <= {word for head in heads if head[0] == "replace" for word in head}


@pytest.mark.parametrize("change", CHANGES)
def test_a_variant_of_the_original_does_the_same_to_the_copy(change, write, tmp_path):
    lines = change.replace("|", "\n").replace(" \n ", " | ").replace(" / ", " | ")
    variant = write(f'variant "V" of bunko\n{lines}\n', "v")
    options = {} if "goal" in change else {"goal": 5}
    copy = rulespec.load(variant, options=options)
    shutil.copy(ORIGINALS / "bunko.rules", tmp_path)
    original = rulespec.load(variant, options=options)
    assert (copy.stack.files[0].in_library, original.stack.files[0].in_library) == (True, False)
    assert play(copy, original, 1, 600) == play(original, original, 1, 600)


@pytest.mark.parametrize("name", ["wipe_out", "short_round", "eight_players", "any_table_rings"])
def test_a_house_rule_that_needs_no_joint_fits_the_original(name):
    own = rulespec.load(ORIGINALS / "bunko.rules", [name])
    assert play(own, own, 0, 500) == play(rulespec.load(name), own, 0, 500)
