"""Bunko as specified, sentence by sentence: each is shown by an example, and has its words in the book."""

import itertools
from collections import Counter

import pytest

import rulespec
from rulespec.runtime.example_runs import run_example
from rulespec.runtime.machine import Machine
from rulespec.runtime.seeded import SeededChance
from rulespec.syntax import tree as t

MISS = "do take_a_roll with t = 1, d = [2, 3, 4]"
# North and south lead at tables 1 and 2, east and west at table 3.
ROUND = (
    "given points[1] = 21; given points[5] = 3; given points[6] = 4; given points[7] = 2; "
    "given points[12] = 1; do ring_the_bell; do end_the_round"
)


def at(table, players):
    return f"expect all(seat[{table}, s] in {players} for s in Seat)"


# Each sentence, some words of the book that say it, and an example.
SENTENCES = {
    "Twelve players sit at three ranked tables.": (
        "Table 1 is the high table",
        "expect players == 12 and high == 1 and low == 3",
    ),
    "Partners sit across from each other.": (
        "across from you is your partner",
        "expect partners(seat[2, north], seat[2, south]) and not partners(seat[2, north], seat[2, east])",
    ),
    "There are six rounds.": (
        "ends after round 6",
        f"given round = 6; {ROUND}; expect round == 7; forbid take_a_roll",
    ),
    "The round's number is the target.": (
        "It is the number of the round",
        "; ".join(f"given round = {n}; expect target == {n}" for n in range(1, 7)),
    ),
    "A bell at the high table starts the round.": (
        "The high table rings the bell to start each round",
        f"{ROUND}; expect all(playing(t) for t in Table) and all(points[p] == 0 for p in Player)",
    ),
    "A roll earns a point for each target.": (
        "a point for each die that shows the target",
        "expect worth([1, 2, 3]) == 1 and worth([1, 5, 1]) == 2 and worth([2, 2, 3]) == 0",
    ),
    "Three targets are a Bunko, worth 21.": (
        "Three of the target: a Bunko",
        "given round = 4; do take_a_roll with t = 3, d = [4, 4, 4]; expect points[9] == 21",
    ),
    "Any other triple earns 5.": (
        "Three of any other number",
        "expect all(worth([n, n, n]) == 5 for n in 2..6)",
    ),
    "A player rolls until a roll earns nothing.": (
        "Keep rolling for as long as you score",
        "do take_a_roll with t = 2, d = [1, 1, 1]; do take_a_roll with t = 2, d = [6, 6, 6]; "
        "do take_a_roll with t = 2, d = [1, 2, 3]; expect roller[2] == north and points[5] == 27",
    ),
    "Then she passes left.": (
        "pass the dice to your left",
        "; ".join(f"{MISS}; expect roller[1] == {s}" for s in ("east", "south", "west", "north")),
    ),
    "The bell ends the round when a player at the high table has 21.": (
        "one player at the high table has 21 points, ring the bell",
        "given points[5] = 30; given points[1] = 20; given points[3] = 20; forbid ring_the_bell; "
        "do take_a_roll with t = 1, d = [1, 2, 3]; forbid take_a_roll; do ring_the_bell; "
        "expect not playing(1) and not playing(2)",
    ),
    "The pairs at each table compare points.": (
        "The pair with more points wins",
        f"{ROUND}; expect all(wins[p] == (1 if p in [1, 3, 5, 7, 10, 12] else 0) for p in Player)",
    ),
    "The high table's losers go to the low table, and its winners stay.": (
        "high table's losers go to the low table",
        f"{ROUND}; {at(3, [2, 4, 9, 11])}; {at(1, [1, 3, 5, 7])}",
    ),
    "Elsewhere winners move up and losers stay.": (
        "All other winners move up one table",
        f"{ROUND}; {at(2, [6, 8, 10, 12])}",
    ),
    "Partners never repeat in consecutive rounds.": (
        "Nobody has the same partner two rounds in a row",
        f"{ROUND}; expect not any(partners(p, p + 2) for p in [1, 2, 5, 6, 9, 10])",
    ),
    "Each player records her points for each round, her wins and her losses.": (
        "Write down your own points, and a win or a loss",
        f"given round = 3; {ROUND}; expect card[5, 3] == 3 and card[7, 3] == 2 and losses[6] == 1",
    ),
    "Each player records her Bunkos.": (
        "Mark each Bunko",
        "do take_a_roll with t = 2, d = [1, 1, 1]; do take_a_roll with t = 2, d = [2, 2, 2]; "
        "expect bunkos[5] == 1 and bunkos_rolled == 1",
    ),
    "A prize goes to the most Bunkos.": (
        "whoever rolled the most Bunkos",
        "given bunkos[3] = 2; given bunkos[4] = 1; expect all(most_bunkos(p) == (p == 3) for p in Player)",
    ),
    "A prize goes to the most wins.": (
        "whoever has the most wins",
        "given wins[3] = 5; given wins[4] = 4; expect all(winner(p) == (p == 3) for p in Player)",
    ),
    "Ties need a ruling.": (
        "Ruling: a table that is level at the bell rolls on",
        "given points[1] = 21; given points[5] = 1; do ring_the_bell; forbid end_the_round; "
        "do take_a_roll with t = 3, d = [1, 2, 3]; do end_the_round; expect wins[9] == 1",
    ),
    "How partners swap needs a ruling.": (
        "Ruling: the pair that stays sits side by side",
        f"{ROUND}; expect seat[1, north] == 1 and seat[1, east] == 3",
    ),
    "Shared prizes need a ruling.": (
        "Ruling: equal players share a prize",
        "given wins[3] = 5; given wins[4] = 5; expect winner(3) and winner(4) and not winner(5)",
    ),
}


@pytest.fixture(scope="module")
def prose():
    rules = rulespec.load("bunko")
    live = [
        e for e in rules.stack.entries if not isinstance(e.node, t.Named) or e.node.name.text in rules.live
    ]
    lines = [node for entry in live for node in t.walk(entry.node) if isinstance(node, t.Line)]
    return " ".join(text for line in lines for text in rules.words(line.prose))


@pytest.mark.parametrize("sentence", SENTENCES)
def test_as_specified(sentence, game, prose):
    words, lines = SENTENCES[sentence]
    rules = game('variant "V" of bunko\nexample it:\n    ' + lines.replace("; ", "\n    "))
    assert run_example(rules.example("it")).failure == ""
    assert words in prose


def test_players_are_seated_at_random():
    game = rulespec.load("bunko").game
    machine = Machine(game)
    seats = next(variable.cells for variable in game.variables if variable.name == "seat")
    starts = [machine.start(SeededChance(0, n)) for n in range(1200)]
    sat = Counter((seat, start[seat]) for start, seat in itertools.product(starts, seats))
    assert len(sat) == 144
    assert 60 < min(sat.values()) <= max(sat.values()) < 140
