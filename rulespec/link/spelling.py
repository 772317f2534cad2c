"""How code that is added to the author's file must write the keys of a stack."""

from __future__ import annotations

from rulespec.link.stack import Stack
from rulespec.syntax import tree as t


def authors_spelling(stack: Stack) -> dict[str, str | None]:
    """The keys that are written otherwise there, with None for those that it cannot see.

    The author's file is the last of her own that was asked for. With none, she will start a new one.
    """
    file = next((file for file in reversed(stack.asked) if not file.in_library), None)
    if file is None:
        return dict.fromkeys(stack.scopes.private)
    there = t.Name(file.tree.header.place, "")
    private = {key: next(iter(stack.scopes.visible([key], there)), None) for key in stack.scopes.private}
    # A private name of her own hides an inherited one.
    hidden: dict[str, str | None] = dict.fromkeys(filter(None, private.values()))
    return hidden | private
