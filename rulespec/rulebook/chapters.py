"""The rules themselves: the prose of all that can run, with its tables and figures."""

from __future__ import annotations

import collections
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from rulespec.errors import RulesError
from rulespec.ir import core as c
from rulespec.ir import traversal
from rulespec.language import capital, listed, quoted, say
from rulespec.link import voices
from rulespec.link.files import RulesFile
from rulespec.link.stack import Entry, Extension, Part
from rulespec.lower.rules import Rules
from rulespec.rulebook import appendix, passages, scoring, terms
from rulespec.rulebook.document import Block, Item, Items, Link, Paragraph, Strong, paragraph
from rulespec.rulebook.figures import Gallery
from rulespec.rulebook.outline import Section
from rulespec.rulebook.passages import Passage
from rulespec.rulebook.settings import states_its_value
from rulespec.syntax import tree as t

_ACTS = (t.Setup, t.Rule, t.Move, t.Restriction, t.Finish)


@dataclass(eq=False)
class Chapter:
    section: Section
    passages: list[Passage]


class Writer:
    """Where play has no prose at all, it says so, and points to the appendix if the book `has_appendix`."""

    def __init__(self, rules: Rules, gallery: Gallery, outdated: Collection[str], has_appendix: bool) -> None:
        self.outdated = outdated
        self.has_appendix = has_appendix
        self.rules = rules
        self.stack = rules.stack
        self.gallery = gallery
        self.silent = {file for file in self.stack.files[1:] if voices.is_silent(self.stack, file)}
        self._wordless: dict[RulesFile, dict[str, None]] = {}

    def chapter(self, section: Section) -> Chapter:
        # Prose that stands alone is taken to tell the rules around it, if it has a paragraph for each.
        spare: collections.Counter[RulesFile] = collections.Counter()
        for part in section.parts:
            if isinstance(part, Entry) and isinstance(part.node, t.Remark | t.Note):
                spare[part.origin] += len(part.prose)
        acts = (part for part in section.parts if isinstance(part, Entry) and isinstance(part.node, _ACTS))
        mute = collections.Counter(act.origin for act in acts if not voices.prose_in(act.node))
        remarked = {file for file, count in spare.items() if count >= mute[file]}
        remarked |= {
            part.origin
            for part in section.parts
            if not isinstance(part, Entry) and part.prose and part.origin.parents
        }
        passages = [passage for part in section.parts for passage in self._part(part, remarked)]
        wordless, self._wordless = self._wordless, {}
        return Chapter(
            section, passages + [Passage(file, self._gap(names)) for file, names in wordless.items()]
        )

    def _gap(self, names: Collection[str]) -> Block:
        words = say("Not yet put into words: {names}.", names=listed(map(quoted, names)))
        return (
            paragraph(words, " ", Link(say("See the exact rules."), appendix.NAME))
            if self.has_appendix
            else paragraph(words)
        )

    def _lacks_words(self, entry: Entry, source: RulesFile) -> None:
        nameless = {t.Setup: say("setting up"), t.Finish: say("the end of the game")}
        name = nameless.get(type(entry.node)) or terms.declared(self.rules, entry.key)
        self._wordless.setdefault(source, {})[name] = None

    def words(self, source: RulesFile, texts: Sequence[t.Text]) -> list[Passage]:
        return [Passage(source, block) for block in passages.blocks(self.rules, texts)]

    def _part(self, part: Part, remarked: set[RulesFile]) -> Iterator[Passage]:
        if not isinstance(part, Entry) or isinstance(part.node, t.Remark):
            yield from self.words(part.worded_by, part.prose)
        elif part not in self.stack.entries:
            yield from self._removed(part)
        elif isinstance(part.node, t.Picture):
            yield from self._picture(part)
        elif isinstance(part.node, t.Option):
            yield from self._option(part)
        elif part.key not in self.rules.live:
            yield from self._disabled(part)
        elif part.key not in self.outdated and not isinstance(part.node, t.Claim):
            yield from self._entry(part, remarked)

    def _disabled(self, entry: Entry) -> Iterator[Passage]:
        for extension in (each for each in entry.extensions if isinstance(each.node, t.Disable)):
            yield from self.words(extension.worded_by, extension.prose)
            if extension.origin in self.silent:
                yield Passage(extension.origin, _not_played(self.rules, entry))

    def _removed(self, entry: Entry) -> Iterator[Passage]:
        name = entry.key
        removal = self.stack.removed[name][1] if name in self.stack.removed else None
        file = next(
            (f for f in self.stack.files if any(item is removal for item in self.stack.items(f))), None
        )
        if file and removal and not isinstance(entry.node, t.Claim | t.Example):
            yield from self.words(file, removal.prose)
            if file in self.silent and isinstance(entry.node, t.Rule | t.Move):
                yield Passage(file, _not_played(self.rules, entry))

    def _picture(self, entry: Entry) -> Iterator[Passage]:
        name = entry.key
        figure = self.gallery.figure(name)
        if not entry.prose and self.gallery.only_illustrates(name):
            figure = None
        if figure or self.gallery.prints(name):
            yield from self.words(entry.worded_by, entry.prose)
            for extension in entry.extensions:
                yield from self.words(extension.worded_by, extension.prose)
        if figure:
            yield Passage(self.stack.files[0], figure)

    def _option(self, entry: Entry) -> Iterator[Passage]:
        name = entry.key
        if name in self.rules.live and states_its_value(entry):
            yield from self.words(entry.worded_by, entry.prose)
        setting = self.stack.settings.get(name)
        for file in self.stack.files if setting and setting.prose else ():
            if setting and any(item is setting for item in self.stack.items(file)) and self._stands(setting):
                yield from self.words(file, setting.prose)

    def _stands(self, setting: t.Set) -> bool:
        """Whether the command line has left this value."""
        try:
            asked = self.rules.expression(setting.value)
        except RulesError:
            return False
        return (
            isinstance(asked, c.Const)
            and asked.value == self.rules.game.options[self.stack.scopes.target(setting)].value
        )

    def _entry(self, entry: Entry, remarked: set[RulesFile]) -> Iterator[Passage]:
        node = entry.node
        # An `extend def` that does not say `previous` leaves nothing of what came before.
        is_used = not entry.wrappers or node.place in self.rules.live_lines
        own = self.words(entry.worded_by, entry.prose) if is_used else []
        if isinstance(node, t.Table) and is_used:
            yield from self._table(entry, own)
            return
        own += self._inner(entry.origin, node, bool(own))
        yield from own
        whole = not own and self._needs_words(entry, remarked)
        if whole:
            self._lacks_words(entry, entry.origin)
        for extension in filter(self._can_run, entry.extensions):
            added = self.words(extension.worded_by, extension.prose)
            added += self._inner(extension.origin, extension.node, bool(added))
            yield from added
            if (
                not whole
                and extension.origin in self.silent
                and isinstance(extension.node, t.Extend | t.ExtendDef)
            ):
                self._lacks_words(entry, extension.origin)

    def _can_run(self, extension: Extension) -> bool:
        if isinstance(extension.node, t.ExtendDef):
            return extension.node.place in self.rules.live_lines
        lines = [line for line in list(t.walk(extension.node))[1:] if isinstance(line, t.Line)]
        code = [line for line in lines if not isinstance(line, t.Remark | t.ReplaceCase)]
        return not code or any(isinstance(x, t.RemoveCase) or x.place in self.rules.live_lines for x in code)

    def _inner(self, source: RulesFile, node: t.Node, has_lead: bool) -> list[Passage]:
        """The prose of its statements. Several that are the branches of one choice make a list."""
        lines = [line for line in list(t.walk(node))[1:] if isinstance(line, t.Line)]
        live = {id(x): (x, line) for line in lines if line.place in self.rules.live_lines for x in line.prose}
        found = passages.blocks(self.rules, [text for text, _ in live.values()])
        branches = all(isinstance(line, t.If | t.Branch) for _, line in live.values())
        plain = [block for block in found if isinstance(block, Paragraph) and block.style == "plain"]
        if has_lead and branches and len(plain) == len(found) > 1:
            found = [Items(tuple(Item(block.line) for block in plain))]
        return [Passage(source, block) for block in found]

    def _table(self, entry: Entry, own: list[Passage]) -> Iterator[Passage]:
        yield from own
        table = scoring.Scoring(self.rules, self.gallery, entry).passages()
        cases = scoring.live_cases(self.rules, entry).values()
        if table:
            lead = paragraph(Strong(capital(terms.declared(self.rules, entry.key))))
            yield from table if own else [Passage(entry.origin, lead), *table]
        elif any(case.origin in self.silent for case in cases):
            source = next(case.origin for case in cases if case.origin in self.silent)
            self._lacks_words(entry, source)
        parts: list[Entry | Extension] = [entry, *filter(self._can_run, entry.extensions)]
        for part in parts:
            yield from self.words(part.worded_by, part.prose) if part is not entry else ()
            for line in getattr(part.node, "body", ()):
                if isinstance(line, t.Remark | t.RemoveCase):
                    yield from self.words(part.origin, line.prose)
            for case in cases if not table else ():
                if any(node is case.node for node in t.walk(part.node)):
                    yield from self.words(case.worded_by, case.prose)

    def _needs_words(self, entry: Entry, remarked: set[RulesFile]) -> bool:
        if entry.origin in self.silent and entry.replaces:
            return True
        if entry.origin in remarked or not isinstance(entry.node, (*_ACTS, t.Result)):
            return False
        if any(voices.prose_in(extension.node) for extension in entry.extensions) and entry.origin.parents:
            return False
        if entry.replaces and entry.origin not in self.silent:
            return False
        if isinstance(entry.node, t.Result):
            results = self.rules.entries(t.Result)
            is_chief = entry is self.stack.named.get("winner", results[0])
            if not is_chief or any(found.prose for found in (*results, self.stack.named["finish"])):
                return False
        # An ending that asks a def, or an action that only calls steps, is told by their prose.
        if isinstance(entry.node, t.Finish | t.Result):
            used = filter(None, map(self.stack.lookup, t.names(entry.node)))
            defs = (found.key for found in used if isinstance(found.node, t.Def))
            return not any(self._has_prose(name) and not self._is_constant(name) for name in defs)
        body = [line for line in getattr(entry.node, "body", ()) if not isinstance(line, t.When | t.Roll)]
        helpers = [self.stack.scopes.key(line.name) for line in body if isinstance(line, t.Run)]
        return len(helpers) < len(body) or not any(map(self._has_prose, helpers))

    def _is_constant(self, name: str) -> bool:
        return traversal.effects(cast(c.Function, self.rules.meaning(name))).state_free

    def _has_prose(self, name: str) -> bool:
        entry = self.stack.named[name]
        return bool(entry.prose or any(map(voices.prose_in, voices.code_of(entry)[:1])))


def _not_played(rules: Rules, entry: Entry) -> Block:
    return paragraph(say("Not played here: {names}.", names=quoted(terms.declared(rules, entry.key))))
