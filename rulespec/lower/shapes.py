"""Lowers `draw` lines, and holds the shapes that they may name."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from rulespec.errors import did_you_mean, error
from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.ir.types import NUMBER, ListType
from rulespec.lower import expressions, prose
from rulespec.lower.scope import Scope
from rulespec.syntax import tree as t


class Signature(NamedTuple):
    needs: tuple[str, ...]
    takes: tuple[str, ...]


_ANY = ("colour", "key", "alt")
_BOX = ("width", "height", *_ANY)
SHAPES: Mapping[str, Signature] = {
    "cell": Signature(("x", "y"), ("text", "size", "align", *_BOX)),
    "label": Signature(("x", "y", "text"), ("size", "align", *_BOX)),
    "mark": Signature(("x", "y"), ("sign", *_BOX)),
    "piece": Signature(("x", "y"), ("text", *_BOX)),
    "arrow": Signature(("x", "y", "to_x", "to_y"), _ANY),
    "column": Signature(("text",), ("width",)),
    "position": Signature((), ()),
    "sheet": Signature((), ("copies", "per_page", "square_mm")),
}
CHOICES: Mapping[str, tuple[str, ...]] = {
    "colour": c.COLOURS,
    "sign": ("cross", "ring", "dot", "star"),
    "align": ("centre", "left", "right"),
}
_WORDS = ("text", "key", "alt")


def shape(node: t.DrawShape, scope: Scope) -> c.Shape:
    name = node.shape.text
    if name not in SHAPES:
        hint = did_you_mean(name, SHAPES) or f"the shapes are {', '.join(SHAPES)}"
        raise error("bad-shape", f"there is no shape `{name}`", node.shape.place, hint)
    needs, takes = SHAPES[name]
    found: dict[str, c.Expr | tuple[str | c.Expr, ...]] = {}
    for attribute in node.attributes:
        word = attribute.name.text
        if word not in needs + takes:
            hint = did_you_mean(word, needs + takes) or f"it takes {', '.join(needs + takes) or 'nothing'}"
            raise error("bad-shape", f"`{name}` has no `{word}`", attribute.name.place, hint)
        if word in found:
            raise error("bad-shape", f"`{word}` is given twice", attribute.name.place, "keep one of them")
        found[word] = _value(word, attribute.value, scope)
    if missing := [word for word in needs if word not in found]:
        raise error(
            "bad-shape", f"this `{name}` has no `{missing[0]}`", node.place, f"add `{missing[0]} = ...`"
        )
    return c.Shape(name, tuple(found.items()), node.place)


def _value(word: str, node: t.Expr | t.Text, scope: Scope) -> c.Expr | tuple[str | c.Expr, ...]:
    if word in _WORDS:
        parts = prose.parts(node) if isinstance(node, t.Text) else (node,)
        return tuple(part if isinstance(part, str) else expressions.lower(part, scope) for part in parts)
    if word == "colour" and not isinstance(node, t.Text):
        value = expressions.lower(node, scope)
        if isinstance(value.type, ListType):
            message = (
                f"a colour is a number, an enum value or a name in quotes, not {types.described(value.type)}"
            )
            raise error("wrong-type", message, node.place)
        return value
    if word in CHOICES:
        if not isinstance(node, t.Text) or len(node.parts) != 1 or node.parts[0] not in CHOICES[word]:
            hint = "write one of " + ", ".join(f'"{choice}"' for choice in CHOICES[word])
            raise error("bad-shape", f"`{word}` cannot be this", node.place, hint)
        return (str(node.parts[0]),)
    if isinstance(node, t.Text):
        raise error("wrong-type", f"`{word}` is a number, not text", node.place, "leave out the quotes")
    return expressions.typed(node, NUMBER, scope)
