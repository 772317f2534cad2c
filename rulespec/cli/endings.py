"""What `play` and `replay` both say: the position, and how a play ended."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from rulespec.cli import console
from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.ir.program import Program
from rulespec.pictures.terminal import position_drawer
from rulespec.reporting import counted
from rulespec.runtime.review import Flaw
from rulespec.runtime.session import Session
from rulespec.text import narration


def position(rules: Program, state: c.State) -> list[str]:
    """The game's own picture of a state, if it has one, and then each variable."""
    drawn = _drawer(rules)(state)
    gap = [""] if drawn else []
    return [f"  {line}".rstrip() for line in (*drawn, *gap, *narration.position(rules.game, state))]


_drawer = functools.lru_cache(maxsize=1)(position_drawer)


def flaw(found: Flaw) -> str:
    when = f"step {found.step}" if found.step else "setup"
    return f"{console.paint('FLAW', 'red')}  {found.check}, at {when}: {found.message}"


def ending(session: Session, flaws: Sequence[Flaw]) -> list[str]:
    how = {
        "finished": "The game is over after {}.",
        "unfinished": "The game is not over after {}.",
    }.get(session.ending, "Play cannot go on after {}.")
    lines = [
        *position(session.rules, session.last.state),
        "",
        how.format(counted(session.steps, "step")),
        *_results(session),
    ]
    return [*lines, *map(flaw, flaws)]


def _results(session: Session) -> list[str]:
    """A line for each result. One that is true or false of each player names those of whom it is true."""
    if session.ending != "finished":
        return []
    values, lines = session.results, []
    for result in session.rules.game.results:
        own = [name for name, function, _ in session.rules.game.outcomes if function is result]
        labels = {name: name.removeprefix(f"{result.name}[").removesuffix("]") for name in own}
        if not result.parameters:
            told = str(values[result.name]).lower()
        elif types.alike(result.body.type, types.BOOL):
            told = "; ".join(labels[name] for name in own if values[name]) or "none"
        else:
            told = "; ".join(f"{values[name]} for {labels[name]}" for name in own)
        lines.append(f"  {result.name}: {told}")
    return lines
