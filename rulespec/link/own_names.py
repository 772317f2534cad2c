"""Lets a game call something of its own `setup` or `finish`, as a race may call its last square."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rulespec.syntax import tree as t

if TYPE_CHECKING:
    from rulespec.link.files import RulesFile

# The two declarations without a name go by their keywords, or else by these, which no name can be.
_SPARE = {"setup": "setup:", "finish": "finish when"}


def set_apart(files: Sequence[RulesFile]) -> dict[RulesFile, RulesFile]:
    """Each file as it is to be stacked. `files` are in the order in which they apply."""
    items = [item for file in files for item in file.tree.items]
    named = (item for item in items if isinstance(item, t.Named) and not isinstance(item, t.Setup | t.Finish))
    declared = {item.name.text for item in named} & set(_SPARE)
    values = {value.text for item in items for enum in t.enums(item) for value in enum.values} & set(_SPARE)
    if not declared and not values:
        return {file: file for file in files}

    def renamed(item: Any) -> Any:
        if isinstance(item, t.Replace):
            return replace(item, declaration=renamed(item.declaration))
        if isinstance(item, t.Setup | t.Finish) or (isinstance(item, t.Extend) and item.kind == "setup"):
            taken = declared | values
        elif isinstance(item, t.Remove | t.Reword):
            taken = values - declared
        else:
            return item
        word = item.name.text
        return replace(item, name=replace(item.name, text=_SPARE[word])) if word in taken else item

    found: dict[RulesFile, RulesFile] = {}
    for file in files:
        tree = replace(file.tree, items=tuple(map(renamed, file.tree.items)))
        found[file] = replace(file, tree=tree, parents=tuple(found[parent] for parent in file.parents))
    return found
