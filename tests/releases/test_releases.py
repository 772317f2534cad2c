"""What users wrote and stored with each release works as it did. Never record a release again."""

import json
from pathlib import Path

import pytest

import rulespec
from rulespec.link.migration import earlier_options
from tests.releases import recording

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/commands.txt"))


def recorded(release, what):
    return json.loads((release / f"{what}.json").read_text())


def each(what):
    entries = [(release, *entry) for release in RELEASES for entry in recorded(release, what).items()]
    ids = [f"{release.name} {key}" for release, key, _ in entries]
    return pytest.mark.parametrize(("release", "key", "then"), entries, ids=ids)


def as_released(line, release):
    """A command that plays seeded games, with the options that undo any later correction to its game."""
    command, game, *_ = [*line.split(), ""]
    if command not in ("play", "simulate"):
        return line
    edition = recorded(release, "games")["craps"]["json"].get("library_edition", 1)
    options = earlier_options(game, [], edition)
    return line + "".join(f" --set {name}={json.dumps(value)}" for name, value in options.items())


def lost(then, now, path=""):
    """What the release gave that is now gone or different. An object may gain fields, and a list objects."""
    if isinstance(then, dict) and isinstance(now, dict):
        missing = [f"{path}.{key} is gone" for key in then if key not in now]
        return missing + [x for key in then if key in now for x in lost(then[key], now[key], f"{path}.{key}")]
    if isinstance(then, list) and isinstance(now, list):
        if then and isinstance(then[0], dict):
            return [f"{path} lacks {item}" for item in then if all(lost(item, other) for other in now)]
        if len(then) == len(now):
            return [
                x for n, pair in enumerate(zip(then, now, strict=True)) for x in lost(*pair, f"{path}[{n}]")
            ]
    same = now == (pytest.approx(then, rel=1e-9) if isinstance(then, float) else then)
    return [] if same else [f"{path} was {then!r}, and is {now!r}"]


def test_a_loss_is_noticed_and_a_gain_is_not():
    then = {"a": [{"name": "x", "mean": 0.5}], "b": [1, 2], "c": []}
    assert not lost(then, {"a": [{"name": "w"}, {"name": "x", "mean": 0.5, "new": 1}], "b": [1, 2], "c": []})
    assert len(lost(then, {"a": [{"name": "x", "mean": 0.6}], "b": [1, 3], "c": [{}]})) == 3
    assert len(lost(then, {})) == 3


def test_only_the_seeded_games_of_a_corrected_game_get_an_option():
    assert as_released("play printable", RELEASES[0]) == "play printable --set last_piece_takes_all=false"
    for line in ("play bunko", "check pachisi", "replay pachisi.json", "list"):
        assert as_released(line, RELEASES[0]) == line


@pytest.mark.parametrize("name", ["no_splitting", "barjis", "chaupar", "ludo", "parchis"])
def test_a_game_whose_throws_are_not_split_needs_no_option(name):
    assert lost(recorded(RELEASES[0], "games")[name], recording.run(recording.seeded_game(name))) == []


@each("commands")
def test_a_command_gives_the_same_exit_code_and_json(release, key, then):
    with recording.users_folder(release):
        assert lost(then, recording.run(as_released(key, release))) == []


@each("games")
def test_a_library_file_plays_the_same_seeded_game(release, key, then):
    assert lost(then, recording.run(as_released(recording.seeded_game(key), release))) == []


@each("uses")
def test_a_library_file_keeps_its_names(release, key, then, write):
    variant = write("\n".join([f'variant "Uses" of {key}', *then]), "uses")
    assert rulespec.load(variant).warnings == []


@each("flags")
def test_a_command_keeps_its_flags(release, key, then):
    now = recording.flags()[key]
    # A flag with no list of choices takes any word.
    assert [flag for flag, choices in then.items() if now[flag] and not set(choices) <= set(now[flag])] == []


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_a_program_prints_the_same(release):
    with recording.users_folder(release):
        assert lost(recorded(release, "program"), recording.program_output(release / "program.py")) == []
