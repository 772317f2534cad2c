"""Puts the entries of a game in the order of its book, each house rule beside what it changes."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field

from rulespec.ir import traversal
from rulespec.language import authored, say, to_say
from rulespec.link import voices
from rulespec.link.files import RulesFile
from rulespec.link.stack import Entry, Part, Stack
from rulespec.lower.rules import Rules
from rulespec.simulation.pace import MINUTES, pace_of
from rulespec.syntax import tree as t

GUARANTEES = to_say("What these rules guarantee")
_READY, _PLAYING, _WINNING = to_say("Getting ready"), to_say("Playing"), to_say("Ending the game")
_ELSEWHERE = to_say("House rules")
_ACTIONS = (t.Rule, t.Move)


@dataclass
class Section:
    """`parts` are entries, removed ones among them, and bare prose. What precedes a heading has no title."""

    title: str | None
    is_authored: bool = False
    parts: list[Part] = field(default_factory=list)

    @property
    def heading(self) -> str:
        title = (self.title or "").strip()
        return authored(title) if self.is_authored or not title else say(title)


@dataclass(frozen=True)
class Outline:
    """`summaries` have what each house rule says of itself as a whole."""

    introduction: tuple[t.Text, ...]
    summaries: dict[RulesFile, tuple[t.Text, ...]]
    sections: list[Section]


def outline(rules: Rules) -> Outline:
    stack = rules.stack
    base, *variants = stack.files
    arranger = _Arranger(rules)
    arranger.place_game(base)
    for file in variants:
        arranger.place_variant(file)
    introduction = stack.introduction.prose if stack.introduction else _opening_words(base)
    return Outline(introduction, {file: _opening_words(file) for file in variants}, arranger.sections())


def is_a_whole_game(stack: Stack, file: RulesFile) -> bool:
    """Whether this is the file that the book is of, and it gathers house rules. Its summary is the book's."""
    return file is stack.asked[0] and bool(file.tree.header.stacked)


def _opening_remarks(file: RulesFile) -> list[t.Remark]:
    head = itertools.takewhile(
        lambda item: isinstance(item, t.Remark | t.Set | t.Option | t.Decides), file.tree.items
    )
    return [item for item in head if isinstance(item, t.Remark)]


def _opening_words(file: RulesFile) -> tuple[t.Text, ...]:
    return tuple(text for line in (file.tree.header, *_opening_remarks(file)) for text in line.prose)


# A section's title, and a key that sorts within it. Each key ends in 0, which leaves room on both sides.
_Spot = tuple[str | None, tuple[int, ...]]


class _Arranger:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.stack = stack = rules.stack
        self.titles: list[str | None] = [None]
        self.spots: dict[Part, _Spot] = {}
        self.count = itertools.count()
        entries = [*stack.entries, *(entry for entry, _ in stack.removed.values())]
        # The box of facts has the pace.
        aside = MINUTES if pace_of(rules) else None
        told = (e for e in entries if not isinstance(e.node, t.Aid) and e.key != aside)
        self.by_node = {id(voices.original(entry).node): entry for entry in told}

    def sections(self) -> list[Section]:
        found = {title: Section(title, title in self.stack.sections) for title in self.titles}
        for part, (title, _) in sorted(self.spots.items(), key=lambda pair: pair[1][1]):
            found[title].parts.append(part)
        return list(found.values())

    def _declared(self, file: RulesFile) -> list[tuple[t.Item, str | None]]:
        """The file's lines but its opening words, each with the heading that it stands under."""
        opening = set(map(id, _opening_remarks(file)))
        found, titles = [], dict[str, str]()
        for item in self.stack.items(file):
            # A part starts under no heading.
            titles |= {item.place.file: item.title} if isinstance(item, t.Section) else {}
            title = titles.get(item.place.file)
            if id(item) not in opening:
                found.append((item, title))
        return found

    def _part(self, item: t.Item, file: RulesFile) -> Part | None:
        if isinstance(item, t.Section | t.Decides | t.Include):
            return Part(file, item.prose, file)
        return self.by_node.get(id(item.declaration if isinstance(item, t.Replace) else item))

    def _append(self, part: Part, title: str | None) -> None:
        if title not in self.titles:
            self.titles.append(title)
        self.spots[part] = title, (next(self.count), 0)

    def _beside(self, part: Part, anchor: Part, side: int) -> None:
        title, key = self.spots[anchor]
        self.spots[part] = title, (*key[:-1], side, next(self.count), 0)

    def place_game(self, file: RulesFile) -> None:
        lines = self._declared(file)
        if not any(title not in (None, GUARANTEES) for _, title in lines):
            self.titles += [_READY, _PLAYING, _WINNING]
            phases = self._phases([item for item, _ in lines])
            lines = [(item, title or phase) for (item, title), phase in zip(lines, phases, strict=True)]
        for item, title in lines:
            if part := self._part(item, file):
                self._append(part, title)

    def _phases(self, items: list[t.Item]) -> list[str]:
        """Headings for a game that has none."""

        def used(*kinds: type[t.Named]) -> set[str]:
            return voices.used_by(self.stack, *(item for item in items if isinstance(item, kinds)))

        users = {
            _PLAYING: used(*_ACTIONS, t.Restriction),
            _READY: used(t.Setup),
            _WINNING: used(t.Finish, t.Result),
        }
        found, phase = [], _READY
        for item in items:
            if isinstance(item, (t.Setup, *_ACTIONS, t.Restriction, t.Finish, t.Result)):
                phase = {t.Setup: _READY, t.Finish: _WINNING, t.Result: _WINNING}.get(type(item), _PLAYING)
            name = (
                self.stack.scopes.target(item)
                if isinstance(item, t.Def | t.Table | t.StepDeclaration)
                else ""
            )
            found.append(next((title for title, names in users.items() if name in names), phase))
        for position in reversed(range(len(items) - 1)):
            if isinstance(items[position], t.Remark | t.Note):
                found[position] = found[position + 1]
        return found

    def place_variant(self, file: RulesFile) -> None:
        lines = self._declared(file)
        items = [item for item, _ in lines]
        anchors = [self._anchor(item, items) for item in items]
        known = [anchor for anchor in anchors if anchor]
        previous = None
        for position, (item, title) in enumerate(lines):
            anchor = next(filter(None, anchors[position:]), known[-1] if known else None)
            if title is not None and title not in self.titles:
                after = previous or (anchor and self.spots[anchor[0]][0])
                self.titles.insert(self.titles.index(after) + 1 if after else len(self.titles), title)
            previous = title
            part = self._part(item, file)
            if part is None or part in self.spots:
                continue
            if title is None and anchor:
                self._beside(part, *anchor)
            else:
                self._append(part, title or _ELSEWHERE)
        # A house rule that has only a summary is told by it, where it first changes something.
        first = next((anchor for anchor in known if not isinstance(anchor[0].node, voices.ABOUT_PLAY)), None)
        told = (item for item in items if not isinstance(item, (*voices.ABOUT_PLAY, t.Option)))
        changes = any(voices.changes_to_play(self.stack, file)) or any(isinstance(x, t.Set) for x in items)
        if (
            first
            and changes
            and not any(map(voices.prose_in, told))
            and not is_a_whole_game(self.stack, file)
        ):
            self._beside(Part(file, _opening_words(file), file), first[0], 1)
        # `extend setup` gives a game with no setup one, which is no line of any file.
        if (setup := self.stack.named.get("setup")) and setup.origin is file and setup not in self.spots:
            self._append(setup, self.titles[min(1, len(self.titles) - 1)])

    def _anchor(self, item: t.Item, items: list[t.Item]) -> tuple[Entry, int] | None:
        """The entry that this line belongs with, and -1 to go before it or 1 to go after."""
        if isinstance(item, (t.Remark, t.Note, t.Section, t.Require, t.Claim, t.Example, t.Picture)):
            return None
        if entry := voices.target(self.stack, item):
            placed = entry in self.spots and not isinstance(entry.node, t.Claim | t.Example)
            return (entry, -1 if isinstance(item, t.Replace) else 1) if placed else None
        if isinstance(item, _ACTIONS):
            return self._like(item)
        if isinstance(item, t.Restriction):
            moves = [entry for entry in self._placed() if isinstance(entry.node, t.Move)]
            return (moves[0], 1) if moves else None
        if isinstance(item, t.Result):
            endings = [entry for entry in self._placed() if isinstance(entry.node, t.Finish | t.Result)]
            return (endings[-1], 1) if endings else None
        if isinstance(item, t.Named):
            for user in items:
                changes = isinstance(
                    user, t.Replace | t.Extension | t.Rule | t.Move | t.Result | t.Restriction
                )
                if changes and self.stack.scopes.key(item.name) in voices.used_by(self.stack, user):
                    return self._anchor(user, items)
        return None

    def _placed(self) -> list[Entry]:
        return [part for part in self.spots if isinstance(part, Entry) and part in self.stack.entries]

    def _like(self, action: t.Rule | t.Move) -> tuple[Entry, int] | None:
        """The rule that a new one overrides, or else the action that writes most of the same state."""
        actions = self.rules.game.actions
        others = {e.key: e for e in self._placed() if e.key in actions}
        key = self.stack.scopes.key
        if key(action.name) not in actions or not others:
            return None
        overridden = set(map(key, action.overrides)) if isinstance(action, t.Rule) else set()
        writes = traversal.effects(actions[key(action.name)].procedure).writes

        def likeness(name: str) -> tuple[bool, bool, float]:
            theirs = traversal.effects(actions[name].procedure).writes
            shared = len(writes & theirs) / (len(writes | theirs) or 1)
            return name in overridden, type(others[name].node) is type(action), shared

        return others[max(reversed(others), key=likeness)], 1
