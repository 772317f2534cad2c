"""Says what is wrong at the end of a play, by dynamic slicing of the condition that broke."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import cast

from rulespec.ir import core as c
from rulespec.ir import traversal, types
from rulespec.ir.evaluator import Evaluator, Locals
from rulespec.ir.program import Program
from rulespec.runtime.machine import Machine
from rulespec.runtime.steps import Step
from rulespec.text import narration

_MOST_FACTS = 6


def explain(rules: Program, machine: Machine, name: str, steps: Sequence[Step]) -> str:
    """Why the last step shows that the check `name` fails. `machine` watches its stores."""
    game, last = machine.game, steps[-1]
    state = last.after
    if isinstance(state, c.Fault):
        return f"`{narration.call((last.action, last.args))}` goes wrong: {_fault(rules, state)}."
    if claim := next((claim for claim in game.claims if claim.name == name), None):
        return _broken_claim(rules, claim, steps, state)
    try:
        situation = machine.situation(state)
    except c.Fault as fault:
        return f"Working out what comes next goes wrong: {_fault(rules, fault)}."
    if name == "one_player_at_a_time":
        by = dict(zip(reversed(situation.players), reversed(situation.enabled), strict=True))
        player = cast(c.Function, situation.enabled[0][0].by).body.type
        moves = [f"{types.show(who, player)} may play `{narration.call(by[who])}`" for who in sorted(by)]
        return f"Two players may move at once: {', and '.join(moves[:2])}."
    if situation.kind == "clash":
        first, second = (rule for rule, _ in situation.enabled[:2])
        return (
            f"Rules `{first.name}` ({narration.where(first.place)}) and `{second.name}` "
            f"({narration.where(second.place)}) both apply.\n"
            "Narrow a `when` line, or say which goes first with `overrides`."
        )
    guards = [game.finish, *(action.guard for action in game.actions.values())]
    here = "\n".join(f"  {line}" for line in narration.position(game, state, _read_by(game, *guards)))
    if situation.kind == "stuck":
        return f"The game is not over, but no rule applies and no move is legal. The position:\n{here}"
    return f"From here, no play reaches the finish. The position:\n{here}"


def _read_by(game: c.Game, *nodes: traversal.Node) -> list[c.Variable]:
    reads = traversal.effects(*nodes).reads
    return [variable for variable in game.variables if variable in reads]


def _fault(rules: Program, fault: c.Fault) -> str:
    if fault.site.kind != "tables_agree":
        return narration.fault(fault)
    cases = rules.symbols[fault.site.owner.removeprefix("table ")].cases
    other = types.show(fault.details[-3], fault.site.detail_types[-3])
    places = f"{narration.where(cases[other])} and {narration.where(fault.site.place)}"
    return f"{fault} ({places}). Narrow a `when`, or say which case wins with `overrides`"


def _broken_claim(rules: Program, claim: c.Claim, steps: Sequence[Step], state: c.State) -> str:
    game = rules.game
    old = steps[-1].before if len(steps) > 1 else state
    blame = _Blame(game, state, old)
    try:
        Evaluator(state, old).value(claim.condition, {})
    except c.Fault as fault:
        return f"The claim cannot be worked out here: {_fault(rules, fault)}."
    blame.follow(claim.condition, {})
    given = ", ".join(blame.bound)
    facts = _told(blame.facts)
    told = "; ".join(facts[:_MOST_FACTS]) + ("; ..." if facts[_MOST_FACTS:] else "")
    lines = [f"Broken{f' for {given}' if given else ''}{f': {told}' if told else ''}."]
    for variable in list(dict.fromkeys(blame.variables))[:2]:
        cells = [cell for cell in variable.cells if cell in blame.cells] or variable.cells
        if store := _last_write(steps, cells):
            lines.append(
                f"`{variable.name}` was last written by {store.owner}, {narration.where(store.place)}"
            )
        elif rules.symbols[variable.name].kind == "state":
            lines.append(f"`{variable.name}` is as it started")
    return "\n".join(lines)


def _last_write(steps: Sequence[Step], cells: Collection[int]) -> c.Store | None:
    """Of the last step to write these cells, the first such line in the file that wrote last."""
    for step in reversed(steps):
        if stores := [store for cell, store in step.writes.items() if cell in cells]:
            return min((s for s in stores if s.place.file == stores[-1].place.file), key=lambda s: s.place)
    return None


def _told(facts: Sequence[tuple[str, bool, str]]) -> list[str]:
    """What was and what is come together: `round went from 1 to 2`."""
    values: dict[str, dict[bool, str]] = {}
    for subject, old, value in facts:
        values.setdefault(subject, {})[old] = value
    found = []
    for subject, known in values.items():
        was, now = known.get(True), known.get(False)
        if was is None or now is None:
            found.append(f"{subject} is {now}" if was is None else f"{subject} was {was}")
        else:
            found.append(
                f"{subject} was {was}, and still is" if was == now else f"{subject} went from {was} to {now}"
            )
    return found


class _Blame:
    """Follows a condition down to the loop values, cells and defs that decide it."""

    def __init__(self, game: c.Game, state: c.State, old: c.State) -> None:
        self.game = game
        self.evaluator = Evaluator(state, old)
        self.bound: list[str] = []
        self.facts: list[tuple[str, bool, str]] = []
        self.variables: list[c.Variable] = []
        self.cells: set[int] = set()

    def follow(self, expr: c.Expr, env: Locals) -> None:
        value = self.evaluator.value
        match expr:
            case c.Junction():
                decider = next((e for e in expr.operands if value(e, env) == expr.stops_at), None)
                # The conclusion of an `implies` tells more than its premise, so it comes first.
                for operand in [decider] if decider else expr.operands[:: -1 if expr.stops_at else 1]:
                    self.follow(operand, env)
            case c.Choice():
                self.follow(expr.condition, env)
                self.follow(expr.then if value(expr.condition, env) else expr.otherwise, env)
            case c.Let():
                inner = dict(env)
                for local, bound in expr.bindings:
                    self.follow(bound, inner)
                    inner[local] = value(bound, inner)
                self.follow(expr.body, inner)
            case c.Fold():
                self._fold(expr, env)
            case c.Read():
                self._read(expr, env)
            case c.Call():
                self._call(expr, env)
            case c.Can():
                self.facts.append((f"{'a' if value(expr, env) else 'no'} move", False, "legal"))
            case c.Check():
                self.follow(expr.value, env)
            case _:
                for part in traversal.parts(expr):
                    self.follow(cast(c.Expr, part), env)

    def _fold(self, fold: c.Fold, env: Locals) -> None:
        value = self.evaluator.value
        turns = self.evaluator.turns(fold, env)
        if fold.kind in ("all", "any") and value(fold, env) == (fold.kind == "any"):
            turn = next(turn for turn in turns if value(fold.body, turn) == (fold.kind == "any"))
            self.bound += [
                f"{local.name} = {types.show(turn[local], local.type)}" for local, _ in fold.binders
            ]
            self.follow(fold.body, turn)
            self.follow(fold.where, turn)
        elif variables := _read_by(self.game, fold):
            self.variables += variables
            for line in narration.position(self.game, cast(c.State, self.evaluator.state), variables[:2]):
                name, _, shown = line.partition(" = ")
                self.facts.append((name, False, shown))

    def _read(self, read: c.Read, env: Locals) -> None:
        cell = read.variable.cell([self.evaluator.value(index, env) for index in read.indexes])
        shown = types.show(self.evaluator.value(read, env), read.type)
        self.facts.append((self.game.cell_names[cell], read.old, shown))
        self.variables.append(read.variable)
        self.cells.add(cell)

    def _call(self, call: c.Call, env: Locals) -> None:
        effects = traversal.effects(call.function)
        if effects.state_free:
            for arg in call.args:
                self.follow(arg, env)
            return
        args = ", ".join(types.show(self.evaluator.value(arg, env), arg.type) for arg in call.args)
        shown = types.show(self.evaluator.value(call, env), call.type)
        self.facts.append((call.function.name + (f"({args})" if args else ""), not effects.reads, shown))
        self.variables += _read_by(self.game, call.function)
