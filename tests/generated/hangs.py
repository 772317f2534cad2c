"""Changes to the library's games that make them hang, each with the way to a position that shows it."""

import heapq
import itertools
import tempfile
import textwrap
from pathlib import Path
from typing import NamedTuple

import rulespec
from rulespec.ir.play import Step
from rulespec.runtime import traces
from rulespec.runtime.loop import opening
from rulespec.runtime.machine import Machine
from rulespec.runtime.outcomes import outcomes
from tests.generated.truth import Endless, explore, folding

MOST_TRIES = 200_000
MOST_STATES = 5000
# No guard and no ending of these games reads them.
TALLIES = {"bunko": (Endless("bunkos"), Endless("rolls_timed")), "pachisi": (Endless("turns"),)}
SMALL = {"bunko": {"tables": 2}, "pachisi": {"players": 2, "pieces": 2, "arm_length": 5}}


class Hang(NamedTuple):
    """`change` is the text of a variant of `game`. Play brings each of `stages` down to 0 in turn.

    `counters` has any that the change lets run on, or gives a say in play.
    """

    game: str
    change: str
    stages: tuple
    counters: tuple = ()

    @property
    def endless(self):
        return list({counter.name: counter for counter in (*TALLIES[self.game], *self.counters)}.values())

    def load(self, small=False):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "hanging.rules")
            text = f'variant "Hanging" of {self.game}\n{textwrap.dedent(self.change)}'
            path.write_text(text, encoding="utf-8")
            return rulespec.load(path, options=SMALL[self.game] if small else {})


def play_into(hang, rules):
    """The steps of a play through the stages, as a trace has them. The search is best first."""
    machine, steps = Machine(rules.game), [opening(rules.game)]
    fold = folding(rules.game, hang.endless)
    for stage in hang.stages:
        far, order = machine.compiled(rules.expression(stage)), itertools.count()
        start = steps[-1].after
        came, waiting = {fold(start): None}, [(far(start, start), 0, start)]
        while (best := heapq.heappop(waiting))[0]:
            assert len(came) < MOST_TRIES, f"no play was found to bring down {stage}"
            for action, args in machine.situation(state := best[2]).enabled:
                for after, draws, *_ in outcomes(machine, state, action, args):
                    if (key := fold(after)) not in came:
                        came[key] = Step(action, args, draws, state, after)
                        heapq.heappush(waiting, (far(after, after), next(order), after))
        way, state = [], best[2]
        while step := came[fold(state)]:
            way.append(step)
            state = step.before
        steps += reversed(way)
    return [step.to_json() for step in steps]


def confirm(hang, rules):
    """Replays a play, and searches all that can follow. Gives the numbers of steps and states."""
    steps = traces.replay(Machine(rules.game), play_into(hang, rules))
    reach = explore(rules.game, MOST_STATES, hang.endless, steps[-1].after)
    assert reach, "too much can follow this play"
    assert not reach.finished, "the game can still finish"
    assert not reach.broken, f"it does not hang, but breaks {reach.broken}"
    return len(steps) - 1, len(reach.successors)


def _scoring(points):
    return f"""
        replace step score(p: Player, d: three_dice):
            points[p] += {points}
            bunkos[p] += 1 if is_bunko(d) else 0
    """


def _every_move(condition):
    """Guards each way to move a piece, by a condition on `c`, `i` and the distance `n`."""
    return f"""
        def allowed(c: Colour, i: Piece, n: 1..top_total) = {condition}
        extend move advance:
            when allowed(c, i, n)
        extend move advance_double:
            when allowed(c, i, n) and allowed(c, j, n)
        extend move use_grace:
            when allowed(c, i, 1)
    """


def _pieces_at(place):
    """Those furthest back go first, so that no piece is left behind a double."""
    short = f"({place} - at[c, i])"
    return f"sum({short} * {short} if {short} >= 0 else 99999 for c in Colour, i in Piece)"


_RUNG = "(0 if bell else 1 + max(0, goal - points[seat[high, north]]))"
_ONLY_THE_LOW_TABLE_TIED = f"{_RUNG} + 99 * count(level(t) != (t == low) for t in Table)"

HANGS = {
    "no_points_after_the_bell": Hang(
        "bunko", _scoring("0 if bell else worth(d)"), (_ONLY_THE_LOW_TABLE_TIED,)
    ),
    "points_stop_at_50": Hang(
        "bunko",
        _scoring("min(worth(d), max(0, 50 - points[p]))"),
        ("sum(50 - points[seat[low, s]] for s in Seat) + 999 * (1 if bell else 0)", _ONLY_THE_LOW_TABLE_TIED),
    ),
    "three_bunkos_are_enough": Hang(
        "bunko",
        _scoring("0 if bunkos[p] >= 3 else worth(d)"),
        (
            "sum(max(0, 3 - bunkos[seat[low, s]]) * 99 + abs(63 - points[seat[low, s]]) for s in Seat)",
            _ONLY_THE_LOW_TABLE_TIED,
        ),
        (Endless("bunkos", cap=3),),
    ),
    "the_bell_needs_the_exact_goal": Hang(
        "bunko",
        """
        replace rule ring_the_bell overrides take_a_roll:
            when not bell and any(bell_points(s) == goal for s in Seat)
            bell = true
        """,
        ("sum(max(0, goal + 1 - points[p]) + (99 if points[p] == goal else 0) for p in Player)",),
        # Before the bell, nothing else depends on points.
        (Endless("points", cap=22),),
    ),
    "no_bell_once_the_low_table_has_50": Hang(
        "bunko",
        """
        extend rule ring_the_bell:
            when points[seat[low, north]] < 50
        """,
        ("max(0, 50 - points[seat[low, north]])", "sum(max(0, 50 - points[p]) for p in Player)"),
        (Endless("points", cap=50),),
    ),
    "a_seventh_round_with_no_number": Hang(
        "bunko",
        """
        set rounds = 7
        replace def target = round
        replace def worth_of_three_alike = 0
        """,
        (f"999 * (7 - round) + ({_RUNG} + count(level(t) for t in Table) if round < 7 else 0)",),
    ),
    "west_keeps_the_dice_in_the_last_tie": Hang(
        "bunko",
        """
        def frozen(t: Table) = bell and round == rounds and t == low and roller[t] == west
        replace rule take_a_roll:
            when any(playing(t) for t in Table)
            pick t: Table where playing(t)
            roll d: three_dice
            if not frozen(t):
                score(seat[t, roller[t]], d)
                if worth(d) == 0:
                    roller[t] = left(roller[t])
        """,
        (
            f"999 * (rounds - round) + ({_RUNG} + count(level(t) for t in Table) if round < rounds else 0)",
            "3 if roller[low] == north else 2 if roller[low] == east else 1 if roller[low] == south else 0",
            _ONLY_THE_LOW_TABLE_TIED,
        ),
    ),
    "no_last_step": Hang("pachisi", _every_move("n > 1 or at[c, i] < home - 1"), (_pieces_at("home - 1"),)),
    "a_bog": Hang("pachisi", _every_move("at[c, i] != home - 3"), (_pieces_at("home - 3"),)),
    "one_bogged_player_keeps_the_dice": Hang(
        "pachisi",
        """
        extend table the_same_player_throws_next:
            case bogged when any(at[turn, i] == home - 2 for i in Piece): true
        """
        + _every_move("all(at[c, j] != home - 2 for j in Piece)"),
        (
            _pieces_at("(0 if i > 1 else home - 2 if c == 1 else home - 3)"),
            "(turn - 1) + (0 if throwing else 1)",
        ),
    ),
    "capture_before_home": Hang(
        "pachisi",
        """
        state has_captured[Colour]: bool
        extend step go:
            if any(at[e, j] == 0 and old(at[e, j]) > 0 for e in Colour, j in Piece):
                has_captured[c] = true
        """
        + _every_move("has_captured[c] or at[c, i] + n <= arm_length + rim"),
        (_pieces_at("arm_length + rim") + " + 99999 * count(has_captured[c] for c in Colour)",),
    ),
    "neighbours_hold_each_other": Hang(
        "pachisi",
        _every_move(
            "not on_rim(at[c, i]) or all(rivals_on(c, (square(c, at[c, i]) + k) % rim) == 0 for k in [-1, 1])"
        ),
        (
            _pieces_at("(home if i > 1 else 0)"),
            _pieces_at("(home if i > 1 else arm_length + (arm(2) * quarter + 1 if c % 2 == 1 else 2))"),
        ),
    ),
    "no_entry_once_a_piece_is_home": Hang(
        "pachisi",
        _every_move("at[c, i] > 0 or all(at[c, j] < home for j in Piece)"),
        (_pieces_at("(home if i == 1 else 0)"),),
    ),
    "three_graces_and_you_are_out": Hang(
        "pachisi",
        """
        state out[Player]: bool
        replace step third_grace:
            out[turn] = true
            end_turn()
        """
        + _every_move("not out[turn]"),
        ("count(not out[p] for p in Player) * 3 - (0 if out[turn] else graces)",),
    ),
    "closing_time": Hang(
        "pachisi", _every_move("turns < 1000"), ("max(0, 1000 - turns)",), (Endless("turns", cap=1000),)
    ),
}
