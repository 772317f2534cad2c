"""Fills in the insertions of prose."""

from __future__ import annotations

from rulespec.ir import types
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
            pieces.append(types.spoken(found.value, found.type))
    return "".join(pieces)
