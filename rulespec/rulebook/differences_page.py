"""The page for a guest who knows the standard game.

Prose that has left the rules is not quoted even here, so that nobody can take it for a rule in force.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import cast

from rulespec.diffing.differences import diff
from rulespec.diffing.records import DISABLED, Change, Differences, RollTable
from rulespec.errors import RulesError
from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.language import EQUIPMENT, listed, named, quoted, say, unmarked
from rulespec.link import voices
from rulespec.link.files import RulesFile
from rulespec.lower.rules import Rules
from rulespec.rulebook import facts, figures, passages, scoring, settings, stories, terms
from rulespec.rulebook.document import (
    Block,
    Faint,
    Heading,
    Inline,
    Line,
    Page,
    Strong,
    Table,
    bullets,
    note,
    paragraph,
)
from rulespec.rulebook.outline import is_a_whole_game
from rulespec.rulebook.passages import block_of
from rulespec.simulation.pace import MINUTES
from rulespec.syntax import tree as t

_ROLLS_SHOWN = 6
_ONE_NUMBER = re.compile(r"(\w{3,}) is (\d+)(?: to (\d+))?")


def page(
    rules: Rules,
    summaries: Mapping[RulesFile, Sequence[t.Text]],
    passages: Sequence[passages.Passage],
    needs: Sequence[str],
    outdated: Collection[str],
) -> Page | None:
    """`passages` are those of the book's own chapters, from which each house rule's are gathered."""
    if len(rules.stack.files) == 1 and not rules.settings:
        return None
    try:
        found = diff(rules)
    except RulesError:
        return None
    if not found:
        return None
    game = rules.stack.files[0]
    standard, name = rules.of_file(game), terms.title_of(game)
    blocks: list[Block] = [
        paragraph(say("If you know {game}, this page has all that is new to you.", game=name))
    ]
    for file, summary in summaries.items():
        own = [passage.block for passage in passages if passage.source is file]
        own[:0] = [block for block in _cases(rules, file) if block not in own]
        said = " ".join(str(part) for block in own for part in getattr(block, "line", ()))
        lead = (
            words
            for words in rules.words(summary)
            if unmarked(words)[1] not in said and not words.startswith(EQUIPMENT)
        )
        own[:0] = map(block_of, () if is_a_whole_game(rules.stack, file) else lead)
        blocks += [Heading(terms.title_of(file)), *own] if own else []
    parts = {
        say("Equipment"): list(_equipment(standard, rules, needs)),
        say("Settings"): _options(standard, rules, found),
        say("What follows"): [
            block for block in _consequences(rules, found, outdated) if block not in blocks
        ],
        say("What rolls are worth"): [block for table in found.rolls for block in _rolls(rules, table)],
        say("Promises"): _promises(rules, found.promises),
    }
    for heading, part in parts.items():
        blocks += [Heading(heading), *part] if part else []
    return Page(
        "differences.md",
        say("Differences"),
        say("How this differs from standard {game}", game=name),
        tuple(blocks),
    )


def _equipment(standard: Rules, rules: Rules, needs: Sequence[str]) -> Iterator[Block]:
    if (dice := facts.dice_line(rules)) not in ("", facts.dice_line(standard)):
        yield paragraph(Strong(say("You roll") + ":"), f" {dice}")
    usual = {
        words for entry in standard.stack.entries for words in standard.words(voices.prose_in(entry.node))
    }
    for words in (words for words in needs if f"{EQUIPMENT} {words}" not in usual):
        yield paragraph(Strong(say("You need") + ":"), f" {words}")


def _cases(rules: Rules, file: RulesFile) -> Iterator[Block]:
    """The rows that a house rule gave to the game's scoring tables, each with its value if that is fixed."""
    for entry in rules.entries(t.Table):
        cases = [case for case in scoring.live_cases(rules, entry).values() if case.worded_by is file]
        for case in cases if entry.origin is not file else ():
            value = scoring.fixed_value(rules, entry, case)
            words = passages.split(rules, case.prose)[0]
            if words and value and types.alike(value.type, types.NUMBER):
                yield paragraph(f"{words} {stories.worth_in_words(cast(int, value.value))}")
            elif words:
                yield paragraph(words)


def _shown(worth: str) -> str:
    return named(worth.replace("_", " "))


def _options(standard: Rules, rules: Rules, found: Differences) -> list[Block]:
    rows: list[tuple[Line, ...]] = []
    for name in (option.name for option in found.options if option.name in rules.live):
        if settings.is_listed(rules, entry := rules.stack.named[name]):
            before = settings.value(standard, name) if name in standard.game.options else ""
            rows.append((settings.cell(rules, entry), (before,), (Strong(settings.value(rules, name)),)))
    return [Table((say("Setting"), say("Standard"), say("Here")), tuple(rows))] if rows else []


def _when(rules: Rules, when: str) -> str:
    """`diff` says it in the names of the code, of which only a plain number is fit to print."""
    found = _ONE_NUMBER.fullmatch(when)
    if not found or found[1] not in rules.names("state"):
        return scoring.at_times("")
    numbers = terms.runs(range(int(found[2]), int(found[3] or found[2]) + 1))
    return scoring.at_times(say("{kind} {number}", kind=terms.declared(rules, found[1]), number=numbers))


def _consequences(rules: Rules, found: Differences, outdated: Collection[str]) -> list[Block]:
    """The game's own paragraphs that now read otherwise, and the actions that are switched off."""
    changes = [
        change
        for change in found.rules
        if "." not in change.name and change.kind != "picture" and change.name != MINUTES
    ]
    new = (
        words
        for change in changes
        if not change.source and change.name not in outdated
        for words in change.after
        if not words.startswith(EQUIPMENT)
    )
    blocks: list[Block] = [block_of(words) for words in new]
    lost = [
        quoted(terms.declared(rules, x.name))
        for x in changes
        if x.kind in ("rule", "move") and (x.reason == DISABLED or (x.change == "removed" and not x.source))
    ]
    return blocks + ([paragraph(say("Not played here: {names}.", names=listed(lost)))] if lost else [])


def _rolls(rules: Rules, table: RollTable) -> Iterator[Block]:
    function = rules.meaning(table.name) if table.name in rules.live else None
    parameters = function.parameters if isinstance(function, c.Function) else ()
    if not (dice := next(filter(None, (rules.dice_of(p.type) for p in parameters)), None)):
        return
    if types.alike(cast(c.Function, function).body.type, types.BOOL):
        return
    rows: list[tuple[Line, ...]] = []
    for change in table.rolls:
        shown: list[Inline] = [
            part for roll in change.rolls[:_ROLLS_SHOWN] for part in (figures.roll(dice, roll), " ")
        ]
        hidden = len(change.rolls) - _ROLLS_SHOWN
        shown += [say("and {count} more", count=hidden)] if hidden > 0 else []
        shown += [Faint(_when(rules, change.when))] if change.when else []
        rows.append((tuple(shown), (_shown(change.before),), (_shown(change.after),)))
    if rows:
        yield Table((say("Roll"), say("Standard"), say("Here")), tuple(rows), (1, 2))
    if table.chances:
        shares = (
            (
                (_shown(x.worth),),
                *(
                    scoring.chance(*p.as_integer_ratio()) if p else (say("never"),)
                    for p in (x.before, x.after)
                ),
            )
            for x in table.chances
        )
        yield Table((say("Worth"), say("Standard chance"), say("Chance here")), tuple(shares), (1, 2))
    if not table.exact:
        yield note(say("These were compared in a sample of positions, so other rolls may differ too."))


def _promises(rules: Rules, changes: Sequence[Change]) -> list[Block]:
    lines: list[Line] = []
    for change in changes:
        name = quoted(terms.declared(rules, change.name))
        if change.change == "removed":
            removal = rules.stack.removed.get(change.name)
            reason = " ".join(rules.words(removal[1].prose)) if removal else ""
            lines.append((f"{say('No longer promised: {name}.', name=name)} {reason}".strip(),))
        elif change.code:
            words = " ".join(change.after) or f"{name}."
            is_new = change.change == "added"
            lines.append(
                (
                    say("New: {promise}", promise=words)
                    if is_new
                    else say("Changed: {promise}", promise=words),
                )
            )
    return bullets(lines)
