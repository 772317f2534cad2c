"""Generates JavaScript that follows a condition down to the def that decides it, as `why_not` does.

The code gives the innermost quotation on that trail with its def's arguments, as `[quote, ...args]`, or 0.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from rulespec.ir import core as c
from rulespec.ir import traversal, types
from rulespec.javascript.expressions import Env, Expressions, Frame, call
from rulespec.javascript.script import Code

_NONE = "0"


class Reasons:
    """`quote` gives the code for the prose of a def, or of one of its cases, if that has any."""

    def __init__(self, emitter: Expressions, quote: Callable[[c.Function, str], Code | None]) -> None:
        self._emitter, self._quote = emitter, quote
        self._known: dict[c.Function, Code | None] = {}
        # For a local that is true or false, the closure that follows its own trail. Tables are made of these.
        self._named: dict[tuple[Frame, c.Local], str] = {}

    def of(self, condition: c.Function) -> Code | None:
        """A function of `(s, o, ...parameters)`, unless there is nothing to quote."""
        frame = Frame(condition.parameters)
        return self._defined(frame, self._trail(condition.body, frame.env, frame, lambda _: _NONE))

    def _function(self, function: c.Function) -> Code | None:
        if function not in self._known:
            frame = Frame(function.parameters)

            def quoted(case: str) -> str:
                quote = self._quote(function, case)
                return f"[{','.join([quote, *frame.env.values()])}]" if quote else _NONE

            inner = self._trail(function.body, frame.env, frame, quoted)
            self._known[function] = self._defined(frame, _first([inner, quoted("")]))
        return self._known[function]

    def _defined(self, frame: Frame, code: str) -> Code | None:
        return None if code == _NONE else frame.define(self._emitter.script, f"return {code}")

    def _trail(self, expr: c.Expr, env: Env, frame: Frame, quoted: Callable[[str], str]) -> str:
        emitter = self._emitter

        def inner(part: c.Expr) -> str:
            return self._trail(part, env, frame, quoted)

        def either(condition: c.Expr, then: str, otherwise: str) -> str:
            return (
                then if then == otherwise else f"({emitter.test(condition, env, frame)}?{then}:{otherwise})"
            )

        match expr:
            case c.Not():
                return inner(expr.operand)
            case c.Junction():
                code = inner(expr.operands[-1])
                for operand in reversed(expr.operands[:-1]):
                    ways = (inner(operand), code)
                    code = either(operand, *(ways if expr.stops_at else ways[::-1]))
                return code
            case c.Choice():
                then, otherwise = (
                    _first([inner(expr.condition) if _is_fixed(way) else _NONE, inner(way)])
                    for way in (expr.then, expr.otherwise)
                )
                return either(expr.condition, then, otherwise)
            case c.Let():
                bound, steps = emitter.bound(expr, env, frame)
                for local, value in (pair for pair in expr.bindings if types.alike(pair[0].type, types.BOOL)):
                    if (code := self._trail(value, bound, frame, quoted)) != _NONE:
                        self._named[frame, local] = frame.fresh()
                        steps += f"{self._named[frame, local]}=()=>{code},"
                code = self._trail(expr.body, bound, frame, quoted)
                return code if code == _NONE else f"({steps}{code})"
            case c.Local() if (frame, expr) in self._named:
                return f"{self._named[frame, expr]}()"
            case c.Fold(kind="all" | "any"):
                own = Frame(free := traversal.free_locals(expr))
                turn, head = emitter.turns(expr, own)
                if (code := self._trail(expr.body, turn, own, lambda _: _NONE)) == _NONE:
                    return code
                settles = "!" * (expr.kind == "all") + emitter.test(expr.body, turn, own)
                name = own.define(emitter.script, f"{head}if({settles})return {code};return 0")
                return call(name, [env[local] for local in free])
            case c.Call() if called := self._function(expr.function):
                return call(called, [emitter.value(arg, env, frame) for arg in expr.args])
            case c.Mark():
                return _first([inner(expr.value), quoted(expr.label)])
        return _NONE


def _is_fixed(expr: c.Expr) -> bool:
    return isinstance(expr.value if isinstance(expr, c.Mark) else expr, c.Const)


def _first(codes: Sequence[str]) -> str:
    found = [code for code in codes if code != _NONE]
    return f"({'||'.join(found)})" if found else _NONE
