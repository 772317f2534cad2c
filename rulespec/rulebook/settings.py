"""The options as a book lists them: each under the first sentence of its prose."""

from __future__ import annotations

from typing import cast

from rulespec.language import capital, say
from rulespec.link.stack import Entry
from rulespec.lower.rules import Rules
from rulespec.rulebook import passages, terms
from rulespec.rulebook.document import Block, Faint, Line, Strong, Table, paragraph
from rulespec.rulebook.passages import Passage
from rulespec.syntax import tree as t


def states_its_value(option: Entry) -> bool:
    """Whether an option's prose inserts the option, and so reads as a rule, not as the name of a setting."""
    parts = (part for text in option.prose for part in text.parts if not isinstance(part, str))
    return any(cast(t.Option, option.node).name in t.names(part) for part in parts)


def is_listed(rules: Rules, option: Entry) -> bool:
    """A house rule that leaves an option without effect takes its prose away with a bare `reword`."""
    is_muted = not option.prose and option.worded_by is not option.origin
    return option.key in rules.live and not is_muted and not states_its_value(option)


def label(rules: Rules, option: Entry) -> tuple[str, str]:
    """And the rest of its prose."""
    words = "" if states_its_value(option) else passages.split(rules, option.prose)[0]
    return terms.label_and_rest(words) if words else (capital(terms.declared(rules, option.key)), "")


def value(rules: Rules, name: str) -> str:
    return terms.said(rules.game.options[name].value, rules.game.options[name].type)


def cell(rules: Rules, option: Entry) -> Line:
    head, rest = label(rules, option)
    return (head, Faint(rest)) if rest else (head,)


def blocks(rules: Rules) -> list[Block]:
    options = [entry for entry in rules.entries(t.Option) if is_listed(rules, entry)]
    if not options:
        return []
    rows = tuple((cell(rules, entry), (Strong(value(rules, entry.key)),)) for entry in options)
    rulings = (Passage(e.worded_by, block) for e in options for block in passages.split(rules, e.prose)[1])
    return [
        paragraph(say("Groups differ on these points. The rules above already follow them.")),
        Table((say("Setting"), say("Here")), rows),
        *passages.marked(rulings),
    ]
