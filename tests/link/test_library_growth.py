"""A variant loads and plays the same, whatever names the library gains."""

import json
import shutil
from pathlib import Path

import pytest

import rulespec
from rulespec.link import files, growth
from tests.releases.recording import names_in

FIRST_RELEASE = json.loads((Path(__file__).parents[1] / "releases" / "0.1.0" / "names.json").read_text())
# A later Bunko: every kind of name that a library file can gain.
GAINS = """
option pace: 1..9 = 5
type Mood = calm | rowdy
dice coin = 1 of [0, 1]
state rolls_made: 0..
def duration = pace * rolls_made // 60
table mood_of(p: Player):
    otherwise: calm
step count_a_roll:
    rolls_made += 1
result evening = duration + worth_of_three_alike
progress sooner: worth_of_three_alike - rolls_made
example a_pace:
    expect pace == 5
picture clock:
    draw label(x = 1, y = 1, text = worth_of_three_alike)
"""
EDITS = {
    "    roll d: three_dice\n": "    roll d: three_dice\n    let gain = worth(d)\n    count_a_roll()\n",
    "    otherwise: hits(d)\n": "    case rare overrides bunko when false: 0\n    otherwise: hits(d)\n",
}


@pytest.fixture
def grow(tmp_path, monkeypatch):
    """Put a copy of the library in its place, in which Bunko has gained names."""

    def grown():
        copy = shutil.copytree(files.LIBRARY, tmp_path / "library")
        text = (copy / "bunko.rules").read_text(encoding="utf-8")
        for old, new in EDITS.items():
            assert text.count(old) == 1
            text = text.replace(old, new)
        (copy / "bunko.rules").write_text(text + GAINS, encoding="utf-8")
        monkeypatch.setattr(files, "LIBRARY", copy.resolve())
        files.library.cache_clear()

    yield grown
    files.library.cache_clear()


def gained(name):
    first = growth.first_names()[name] | {"setup", "finish"}
    return [found for found in names_in(files.library()[name]) if found not in first]


def declaring(name, names):
    """A variant that has each of these names for itself, and a result that adds them up."""
    plain = list(dict.fromkeys(found.rpartition(".")[2] for found in names))
    return "\n".join(
        [
            f'variant "Mine" of {name}',
            *(f"def {found} = 1" for found in plain),
            f"result mine = {' + '.join(['0', *plain])}",
        ]
    ), len(plain)


def played(rules):
    game = rulespec.start(rules, seed=1)
    while game.legal:
        game.auto()
    return game


def test_the_list_of_first_names_has_each_file_as_it_was_released():
    assert set(growth.first_names()) == set(files.library())
    for name, released in FIRST_RELEASE.items():
        assert growth.first_names()[name] == set(released) - {"setup", "finish"}


def test_a_variant_may_declare_every_name_added_since_the_release(write):
    for name in files.library():
        text, count = declaring(name, [found for found in gained(name) if "." not in found])
        rules = rulespec.load(write(text, "mine"))
        assert rules.expression("mine").value == count


def test_so_it_may_in_a_library_that_has_grown(write, grow):
    before = played(rulespec.load("bunko", options={"tables": 1}))
    grow()
    assert {"pace", "calm", "coin", "evening", "clock", "sooner", "worth.rare", "take_a_roll.gain"} < set(
        gained("bunko")
    )
    text, count = declaring("bunko", gained("bunko"))
    rules = rulespec.load(write(text, "mine"), ["wipe_out"], {"tables": 1})
    assert (rules.warnings, played(rules).results["mine"]) == ([], count)
    after = played(rulespec.load(write(text, "mine"), options={"tables": 1}))
    assert after.trace["steps"] == before.trace["steps"]
    kept = {
        name: value for name, value in before.results.items() if name.split("[")[0] not in gained("bunko")
    }
    assert len(kept) > 3
    assert kept.items() < after.results.items()


MINE = """
variant "Mine" of bunko
set tables = 1
set rounds = 1
option pace: slow | calm = calm
state rolls_made: 0..
state gain: 0..
extend table worth:
    > One, two and three score four.
    case rare when d == [1, 2, 3]: 4
> Rolls are counted twice.
extend rule take_a_roll:
    rolls_made += 2
    gain = gain + 1
result evening = rolls_made + gain
example a_pace:
    expect pace == calm
"""


def test_her_names_keep_their_meaning_in_play_in_reports_and_in_books(write, grow, tmp_path):
    def seen():
        rules = rulespec.load(write(MINE, "mine"), options={"pace": "slow"})
        game, report = played(rules), rulespec.check(rules, quick=True)
        assert rulespec.book(rules, tmp_path / "book", quick=True, draft=True).site.exists()
        changes = {(change.name, change.change) for change in rulespec.diff(rules).rules}
        found = game.trace, game.results["evening"], game.state["gain"], report["a_pace"].verdict
        return *found, [warning.code for warning in report.warnings], changes

    before = seen()
    grow()
    assert seen() == before


def test_a_new_variant_can_use_change_and_redeclare_what_was_gained(write, grow):
    grow()
    lines = "set pace = 7\nreplace def duration = pace\nremove evening\nresult evening = duration"
    assert played(rulespec.load(write(f'variant "V" of four_players\n{lines}'))).results["evening"] == 7


def test_a_name_of_the_release_is_still_not_free(write):
    with pytest.raises(rulespec.RulesError, match="there is already a `goal`"):
        rulespec.load(write('variant "V" of bunko\ndef goal = 3'))


def test_what_was_gained_drops_out_when_a_variant_takes_away_what_it_needs(write, grow, tmp_path):
    grow()
    lines = "remove worth_of_three_alike\n> Nothing.\nextend table worth:\n    remove case three_alike"
    rules = rulespec.load(write(f'variant "V" of four_players\n{lines}'))
    assert "evening" not in played(rules).results
    assert not [warning for warning in rules.warnings if "clock" in warning.message]
    assert rulespec.book(rules, tmp_path / "book", quick=True, draft=True).site.exists()


def test_a_wrong_value_for_a_gained_option_is_not_dropped(write, grow):
    grow()
    with pytest.raises(rulespec.RulesError, match="`pace` cannot be 99"):
        rulespec.load(write('variant "V" of bunko\nset pace = 99'))


def test_a_forgotten_replace_and_a_captured_use_are_warned_of(write, grow):
    grow()
    a = write('variant "A" of bunko\ndef duration = 1', "a")
    (unused,) = rulespec.load(a).lints()
    (captured,) = rulespec.load(a, [write('variant "B" of bunko\nresult long = duration', "b")]).lints()
    assert (unused.code, "`replace`" in unused.hint) == ("hides-library-name", True)
    assert (captured.code, Path(captured.place.file).name) == ("hides-library-name", "b.rules")


@pytest.mark.parametrize(
    "path", sorted((Path(__file__).parents[1] / "rules").glob("*/*.rules")), ids=lambda path: path.stem
)
def test_the_librarys_notes_put_no_authors_file_past_a_limit(path):
    assert rulespec.load(path).title


def test_a_note_does_not_count_toward_the_work_of_a_step(game):
    dear = "all(x + a + b >= 0 for a in 1..4500, b in 1..4500)"
    text = f'game "G"\nstate x: 0..1\nfinish when x == 1\ninvariant one: {dear}\n'
    assert len(game(f"{text}note two: {dear}").game.claims) == 2
    with pytest.raises(rulespec.RulesError, match="the work in one step"):
        game(f"{text}invariant two: {dear}")
