"""Puts the parts of one game's book together."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulespec.checking.report import Report
from rulespec.errors import RulesError
from rulespec.language import EQUIPMENT, current, quoted, say, say_counted
from rulespec.link import voices
from rulespec.link.stack import Entry
from rulespec.lower.rules import Rules
from rulespec.rulebook import appendix, differences_page, passages, settings, spinners, terms
from rulespec.rulebook.chapters import Chapter, Writer
from rulespec.rulebook.document import (
    Block,
    Box,
    Heading,
    Line,
    Link,
    Page,
    Paragraph,
    Rulebook,
    Strong,
    bullets,
    note,
    paragraph,
)
from rulespec.rulebook.facts import Played, facts
from rulespec.rulebook.figures import Gallery
from rulespec.rulebook.guarantees import guarantees
from rulespec.rulebook.outline import GUARANTEES, Outline, Section, is_a_whole_game, outline
from rulespec.rulebook.stories import story
from rulespec.rulebook.totals import totals
from rulespec.syntax import tree as t

_LONGEST_TITLE = 50
_NO_GAMES = Played()
_PLAY = (t.Setup, t.Rule, t.Move, t.Restriction, t.StepDeclaration, t.Finish, t.Result, t.Dice, t.Picture)


def compose(
    rules: Rules, report: Report, draft: bool = False, games: Played = _NO_GAMES, has_appendix: bool = True
) -> Rulebook:
    gallery = Gallery(rules)
    plan = outline(rules)
    outdated = {finding.name for finding in report if finding.kind == "note" and finding.verdict == "changed"}
    writer = Writer(rules, gallery, outdated, has_appendix)
    game = rules.stack.files[0]
    opening = Chapter(Section(None), writer.words(game, plan.introduction))
    chapters = [writer.chapter(section) for section in plan.sections]
    summaries = [Chapter(Section(None), writer.words(*pair)) for pair in plan.summaries.items()]
    needs = _take_equipment([opening, *chapters, *summaries])
    acts = (entry for entry in rules.stack.entries if isinstance(entry.node, _PLAY))
    played = voices.used_by(rules.stack, *(code for entry in acts for code in voices.code_of(entry)))
    promising = [chapter for chapter in chapters if _is_promising(rules, chapter.section, played)]
    playing = [chapter for chapter in chapters if chapter not in promising]
    text, examples = _text(rules, report, gallery, playing, promising)
    printouts = (*gallery.printouts(), *spinners.printouts(rules))
    changed = differences_page.page(
        rules, plan.summaries, [x for chapter in playing for x in chapter.passages], needs, outdated
    )
    title = _title(rules)
    can_end = any(finding.name == "no_dead_end" and finding.verdict == "holds" for finding in report)
    whole = [
        x for x in summaries for passage in x.passages[:1] if is_a_whole_game(rules.stack, passage.source)
    ]
    leads = [*(whole if not rules.stack.introduction else []), opening]
    blocks = [
        *([_draft_notice(report)] if draft else []),
        *_parentage(terms.title_of(game), title),
        *(_as_lead(passage.block) for chapter in leads for passage in chapter.passages),
        *facts(rules, needs, printouts, games, can_end),
        *_house_rules(rules, plan, changed),
        *text,
        *_titled(say("The chances"), totals(rules)),
        *_titled(say("Worked examples"), examples),
        *_titled(say("Ways to play"), _strategies(rules)),
        *_titled(say("Settings"), settings.blocks(rules)),
        *_titled(say(GUARANTEES), [*_promises(promising), *guarantees(rules, report, games)]),
    ]
    label = say("How to play")
    if current().by_model:
        blocks.append(note(say("This book was translated by a language model. No person has checked it.")))
    exact = appendix.page(rules, plan.sections) if has_appendix else None
    pages = [Page("index.md", label, title, tuple(blocks)), changed, exact]
    summary = rules.words([*plan.summaries.get(rules.stack.asked[0], ()), *plan.introduction])[:1]
    card = [block for block in text if not (isinstance(block, Box) and block.kind == "example")]
    card = card or [passage.block for passage in opening.passages]
    return Rulebook(title, "".join(summary), draft, tuple(filter(None, pages)), tuple(card), printouts)


def _title(rules: Rules) -> str:
    first, *others = rules.stack.asked
    added = list(dict.fromkeys(terms.title_of(file) for file in others if not first.builds_on(file)))
    game = terms.title_of(first)
    if not added:
        return game
    title = say("{game} with {rules}", game=game, rules=", ".join(added))
    if len(title) > _LONGEST_TITLE and added[1:]:
        return say_counted(
            "{game} with {count} house rule", "{game} with {count} house rules", len(added), game=game
        )
    return title


def _parentage(game: str, title: str) -> list[Block]:
    return [] if game.casefold() in title.casefold() else [note(say("A variant of {game}", game=game))]


def _text(
    rules: Rules, report: Report, gallery: Gallery, playing: Sequence[Chapter], promising: Sequence[Chapter]
) -> tuple[list[Block], list[Block]]:
    """The chapters of the rules, and the worked examples that are not in one of them.

    An example stays where the game has it. A house rule's might there come before the rules that it uses.
    """
    text: list[Block] = []
    too_slow = {finding.name for finding in report if finding.verdict == "open"}
    examples = [entry for entry in rules.entries(t.Example) if entry.key not in too_slow]
    later: list[tuple[int, Block]] = []
    for chapter in (*playing, *promising):
        blocks = passages.marked(chapter.passages)
        for entry in (entry for entry in chapter.section.parts if entry in examples):
            told = story(rules, gallery, entry)
            if told and chapter in playing and chapter.section.is_authored and not entry.origin.parents:
                blocks.append(told)
            elif told:
                later.append((rules.stack.files.index(entry.origin), told))
        text += _titled(chapter.section.heading, blocks) if chapter in playing else []
    return text, [told for _, told in sorted(later, key=lambda pair: pair[0])]


def _promises(chapters: Sequence[Chapter]) -> Iterator[Block]:
    """The author's own words about her claims, under her own heading."""
    for chapter in chapters:
        if chapter.section.title and chapter.section.title.strip() not in ("", GUARANTEES):
            yield Heading(chapter.section.heading, 3)
        yield from passages.marked(chapter.passages)


def _titled(title: str, blocks: Sequence[Block]) -> list[Block]:
    return [*([Heading(title)] if title and blocks else []), *blocks]


def _as_lead(block: Block) -> Block:
    return replace(block, style="lead") if isinstance(block, Paragraph) and block.style == "plain" else block


def _take_equipment(chapters: Sequence[Chapter]) -> list[str]:
    """Move the `You need:` paragraphs out of the chapters."""
    found = [passages.equipment(passage.block) for chapter in chapters for passage in chapter.passages]
    for chapter in chapters:
        chapter.passages = [passage for passage in chapter.passages if not passages.equipment(passage.block)]
    return list(dict.fromkeys(filter(None, found)))


def _is_promising(rules: Rules, section: Section, played: set[str]) -> bool:
    """Whether a section is there for its claims, and so belongs with the verdicts.

    It is not if play uses any of it, or if only a later house rule has put a claim in it.
    """
    entries = [part for part in section.parts if isinstance(part, Entry)]
    if any(isinstance(entry.node, _PLAY) or entry.key in played for entry in entries):
        return False
    openers = [part.origin for part in rules.stack.sections.get(section.title or "", ())][:1]
    has_claims = any(isinstance(entry.node, t.Claim) and entry.origin in openers for entry in entries)
    return section.title == GUARANTEES or has_claims


def _draft_notice(report: Report) -> Box:
    failing = sum(finding.verdict == "fails" for finding in report)
    words = say("These rules are not final.")
    if failing:
        words = say_counted(
            "These rules have a flaw: {count} check fails. See {where}.",
            "These rules have a flaw: {count} checks fail. See {where}.",
            failing,
            where=quoted(say(GUARANTEES)),
        )
    return Box("warning", say("Draft"), (paragraph(words),))


def _house_rules(rules: Rules, plan: Outline, changed: Page | None) -> Iterator[Block]:
    lines: list[Line] = []
    for file, summary in plan.summaries.items():
        if not is_a_whole_game(rules.stack, file):
            words = " ".join(x for x in rules.words(summary) if not x.startswith(EQUIPMENT))
            lines.append((Strong(terms.sentence(terms.title_of(file))), f" {words}".rstrip()))
    link = [paragraph(Link(changed.title, changed.name))] if changed else []
    if lines:
        yield Box("house-rule", say("House rules in play"), (*bullets(lines), *link))


def _strategies(rules: Rules) -> list[Block]:
    lines: list[Line] = []
    for name in rules.names("strategy"):
        with contextlib.suppress(RulesError):
            if (words := rules.prose(name)) and rules.strategy(name):
                lines.append((Strong(terms.sentence(terms.declared(rules, name))), " " + " ".join(words)))
    return (
        [paragraph(say("These are no rules, only some ways to choose your moves.")), *bullets(lines)]
        if lines
        else []
    )
