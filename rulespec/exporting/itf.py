"""A play in the Informal Trace Format of Apalache and Quint."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import cast

from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.ir.play import Step
from rulespec.ir.program import Program
from rulespec.output.sealed import BLANK_SEAL, sealed
from rulespec.text import narration

_TYPE_NAMES = {"number": "Int", "bool": "Bool", "enum": "Str"}


def itf_text(rules: Program, steps: Sequence[Step]) -> str:
    """The first state is the one after setup. Each state has a line of its own."""
    game = rules.game
    meta: dict[str, object] = {
        "description": BLANK_SEAL,
        "format": "ITF",
        "source": rules.asked[0].path.name,
        "title": rules.title,
        "options": rules.options,
        "varTypes": {variable.name: _type(variable) for variable in game.variables},
    }
    states = []
    for index, step in enumerate(steps):
        if isinstance(step.after, c.Fault):
            meta["fault"] = step.to_json() | {"message": narration.fault(step.after)}
        else:
            values = {variable.name: _variable(variable, step.after) for variable in game.variables}
            states.append(json.dumps({"#meta": {"index": index, **step.to_json()}, **values}))
    names = [variable.name for variable in game.variables]
    head = f'{{"#meta": {json.dumps(meta)},\n"vars": {json.dumps(names)},\n"states": [\n'
    return sealed(head + ",\n".join(states) + "\n]}\n")


def _value(value: int, type_: types.Scalar) -> object:
    if member := type_.member:
        return {"#set": [_value(cast(int, each), member) for each in types.members(value, member)]}
    return {"#bigint": str(value)} if type_.kind == "number" else types.to_json(value, type_)


def _variable(variable: c.Variable, state: c.State) -> object:
    """An array is a map from its index, or from the tuple of its indexes."""
    if not variable.indexes:
        return _value(state[variable.offset], variable.type)
    pairs = []
    for position, cell in zip(variable.positions(), variable.cells, strict=True):
        key = list(map(_value, position, variable.indexes))
        pairs.append([key[0] if len(key) == 1 else {"#tup": key}, _value(state[cell], variable.type)])
    return {"#map": pairs}


def _type_name(type_: types.Scalar) -> str:
    return f"Set({_type_name(type_.member)})" if type_.member else _TYPE_NAMES[type_.kind]


def _type(variable: c.Variable) -> str:
    value, indexes = _type_name(variable.type), list(map(_type_name, variable.indexes))
    if not indexes:
        return value
    return f"{indexes[0] if len(indexes) == 1 else '<<' + ', '.join(indexes) + '>>'} -> {value}"
