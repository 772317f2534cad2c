"""What `odds` found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from rulespec.ir.play import Step
from rulespec.ir.program import Program
from rulespec.markov.solving.expectations import Figure
from rulespec.runtime.traces import trace_json


@dataclass(frozen=True)
class Stop:
    """One way of not finishing. `play` is a shortest play that shows it."""

    chance: Figure
    play: tuple[Step, ...]


@dataclass(frozen=True)
class MoveValue:
    """A legal move, with the `value` of the aim if it is made and best play follows.

    Where the aim is to win, that is the mover's chance of winning, less her one rival's.
    """

    name: str
    args: tuple[object, ...]
    call: str
    player: object
    value: float
    best: bool

    def to_json(self) -> dict[str, object]:
        move = {"action": self.name, "args": list(self.args), "player": self.player}
        return move | {"value": self.value, "best": self.best}


@dataclass(frozen=True)
class Odds:
    """`steps` and `results` are means over the plays that finish, and None if no play does.

    `unfinished` is the chance of all other plays. `stops` splits it up, and has those of `endless`,
    `stuck`, `clash` and `fault` that can happen.
    Under best play, `aim` is the result that is played for, if that is not winning, and `moves` are those
    of the first position, the best first. `notes` say how to read the figures.
    """

    rules: Program
    play: str
    states: int
    steps: Figure | None
    results: Mapping[str, Figure | None]
    unfinished: Figure
    stops: Mapping[str, Stop]
    aim: str | None = None
    moves: tuple[MoveValue, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def always_finishes(self) -> bool:
        return not self.stops

    def to_json(self) -> dict[str, object]:
        return {
            "game": self.rules.title,
            "options": self.rules.options,
            "play": self.play,
            "aim": self.aim,
            "states": self.states,
            "steps": _json(self.steps),
            "results": {name: _json(figure) for name, figure in self.results.items()},
            "unfinished": _json(self.unfinished),
            "stops": {
                name: _json(stop.chance) | {"trace": trace_json(self.rules, stop.play)}
                for name, stop in self.stops.items()
            },
            "moves": [move.to_json() for move in self.moves],
            "notes": list(self.notes),
        }


def _json(figure: Figure | None) -> dict[str, object]:
    return figure.to_json() if figure else {"mean": None, "exact": None, "error": None}
