"""Which parts of a rules file have prose, and which change play."""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.link.files import RulesFile
from rulespec.link.stack import Entry, Stack
from rulespec.syntax import tree as t

# These say something about the game, but are no part of play.
ABOUT_PLAY = (t.Claim, t.Progress, t.Strategy, t.Scoresheet, t.Example, t.Picture)


def prose_in(node: t.Node) -> list[t.Text]:
    """The paragraphs above a line and above the lines inside it."""
    found = (text for line in t.walk(node) if isinstance(line, t.Line) for text in line.prose)
    return list({id(text): text for text in found}.values())


def names_in(node: t.Node) -> list[str]:
    return list(dict.fromkeys(name.text for name in t.names(node)))


def original(entry: Entry) -> Entry:
    """The entry as it was first declared."""
    return original(entry.replaces) if entry.replaces else entry


def gloss(stack: Stack, entry: Entry) -> str:
    """The `##` comments above a declaration and its prose, or else above the one that it replaces."""
    rows = (row[3:] for row in stack.rows_above(entry.node.place, "#", ">") if row.startswith("## "))
    return " ".join(rows) or (gloss(stack, entry.replaces) if entry.replaces else "")


def code_of(entry: Entry) -> list[t.Node]:
    """All the code that an entry now has."""
    if isinstance(entry.node, t.Table):
        wrappers = (each.node for each in entry.wrappers)
        return [*entry.node.parameters, *(case.node for case in entry.cases.values()), *wrappers]
    return [entry.node, *(extension.node for extension in entry.extensions)]


def used_by(stack: Stack, *roots: t.Node) -> set[str]:
    """The declarations that this code names, and those that they name. A local may pass for one."""
    found: set[str] = set()
    pending = list(roots)
    while pending:
        for entry in map(stack.lookup, t.names(pending.pop())):
            if entry and entry.key not in found and not isinstance(entry.node, t.Aid):
                found.add(entry.key)
                pending += code_of(entry)
    return found


def target(stack: Stack, item: t.Item) -> Entry | None:
    """The entry that a line of a variant changes, even if it has gone since."""
    if not isinstance(item, t.Change):
        return None
    key = stack.scopes.target(item.declaration if isinstance(item, t.Replace) else item)
    return stack.named.get(key) or (stack.removed[key][0] if key in stack.removed else None)


def changes_to_play(stack: Stack, file: RulesFile) -> Iterator[t.Item]:
    """A `set` is not among them, since the game's own prose follows its options."""
    for item in stack.items(file):
        if isinstance(item, t.Setup | t.Rule | t.Move | t.Restriction):
            yield item
        elif isinstance(item, t.Replace | t.Remove | t.Extension):
            entry = target(stack, item)
            if entry and not isinstance(entry.node, (*ABOUT_PLAY, t.Note)):
                yield item


def is_silent(stack: Stack, file: RulesFile) -> bool:
    """Whether a variant has no prose, but for that on its claims, hints, examples and pictures."""

    def is_about_play(item: t.Item) -> bool:
        entry = target(stack, item)
        return isinstance(entry.node if entry else item, ABOUT_PLAY)

    worded = (prose_in(item) for item in stack.items(file) if not is_about_play(item))
    return not file.tree.header.prose and not any(worded)
