"""A game's words for house rules: the names that have a `##` comment, as `new` and the manual list them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from rulespec.decoding import one_line
from rulespec.ir import core as c
from rulespec.ir import traversal
from rulespec.link import voices
from rulespec.link.stack import Entry
from rulespec.lower.rules import Rules
from rulespec.syntax import tree as t

FACTS = "What is so"
EVENTS = "What has just happened (not for `when` lines)"
MOMENTS = "What you can extend"


@dataclass(frozen=True)
class Word:
    """`form` is how it is declared, less its value. `group` is one of the three headings above."""

    name: str
    form: str
    meaning: str
    group: str

    def to_json(self) -> dict[str, object]:
        return {"name": self.name, "form": self.form, "meaning": self.meaning}


def words(rules: Rules) -> list[Word]:
    found = [word for entry in rules.stack.entries for word in _word(entry, rules)]
    return sorted(found, key=lambda word: (FACTS, EVENTS, MOMENTS).index(word.group))


def _word(entry: Entry, rules: Rules) -> Iterator[Word]:
    node = entry.node
    if not isinstance(node, t.Named) or node.private or entry.key != node.name.text:
        return
    if entry.key in rules.symbols and (meaning := voices.gloss(rules.stack, entry)):
        parts = node.indexes if isinstance(node, t.State) else getattr(node, "parameters", ())
        listed = ", ".join(one_line(rules.stack.rows(part.place), part.place) for part in parts)
        brackets = (f"[{listed}]" if isinstance(node, t.State) else f"({listed})") if parts else ""
        kind = rules.symbols[entry.key].kind
        yield Word(entry.key, f"{kind} {entry.key}{brackets}", meaning, _group(entry, rules))


def _group(entry: Entry, rules: Rules) -> str:
    if isinstance(entry.node, t.Table | t.StepDeclaration | t.Rule | t.Move | t.Picture | t.Scoresheet):
        return MOMENTS
    found = rules.meaning(entry.key)
    return EVENTS if isinstance(found, c.Function) and traversal.effects(found).old_reads else FACTS
