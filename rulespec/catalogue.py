"""What the library holds: its games, and each game's house rules by topic."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from rulespec.link.files import LIBRARY, library, open_files
from rulespec.loading import load


@dataclass(frozen=True)
class Listed:
    """A library file. `base` is what it names after `of`; a game has no base and no topic."""

    name: str
    title: str
    base: str | None
    game: str
    topic: str | None

    def to_json(self) -> dict[str, object]:
        return {"name": self.name, "title": self.title, "base": self.base, "topic": self.topic}


def games() -> list[Listed]:
    return [_listed(path) for path in library().values() if path.parent == LIBRARY]


def house_rules(game: str) -> list[Listed]:
    """A game's house rules, in the order of their topics."""
    return [_listed(path) for path in library().values() if path.is_relative_to(LIBRARY / game)]


def summary(name: str) -> str:
    """A library file's first paragraph, which says in a line what it is."""
    first = open_files(library()[name])[0].own_words[:1]
    words = [part for text in first for part in text.parts]
    plain = all(isinstance(part, str) for part in words)
    return "".join(map(str, words)) if plain else " ".join(load(library()[name]).words(first))


def _listed(path: Path) -> Listed:
    header = open_files(path)[0].tree.header
    folders = path.parent.relative_to(LIBRARY).parts
    topic = " ".join(folders[1:]).replace("_", " ") or "other" if folders else None
    base = header.base.text if header.base else None
    return Listed(path.stem, header.title, base, folders[0] if folders else path.stem, topic)
