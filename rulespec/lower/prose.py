"""Fills in the insertions of prose."""

from __future__ import annotations

from typing import cast

from rulespec.ir import types
from rulespec.ir.types import ListType, Type, Value
from rulespec.lower import constants
from rulespec.lower.scope import Scope
from rulespec.syntax import tree as t


def plain(text: t.Text, scope: Scope) -> str:
    pieces = []
    for part in text.parts:
        if isinstance(part, str):
            pieces.append(part)
        else:
            found = constants.constant(part, scope, hint="prose can insert options, but not state")
            pieces.append(spoken(found.value, found.type))
    return "".join(pieces)


def spoken(value: Value, type_: Type) -> str:
    """A value as it reads in a sentence."""
    if isinstance(value, tuple):
        return ", ".join(spoken(item, cast(ListType, type_).item) for item in value)
    return types.show(value, type_).replace("_", " ")
