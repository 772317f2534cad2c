"""Says why an action is not allowed: follows its guard down to the def that decides, and quotes that."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator, Sequence
from typing import Any

from rulespec.errors import Place
from rulespec.ir import core as c
from rulespec.ir import traversal, types
from rulespec.ir.evaluator import Evaluator, Locals
from rulespec.ir.play import Instance
from rulespec.ir.program import Condition, Program
from rulespec.ir.types import Value
from rulespec.language import RULING
from rulespec.runtime.machine import Situation
from rulespec.text import narration
from rulespec.text.blame import Blame

# A call on the way down, with the locals at the call.
_Link = tuple[c.Call, Locals]


def why_not(rules: Program, state: c.State, situation: Situation, instance: Instance) -> str | None:
    if situation.allows(instance):
        return None
    lines = _reason(rules, state, situation, instance)
    return "\n  ".join([f"{narration.call(instance)} is not allowed.", *lines])


def _reason(rules: Program, state: c.State, situation: Situation, instance: Instance) -> list[str]:
    action, args = instance
    if situation.kind in ("finished", "fault", "clash"):
        return [narration.sentence(situation.obstacle)]
    for arg, parameter in zip(args, action.parameters, strict=True):
        if not types.contains(parameter.type, arg):
            return [
                f"`{parameter.name}` must be in {types.written(parameter.type)}.",
                _source(rules, action.name),
            ]
    if situation.kind != "rule" or not action.by:
        for condition in rules.conditions(action.name):
            env = dict(zip(condition.test.parameters, args, strict=True))
            if not Evaluator(state).value(condition.test.body, env):
                return list(_explained(rules, state, action, condition, env))
    with contextlib.suppress(c.Fault):
        if action.by and (lines := _restricted(rules, state, situation, instance)):
            return lines
    rule = situation.enabled[0][0].name
    return [narration.sentence(situation.obstacle), *quoted(rules.prose(rule)), _source(rules, rule)]


def _restricted(rules: Program, state: c.State, situation: Situation, instance: Instance) -> list[str]:
    """The `forbid` or `must` that rules out a move whose `when` lines hold."""
    evaluator, (action, args) = Evaluator(state), instance
    judges = functools.cache(lambda move: list(rules.restrictions(move.name)))

    def made_true(move: c.Action, given: Sequence[Value], kind: str) -> list[str]:
        return [each.name for each in judges(move) if each.kind == kind and evaluator.call(each.test, given)]

    if not all(evaluator.call(each.test, args) for each in rules.conditions(action.name)):
        return []
    for name in made_true(action, args, "forbid"):
        return [
            *quoted(rules.prose(name)),
            f"After it, `{rules.phrase(name).text}` would be true.",
            _source(rules, name),
        ]
    met = made_true(action, args, "must")
    for other in situation.enabled if situation.kind == "moves" else ():
        if set(better := made_true(*other, "must")) > set(met):
            name = next(name for name in better if name not in met)
            instead = f"It does not make `{rules.phrase(name).text}` true, but {narration.call(other)} does."
            return [*quoted(rules.prose(name)), instead, _source(rules, name)]
    return []


def _explained(
    rules: Program, state: c.State, action: c.Action, condition: Condition, env: Locals
) -> Iterator[str]:
    if condition.is_disable:
        yield from quoted(condition.prose) or ["A house rule switches it off."]
        yield f"{narration.where(condition.place)}, disable {action.name}"
        return
    evaluator, test = Evaluator(state), condition.test.body
    trail = [
        link for link in _trail(evaluator, test, env) if rules.symbols[link[0].function.name].kind != "move"
    ]
    for call, outer in reversed(trail):
        if quotation := _quotation(rules, evaluator, call, outer):
            body, inner = call.function.body, _entered(evaluator, call, outer)
            simple = not any(isinstance(node, c.Call | c.Fold | c.Mark) for node in traversal.walk(body))
            facts = Blame(rules.game, state, state).told(body, inner) if simple else ""
            yield from [*quotation, *[f"Here {facts}."] * bool(facts), _source_of(rules, call.function)]
            return
    # Failing that, a def that gives a number to compare, or that the options have settled.
    named = [name for name in condition.defs if rules.prose(name)][-1:] if not condition.prose else []
    yield from quoted(rules.prose(named[0]) if named else condition.prose)
    facts = Blame(rules.game, state, state).told(*(trail[-1] if trail else (test, env)))
    yield f"It needs `{condition.text}`" + (f", but {facts}." if facts else ".")
    if named:
        yield _source(rules, named[0])
    elif trail:
        yield _source_of(rules, trail[-1][0].function)
    else:
        yield _source(rules, action.name, condition.place)


def _trail(evaluator: Evaluator, expr: c.Expr, env: Locals) -> Iterator[_Link]:
    """The calls that settle a truth value, from the outermost in.

    Where all the parts of a condition count, the last is followed: authors put the telling one there.
    """
    value = evaluator.value
    match expr:
        case c.Not():
            yield from _trail(evaluator, expr.operand, env)
        case c.Junction():
            settling = (operand for operand in expr.operands if value(operand, env) == expr.stops_at)
            yield from _trail(evaluator, next(settling, expr.operands[-1]), env)
        case c.Choice():
            taken = expr.then if value(expr.condition, env) else expr.otherwise
            fixed = isinstance(taken.value if isinstance(taken, c.Mark) else taken, c.Const)
            yield from _trail(evaluator, expr.condition if fixed else taken, env)
        case c.Let():
            inner = dict(env)
            for local, bound in expr.bindings:
                inner[local] = value(bound, inner)
            yield from _trail(evaluator, expr.body, inner)
        case c.Fold() if value(expr, env) == (expr.kind == "any"):
            turns = (
                turn for turn in evaluator.turns(expr, env) if value(expr.body, turn) == (expr.kind == "any")
            )
            yield from _trail(evaluator, expr.body, next(turns))
        case c.Call():
            yield expr, env
            yield from _trail(evaluator, expr.function.body, _entered(evaluator, expr, env))
        case c.Mark():
            yield from _trail(evaluator, expr.value, env)


def _entered(evaluator: Evaluator, call: c.Call, env: Locals) -> dict[c.Local, Any]:
    return {p: evaluator.value(arg, env) for p, arg in zip(call.function.parameters, call.args, strict=True)}


def _quotation(rules: Program, evaluator: Evaluator, call: c.Call, env: Locals) -> list[str]:
    """The prose of the case that applies, or else of the def or table."""
    name, evaluator.marks = call.function.name, []
    evaluator.value(call, env)
    cases = [label for label in evaluator.marks if label.startswith(f"{name}.")]
    own = [] if call.function.layer else [rules.prose(case) for case in cases]
    return next(filter(None, map(quoted, (*own, rules.origin(call.function).prose))), [])


def quoted(paragraphs: Sequence[str]) -> list[str]:
    """A ruling is a fine point, so it is quoted only where there is nothing else."""
    return [words for words in paragraphs if not words.startswith(RULING)] or list(paragraphs)


def _source(rules: Program, name: str, place: Place | None = None) -> str:
    return f"{narration.where(place or rules.symbols[name].place)}, {rules.symbols[name].kind} {name}"


def _source_of(rules: Program, function: c.Function) -> str:
    return _source(rules, function.name, rules.origin(function).place)
