"""Damaged rules files and traces get a coded, placed error, or work. `FUZZ_ROUNDS=20000` makes a long run."""

import contextlib
import copy
import json
import os
import random
import re
from pathlib import Path

import pytest

import rulespec
from rulespec.checking.example_verdicts import Examiner
from rulespec.cli import console
from tests.cli.test_replay import DEALT

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 100))
HERE = Path(__file__).parent
RACE = (HERE / "mistakes" / "race.rules").read_text(encoding="utf-8")
VARIANT = """variant "V {goal}" of race
> Now {goal + 1}.

set goal = 3
option bonus: 0..2 = 1
> No.
require bonus < goal
state kept[Player, bool]: pair
state order[Player]: Player
def hot(p: Player, m: Mood) = m == wild and 0 < points[p] <= old(points[p]) + 1
extend setup:
    shuffle Player into order
extend table worth:
    case six overrides double when 6 in d: max(x for x in d if x > 1) // bonus
    replace otherwise: count(x % 2 == 0 for x in d)
extend rule throw:
    when can(stop) implies turn == 1
    pick m: Mood where m != mood
    for p in Player, b in bool:
        kept[p, b] = d if hot(p, m) else [1, 1]
replace step pass_on:
    rolled = false
reword worth.double
result winner(p: Player) = points[p] >= goal
invariant some: all(abs(-points[p]) >= 0 for p in Player)
picture track "To {goal}":
    draw cell(x = turn, y = 1, text = "{mood}", colour = "red")
example one:
    set bonus = 2
    given kept[1, true][2] = 3
    do throw with d = [6, 6], m = wild
    forbid throw
    expect rolled
"""
PIECES = re.compile(r'\w+|\.\.|//|[=!<>+-]=|"[^"\n]*"|\n *|\S| +')
ODD = [
    *"()[]{}:,.|>#\"'\\=“–é\x00\t\r\u2028\ud800\n",
    *["..", "-=", "0", "-1", "1..0", "0..", "9" * 20, "[1]", "[[1]]", "\n    ", "\n\n> x\n", "a | b", "bool"],
    *["setup", "finish", "game", "otherwise", "remove", "replace", "can_move", "next", "elif", "else"],
]


def damaged(text, source):
    pieces = PIECES.findall(text)
    words = [n for n, piece in enumerate(pieces) if piece[0].isalnum()]
    for _ in range(source.choice([1, 1, 1, 2, 4])):
        at, lines = source.randrange(len(pieces)), "".join(pieces).split("\n")
        match source.randrange(8):
            case 0:
                pieces[at] = ""
            case 1:
                pieces[at] += source.choice(ODD)
            case 2:
                lines.insert(source.randrange(len(lines)), source.choice(lines))
                return "\n".join(lines)
            case 3:
                del lines[source.randrange(len(lines))]
                return "\n".join(lines)
            case 4:
                pieces[source.choice(words)] = source.choice(ODD)
            case _:
                # One name or number for another mostly gets past the parser, and tries the lowering.
                pieces[source.choice(words)] = pieces[source.choice(words)]
    return "".join(pieces)


@contextlib.contextmanager
def refused_or_fine(text):
    try:
        yield
    except rulespec.RulesError as refusal:
        assert refusal.problems, text
        for problem in refusal.problems:
            assert problem.place.line >= 1 and problem.place.column >= 1, text
            console.render(problem, "error")
    except Exception as crash:
        crash.add_note(ascii(text))
        raise


def play_a_little(rules):
    game = rulespec.start(rules, seed=0)
    while game.legal and game.steps < 10:
        game.do(game.legal[-1][0], *game.legal[-1][1])
    game.to_json()
    for name in rules.names("example"):
        Examiner(rules, game.machine).finding(name)


@pytest.mark.parametrize("victim", ["race", "v"])
def test_damaged_rules(tmp_path, victim):
    source, texts = random.Random(victim), {"race": RACE, "v": VARIANT}
    (tmp_path / "race.rules").touch()
    play_a_little(rulespec.load(tmp_path / "v.rules", read=lambda path: texts[path.stem]))
    loaded = 0
    for _ in range(ROUNDS):
        files = texts | {victim: damaged(texts[victim], source)}
        with refused_or_fine(files[victim]):
            play_a_little(
                rulespec.load(tmp_path / "v.rules", read=lambda path, files=files: files[path.stem])
            )
            loaded += 1
    assert ROUNDS // 50 < loaded < ROUNDS // 2


def test_damaged_bytes(tmp_path):
    source, path = random.Random(0), tmp_path / "g.rules"
    for _ in range(ROUNDS):
        data = bytearray((RACE + "> Déjà “vu”").encode(source.choice(["utf-8-sig", "utf-16", "cp1252"])))
        for _ in range(source.randrange(1, 4)):
            at = source.randrange(len(data))
            data[at : at + source.randrange(3)] = source.randbytes(source.randrange(3))
        path.write_bytes(data)
        with refused_or_fine(data):
            rulespec.load(path)


VALUES = [
    None,
    True,
    0,
    -1,
    2,
    1.0,
    1e400,
    10**30,
    "",
    "setup",
    "red",
    "\0",
    "\ud800",
    "x" * 300,
    [],
    [[]],
    {},
]


def test_damaged_traces(cli, write, tmp_path):
    source, path = random.Random(0), tmp_path / "t.json"
    cli("play", write(DEALT), "--set", "size=3", "--auto", "--seed", 1, "--save", path)
    good = json.loads(path.read_text())
    for turn in range(ROUNDS):
        trace = holder = copy.deepcopy(good)
        while True:
            key = source.choice([*holder] if isinstance(holder, dict) else range(len(holder)))
            if not (holder[key] and isinstance(holder[key], dict | list)) or source.random() < 0.15:
                break
            holder = holder[key]
        holder[key] = source.choice(VALUES)
        text = json.dumps(trace) if turn % 4 else damaged(json.dumps(good, indent=1), source)
        path.write_bytes(text.encode(errors="surrogatepass"))
        with refused_or_fine(text):
            rulespec.replay(path)
