"""Warns an author where the book would have to do without her words."""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.errors import Problem
from rulespec.link import voices
from rulespec.link.files import RulesFile
from rulespec.link.stack import CasePart, Entry, Stack
from rulespec.syntax import tree as t


def prose_warnings(stack: Stack) -> list[Problem]:
    """Each house rule that changes play and has no prose, and each `replace` that only drops prose."""
    return [*_silent_files(stack), *_dropped(stack)]


def _silent_files(stack: Stack) -> Iterator[Problem]:
    for file in stack.files[1:]:
        change = next(voices.changes_to_play(stack, file), None)
        if change and voices.is_silent(stack, file) and not _is_reworded(stack, file):
            message = f"`{file.name}` changes how the game is played, but has no prose to tell the players"
            name = (
                change.declaration.name if isinstance(change, t.Replace) else getattr(change, "name", change)
            )
            yield Problem("no-prose", message, name.place, "say what changes in a `>` line above this one")


def _is_reworded(stack: Stack, file: RulesFile) -> bool:
    parts = [part for entry in stack.entries for part in (entry, *entry.cases.values())]
    return any(part.origin is file and part.worded_by is not file and part.prose for part in parts)


def _dropped(stack: Stack) -> Iterator[Problem]:
    for name, entry in stack.named.items():
        if isinstance(entry.node, t.Aid):
            continue
        parts: list[tuple[str, Entry | CasePart]] = [(name, entry)]
        parts += [(f"{name}.{label}", case) for label, case in entry.cases.items()]
        for label, part in parts:
            lost = part.replaces and _prose(part.replaces)
            if lost and not _prose(part) and isinstance(part.node, t.Named | t.Case):
                yield Problem(
                    "prose-dropped",
                    f"replacing `{label}` drops its prose from the book, and gives none instead",
                    part.node.name.place,
                    "write the rule as it now is in a `>` line above this one",
                    ((lost[0].place, "this leaves the book"),),
                )


def _prose(part: Entry | CasePart) -> list[t.Text]:
    inner = [text for text in voices.prose_in(part.node) if text not in part.node.prose]
    return [*part.prose, *inner]
