"""History variables: the game with one more result for a `possible`, true if that has ever come true."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rulespec.errors import did_you_mean, error
from rulespec.ir import build, traversal
from rulespec.ir import core as c
from rulespec.ir.faultless import cannot_fault
from rulespec.ir.types import BOOL


def possibles(game: c.Game) -> dict[str, c.Claim]:
    return {claim.name: claim for claim in game.claims if claim.kind == "possible"}


def listed(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(dict.fromkeys(names))


def recording(game: c.Game, names: str | Sequence[str]) -> c.Game:
    """It plays the same, with more cells after the game's own. Raises `RulesError` for an unknown name."""
    known = possibles(game)
    for name in listed(names):
        if name not in known:
            example = f"its own are {', '.join(known)}" if known else f"add `possible {name}: ...`"
            hint = did_you_mean(str(name), known) or example
            raise error("unknown-name", f"{game.title} has no `possible` called `{name}`", hint=hint)
        game = _with_history(game, known[name])
    return game


def _with_history(game: c.Game, claim: c.Claim) -> c.Game:
    seen = c.Variable(claim.name, (), BOOL, len(game.start), (False,))
    read, true = c.Read(seen, (), False, BOOL), claim.condition
    if not cannot_fault(true):
        # A claim that faults is false.
        true = c.After((), c.Procedure("", (), ()), c.Function("", (), true), False, False, BOOL)
    note = c.Store(seen, (), build.disjunction(read, true), claim.place, f"possible {claim.name}")
    reads = traversal.effects(true).reads

    def noting(action: c.Action) -> c.Action:
        if action is not game.setup and not reads & traversal.effects(action.procedure).writes:
            return action
        return replace(action, procedure=replace(action.procedure, body=(*action.procedure.body, note)))

    return replace(
        game,
        variables=(*game.variables, seen),
        setup=noting(game.setup),
        rules=tuple(map(noting, game.rules)),
        moves=tuple(map(noting, game.moves)),
        results=(*game.results, c.Function(claim.name, (), read)),
    )
