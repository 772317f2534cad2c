"""Generates JavaScript for the core's expressions.

Every function takes `s`, the cells, and `o`, the cells before the action. They are one array unless an action
is under way, and such an array never changes. A truth value is 0 or 1. Arithmetic is JavaScript's own where
the types keep it exact, and else goes through `engine/numbers.js`. An author's text enters only as a literal.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Mapping, Sequence
from typing import assert_never, cast

from rulespec.deadline import tick
from rulespec.ir import build, traversal, types
from rulespec.ir import core as c
from rulespec.ir.cost import CostModel
from rulespec.ir.faultless import cannot_fault
from rulespec.ir.staging import staged
from rulespec.ir.types import ListType, Scalar, Type, Value
from rulespec.javascript.script import SAFE, Code, Script, literal
from rulespec.language import Language, named, speaking, words_of
from rulespec.text import narration

Env = Mapping[c.Local | c.Slot, str]
_HELPERS = {"+": "add", "-": "subtract", "*": "multiply", "//": "divide", "%": "remainder"}
_COMPARISONS = {"<": "<", "<=": "<=", "==": "===", "!=": "!=="}
_DEAR = 1_000
_SHORT_LIST = 8


def is_small(type_: Type, times: int = 1) -> bool:
    """Whether so many of its values add up, and any two divide, exactly in floating point."""
    ends = (type_.low, type_.high) if isinstance(type_, Scalar) else (None,)
    return all(end is not None and abs(end) * times <= SAFE // 2 for end in ends)


def is_true(condition: c.Expr) -> bool:
    """Only a constant may be left out. Another condition that cannot be false may still fault."""
    return isinstance(condition, c.Const) and bool(condition.value)


class Frame:
    """The variables of one generated function. `env` names its parameters."""

    def __init__(self, parameters: Sequence[c.Local | c.Slot] = ()) -> None:
        self.env: dict[c.Local | c.Slot, str] = {local: f"a{n}" for n, local in enumerate(parameters)}
        self.names: list[str] = []

    def fresh(self) -> str:
        self.names.append(f"v{len(self.names)}")
        return self.names[-1]

    def define(self, script: Script, body: str, first: Sequence[str] = "so") -> Code:
        declared = f"let {','.join(self.names)};" * bool(self.names)
        return script.function([*first, *self.env.values()], declared + body)


class Expressions:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.effects = functools.cache(traversal.effects)
        self._known: dict[object, Code] = {}
        self._costs = CostModel()

    def expression(self, expr: c.Expr, parameters: Sequence[c.Local] = ()) -> Code:
        """A function of `(s, o, ...parameters)`."""
        tick()
        frame = Frame(parameters)
        if isinstance(expr, c.Fold):
            return frame.define(self.script, self._fold(expr, frame))
        return frame.define(self.script, f"return {self.value(expr, frame.env, frame)}")

    def function(self, function: c.Function) -> Code:
        if function not in self._known:
            name = self.expression(function.body, function.parameters)
            is_dear = not function.parameters and self._costs.weight(function).work > _DEAR
            self._known[function] = self._remembered(name) if is_dear else name
        return self._known[function]

    def legal(self, guard: c.Function) -> Code:
        """A function of `(s, o)` that lists the arguments that satisfy a guard, in order."""
        if (guard, "legal") not in self._known:
            search, frame = staged(guard.parameters, guard.body, cannot_fault), Frame()
            env: Env = {parameter: frame.fresh() for parameter in guard.parameters}
            code = f"const r=[];if({self._all(search.opening, env, frame)})"
            for loop in search.loops:
                name, tests = env[loop.local], loop.tests
                if isinstance(loop.values, range) and is_small(loop.local.type):
                    ends = loop.ends or (build.whole(loop.values[0]), build.whole(loop.values[-1]))
                    (low, high), last = (self.value(end, env, frame) for end in ends), frame.fresh()
                    code += f"for({name}={low},{last}={high};{name}<={last};{name}++)"
                else:
                    code += f"for({name} of {self.listed(loop.values, loop.local.type)})"
                    tests = loop.conditions
                code += f"if({self._all(tests, env, frame)})" if tests else ""
            code += f"r.push([{','.join(env.values())}]);return r"
            self._known[guard, "legal"] = self._remembered(frame.define(self.script, code))
        return self._known[guard, "legal"]

    def procedure(self, procedure: c.Procedure) -> Code:
        """A function of `(s, o, c, ...parameters)`, which `After` needs. `Statements` supplies it."""
        raise NotImplementedError

    def _remembered(self, function: Code) -> Code:
        return self.script.constant(Code(f"R.remembered({function})"))

    def type(self, type_: Type) -> Code:
        title = named(words_of(type_.title)) if type_.title else None
        if isinstance(type_, ListType):
            return self.script.constant(
                {"kind": "list", "item": self.type(type_.item), "length": type_.length, "title": title}
            )
        words = [types.spoken(value, type_) for value in range(len(type_.names))]
        fields: dict[str, object] = {"kind": type_.kind, "low": type_.low, "high": type_.high}
        fields |= {
            "only": type_.only and numeric(type_.only),
            "names": type_.names or None,
            "words": words or None,
            "title": title,
        }
        if type_.member:
            fields |= {"member": self.type(type_.member), "none": types.spoken(0, type_)}
        return self.script.constant(fields)

    def listed(self, values: Sequence[Value], item: Type) -> Code:
        """A constant list. All the values of a type are not written out."""
        is_whole = len(values) > _SHORT_LIST and types.size(item) == len(values)
        if is_whole and tuple(values) == types.values(item):
            return self.script.constant(Code(f"R.values({self.type(item)})"))
        return self.script.constant([numeric(value) for value in values])

    def site(self, site: c.Site) -> Code:
        # A fault is told in the author's own names, which need no translation.
        with speaking(Language()):
            fields = {"kind": site.kind, "text": site.text, "types": list(map(self.type, site.detail_types))}
        return self.script.constant(fields | {"where": f"{site.owner}, {narration.where(site.place)}"})

    def test(self, expr: c.Expr, env: Env, frame: Frame) -> str:
        """Code that is truthy if the expression is true."""
        match expr:
            case c.Op() if expr.operator in _COMPARISONS:
                left, right = self.value(expr.left, env, frame), self.value(expr.right, env, frame)
                return f"({left}{_COMPARISONS[expr.operator]}{right})"
            case c.Not():
                return f"!{self.test(expr.operand, env, frame)}"
            case c.Junction():
                operands = [self.test(operand, env, frame) for operand in expr.operands]
                return f"({('||' if expr.stops_at else '&&').join(operands)})"
        return self.value(expr, env, frame)

    def value(self, expr: c.Expr, env: Env, frame: Frame) -> str:
        """Code that needs no brackets round it."""

        def inner(part: c.Expr) -> str:
            return self.value(part, env, frame)

        match expr:
            case c.Const(value=tuple(values)):
                return self.listed(values, cast(ListType, expr.type).item)
            case c.Const():
                written = literal(numeric(expr.value))
                return f"({written})" if written.startswith("-") else written
            case c.Local():
                return env[expr]
            case c.Read():
                return f"{'o' if expr.old else 's'}[{self.cell(expr.variable, expr.indexes, env, frame)}]"
            case c.Op() if expr.operator not in _COMPARISONS:
                return _arithmetic(expr, inner(expr.left), inner(expr.right))
            case c.Op() | c.Not() | c.Junction():
                return f"(+{self.test(expr, env, frame)})"
            case c.Choice():
                return f"({self.test(expr.condition, env, frame)}?{inner(expr.then)}:{inner(expr.otherwise)})"
            case c.Let():
                bound, steps = self.bound(expr, env, frame)
                return f"({steps}{self.value(expr.body, bound, frame)})"
            case c.ListOf():
                return f"[{','.join(map(inner, expr.items))}]"
            case c.Item():
                return f"{inner(expr.items)}[{inner(expr.index)}-1]"
            case c.Fold():
                free = traversal.free_locals(expr)
                return call(self.expression(expr, free), [env[local] for local in free])
            case c.Call():
                return call(self.function(expr.function), [inner(arg) for arg in expr.args])
            case c.Can():
                counts = "+".join(f"{self.legal(guard)}(s,o).length" for guard in expr.guards)
                return f"(+({counts or 0}>0))"
            case c.Check():
                name = frame.fresh()
                failure = self.failure(expr.site, [*map(inner, expr.details), name])
                return f"({name}={inner(expr.value)},{self._inside(name, expr.allowed)}?{name}:{failure})"
            case c.Fail():
                return self.failure(expr.site, [inner(detail) for detail in expr.details])
            case c.Mark():
                return inner(expr.value)
            case c.After():
                code = [
                    self.procedure(expr.procedure),
                    self.function(expr.value),
                    literal(int(expr.otherwise)),
                ]
                return f"R.after({','.join(['o' if expr.old else 's', *code, *map(inner, expr.args)])})"
        assert_never(expr)

    def bound(self, let: c.Let, env: Env, frame: Frame) -> tuple[Env, str]:
        """The locals of its body, and the assignments that go before that, each with its comma."""
        inner, steps = dict(env), ""
        for local, value in let.bindings:
            code = self.value(value, inner, frame)
            inner[local] = frame.fresh()
            steps += f"{inner[local]}={code},"
        return inner, steps

    def failure(self, site: c.Site, details: Sequence[str] = ()) -> str:
        return f"R.fail({','.join([self.site(site), *details])})"

    def cell(self, variable: c.Variable, indexes: Sequence[c.Expr], env: Env, frame: Frame) -> str:
        fixed, stride, terms = variable.offset, len(variable.start), []
        for index, span in zip(indexes, variable.spans, strict=True):
            stride //= len(span) or 1
            if isinstance(index, c.Const):
                fixed += (cast(int, index.value) - span.start) * stride
                continue
            code = self.value(index, env, frame)
            if abs(span.start) < 2**24:
                fixed -= span.start * stride
            else:
                code = f"R.subtract({code},{literal(span.start)})"
            terms.append(code if stride == 1 else f"{code}*{stride}")
        return "+".join(terms) + f"{fixed:+}" * bool(fixed) if terms else str(fixed)

    def turns(self, fold: c.Fold, frame: Frame) -> tuple[Env, str]:
        """The locals of a fold's body, and the head of a statement that runs once for each of its turns."""
        env, head = dict(frame.env), ""
        for local, items in fold.binders:
            code = self.value(items, env, frame)
            env[local] = frame.fresh()
            head += f"for({env[local]} of {code})"
        return env, head + ("" if is_true(fold.where) else f"if({self.test(fold.where, env, frame)})")

    def _fold(self, fold: c.Fold, frame: Frame) -> str:
        env, head = self.turns(fold, frame)
        if fold.kind == "all":
            return f"{head}if(!{self.test(fold.body, env, frame)})return 0;return 1"
        if fold.kind == "any":
            return f"{head}if({self.test(fold.body, env, frame)})return 1;return 0"
        body = self.value(fold.body, env, frame)
        if fold.kind == "sum":
            times = math.prod(cast(ListType, items.type).length for _, items in fold.binders)
            added = f"r+={body}" if is_small(fold.body.type, times) else f"r=R.add(r,{body})"
            return f"let r=0;{head}{added};return r"
        last = f"r??{self.failure(fold.empty)}" if fold.empty else "r"
        return f"let r,x;{head}x={body},r=R.{fold.kind}(r??x,x);return {last}"

    def _all(self, tests: Sequence[c.Expr], env: Env, frame: Frame) -> str:
        return "&&".join(self.test(test, env, frame) for test in tests) or "1"

    def _inside(self, name: str, allowed: Scalar) -> str:
        if allowed.only is not None:
            return f"{self.script.constant(Code(f'new Set({literal(numeric(allowed.only))})'))}.has({name})"
        ends = zip((">=", "<="), (allowed.low, allowed.high), strict=True)
        return "&&".join(f"{name}{sign}{literal(end)}" for sign, end in ends if end is not None) or "1"


def numeric(value: Value) -> Value:
    """With each truth value as 0 or 1."""
    return tuple(map(numeric, value)) if isinstance(value, tuple) else int(value)


def call(function: str, args: Sequence[str], first: Sequence[str] = "so") -> str:
    return f"{function}({','.join(itertools.chain(first, args))})"


def _arithmetic(op: c.Op, left: str, right: str) -> str:
    if op.operator in ("min", "max"):
        return f"R.{op.operator}({left},{right})"
    if all(is_small(each.type) for each in (op, op.left, op.right)):
        if op.operator == "//":
            return f"Math.floor({left}/{right})"
        lows = (cast(int, cast(Scalar, each.type).low) for each in (op.left, op.right))
        if op.operator != "%" or min(lows) >= 0:
            return f"({left}{op.operator}{right})"
    return f"R.{_HELPERS[op.operator]}({left},{right})"
