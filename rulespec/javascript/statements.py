"""Generates JavaScript for the core's statements. A procedure also takes `c`, a `Context` of the engine."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never, cast

from rulespec import limits
from rulespec.deadline import tick
from rulespec.ir import core as c
from rulespec.ir import traversal, types
from rulespec.ir.types import Scalar
from rulespec.javascript.expressions import Env, Expressions, Frame, call, is_true, numeric
from rulespec.javascript.script import Code, literal
from rulespec.pictures.picture import NUMBERED_COLOURS, colour_number
from rulespec.text import narration


class Emitter(Expressions):
    def procedure(self, procedure: c.Procedure) -> Code:
        if procedure not in self._known:
            tick()
            frame = Frame(procedure.parameters)
            slots = {slot: frame.fresh() for slot in traversal.slots(procedure, calls=False)}
            body = self._block(procedure.body, frame.env | slots, frame)
            self._known[procedure] = frame.define(self.script, body, "soc")
        return self._known[procedure]

    def words(self, words: Sequence[str | c.Expr], env: Env, frame: Frame) -> str:
        """Code for a text with its insertions."""
        parts = (
            literal(part)
            if isinstance(part, str)
            else f"R.spoken({self.value(part, env, frame)},{self.type(part.type)})"
            for part in words
            if part != ""
        )
        return "+".join(parts) or '""'

    def _block(self, block: c.Block, outer: Env, frame: Frame) -> str:
        env = dict(outer)
        return "".join(self._statement(statement, env, frame) for statement in block)

    def _statement(self, statement: c.Statement, env: dict[c.Local | c.Slot, str], frame: Frame) -> str:
        def bound(local: c.Local, code: str) -> str:
            env[local] = frame.fresh()
            return f"{env[local]}={code};"

        match statement:
            case c.Store():
                cell = self.cell(statement.variable, statement.indexes, env, frame)
                return f"s[{cell}]={self._written(statement, statement.variable.type, env, frame)};"
            case c.Bind():
                return bound(statement.local, self.value(statement.value, env, frame))
            case c.Put():
                return f"{env[statement.slot]}={self._written(statement, statement.slot.type, env, frame)};"
            case c.Get():
                return bound(statement.local, env[statement.slot])
            case c.If():
                test = self.test(statement.condition, env, frame)
                then, otherwise = (self._block(b, env, frame) for b in (statement.then, statement.otherwise))
                return f"if({test}){{{then}}}" + f"else{{{otherwise}}}" * bool(otherwise)
            case c.For():
                items, name = self.value(statement.items, env, frame), frame.fresh()
                stop = f"if(!{env[statement.going]})break;" if statement.going else ""
                body = self._block(statement.body, {**env, statement.local: name}, frame)
                return f"for({name} of {items}){{{stop}{body}}}"
            case c.Roll() | c.Shuffle():
                return bound(statement.local, f"c.draw({self._draw(statement)})")
            case c.Pick():
                return bound(statement.local, self._pick(statement, env, frame))
            case c.Run():
                args = [self.value(arg, env, frame) for arg in statement.args]
                run = call(self.procedure(statement.procedure), args, "soc")
                is_fixed = all(isinstance(arg, c.Const) for arg in statement.args)
                effects = self.effects(statement.procedure)
                if is_fixed and effects.state_free and _only_draws(statement.procedure):
                    return f"c.withBackdrop&&{run};"
                return f"{run};"
            case c.Shape():
                fields = {
                    name: Code(self._attribute(name, x, env, frame)) for name, x in statement.attributes
                }
                return f"c.shape({literal({'kind': statement.name, **fields})});"
            case c.Tell():
                words = self.words(statement.words, env, frame)
                return f"if(c.told)try{{c.told({words})}}catch(e){{R.unlessFault(e)}}"
        assert_never(statement)

    def _written(self, line: c.Store | c.Put, type_: Scalar, env: Env, frame: Frame) -> str:
        code = self.value(line.value, env, frame)
        if type_.high is not None:
            return code
        return f"R.limited({code},{limits.DIGITS},{literal(narration.where(line.place))})"

    def _draw(self, draw: c.Draw) -> Code:
        fields: dict[str, object] = {"name": draw.local.name, "type": self.type(draw.local.type)}
        if isinstance(draw, c.Roll):
            fields |= {"kind": "roll", "values": self.listed(draw.dice.faces, draw.dice.type.item)}
        elif isinstance(draw, c.Shuffle):
            item = cast(types.ListType, draw.local.type).item
            fields |= {"kind": "shuffle", "values": self.listed(draw.values, item)}
        else:
            fields |= {"kind": "pick", "values": self.listed(draw.values, draw.local.type)}
        return self.script.constant(fields)

    def _pick(self, pick: c.Pick, env: Env, frame: Frame) -> str:
        def of_each(expr: c.Expr | None) -> str:
            if expr is None:
                return "null"
            name = frame.fresh()
            return f"x=>({name}=x,{self.value(expr, {**env, pick.local: name}, frame)})"

        where = None if is_true(pick.where) else pick.where
        return f"R.pick(c,{self._draw(pick)},{self.site(pick.empty)},{of_each(where)},{of_each(pick.weight)})"

    def _attribute(self, name: str, value: c.Expr | tuple[str | c.Expr, ...], env: Env, frame: Frame) -> str:
        if isinstance(value, tuple):
            is_colour = name == "colour"
            return str(c.COLOURS.index(str(value[0])) + 1) if is_colour else self.words(value, env, frame)
        code, type_ = self.value(value, env, frame), cast(Scalar, value.type)
        if name != "colour":
            return code
        if not type_.names:
            return f"R.cycled({code},{NUMBERED_COLOURS})"
        return f"{literal(numeric(tuple(colour_number(n, type_) for n in range(len(type_.names)))))}[{code}]"


def _only_draws(procedure: c.Procedure) -> bool:
    kinds = {type(node) for node in traversal.walk(procedure)}
    return c.Shape in kinds and kinds.isdisjoint((c.Store, c.Roll, c.Pick, c.Shuffle, c.Tell))
