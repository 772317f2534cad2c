"""Finds what is wrong with a game's pictures."""

from __future__ import annotations

import itertools
from collections.abc import Iterable

from rulespec.errors import Problem, RulesError
from rulespec.ir.core import State
from rulespec.ir.program import Program
from rulespec.pictures import states
from rulespec.pictures.drawing import Drawing, Shape
from rulespec.pictures.picture import Picture, pictures
from rulespec.runtime.loop import opening
from rulespec.runtime.machine import Machine

_STEPS = 300
_TRIED = 25


def picture_problems(rules: Program) -> list[Problem]:
    """At most one for each picture. One that shows the position is also tried in some states of play."""
    found = pictures(rules)
    if not found:
        return []
    machine = Machine(rules.game)
    start = opening(rules.game).state
    moving = [picture for picture in found if picture.is_position and picture.reads_state]
    played = list(dict.fromkeys(states.sample(machine, _STEPS))) if moving else []
    played = played[:: max(1, len(played) // _TRIED)]
    problems = (first_problem(p, [(start, start), *(played if p in moving else [])]) for p in found)
    return [problem for problem in problems if problem]


def first_problem(picture: Picture, moments: Iterable[tuple[State, State]]) -> Problem | None:
    try:
        for state, old in moments:
            for drawing in picture.draw(state, old):
                if problem := _overlap(picture, drawing):
                    return problem
    except RulesError as failure:
        return failure.problems[0]
    return None


def _overlap(picture: Picture, drawing: Drawing) -> Problem | None:
    taken: dict[tuple[int, int], Shape] = {}
    for cell in drawing.of("cell"):
        for x, y in itertools.product(
            range(cell.x, cell.x + cell.width), range(cell.y, cell.y + cell.height)
        ):
            if other := taken.get((x, y)):
                message = f"picture `{picture.name}` draws two cells in one place, at x = {x}, y = {y}"
                if other.place == cell.place:
                    return Problem("cells-overlap", message, cell.place, "this line draws both")
                also = ((other.place, "the first is drawn here"),)
                return Problem(
                    "cells-overlap", message, cell.place, "to add to a cell, use `mark` or `label`", also
                )
            taken[x, y] = cell
    return None
