"""Fills in the insertions of prose, in the language of the book."""

from __future__ import annotations

from rulespec import language
from rulespec.ir import types
from rulespec.language import BRACES
from rulespec.lower import constants
from rulespec.lower.scope import Scope
from rulespec.syntax import tree as t


def parts(text: t.Text) -> tuple[str | t.Expr, ...]:
    """A translation may have the insertions in any order. It has no others, or it would be refused."""
    translated = language.authored(text.source, text.place)
    if translated == text.source:
        return text.parts
    written = ("".join(found[1].split()) for found in BRACES.finditer(text.source) if found[1])
    insertions = dict(zip(written, (part for part in text.parts if not isinstance(part, str)), strict=True))
    pieces: list[str | t.Expr] = []
    done = 0
    for found in BRACES.finditer(translated):
        pieces += [
            translated[done : found.start()],
            insertions["".join(found[1].split())] if found[1] else found[0][0],
        ]
        done = found.end()
    return (*pieces, translated[done:])


def plain(text: t.Text, scope: Scope) -> str:
    pieces = []
    for part in parts(text):
        if isinstance(part, str):
            pieces.append(part)
        else:
            found = constants.constant(part, scope, hint="prose can insert options, but not state")
            pieces.append(types.spoken(found.value, found.type))
    return "".join(pieces)
